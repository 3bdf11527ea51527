// What a page must get right in every browser: where it opens, its figures, and what it leaves out.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  boxOf,
  clickRow,
  close,
  command,
  folder,
  open,
  press,
  pressButton,
  record,
  reload,
  spot,
  texts,
  visit,
} from "./browser.js";

/** @import { Page } from "puppeteer-core" */

after(close);

const FAILURES = readFileSync(new URL("failures.npc", import.meta.url), "utf8");
const WOLF = `input distance = 0\n${FAILURES.slice(0, FAILURES.indexOf("\ntest "))}`;
const HERE = ["✗ The test failed here"];

/** @param {string} name */
function openFailure(name) {
  return open(FAILURES, { words: ["run", "--test", name], status: 1 });
}

/** @param {Page} page @param {string} name */
function valuesOf(page, name) {
  return texts(page, `.row[data-name="${name}"] .value`);
}

test("a page opens on a failure in another entry, and marks it", async () => {
  const { page, problems } = await openFailure("in another entry");
  assert.deepEqual(await texts(page, ".failed-here"), HERE);
  assert.deepEqual(await texts(page, ".why [aria-pressed=true]"), ["speech"]);
  assert.deepEqual(await texts(page, ".when"), ["Decision 2 of 2 · after 5s"]);
  assert.match((await texts(page, ".why")).join(), /fear > 80 is false: fear = 70/);

  await press(page, "ArrowLeft");
  assert.deepEqual(await texts(page, ".failed-here"), []);
  const [end] = await spot(page, "fear", 1);
  const mark = await boxOf(page, ".head .failed");
  assert(mark.height > 0 && Math.abs(mark.x - end) < 3, "the mark stays where the test failed");
  await pressButton(page, "Show the failure");
  assert.deepEqual(await texts(page, ".failed-here"), HERE);
  assert.deepEqual(problems, []);
});

test("a failure after the last decision shows the agent as it was then", async () => {
  const { page, problems } = await openFailure("after the last decision");
  const fear = (70 * 0.5 ** (2 / 20)).toFixed(2);
  assert.deepEqual(await texts(page, ".failed-here"), HERE);
  assert.deepEqual(await texts(page, ".when"), ["No decision · after 17s"]);
  assert.deepEqual(await texts(page, ".level"), [`fear ${fear} +70 bitten, 2s ago`]);
  assert.deepEqual(await valuesOf(page, "fear"), [fear]);
  assert.deepEqual(await texts(page, ".latest li"), [
    "main: wander 8s ago",
    "speech: silent 8s ago",
  ]);
  await press(page, "ArrowLeft");
  assert.deepEqual(await texts(page, ".when"), ["Decision 10 of 10 · after 9s"]);
  await clickRow(page, "bitten", 15 / 17);
  assert.deepEqual(await texts(page, ".failed-here"), HERE);
  assert.deepEqual(problems, []);
});

test("the agent that failed has a tab, however late it came", async () => {
  const { page } = await openFailure("past sixteen agents");
  assert.deepEqual(await texts(page, "nav [aria-pressed=true]"), ["✗ 21"]);
  assert.deepEqual(await texts(page, ".failed-here, .choice strong"), [...HERE, "flee"]);
  assert.deepEqual(await texts(page, ".remark"), [
    "This page leaves out 4 agents: 17, 18, 19, 20.",
  ]);
});

