// A designer's session with the inspector, against the real arena.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { close, command, folder, press, pressButton, texts, visit } from "./browser.js";
import { follow, freeze, send, shows, startGame, startInspector, stopAll } from "./live.js";

after(async () => {
  await stopAll();
  await close();
});

const WOLF = "6";
/** @param {string} file */
const read = (file) => readFileSync(join(folder, file), "utf8");
/** @param {...string} words */
const run = (...words) => spawnSync(command, words, { cwd: folder, encoding: "utf8" });

let game = await startGame("arena", "--record", "game.jsonl");
await sleep(1000);
const address = await startInspector();
const { page, problems } = await visit(address);
/** What the Why panel said of a moment in the past. */
const scrubbed = { at: "", choice: "", score: "" };

test("it attaches mid-game, and lists, finds and sorts the crowd", async () => {
  await shows(page, ".crowd h2", "12 agents");
  assert((await texts(page, ".shares .value")).length > 1);
  await page.type(".crowd input", "zombie");
  await page.waitForFunction(() => document.querySelectorAll(".crowd tbody tr").length === 4);
  await pressButton(page, "Sort by agent");
  await pressButton(page, "Sort by agent");
  await shows(page, ".crowd tbody tr:first-child", "^zombie 9");
  await page.click(".crowd input", { count: 3 });
  await page.keyboard.press("Backspace");
});

test("it follows a creature, and scrubs back while the game goes on", async () => {
  await follow(page, WOLF);
  await shows(page, ".why .when", /Decision \d\d/);
  await page.evaluate(
    () => document.activeElement instanceof HTMLElement && document.activeElement.blur(),
  );
  for (let step = 0; step < 5; step++) await press(page, "ArrowLeft");
  const [when = ""] = await texts(page, ".why .when");
  const logged = game.output.text.length;
  while (game.output.text.length === logged) await sleep(200);
  await sleep(1000);
  assert.deepEqual(await texts(page, ".why .when"), [when]);
  [scrubbed.choice = "", scrubbed.score = ""] = await texts(
    page,
    ".why .choice > strong, .why .choice > .score",
  );
  scrubbed.at = when.match(/after ([^·]*)/)?.[1]?.trim() ?? when;
  await pressButton(page, "Keep up with the game");
});

test("a second page, killed while it watches, harms nothing", async () => {
  const second = await visit(address);
  await follow(second.page, "9");
  await second.page.close();
  await page.bringToFront();
  await shows(page, ".crowd tr.followed", "zombie 9");
});

test("it pauses on `flee`", async () => {
  await follow(page, "1");
  await page.select('select[aria-label="pause on"]', "flee");
  const isPaused = async () =>
    (await texts(page, "header .badge"))[0]?.includes("agent 1 took flee");
  for (let tries = 0; tries < 200 && !(await isPaused()); tries++) {
    await send(page, "set", "flee", tries % 4 < 2 ? "0" : "100");
    await sleep(500);
  }
  assert(await isPaused());
  await shows(page, ".why .choice", "flee");
  const logged = game.output.text;
  await sleep(1000);
  assert.equal(game.output.text, logged);
  await page.select('select[aria-label="pause on"]', "");
});

test("a number that is changed reaches the file and the game, and can be undone", async () => {
  await freeze(page);
  await page.click(".why .sums .place");
  const [file = ""] = await page
    .waitForSelector(".listing input")
    .then(() => texts(page, ".listing h2"));
  const before = read(file);
  const field = await page.$(".listing input");
  const old = (await field?.evaluate((it) => it.value)) ?? "";
  await field?.click({ count: 3 });
  await page.keyboard.type(`${old.replace(/[\d.]+/, "7")}\n`);
  await shows(page, ".toast", "reloaded");
  assert(read(file) !== before && game.output.text.includes("reloaded"));
  await pressButton(page, "Undo the last edit made here");
  while (game.output.text.split("reloaded").length < 3) await sleep(100);
  assert.equal(read(file), before);
  await pressButton(page, "Close the source");
  await pressButton(page, "Keep up with the game");
  await page.waitForSelector('.timeline .row[data-name="reload"]');
});

test('"it should have" becomes a passing test', async () => {
  await pressButton(page, "Pause or resume the game");
  const pick = 'button[aria-label="It should have chosen restock"]';
  // The battle goes on, so it may take a few tries to catch it calm, and just under the floor.
  for (let tries = 0; ; tries++) {
    for (const tank of ["flee", "hunt", "attack", "stealth"]) await send(page, "set", tank, "0");
    await send(page, "set", "restock", "19");
    await sleep(1500);
    await freeze(page);
    const [row = ""] = await texts(page, 'details[data-loser="restock"]');
    const isCalm = (await texts(page, ".why .choice .path"))[0]?.startsWith("ajr");
    if (isCalm && /^restock 1\d.*not above the floor/.test(row)) break;
    assert(tries < 100, row);
    await pressButton(page, "Keep up with the game");
  }
  const before = run("test", "arena.npc").stdout.match(/(\d+) passed, 0 failed/)?.[1];
  await page.click(pick);
  await shows(page, ".wish", "Every test passes with this edit|No edit|error");
  assert.match((await texts(page, ".wish"))[0] ?? "", /→.*what else changes/);
  await pressButton(page, "Write the test and the edit");
  await shows(page, ".toast", "reloaded");
  assert.match(
    run("test", "arena.npc").stdout,
    new RegExp(`CautiousSoldier 1 at .* should .*${Number(before) + 1} passed, 0 failed`, "s"),
  );
});

test("it carries on after a restart, and its past was what `replay` explains", async () => {
  await game.stop();
  await shows(page, "header .badge", "waiting");
  const replayed = run(
    "replay",
    "arena.npc",
    "game.jsonl",
    "--agent",
    WOLF,
    "--at",
    scrubbed.at,
  ).stdout;
  assert(
    replayed.includes(`chooses ${scrubbed.choice}, ${scrubbed.score}`),
    replayed + JSON.stringify(scrubbed),
  );
  assert.match(replayed, /All \d+ decisions match/);
  game = await startGame("arena");
  await shows(page, "header .badge", "attached");
  await shows(page, ".why .when", /Decision \d of/);
  assert.deepEqual(problems, []);
});

test("the same page shows a recording", async () => {
  await game.stop();
  const recorded = await visit(await startInspector("arena.npc", "game.jsonl"));
  await shows(recorded.page, "header .badge", "a recording");
  await follow(recorded.page, WOLF);
  assert.deepEqual(recorded.problems, []);
});
