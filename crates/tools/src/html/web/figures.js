// A chart with two axes, for the pages of a population and of an outcome.

import { html, onWidth, refill, svg } from "./dom.js";
import { hideTooltip, showTooltip } from "./frame.js";
import { elapsedTicks, numberTicks, Scale } from "./scale.js";

/** @import { Child } from "./dom.js" */
/** @typedef {{ at: number, label: string }} AxisLabel */
/** @typedef {{ values: number[], unit?: Figures.Unit, labels?: AxisLabel[], name?: string }} ChartAxis */
/** @typedef {(at: number) => number} ToPixel */

/** @returns {unknown} */
export function readFigures() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}

/**
 * Each axis covers its values. `draw` is called again whenever the width changes.
 * @param {string} label @param {number} height @param {ChartAxis} across @param {ChartAxis} up
 * @param {(x: ToPixel, y: ToPixel) => Child[]} draw
 */
export function xyChart(label, height, across, up, draw) {
  const element = html("div", "xy");
  element.style.height = `${height}px`;
  onWidth(element, (width) => {
    const bottom = height - (across.name ? 36 : 20);
    const ys = covering(up.values, bottom);
    const yLabels = axisLabels(up, ys, 34);
    const left = 12 + 7 * Math.max(2, ...yLabels.map((it) => it.label.length));
    const xs = covering(across.values, Math.max(width - left - 16, 40));
    const x = (/** @type {number} */ at) => left + xs.x(at);
    const y = (/** @type {number} */ at) => bottom - ys.x(at);
    const text = (/** @type {string} */ words, x = 0, y = 0, anchor = "middle") =>
      svg("text", { class: "axis-text", x, y, "text-anchor": anchor }, words);
    const frame = [
      ...yLabels.flatMap(({ at, label }) => [
        svg("path", { class: "guide", d: `M${left} ${y(at)}H${width}` }),
        text(label, left - 6, y(at) + 4, "end"),
      ]),
      ...axisLabels(across, xs, 64).map(({ at, label }) => text(label, x(at), bottom + 14)),
      across.name && text(across.name, (left + width) / 2, height - 4),
    ];
    const attributes = { width, height, role: "img", "aria-label": label };
    refill(element, svg("svg", attributes, ...frame, ...draw(x, y)));
  });
  return element;
}

/** @param {SVGElement} element @param {string} words */
export function withTip(element, words) {
  element.addEventListener("pointermove", (event) => showTooltip(event, words));
  element.addEventListener("pointerleave", hideTooltip);
  return element;
}

/** @param {string[]} header @param {Child[][]} rows */
export function figureTable(header, rows) {
  const head = html("tr", {}, ...header.map((name) => html("th", { scope: "col" }, name)));
  const body = rows.map((row) => html("tr", {}, ...row.map((cell) => html("td", {}, cell))));
  return html("table", "figures", html("thead", {}, head), html("tbody", {}, ...body));
}

/** @param {...[string, string]} entries Each is a class and its meaning. */
export function chartKey(...entries) {
  const items = entries.map(([name, words]) => html("li", {}, html("i", name), words));
  return html("ul", "key", ...items);
}

/** @param {number[]} values @param {number} length */
function covering(values, length) {
  const low = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const high = values.reduce((a, b) => Math.max(a, b), low);
  const room = high - low > Math.abs(low) * 1e-9 ? 0 : Math.abs(low) / 10 || 1;
  return new Scale(low - room, high + room, length, 10);
}

/** @param {ChartAxis} axis @param {Scale} scale @param {number} gap @returns {AxisLabel[]} */
function axisLabels({ labels, unit }, scale, gap) {
  if (labels) return labels;
  const isDuration = unit === "duration";
  if (isDuration) return elapsedTicks(new Scale(scale.from, scale.to, (scale.width * 64) / gap));
  return numberTicks(scale, gap).map(({ at, label }) => {
    return { at, label: unit === "percent" ? `${Number((at * 100).toPrecision(10))}%` : label };
  });
}