test("under --watch, a reload keeps the reader's place, and goes to a new failure", async (t) => {
  /** @param {string} last */
  const save = (last) => {
    const script = `spawn Wolf, run 40s, emit bitten, run 60s, ${last}`;
    writeFileSync(join(folder, "watched.npc"), `${WOLF}test "t" { ${script} }`);
  };
  save("expect true");
  const line = ["run", "watched.npc", "--watch", "--html", "watched.html"];
  const watcher = spawn(command, line, { cwd: folder });
  t.after(() => watcher.kill() && once(watcher, "exit"));
  const output = on(watcher.stdout, "data", { signal: AbortSignal.timeout(120_000) });
  /** @param {string} sign What only that run prints. */
  const written = async (sign) => {
    let text = "";
    while (!text.split(sign)[1]?.includes("Wrote")) text += (await output.next()).value;
  };
  await written("The test passed");
  const { page, problems } = await visit("watched.html");
  const view = () =>
    page.evaluate(() => ({
      ticks: [...document.querySelectorAll(".head .tick")].map((it) => it.textContent),
      folds: [...document.querySelectorAll("details")].map(({ open }) => open),
      background: getComputedStyle(document.body).backgroundColor,
    }));
  await clickRow(page, "main", 0.455);
  const first = await view();
  await press(page, "+");
  await page.click(".rows summary");
  await page.click(".candidate:not(.chosen) summary");
  await pressButton(page, "light and dark");
  const left = await view();
  assert.notDeepEqual(left.ticks, first.ticks);
  assert.notEqual(left.background, first.background);
  assert.equal(left.folds.filter((it, index) => it !== first.folds[index]).length, 2);
  await reload(page);
  assert.deepEqual(await view(), left);
  assert.deepEqual(await texts(page, ".when"), ["Decision 46 of 100 · after 45s"]);

  save("expect choice growl in speech");
  await written("`silent`");
  await reload(page);
  assert.deepEqual(await texts(page, ".failed-here, .choice strong"), [...HERE, "silent"]);
  assert.equal((await view()).background, left.background);
  const cursor = await boxOf(page, ".head .cursor");
  assert(cursor.height > 0, "the zoomed view has moved to the failure");

  // A reader who has walked away from this failure stays there, until there is another.
  await press(page, "ArrowLeft");
  await reload(page);
  assert.deepEqual(await texts(page, ".when"), ["Decision 100 of 101 · after 1min 39s"]);
  save("expect choice flee");
  await written("`wander`");
  await reload(page);
  assert.deepEqual(await texts(page, ".failed-here, .choice strong"), [...HERE, "wander"]);
  assert.deepEqual(problems, []);
});

test("a window beside a decision has the value that the decision saw", async () => {
  const { page } = await open(`
action sleep, work
archetype Baker {
  window night { from 22:00, to 06:00 }
  motive sleep { factor night, term 10 }
  decide best { sleep, fallback work }
}
test "an evening" { set time = 21:30, spawn Baker, run 40min, wait 23h }`);
  assert.deepEqual(await texts(page, ".when"), ["Decision 1801 of 2400 · day 0, 22:00"]);
  assert.deepEqual(await valuesOf(page, "night"), ["1", "1"]);
  await press(page, "ArrowLeft");
  assert.deepEqual(await texts(page, ".when"), ["Decision 1800 of 2400 · day 0, 21:59:59"]);
  assert.deepEqual(await valuesOf(page, "night"), ["0", "0"]);
});

test("figures are rounded once, and another entry's scores aren't guessed", async () => {
  const { page } = await open(
    `
action rest, hum
archetype Cat {
  tank calm { start 12.344999 }
  motive rest { term calm, term 0.004, term 1.004, factor 2 }
  motive hum { term 5 }
  decide best { rest }
  decide best voice { hum }
}
test "t" { spawn Cat, decide in voice, wait 1s, expect choice hum }`,
    { status: 1 },
  );
  assert.deepEqual(await valuesOf(page, "calm"), ["12.34"]);
  // The rounded terms would add up to 13.34.
  const sums = await texts(page, ".chosen .sums .value");
  assert.deepEqual(sums, ["12.34", "0.004", "1", "13.35", "2", "26.71"]);
  assert.equal((await valuesOf(page, "hum")).at(-1), "");
});

