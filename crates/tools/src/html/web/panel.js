// The Why panel of a run: it explains the selected decision, and says exactly which one that is.

import { breakable, button, html, pressOnly, refill, tabs } from "./dom.js";
import {
  clockLead,
  failureOf,
  isElsewhere,
  isInForce,
  marksBefore,
  momentAt,
  neighbour,
  positionWords,
  roughly,
  spanAt,
} from "./moments.js";
import { ago, counted, dayAndTime, duration } from "./text.js";
import { choiceLine, groupSections, tankSection } from "./why.js";

/** @import { Selected } from "./moments.js" */

/** @type {[face: string, label: string, way: 1 | -1, to: "decision" | "change"][]} */
const MOVES = [
  ["«", "Previous change of choice (Shift+←)", -1, "change"],
  ["‹", "Previous decision (←)", -1, "decision"],
  ["›", "Next decision (→)", 1, "decision"],
  ["»", "Next change of choice (Shift+→)", 1, "change"],
];

export class WhyPanel {
  /** @param {Agent} agent @param {(selected: Selected) => void} select */
  constructor(agent, select) {
    this.agent = agent;
    this.select = select;
    /** @type {Selected | undefined} */
    this.selected = undefined;
    this.entries = agent.entries.filter(({ moments }) => moments.length > 0);
    this.moves = MOVES.map(([face, label, way, to]) => {
      return { way, to, element: button(face, label, () => this.move(way, to)) };
    });
    this.tabs = this.entries.map((it) => button(it.name, it.name, () => this.switchTo(it)));
    this.lead = html("div", { "aria-live": "polite" });
    this.body = html("div", {}, html("p", "aside", "This agent made no decision."));
    const moves = html("div", "moves", ...this.moves.map(({ element }) => element));
    const bar = html(
      "div",
      "bar",
      html("h2", {}, "Why"),
      this.tabs.length > 1 && tabs("Entry", ...this.tabs),
      this.tabs.length > 0 && moves,
    );
    this.element = html("aside", "card why", bar, this.lead, this.body);
  }

  /** @param {1 | -1} way @param {"decision" | "change"} to */
  move(way, to) {
    const next = this.selected && neighbour(this.agent, this.selected, way, to);
    if (next) this.select(next);
  }

  /** @param {Entry} entry */
  switchTo(entry) {
    const clicked = this.selected?.moment.at ?? 0;
    const moment = momentAt(entry, clicked);
    if (moment) this.select({ entry, moment, clicked });
  }

  /** @param {Selected} selected */
  mark(selected) {
    this.selected = selected;
    const { agent } = this;
    const { entry, moment } = selected;
    const { elapsed, dial, decision, why } = moment;
    pressOnly(this.tabs, entry ? this.entries.indexOf(entry) : -1);
    for (const { way, to, element } of this.moves) {
      element.ariaDisabled = String(!neighbour(agent, selected, way, to));
    }
    const hasClock = clockLead(agent) !== null;
    const when = [
      entry ? `Decision ${decision} of ${entry.decisions}` : "No decision",
      agent.seconds > 0 && (!hasClock || agent.dialRate !== 1) && `after ${duration(elapsed)}`,
      (agent.dial.length > 0 || hasClock || dial > elapsed + 1) && dayAndTime(dial),
    ];
    refill(
      this.lead,
      moment === failureOf(agent)?.moment && html("p", "failed-here", "✗ The test failed here"),
      html("p", "when", when.filter(Boolean).join(" · ")),
      entry && choiceLine(why),
      // A long explanation pushes the history out of view.
      why.groups.length > 1 && this.latestEvent(moment),
      this.caveat(selected),
    );
    const kept =
      entry &&
      entry.moments.length < entry.decisions &&
      `To stay small, this page explains ${entry.moments.length} of the ${entry.decisions} decisions.`;
    refill(
      this.body,
      ...(entry ? groupSections(why) : [this.lastDecisions(moment)]),
      this.history(moment),
      tankSection(why),
      kept && html("p", "aside kept", kept),
    );
  }

  /** @param {Selected} selected */
  caveat(selected) {
    const { entry, moment, clicked } = selected;
    if (!entry || clicked === undefined || isInForce(selected)) return undefined;
    const gap = Math.abs(moment.at - clicked);
    const distance = this.agent.timeless ? "" : `${duration(roughly(gap, gap / 50))} `;
    const span = spanAt(entry.spans, clicked, 0);
    return html(
      "p",
      "notice caveat",
      `You pointed at ${positionWords(this.agent, clicked, gap / 50)}`,
      span && isElsewhere(span, moment) && `, during ${span.text}`,
      `. This is the nearest decision that the page explains, ${distance}`,
      moment.at > clicked ? "later." : "earlier.",
    );
  }

  /** @param {Moment} now */
  lastDecisions(now) {
    const lines = this.entries.flatMap((entry) =>
      entry.moments.slice(-1).map((moment) => {
        const face = `${this.entries.length > 1 ? `${entry.name}: ` : ""}${moment.why.choice}`;
        const jump = button(breakable(face), `Explain ${face}`, () =>
          this.select({ entry, moment }),
        );
        return html("li", {}, jump, this.since(moment, now));
      }),
    );
    const title = html("h3", {}, "last decided");
    return lines.length > 0 && html("section", {}, title, html("ol", "latest", ...lines));
  }

  /** @param {Moment} moment */
  latestEvent(moment) {
    const [mark] = marksBefore(this.agent, moment).events.marks;
    const text = mark && html("code", {}, breakable(mark.text));
    return mark && html("p", "aside", "after ", text, ", ", this.since(mark, moment));
  }

  /** @param {Moment} moment */
  history(moment) {
    const { events, inputs } = marksBefore(this.agent, moment);
    /** @param {string} kind @param {Mark[]} marks */
    const lines = (kind, marks) =>
      marks.map((it) =>
        html("li", kind, html("code", {}, breakable(it.text)), this.since(it, moment)),
      );
    const all = [...lines("", events.marks), ...lines("input", inputs.marks)];
    const isThinned = events.isThinned || inputs.isThinned;
    const title = html("h3", {}, isThinned ? "some of what came before" : "what came before");
    return all.length > 0 && html("section", {}, title, html("ol", "history", ...all));
  }

  /** @param {Mark | Moment} then @param {Moment} now */
  since(then, now) {
    const [seconds, decisions] = [now.elapsed - then.elapsed, now.at - then.at];
    const isByDecision = this.agent.timeless && seconds === 0 && decisions > 0;
    return html("small", {}, isByDecision ? `${counted(decisions, "decision")} ago` : ago(seconds));
  }
}
