// The page of a run: a tab for each agent.

import { recall, remember } from "./address.js";
import { assignColours } from "./colours.js";
import { readAgents, readHeading } from "./data.js";
import { breakable, button, html, pressOnly, refill, tabs } from "./dom.js";
import { showPage } from "./frame.js";
import { failureOf, momentAt } from "./moments.js";
import { nearest } from "./scale.js";
import { AgentView, decidedEntry } from "./view.js";
import { agentLinks } from "./why.js";

const heading = readHeading();
const agents = readAgents().sort((a, b) => Number(a.key) - Number(b.key));
const content = html("div");

/** @param {Agent} agent */
function openTab(agent) {
  pressOnly(agentButtons, agents.indexOf(agent));
  remember({ agent: agent.key });
  return new AgentView(agent, content, (selected) => {
    const { entry, moment } = selected;
    const isFailure = moment === failureOf(agent)?.moment;
    remember({
      entry: entry?.name,
      decision: entry ? moment.decision : undefined,
      // That the reader has seen this failure, and gone elsewhere.
      left: isFailure ? undefined : failureStamp,
    });
  });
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
  view = openTab(agent);
  view.showRange(moment && zoom);
  view.select(moment ? { entry, moment, clicked } : opening(agent));
}

/** @param {Agent} agent */
function showFailure(agent) {
  const zoom = recall("agent") === agent.key ? recall("zoom") : undefined;
  view = openTab(agent);
  view.showRange(zoom);
  view.select(failureOf(agent));
}

/** Returns to where the reader was, in a run that may have changed. @param {Agent} agent */
function restore(agent) {
  const [decision, zoom] = [Number(recall("decision")), recall("zoom")];
  const entry = decidedEntry(agent, recall("entry"));
  const moment = nearest(entry?.moments ?? [], (it) => Math.abs(it.decision - decision));
  view = openTab(agent);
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