test("the candidate that got furthest is shown, and the rest are counted by reason", async () => {
  const beds = [1, 2, 3, 4, 5, 6].map((id) => `| ${id} | bed | false |`);
  const source = `
enum Kind { bed, bench }
sense objects { kind: Kind, taken: bool }
action work(objects), idle
archetype Joiner {
  motive work for o in objects { when o.kind == bench, when not o.taken }
  decide best { work, fallback idle }
}
test "t" {
  spawn Joiner
  see objects {
    | id | kind | taken |
    ${beds.join("\n")}
    | 7 | bench | true |
  }
  expect choice work
}`;
  const { page } = await open(source, { status: 1 });
  const shown = await texts(page, ".candidate:not(.chosen) summary");
  assert.match(shown.join(), /work\(7\) – not o.taken is false/);
  const rest = beds.length + 1 - shown.length;
  assert.deepEqual(await texts(page, ".others"), [
    `and ${rest} more`,
    `${rest} of work: o.kind == bench is false`,
  ]);
});

/** The names that are cut off, stick out of their card, or take over three lines. @param {Page} page */
function illegible(page) {
  return page.$$eval(".name, code, .place, text", (names) => {
    const isBad = (/** @type {Element} */ name) => {
      const box = name.getBoundingClientRect();
      const frame = (name.closest(".label, .card") ?? document.body).getBoundingClientRect();
      const isOutside = box.left < frame.left - 1 || box.right > frame.right + 1;
      return name.checkVisibility() && box.width > 0 && (isOutside || box.height > 60);
    };
    const { scrollWidth, clientWidth } = document.documentElement;
    const bad = names.filter(isBad).map((name) => name.textContent);
    return scrollWidth > clientWidth ? [...bad, "the page scrolls sideways"] : bad;
  });
}

test("40-letter names with one prefix, and 20 tanks, are legible at 1280×720", async () => {
  /** @param {string} prefix @param {number} count */
  const names = (prefix, count) =>
    Array.from({ length: count }, (_, index) => `${prefix}_${index + 10}`);
  const tanks = names("suspicion_of_the_stranger_at_the_gate", 20);
  const motives = names("investigate_the_suspicious_loud_noise", 3);
  const source = `
action ${motives.join(", ")}
archetype TheNightWatchmanOfTheNorthernCityGateway {
  ${tanks.map((tank, index) => `tank ${tank} { start ${index + 40}, leak 1 per s }`).join("\n")}
  ${motives.map((it, index) => `motive ${it} { weights { ${tanks[index]}: 1, ${tanks[9]}: 0.5 }, factor 1.5 }`).join("\n")}
  decide best { ${motives.join(", ")} }
}
test "t" { spawn TheNightWatchmanOfTheNorthernCityGateway, run 10s }`;
  const file = "the_night_watchman_of_the_northern_gate.npc";
  const { page } = await open(source, { file });
  assert.deepEqual(await illegible(page), []);
  const labels = await texts(page, ".timeline .label");
  assert.deepEqual(
    labels.filter((label) => tanks.includes(label)),
    tanks,
  );
  assert((await boxOf(page, ".head .chart")).width > 500);
  const swept = await open(source, {
    file,
    words: ["sweep", ...tanks.slice(0, 2), "--steps", "10"],
  });
  assert.deepEqual(await illegible(swept.page), []);
});

/** One second of a game. @param {number[]} agents */
function frame(...agents) {
  const calls = agents.flatMap((agent) => [
    ...[1, 2, 3, 4].map((value) => ({ call: "set", agent, name: "distance", value })),
    { call: "decide", agent },
  ]);
  return [...calls, { call: "advance", seconds: 1 }];
}

