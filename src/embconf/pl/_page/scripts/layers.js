// The map's layers, from the bottom up: each with its cells, the worst last, and their colours.
import { data } from "data";
import { selection, shownColoring } from "selected";
import { derived, isRemoved, state } from "state";

const BACKGROUND = [223, 227, 234];
// A neighbour's colour deepens with the number of selected cells that have it, up to `high`.
const REACHED = { low: 1, high: 6, palest: "#f5b3d3" };
const SHADES = 64;

export const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

// Returns a function from a cell to its red, green and blue.
function painter({ codes, values, colors, low, high, log }) {
  const stops = colors.map(rgb);
  const missing = rgb(data.missing_color);
  if (codes) return (cell) => stops[codes[cell]] ?? missing;
  const shades = Array.from({ length: SHADES + 1 }, (_, shade) => {
    const at = ((stops.length - 1) * shade) / SHADES;
    const [below, above] = [stops[Math.floor(at)], stops[Math.ceil(at)]];
    return below.map((value, channel) => value + (at % 1) * (above[channel] - value));
  });
  const scale = log ? Math.log : Number;
  const along = (value) => (scale(value) - scale(low)) / (scale(high) - scale(low) || 1);
  return (cell) => shades[Math.round(SHADES * Math.min(1, Math.max(0, along(values[cell]))))] ?? missing;
}

// Lifting every cell by its rank would paint a large map over with its lowest scores.
const drawingOrder = derived(
  () => [state.coloring],
  () => {
    const { values, on_top } = state.coloring;
    const order = data.worst_first.slice();
    if (on_top) order.sort((a, b) => (on_top === "lowest" ? 1 : -1) * (values[a] - values[b]));
    order.subarray(data.max_on_top).sort();
    return order.reverse();
  },
);

export const layers = derived(
  () => [shownColoring(), selection(), state.step, state.cut],
  () => {
    const [coloring, selected] = [shownColoring(), selection()];
    const cells = { background: [], reached: [], faded: [], kept: [] };
    const layerOf = (cell) => {
      if (selected?.codes[cell] < 0) return selected.reached[cell] ? "reached" : "background";
      return isRemoved(cell) && !selected?.ofCut ? "faded" : "kept";
    };
    for (const cell of drawingOrder()) cells[layerOf(cell)].push(cell);
    const colors = [REACHED.palest, data.neighbor_color];
    const colorOf = painter(coloring);
    return {
      background: { cells: cells.background, colorOf: () => BACKGROUND },
      reached: {
        cells: cells.reached,
        colorOf: painter({ ...REACHED, colors, values: selected?.reached }),
      },
      faded: { cells: cells.faded, colorOf, opacity: 0.1 },
      kept: { cells: cells.kept, colorOf },
    };
  },
);
