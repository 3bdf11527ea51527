// The page of `test --html`: the spread of each figure, and the traits that drive it.

import { readHeading } from "./data.js";
import { button, html, pressOnly, refill, svg } from "./dom.js";
import { chartKey, figureTable, readFigures, withTip, xyChart } from "./figures.js";
import { place, prose, showPage } from "./frame.js";
import { counted, figure } from "./text.js";

const CHART_HEIGHT = 170;

/** @param {boolean | null} passed */
function verdictSign(passed) {
  if (passed === null) return html("b", "sign", "·");
  return html("b", `sign ${passed ? "good" : "bad"}`, passed ? "✓" : "✗");
}

/** @param {Figures.Figure} shown */
function histogram({ text, unit, bins, bounds, spread }) {
  const totals = bins.map(([, , held, missed]) => held + missed);
  const values = [...bins.flatMap((bin) => bin.slice(0, 2)), ...bounds];
  const top = Math.max(1, ...totals);
  const truths = ["didn't hold", "held"].map((label, at) => ({ at, label }));
  const across = text === null ? { values: [-0.5, 1.5], labels: truths } : { values, unit };
  const counts = [...new Set([0, Math.round(top / 2), top])];
  const up = { values: [0, top], labels: counts.map((at) => ({ at, label: String(at) })) };
  return xyChart(`The spread of ${text ?? "the cases"}`, CHART_HEIGHT, across, up, (x, y) => {
    const bars = bins.flatMap(([from, to, held, missed]) => {
      const width = Math.min(Math.max(x(to) - x(from) - 1, from === to ? 24 : 1), 120);
      /** @param {string} name @param {number} low @param {number} high */
      const part = (name, low, high) => {
        const left = x((from + to) / 2) - width / 2;
        const box = { class: name, x: left, width, y: y(high), height: y(low) - y(high) };
        const tip = `${counted(held + missed, "case")}; the line held in ${held}`;
        return high > low && withTip(svg("rect", box), tip);
      };
      return [part("held", 0, held), part("missed", held, held + missed)];
    });
    const rule = (/** @type {string} */ name, /** @type {number} */ at) =>
      svg("path", { class: name, d: `M${x(at)} ${y(0) + 4}V${y(top) - 8}` });
    const median = text !== null && spread && rule("median", spread.median);
    return [...bars, median, ...bounds.map((at) => rule("bound", at))];
  });
}

/** @param {Figures.Figure} shown @param {Figures.Driver} driver */
function scatter({ text, unit, bounds }, { name, isBool, dots }) {
  const truths = (/** @type {string[]} */ names) => ({
    values: [-0.4, 1.4],
    labels: names.map((label, at) => ({ at, label })),
  });
  const across = isBool ? truths(["false", "true"]) : { values: dots.map(([trait]) => trait) };
  const figures = [...dots.map(([, value]) => value), ...bounds];
  const up = text === null ? truths(["no", "held"]) : { values: figures, unit };
  // Dots that would all fall on one line are shaken apart, the same way each time.
  const shake = (/** @type {number} */ index, /** @type {number} */ step) =>
    (((index * step) % 1) - 0.5) * 0.5;
  return xyChart(`Against ${name}`, CHART_HEIGHT, { ...across, name }, up, (x, y) => [
    ...dots.map(([trait, value, held, who], index) => {
      const cx = x(trait + (isBool ? shake(index, 0.618034) : 0));
      const cy = y(value + (text === null ? shake(index, 0.754878) : 0));
      const dot = svg("circle", { class: held ? "held" : "missed", cx, cy, r: 2.5 });
      return withTip(dot, `${who}\n${name} ${isBool ? trait > 0.5 : figure(trait)}`);
    }),
    ...bounds.map((at) => {
      const [from, to] = [Math.min(...across.values), Math.max(...across.values)];
      return svg("path", { class: "bound", d: `M${x(from)} ${y(at)}H${x(to)}` });
    }),
  ]);
}

/** The traits, strongest first, and the figure against the one that is picked. @param {Figures.Figure} shown */
function driverPanel(shown) {
  const { drivers } = shown;
  if (drivers.length === 0) return html("p", "aside", "It varies with no rolled trait.");
  const chart = html("div");
  const buttons = drivers.map(({ name, correlation, isClear }, index) => {
    const face = html("span", isClear ? "" : "faint", `${name} ${correlation.toFixed(2)}`);
    const note = isClear ? "" : ", which may be chance";
    return button(face, `Correlation ${correlation.toFixed(2)}${note}: ${name}`, () => pick(index));
  });
  const pick = (/** @type {number} */ index) => {
    const driver = drivers[index];
    pressOnly(buttons, index);
    refill(chart, driver && scatter(shown, driver));
  };
  pick(0);
  const words = drivers[0]?.isClear ? "Follows" : "Follows none clearly";
  return html(
    "div",
    {},
    html("div", "tabs drivers", html("span", "aside", words), ...buttons),
    chart,
  );
}

/** @param {Figures.Figure} shown */
function figurePanel(shown) {
  const { text, summary, worst } = shown;
  const caption = text === null ? ["Cases"] : [html("code", {}, text), ` ${summary}`];
  const rows = worst.map(({ value, seed, name, traits }) => [
    ...(text === null ? [] : [value]),
    name === null ? seed : `${seed}, ${name}`,
    traits,
  ]);
  const header = text === null ? ["missed in seed", "traits"] : ["worst", "seed", "traits"];
  return html(
    "div",
    "figure",
    html("div", {}, html("p", "caption", ...caption), histogram(shown)),
    driverPanel(shown),
    html("div", "worst", rows.length > 0 && figureTable(header, rows)),
  );
}

/** @param {Figures.Test} test */
function testCard({ name, passed, seeds, notices, lines, ...test }) {
  const count = lines.length > 0 && html("span", "aside", counted(seeds, "seed"));
  const sections = lines.map((line) =>
    html(
      "section",
      "expectation",
      html(
        "h3",
        {},
        verdictSign(line.passed),
        html("code", {}, line.text),
        html("span", "outcome", line.verdict),
        place(line.place),
      ),
      ...line.figures.map(figurePanel),
    ),
  );
  return html(
    "section",
    "card test",
    html("h2", {}, verdictSign(passed), html("span", "name", name), count, place(test.place)),
    ...notices.map((notice) => html("p", "notice", ...prose(notice))),
    ...sections,
  );
}

const tests = /** @type {Figures.Test[]} */ (readFigures());
const intro = tests.some(({ lines }) => lines.length > 0)
  ? chartKey(
      ["held", "the line held"],
      ["missed", "it didn't"],
      ["median", "median"],
      ["bound", "what it is compared with"],
      ["none", "run --seed N plays one case"],
    )
  : html("p", "aside", "No test is over several seeds or cases, so there is no spread to draw.");
showPage(readHeading(), undefined, intro, ...tests.map(testCard));
