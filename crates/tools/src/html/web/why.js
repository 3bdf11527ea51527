// One explanation: the winner, each loser's reason, and the tanks behind them.

import { rememberFold } from "./address.js";
import { colourName, swatch } from "./colours.js";
import { breakable, button, html } from "./dom.js";
import { place, prose } from "./frame.js";
import { clamp } from "./scale.js";
import { ago, figure } from "./text.js";

/** @import { Child } from "./dom.js" */

/** @type {Record<Ending, { words: string, outcome: "done" | "failed" | "interrupted" | "open" }>} */
export const ENDINGS = {
  finished: { words: "the game finished it", outcome: "done" },
  until: { words: "its until came true", outcome: "done" },
  lasted: { words: "it lasted its time", outcome: "done" },
  limit: { words: "a limit was reached", outcome: "done" },
  timeout: { words: "it timed out", outcome: "failed" },
  failed: { words: "the game failed it", outcome: "failed" },
  fault: { words: "an argument faulted", outcome: "failed" },
  interrupted: { words: "interrupted", outcome: "interrupted" },
  forgotten: { words: "its target was forgotten", outcome: "interrupted" },
  cut: { words: "cut short by a despawn, load or edit", outcome: "interrupted" },
  open: { words: "going on at the end", outcome: "open" },
};

/** By key, the agents that the page has a tab for. @type {Map<string, { name: string, show: () => void }>} */
export const agentLinks = new Map();

/** The stage that is chosen, and the one that has just ended. @param {Why} why */
function stageLines({ job, ended }) {
  const now = job && `stage ${job.index + 1} of ${job.count}${job.isResumed ? ", resumed" : ""}`;
  const end = ended && ENDINGS[ended.ending];
  return [
    job && html("div", "path stage", "job ", html("b", {}, breakable(job.motive)), `, ${now}`),
    ended &&
      html(
        "div",
        `path stage ${end?.outcome === "failed" ? "bad" : ""}`,
        html("code", {}, breakable(ended.stage)),
        ended.motive !== job?.motive && breakable(` of ${ended.motive}`),
        ` is over: ${end?.words}`,
      ),
  ];
}

/** @param {Why} why */
export function choiceLine(why) {
  const { choice, score, path } = why;
  return html(
    "div",
    "choice",
    html("strong", choice.length > 24 ? "long" : "", swatch(colourName(choice)), breakable(choice)),
    path.length > 0 && html("span", "score", `score ${figure(score)}`),
    path.length > 1 && html("div", "path", breakable(path.join(" › "))),
    ...stageLines(why),
  );
}

/** @param {Why} why */
export function groupSections({ groups }) {
  return groups.map((group) => {
    const { name, rule, hold, others, candidates } = group;
    const top = Math.max(...candidates.map(({ score, inertia }) => (score ?? 0) + inertia));
    return html(
      "section",
      "group",
      html("h3", {}, breakable(`${rule} ${name}`), place(group.place)),
      hold && html("p", "notice", ...prose(`${hold}, so the choice stands.`)),
      // Only in a `best` do members' scores compete.
      ...candidates.map((candidate) => candidateRow(name, candidate, rule === "best" ? top : 0)),
      ...others.map((line) => html("p", "aside others", ...prose(line))),
    );
  });
}

/** @param {Why} why */
export function tankSection({ tanks, levels }) {
  const own = tanks.map(({ name, level, low, high, rain }) => {
    const bar = Number.isFinite(high - low) ? meter((level - low) / (high - low)) : html("span");
    return levelRow(name, level, bar, rain);
  });
  const top = Math.max(...levels.map(({ level }) => Math.abs(level)));
  const targets = levels.map(({ name, level, rain }) =>
    levelRow(name, level, meter(Math.abs(level) / top, levelHue(level)), rain),
  );
  /** @param {string} title @param {HTMLElement[]} rows */
  const part = (title, rows) =>
    rows.length > 0 && html("section", {}, html("h3", {}, title), ...rows);
  return html("div", {}, part("tanks", own), part("levels for each target", targets));
}

