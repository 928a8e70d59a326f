// Opens a report in headless Chromium, offline. SCREENSHOTS may name a folder for pictures.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const shoot = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });

/** Fails if the page fetches, logs or throws anything while `use` has it. */
export async function withReport(file, use) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  try {
    const address = pathToFileURL(file).href;
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ offline: true, permissions, viewport: { width: 1200, height: 900 } });
    const page = await context.newPage();
    const surprises = [];
    page.on("request", (request) => request.url().startsWith(address) || surprises.push(request.url()));
    page.on("console", (message) => surprises.push(message.text()));
    page.on("pageerror", (error) => surprises.push(error.message));
    page.on("dialog", (dialog) => surprises.push(dialog.message()));
    await page.goto(address);
    await use(page);
    assert.deepEqual(surprises, []);
  } finally {
    await browser.close();
  }
}

/** Nothing may pass the window's edge, or need scrolling sideways. A lane's values are in its list too. */
export async function fitsAPhone(page) {
  await page.setViewportSize({ width: 390, height: 800 });
  const cut = await page.$$eval("body *:not(.lane *, svg svg *)", (all) => {
    const isCut = (own) => {
      const { left, right } = own.getBoundingClientRect();
      return left < 0 || right > innerWidth || (getComputedStyle(own).overflowX !== "visible" && own.scrollWidth > own.clientWidth + 1);
    };
    return all.filter(isCut).map((own) => own.outerHTML.slice(0, 120));
  });
  assert.deepEqual(cut, []);
}
