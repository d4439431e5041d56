// The choice of map and colours, and what they mean.
import { category, data } from "data";
import { byId, chip, el, named } from "dom";
import { pick, SELECTION, selection, shownColoring } from "selected";
import { state, update, watch, WHOLE_MAP } from "state";

const short = (value) => String(Number(value.toPrecision(3)));

function ramp({ name, low, high, colors }) {
  const style = `background: linear-gradient(to right, ${colors})`;
  const parts = [short(low), el("span", { className: "ramp", style }), short(high)];
  return [el("span", { className: "row" }, el("b", {}, name), ...parts)];
}

function entries(column) {
  if (!column.codes) return ramp(column);
  if (column === selection()) return column.names.map((_, code) => named(category(column, code)));
  const codes = [...new Set(column.codes)].sort((a, b) => (a < 0) - (b < 0) || a - b);
  return codes.map((code) => chip(category(column, code), () => pick({ column, code })));
}

function draw() {
  const [coloring, selected] = [shownColoring(), selection()];
  const name = selected?.link ? "links in the data" : "their most similar cells outside";
  const others = [
    ...(selected && !data.is_query ? [{ name, color: data.neighbor_color }] : []),
    ...(data.is_query ? [{ name: "reference", color: data.reference_color }] : []),
  ];
  byId("legend").replaceChildren(...entries(coloring), ...others.map(named));
  const [scored] = data.maps;
  const ofAnother = state.map === scored ? "" : `Scores and islands are those of the ${scored.name}.`;
  byId("about").textContent = `${coloring.about ?? ""} ${ofAnother}`;

  const colorings = selected ? [...data.colorings, selected] : data.colorings;
  const option = (one) => new Option(one === selected ? "selection" : one.name);
  byId("coloring").replaceChildren(...colorings.map(option));
  byId("coloring").selectedIndex = colorings.indexOf(coloring);
  byId("which-map").selectedIndex = data.maps.indexOf(state.map);
}

export function startLegend() {
  byId("coloring").onchange = ({ target }) => {
    const coloring = data.colorings[target.selectedIndex];
    update({ coloring: coloring ?? state.coloring, paintSelection: !coloring });
  };
  byId("maps").hidden = data.maps.length === 1;
  byId("which-map").append(...data.maps.map(({ name }) => new Option(name)));
  byId("which-map").onchange = ({ target }) =>
    update({ map: data.maps[target.selectedIndex], view: WHOLE_MAP });
  watch(["coloring", "paintSelection", "map", ...SELECTION], draw);
}
