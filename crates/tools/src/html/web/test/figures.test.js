// The pages of `temperament test` and `temperament sweep --outcome`.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { boxOf, close, open, pressButton, texts } from "./browser.js";

after(close);

/** After an hour, `made` is `pace` times `RATE`, whatever the other traits are. */
const MILL = `
const RATE = 10
action work
archetype Miller {
  trait pace: 0..10 = 2..8
  trait lazy: bool = chance(25%)
  tank made { range 0..1000 }
  motive work { fill made by pace * RATE per h }
  decide first { work }
}
test "</script> at the mill" over 200 seeds {
  spawn Miller
  run 1h every 1h
  expect made > 50 in 90% of cases
}
`;

/** The centre of each such element. @param {import("puppeteer-core").Page} page @param {string} selector */
function centres(page, selector) {
  return page.$$eval(selector, (found) =>
    found
      .map((it) => it.getBoundingClientRect())
      .map(({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 })),
  );
}

test("a population's page draws the spread, and the trait that drives it", async () => {
  const { page, problems, printed } = await open(MILL, { words: ["test"], status: 1 });
  assert.match((await texts(page, "header")).join(), /<\/script> at the mill.*failed/);
  const [caption = ""] = await texts(page, ".caption");
  assert(printed.includes(caption.replace("made ", "made: ")), caption);
  assert.equal((await texts(page, ".drivers button"))[0], "pace 1.00");

  // Every dot above the bound held, and the dots rise to the right.
  const bound = (await centres(page, ".xy .bound"))[1]?.y ?? 0;
  const [held, missed] = [await centres(page, "circle.held"), await centres(page, "circle.missed")];
  assert.equal(held.length + missed.length, 200);
  assert(held.every(({ y }) => y <= bound + 0.5) && missed.every(({ y }) => y >= bound - 0.5));
  assert(Math.max(...missed.map(({ x }) => x)) <= Math.min(...held.map(({ x }) => x)));
  assert(printed.includes(`held in ${held.length} of 200`));

  const [worst, seed] = await texts(page, ".worst td");
  assert(printed.includes(`worst: ${worst} in seed ${seed}:`));
  await pressButton(page, "lazy");
  assert((await texts(page, ".axis-text")).includes("true"));
  assert.deepEqual(problems, []);
});

test("an outcome's page plots the figure for each value", async () => {
  const words = ["sweep", "RATE=0..60", "lazy", "--outcome", "made", "--steps", "4"];
  const { page, problems } = await open(MILL, { words });
  assert.deepEqual(await texts(page, ".samples td:first-child"), ["0", "15", "30", "45", "60"]);
  const verdicts = await texts(page, ".samples td:last-child");
  // At 15 it holds for a pace over 3.33, which 78% have; at 30, for all.
  assert.deepEqual(verdicts, ["fails", "fails", "passes", "passes", "passes"]);

  // The median is in proportion to the constant.
  const dots = await centres(page, ".sample");
  const rises = dots.map(({ y }) => (dots[0]?.y ?? 0) - y);
  assert(
    rises.every((rise, index) => Math.abs(rise - index * (rises[1] ?? 0)) < 1 && rise >= index),
  );
  assert((await boxOf(page, ".xy .range")).height > (await boxOf(page, ".xy .middle")).height);

  await page.hover(".sample.held");
  assert.match((await texts(page, ".tooltip")).join(), /^RATE 30 least .* cases 200 test passes$/);
  await pressButton(page, "lazy true");
  assert.deepEqual(await texts(page, '[aria-pressed="true"]'), ["lazy true"]);
  assert.deepEqual(problems, []);
});
