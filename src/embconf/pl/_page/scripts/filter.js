// The slider. Python made every cut beforehand; see cuts.py.
import { category, data, lostBy, percentAt } from "data";
import { byId, cells, copyText, count, el, percent } from "dom";
import { pick } from "selected";
import { state, update, watch } from "state";

function draw() {
  const { cut, step } = state;
  byId("slider").value = step;
  byId("cap").checked = cut === data.cuts[0];
  if (document.activeElement !== byId("share")) byId("share").value = percentAt(step);
  const lost = (row) => lostBy(cut, step, row.code);
  const total = data.table.reduce((sum, row) => sum + lost(row), 0);
  const whole = ` of ${cells(data.n_scored)} (${percent(total, data.n_scored)}).`;
  byId("loss").replaceChildren("This cut removes ", el("b", {}, count(total)), whole);
  const hit = data.table.filter(lost).sort((a, b) => lost(b) / b.cells - lost(a) / a.cells);
  const loss = (row) => `${category(data.groups, row.code).name} ${percent(lost(row), row.cells)}`;
  byId("hardest-hit").textContent = `Hardest hit: ${hit.slice(0, 8).map(loss).join(", ") || "none"}`;
  byId("select-removed").disabled = total === 0;
  byId("python").textContent = cut.call.join(data.fractions[step]);
}

export function startFilter() {
  const [slider, box, last] = [byId("slider"), byId("share"), data.fractions.length - 1];
  slider.max = last;
  slider.oninput = () => update({ step: slider.valueAsNumber });
  Object.assign(box, { max: percentAt(last), step: percentAt(1) });
  box.oninput = () => {
    const step = Math.round((box.valueAsNumber || 0) / percentAt(1));
    update({ step: Math.min(last, Math.max(0, step)) });
  };
  box.onblur = draw;
  byId("guarded").textContent = data.label ? "label" : "group of alike cells";
  byId("cap").onchange = ({ target }) => update({ cut: data.cuts[target.checked ? 0 : 1] });
  byId("select-removed").onclick = () => pick({ ofCut: true });
  byId("copy-python").onclick = () => copyText(byId("python"));
  watch(["step", "cut"], draw);
}
