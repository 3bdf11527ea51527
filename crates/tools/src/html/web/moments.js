// Finds the choice, the marks and the explained decision that belong to a place on the axis.

import { nearest, partition } from "./scale.js";
import { dayAndTime, duration } from "./text.js";

/**
 * An explained decision, and the place that was clicked to get it. Without an entry, it is the
 * state in which a test failed, where nothing was decided.
 * @typedef {{ entry?: Entry, moment: Moment, clicked?: number }} Selected
 */

/** The least run that is labelled by the time of day. */
const CLOCK_RUN = 2 * 3600;
/** How many of the marks before a decision are listed. One frequent event mustn't hide the rest. */
const MOST_BEFORE = { ofOneLane: 2, events: 6, inputs: 3 };

/** The dial's reading at position 0, if the axis shows the dial. @param {Agent} agent */
export function clockLead(agent) {
  const turn = (agent.to - agent.from) * agent.dialRate;
  return !agent.timeless && turn >= CLOCK_RUN ? agent.dialLead : null;
}

/** @param {number} seconds @param {number} grain How closely it is known. */
export function roughly(seconds, grain) {
  const unit = [60, 1, 0.1, 0.01].find((step) => step <= grain * 5) ?? 0.001;
  return Math.round(seconds / unit) * unit;
}

/** @param {Agent} agent @param {number} at @param {number} grain */
export function positionWords(agent, at, grain = 0) {
  if (agent.timeless) return `decision ${Math.min(Math.floor(at) + 1, agent.to)}`;
  const [lead, rate] = [clockLead(agent), agent.dialRate];
  if (lead === null) return duration(roughly(at, grain));
  return dayAndTime(roughly(at * rate, grain * rate) + lead);
}

/** @param {Agent} agent @returns {Selected | undefined} */
export function failureOf({ failure, entries }) {
  const entry = entries.find(({ name }) => name === failure?.entry);
  const moment = failure?.state ?? entry?.moments.at(-1);
  return moment && { entry, moment };
}

/** @param {Span[]} spans @param {number} at @param {number} reach */
export function spanAt(spans, at, reach) {
  const near = spans.filter(({ from, to }) => from - reach <= at && at <= to + reach);
  // One too brief to point at wins over the long one beside it.
  const brief = near.filter(({ from, to }) => to - from < reach);
  return nearest(brief.length > 0 ? brief : near, (it) => Math.max(it.from - at, at - it.to, 0));
}

/**
 * The decision in force at a position, or else the nearest explained one of the same choice.
 * @param {Entry} entry @param {number} at @param {Span | undefined} span
 */
export function momentAt({ moments, spans }, at, span = spanAt(spans, at, 0)) {
  const end = (span && spans.find((it) => it.decision > span.decision))?.decision ?? Infinity;
  const own = moments.filter(({ decision }) => {
    return span?.count === 1 && decision >= span.decision && decision < end;
  });
  const among = own.length > 0 ? own : moments;
  const index = partition(among.length, (index) => (among[index]?.at ?? 0) <= at);
  const [before, after] = [among[index - 1], among[index]];
  if (!before || !after) return before ?? after;
  const isInForce = after.decision === before.decision + 1;
  return isInForce || at - before.at <= after.at - at ? before : after;
}

/** The first explained decision after a mark. @param {Entry} entry @param {Mark} mark */
export function momentAfter({ moments }, mark) {
  return moments.find(({ order }) => order > mark.order) ?? moments.at(-1);
}

/** Whether the decision is known to be the latest one at the click. @param {Selected} selected */
export function isInForce({ entry, moment, clicked }) {
  if (!entry || clicked === undefined || clicked === moment.at) return true;
  if (clicked < moment.at) return entry.moments.length === entry.decisions;
  const next = entry.moments[entry.moments.indexOf(moment) + 1];
  return moment.decision === entry.decisions || next?.decision === moment.decision + 1;
}

/** Whether the decision is of another choice. @param {Span | undefined} span @param {Moment} moment */
export function isElsewhere(span, { at, decision }) {
  return span?.count === 1 && (decision < span.decision || at > span.to);
}

/**
 * The latest few since the agent was last spawned or loaded, each list with its latest first.
 * @param {Agent} agent @param {Moment} moment
 */
export function marksBefore(agent, { order }) {
  /** @param {Lane[]} lanes @param {number} most Of each. */
  const latest = (lanes, most) => {
    const found = lanes.flatMap(({ marks }) => {
      const end = partition(marks.length, (index) => (marks[index]?.order ?? 0) < order);
      return marks.slice(Math.max(end - most, 0), end);
    });
    return found.sort((a, b) => b.order - a.order);
  };
  const start = latest(arrivalLanes(agent), 1)[0]?.order ?? 0;
  /** @param {boolean} areInputs @param {number} ofOneLane @param {number} most */
  const list = (areInputs, ofOneLane, most) => {
    const lanes = agent.lanes.filter((lane) => isInput(lane) === areInputs);
    const marks = latest(lanes, ofOneLane).filter((mark) => mark.order >= start);
    const isThinned = lanes.some((lane) => lane.marks.some(({ count }) => count > 1));
    return { marks: marks.slice(0, most), isThinned };
  };
  const { ofOneLane, events, inputs } = MOST_BEFORE;
  return { events: list(false, ofOneLane, events), inputs: list(true, inputs, inputs) };
}

/** From each despawn to the agent's return. @param {Agent} agent */
export function absences(agent) {
  const arrivals = arrivalLanes(agent).flatMap(({ marks }) => marks);
  arrivals.sort((a, b) => a.order - b.order);
  const despawns = agent.lanes.find(({ kind, name }) => kind === "life" && name === "despawn");
  return (despawns?.marks ?? []).map(({ at, order }) => {
    const next = arrivals[partition(arrivals.length, (it) => (arrivals[it]?.order ?? 0) < order)];
    return { from: at, to: next?.at ?? agent.to };
  });
}

/**
 * @param {Agent} agent @param {Selected} selected @param {1 | -1} way
 * @param {"decision" | "change"} to @returns {Selected | undefined}
 */
export function neighbour(agent, selected, way, to) {
  const entry = selected.entry ?? agent.entries.find(({ moments }) => moments.length > 0);
  if (!entry) return undefined;
  let index =
    (selected.entry ? entry.moments.indexOf(selected.moment) : entry.moments.length) + way;
  while (to === "change" && entry.moments[index]?.isChange === false) index += way;
  const [moment, state] = [entry.moments[index], agent.failure?.state];
  if (moment) return { entry, moment };
  return state && index === entry.moments.length ? { moment: state } : undefined;
}

/** What a game sends every frame. @param {Lane} lane */
function isInput({ kind, name }) {
  return kind === "call" && ["set", "see"].includes(name);
}

/** @param {Agent} agent */
function arrivalLanes({ lanes }) {
  return lanes.filter(({ kind, name }) => kind === "life" && ["spawn", "load"].includes(name));
}
