import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { resolveCommand } from "../src/command";

test("the setting is a name, or a path from the workspace or from home", () => {
  const command = (setting: string): string => resolveCommand(setting, "/game", resolve("/me"));
  assert.equal(command(""), "temperament");
  assert.equal(command("temperament-dev"), "temperament-dev");
  assert.equal(command("tools/temperament"), resolve("/game/tools/temperament"));
  assert.equal(command("~/bin/temperament"), resolve("/me/bin/temperament"));
  assert.equal(command("/opt/temperament"), resolve("/opt/temperament"));
});
