// Uses a report in headless Chromium as a person would. `reports.rs` runs it on the outcome fixture.
//   node report-page.js PAGE [FOLDER_FOR_SCREENSHOTS]

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [file, screenshots] = process.argv.slice(2);
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
try {
  const address = pathToFileURL(file).href;
  const context = await browser.newContext({ offline: true, viewport: { width: 1200, height: 900 } });
  const page = await context.newPage();
  const surprises = [];
  page.on("request", (request) => request.url().startsWith(address) || surprises.push(request.url()));
  page.on("console", (message) => surprises.push(message.text()));
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("dialog", (dialog) => surprises.push(dialog.message()));
  await page.goto(address);

  const tabTo = async (selector) => {
    for (let presses = 0; presses < 30; presses++) {
      await page.keyboard.press("Tab");
      if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
    }
    assert.fail(`Tab does not reach ${selector}`);
  };
  const pictures = () => page.$$eval("canvas", (all) => all.map((canvas) => canvas.toDataURL()));
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const shoot = (name) => screenshots && page.screenshot({ path: `${screenshots}/${name}.png`, fullPage: true });

  const light = await background();
  await shoot("light");
  await tabTo("#theme");
  await page.keyboard.press("Enter");
  const dark = await background();
  assert.notEqual(dark, light);
  await shoot("dark");

  await tabTo("a[href='#finding-1']");
  await page.keyboard.press("Enter");
  await tabTo("input[type=range]");
  assert.equal(await page.textContent("output"), "tick 3");
  assert.notEqual(...(await pictures()), "the sides differ at the fault");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await page.textContent("output"), "tick 2");
  assert.equal(...(await pictures()), "the sides are alike before the fault");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Space");
  await page.waitForSelector("output:text('tick 4')");

  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 380, height: 800 });
  await page.reload();
  assert.equal(await background(), dark);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380, "it fits a phone");
  await shoot("narrow");

  assert.equal(await page.locator("img, script:not([type])").count(), 0, "names made no element");
  assert.deepEqual(surprises, []);
} finally {
  await browser.close();
}
