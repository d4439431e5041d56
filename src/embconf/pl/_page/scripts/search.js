// Finding a cell or a group by its name.
import { data } from "data";
import { byId, count, el, quiet } from "dom";
import { keep, pick } from "selected";
import { derived, state, update, watch } from "state";

const MOST_MATCHES = 8;

const everything = derived(
  () => [],
  () => {
    const column = data.groups;
    const groups = column.names.map((name, code) => ({ name, group: { column, code } }));
    const cells = data.names.map((name, cell) => ({ name, cell }));
    return [...groups, ...cells].map((one) => ({ ...one, lower: one.name.toLowerCase() }));
  },
);

const matches = derived(
  () => [state.search.text],
  () => {
    const { text } = state.search;
    const query = text.trim().toLowerCase();
    const inexact = ({ name, lower }) => (name !== text) + (lower !== query);
    const found = query ? everything().filter(({ lower }) => lower.includes(query)) : [];
    return found.sort((a, b) => inexact(a) - inexact(b));
  },
);

const change = (changes) => update({ search: { ...state.search, ...changes } });

function choose({ cell, group }) {
  change({ open: false });
  if (group) pick(group);
  else keep(cell);
}

function draw() {
  const { text, open, marked } = state.search;
  const option = (match, at) =>
    el(
      "button",
      { className: "plain", role: "option", ariaSelected: at === marked, tabIndex: -1, onclick: () => choose(match) },
      match.name + (match.group ? " (group)" : ""),
    );
  const lines = matches().slice(0, MOST_MATCHES).map(option);
  const nMore = matches().length - lines.length;
  if (nMore) lines.push(quiet(`and ${count(nMore)} more`));
  if (text.trim() && !lines.length) lines.push(quiet("No such cell or group on this page."));
  byId("matches").replaceChildren(...(open ? lines : []));
  byId("search").value = text;
}

export function startSearch() {
  const box = byId("search");
  box.oninput = () => change({ text: box.value, open: true, marked: 0 });
  box.onblur = () => change({ open: false });
  // The box keeps the focus, or the list would close before the click lands.
  byId("matches").onmousedown = (event) => event.preventDefault();
  box.onkeydown = (event) => {
    const { open, marked } = state.search;
    const nShown = Math.min(MOST_MATCHES, matches().length);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && nShown) change({ open: true, marked: (marked + step + nShown) % nShown });
    else if (event.key === "Enter" && nShown) choose(matches()[marked]);
    else if (event.key === "Escape" && open) change({ open: false });
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  watch(["search"], draw);
}
