// Runs the real arena on a copy of its files, and `temperament inspect` beside it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { command, folder } from "./browser.js";

/** @import { Page } from "puppeteer-core" */

const env = { ...process.env, TEMPERAMENT_GAMES: join(folder, "games") };
cpSync(fileURLToPath(new URL("../../../../../../behaviors", import.meta.url)), folder, {
  recursive: true,
});
/** @type {Set<() => Promise<unknown>>} */
const running = new Set();

/** @param {string} program @param {string[]} words */
function start(program, words) {
  const child = spawn(program, words, { cwd: folder, env, stdio: ["ignore", "pipe", "ignore"] });
  const [output, ended] = [{ text: "" }, once(child, "exit")];
  child.stdout.on("data", (more) => {
    output.text += more;
  });
  const stop = () => {
    child.kill();
    return ended;
  };
  running.add(stop);
  return { output, stop, started: once(child.stdout, "data") };
}

export function stopAll() {
  return Promise.all([...running].map((stop) => stop()));
}

/** @param {string} name @param {...string} words */
export async function startGame(name, ...words) {
  const game = start(join(dirname(command), name), [
    "--inspect",
    "--behavior",
    `${name}.npc`,
    ...words,
  ]);
  await game.started;
  return game;
}

/** Gives the page's address. @param {...string} words */
export async function startInspector(...words) {
  const inspector = start(command, ["inspect", "--no-open", ...words]);
  await inspector.started;
  return inspector.output.text.trim();
}

/** @param {Page} page @param {string} selector @param {string | RegExp} pattern */
export function shows(page, selector, pattern) {
  return page.waitForFunction(
    (within, source) =>
      [...document.querySelectorAll(within)].some((it) =>
        new RegExp(source).test(it.textContent ?? ""),
      ),
    { timeout: 120_000, polling: 100 },
    selector,
    typeof pattern === "string" ? pattern : pattern.source,
  );
}

/** @param {Page} page @param {string} key */
export async function follow(page, key) {
  await (await page.waitForSelector(`.crowd tr[data-key="${key}"]`))?.click();
  await shows(page, ".agent-bar h2", `${key}$`);
  await shows(page, ".why .when", "Decision");
}

/** Stops the page's refreshing, as any touch does. @param {Page} page */
export async function freeze(page) {
  await page.click('button[aria-label="Keep up with the game"][aria-pressed="true"]');
}

/** @param {Page} page @param {string} verb @param {string} name @param {string} value */
export async function send(page, verb, name, value) {
  await page.select(`select[aria-label="${verb}"]`, name);
  await page.click(`input[aria-label^="${verb}:"]`, { count: 3 });
  await page.keyboard.type(`${value}\n`);
}
