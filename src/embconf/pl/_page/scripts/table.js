// The sortable table per group, with what the slider's cut costs each.
import { category, data, lostBy } from "data";
import { byId, chip, count, decimal, el, percent } from "dom";
import { pick } from "selected";
import { state, update, watch } from "state";

const group = (row) => category(data.groups, row.code);
const lost = (row) => lostBy(state.cut, state.step, row.code);
const tally = (field) => ({ value: (row) => row[field], show: (row) => count(row[field]) });

const COLUMNS = [
  {
    title: "Group",
    value: (row) => group(row).name,
    show: (row) => chip(group(row), () => pick({ column: data.groups, code: row.code })),
  },
  { title: "Cells", ...tally("cells") },
  {
    title: "Score",
    hint: "The mean score",
    value: (row) => row.score,
    show: (row) => decimal(row.score),
  },
  { title: "Misplaced", ...tally("misplaced") },
  { title: "Mixed", ...tally("mixed") },
  { title: "Borderline", ...tally("borderline") },
  {
    title: "Lost",
    hint: "The share that the slider's cut removes",
    value: (row) => lost(row) / row.cells,
    show: (row) => el("span", { title: count(lost(row)) }, percent(lost(row), row.cells)),
  },
];

const collator = new Intl.Collator("en", { numeric: true });

function compare(rowA, rowB) {
  const [a, b] = [rowA, rowB].map(COLUMNS.find(({ title }) => title === state.sort.title).value);
  return state.sort.sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
}

function heading({ title, hint }) {
  const sign = state.sort.title === title ? state.sort.sign : 0;
  const onclick = () => {
    update({ sort: { title, sign: -sign || (["Group", "Score"].includes(title) ? 1 : -1) } });
    byId("labels").querySelector("[aria-sort] button").focus();
  };
  const ariaSort = { 1: "ascending", "-1": "descending" }[sign] ?? null;
  const button = el("button", { className: "plain", onclick }, title);
  return el("th", { ariaSort, title: hint ?? "" }, button);
}

function line(row) {
  const entry = ({ value, show }) => el("td", { className: value(row) === 0 ? "zero" : "" }, show(row));
  const ariaCurrent = state.picked?.column === data.groups && state.picked.code === row.code;
  return el("tr", { ariaCurrent }, ...COLUMNS.map(entry));
}

function draw() {
  byId("labels").replaceChildren(
    el("thead", {}, el("tr", {}, ...COLUMNS.map(heading))),
    el("tbody", {}, ...data.table.toSorted(compare).map(line)),
  );
}

export function startTable() {
  watch(["step", "cut", "sort", "picked"], draw);
}
