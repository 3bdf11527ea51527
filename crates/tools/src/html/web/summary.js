// The totals of one agent's run. They count every decision and step, whatever was thinned.

import { colourOf, withSwatch } from "./colours.js";
import { breakable, html } from "./dom.js";
import { card, place } from "./frame.js";
import { duration, figure, percent } from "./text.js";
import { ENDINGS, meter } from "./why.js";

/** @import { Child } from "./dom.js" */

/** The figures that most often show what is wrong. @param {Agent} agent */
export function headlines(agent) {
  const [entry] = agent.entries;
  const capped = agent.tanks.filter(({ atCap }) => atCap > 0);
  /** @param {string | number} value @param {string} label @param {string[]} names */
  const stat = (value, label, names = []) => {
    // Half a name could be another's. The summary has them all.
    const list = names.join(", ");
    const listed = list.length > 0 && list.length <= 40 && html("small", {}, list);
    const parts = [html("b", {}, `${value}`), html("span", {}, label, listed)];
    return html("div", { class: "stat", title: list }, ...parts);
  };
  /** @param {number} count @param {string} one @param {string} many */
  const noun = (count, one, many) => (count === 1 ? one : many);
  const never = agent.neverChosen.map(([name]) => name);
  const where = agent.entries.length > 1 ? ` in ${entry?.name}` : "";
  return html(
    "div",
    "stats",
    stat(
      duration(agent.seconds),
      agent.dialRate === 1
        ? "of game time"
        : `or ${duration(Math.round(agent.seconds * agent.dialRate))} on the dial`,
    ),
    entry && stat(entry.decisions, noun(entry.decisions, "decision", "decisions") + where),
    entry &&
      agent.seconds > 0 &&
      stat(switchRate(agent, entry), `switches a minute${hourly(agent, entry)}`),
    stat(never.length, `${noun(never.length, "motive", "motives")} never chosen`, never),
    agent.tanks.length > 0 &&
      agent.seconds > 0 &&
      stat(
        capped.length,
        noun(capped.length, "tank stood at its cap", "tanks stood at their cap"),
        capped.map(({ name }) => name),
      ),
  );
}

/** @param {Agent} agent */
export function summaryCard(agent) {
  const never = agent.neverChosen.map(([name, location]) =>
    html("li", {}, html("code", {}, name), " ", place(location)),
  );
  const tanks = agent.tanks.map((tank) => [
    breakable(tank.name),
    figure(tank.least),
    figure(tank.most),
    figure(tank.high),
    duration(tank.atCap),
    shareCell(tank.atCap, agent.seconds, "var(--tank)"),
  ]);
  return card(
    "Summary",
    "summary",
    ...agent.entries.flatMap((entry) => entryTable(agent, entry)),
    ...agent.jobs.flatMap(jobTable),
    html("h3", {}, "Motives never chosen"),
    never.length > 0
      ? html("ul", "never", ...never)
      : html("p", "aside", "Every motive was chosen."),
    tanks.length > 0 && html("h3", {}, "Tanks"),
    tanks.length > 0 &&
      table("tanks", ["Tank", "Lowest", "Highest", "Cap", "At the cap", "Share of time"], tanks),
  );
}

/** How often each stage ended in each way. @param {Job} job */
function jobTable({ name, totals }) {
  const ways = Object.entries(ENDINGS).filter(([way]) =>
    totals.some(({ endings }) => endings.some(([own]) => own === way)),
  );
  const rows = totals.map(({ action, endings }) => [
    withSwatch(action),
    ...ways.map(([way]) => `${endings.find(([own]) => own === way)?.[1] ?? "–"}`),
  ]);
  const columns = ways.map(([, { words }]) => words.replace(/^./, (it) => it.toUpperCase()));
  return [
    html("h3", {}, `Stages of ${name}`, html("small", {}, "and how they ended")),
    table("stages", ["Stage", ...columns], rows),
  ];
}

/** @param {Agent} agent @param {Entry} entry */
function switchRate(agent, entry) {
  return figure(entry.switches / (agent.seconds / 60));
}

/** A slow rhythm is easier to picture by the hour. @param {Agent} agent @param {Entry} entry */
function hourly({ seconds }, { switches }) {
  const rate = switches / (seconds / 3600);
  return rate > 0 && rate < 30 && seconds >= 3600 ? ` (${figure(rate)} an hour)` : "";
}

/** @param {Agent} agent @param {Entry} entry */
function entryTable(agent, entry) {
  const isTimed = agent.seconds > 0;
  /**
   * @param {Child} label @param {string} hue @param {number} decisions @param {number} seconds
   * @param {Kind} [kind]
   */
  const row = (label, hue, decisions, seconds, kind) => {
    const begun = [label, kind && `${kind.starts}`];
    if (!isTimed) return [...begun, `${decisions}`, shareCell(decisions, entry.decisions, hue)];
    const times = [kind && duration(kind.longest), duration(seconds)];
    const share = decisions > 0 && percent(decisions / entry.decisions);
    return [...begun, ...times, share, shareCell(seconds, agent.seconds, hue)];
  };
  const kinds = entry.kinds.toSorted((a, b) => b.seconds - a.seconds || b.decisions - a.decisions);
  const rows = kinds.map((it) =>
    row(withSwatch(it.name), colourOf(it.name).hue, it.decisions, it.seconds, it),
  );
  const sequences = kinds.map(({ name }) => name.split(" then ")).filter((it) => it.length > 1);
  for (const action of new Set(sequences.flat())) {
    const own = kinds.filter(({ name }) => name.split(" then ").includes(action));
    const decisions = own.reduce((sum, kind) => sum + kind.decisions, 0);
    const seconds = own.reduce((sum, kind) => sum + kind.seconds, 0);
    rows.push(row(html("span", "aside", `any with ${action}`), "", decisions, seconds));
  }
  const between = kinds.reduce((left, kind) => left - kind.seconds, agent.seconds);
  if (between > 1e-3) rows.push(row(html("span", "aside", "no current choice"), "", 0, between));

  const rate = isTimed ? `, ${switchRate(agent, entry)} a minute` : "";
  const note = `decisions: ${entry.decisions}; switches: ${entry.switches}${rate}`;
  const title = agent.entries.length > 1 ? `Actions in ${entry.name}` : "Actions";
  const columns = isTimed
    ? ["Longest", "In all", "Share of decisions", "Share of time"]
    : ["Decisions", "Share of decisions"];
  return [
    html("h3", {}, title, html("small", {}, note)),
    entry.decisions > 0 && table("actions", ["Action", "Begun", ...columns], rows),
  ];
}

/** @param {number} part @param {number} all @param {string} hue */
function shareCell(part, all, hue) {
  return all > 0 ? html("span", "share", meter(part / all, hue), percent(part / all)) : "–";
}

/** @param {string} name @param {string[]} columns @param {Child[][]} rows */
function table(name, columns, rows) {
  const head = html("tr", {}, ...columns.map((column) => html("th", { scope: "col" }, column)));
  const body = rows.map(([first, ...rest]) =>
    html("tr", {}, html("th", { scope: "row" }, first), ...rest.map((it) => html("td", {}, it))),
  );
  const parts = [html("thead", {}, head), html("tbody", {}, ...body)];
  return html("div", "scroller", html("table", `totals ${name}`, ...parts));
}
