// Pointing, tapping, dragging, pinching and scrolling on the map, and the buttons that do the same.
import { data } from "data";
import { byId } from "dom";
import { clear, keep, pick } from "selected";
import { state, update, watch, WHOLE_MAP } from "state";
import { cellAt, moved, projection } from "view";

// In pixels: how far a tap may slip, and how far from a cell a mouse and a finger may be.
const [SLIP, REACH, FINGER] = [4, 12, 22];

// Where each finger or button that is down now is. The gesture lasts until all are up.
const pointers = new Map();
let [start, isTap] = [null, false];

function pixel({ clientX, clientY }) {
  const { left, top } = byId("view").getBoundingClientRect();
  return [clientX - left, clientY - top];
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (a, b) => a.map((value, axis) => (value + b[axis]) / 2);

function down(event) {
  if (event.button) return;
  event.target.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, pixel(event));
  [start, isTap] = [pixel(event), pointers.size === 1];
  update({ outline: isTap && state.tool === "lasso" ? [start] : null });
}

function move(event) {
  const [from, to] = [pointers.get(event.pointerId), pixel(event)];
  if (!from) return update({ hovered: cellAt(to, REACH) });
  isTap &&= distance(start, to) < SLIP;
  if (isTap) return;
  pointers.set(event.pointerId, to);
  const [, other] = [...pointers].find(([id]) => id !== event.pointerId) ?? [];
  if (other) {
    const factor = distance(to, other) / (distance(from, other) || 1);
    update({ view: moved(middle(from, other), middle(to, other), factor) });
  } else if (state.outline) update({ outline: [...state.outline, to] });
  else update({ view: moved(from, to) });
}

function tap(cell) {
  if (cell === null) clear();
  else if (state.coloring === data.island_verdict) pick({ island: data.islands[data.island[cell]] });
  else keep(cell);
}

function up(event) {
  if (!pointers.delete(event.pointerId)) return;
  const { outline, map } = state;
  update({ outline: null });
  if (event.type === "pointercancel") return;
  if (isTap) tap(cellAt(start, event.pointerType === "touch" ? FINGER : REACH));
  else if (outline) pick({ corners: outline.map(projection().place), map });
}

function zoom(factor, at) {
  const { width, height } = projection();
  at ??= [width / 2, height / 2];
  update({ view: moved(at, at, factor) });
}

export function startGestures() {
  Object.assign(byId("overlay"), {
    onpointerdown: down,
    onpointermove: move,
    onpointerup: up,
    onpointercancel: up,
    onpointerleave: () => update({ hovered: null }),
    onwheel: (event) => {
      event.preventDefault();
      zoom(Math.exp(-event.deltaY / 500), pixel(event));
    },
  });
  byId("zoom-in").onclick = () => zoom(2);
  byId("zoom-out").onclick = () => zoom(1 / 2);
  byId("whole-map").onclick = () => update({ view: WHOLE_MAP });
  byId("close").onclick = clear;
  addEventListener("keydown", ({ key }) => key === "Escape" && clear());
  const tools = ["pan", "lasso"];
  for (const tool of tools) byId(tool).onclick = () => update({ tool });
  watch(["tool"], () => tools.forEach((tool) => (byId(tool).ariaPressed = tool === state.tool)));
}
