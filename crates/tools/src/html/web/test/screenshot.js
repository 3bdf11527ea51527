// Takes the README's picture: `node test/screenshot.js OUT.png`. It is stored with 256 colours.

import { readFileSync } from "node:fs";
import { close, open, spot } from "./browser.js";

const source = readFileSync(new URL("smith.npc", import.meta.url), "utf8");
const { page } = await open(source, { file: "smith.npc", viewport: { width: 1280, height: 1040 } });
await page.mouse.click(...(await spot(page, "wolf_howls", 35 / 72)));
await page.locator(".candidate summary").nth(1).click();
await page.mouse.move(0, 0);
await page.screenshot({ path: process.argv[2] });
await close();
