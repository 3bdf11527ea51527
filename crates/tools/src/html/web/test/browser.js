// Writes a report with the real command, and opens it in headless Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

const { TEMPERAMENT, CHROMIUM } = process.env;
assert(TEMPERAMENT && CHROMIUM, "set TEMPERAMENT and CHROMIUM to the paths of those programs");
const command = TEMPERAMENT;
const folder = mkdtempSync(join(tmpdir(), "temperament-page-"));
const browser = await chromium.launch({
  executablePath: CHROMIUM,
  args: [
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-quic",
    "--disable-background-networking",
  ],
});
let reports = 0;

export async function close() {
  await browser.close();
  rmSync(folder, { recursive: true });
}

/**
 * @param {string} source The text of the file, which the command is given after its first word.
 * @param {{ words?: string[], status?: number, file?: string } & BrowserContextOptions} options
 */
export async function open(source, { words = ["run"], status = 0, file = "a.npc", ...rest } = {}) {
  const report = join(folder, `${reports++}.html`);
  writeFileSync(join(folder, file), source);
  const line = [...words.slice(0, 1), file, ...words.slice(1), "--html", report];
  const ran = spawnSync(command, line, { cwd: folder, encoding: "utf8" });
  assert.equal(ran.status, status, ran.stdout + ran.stderr);

  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...rest });
  /** Errors, dialogs and requests: a page should have none. @type {string[]} */
  const mishaps = [];
  page.on("pageerror", (error) => mishaps.push(String(error.stack)));
  page.on("console", (message) => mishaps.push(message.text()));
  page.on("dialog", (dialog) => mishaps.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  const address = pathToFileURL(report).href;
  page.on("request", (request) => request.url().startsWith(address) || mishaps.push(request.url()));
  await page.goto(address);
  await settle(page);
  assert.deepEqual(mishaps, []);
  return { page, mishaps, bytes: statSync(report).size };
}

/** Records `calls` with `drive`, and gives the file. @param {string} source @param {object[]} calls */
export function record(source, calls) {
  writeFileSync(join(folder, "a.npc"), source);
  const input = calls.map((call) => `${JSON.stringify(call)}\n`).join("");
  const line = ["drive", "a.npc", "--record", "game.jsonl"];
  const ran = spawnSync(command, line, { cwd: folder, input, encoding: "utf8" });
  assert(ran.status === 0 && !ran.stdout.includes('"ok":false'), ran.stdout + ran.stderr);
  return "game.jsonl";
}

/** Charts are drawn once they have a width. @param {Page} page */
export function settle(page) {
  return page.evaluate(() => {
    return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  });
}

/** With each run of white space as one space. @param {Page} page @param {string} selector */
export async function texts(page, selector) {
  const all = await page.locator(selector).allInnerTexts();
  return all.map((text) => text.replace(/\s+/g, " ").trim());
}

/** Where a share of the axis is, in a row of the timeline. @param {Page} page @param {string} name @param {number} share */
export async function spot(page, name, share) {
  const chart = page.locator(`.timeline .row[data-name="${name}"] .chart`).first();
  await chart.scrollIntoViewIfNeeded();
  const box = await chart.boundingBox();
  assert(box);
  const margin = 6;
  return /** @type {const} */ ([
    box.x + margin + share * (box.width - 2 * margin),
    box.y + box.height / 2,
  ]);
}
