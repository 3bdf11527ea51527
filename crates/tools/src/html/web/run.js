// The page of a run: a tab for each agent.

import { recall, remember } from "./address.js";
import { assignColours } from "./colours.js";
import { readAgents, readHeading } from "./data.js";
import { dialCard } from "./dial.js";
import { breakable, button, html, pressOnly, refill, tabs } from "./dom.js";
import { showPage } from "./frame.js";
import { failureOf, momentAt } from "./moments.js";
import { WhyPanel } from "./panel.js";
import { nearest } from "./scale.js";
import { headlines, summaryCard } from "./summary.js";
import { Timeline } from "./timeline.js";
import { agentLinks } from "./why.js";

/** @import { Selected } from "./moments.js" */

const heading = readHeading();
const agents = readAgents().sort((a, b) => Number(a.key) - Number(b.key));
const content = html("div");

/** Everything under an agent's tab. */
class AgentView {
  /** @param {Agent} agent */
  constructor(agent) {
    this.agent = agent;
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
    pressOnly(agentButtons, agents.indexOf(agent));
    remember({ agent: agent.key });
  }

  /** @param {Selected | undefined} selected */
  select(selected) {
    if (!selected) return;
    this.timeline.mark(selected);
    this.panel.mark(selected);
    this.dial?.mark(selected);
    const { entry, moment } = selected;
    const isFailure = moment === failureOf(this.agent)?.moment;
    remember({
      entry: entry?.name,
      decision: entry ? moment.decision : undefined,
      // That the reader has seen this failure, and gone elsewhere.
      left: isFailure ? undefined : failureStamp,
    });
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
function decidedEntry({ entries }, name) {
  const decided = entries.filter(({ moments }) => moments.length > 0);
  return decided.find((entry) => entry.name === name) ?? decided[0];
}

/** The failure, or else the last change of choice that lasted. @param {Agent} agent */
function opening(agent) {
  const entry = decidedEntry(agent, undefined);
  const moments = entry?.moments ?? [];
  const change = moments.findLast(({ isChange, at }) => isChange && at < (moments.at(-1)?.at ?? 0));
  const moment = !change || change === moments[0] ? moments.at(-1) : change;
  return failureOf(agent) ?? (moment && { entry, moment });
}

/** Agents that share the time keep the moment and the zoom. @param {Agent} agent */
function switchAgent(agent) {
  const [before, zoom] = [view?.panel.selected, recall("zoom")];
  const clicked = before?.moment.elapsed ?? Number.NaN;
  const isShared = !view?.agent.timeless && !agent.timeless && !agent.failure;
  const entry = decidedEntry(agent, before?.entry?.name);
  const isThere = isShared && clicked >= agent.from && clicked <= agent.to;
  const moment = entry && isThere ? momentAt(entry, clicked) : undefined;
  view = new AgentView(agent);
  view.showRange(moment && zoom);
  view.select(moment ? { entry, moment, clicked } : opening(agent));
}

/** @param {Agent} agent */
function showFailure(agent) {
  const zoom = recall("agent") === agent.key ? recall("zoom") : undefined;
  view = new AgentView(agent);
  view.showRange(zoom);
  view.select(failureOf(agent));
}

/** Returns to where the reader was, in a run that may have changed. @param {Agent} agent */
function restore(agent) {
  const [decision, zoom] = [Number(recall("decision")), recall("zoom")];
  const entry = decidedEntry(agent, recall("entry"));
  const moment = nearest(entry?.moments ?? [], (it) => Math.abs(it.decision - decision));
  view = new AgentView(agent);
  view.select(moment && decision ? { entry, moment } : opening(agent));
  view.showRange(zoom);
}

/** Tells one failure from another. @param {string} text */
function checksum(text) {
  const sum = [...text].reduce((sum, it) => (sum * 31 + (it.codePointAt(0) ?? 0)) % 2147483647, 0);
  return sum.toString(36);
}

const failed = agents.find(({ failure }) => failure);
const failureStamp = failed && checksum(`${failed.key} ${heading.failure}`);
const agentButtons = agents.map((agent) => {
  const name = agent.name ? `${agent.name} ${agent.key}` : agent.key;
  const face = agent.failure ? `✗ ${name}` : name;
  agentLinks.set(agent.key, { name, show: () => switchAgent(agent) });
  const element = button(face, `${agent.archetype} ${agent.key}`, () => switchAgent(agent));
  element.classList.toggle("bad", agent === failed);
  return element;
});
const archetypes = [...new Set(agents.map(({ archetype }) => archetype))].map((name) => {
  const own = agentButtons.filter((_, index) => agents[index]?.archetype === name);
  return tabs(name, breakable(name), ...own);
});
/** @type {AgentView | undefined} */
let view;

const kindNames = agents.flatMap(({ entries }) => entries.flatMap(({ kinds }) => kinds));
assignColours(
  kindNames.map(({ name }) => name),
  "apart",
);
showPage(
  heading,
  failed && button("Show", "Show the failure", () => showFailure(failed)),
  agents.length > 1 && html("nav", { "aria-label": "Agents" }, ...archetypes),
  content,
);
const recalledAgent = agents.find(({ key }) => key === recall("agent")) ?? agents[0];
if (failed && recall("left") !== failureStamp) showFailure(failed);
else if (recalledAgent) restore(recalledAgent);
else refill(content, html("p", "notice", "No agent was spawned."));
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey || event.altKey)) view?.pressKey(event);
});
