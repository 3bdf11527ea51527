// Finds the choice, the marks and the explained decision that belong to a place on the axis.

import { nearest, partition } from "./scale.js";
import { dayAndTime, duration } from "./text.js";

/**
 * An explained decision, and the place that was clicked to get it.
 * @typedef {{ entry: Entry, moment: Moment, clicked?: number }} Selected
 */

/** The least run that is labelled by the time of day. */
const CLOCK_RUN = 2 * 3600;

/** What to add to a position to read the dial, if the axis shows the dial. @param {Agent} agent */
export function clockLead(agent) {
  return !agent.timeless && agent.seconds >= CLOCK_RUN ? agent.dialLead : null;
}

/** @param {Agent} agent @param {number} at @param {number} grain How closely it is known. */
export function positionWords(agent, at, grain = 0) {
  if (agent.timeless) return `decision ${Math.min(Math.floor(at) + 1, agent.to)}`;
  const unit = [60, 1, 0.1, 0.01].find((step) => step <= grain * 5) ?? 0.001;
  const [rounded, lead] = [Math.round(at / unit) * unit, clockLead(agent)];
  return lead === null ? duration(rounded) : dayAndTime(rounded + lead);
}

/** @param {Span[]} spans @param {number} at @param {number} reach */
export function spanAt(spans, at, reach) {
  const near = spans.filter(([from, to]) => from - reach <= at && at <= to + reach);
  // One too brief to point at wins over the long one beside it.
  const brief = near.filter(([from, to]) => to - from < reach);
  return nearest(brief.length > 0 ? brief : near, ([from, to]) => Math.max(from - at, at - to, 0));
}

/**
 * The decision in force at a position, or else the nearest explained one of the same choice.
 * @param {Entry} entry @param {number} at @param {Span | undefined} span
 */
export function momentAt({ moments, spans }, at, span) {
  const next = span && spans.find((other) => other[6] > span[6]);
  const own = moments.filter(([[, , , , decision]]) => {
    return span?.[7] === 1 && decision >= span[6] && decision < (next?.[6] ?? Infinity);
  });
  const among = own.length > 0 ? own : moments;
  const index = partition(among.length, (index) => (among[index]?.[0][0] ?? 0) <= at);
  const [before, after] = [among[index - 1], among[index]];
  if (!before || !after) return before ?? after;
  const isInForce = after[0][4] === before[0][4] + 1;
  return isInForce || at - before[0][0] <= after[0][0] - at ? before : after;
}

/** The first explained decision after a mark. @param {Entry} entry @param {Mark} mark */
export function momentAfter({ moments }, mark) {
  return moments.find(([when]) => when[3] > mark[2]) ?? moments.at(-1);
}

/** Whether the decision is known to be the latest one at the click. @param {Selected} selected */
export function isInForce({ entry, moment, clicked }) {
  const [at, , , , decision] = moment[0];
  const next = entry.moments[entry.moments.indexOf(moment) + 1]?.[0];
  if (clicked === undefined || clicked === at) return true;
  if (clicked < at) return entry.moments.length === entry.decisions;
  return decision === entry.decisions || next?.[4] === decision + 1;
}

/** Whether the decision is of another choice. @param {Span | undefined} span @param {Moment} moment */
export function isElsewhere(span, [[at, , , , decision]]) {
  return span?.[7] === 1 && (decision < span[6] || at > span[1]);
}

/** The latest few, in order. @param {Agent} agent @param {Moment} moment @param {number} most */
export function marksBefore(agent, [when], most) {
  const marks = agent.lanes.flatMap(({ marks }) => {
    const end = partition(marks.length, (index) => (marks[index]?.[2] ?? 0) < when[3]);
    return marks.slice(Math.max(end - most, 0), end);
  });
  return marks.sort((a, b) => a[2] - b[2]).slice(-most);
}

/** @param {Selected} selected @param {1 | -1} way @param {"decision" | "change"} to */
export function neighbour({ entry, moment }, way, to) {
  let index = entry.moments.indexOf(moment) + way;
  while (to === "change" && entry.moments[index]?.[0][5] === 0) index += way;
  return entry.moments[index];
}
