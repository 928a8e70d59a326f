// Plays each game of the yardstick with a bot until its slip shows, and writes that run as the fault's witness.
// The bots stay out of the games, so that the search has to do without them.

import fs from "node:fs";
import path from "node:path";

import * as crossing from "./games/crossing.js";
import { STEPS } from "./games/delve.js";
import { HEADINGS } from "./games/racer.js";
import * as raiders from "./games/raiders.js";
import { ground } from "./games/runner.js";
import { JOBS } from "./games/workshop.js";
import { bothSides, restingInput } from "./plain-game.js";
import { runScript } from "./script.js";
import { chooseFaults, plant } from "./suite.js";

/** @typedef {(game: any, tick: number) => Record<string, any>} Bot */

const MOST_SEEDS = 50;

/** The taps that move a stack of discs. @type {(discs: number, from: number, to: number) => number[]} */
const taps = (discs, from, to) => (discs ? [...taps(discs - 1, from, 6 - from - to), from, to, ...taps(discs - 1, 6 - from - to, to)] : []);

/** The job that gets nearer to one more of a good. @type {(stock: Record<string, number>, good: string) => string} */
function jobFor(stock, good) {
  const [job, changes] = Object.entries(JOBS).find(([, own]) => own[good] > 0) ?? ["none", {}];
  const lacking = Object.keys(changes).find((part) => stock[part] + changes[part] < 0);
  return lacking ? jobFor(stock, lacking) : job;
}

/** The first of some inputs that a game survives, when it is followed by `after` for so many ticks.
 * @type {(rules: any, game: any, ticks: number, inputs: object[], after?: object) => object} */
function firstSafe(rules, game, ticks, inputs, after) {
  const survives = (/** @type {object} */ input) => {
    const copy = structuredClone(game);
    for (let tick = 0; tick < ticks && !rules.over(copy); tick++) rules.step(copy, tick > 0 && after ? after : input);
    return !copy.dead && !copy.hit;
  };
  return inputs.find(survives) ?? inputs[0];
}

/** @type {Record<string, Bot>} */
const BOTS = {
  lander({ ship }) {
    const wanted = Math.max(-1.5, Math.min(1.5, (ship.pad - ship.x) / 40));
    return { main: ship.vy < -0.6 - Math.sqrt(ship.y) / 10, side: Math.abs(wanted - ship.vx) < 0.2 ? 0 : Math.sign(wanted - ship.vx) };
  },
  delve({ tiles, at, hasKey, key, stairs }) {
    const ways = new Map([[hasKey ? stairs : key, "none"]]);
    for (const [place] of ways) {
      for (const [walk, by] of Object.entries(STEPS)) if (tiles[place - by] === "." && !ways.has(place - by)) ways.set(place - by, walk);
    }
    return { walk: ways.get(at) };
  },
  runner: ({ seed, x }) => ({ run: 1, jump: ground(seed, x + 4) > 0 }),
  bricks({ ball, paddle }, tick) {
    const bounced = Math.abs(ball.x + (ball.vx * (120 - ball.y)) / 2) % 320;
    const gap = Math.min(bounced, 320 - bounced) + ((tick >> 7) % 5) * 4 - 8 - paddle;
    return { slide: ball.vy < 0 || Math.abs(gap) < 3 ? 0 : Math.sign(gap) };
  },
  workshop: ({ stock }) => ({ job: jobFor(stock, "cart") }),
  racer({ x, y, heading }) {
    const [dx, dy] = HEADINGS[heading >> 2];
    return { pedal: 1, steer: Number(Math.hypot(x + 30 * dx, y + 30 * dy) > 160) };
  },
  castles: (_, tick) => ({ move: ["Nf3", "Nf6", "g3", "g6", "Bg2", "Bg7", "O-O", "O-O"][tick] }),
  hanoi: (_, tick) => ({ peg: taps(5, 1, 3)[tick] }),
  crossing: (game) => (game.rest ? {} : firstSafe(crossing, game, 8, ["up", "none", "left", "right", "down"].map((hop) => ({ hop })), { hop: "none" })),
  raiders(game) {
    const gaps = game.raiders.map((/** @type {{ x: number, y: number }} */ { x, y }) => x + (game.march * (120 - y)) / 4 - game.ship);
    const gap = gaps.reduce((/** @type {number} */ one, /** @type {number} */ other) => (Math.abs(other) < Math.abs(one) ? other : one));
    const slides = [Math.abs(gap) < 3 ? 0 : Math.sign(gap), 0, 1, -1];
    return firstSafe(raiders, game, 12, slides.map((slide) => ({ slide, fire: Math.abs(gap) < 3 })));
  },
};

/** @param {Awaited<ReturnType<typeof bothSides>>} sides @param {Bot} bot @param {number} seed */
function play({ server, client, declared }, bot, seed) {
  const [sound, slipped, resting] = [server.init({ seed }), client.init({ seed }), restingInput(declared)];
  const [tape, held] = [/** @type {object[]} */ ([]), { ...resting }];
  for (let tick = 0; tick < declared.ticks && !server.over?.(sound); tick++) {
    const input = { ...resting, ...bot(sound, tick) };
    const changes = Object.entries(input).filter(([name, value]) => value !== held[name]);
    for (const [name, value] of changes) if (!declared.input[name].pulse && declared.input[name] !== "move") held[name] = value;
    if (changes.length > 0) tape.push({ tick, input: Object.fromEntries(changes) });
    server.step(sound, input);
    client.step(slipped, input);
    if (sound.score !== slipped.score) return [{ seed, ticks: tick + 1, tape }];
  }
  return [];
}

await runScript(async () => {
  for (const fault of chooseFaults(Object.keys(BOTS), {})) {
    plant(fault);
    const sides = await bothSides(fault.game);
    const runs = Array.from({ length: MOST_SEEDS }, (_, seed) => play(sides, BOTS[fault.game], seed)).flat();
    const [shortest] = runs.sort((one, other) => one.tape.length - other.tape.length);
    if (!shortest) throw new Error(`the bot of ${fault.game} never reaches its slip`);
    const { seed, ticks, tape } = shortest;
    const entries = tape.map((entry) => `    ${JSON.stringify(entry)}`).join(",\n");
    fs.writeFileSync(fault.witness, `{\n  "format": 1,\n  "game": "${fault.game}",\n  "setup": { "seed": ${seed} },\n  "ticks": ${ticks},\n  "tape": [\n${entries}\n  ]\n}\n`);
    console.log(`${path.relative(".", fault.witness)}: ${tape.length} inputs and ${ticks} ticks`);
  }
  return 0;
});
