// The panel for the selected cells.
import { data } from "data";
import { badge, byId, cells as cellCount, el, percent, quiet } from "dom";
import { evidence, islandTest } from "evidence";
import { exportCells } from "export";
import { clear, SELECTION, selection } from "selected";
import { labelsTable, sidesTable, tally } from "sides";
import { state, watch } from "state";

function whereNeighborsLie(title, cells, { codes }, rows) {
  const sides = tally(cells, (point) => codes[point], data.weights);
  return [el("h4", {}, title), sidesTable(sides, rows, percent)];
}

function ofOneGroup(selected) {
  const { cells, colors, island } = selected;
  const parts = island ? [badge(island), ...islandTest(island)] : [];
  if (data.is_query || !cells.length) return parts;
  const rows = [
    { name: "inside", color: colors[0], keys: [0] },
    { name: "outside", color: data.neighbor_color, keys: [-1] },
  ];
  parts.push(...whereNeighborsLie("Where their neighbours lie", cells, selected, rows));
  if (data.label) {
    parts.push(el("h4", {}, "Their neighbours' labels"), labelsTable(cells, percent, data.weights));
  }
  return parts;
}

function ofLink(selected) {
  const { cells, codes, names, colors, link } = selected;
  const rows = [
    ...names.map((name, part) => ({ name, color: colors[part], keys: [part] })),
    { name: "elsewhere", color: data.missing_color, keys: [-1] },
  ];
  const ofPart = (name, part) => {
    const members = cells.filter((cell) => codes[cell] === part);
    const title = `Neighbours of ${name}, ${link.sizes[part]}`;
    return whereNeighborsLie(title, members, selected, rows);
  };
  return [el("p", {}, link.meaning), ...evidence(link.evidence, names), ...names.flatMap(ofPart)];
}

function draw() {
  const [panel, selected] = [byId("selection"), selection()];
  panel.hidden = !selected;
  if (!selected) return;
  const { name, cells, link } = selected;
  const save = () => exportCells(cells, name);
  panel.replaceChildren(
    el("h2", {}, "Selection", el("button", { className: "small", onclick: clear }, "Clear")),
    el("h3", {}, name),
    quiet(cellCount(cells.length) + (data.weights ? " of those drawn" : "")),
    ...(link ? ofLink(selected) : ofOneGroup(selected)),
    el("button", { id: "export", onclick: save, disabled: !cells.length }, "Export as CSV"),
  );
}

// What was chosen last is what the reader wants explained.
function showLatest() {
  const details = byId("details");
  details.classList.toggle("open", state.kept !== null || state.picked !== null);
  const card = byId(state.kept === null ? "selection" : "cell-card");
  details.scrollTop += card.getBoundingClientRect().top - details.getBoundingClientRect().top - 30;
}

export function startSelection() {
  watch(SELECTION, draw);
  watch(["picked", "kept"], showLatest);
}
