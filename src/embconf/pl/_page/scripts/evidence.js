// Two groups, counted along the axis of the data that best parts them.
import { data } from "data";
import { el, named, quiet, svg } from "dom";

const [WIDTH, HEIGHT] = [270, 70];

// `counts` has a run of bins for each of `names`, and one for any other cells nearby.
export function evidence(counts, names) {
  const nBins = counts.length / 3;
  const sides = [...names, "others nearby"].map((name, side) => ({
    name,
    color: data.side_colors[side] ?? data.missing_color,
    bins: counts.subarray(side * nBins, (side + 1) * nBins),
  }));
  const upTo = (side, bin) => sides.slice(0, side).reduce((sum, { bins }) => sum + bins[bin], 0);
  const highest = Math.max(1, ...sides[0].bins.map((_, bin) => upTo(3, bin)));
  // By the square root, or a small group would vanish beside a large one.
  const y = (cells) => HEIGHT * (1 - Math.sqrt(cells / highest));
  const bars = sides.flatMap(({ color, bins }, side) =>
    Array.from(bins, (_, bin) => {
      const [top, bottom] = [y(upTo(side + 1, bin)), y(upTo(side, bin))];
      const width = WIDTH / nBins;
      return svg("rect", { x: bin * width, y: top, width, height: bottom - top, fill: color });
    }),
  );
  const frame = { class: "evidence", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img" };
  return [
    el("h4", {}, "The evidence"),
    svg("svg", { ...frame, "aria-label": "Cells along the axis" }, ...bars),
    ...sides.filter(({ bins }) => bins.some(Boolean)).map(named),
    quiet("The cells where the two meet, along the axis of the data that best parts them. A real gap shows as a valley."),
  ];
}

export function islandTest(island) {
  const test = el("p", { className: "test" }, `${island.meaning} ${island.test}`);
  if (island.nearest < 0) return [test];
  return [
    test,
    quiet("A gap of 1 is empty, and 0 is as full as the sparser group. p is the chance of such a gap where there is none."),
    ...evidence(island.evidence, [island.name, data.islands[island.nearest].name]),
  ];
}
