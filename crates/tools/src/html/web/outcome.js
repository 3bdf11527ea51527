// The page of `sweep --outcome`: a figure and its spread, for each value.

import { readHeading } from "./data.js";
import { button, html, pressOnly, refill, svg, tabs } from "./dom.js";
import { chartKey, figureTable, readFigures, withTip, xyChart } from "./figures.js";
import { showPage } from "./frame.js";

/** @import { ToPixel } from "./figures.js" */

const plot = /** @type {Figures.Plot} */ (readFigures());
const everySample = plot.curves.flatMap(({ samples }) => samples);
const isSpread =
  !plot.isBool && everySample.some(({ spread }) => spread && spread.least < spread.greatest);
const isJudged = everySample.some(({ passes }) => passes !== null);
/** A bool's figure is the share of cases in which it is true. */
const centre = isSpread ? "median" : "mean";
const plotHolder = html("div");
const tableHolder = html("div", "scroller");

/**
 * Stretches of samples that can be joined. Named values, and those beside a gap, stand alone.
 * @param {Figures.Sample[]} samples
 */
function joined(samples) {
  /** @type {{ at: number, spread: Figures.Spread }[][]} */
  const runs = [[]];
  for (const { at, spread } of samples) {
    if (spread) runs.at(-1)?.push({ at, spread });
    if (!spread || plot.isNamed) runs.push([]);
  }
  return runs.filter(({ length }) => length > 0);
}

/**
 * A line along one edge, or a band between two.
 * @param {Figures.Sample[]} samples @param {ToPixel} x @param {ToPixel} y
 * @param {string} name @param {(keyof Figures.Spread)[]} edges
 */
function trace(samples, x, y, name, edges) {
  const paths = joined(samples).map((run) => {
    const sides = edges.map((edge) =>
      run.flatMap(({ at, spread }) =>
        (run.length === 1 ? [-16, 16] : [0]).map((shift) => `${x(at) + shift} ${y(spread[edge])}`),
      ),
    );
    return `M${sides.flatMap((side, index) => (index === 0 ? side : side.toReversed())).join("L")}`;
  });
  return svg("path", { class: name, d: paths.join("") });
}

/** @param {Figures.Sample} sample */
function sampleCells({ label, shown, cases, passes }) {
  const figures = (shown ?? ["–", "–", "–", "–"]).slice(isSpread ? 0 : 3);
  const verdict = isJudged ? [passes === false ? "fails" : "passes"] : [];
  return [label, ...figures, String(cases), ...verdict];
}

const columnNames = [
  plot.axis,
  ...(isSpread ? ["least", "median", "greatest", "mean"] : [plot.figure]),
  "cases",
  ...(isJudged ? ["test"] : []),
];

/** @param {number} index */
function showCurve(index) {
  const samples = plot.curves[index]?.samples ?? [];
  const ats = samples.map(({ at }) => at);
  const labels = samples.map(({ at, label }) => ({ at, label }));
  const across = plot.isNamed ? { values: [-0.5, ats.length - 0.5], labels } : { values: ats };
  const values = everySample.flatMap(({ spread }) => {
    if (!spread) return [];
    return isSpread ? [spread.least, spread.greatest] : [spread.mean];
  });
  const up = { values, unit: plot.unit };
  const label = `${plot.figure} against ${plot.axis}`;
  const chart = xyChart(label, 520, { ...across, name: plot.axis }, up, (x, y) => [
    isSpread && trace(samples, x, y, "range", ["least", "greatest"]),
    isSpread && trace(samples, x, y, "middle", ["low", "high"]),
    ...plot.curves.map((it, own) => own !== index && trace(it.samples, x, y, "other", [centre])),
    trace(samples, x, y, "median", [centre]),
    ...samples.map((sample) => {
      if (!sample.spread) return null;
      const name = sample.passes === false ? "sample missed" : "sample held";
      const dot = { class: name, cx: x(sample.at), cy: y(sample.spread[centre]), r: 5 };
      const tip = sampleCells(sample).map((cell, column) => `${columnNames[column]} ${cell}`);
      return withTip(svg("circle", dot), tip.join("\n"));
    }),
  ]);
  pressOnly(curveButtons, index);
  refill(plotHolder, chart);
  refill(tableHolder, figureTable(columnNames, samples.map(sampleCells)));
}

const curveButtons = plot.curves.flatMap(({ name }, index) =>
  name === null ? [] : [button(name, `Show the spread at ${name}`, () => showCurve(index))],
);
/** @type {[string, string][]} */
const spreadKey = [
  ["median", "median"],
  ["middle", "the middle 80%"],
  ["range", "least to greatest"],
];
/** @type {[string, string][]} */
const verdictKey = [
  ["held", "the test passes"],
  ["missed", "it fails"],
];
const plotCard = html(
  "section",
  "card",
  html(
    "div",
    "bar",
    html(
      "h2",
      {},
      html("code", "large", plot.figure),
      " against ",
      html("code", "large", plot.axis),
    ),
    chartKey(...(isSpread ? spreadKey : []), ...(isJudged ? verdictKey : [])),
  ),
  curveButtons.length > 0 && tabs("The second value", ...curveButtons),
  plotHolder,
);
showPage(
  readHeading(),
  undefined,
  html("div", "columns", plotCard, html("aside", "card samples", tableHolder)),
);
showCurve(0);
