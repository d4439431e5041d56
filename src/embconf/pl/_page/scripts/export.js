// Saving cells as a CSV file.
import { data } from "data";
import { el } from "dom";

const FIRST = ["score", "NPR", "reason", "label"];

// Python has marked the text that a spreadsheet would run or rewrite without an apostrophe.
const text = (value, guarded) => `"${guarded ? "'" : ""}${value.replaceAll('"', '""')}"`;
// Nine digits tell any two float32 values apart.
const number = (value) => (Number.isNaN(value) ? "" : Number(value.toPrecision(9)));
const field = ({ codes, names, guarded, values }, cell) => {
  if (values) return number(values[cell]);
  return codes[cell] < 0 ? "" : text(names[codes[cell]], guarded[codes[cell]]);
};
const heading = (title) => (/^\w+$/.test(title) ? title : text(title));

export function exportCells(cells, name) {
  const columns = [
    ["cell", (cell) => text(data.names[cell], data.guarded_names[cell])],
    ["row", (cell) => data.rows[cell]],
    ...data.colorings
      .toSorted((a, b) => FIRST.includes(b.role) - FIRST.includes(a.role))
      .map((coloring) => [heading(coloring.column), (cell) => field(coloring, cell)]),
    ...(data.island ? [["island", (cell) => text(data.islands[data.island[cell]].name)]] : []),
  ];
  const lines = [...cells]
    .sort((a, b) => data.rows[a] - data.rows[b])
    .map((cell) => `${columns.map(([, value]) => value(cell))}\n`);
  // Without the byte order mark, Excel reads UTF-8 as the local code page.
  const header = `\ufeff${columns.map(([title]) => title)}\n`;
  const href = URL.createObjectURL(new Blob([header, ...lines], { type: "text/csv" }));
  el("a", { href, download: `${name.replace(/[^\p{L}\p{N}]+/gu, "_").slice(0, 80)}_cells.csv` }).click();
  URL.revokeObjectURL(href);
}
