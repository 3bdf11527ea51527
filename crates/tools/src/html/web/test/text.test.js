// A Rust test holds the command's formatter to the same table.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { duration, figure, timeOfDay } from "../text.js";

/** @type {Record<string, [number, string][]>} */
const table = JSON.parse(readFileSync(new URL("wording.json", import.meta.url), "utf8"));

for (const [name, word] of Object.entries({
  figures: figure,
  durations: duration,
  times: timeOfDay,
})) {
  test(`${name} are worded as the command words them`, () => {
    const cases = table[name];
    assert.deepEqual(cases?.map(([value]) => [value, word(value)]) ?? [], cases);
  });
}
