// One explanation: the winner, each loser's reason, and the tanks behind them.

import { rememberFold } from "./address.js";
import { colourName, swatch } from "./colours.js";
import { breakable, html } from "./dom.js";
import { place, prose } from "./frame.js";
import { clamp } from "./scale.js";
import { ago, figure } from "./text.js";

/** @import { Child } from "./dom.js" */

/** @param {Why} why */
export function choiceLine({ choice, score, path }) {
  return html(
    "div",
    "choice",
    html("strong", choice.length > 24 ? "long" : "", swatch(colourName(choice)), breakable(choice)),
    path.length > 0 && html("span", "score", `score ${figure(score)}`),
    path.length > 1 && html("div", "path", breakable(path.join(" › "))),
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
export function tankSection({ tanks }) {
  const rows = tanks.map(({ name, level, low, high, rain }) => {
    const falls = rain.map(({ event, seconds, added }) =>
      breakable(`${added > 0 ? "+" : ""}${figure(added)} ${event}, ${ago(seconds)}`),
    );
    return html(
      "div",
      "level",
      breakable(name),
      Number.isFinite(high - low) ? meter((level - low) / (high - low)) : html("span"),
      html("span", "value", figure(level)),
      falls.length > 0 && html("small", {}, ...falls),
    );
  });
  return rows.length > 0 && html("section", {}, html("h3", {}, "tanks"), ...rows);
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
  const { member, label, isChosen, verdict, score, inertia, remarks, steps } = candidate;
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
    ),
  );
  const sums = steps.length > 0 ? steps.map(stepTable) : [place(candidate.place)];
  const row = html("details", isChosen ? "candidate chosen" : "candidate", summary, ...sums);
  row.open = isChosen && steps.some(hasSums);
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
