// The page of `temperament run`, used as a designer would use it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  clickRow,
  close,
  open,
  press,
  pressButton,
  record,
  reload,
  spot,
  texts,
} from "./browser.js";

after(close);

const WOLF = `
event bitten
action flee, wander, howl, growl, whine

archetype Wolf {
  tank fear { leak 1 per s }
  tank hunger { start 50, fill 1 per s }
  window night { from 20:00, to 06:00 }
  rain {
    | event  | fear |
    | bitten |  70% |
  }
  motive flee { when fear > 50, factor panic = 2, term fear }
  motive howl { factor 1 - night }
  motive wander { term 10 }
  decide best { flee, howl, wander }
  motive whine { when fear > 0 }
  decide first voice { whine, growl }
}
`;

/** It flees from 40s, when fear is 70, until 60s, when fear is 50. */
const BITE = "spawn Wolf, run 40s, emit bitten, run 60s";

test("a click explains the decision in force, and the keys walk on from it", async () => {
  const { page, problems } = await open(`${WOLF}test "a bite" { ${BITE} }`);
  await clickRow(page, "main", 0.455);
  assert.deepEqual(await texts(page, ".when"), [
    "Decision 46 of 100 · after 45s · day 0, 00:00:45",
  ]);
  assert.deepEqual(await texts(page, ".choice"), ["flee score 130"]);
  assert.deepEqual(await texts(page, ".chosen .sums tr"), [
    "65 fear a.npc:13:56",
    "× 2 panic a.npc:13:48",
    "= 130 flee",
  ]);
  assert.match((await texts(page, ".candidate:not(.chosen)")).join(), /120 behind flee.*is 0/);
  assert.deepEqual(await texts(page, ".level"), ["fear 65 +70 bitten, 5s ago", "hunger 95"]);
  assert.deepEqual(await texts(page, '.row[data-name="fear"] .value'), ["65"]);
  assert.deepEqual(await texts(page, ".caveat, .kept"), []);

  await press(page, "ArrowRight");
  assert.deepEqual(await texts(page, ".choice"), ["flee score 128"]);
  await press(page, "Shift+ArrowRight");
  assert.match((await texts(page, ".why")).join(), /after 1min .*fear > 50 is false: fear = 50/);
  await reload(page);
  assert.match((await texts(page, ".when")).join(), /^Decision 61 /);
  await page.focus("[role=slider]");
  await press(page, "Home");
  assert.match((await texts(page, ".when")).join(), /^Decision 1 /);

  await clickRow(page, "whine", 0.705);
  assert.match((await texts(page, ".why")).join(), /after 1min 10s .* whine .* first voice/);
  assert.deepEqual(problems, []);
});

test("the summary is exact, and the windows have their own axis", async () => {
  const { page } = await open(`${WOLF}test "a bite" { ${BITE} }`);
  assert.deepEqual((await texts(page, ".actions tbody tr")).slice(0, 2), [
    "wander 2 40s 1min 20s 80% 80%",
    "flee 1 20s 20s 20% 20%",
  ]);
  assert((await texts(page, ".stat")).includes("1.8 switches a minute"));
  assert.match((await texts(page, ".never li")).join(), /^howl a.npc:14:\d+$/);
  assert.deepEqual(await texts(page, ".tanks tbody tr"), [
    "fear 0 70 100 0s 0%",
    "hunger 50 100 100 50s 50%",
  ]);
  const ticks = await texts(page, ".dial .tick");
  assert.deepEqual([ticks[0], ticks.at(-1)], ["00:00", "24:00"]);
  assert.deepEqual(await texts(page, '.dial .row[data-name="night"] .value'), ["1"]);
});

test("dragging zooms in, and 0 shows everything again", async () => {
  const { page } = await open(`${WOLF}test "a bite" { ${BITE} }`);
  const ticks = () => texts(page, ".head .tick");
  const all = await ticks();
  await page.mouse.move(...(await spot(page, "fear", 0.395)));
  await page.mouse.down();
  await page.mouse.move(...(await spot(page, "fear", 0.455)));
  await page.mouse.up();
  assert.deepEqual(
    (await ticks()).filter((tick) => !tick.includes(".")),
    ["40s", "41s", "42s", "43s", "44s", "45s"],
  );
  await press(page, "0");
  assert.deepEqual(await ticks(), all);
});

