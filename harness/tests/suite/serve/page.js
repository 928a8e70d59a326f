// People use the example page in headless Chromium. `page.rs` starts the servers and runs this.
// The page's clock and the referee's are moved together. SCREENSHOTS may name a folder for pictures.
//   node page.js ADDRESS CLOCK_FILE

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { chromium } from "playwright-core";
import * as snake from "../../../../sim/js/snake.js";

const [address, clockFile] = process.argv.slice(2);
const [TICK_MS, PATIENCE_MS] = [100, 10_000];
const RUNS = "**/runs";
const MARKUP = "<img src=x onerror=f()>";
const surprises = [];

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });

async function arrive(name, { url = address, viewport = { width: 1000, height: 760 } } = {}) {
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(60_000);
  // The browser itself logs each request that fails.
  page.on("console", (message) => message.text().startsWith("Failed to load resource") || surprises.push(message.text()));
  page.on("pageerror", (error) => surprises.push(error.message));
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  await page.goto(url);
  await says(page, "Type a name, and press Play.");
  await page.fill("input", name);
  return page;
}

async function says(page, words) {
  await page.locator("#status", { hasText: words }).waitFor().catch(() => {});
  assert.equal(await page.textContent("#status"), words);
}

const setClock = (time) => writeFileSync(clockFile, time);
const moveClock = (ms) => setClock(new Date(Date.parse(readFileSync(clockFile, "utf8")) + ms).toISOString());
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
async function play(page, { button = "form button", opening = "Starting", idleTicks = 0, meals = 0, onTick = () => {} } = {}) {
  const token = page.waitForResponse((response) => response.url().endsWith("/tokens") && response.request().method() === "POST" && response.ok());
  await page.click(button);
  const game = snake.init((await (await token).json()).setup);
  for (const count of [3, 2, 1]) {
    await says(page, `${opening} in ${count}`);
    await page.clock.runFor(1000);
  }
  assert.equal(await page.textContent("#status"), "", "nothing covers the game");
  for (let tick = 0; !snake.over(game); tick++) {
    await onTick(tick);
    const turn = tick >= idleTicks && game.body.length < 3 + meals ? towardsFood(game) : game.heading;
    if (turn !== game.heading) await page.keyboard.press(`Arrow${turn[0].toUpperCase()}${turn.slice(1)}`);
    snake.step(game, { turn });
    moveClock(TICK_MS);
    await page.clock.runFor(TICK_MS);
  }
  assert.equal(game.body.length >= 3 + meals, true, "the snake ate");
  return game.score;
}

function ghostPixels(page) {
  return page.$eval("canvas", (canvas) => {
    // The browser warns of a canvas that is read again and again.
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const pixels = new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    return pixels.filter((pixel) => pixel === 0xff8b7464).length;
  });
}

async function isInView(page, selector) {
  const [{ x, y, width, height }, view] = [await page.locator(selector).boundingBox(), page.viewportSize()];
  return x >= 0 && y >= 0 && x + width <= view.width && y + height <= view.height;
}

async function playsAndRacesAGhost() {
  const first = await arrive(MARKUP);
  const firstScore = await play(first, { meals: 2 });
  await says(first, `You scored ${firstScore}. You are number 1.`);
  assert.deepEqual(await board(first), [["1", MARKUP, `${firstScore}`]]);
  assert.equal(await ghostPixels(first), 0);

  const second = await arrive("admin", { url: `${address.replace("127.0.0.1", "localhost")}/?from=a-link` });
  await second.click("tbody button");
  await says(second, "That name was refused: this name has a blocked word in it. Choose another.");
  assert.equal(await second.textContent("#scores"), "", "before any play");
  await second.fill("input", "Second");
  let wasGhostSeen = false;
  const onTick = async (tick) => {
    wasGhostSeen ||= (await ghostPixels(second)) > 0;
    if (tick === 12) await shoot(second, "race");
  };
  const secondScore = await play(second, { button: "tbody button", opening: `Racing ${MARKUP}`, idleTicks: 3, meals: 5, onTick });
  assert.ok(wasGhostSeen);
  assert.equal(await second.textContent("#scores"), `Score ${secondScore}, ghost ${firstScore}`);
  await says(second, `You scored ${secondScore}. You are number 1.`);
  assert.deepEqual(await board(second), [["1", "Second", `${secondScore}`], ["2", MARKUP, `${firstScore}`]]);
  await shoot(second, "board");
  assert.equal((await first.locator("img").count()) + (await second.locator("img").count()), 0, "names made no element");

  await second.reload();
  await says(second, "Press Play.");
  assert.equal(await second.inputValue("input"), "Second");
}

