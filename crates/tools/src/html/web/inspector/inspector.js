// The inspector: the crowd, and beside it a report's view of one agent, drawn anew as the game goes on.

import { recall, remember } from "../address.js";
import { assignColours } from "../colours.js";
import { readAgents, readHeading } from "../data.js";
import { button, html, refill } from "../dom.js";
import { showPage } from "../frame.js";
import { AgentView, decidedEntry } from "../view.js";
import { agentLinks } from "../why.js";
import { agentControls, unfollowButton } from "./controls.js";
import { CrowdList } from "./crowd.js";
import { ListingCard } from "./listing.js";
import { ask, causeOf, say, tell, toast } from "./server.js";
import { WishCard } from "./wish.js";

/** @import { Selected } from "../moments.js" */

const RETRY_MS = 1000;
const LINKS = { attached: "● attached", waiting: "waiting for the game", recording: "a recording" };

const crowdList = new CrowdList(showAgent);
const [listingCard, wishCard] = [new ListingCard(), new WishCard()];
const linkBadge = html("span", "badge");
const pauseButton = button("Pause", "Pause or resume the game", () =>
  tell("pause", { on: !crowd?.status.paused }),
);
const undoButton = button("Undo edit", "Undo the last edit made here", async () => {
  if (await tell("undo")) await listingCard.draw();
});
const liveButton = button("Live", "Keep up with the game", () => setLive(!isLive));
const [agentTitle, toolbar, agentContent] = [html("h2"), html("div", "tabs"), html("div")];
const agentBar = html(
  "div",
  { class: "bar agent-bar", hidden: "" },
  html("div", "tabs", agentTitle, liveButton),
  toolbar,
);
const differs = html(
  "p",
  { class: "notice", hidden: "" },
  "Some of these decisions came out otherwise when they were made again, so their explanations may not be the game's.",
);

/** @type {Crowd | undefined} */
let crowd;
/** @type {AgentView | undefined} */
let agentView;
let shownKey = recall("agent");
let isLive = true;
/** What the toolbar was built from. */
let toolbarStamp = "";
/** How many of the command's answers about an agent have been drawn. */
let drawnCount = 0;
let isDrawing = false;

/** @param {boolean} on */
function setLive(on) {
  isLive = on;
  liveButton.ariaPressed = String(on);
  refill(liveButton, on ? "● Live" : "Back to live");
}

/** @param {string | undefined} key */
async function showAgent(key) {
  shownKey = key;
  agentView = undefined;
  remember({ agent: key });
  wishCard.close();
  setLive(true);
  agentBar.hidden = true;
  const hint = "Pick an agent to follow it, and to see why it does what it does.";
  refill(
    agentContent,
    html("p", "card empty", key === undefined ? hint : "Waiting for its next decision…"),
  );
  if (key !== undefined && crowd?.link !== "recording" && !(key in (crowd?.followed ?? {}))) {
    if (!(await tell("follow", { key, pausesAt: [] }))) await showAgent(undefined);
  }
}

/** Lets the reader pick any loser, unless nothing may be written. @param {string} key @param {Selected} selected */
function offerWishes(key, { entry, moment }) {
  for (const row of agentContent.querySelectorAll("details")) {
    const label = row.dataset.loser;
    if (!label || !entry || crowd?.readOnly) continue;
    const wish = {
      drawn: drawnCount - 1,
      key,
      entry: entry.name,
      decision: moment.decision,
      label,
    };
    const pick = button("should have", `It should have chosen ${label}`, () => wishCard.open(wish));
    pick.classList.add("should");
    row.querySelector(".verdict")?.append(pick);
  }
}

