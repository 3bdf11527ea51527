// Uses the extension in real VS Code, served by code-server. `grammar/vscode/try` runs it.

import assert from "node:assert/strict";
import puppeteer from "puppeteer-core";

const [address = "", screenshot] = process.argv.slice(2);
const browser = await puppeteer.launch({
  executablePath: process.env.PAGE_BROWSER,
  defaultViewport: { width: 1280, height: 720 },
  args: ["--disable-gpu", "--disable-quic", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
});
const page = await browser.newPage();
page.setDefaultTimeout(120_000);

/** @param {string} selector @param {string} words */
function shows(selector, words) {
  return page.waitForFunction(
    (within, wanted) =>
      [...document.querySelectorAll(within)].some((it) =>
        it.textContent?.replace(/\s/g, " ").includes(wanted),
      ),
    {},
    selector,
    words,
  );
}

try {
  await page.goto(address);
  await (await page.waitForSelector('.explorer-item[aria-label*="wolf.npc"]'))?.click();
  // The language server's warning, and a button beside each test.
  await page.waitForSelector(".squiggly-warning");
  await page.waitForFunction(() => document.querySelectorAll(".testing-run-glyph").length === 2);
  await (await page.$$(".testing-run-glyph"))[0]?.click();
  await page.waitForSelector(".testing-run-glyph.codicon-testing-passed-icon");
  assert.equal(await page.$(".testing-run-glyph.codicon-testing-failed-icon"), null);
  await page.click(".testing-run-glyph:not(.codicon-testing-passed-icon)");
  await page.waitForSelector(".testing-run-glyph.codicon-testing-failed-icon");
  await shows(
    ".monaco-editor .test-error-content-widget, .monaco-editor .zone-widget",
    "the sides differ (after 0s); fear is 70",
  );
  console.log("In VS Code, a test passed, and another's failure was shown in place.");
} finally {
  if (screenshot) await page.screenshot({ path: screenshot });
  await browser.close();
}
