// The verdict, the counts per reason, the islands, the suspect links and the methods.
import { data } from "data";
import { badge, byId, copyText, count, el, percent, quiet } from "dom";
import { pick } from "selected";
import { state, watch } from "state";

const MOST_ISLANDS = 300;
const DOUBT = ["unsupported", "unclear", "distinct"];

function reasonTile({ code, cells, gist }) {
  const { names, colors } = data.reason;
  const onclick = () => pick({ column: data.reason, code });
  return el(
    "button",
    { style: `--color: ${colors[code]}`, onclick, disabled: !cells },
    el("span", {}, el("b", {}, count(cells)), ` ${names[code].replace("_", " ")}`),
    el("span", { className: "quiet" }, `${percent(cells, data.n_scored)} · ${gist}`),
  );
}

// Lists what can be picked as `kind`, and marks the one that is.
function list(id, kind, entries, nAll) {
  const button = (entry) =>
    el(
      "button",
      { className: "plain", onclick: () => pick({ [kind]: entry }) },
      badge(entry),
      el("span", { className: "name" }, entry.title ?? entry.name),
    );
  const buttons = entries.map(button);
  byId(id).append(...buttons);
  if (nAll > entries.length) byId(id).append(quiet(`and ${count(nAll - entries.length)} more`));
  byId(`${id}-card`).hidden = !nAll;
  watch(["picked"], () =>
    buttons.forEach((one, at) => (one.ariaCurrent = entries[at] === state.picked?.[kind])),
  );
}

export function startSummary() {
  const [headline, ...rest] = data.verdict;
  byId("compared").textContent = data.compared;
  byId("verdict").append(el("b", {}, headline), ` ${rest.join(" ")}`);
  byId("notes").append(...data.notes.map((note) => el("li", {}, `${note}.`)));
  byId("reasons").append(...data.reason_counts.map(reasonTile));
  const islands = data.islands.toSorted((a, b) => DOUBT.indexOf(a.verdict) - DOUBT.indexOf(b.verdict));
  list("islands", "island", islands.slice(0, MOST_ISLANDS), islands.length);
  list("links", "link", data.links, data.n_links);
  byId("methods").textContent = data.methods;
  byId("copy-methods").onclick = () => copyText(byId("methods"));
}