/** @param {string} key */
async function drawAgent(key) {
  const followed = await ask("agent", { key, drawn: drawnCount });
  const [agent] = followed ? readAgents(followed.data) : [];
  if (!followed || !agent || key !== shownKey || !isLive) return;
  drawnCount++;
  assignColours(
    agent.entries.flatMap(({ kinds }) => kinds.map(({ name }) => name)),
    "apart",
  );
  const entry = decidedEntry(agent, agentView?.panel.selected?.entry?.name);
  const [moment, scrolled] = [entry?.moments.at(-1), agentView?.panel.element.scrollTop];
  // The page would scroll while the new charts have no height.
  agentContent.style.minHeight = `${agentView ? agentContent.offsetHeight : 0}px`;
  agentView = new AgentView(agent, agentContent, (selected) => offerWishes(key, selected));
  agentView.select(moment && { entry, moment });
  agentView.panel.element.scrollTop = scrolled ?? 0;
  agentContent
    .querySelector(".timeline")
    ?.before(html("div", "dock", wishCard.element, listingCard.element));

  const isRecording = crowd?.link === "recording";
  refill(
    agentTitle,
    followed.name ?? `${agent.archetype} ${key}`,
    followed.name && html("small", {}, ` ${agent.archetype} ${key}`),
  );
  agentBar.hidden = false;
  liveButton.hidden = isRecording;
  differs.hidden = !followed.differs;
  const stamp = JSON.stringify([key, followed.motives, followed.values, followed.events]);
  if (stamp !== toolbarStamp) {
    toolbarStamp = stamp;
    const controls =
      isRecording || crowd?.readOnly
        ? []
        : agentControls(key, followed, crowd?.followed[key] ?? []);
    refill(toolbar, ...controls, !isRecording && unfollowButton(key, () => showAgent(undefined)));
  }
  if (isRecording) setLive(false);
}

/** @param {Crowd} now */
function update(now) {
  const before = crowd;
  crowd = now;
  const { link, status, notice, readOnly } = now;
  refill(linkBadge, status.paused?.replaceAll("`", "") ?? LINKS[link], readOnly && ", read-only");
  linkBadge.classList.toggle("bad", link === "waiting" || status.paused !== null);
  refill(pauseButton, status.paused ? "▶ Resume" : "Pause");
  pauseButton.hidden = link !== "attached" || readOnly;
  undoButton.hidden = !now.canUndo;
  listingCard.isReadOnly = readOnly;
  const source = document.querySelector("header .place");
  if (source) refill(source, now.file);
  crowdList.update(now, shownKey);
  for (const { key, name } of now.rows)
    agentLinks.set(key, { name: name ?? key, show: () => showAgent(key) });

  if (notice && notice.number !== before?.notice?.number && (before || !notice.isGood)) {
    say(notice.text, notice.isGood);
    if (notice.isGood) listingCard.draw();
  }
  const [picked, count] = status.selected ?? [];
  if (picked && count !== before?.status.selected?.[1] && (before || !shownKey)) showAgent(picked);
  else if (!before || before.games !== now.games) showAgent(shownKey);
  if (shownKey !== undefined && isLive && link !== "waiting" && !isDrawing) {
    isDrawing = true;
    drawAgent(shownKey)
      .catch((error) => say(causeOf(error), false))
      .finally(() => {
        isDrawing = false;
      });
  }
}

/** The command makes each answer wait a little. A timer would be slowed in a hidden tab. */
async function keepAsking() {
  for (;;) {
    try {
      update(await ask("crowd", crowdList.query));
    } catch {
      refill(linkBadge, "temperament inspect has ended");
      linkBadge.classList.add("bad");
      await new Promise((done) => setTimeout(done, RETRY_MS));
    }
  }
}

// Whatever the reader touches stands still, while the game goes on.
agentContent.addEventListener("pointerdown", () => agentView && setLive(false), true);
agentContent.addEventListener("click", ({ target }) => {
  const location = target instanceof Element && target.closest(".place")?.textContent;
  if (location) listingCard.open(location);
});
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.closest("input, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  agentView?.pressKey(event);
  if (event.defaultPrevented) setLive(false);
});

const followedSide = html("div", "followed-side", agentBar, differs, agentContent);
showPage(
  readHeading(),
  undefined,
  html("div", "inspector", crowdList.element, followedSide),
  toast,
);
document.querySelector("header > div")?.after(linkBadge, pauseButton, undoButton);
pauseButton.hidden = true;
undoButton.hidden = true;
keepAsking();