test("anybody's text stays text", async () => {
  const name = "</script></title><!--<script><img src=x onerror=alert(1)> & $& {data}";
  const source = `${WOLF}test "${name}" { spawn Wolf, decide, expect 1 <fear }`;
  const { page, problems } = await open(source, { status: 1, file: "<b>&amp;.npc" });
  assert.deepEqual(await texts(page, "h1"), [name]);
  assert.equal(await page.title(), `${name} · Temperament`);
  assert.match((await texts(page, ".notice.bad")).join(), /expect 1 <fear.*<b>&amp;\.npc/);
  assert.deepEqual(await texts(page, ".badge"), ["✗ failed"]);
  assert.deepEqual(await texts(page, ".choice"), ["wander score 10"]);
  assert.deepEqual(await page.$$("img"), []);
  assert.deepEqual(problems, []);
});

test("each agent has a tab, and choices that take no time are spread out by decision", async () => {
  const script = "spawn Wolf, decide, emit bitten, decide, spawn Wolf, spawn Wolf, wait 1s";
  const { page, problems } = await open(`${WOLF}test "a pack" { ${script} }`);
  assert.deepEqual(await texts(page, ".head .tick"), ["#1", "#2"]);
  await clickRow(page, "main", 0.4);
  assert.deepEqual(await texts(page, ".choice"), ["wander score 10"]);
  await clickRow(page, "main", 0.6);
  assert.deepEqual(await texts(page, ".choice"), ["flee score 140"]);
  for (const name of ["Wolf 2", "Wolf 3"]) {
    await pressButton(page, name);
    assert.deepEqual(await texts(page, ".why"), ["Why This agent made no decision."]);
  }
  assert.deepEqual(problems, []);
});

test("a replay shows each agent over its own life", async () => {
  /** @param {number[]} agents */
  const second = (...agents) => [
    ...agents.map((agent) => ({ call: "decide", agent })),
    { call: "advance", seconds: 1 },
  ];
  const recording = record(WOLF, [
    { call: "spawn", agent: 7, archetype: "Wolf" },
    ...second(7),
    { call: "spawn", agent: 9, archetype: "Wolf" },
    ...second(7, 9),
    { call: "emit", agent: 9, event: "bitten" },
    ...second(7, 9),
    { call: "despawn", agent: 9 },
    ...second(7),
  ]);
  const { page, problems } = await open(WOLF, { words: ["replay", recording] });
  assert.deepEqual(await texts(page, ".actions tbody tr"), ["wander 1 4s 4s 100% 100%"]);
  await pressButton(page, "Wolf 9");
  await clickRow(page, "bitten", 0.5);
  assert.match((await texts(page, ".why")).join(), /Decision 2 of 2 · after 2s .* flee score 140/);
  assert.deepEqual(await texts(page, ".actions tbody tr"), [
    "wander 1 1s 1s 50% 50%",
    "flee 1 1s 1s 50% 50%",
  ]);
  assert.deepEqual(problems, []);
});

test("the page follows the system's theme until it is switched", async () => {
  const { page } = await open(`${WOLF}test "none" { expect true }`, { isDark: true });
  const red = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  assert((await red()) < 40);
  await pressButton(page, "light and dark");
  assert((await red()) > 220);
  assert.deepEqual(await texts(page, ".notice"), ["No agent was spawned."]);
});

test("a week with 20 tanks stays small, keeps a 30s fright, and says what it left out", async () => {
  const needs = Array.from({ length: 19 }, (_, index) => `need_${index}`);
  const source = `
event startled
action jump, ${needs.join(", ")}
archetype Busy {
  tank fright { leak 3 per s }
  rain {
    | event    | fright |
    | startled |    90% |
  }
  ${needs.map((need, index) => `tank ${need} { fill ${2 + index / 4} per h }`).join("\n")}
  ${needs.map((need) => `motive ${need} { drain ${need} by 90 per h, hold 20min }`).join("\n")}
  motive jump { when fright > 0 }
  best needs { ${needs.join(", ")} }
  decide first { jump, needs }
}
test "a week" { spawn Busy, run 100h every 30s, emit startled, run 68h every 30s }`;
  const { page, bytes, problems } = await open(source);
  assert(bytes < 6e6, `${bytes} bytes`);
  assert((await texts(page, ".actions tbody tr")).includes("jump 1 30s 30s <0.1% <0.1%"));
  await clickRow(page, "jump", 100 / 168);
  assert.deepEqual(await texts(page, ".when"), ["Decision 12001 of 20160 · day 4, 04:00"]);
  assert.deepEqual(await texts(page, '.row[data-name="fright"] .value'), ["90"]);
  assert.match((await texts(page, ".kept")).join(), /explains \d+ of the 20160 decisions/);

  // Eight halvings leave 40 minutes in view, of which the page explains only a few.
  for (let count = 0; count < 8; count++) await press(page, "+");
  await clickRow(page, "fright", 0.63);
  assert.match(
    (await texts(page, ".caveat")).join(),
    /^You pointed at day 4, 04:05.* nearest decision/,
  );
  assert.deepEqual(problems, []);
});
