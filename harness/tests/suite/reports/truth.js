// Reads the report of the games in `truth.rs`, which runs this.
//   node truth.js PAGE

import assert from "node:assert/strict";
import { fitsAPhone, shoot, withReport } from "./browser.js";

const [CYAN, RING] = [0xffffff00, 0xff735dff];
const words = async (locator) => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());

/** The box around a colour's pixels in each canvas, or null. */
function boxes(finding, colour) {
  return finding.locator("canvas").evaluateAll((all, wanted) => all.map((canvas) => {
    const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    const found = [...pixels.keys()].filter((at) => pixels[at] === wanted);
    const span = (values) => values.reduce((a, b) => Math.max(a, b)) - values.reduce((a, b) => Math.min(a, b));
    return found.length > 0 ? { width: span(found.map((at) => at % canvas.width)), height: span(found.map((at) => Math.floor(at / canvas.width))) } : null;
  }), colour);
}

await withReport(process.argv[2], async (page) => {
  const [parts, crashes, long] = [1, 2, 3].map((number) => page.locator(`#finding-${number}`));
  await shoot(page, "games");
  assert.match((await words(page.locator(".started")))[0], /^Run at 20\S+Z by samerun check --cases 60 --json$/);

  const rows = page.locator(".overview li");
  assert.deepEqual((await words(rows.locator("div:first-child"))).slice(0, 3), ["FAIL parts #1 mismatch #3 mismatch", "FAIL crashes #2 crash", "PASS one"]);
  assert.deepEqual(await words(rows.nth(1).locator(".runtimes .plain")), ["quickjs:crashes-client"]);
  assert.deepEqual(await words(rows.nth(1).locator(".runtimes .fail")), ["quickjs:crashes-server #2"]);
  assert.match((await words(rows.nth(2).locator(".reach")))[0], /longest run 60 ticks/);
  assert.equal((await words(rows.nth(2).locator(".weakened")))[0], "weakened ignore leaves out noise");

  assert.deepEqual((await words(parts.locator("h3"))).slice(0, 3).map((text) => text.split(" ")[0]), ["Fields", "Replay", "Cause"]);
  await parts.getByText("Copy").click();
  await parts.getByText("Copied").waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^samerun replay corpus\/parts\/repros\/\S+json$/);
  assert.match((await words(crashes.locator(".blamed")))[0], /throw new Error/);

  const [input] = await words(parts.locator(".input"));
  assert.match(input, /^The input of tick 39, .*dash = true \(a pulse\)/);
  assert.match(input, /dir = 1 \(held since tick \d+\)/);
  const pulse = parts.locator(".pulses span");
  assert.deepEqual([await words(pulse), await pulse.evaluate((own) => own.scrollWidth <= own.clientWidth)], [["true"], true]);
  assert.equal(await parts.locator(".lane:not(.pulses)").getAttribute("aria-label"), "dir");

  assert.deepEqual(await words(long.locator(".input")), ["The input of tick 1,500, which led to this: dir = 1 (held since tick 1,500)."]);
  assert.equal(await long.locator(".lane li").count(), 500);
  const [last, fault] = await Promise.all(["li[title='tick 1500: 1']", ".needles .fault"].map((own) => long.locator(own).boundingBox()));
  assert.ok(Math.abs(last.x - fault.x) < 3, "the last input is drawn at the fault");

  for (const ball of await boxes(parts, CYAN)) assert.ok(ball.width > 40, "the far shape does not shrink the picture");
  for (const ring of await boxes(parts, RING)) assert.ok(ring.width < 100 && ring.height < 100, "only the ball has a ring");
  assert.deepEqual(await words(parts.locator(".likeness")), ["rings mark what differs; a far-off shape is left out"]);
  const mark = await parts.locator(".slider .fault").boundingBox();
  await parts.locator("input").press("Home");
  assert.deepEqual(await boxes(parts, RING), [null, null]);
  await parts.locator("input").click({ position: { x: mark.x + 1 - (await parts.locator("input").boundingBox()).x, y: 5 } });
  assert.deepEqual(await words(parts.locator("output")), ["tick 40"]);

  assert.equal((await boxes(crashes, CYAN)).filter(Boolean).length, 1, "the side that crashed has no picture at the fault");
  await crashes.locator("input").press("ArrowLeft");
  assert.equal((await boxes(crashes, CYAN)).filter(Boolean).length, 2);

  await fitsAPhone(page);
  await shoot(page, "games-narrow");
});
