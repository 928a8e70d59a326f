// Uses the report of the outcome fixture by keyboard. `mod.rs` runs it.
//   node keyboard.js PAGE

import assert from "node:assert/strict";
import { fitsAPhone, shoot, withReport } from "./browser.js";

await withReport(process.argv[2], async (page) => {
  const tabTo = async (selector) => {
    for (let presses = 0; presses < 30; presses++) {
      await page.keyboard.press("Tab");
      if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
    }
    assert.fail(`Tab does not reach ${selector}`);
  };
  const pictures = () => page.$$eval("canvas", (all) => all.map((canvas) => canvas.toDataURL()));
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

  const light = await background();
  await shoot(page, "light");
  await tabTo("#theme");
  await page.keyboard.press("Enter");
  const dark = await background();
  assert.notEqual(dark, light);
  await shoot(page, "dark");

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
  await page.reload();
  assert.equal(await background(), dark);
  await fitsAPhone(page);
  await shoot(page, "narrow");

  assert.equal(await page.locator("img, script:not([type])").count(), 0, "names made no element");
});
