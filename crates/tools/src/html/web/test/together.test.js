// Item levels, messages, claims, jobs and a short day.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { clickRow, close, open, press, pressButton, record, spot, texts } from "./browser.js";

/** @import { Page } from "puppeteer-core" */

after(close);

const COLONY = readFileSync(new URL("colony.npc", import.meta.url), "utf8");

/** @param {Page} page @param {string} name @param {number} share */
async function tooltip(page, name, share) {
  await page.mouse.move(...(await spot(page, name, share)));
  return (await texts(page, ".tooltip")).join();
}

test("a job shows each stage, and why it ended", async () => {
  const { page, problems } = await open(COLONY);
  await pressButton(page, "Colonist 1");
  assert.match(
    await tooltip(page, "job sleep", 2 / 60),
    /1 of 2: walk\(7\) for 5s the game finished it/,
  );
  // From 70 + 5 × 0.4, it drains by 2 a second until it is below 21.
  assert.match(
    await tooltip(page, "job sleep", 20 / 60),
    /2 of 2: lie_down for 26s its until came true/,
  );
  await clickRow(page, "job sleep", 20 / 60);
  assert.deepEqual(await texts(page, ".stage"), ["job sleep, stage 2 of 2"]);
  await press(page, "Shift+ArrowRight");
  assert.deepEqual(await texts(page, ".stage"), ["lie_down of sleep is over: its until came true"]);
  assert.deepEqual(await texts(page, ".stages tr"), [
    "Stage The game finished it Its until came true",
    "walk 1 –",
    "lie_down – 1",
  ]);
  await pressButton(page, "Colonist 2");
  assert.match(await tooltip(page, "job sleep", 4 / 60), /walk\(8\) for 10s it timed out/);
  assert.deepEqual(problems, []);
});

test("a claim leads to the agent that has it, and a message is marked at both ends", async () => {
  const { page, problems } = await open(COLONY);
  await pressButton(page, "Colonist 3");
  await clickRow(page, "choice", 0);
  assert.deepEqual(await texts(page, ".verdict button"), ["ann 1 ›", "bob 2 ›"]);
  assert(
    (await texts(page, ".level")).includes("people(1).opinion -40 -40 insulted by 1, just now"),
  );
  assert.match(await tooltip(page, "sent insulted", 2 / 60), /send insulted 25 to 1/);
  await pressButton(page, "Show agent ann 1 at this moment");
  assert.deepEqual(await texts(page, ".choice strong"), ["walk(7)"]);
  assert.match(await tooltip(page, "received insulted", 2 / 60), /receive insulted 25 from 3/);

  await page.focus("[role=slider]");
  await press(page, "End");
  const level = (-0.4 * 25 * 0.5 ** (57 / 100)).toFixed(2);
  assert.deepEqual(await texts(page, '.row[data-name="people(3).opinion"] .value'), [level]);
  // 59 seconds are 5.9 game hours.
  assert.match((await texts(page, ".when")).join(), /after 59s · day 0, 05:54/);
  assert((await texts(page, ".head .tick")).includes("03:00"));
  assert.deepEqual(problems, []);
});

test("a replay shows the strongest of many levels, an interruption and a forgotten target", async () => {
  const agent = 1;
  const large = "18446744073709551615";
  const step = [
    { call: "decide", agent },
    { call: "advance", seconds: 2 },
  ];
  const insults = [1, 2, 3, 4, 5, 6, 7, 8].map((by) => {
    return { call: "emit", agent, event: "insulted", amount: by * 5, by };
  });
  const recording = record(COLONY, [
    { call: "spawn", agent, archetype: "Colonist" },
    { call: "see", agent, sense: "beds", items: [{ id: 7 }] },
    ...insults,
    { call: "set", agent, name: "opinion", item: large, value: 90 },
    ...step,
    { call: "set", agent, name: "danger", value: true },
    ...step,
    { call: "set", agent, name: "danger", value: false },
    ...step,
    { call: "forget", sense: "beds", item: 7 },
    { call: "advance", seconds: 2 },
  ]);
  const { page, problems } = await open(COLONY, { words: ["replay", recording] });
  const items = [large, 8, 7, 6, 5, 4].map((id) => `people(${id})`);
  assert.deepEqual(await texts(page, '.row[data-name$=".opinion"] .label'), items);
  assert.match((await texts(page, ".timeline")).join(), /the 6 strongest of 9/);
  assert.match(await tooltip(page, "job sleep", 1 / 8), /interrupted by flee/);
  assert.match(await tooltip(page, "job sleep", 5 / 8), /for 2s its target was forgotten/);
  assert.doesNotMatch(await tooltip(page, "choice", 7 / 8), /walk/);
  assert.deepEqual(problems, []);
});