async function newcomersCrashAlikeOnPhones() {
  const screens = [[380, 700], [844, 390], [667, 320]];
  for (const [at, [width, height]] of screens.entries()) {
    const page = await arrive(`New ${at}`, { viewport: { width, height } });
    const onTick = async (tick) => {
      if (tick !== 1) return;
      for (const selector of ["canvas", "#turns", "#scores"]) assert.ok(await isInView(page, selector), `${selector} at ${width}`);
      await page.click("[value=right]");
    };
    const score = await play(page, { onTick });
    await says(page, `You scored ${score}. You are number ${3 + at}.`);
    assert.ok(await isInView(page, "#status"));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    await shoot(page, `phone-${width}`);
  }
}

async function aRunSurvives() {
  const page = await arrive("Patient");
  const waiting = (seconds) => says(page, `The referee is not answering. Your run is saved, and will be sent again in ${seconds} seconds.`);
  await page.route(RUNS, (route) => route.abort());
  const score = await play(page, { meals: 6 });
  await waiting(2);
  await shoot(page, "outage");
  await page.clock.runFor(2000);
  await waiting(4);

  // The referee hangs.
  await page.route(RUNS, () => {});
  await Promise.all([page.waitForRequest(RUNS), page.click("form button:text('Send now')")]);
  await page.clock.runFor(PATIENCE_MS);
  await waiting(8);

  // A reload during the outage, which lasts 20 minutes.
  await page.route("**/login", (route) => route.fulfill({ status: 502, body: "<h1>Bad gateway</h1>" }));
  await page.reload();
  await waiting(2);
  moveClock(20 * 60_000);

  // Meanwhile the name has been blocked.
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.route(RUNS, (route) => route.continue({ postData: route.request().postData().replace("Patient", "admin") }));
  await page.clock.runFor(2000);
  await says(page, "That name was refused: this name has a blocked word in it. Choose another. Your run is saved.");

  // The run arrives, and its answer does not.
  await page.route(RUNS, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.fill("input", "Renamed");
  await page.click("form button:text('Send the run')");
  await waiting(8);
  await page.clock.runFor(8000);
  await says(page, `You scored ${score}. You are number 1.`);
  assert.deepEqual((await board(page))[0], ["1", "Renamed", `${score}`]);
  await page.reload();
  await says(page, "Press Play.");
}

async function midnightPasses() {
  const page = await arrive("Owl");
  // The pass has run out too by then.
  setClock("2026-03-09T23:59:59.5Z");
  const score = await play(page, { meals: 1 });
  await says(page, `You scored ${score}. You are number 1. It counts for 2026-03-09, when it began. A new day's game is ready.`);
  await page.click("tbody button");
  await says(page, "That run is from an earlier day. Press Play for today's game.");
  assert.deepEqual([await page.textContent("h2"), await board(page)], ["Board of 2026-03-10", []]);
}

try {
  await playsAndRacesAGhost();
  await newcomersCrashAlikeOnPhones();
  await aRunSurvives();
  await midnightPasses();
  assert.deepEqual(surprises, []);
} finally {
  await browser.close();
}
