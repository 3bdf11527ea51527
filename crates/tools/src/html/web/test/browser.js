// Writes a report with the real command, and opens it in a headless browser.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

/** @import { KeyInput, Page } from "puppeteer-core" */

const { TEMPERAMENT, PAGE_BROWSER } = process.env;
assert(TEMPERAMENT, "set TEMPERAMENT to the path of the command");
assert(PAGE_BROWSER, "set PAGE_BROWSER to the path of Chromium or Firefox");
export const command = TEMPERAMENT;
export const folder = mkdtempSync(join(tmpdir(), "temperament-page-"));
const chromiumFlags = [
  "--disable-gpu",
  "--disable-lcd-text",
  "--disable-quic",
  "--disable-component-update",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];
const browser = await puppeteer.launch({
  executablePath: PAGE_BROWSER,
  defaultViewport: { width: 1280, height: 720 },
  ...(/firefox/i.test(PAGE_BROWSER) ? { browser: "firefox" } : { args: chromiumFlags }),
});
let reports = 0;

export async function close() {
  await browser.close();
  rmSync(folder, { recursive: true });
}

/**
 * @param {string} source The text of the file, which the command is given after its first word.
 * @param {{ words?: string[], status?: number, file?: string, isDark?: boolean }} options
 */
export async function open(source, { words = ["run"], status = 0, file = "a.npc", isDark } = {}) {
  const report = `${reports++}.html`;
  writeFileSync(join(folder, file), source);
  const line = [...words.slice(0, 1), file, ...words.slice(1), "--html", report];
  const ran = spawnSync(command, line, { cwd: folder, encoding: "utf8" });
  assert.equal(ran.status, status, ran.stdout + ran.stderr);
  const { size } = statSync(join(folder, report));
  return { ...(await visit(report, isDark)), bytes: size, printed: ran.stdout };
}

/** @param {string} report A file in the folder, or the inspector's address. */
export async function visit(report, isDark = false) {
  const page = await browser.newPage();
  if (isDark) await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  /** Errors, dialogs and requests: a page should have none. @type {string[]} */
  const problems = [];
  const address = report.startsWith("http:") ? report : pathToFileURL(join(folder, report)).href;
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => problems.push(message.text()));
  page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    const isOwn = [address, "data:"].some((start) => request.url().startsWith(start));
    if (!isOwn) problems.push(request.url());
  });
  await page.goto(address);
  await settle(page);
  assert.deepEqual(problems, []);
  return { page, problems };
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
function settle(page) {
  return page.evaluate(() => {
    return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  });
}

/** A busy page writes its address up to a second late. @param {Page} page */
export async function reload(page) {
  await page.evaluate(() => new Promise((done) => setTimeout(done, 1000)));
  await page.reload();
  await settle(page);
}

/** With each run of white space as one space. @param {Page} page @param {string} selector */
export async function texts(page, selector) {
  const all = await page.$$eval(selector, (found) =>
    // biome-ignore lint/performance/useDomNodeTextContent: it must be what a reader sees.
    found.map((it) => (it instanceof HTMLElement ? it.innerText : it.textContent)),
  );
  return all.map((text) => text.replace(/\s+/g, " ").trim());
}

/** @param {Page} page @param {KeyInput | `Shift+${KeyInput}`} keys */
export async function press(page, keys) {
  const key = /** @type {KeyInput} */ (keys.replace("Shift+", ""));
  if (key !== keys) await page.keyboard.down("Shift");
  await page.keyboard.press(key);
  if (key !== keys) await page.keyboard.up("Shift");
}

/** @param {Page} page @param {string} label How the button's label ends. */
export async function pressButton(page, label) {
  await page.click(`button[aria-label$="${label}"]`);
  await settle(page);
}

/** Of the first such element, once it is in view. @param {Page} page @param {string} selector */
export function boxOf(page, selector) {
  return page.$eval(selector, (element) => {
    element.scrollIntoView({ block: "center" });
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x, y, width, height };
  });
}

/** Where a share of the axis is, in a row of the timeline. @param {Page} page @param {string} name @param {number} share */
export async function spot(page, name, share) {
  const box = await boxOf(page, `.timeline .row[data-name="${name}"] .chart`);
  const margin = 6;
  const x = box.x + margin + share * (box.width - 2 * margin);
  return /** @type {const} */ ([Math.round(x), Math.round(box.y + box.height / 2)]);
}

/** @param {Page} page @param {string} name @param {number} share */
export async function clickRow(page, name, share) {
  await page.mouse.click(...(await spot(page, name, share)));
}
