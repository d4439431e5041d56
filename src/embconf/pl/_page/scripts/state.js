// All that the reader has chosen. Every part of the page is drawn from this, and keeps nothing.
export const WHOLE_MAP = { x: 0, y: 0, zoom: 1 };
export const state = {
  // One of `data.colorings`, and whether a selection is shown in its own colours instead.
  coloring: null,
  paintSelection: true,
  // One of `data.maps`, the place in the middle of the view, and how far it is enlarged.
  map: null,
  view: WHOLE_MAP,
  tool: "pan",
  // The corners of a lasso that is being drawn.
  outline: null,
  // The slider's position, and the one of `data.cuts` that it applies.
  step: 0,
  cut: null,
  hovered: null,
  kept: null,
  // What was picked. selected.js works out its cells.
  picked: null,
  sort: { title: "Score", sign: 1 },
  search: { text: "", open: false, marked: 0 },
};

const watchers = [];

// Draws now, and whenever one of `keys` changes.
export function watch(keys, draw) {
  watchers.push({ keys, draw });
  draw();
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const { keys, draw } of watchers) if (keys.some((key) => changed.includes(key))) draw();
}

export function drawAll() {
  for (const { draw } of watchers) draw();
}

// Returns a function whose value is worked out again only when one of its inputs has changed.
export function derived(inputs, compute) {
  let [last, value] = [null, null];
  return () => {
    const now = inputs();
    if (!last?.every((input, i) => input === now[i])) [last, value] = [now, compute()];
    return value;
  };
}

export const focusedCell = () => state.kept ?? state.hovered;
export const isRemoved = (cell) => state.cut.removed_at[cell] <= state.step;
