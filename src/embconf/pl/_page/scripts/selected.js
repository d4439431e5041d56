// What can be picked, and the cells that follow from it.
import { category, data, neighborsOf, percentAt } from "data";
import { byId } from "dom";
import { derived, isRemoved, state, update } from "state";
import { showing } from "view";

const one = (name, test) => ({ name, names: [name], partOf: (point) => (test(point) ? 0 : -1) });

// A selection has one part, or two. `partOf` gives a point's part, or -1.
function partsOf({ column, code, link, island, corners, map }) {
  if (column) return one(category(column, code).name, (point) => column.codes[point] === code);
  if (link) {
    const partOf = (point) => link.codes.indexOf(data.link_group[point]);
    return { name: link.name, names: link.names, partOf };
  }
  if (island) return one(island.title, (point) => data.islands[data.island[point]] === island);
  if (!corners) return one(`The lowest ${percentAt(state.step)}%`, isRemoved);
  const outline = new Path2D();
  for (const corner of corners) outline.lineTo(...corner);
  const pen = document.createElement("canvas").getContext("2d");
  return one("Lassoed region", (point) => pen.isPointInPath(outline, map.x[point], map.y[point]));
}

function selectionOf(picked) {
  const { name, names, partOf } = partsOf(picked);
  // Undrawn neighbours have a part too.
  const codes = new Int8Array(state.map.x.length).map((_, point) => partOf(point));
  const cells = data.worst_first.filter((cell) => codes[cell] >= 0);
  // The links in the data that leave for the other part, or for the outside.
  const edges = [];
  const reached = new Uint32Array(codes.length);
  for (const cell of cells) {
    for (const neighbor of neighborsOf(cell, "data")) {
      if (codes[neighbor] !== (picked.link ? 1 - codes[cell] : -1)) continue;
      edges.push(cell, neighbor);
      reached[neighbor]++;
    }
  }
  return { ...picked, name, names, cells, edges, reached, codes, colors: data.side_colors };
}

// The keys of the state that `selection` follows.
export const SELECTION = ["picked", "step", "cut"];
export const selection = derived(
  () => [state.picked, ...(state.picked?.ofCut ? [state.step, state.cut] : [0, 0])],
  () => state.picked && selectionOf(state.picked),
);

export const shownColoring = () => (state.paintSelection && selection()) || state.coloring;

export const doubtfulCells = derived(
  () => [selection()],
  () => data.doubtful.filter((cell) => !(selection()?.codes[cell] < 0)),
);

// On a phone, the explanation covers the lower half of the screen.
function bringMapIntoSight() {
  const isCovered = getComputedStyle(byId("details")).position === "fixed";
  byId("view").scrollIntoView({ block: isCovered ? "start" : "nearest" });
}

export function pick(picked) {
  const { cells } = selectionOf(picked);
  if (picked.corners && !cells.length) return;
  const view = picked.corners ? state.view : showing(cells);
  update({ picked, paintSelection: true, kept: null, view });
  bringMapIntoSight();
}

export function keep(cell) {
  update({ kept: cell, view: showing([cell]) });
  bringMapIntoSight();
}

export const clear = () => update({ picked: null, kept: null });
