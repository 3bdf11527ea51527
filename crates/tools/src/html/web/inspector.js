// The panel that explains the selected decision, and says exactly which one that is.

import { button, html, refill, tabs } from "./dom.js";
import { said } from "./frame.js";
import {
  clockLead,
  isElsewhere,
  isInForce,
  marksBefore,
  momentAt,
  neighbour,
  positionWords,
  spanAt,
} from "./moments.js";
import { counted, dayAndTime, duration } from "./text.js";
import { choiceLine, contests, levels } from "./why.js";

/** @import { Selected } from "./moments.js" */

const MARKS_SHOWN = 4;
/** @type {[face: string, label: string, way: 1 | -1, to: "decision" | "change"][]} */
const MOVES = [
  ["«", "Previous change of choice (Shift+←)", -1, "change"],
  ["‹", "Previous decision (←)", -1, "decision"],
  ["›", "Next decision (→)", 1, "decision"],
  ["»", "Next change of choice (Shift+→)", 1, "change"],
];

export class Inspector {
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
    const names = this.entries.map(({ name }) => name);
    this.tabs = tabs("Entry", names, 0, (index) => this.switchTo(this.entries[index]));
    this.lead = html("div", { "aria-live": "polite" });
    this.body = html("div", {}, html("p", "aside", "This agent made no decision."));
    const moves = html("div", "moves", ...this.moves.map(({ element }) => element));
    this.element = html(
      "aside",
      "card why",
      html(
        "div",
        "bar",
        html("h2", {}, "Why"),
        names.length > 1 && this.tabs.element,
        names.length > 0 && moves,
      ),
      this.lead,
      this.body,
    );
  }

  /** @param {1 | -1} way @param {"decision" | "change"} to */
  move(way, to) {
    const moment = this.selected && neighbour(this.selected, way, to);
    if (this.selected && moment) this.select({ entry: this.selected.entry, moment });
  }

  /** @param {Entry | undefined} entry */
  switchTo(entry) {
    const clicked = this.selected?.moment[0][0] ?? 0;
    const moment = entry && momentAt(entry, clicked, spanAt(entry.spans, clicked, 0));
    if (entry && moment) this.select({ entry, moment, clicked });
  }

  /** @param {Selected} selected */
  mark(selected) {
    this.selected = selected;
    const { entry, moment } = selected;
    const [[, elapsed, dial, , decision], why] = moment;
    this.tabs.press(this.entries.indexOf(entry));
    for (const { way, to, element } of this.moves) {
      element.ariaDisabled = String(!neighbour(selected, way, to));
    }
    const when = [
      `Decision ${decision} of ${entry.decisions}`,
      this.agent.seconds > 0 && clockLead(this.agent) === null && `after ${duration(elapsed)}`,
      (this.agent.dial.length > 0 || clockLead(this.agent) !== null || dial > elapsed + 1) &&
        dayAndTime(dial),
    ];
    const whenLine = html("p", "when", when.filter(Boolean).join(" · "));
    refill(this.lead, whenLine, choiceLine(why), this.caveat(selected));
    const kept = `To stay small, this page explains ${entry.moments.length} of the ${entry.decisions} decisions.`;
    refill(
      this.body,
      ...contests(why),
      levels(why),
      this.history(moment),
      entry.moments.length < entry.decisions && html("p", "aside kept", kept),
    );
  }

  /** @param {Selected} selected */
  caveat(selected) {
    const { entry, moment, clicked } = selected;
    if (clicked === undefined || isInForce(selected)) return undefined;
    const gap = moment[0][0] - clicked;
    const distance = this.agent.timeless ? "" : `${duration(Math.abs(gap))} `;
    const span = spanAt(entry.spans, clicked, 0);
    const isOther = span && isElsewhere(span, moment);
    return html(
      "p",
      "notice caveat",
      `You pointed at ${positionWords(this.agent, clicked, Math.abs(gap) / 50)}`,
      isOther && `, during ${said(span[5])}`,
      `. This is the nearest decision that the page explains, ${distance}`,
      gap > 0 ? "later." : "earlier.",
    );
  }

  /** @param {Moment} moment */
  history(moment) {
    const marks = marksBefore(this.agent, moment, MARKS_SHOWN);
    const lines = marks.map(([at, , , text]) => {
      const ago = moment[0][0] - at;
      const gap = this.agent.timeless ? counted(ago, "decision") : duration(ago);
      const when = html("small", {}, ago > 0 ? `${gap} ago` : "just now");
      return html("li", {}, html("code", {}, said(text)), when);
    });
    const isThinned = this.agent.lanes.some((lane) => lane.marks.some((mark) => mark[4] > 1));
    const title = html("h3", {}, isThinned ? "some of what came before" : "what came before");
    return lines.length > 0 && html("section", {}, title, html("ol", "history", ...lines));
  }
}
