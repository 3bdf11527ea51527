import assert from "node:assert/strict";
import { test } from "node:test";
import { describe, testsIn } from "../src/results";

test("tests are found under any line ends, but not in comments", () => {
  const text = '// test "no"\r\ntest "one" {\r}\n  test "two" over 5 seeds {';
  assert.deepEqual(testsIn(text), [
    { name: "one", line: 1 },
    { name: "two", line: 3 },
  ]);
});

test("a failure's first line has its values", () => {
  const values = [{ text: "fear", value: "70" }];
  const failure = { file: "a.npc", line: 1, column: 1, message: "the sides differ", values };
  assert.equal(describe({ ...failure, explanation: "why" }), "the sides differ; fear is 70\n\nwhy");
});
