// The page of a run: a tab for each agent.

import { dialCard } from "./dial.js";
import { html, refill, tabs } from "./dom.js";
import { data, heading, recall, remember, showPage } from "./frame.js";
import { Inspector } from "./inspector.js";
import { mixPaints } from "./paint.js";
import { nearest } from "./scale.js";
import { headlines, summaryCard } from "./summary.js";
import { counted } from "./text.js";
import { Timeline } from "./timeline.js";

/** @import { Selected } from "./moments.js" */

const { agents, omitted } = /** @type {Run} */ (data);
const stage = html("div");
/** @type {(event: KeyboardEvent) => void} */
let pressKey = () => {};

/** @param {number} index @param {number} entryIndex @param {number} [decision] */
function showAgent(index, entryIndex = 0, decision) {
  const agent = agents[index];
  if (!agent) return refill(stage, html("p", "notice", "No agent was spawned."));
  agentTabs.press(index);
  /** @param {Selected} selected */
  const select = (selected) => {
    timeline.mark(selected);
    inspector.mark(selected);
    dial?.mark(selected.moment);
    remember([index, agent.entries.indexOf(selected.entry), selected.moment[0][4]]);
  };
  const timeline = new Timeline(agent, select);
  const inspector = new Inspector(agent, select);
  const dial = dialCard(agent);
  const hint = "Click to explain · drag to zoom · ← → step · Shift+← → next change";
  const title = agent.timeless ? `${agent.archetype}, by decision` : `${agent.archetype} over time`;
  const bar = html("div", "bar", html("h2", {}, title), html("span", "aside hint", hint));
  const charts = html("section", "card timeline", bar, timeline.element);
  const cards = [charts, inspector.element, dial?.element, summaryCard(agent)];
  refill(stage, headlines(agent), html("div", "columns", ...cards));

  const entry =
    inspector.entries.find((it) => it === agent.entries[entryIndex]) ?? inspector.entries[0];
  const moment = entry && opening(entry, decision);
  if (entry && moment) select({ entry, moment });
  pressKey = (event) => {
    const to = event.shiftKey ? "change" : "decision";
    /** @param {number} end */
    const jump = (end) => {
      const entry = inspector.selected?.entry;
      const moment = entry?.moments.at(end);
      if (entry && moment) select({ entry, moment });
    };
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => inspector.move(-1, to),
      ArrowRight: () => inspector.move(1, to),
      "+": () => timeline.zoom(0.5),
      "=": () => timeline.zoom(0.5),
      "-": () => timeline.zoom(2),
      0: () => timeline.zoom(Infinity),
      ...(event.target === timeline.slider && { Home: () => jump(0), End: () => jump(-1) }),
    };
    const act = keys[event.key];
    if (act) event.preventDefault();
    act?.();
  };
}

/** A failed test opens where it stopped. @param {Entry} entry @param {number | undefined} decision */
function opening({ moments }, decision) {
  if (decision) return nearest(moments, ([when]) => Math.abs(when[4] - decision));
  const end = moments.at(-1)?.[0][0] ?? 0;
  const change = moments.findLast(([when]) => when[5] && when[0] < end);
  return heading.failure || !change || change === moments[0] ? moments.at(-1) : change;
}

const kindNames = agents.flatMap(({ entries }) => entries.flatMap(({ kinds }) => kinds));
mixPaints(
  kindNames.map(({ name }) => name),
  "apart",
);
// A game may spawn a key again.
const agentNames = agents.map((agent) => {
  const lives = agents.filter(({ key }) => key === agent.key);
  const life = lives.length > 1 ? `, life ${lives.indexOf(agent) + 1}` : "";
  return `${agent.archetype} ${agent.key}${life}`;
});
const agentTabs = tabs("Agent", agentNames, 0, showAgent);
showPage(
  omitted > 0 && html("p", "notice", `This page leaves out ${counted(omitted, "later agent")}.`),
  agents.length > 1 && agentTabs.element,
  stage,
);
const [agentIndex = heading.failure ? agents.length - 1 : 0, ...selection] = recall();
showAgent(agents[agentIndex] ? agentIndex : 0, ...selection);
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey || event.altKey)) pressKey(event);
});
