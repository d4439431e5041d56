// The cells, with a selection's lines and the groups' names. Selected cells lie over both.
import { data } from "data";
import { byId, eachFrame, freshPen } from "dom";
import { drawDots } from "dots";
import { layers, rgb } from "layers";
import { drawNames } from "names";
import { SELECTION, selection } from "selected";
import { state, watch } from "state";
import { pixelOf, projection } from "view";

const MOST_EDGES = 1500;

export function dotRadius() {
  const { width, height } = projection();
  const nDots = data.names.length + state.map.reference.x.length;
  const whole = Math.min(4, Math.max(1.2, Math.min(width, height) / 3.6 / Math.sqrt(nDots)));
  return Math.min(9, whole * Math.sqrt(state.view.zoom));
}

function paint(pen, view, shown, { x, y } = state.map) {
  const ratio = pen.canvas.width / view.width;
  const image = pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
  const leftOf = (cell) => ratio * view.left(x[cell]);
  const topOf = (cell) => ratio * view.top(y[cell]);
  for (const layer of shown) drawDots(image, layer, ratio * dotRadius(), leftOf, topOf);
  pen.putImageData(image, 0, 0);
}

function drawEdges(pen, view, { edges }) {
  const stride = 2 * Math.ceil(edges.length / 2 / MOST_EDGES);
  const globalAlpha = Math.min(0.6, Math.max(0.08, 4 / Math.sqrt(edges.length / stride)));
  Object.assign(pen, { globalAlpha, strokeStyle: data.neighbor_color, lineWidth: 1 });
  for (let i = 0; i < edges.length; i += stride) {
    pen.beginPath();
    pen.moveTo(...pixelOf(edges[i], view));
    pen.lineTo(...pixelOf(edges[i + 1], view));
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

function placesToName(selected) {
  const { groups, islands, links } = state.map.places;
  if (selected?.link) return links.filter(({ name }) => selected.names.includes(name));
  return state.coloring === data.island_verdict || selected?.island ? islands : groups;
}

function draw() {
  const [view, selected] = [projection(), selection()];
  if (!view.width || !view.height) return;
  const pen = freshPen("map");
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, view.width, view.height);
  const { reference } = state.map;
  if (reference.x.length) {
    const grey = rgb(data.reference_color);
    paint(pen, view, [{ cells: reference.x.keys(), colorOf: () => grey }], reference);
  }
  const { background, reached, faded, kept } = layers();
  paint(pen, view, selected ? [background, reached] : [faded, kept]);
  if (selected) drawEdges(pen, view, selected);
  // A large selection would bury its own name.
  const onTop = selected?.cells.length < data.names.length / 10;
  if (selected && !onTop) paint(pen, view, [faded, kept]);
  drawNames(pen, placesToName(selected), view);
  if (onTop) paint(pen, view, [faded, kept]);
}

export function startMap() {
  const redraw = eachFrame(draw);
  new ResizeObserver(redraw).observe(byId("view"));
  watch(["coloring", "paintSelection", "map", "view", ...SELECTION], redraw);
}
