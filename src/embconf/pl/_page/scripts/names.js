// The names of groups, written on the map.
const MOST_NAMES = 30;
const LINE = 14;
// Lines to move up or down by. A name would hide a small group, so it never stands on one.
const SHIFTS = { large: [0, -1, 1, -2, 2], small: [-1, 1] };

// Returns each name that finds room, with its place. `places` come largest first, and so win it.
export function placeNames(pen, places, { left, top, width, height }) {
  const inView = places
    .map(({ name, small, at }) => ({ name, small, x: left(at[0]), y: top(at[1]) }))
    .filter(({ x, y }) => x >= 0 && x <= width && y >= 0 && y <= height)
    .slice(0, MOST_NAMES);
  const smallGroups = inView.filter(({ small }) => small);
  const placed = [];
  for (const { name, small, x: centre, y: middle } of inView) {
    const half = Math.min(pen.measureText(name).width, width / 2) / 2 + 3;
    const x = Math.max(half, Math.min(width - half, centre));
    const clearOf = (others) => (y) =>
      others.every((o) => Math.abs(o.x - x) >= (o.half ?? 4) + half || Math.abs(o.y - y) >= LINE - 1);
    const spots = SHIFTS[small ? "small" : "large"].map((n) => middle + n * LINE);
    const free = spots.filter((y) => y > LINE / 2 && y < height - LINE / 2).filter(clearOf(placed));
    if (free.length) placed.push({ name, x, y: free.find(clearOf(smallGroups)) ?? free[0], half });
  }
  return placed;
}

export function drawNames(pen, places, view) {
  const { fontFamily, color } = getComputedStyle(document.body);
  Object.assign(pen, {
    font: `600 12px ${fontFamily}`,
    textAlign: "center",
    textBaseline: "middle",
    fillStyle: color,
    strokeStyle: "#ffffffe0",
    lineWidth: 3.5,
    lineJoin: "round",
  });
  for (const { name, x, y, half } of placeNames(pen, places, view)) {
    pen.strokeText(name, x, y, 2 * half);
    pen.fillText(name, x, y, 2 * half);
  }
}
