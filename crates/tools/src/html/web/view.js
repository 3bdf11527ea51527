// All that a page shows of one agent: its timeline, the Why panel, and its totals.

import { remember } from "./address.js";
import { dialCard } from "./dial.js";
import { html, refill } from "./dom.js";
import { WhyPanel } from "./panel.js";
import { headlines, summaryCard } from "./summary.js";
import { Timeline } from "./timeline.js";

/** @import { Selected } from "./moments.js" */

export class AgentView {
  /** @param {Agent} agent @param {Element} content @param {(selected: Selected) => void} onSelect */
  constructor(agent, content, onSelect) {
    this.agent = agent;
    this.onSelect = onSelect;
    const select = this.select.bind(this);
    this.timeline = new Timeline(agent, select, (range) => remember({ zoom: range?.join("_") }));
    this.panel = new WhyPanel(agent, select);
    this.dial = dialCard(agent);
    const hint = "Click to explain · drag to zoom · ← → step · Shift+← → next change";
    const title = `${agent.archetype}${agent.timeless ? ", by decision" : " over time"}`;
    const bar = html("div", "bar", html("h2", {}, title), html("span", "aside hint", hint));
    const charts = html("section", "card timeline", bar, this.timeline.element);
    const cards = [charts, this.panel.element, this.dial?.element, summaryCard(agent)];
    refill(content, headlines(agent), html("div", "columns", ...cards));
  }

  /** @param {Selected | undefined} selected */
  select(selected) {
    if (!selected) return;
    this.timeline.mark(selected);
    this.panel.mark(selected);
    this.dial?.mark(selected);
    this.onSelect(selected);
  }

  /** @param {string | undefined} zoom */
  showRange(zoom) {
    const [from = Number.NaN, to = Number.NaN] = zoom?.split("_").map(Number) ?? [];
    if (from < to) this.timeline.show(from, to);
  }

  /** @param {KeyboardEvent} event */
  pressKey(event) {
    const { timeline, panel } = this;
    const to = event.shiftKey ? "change" : "decision";
    /** @param {number} end */
    const jump = (end) => {
      const entry = panel.selected?.entry ?? panel.entries[0];
      const moment = entry?.moments.at(end);
      this.select(moment && { entry, moment });
    };
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => panel.move(-1, to),
      ArrowRight: () => panel.move(1, to),
      "+": () => timeline.zoom(0.5),
      "=": () => timeline.zoom(0.5),
      "-": () => timeline.zoom(2),
      0: () => timeline.zoom(Infinity),
      ...(event.target === timeline.slider && { Home: () => jump(0), End: () => jump(-1) }),
    };
    const act = keys[event.key];
    if (act) event.preventDefault();
    act?.();
  }
}

/** @param {Agent} agent @param {string | undefined} name */
export function decidedEntry({ entries }, name) {
  const decided = entries.filter(({ moments }) => moments.length > 0);
  return decided.find((entry) => entry.name === name) ?? decided[0];
}
