// Takes the README's picture: `node test/screenshot.js OUT.png`. It is stored with 256 colours.

import { readFileSync } from "node:fs";
import { clickRow, close, open } from "./browser.js";

const source = readFileSync(new URL("smith.npc", import.meta.url), "utf8");
const { page } = await open(source, { file: "smith.npc" });
await page.setViewport({ width: 1280, height: 1040 });
await clickRow(page, "wolf_howls", 35 / 72);
await page.click(".candidate:nth-of-type(2) summary");
await page.mouse.move(0, 0);
await page.evaluate(() => scrollTo(0, 0));
await page.screenshot({ path: process.argv[2] });
await close();
