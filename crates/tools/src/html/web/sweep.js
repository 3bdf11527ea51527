// The page of a sweep: the map, its thresholds, and the explanation of one cell.

import { button, html, onWidth, refill } from "./dom.js";
import { card, data, recall, remember, said, showPage } from "./frame.js";
import { SweepMap } from "./map.js";
import { mixPaints, paint, painted } from "./paint.js";
import { areaChart, extentOf, outlines, Row, section } from "./plot.js";
import { clamp, nearest } from "./scale.js";
import { figure } from "./text.js";
import { choiceLine, contests, levels } from "./why.js";

const MOST_THRESHOLDS = 40;

const sweep = /** @type {Sweep} */ (data);
mixPaints(sweep.names, "touching");
const map = new SweepMap(sweep, selectCell);
const lead = html("div", { "aria-live": "polite" });
const reasons = html("div");
const flipList = html("div");
const scoreRows = sweep.up || sweep.across.kind === "named" ? [] : scoreLines();

/** @param {number} cell */
function selectCell(cell) {
  const [column, row] = map.locate(cell);
  const alike = sweep.explained.filter(([other]) => sweep.cells[other] === sweep.cells[cell]);
  const [shown, why] =
    nearest(alike.length > 0 ? alike : sweep.explained, ([other]) => {
      const [otherColumn, otherRow] = map.locate(other);
      return Math.hypot(otherColumn - column, otherRow - row);
    }) ?? [];
  map.mark(cell);
  remember([cell]);
  showThresholds(row);
  if (shown === undefined || !why) return refill(lead, html("p", "aside", "Nothing is explained."));
  const caveat = `You pointed at ${map.situation(cell).join(", ")}, where ${map.winner(cell)} wins. This is the nearest cell that the page explains.`;
  refill(
    lead,
    html("p", "when", map.situation(shown).join(" · ")),
    choiceLine(why),
    shown !== cell && html("p", "notice caveat", caveat),
  );
  refill(reasons, ...contests(why), levels(why));
  for (const { row, scores } of scoreRows) row.value.textContent = figure(scores.get(shown));
}

/** @param {number} row */
function showThresholds(row) {
  const { across, up } = sweep;
  const own =
    across.kind === "named" ? namedFlips(row) : sweep.thresholds.filter((it) => it.row === row);
  const items = own.slice(0, MOST_THRESHOLDS).map((threshold) => {
    const { label, before, after } = threshold;
    const where = `${across.name} ${label}`;
    const jump = button(where, `Explain the cell at ${where}`, () =>
      selectCell(map.cellAfter(threshold)),
    );
    return html(
      "li",
      {},
      jump,
      painted(before),
      html("span", "aside", "gives way to"),
      painted(after),
    );
  });
  const shown = `${row}`;
  // Rebuilding the same list would take the focus from its button.
  if (flipList.dataset.row === shown) return;
  flipList.dataset.row = shown;
  refill(
    flipList,
    up &&
      html("h3", {}, `Along ${up.name} = ${up.labels[row]}`, html("small", {}, "the selected row")),
    own.length > 0 ? html("ol", "flips", ...items) : html("p", "aside", "The choice never flips."),
    own.length > items.length && html("p", "aside", `and ${own.length - items.length} more`),
  );
}

/** Between names there is no threshold, but the choice flips all the same. @param {number} row */
function namedFlips(row) {
  return sweep.across.values.flatMap((at, column) => {
    const [cell, label = ""] = [row * map.columns + column, sweep.across.labels[column]];
    const [before, after] = [map.winner(cell - 1), map.winner(cell)];
    return column > 0 && before !== after ? [{ row, at, label, before, after }] : [];
  });
}

/** Along one axis, the best score of each member of each `best`. */
function scoreLines() {
  /** @type {Map<string, Map<number, number>>} */
  const members = new Map();
  for (const [cell, why] of sweep.explained) {
    const candidates = why[3].filter((group) => said(group[1]) === "best").flatMap((it) => it[5]);
    for (const [member, , , , , score] of candidates) {
      const scores = members.get(said(member)) ?? new Map();
      members.set(said(member), scores);
      if (score !== null) scores.set(cell, Math.max(score, scores.get(cell) ?? score));
    }
  }
  const lines = [...members].map(([name, scores]) => {
    const points = sweep.explained.map(([cell]) => [
      sweep.across.values[cell] ?? 0,
      scores.get(cell) ?? null,
    ]);
    return { name, scores, line: points.flat() };
  });
  const extent = extentOf(lines.map(({ line }) => line));
  return lines.map(({ name, scores, line }) => {
    const row = new Row(name, name, clamp(360 / lines.length, 28, 64), (scale, height) =>
      areaChart(
        outlines(line, scale, extent, height),
        paint(sweep.names.find((it) => it.startsWith(`${name}(`)) ?? name).hue,
      ),
    );
    row.element.classList.add("series");
    return { row, scores, extent };
  });
}

/** @param {KeyboardEvent} event */
function moveCell(event) {
  /** @type {Record<string, [number, number]>} */
  const ways = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
  const way = ways[event.key];
  // Away from the map, up and down scroll the page.
  if (!way || event.altKey || (way[1] !== 0 && event.target !== map.chart)) return;
  event.preventDefault();
  let cell = map.cell;
  for (;;) {
    const [column, row] = map.locate(cell);
    const next = (row + way[1]) * map.columns + clamp(column + way[0], 0, map.columns - 1);
    if (next === cell || sweep.cells[next] === undefined) break;
    cell = next;
    if (!event.shiftKey || sweep.cells[cell] !== sweep.cells[map.cell]) break;
  }
  selectCell(cell);
}

const legend = sweep.names.map((name) => html("li", {}, painted(name)));
const [low, high] = (scoreRows[0]?.extent ?? []).map(figure);
const picture = html(
  "section",
  "card timeline",
  html(
    "div",
    "bar",
    html("h2", {}, "Which choice wins where"),
    html("span", "aside hint", "Click to explain · arrows step · Shift+arrow next flip"),
  ),
  html("ul", "legend", ...legend),
  html(
    "div",
    "plots",
    map.element,
    section(
      "Scores",
      `${low} to ${high}; blank where out of the running`,
      scoreRows.map(({ row }) => row),
    ),
  ),
);
const whyCard = html("aside", "card why", html("div", "bar", html("h2", {}, "Why")), lead, reasons);
showPage(html("div", "columns", picture, whyCard, card("Thresholds", "thresholds", flipList)));
onWidth(map.chart, () => {
  for (const { row } of scoreRows) row.draw(map.across.scale, map.across.ticks(70));
});
const middleRow = Math.floor(sweep.cells.length / map.columns / 2) * map.columns;
const firstFlip = sweep.cells.findIndex(
  (winner, cell) => cell > middleRow && winner !== sweep.cells[middleRow],
);
const [recalled = -1] = recall();
selectCell(sweep.cells[recalled] === undefined ? Math.max(firstFlip, middleRow) : recalled);
addEventListener("keydown", moveCell);
