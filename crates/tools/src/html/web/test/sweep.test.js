// The page of `temperament sweep`.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { boxOf, close, open, press, pressButton, texts } from "./browser.js";

after(close);

/** It attacks above bravery = health's shortfall, and below that hides unless it is under 20. */
const SOLDIER = `
input health: 0..100 = 45
action attack, hide, flee
archetype Soldier {
  trait bravery: 0..100 = 50
  motive attack { term bravery }
  motive hide { term 100 - health }
  motive flee { when bravery < 20, term 200 }
  decide best { hide, attack, flee, floor none }
}
test "</script> at bay" { spawn Soldier, decide }
`;

/** @param {import("puppeteer-core").Page} page @param {number} across @param {number} up */
async function clickMap(page, across, up) {
  const [field, edge] = [await boxOf(page, ".field"), await boxOf(page, ".border")];
  await page.mouse.click(field.x + across * field.width, edge.y + (1 - up) * edge.height);
}

test("one value: the thresholds are listed, and a click explains its cell", async () => {
  const { page, problems } = await open(SOLDIER, { words: ["sweep", "bravery"] });
  assert.deepEqual(await texts(page, ".flips li"), [
    "flee from bravery 0",
    "hide from bravery 20",
    "attack above bravery 55",
  ]);
  await clickMap(page, 0.8, 0.5);
  assert.deepEqual(await texts(page, ".when"), ["bravery = 80"]);
  assert.deepEqual(await texts(page, ".choice"), ["attack score 80"]);
  assert.deepEqual(await texts(page, '.row[data-name="hide"] .value'), ["55"]);
  await press(page, "Shift+ArrowLeft");
  assert.deepEqual(await texts(page, ".choice"), ["hide score 55"]);
  await pressButton(page, "bravery 55");
  assert.match((await texts(page, ".choice")).join(), /^attack/);
  assert.match((await texts(page, "header")).join(), /<\/script> at bay/);
  assert.deepEqual(problems, []);
});

test("two values: each region is labelled, and the thresholds follow the row", async () => {
  const { page, problems } = await open(SOLDIER, { words: ["sweep", "bravery", "health"] });
  const names = await texts(page, ".plate + text");
  assert.deepEqual(names.toSorted(), ["attack", "flee", "hide"]);
  await clickMap(page, 0.4, 0.25);
  assert.deepEqual(await texts(page, ".when"), ["bravery = 40 · health = 25"]);
  assert.deepEqual(await texts(page, ".choice"), ["hide score 75"]);
  assert.equal((await texts(page, ".flips li")).at(-1), "attack above bravery 75");
  await press(page, "Shift+ArrowUp");
  assert.deepEqual(await texts(page, ".choice"), ["attack score 40"]);
  assert.deepEqual(problems, []);
});
