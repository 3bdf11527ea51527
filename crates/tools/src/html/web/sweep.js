// The page of a sweep: the map, its thresholds, and the explanation of one spot.

import { recall, remember } from "./address.js";
import { assignColours, colourOf, withSwatch } from "./colours.js";
import { readHeading, readSweep } from "./data.js";
import { breakable, button, html, onWidth, pressOnly, refill } from "./dom.js";
import { showPage } from "./frame.js";
import { SweepMap } from "./map.js";
import { areaChart, extentOf, outlines, plots, Row, section } from "./plot.js";
import { clamp } from "./scale.js";
import { explanationNear, situation, spotBeside, spotNear, winnerAt } from "./spots.js";
import { figure } from "./text.js";
import { choiceLine, groupSections, tankSection } from "./why.js";

/** @import { Spot } from "./spots.js" */

const sweep = readSweep();
assignColours(sweep.names, "touching");
const map = new SweepMap(sweep, selectSpot);
const lead = html("div", { "aria-live": "polite" });
const reasons = html("div");
const stretchList = html("div", "thresholds");
const scoreRows = sweep.up || sweep.across.kind === "named" ? [] : scoreLines();

/** @param {Spot | undefined} spot */
function selectSpot(spot) {
  if (!spot) return;
  // Rebuilding the same list would take the focus from its button.
  if (spot.row !== map.spot?.row) listStretches(spot.row);
  const buttons = [...stretchList.querySelectorAll("button")];
  pressOnly(buttons, sweep.rows[spot.row]?.indexOf(spot.stretch) ?? -1);
  map.mark(spot);
  remember({ row: spot.row, at: spot.at });
  const found = explanationNear(sweep, spot);
  const shown = found && spotNear(sweep, found.row, found.at);
  if (!shown) return refill(lead, html("p", "aside", "Nothing is explained."));
  const caveat = `You pointed at ${situation(sweep, spot).join(", ")}, where ${winnerAt(sweep, spot)} wins. This is the nearest cell that the page explains.`;
  refill(
    lead,
    html("p", "when", breakable(situation(sweep, shown).join(" · "))),
    choiceLine(found.why),
    (shown.row !== spot.row || shown.at !== spot.at) && html("p", "notice caveat", caveat),
  );
  refill(reasons, ...groupSections(found.why), tankSection(found.why));
  for (const { row, scores } of scoreRows) row.value.textContent = figure(scores.get(found.at));
}

/** Line for line what the terminal prints. @param {number} row */
function listStretches(row) {
  const items = (sweep.rows[row] ?? []).map((stretch) => {
    const jump = button(breakable(stretch.words), `Explain the choice ${stretch.words}`, () =>
      selectSpot(spotNear(sweep, row, stretch.from, stretch)),
    );
    return html("li", {}, withSwatch(sweep.names[stretch.winner] ?? ""), jump);
  });
  const { up } = sweep;
  const note = up && html("small", {}, `in the selected row, ${up.name} = ${up.labels[row]}`);
  refill(stretchList, html("h3", {}, "Thresholds", note), html("ol", "flips", ...items));
}

/** Along one axis, the best score of each member of each `best`. */
function scoreLines() {
  /** @type {Map<string, Map<number, number>>} */
  const members = new Map();
  const explained = sweep.explained.toSorted((a, b) => a.at - b.at);
  for (const { at, why } of explained) {
    const groups = why.groups.filter(({ rule }) => rule === "best");
    for (const { member, score } of groups.flatMap(({ candidates }) => candidates)) {
      const scores = members.get(member) ?? new Map();
      members.set(member, scores);
      if (score !== null) scores.set(at, Math.max(score, scores.get(at) ?? score));
    }
  }
  const lines = [...members].map(([name, scores]) => {
    return { name, scores, line: explained.flatMap(({ at }) => [at, scores.get(at) ?? null]) };
  });
  const extent = extentOf(lines.map(({ line }) => line));
  return lines.map(({ name, scores, line }) => {
    const row = new Row(
      name,
      name,
      clamp(Math.floor(240 / lines.length), 28, 64),
      (scale, height) =>
        areaChart(
          outlines(line, scale, extent, height),
          colourOf(sweep.names.find((it) => it.startsWith(`${name}(`)) ?? name).hue,
        ),
    );
    row.element.classList.add("series");
    return { row, scores, extent };
  });
}

/** @param {KeyboardEvent} event */
function moveSpot(event) {
  /** @type {Record<string, [number, number]>} */
  const ways = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
  const way = ways[event.key];
  // Away from the map, up and down scroll the page.
  if (!way || !map.spot || event.altKey || (way[1] !== 0 && event.target !== map.chart)) return;
  event.preventDefault();
  selectSpot(spotBeside(sweep, map.spot, way, event.shiftKey));
}

const [low, high] = (scoreRows[0]?.extent ?? []).map(figure);
const sideNames = [...scoreRows.map(({ row }) => row.name), ...(sweep.up?.labels ?? [])];
const charts = plots(
  sideNames,
  map.element,
  stretchList,
  section(
    "Scores",
    `${low} to ${high}; blank where out of the running`,
    scoreRows.map(({ row }) => row),
  ),
);
// The labels beside a map can't take two lines.
const longestLabel = Math.max(0, ...(sweep.up?.labels ?? []).map(({ length }) => length));
if (longestLabel > 24) charts.style.setProperty("--names", `${Math.min(longestLabel, 48) * 7}px`);
const picture = html(
  "section",
  "card timeline",
  html(
    "div",
    "bar",
    html("h2", {}, "Which choice wins where"),
    html("span", "aside hint", "Click to explain · arrows step · Shift+arrow next flip"),
  ),
  sweep.up && html("ul", "legend", ...sweep.names.map((name) => html("li", {}, withSwatch(name)))),
  charts,
);
const whyCard = html("aside", "card why", html("div", "bar", html("h2", {}, "Why")), lead, reasons);
showPage(readHeading(), undefined, html("div", "columns", picture, whyCard));
onWidth(map.chart, () => {
  for (const { row } of scoreRows) row.draw(map.across.scale, map.across.ticks(70));
});
const middleRow = Math.floor(sweep.rows.length / 2);
const firstFlip = sweep.rows[middleRow]?.find((it, _, all) => it.winner !== all[0]?.winner);
selectSpot(
  spotNear(sweep, Number(recall("row")), Number(recall("at"))) ??
    spotNear(sweep, middleRow, firstFlip?.from ?? sweep.across.values[0] ?? 0, firstFlip),
);
addEventListener("keydown", moveSpot);
