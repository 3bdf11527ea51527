// One explanation: the winner, each loser's reason, and the tanks behind them.

import { html } from "./dom.js";
import { place, prose, said } from "./frame.js";
import { paintName, swatch } from "./paint.js";
import { clamp } from "./scale.js";
import { duration, figure, percent } from "./text.js";

/** The members whose sums the reader has opened or closed. @type {Map<string, boolean>} */
const unfolded = new Map();

/** @param {Why} why */
export function choiceLine([choice, score, path]) {
  return html(
    "div",
    "choice",
    html("strong", {}, swatch(paintName(said(choice))), said(choice)),
    path.length > 0 && html("span", "score", `score ${figure(score)}`),
    path.length > 1 && html("div", "path", path.map(said).join(" › ")),
  );
}

/** @param {Why} why */
export function contests([, , , groups]) {
  return groups.map(([name, rule, location, hold, omitted, candidates]) => {
    const reach = Math.max(...candidates.map((it) => (it[5] ?? 0) + (it[6] ?? 0)));
    // Only in a `best` do members' scores compete.
    const scale = said(rule) === "best" ? reach : 0;
    return html(
      "section",
      "contest",
      html("h3", {}, html("span", {}, `${said(rule)} ${said(name)}`), place(said(location))),
      hold !== null && html("p", "notice", ...prose(`${said(hold)}, so the choice stands.`)),
      ...candidates.map((candidate) => candidateRow(said(name), candidate, scale)),
      omitted > 0 && html("p", "aside", `and ${omitted} more`),
    );
  });
}

/** @param {Why} why */
export function levels([, , , , tanks]) {
  const rows = tanks.map(([name, level, low, high, events]) => {
    const rains = events.map(([event, ago, added]) => {
      const when = ago > 0 ? `${duration(ago)} ago` : "just now";
      return `${(added ?? 0) > 0 ? "+" : ""}${figure(added)} ${said(event)}, ${when}`;
    });
    return html(
      "div",
      "level",
      html("span", {}, said(name)),
      low === null || high === null ? html("span") : meter((level - low) / (high - low)),
      html("span", "value", figure(level)),
      rains.length > 0 && html("small", {}, rains.join(" · ")),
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
  const [member, label, location, flags, verdict, score, inertia, rank, odds, steps] = candidate;
  const isChosen = (flags & 1) > 0;
  const remarks = [
    flags & 2 && !said(verdict).startsWith("fallback") && "fallback",
    rank !== null && `rank ${rank}`,
    inertia && `inertia adds ${figure(inertia)}`,
    odds !== null && `odds ${percent(odds)}`,
  ];
  const summary = html(
    "summary",
    {},
    html("b", {}, said(label)),
    scale > 0 && score !== null
      ? meter(Math.max(score, 0) / scale, "", ((inertia ?? 0) + Math.min(score, 0)) / scale)
      : html("span"),
    html("span", "value", steps.length > 0 && figure(score)),
    html(
      "span",
      "verdict",
      isChosen ? html("em", {}, "✓ chosen") : html("span", {}, ...prose(said(verdict))),
      ...remarks.map((remark) => !!remark && html("span", "tag", remark)),
    ),
  );
  const sums = steps.length > 0 ? steps.map(stepTable) : [place(said(location))];
  const row = html("details", isChosen ? "candidate chosen" : "candidate", summary, ...sums);
  const key = `${group} ${said(member)}`;
  row.open = unfolded.get(key) ?? (isChosen && steps.some(hasSums));
  summary.addEventListener("click", () => unfolded.set(key, !row.open));
  return row;
}

/** @param {Step} step */
function hasSums([, , , factors, terms]) {
  return factors.length > 0 || terms.some(([label]) => !isConstant(label));
}

/** The terms add up, and the factors multiply their sum. @param {Step} step */
function stepTable([motive, score, mean, factors, terms]) {
  /** @param {string} sign @param {Amount} value @param {...import("./dom.js").Child} rest */
  const line = (sign, value, ...rest) => {
    const cells = [rest[0], rest[1]].map((content) => html("td", {}, content));
    const number = [html("td", "sign", sign), html("td", "value", figure(value))];
    return html("tr", sign === "=" ? "total" : "", ...number, ...cells);
  };
  /** @param {string} sign @param {Part} part */
  const partLine = (sign, [label, value, location]) => {
    const name = isConstant(label)
      ? html("span", "aside", "constant")
      : html("code", {}, said(label));
    return line(sign, value, name, place(said(location)));
  };
  const sum = terms.reduce((sum, [, value]) => sum + (value ?? Number.NaN), 0);
  const how = mean && factors.length > 1 ? ", by the factors' geometric mean" : "";
  return html(
    "table",
    "sums",
    ...terms.map((term, index) => partLine(index > 0 ? "+" : "", term)),
    terms.length > 1 && factors.length > 0 && line("=", sum, html("span", "aside", "the terms")),
    ...factors.map((factor) => partLine("×", factor)),
    terms.length + factors.length > 1 && line("=", score, said(motive) + how),
  );
}

/** @param {Said} label */
function isConstant(label) {
  return /^-?[\d.]+$/.test(said(label));
}
