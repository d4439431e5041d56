// Between the map's coordinates and the pixels of the view.
import { data } from "data";
import { byId } from "dom";
import { state } from "state";

const MARGIN = 1.1;
const ZOOMS = [0.5, 500];

export function projection({ x, y, zoom } = state.view) {
  const { clientWidth: width, clientHeight: height } = byId("view");
  const [across, up] = state.map.extent;
  const scale = (zoom * Math.min(width / across, height / up)) / MARGIN;
  return {
    width,
    height,
    scale,
    left: (mapX) => width / 2 + (mapX - x) * scale,
    top: (mapY) => height / 2 - (mapY - y) * scale,
    place: ([left, top]) => [x + (left - width / 2) / scale, y - (top - height / 2) / scale],
  };
}

export function pixelOf(point, { left, top } = projection()) {
  return [left(state.map.x[point]), top(state.map.y[point])];
}

export function cellAt([atLeft, atTop], reach) {
  const { left, top } = projection();
  const { x, y } = state.map;
  let [nearest, least] = [null, reach ** 2];
  for (let cell = 0; cell < data.names.length; cell++) {
    const squared = (left(x[cell]) - atLeft) ** 2 + (top(y[cell]) - atTop) ** 2;
    if (squared < least) [nearest, least] = [cell, squared];
  }
  return nearest;
}

// The view in which what lay at the pixel `from` lies at `to`, enlarged by `factor`.
export function moved(from, to, factor = 1) {
  const zoom = Math.min(ZOOMS[1], Math.max(ZOOMS[0], state.view.zoom * factor));
  const [x, y] = projection().place(from);
  const [dx, dy] = projection({ x: 0, y: 0, zoom }).place(to);
  return { x: x - dx, y: y - dy, zoom };
}

// The view as it is if it shows these points; else one that does, at most as close.
export function showing(points) {
  const { width, height, left, top, scale } = projection();
  const ends = (values) =>
    points.reduce(
      ([low, high], point) => [Math.min(low, values[point]), Math.max(high, values[point])],
      [Infinity, -Infinity],
    );
  const [[x0, x1], [y0, y1]] = [ends(state.map.x), ends(state.map.y)];
  if (left(x0) >= 0 && left(x1) <= width && top(y1) >= 0 && top(y0) <= height) return state.view;
  const room = Math.min(1, Math.min(width / (x1 - x0), height / (y1 - y0)) / scale / MARGIN);
  return { x: (x0 + x1) / 2, y: (y0 + y1) / 2, zoom: state.view.zoom * room };
}
