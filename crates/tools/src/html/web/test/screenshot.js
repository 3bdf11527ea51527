// Takes the manual's pictures: `node test/screenshot.js FOLDER`. They are stored with 256 colours.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { clickRow, close, open, visit } from "./browser.js";
import { follow, freeze, shows, startGame, startInspector, stopAll } from "./live.js";

/** @param {import("puppeteer-core").Page} page @param {string} name */
async function shoot(page, name) {
  await page.mouse.move(0, 0);
  await page.evaluate(() => scrollTo(0, 0));
  await page.screenshot({ path: join(process.argv[2] ?? ".", name) });
}

const source = readFileSync(new URL("smith.npc", import.meta.url), "utf8");
const report = await open(source, { file: "smith.npc" });
await report.page.setViewport({ width: 1280, height: 1040 });
await clickRow(report.page, "wolf_howls", 35 / 72);
await report.page.click(".candidate:nth-of-type(2) summary");
await shoot(report.page, "report.png");

await startGame("village");
const { page } = await visit(await startInspector());
await follow(page, "3");
await sleep(45_000);
await freeze(page);
await shoot(page, "inspector.png");
await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
await page.click(".why .sums .place");
await page.click(
  'button[aria-label="It should have chosen stroll"], button[aria-label^="It should have chosen work"]',
);
await shows(page, ".wish", "trial|passes");
await shoot(page, "inspector-wish.png");
await stopAll();
await close();
