// One cell with its neighbours, and the lasso: on a canvas of their own, so that no dot is redrawn.
import { data, neighborsOf } from "data";
import { byId, eachFrame, freshPen } from "dom";
import { focusedCell, state, watch } from "state";
import { pixelOf, projection } from "view";

const INK = "#1b2330";

function draw() {
  const [pen, view] = [freshPen("overlay"), projection()];
  const line = (pixels, strokeStyle) => {
    Object.assign(pen, { strokeStyle, lineWidth: 1 }).beginPath();
    for (const pixel of pixels) pen.lineTo(...pixel);
    pen.stroke();
  };
  const circle = (point, radius, fillStyle, strokeStyle, lineWidth) => {
    Object.assign(pen, { fillStyle, strokeStyle, lineWidth }).beginPath();
    pen.arc(...pixelOf(point, view), radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  };
  const cell = focusedCell();
  if (cell !== null) {
    const neighbors = neighborsOf(cell, "data");
    for (const other of neighbors) {
      line([pixelOf(cell, view), pixelOf(other, view)], `${data.neighbor_color}90`);
    }
    for (const other of neighbors) circle(other, 4.5, data.neighbor_color, "#fff", 1.5);
    circle(cell, 7, "#fff", INK, 3);
  }
  if (state.hovered !== null && state.hovered !== cell) circle(state.hovered, 6, "#0000", INK, 1);
  if (state.outline) line([...state.outline, state.outline[0]], INK);
}

export function startOverlay() {
  const redraw = eachFrame(draw);
  new ResizeObserver(redraw).observe(byId("view"));
  watch(["hovered", "kept", "outline", "map", "view"], redraw);
}