test("a key has one tab, with its deaths and loads marked and events listed first", async () => {
  const born = { call: "spawn", agent: 7, archetype: "Wolf" };
  const recording = record(WOLF, [
    born,
    { call: "emit", agent: 7, event: "bitten" },
    ...frame(7),
    ...frame(7),
    { call: "save", path: "afraid.ron" },
    { call: "despawn", agent: 7 },
    { call: "advance", seconds: 4 },
    born,
    ...frame(7),
    { call: "load", path: "afraid.ron" },
    { call: "advance", seconds: 1 },
  ]);
  const { page, problems } = await open(WOLF, { words: ["replay", recording] });
  assert.deepEqual(await texts(page, "nav, .remark"), []);
  assert.deepEqual(await texts(page, ".never code"), ["growl", "silent"]);
  // The load brings back the flight. The time away is nobody's.
  const shares = (await texts(page, ".actions tbody tr")).map((row) => row.split(" "));
  assert.deepEqual(
    shares.map((row) => `${row[0]} ${row.at(-1)}`),
    ["flee 75%", "wander 25%"],
  );
  assert.deepEqual(await texts(page, ".row.life"), ["despawn ×1", "load ×1", "spawn ×1"]);
  assert((await texts(page, ".strip text")).includes("despawned"));
  await clickRow(page, "main", 1.5 / 8);
  assert.deepEqual((await texts(page, ".history li")).slice(0, 2), [
    "emit bitten 1s ago",
    "set distance = 4 just now",
  ]);
  await clickRow(page, "main", 6.5 / 8);
  assert.deepEqual(await texts(page, ".history li:not(.input)"), ["spawn Wolf just now"]);
  assert.deepEqual(problems, []);
});

test("a replay says which agents and how much of its start it lacks", async () => {
  const keys = Array.from({ length: 18 }, (_, index) => index + 1);
  const spawns = keys.map((agent) => ({ call: "spawn", agent, archetype: "Wolf" }));
  const recording = record(WOLF, [...spawns, ...frame(...keys), ...frame(...keys)]);
  // As a buffered recorder writes it, once it has dropped its oldest calls.
  const path = join(folder, recording);
  writeFileSync(path, readFileSync(path, "utf8").replace("}", ',"elapsed":90}'));
  const { page } = await open(WOLF, { words: ["replay", recording] });
  const [start = "", agents = ""] = await texts(page, ".remark");
  assert.match(start, /lacks the game's first 1min 30s/);
  assert.match(agents, /leaves out 2 agents: 17, 18\. --agent KEY/);
  await clickRow(page, "main", 0.25);
  await pressButton(page, "Wolf 16");
  assert.deepEqual(await texts(page, ".when"), ["Decision 1 of 2 · after 1min 30s"]);
});

test("a sweep's page has every stretch that the terminal prints, in the same words", async () => {
  const source = `
input noise: 0..100 = 0
action sleep, stir, look, bolt
archetype Hare {
  motive sleep { when noise <= 48.2 }
  motive stir { when noise < 48.3 }
  motive look { when noise < 70 }
  decide first { sleep, stir, look, bolt }
}
test "t" { spawn Hare, decide }`;
  const { page, printed, problems } = await open(source, { words: ["sweep", "noise"] });
  const expected = [
    "sleep from noise 0",
    "stir above noise 48.2",
    "look from noise 48.3",
    "bolt from noise 70",
  ];
  assert.deepEqual(printed.replace(/ +/g, " ").match(/\w+ (from|above) noise .*/g), expected);
  assert.deepEqual(await texts(page, ".flips li"), expected);
  assert.deepEqual(await texts(page, ".threshold"), ["above 48.2", "from 48.3", "from 70"]);
  const sliver = await boxOf(page, '.region.short[data-name="stir"]');
  assert(sliver.width >= 4);
  await pressButton(page, "from noise 70");
  await page.mouse.click(Math.round(sliver.x + 2), Math.round(sliver.y + 10));
  assert.deepEqual(await texts(page, ".when, .choice strong, .caveat"), ["noise = 48.25", "stir"]);
  await reload(page);
  await press(page, "ArrowLeft");
  assert.deepEqual(await texts(page, ".when, .choice strong"), ["noise = 48", "sleep"]);
  assert.deepEqual(problems, []);
});
