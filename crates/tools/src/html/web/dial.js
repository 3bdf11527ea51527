// The windows on a 24-hour axis, above what the agent did at each hour.

import { colourOf, withSwatch } from "./colours.js";
import { html, onWidth, svg } from "./dom.js";
import { card, hideTooltip, showTooltip } from "./frame.js";
import { box, drawAxis, plots, Row, section } from "./plot.js";
import { windowTrack } from "./rows.js";
import { dialTicks, Scale } from "./scale.js";
import { DAY, figure, percent, timeOfDay, withinDay } from "./text.js";

const HALF_HOUR = 1800;
/** The least turn of the dial that shows a daily rhythm. */
const LEAST_RHYTHM = 6 * 3600;

/** @param {Agent} agent */
export function dialCard(agent) {
  const windows = agent.dial.map(({ name, line }) => windowTrack(agent, name, line, 36));
  const kinds = agent.entries[0]?.kinds.filter(({ seconds }) => seconds > 0) ?? [];
  const totals = Array.from({ length: DAY / HALF_HOUR }, (_, index) =>
    kinds.reduce((sum, { hours }) => sum + (hours[index] ?? 0), 0),
  );
  const hasRhythm = totals.reduce((sum, seconds) => sum + seconds, 0) >= LEAST_RHYTHM;
  const habits = hasRhythm ? kinds.map((kind) => habitTrack(kind, totals)) : [];
  if (windows.length + habits.length === 0) return undefined;

  const axis = svg("svg", { class: "chart", height: 20, "aria-hidden": "true" });
  const element = plots(
    [...windows, ...habits].map(({ row }) => row.name),
    html("div", "row", html("div"), axis),
    section(
      "Windows",
      "drawn with the traits that the agent ended with",
      windows.map(({ row }) => row),
      "Windows round the clock",
    ),
    section(
      "Choices",
      "each one's share of every half hour",
      habits.map(({ row }) => row),
      "Choices round the clock",
    ),
    html("div", "overlay", html("div", "cursor")),
  );
  let scale = new Scale(0, DAY, 800);
  onWidth(axis, (width) => {
    scale = new Scale(0, DAY, width);
    const ticks = dialTicks(scale);
    drawAxis(scale, ticks, axis);
    for (const { row } of [...windows, ...habits]) row.draw(scale, ticks);
  });
  for (const { row, describe } of [...windows, ...habits]) {
    row.chart.addEventListener("pointerleave", hideTooltip);
    row.chart.addEventListener("pointermove", (event) => {
      const at = scale.at(event.clientX - axis.getBoundingClientRect().left);
      const minute = Math.min(Math.round(at / 60) * 60, DAY - 60);
      showTooltip(event, html("b", {}, timeOfDay(minute)), describe(minute, 0));
    });
  }
  return {
    element: card("Round the clock", "dial", element),
    /** @param {import("./moments.js").Selected} selected */
    mark(selected) {
      const time = withinDay(selected.moment.dial);
      const left = `calc(${scale.margin}px + (100% - ${2 * scale.margin}px) * ${time / DAY})`;
      element.style.setProperty("--cursor", left);
      element.style.setProperty("--cursor-shown", "block");
      for (const { row, read } of windows) row.value.textContent = figure(read?.(selected));
    },
  };
}

/** @param {Kind} kind @param {number[]} totals @returns {import("./rows.js").Track} */
function habitTrack(kind, totals) {
  const shares = kind.hours.map((seconds, index) => seconds / (totals[index] || 1));
  const row = new Row(kind.name, withSwatch(kind.name), 26, (scale, height) => {
    const bars = shares.map((share, index) => {
      const tall = share > 0 ? Math.max(share * (height - 4), 1) : 0;
      return box(scale.x(index * HALF_HOUR), height - tall, HALF_HOUR / scale.grain - 1, tall);
    });
    return [svg("path", { d: bars.join(""), fill: colourOf(kind.name).fill })];
  });
  row.element.classList.add("series");
  return {
    row,
    describe: (at) => `${kind.name}: ${percent(shares[Math.floor(at / HALF_HOUR)] ?? 0)}`,
  };
}
