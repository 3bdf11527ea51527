// Rows of small charts that share one axis, and the shapes that go in them.

import { rememberFold } from "./address.js";
import { breakable, html, refill, svg } from "./dom.js";
import { clamp, partition } from "./scale.js";

/** @import { Child } from "./dom.js" */
/** @import { Scale, Tick } from "./scale.js" */
/** @typedef {[low: number, high: number]} Extent */

/** A name, a chart and a value. */
export class Row {
  /**
   * @param {string} name @param {Child} label @param {number} height
   * @param {(scale: Scale, height: number) => Child[]} shapes
   */
  constructor(name, label, height, shapes) {
    this.height = height;
    this.shapes = shapes;
    this.chart = svg("svg", { class: "chart", height, "aria-hidden": "true" });
    this.value = html("div", "value");
    this.name = name;
    const title = html("div", "label", typeof label === "string" ? breakable(label) : label);
    this.element = html("div", { class: "row", "data-name": name }, title, this.chart, this.value);
  }

  /** @param {Scale} scale @param {Tick[]} ticks */
  draw(scale, ticks) {
    const d = ticks.map((tick) => `M${Math.round(scale.x(tick.at)) + 0.5} 0v${this.height}`);
    const grid = svg("path", { class: "grid", d: d.join("") });
    refill(this.chart, grid, ...this.shapes(scale, this.height));
  }
}

/**
 * The element that holds rows. Its first column is as wide as their names need, and a name of
 * over 24 letters takes two lines.
 * @param {string[]} names @param {...Child} children
 */
export function plots(names, ...children) {
  const letters = names.reduce((most, name) => Math.max(most, name.length), 0);
  const style = `--names:${clamp(letters * 7.2 + 26, 110, 200)}px`;
  return html("div", { class: "plots", style }, ...children);
}

/** @param {Scale} scale @param {Tick[]} ticks @param {number} y */
export function tickLabels(scale, ticks, y) {
  return ticks.map(({ at, label, major }) => {
    const half = label.length * 3.3;
    const x = clamp(scale.x(at), half, scale.width - half);
    return svg("text", { x, y, class: major ? "tick major" : "tick" }, label);
  });
}

/** @param {Scale} scale @param {Tick[]} ticks @param {SVGElement} axis */
export function drawAxis(scale, ticks, axis) {
  refill(axis, ...tickLabels(scale, ticks, 14));
}

/** From 0 to the values of all the lines. @param {Line[]} lines @returns {Extent} */
export function extentOf(lines) {
  let [low, high] = [0, 0];
  for (const line of lines) {
    for (let index = 1; index < line.length; index += 2) {
      [low, high] = [Math.min(low, line[index] ?? 0), Math.max(high, line[index] ?? 0)];
    }
  }
  return [low, high > low ? high : low + 1];
}

/** @param {Line} line @param {number} at @returns {Amount} */
export function valueAt(line, at) {
  const index = 2 * (partition(line.length / 2, (point) => (line[2 * point] ?? 0) <= at) - 1);
  const [from, value = null, to, next = null] = index < 0 ? [] : line.slice(index, index + 4);
  if (value === null || next === null) return value;
  return value + ((next - value) * (at - (from ?? 0))) / ((to ?? 0) - (from ?? 0));
}

/** A value's y in a row. @param {number} value @param {Extent} extent @param {number} height */
export function level(value, [low, high], height) {
  return (height - 2 - ((value - low) / (high - low || 1)) * (height - 6)).toFixed(1);
}

/** The highest of the lines at each pixel. @param {Line[]} lines @param {Scale} scale @returns {Line} */
export function topOf(lines, scale) {
  const places = Array.from({ length: scale.width }, (_, x) => scale.at(x));
  return places.flatMap((at) => {
    const values = lines.flatMap((line) => valueAt(line, at) ?? []);
    return [at, values.length > 0 ? Math.max(...values) : null];
  });
}

/**
 * The outlines of a line and of the area between it and zero. A value lasts until the gap or the
 * end that follows it.
 * @param {Line} line @param {Scale} scale @param {Extent} extent @param {number} height
 */
export function outlines(line, scale, extent, height) {
  /** @param {number} value */
  const y = (value) => level(value, extent, height);
  const base = y(clamp(0, ...extent));
  const count = line.length / 2;
  const first = Math.max(partition(count, (point) => (line[2 * point] ?? 0) < scale.from) - 1, 0);
  let [stroke, area] = ["", ""];
  /** @type {string[]} */
  let run = [];
  /** @param {string} end */
  const close = (end) => {
    if (run.length > 0) {
      const path = `M${run.join("L")}H${end}`;
      stroke += path;
      area += `${path}V${base}H${run[0]?.split(" ")[0]}Z`;
    }
    run = [];
  };
  let at = scale.from;
  for (let point = first; point < count && at <= scale.to; point++) {
    at = line[2 * point] ?? 0;
    const [x, value] = [scale.x(at).toFixed(1), line[2 * point + 1] ?? null];
    if (value === null) close(x);
    else run.push(`${x} ${y(value)}`);
  }
  close(scale.x(Math.max(at, scale.to)).toFixed(1));
  return { stroke, area };
}

/** @param {{ stroke: string, area: string }} outline @param {string} hue */
export function areaChart({ stroke, area }, hue) {
  return [
    svg("path", { class: "area", d: area, fill: hue }),
    svg("path", { class: "line", d: stroke, stroke: hue }),
  ];
}

/** @param {number} x @param {number} y @param {number} width @param {number} height */
export function box(x, y, width, height) {
  return `M${x.toFixed(1)} ${y.toFixed(1)}h${width.toFixed(1)}v${height.toFixed(1)}H${x.toFixed(1)}Z`;
}

/** @param {string} text @param {number} width */
export function fits(text, width) {
  const wide = text.match(/[\u2e80-\uffff]/g)?.length ?? 0;
  return (text.length + wide) * 6.8 + 8 <= width;
}

/**
 * Rows that can be folded away.
 * @param {string} title @param {string} note @param {Row[]} rows @param {string} key
 */
export function section(title, note, rows, key = title) {
  const heading = html("summary", {}, html("h3", {}, title, html("small", {}, note)));
  const elements = rows.map(({ element }) => element);
  const details = html("details", { class: "rows", open: "" }, heading, ...elements);
  return rows.length > 0 && rememberFold(details, key);
}
