// The panel for one cell, and the walk through the doubtful ones.
import { category, data, neighborsOf } from "data";
import { badge, byId, count, decimal, dot, el, named, quiet } from "dom";
import { islandTest } from "evidence";
import { profile } from "profile";
import { doubtfulCells, keep, pick, SELECTION } from "selected";
import { labelsTable } from "sides";
import { focusedCell, state, watch } from "state";

// The label of nearly all its neighbours in the data, if that is not its own.
function otherLabel(cell) {
  const own = data.label?.codes[cell] ?? -1;
  if (own < 0) return null;
  const codes = Array.from(neighborsOf(cell, "data"), (other) => data.label.codes[other]);
  const share = (code) => codes.filter((other) => other === code).length / codes.length;
  return data.label.names[codes.find((code) => code !== own && share(code) >= data.wholly)];
}

function why(cell, { name }) {
  const meaning = data.reason_meanings[data.reason.codes[cell]];
  const other = otherLabel(cell);
  if (other && name !== "rare") {
    const fact = `labelled ${data.label.names[data.label.codes[cell]]}, but its neighbours are ${other}.`;
    return name === "misplaced" ? `${meaning} It is ${fact}` : fact;
  }
  const isLow = ["ok", "borderline"].includes(name) && data.score.values[cell] < data.low_score;
  return isLow ? "its score is low, though no single fault stands out." : meaning;
}

function figure({ name, values, about }, cell) {
  const caption = el("span", { className: "quiet" }, `${name}. ${about}`);
  return el("div", { className: "figure" }, el("b", {}, decimal(values[cell])), caption);
}

function neighbors(cell) {
  return [
    quiet("On the map, the ring marks this cell, and pink lines lead to its most similar cells."),
    ...(data.label ? [el("h4", {}, "Its neighbours' labels"), labelsTable([cell], count)] : []),
    el("h4", {}, "How unlike it its neighbours are"),
    profile(cell),
    quiet("Where the map's curve runs well above the data's, it lies beside cells less like it."),
  ];
}

function island(cell) {
  const found = data.islands[data.island?.[cell]];
  if (!found) return [];
  const onclick = () => pick({ island: found });
  const name = el("button", { className: "plain", onclick }, badge(found), ` ${found.title}`);
  return [el("h4", { id: "cell-island" }, name), ...islandTest(found)];
}

function describe(cell) {
  const reason = category(data.reason, data.reason.codes[cell]);
  const numbers = data.colorings.filter(({ role }) => ["score", "NPR", "novelty"].includes(role));
  return [
    el("h3", {}, data.names[cell]),
    el("div", { id: "cell-label" }, named(category(data.groups, data.groups.codes[cell]))),
    el("p", { id: "cell-reason" }, dot(reason.color), el("b", {}, reason.name), `: ${why(cell, reason)}`),
    ...numbers.map((coloring) => figure(coloring, cell)),
    ...(data.is_query ? [] : neighbors(cell)),
    ...island(cell),
  ];
}

function drawCell() {
  const cell = focusedCell();
  const hint = "Point at a cell to see why it has its score. Click or tap to keep it.";
  byId("cell").replaceChildren(...(cell === null ? [quiet(hint)] : describe(cell)));
}

const position = () => doubtfulCells().indexOf(state.kept);

function drawWalk() {
  const [at, { length }] = [position(), doubtfulCells()];
  byId("position").textContent = at < 0 ? count(length) : `${count(at + 1)} of ${count(length)}`;
  byId("previous").disabled = at <= 0;
  byId("next-worst").disabled = at + 1 >= length;
}

export function startCell() {
  byId("previous").onclick = () => keep(doubtfulCells()[position() - 1]);
  byId("next-worst").onclick = () => keep(doubtfulCells()[position() + 1]);
  watch(["hovered", "kept"], drawCell);
  watch(["kept", ...SELECTION], drawWalk);
}