/** @param {number} level */
export function levelHue(level) {
  return level < 0 ? "var(--hue-5)" : "var(--tank)";
}

/** @param {string} name @param {number} level @param {Child} bar @param {Why["tanks"][number]["rain"]} rain */
function levelRow(name, level, bar, rain) {
  const falls = rain.map(({ event, seconds, added }) =>
    breakable(`${added > 0 ? "+" : ""}${figure(added)} ${event}, ${ago(seconds)}`),
  );
  return html(
    "div",
    "level",
    breakable(name),
    bar,
    html("span", "value", figure(level)),
    falls.length > 0 && html("small", {}, ...falls),
  );
}

/** @param {number} share @param {string} hue @param {number} extra Drawn after it, hatched. */
export function meter(share, hue = "", extra = 0) {
  /** @param {string} name @param {number} part */
  const bar = (name, part) =>
    html("i", { class: name, style: `width:${clamp(part || 0, 0, 1) * 100}%` });
  const attributes = { class: "meter", style: hue && `--bar:${hue}` };
  return html("span", attributes, bar("", share), extra > 0 && bar("extra", extra));
}

/** @param {string} group @param {Candidate} candidate @param {number} scale */
function candidateRow(group, candidate, scale) {
  const { member, label, isChosen, verdict, score, inertia, remarks, steps, holders } = candidate;
  const links = holders.flatMap((key) => agentLinks.get(key) ?? []);
  const summary = html(
    "summary",
    {},
    html("b", {}, breakable(label)),
    scale > 0 &&
      score !== null &&
      meter(Math.max(score, 0) / scale, "", (inertia + Math.min(score, 0)) / scale),
    html("span", "value", steps.length > 0 && figure(score)),
    html(
      "span",
      "verdict",
      isChosen ? html("em", {}, "✓ chosen") : html("span", {}, ...prose(verdict)),
      ...remarks.map((remark) => html("span", "tag", remark)),
      ...links.map(({ name, show }) =>
        button(`${name} ›`, `Show agent ${name} at this moment`, show),
      ),
    ),
  );
  const sums = steps.length > 0 ? steps.map(stepTable) : [place(candidate.place)];
  const row = html("details", isChosen ? "candidate chosen" : "candidate", summary, ...sums);
  row.open = isChosen && steps.some(hasSums);
  if (!isChosen && steps.length > 0) row.dataset.loser = label;
  return rememberFold(row, `${group}.${member}`);
}

/** @param {Step} step */
function hasSums({ factors, terms }) {
  return factors.length > 0 || terms.some(({ label }) => !isConstant(label));
}

/** The terms add up, and the factors multiply their sum. @param {Step} step */
function stepTable({ motive, score, sum, isMean, factors, terms }) {
  /** @param {string} sign @param {number} value @param {...Child} rest */
  const line = (sign, value, ...rest) => {
    const number = [html("td", "sign", sign), html("td", "value", figure(value))];
    return html(
      "tr",
      sign === "=" ? "total" : "",
      ...number,
      html("td", {}, html("div", {}, ...rest)),
    );
  };
  /** @param {string} sign @param {Step["terms"][number]} part */
  const partLine = (sign, part) => {
    const name = isConstant(part.label)
      ? html("span", "aside", "constant")
      : html("code", {}, breakable(part.label));
    return line(sign, part.value, name, place(part.place));
  };
  const how = isMean && factors.length > 1 ? ", by the factors' geometric mean" : "";
  return html(
    "table",
    "sums",
    ...terms.map((term, index) => partLine(index > 0 ? "+" : "", term)),
    terms.length > 1 && factors.length > 0 && line("=", sum, html("span", "aside", "the terms")),
    ...factors.map((factor) => partLine("×", factor)),
    terms.length + factors.length > 1 && line("=", score, breakable(motive + how)),
  );
}

/** @param {string} label */
function isConstant(label) {
  return /^-?[\d.]+$/.test(label);
}
