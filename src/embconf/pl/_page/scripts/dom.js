// Elements are built here and never parsed from markup, so the user's text stays text.
export const byId = (id) => document.getElementById(id);

export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const dot = (color) => el("span", { className: "dot", style: `background: ${color}` });

export const named = ({ name, color }) => el("span", { className: "named" }, dot(color), name);

export const chip = (category, onclick) =>
  el("button", { className: "plain", onclick }, named(category));

export const quiet = (text) => el("p", { className: "quiet" }, text);

export const badge = ({ verdict, color }) =>
  el("span", { className: "verdict", style: `--color: ${color}` }, verdict);

// The Clipboard API is closed to a notebook's frame; copying a selection is not.
export function copyText(element) {
  getSelection().selectAllChildren(element);
  document.execCommand("copy");
}

export const count = new Intl.NumberFormat("en").format;
export const cells = (n) => `${count(n)} ${n === 1 ? "cell" : "cells"}`;
export const decimal = (value) => (Number.isFinite(value) ? value.toFixed(2) : "–");

export function percent(part, whole) {
  const value = whole ? (100 * part) / whole : 0;
  if (value > 0 && value < 0.05) return "<0.1%";
  if (value < 100 && value >= 99.95) return ">99.9%";
  return `${value.toFixed(value === 0 || value === 100 ? 0 : 1)}%`;
}

// Returns a function that asks for one drawing in the next frame, however often it is called.
export function eachFrame(draw) {
  let asked;
  return () => {
    cancelAnimationFrame(asked);
    asked = requestAnimationFrame(draw);
  };
}

// Clears a canvas, and returns its context in the page's pixels.
export function freshPen(id) {
  const canvas = byId(id);
  const ratio = Math.min(2, devicePixelRatio);
  canvas.width = Math.round(canvas.clientWidth * ratio);
  canvas.height = Math.round(canvas.clientHeight * ratio);
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.scale(ratio, ratio);
  return pen;
}
