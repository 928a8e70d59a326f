// Two people use the example page in headless Chromium. `page.rs` starts the servers and runs this.
// The page's clock and the referee's are moved together. SCREENSHOTS may name a folder for pictures.
//   node page.js ADDRESS CLOCK_FILE

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { chromium } from "playwright-core";
import * as snake from "../../../../sim/js/snake.js";

const [address, clockFile] = process.argv.slice(2);
const [GET_READY_MS, TICK_MS] = [1000, 100];
const MARKUP = "<img src=x onerror=f()>";
const surprises = [];

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });

async function arrive(name) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 760 } });
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => surprises.push(message.text()));
  page.on("pageerror", (error) => surprises.push(error.message));
  await page.clock.install({ time: 0 });
  await page.goto(address);
  await page.clock.pauseAt(3_600_000);
  await page.waitForSelector("#status:text('Ready')");
  await page.fill("input", name);
  return page;
}

const shoot = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
const board = (page) => page.$$eval("tbody tr", (rows) => rows.map((row) => [...row.cells].slice(0, 3).map((cell) => cell.textContent)));

/** The safe turn that leads nearest to the food. */
function towardsFood(game) {
  const cost = (turn) => {
    const next = structuredClone(game);
    snake.step(next, { turn });
    const [head, food] = [next.body[0], game.food];
    return snake.over(next) ? 1000 : Math.abs((head % 12) - (food % 12)) + Math.abs(Math.floor(head / 12) - Math.floor(food / 12));
  };
  return ["right", "down", "left", "up"].sort((a, b) => cost(a) - cost(b))[0];
}

/** Waits for `idleTicks`, eats some meals, then runs into a wall. Gives the score. */
async function play(page, button, { idleTicks = 0, meals, onTick = () => {} }) {
  const token = page.waitForResponse((response) => response.url().endsWith("/tokens") && response.request().method() === "POST");
  await page.click(button);
  const game = snake.init((await (await token).json()).setup);
  await page.waitForSelector("#scores:text('Score 0')");
  await page.clock.runFor(GET_READY_MS);
  for (let tick = 0; !snake.over(game); tick++) {
    const turn = tick >= idleTicks && game.body.length < 3 + meals ? towardsFood(game) : game.heading;
    if (turn !== game.heading) await page.keyboard.press(`Arrow${turn[0].toUpperCase()}${turn.slice(1)}`);
    snake.step(game, { turn });
    writeFileSync(clockFile, new Date(Date.parse(readFileSync(clockFile, "utf8")) + TICK_MS).toISOString());
    await page.clock.runFor(TICK_MS);
    await onTick(tick);
  }
  assert.equal(game.body.length >= 3 + meals, true, "the snake ate");
  return game.score;
}

async function result(page) {
  await page.waitForSelector("#status:text-matches('scored|Sorry')");
  return page.textContent("#status");
}

function ghostPixels(page) {
  return page.$eval("canvas", (canvas) => {
    const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    return pixels.filter((pixel) => pixel === 0xff8b7464).length;
  });
}

try {
  const first = await arrive(MARKUP);
  const firstScore = await play(first, "form button", { meals: 2 });
  assert.equal(await result(first), `The replay scored ${firstScore}. You are number 1.`);
  assert.deepEqual(await board(first), [["1", MARKUP, `${firstScore}`]]);
  assert.equal(await ghostPixels(first), 0);

  const second = await arrive("admin");
  let wasGhostSeen = false;
  const onTick = async (tick) => {
    wasGhostSeen ||= (await ghostPixels(second)) > 0;
    if (tick === 12) await shoot(second, "race");
  };
  const secondScore = await play(second, "tbody button", { idleTicks: 3, meals: 5, onTick });
  assert.ok(wasGhostSeen);
  assert.equal(await second.textContent("#scores"), `Score ${secondScore}, ghost ${firstScore}`);

  assert.equal(await result(second), "Sorry: this name has a blocked word in it");
  assert.match(surprises.pop(), /422/);
  await second.fill("input", "Second");
  await second.click("#resend");
  await second.waitForSelector("#status:text('You are number 1')");
  assert.deepEqual(await board(second), [["1", "Second", `${secondScore}`], ["2", MARKUP, `${firstScore}`]]);
  await shoot(second, "board");

  await second.setViewportSize({ width: 380, height: 900 });
  assert.equal(await second.evaluate(() => document.documentElement.scrollWidth), 380, "it fits a phone");
  await shoot(second, "narrow");
  assert.equal((await first.locator("img").count()) + (await second.locator("img").count()), 0, "names made no element");
  assert.deepEqual(surprises, []);
} finally {
  await browser.close();
}
