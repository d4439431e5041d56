// What Python stored in the page; content.py describes it.
import { byId } from "dom";

export const data = {};

function gunzip(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

export async function unpack() {
  const [content, buffer] = await Promise.all([
    gunzip("content").text(),
    gunzip("arrays").arrayBuffer(),
  ]);
  const revive = (_, value) =>
    value?.typed ? new window[value.typed](buffer, value.offset, value.length) : value;
  Object.assign(data, JSON.parse(content, revive));
  const withRole = (role) => data.colorings.find((coloring) => coloring.role === role);
  [data.score, data.npr, data.reason] = data.colorings;
  [data.label, data.island_verdict] = ["label", "island"].map(withRole);
  data.groups = data.label ?? data.groups;
}

// A cell's neighbours in the "data" or on the "map", nearest first.
export function neighborsOf(cell, side) {
  const row = data.neighbors[side].points.subarray(cell * data.k, (cell + 1) * data.k);
  const end = row.indexOf(-1);
  return end < 0 ? row : row.subarray(0, end);
}

// The name and colour of a code in a categorical column.
export function category(column, code) {
  return code < 0
    ? { name: "(missing)", color: data.missing_color }
    : { name: column.names[code], color: column.colors[code] };
}

// The share of the cells that a position of the slider asks for, in per cent.
export const percentAt = (step) => Math.round(1000 * data.fractions[step]) / 10;

// How many of a group's cells a cut takes at a position of the slider. The code -1 is no group.
export const lostBy = (cut, step, code) => cut.lost[(code + 1) * data.fractions.length + step];
