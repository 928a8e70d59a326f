(async () => { 'use strict';
const { create: __samerun$create, defineProperty: __samerun$define, freeze: __samerun$freeze } = Object; const __samerun$namespace = () => __samerun$define(__samerun$create(null), Symbol.toStringTag, { value: 'Module' }); const __samerun$live = (namespace, name, get) => __samerun$define(namespace, name, { get, enumerable: true, configurable: true }); const __samerun$settle = (namespace, name) => __samerun$define(namespace, name, { value: namespace[name] }); const __samerun$import = async (name) => { throw new Error(`cannot import ${name}: only a literal path can be bundled`); }; let __samerun$0$draw; let __samerun$0$init; let __samerun$0$invariant; let __samerun$0$load; let __samerun$0$over; let __samerun$0$render; let __samerun$0$save; let __samerun$0$step; let __samerun$1$mulberry32; const __samerun$exports0 = __samerun$namespace();
const __samerun$run0 = (function* () { __samerun$0$draw = () => draw; __samerun$0$init = () => init; __samerun$0$invariant = () => invariant; __samerun$0$load = () => load; __samerun$0$over = () => over; __samerun$0$render = () => render; __samerun$0$save = () => save; __samerun$0$step = () => step; yield; const mulberry32 = __samerun$1$mulberry32();
// Steer, dash, collect shards and avoid hazards. The rules are in ../rules/arena.md.

;

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { vx: number, vy: number }} Body
 * @typedef {Body & { facing: number, shield: boolean, dashing: number, cooldown: number,
 *   grace: number, magnet: number }} Player
 * @typedef {"none" | "wind" | "ice"} Twist
 * @typedef {{ dir: number, dash: boolean }} Input
 * @typedef {object} Game
 * @property {number} tick
 * @property {import("./generators.js").Stream} rng
 * @property {Twist} twist
 * @property {number} wind
 * @property {Player} player
 * @property {Point[]} shards
 * @property {Body[]} hazards
 * @property {(Point & { kind: "shield" | "magnet" }) | null} powerUp
 * @property {number} lives
 * @property {number} combo
 * @property {number} chain Ticks left to collect the next shard of the combo.
 * @property {number} score
 */

const WIDTH = 640;
const HEIGHT = 480;
const RUN_TICKS = 3600;
const FRENZY_AFTER = 3000;
const PLAYER_RADIUS = 10;
const HAZARD_RADIUS = 12;
const REACH = 20;
const MAGNET_REACH = 120;
const MAX_COMBO = 8;

const GROUND = { thrust: 0.5, drag: 0.88 };
const ICE = { thrust: 0.15, drag: 0.97 };

// Literals, because engines round Math.cos differently.
const COSINES = [
  1, 0.9951847266721969, 0.9807852804032304, 0.9569403357322088, 0.9238795325112867,
  0.881921264348355, 0.8314696123025452, 0.773010453362737, 0.7071067811865476,
  0.6343932841636455, 0.5555702330196023, 0.4713967368259978, 0.38268343236508984,
  0.29028467725446233, 0.19509032201612833, 0.09801714032956077, 0,
];

const DIRECTIONS = COSINES.slice(0, 16).map((x, i) => ({ x, y: COSINES[16 - i] }));
for (let i = 0; i < 48; i++) {
  // A plain minus would make -0, which JSON saves as 0.
  DIRECTIONS.push({ x: 0 - DIRECTIONS[i].y, y: DIRECTIONS[i].x });
}

/** Kept beside the game, so that it is neither compared nor saved. @type {WeakMap<Game, Point[]>} */
const trails = new WeakMap();

/** @param {Game} game */
function random(game) {
  return mulberry32(game.rng) / 4294967296;
}

/** @param {Game} game */
function randomSpot(game) {
  return { x: 20 + random(game) * 600, y: 20 + random(game) * 440 };
}

/** @param {Point} a @param {Point} b @param {number} radius */
function within(a, b, radius) {
  const dx = b.x - a.x;
  const dy = b.y - a.y;
  return dx * dx + dy * dy < radius * radius;
}

/** @param {Point} from @param {Point} to @param {number} speed */
function aim(from, to, speed) {
  const dx = to.x - from.x;
  const dy = to.y - from.y;
  const distance = Math.sqrt(dx * dx + dy * dy);
  return { vx: (dx / distance) * speed, vy: (dy / distance) * speed };
}

/** @param {Body} body @param {number} radius @param {boolean} bounces */
function keepInside(body, radius, bounces) {
  if (body.x < radius || body.x > WIDTH - radius) {
    body.x = body.x < radius ? radius : WIDTH - radius;
    body.vx = bounces ? -body.vx : 0;
  }
  if (body.y < radius || body.y > HEIGHT - radius) {
    body.y = body.y < radius ? radius : HEIGHT - radius;
    body.vy = bounces ? -body.vy : 0;
  }
}

/** @param {{ seed: number, twist: Twist }} setup */
;function init({ seed, twist }) {
  /** @type {Game} */
  const game = {
    tick: 0,
    rng: { state: seed },
    twist,
    wind: 0,
    player: {
      x: WIDTH / 2,
      y: HEIGHT / 2,
      vx: 0,
      vy: 0,
      facing: 0,
      shield: false,
      dashing: 0,
      cooldown: 0,
      grace: 0,
      magnet: 0,
    },
    shards: [],
    hazards: [],
    powerUp: null,
    lives: 5,
    combo: 0,
    chain: 0,
    score: 0,
  };
  game.wind = Math.floor(random(game) * 64);
  game.shards = Array.from({ length: 5 }, () => randomSpot(game));
  game.hazards = Array.from({ length: 6 }, () => {
    const x = 12 + random(game) * 616;
    const heading = DIRECTIONS[Math.floor(random(game) * 64)];
    return { x, y: 12, vx: 2 * heading.x, vy: 2 * heading.y };
  });
  return game;
}

/** @param {Game} game @param {Input} input */
;function step(game, input) {
  game.tick++;
  const frenzy = game.tick > FRENZY_AFTER;
  updateTimers(game);
  updatePlayer(game, input);
  updateHazards(game, frenzy ? 1.5 : 1);
  updateShards(game, frenzy ? 2 : 1);
  pickUpPower(game);
  checkHit(game);
  spawn(game);
  if (game.tick === RUN_TICKS) game.score += 200 * game.lives;
}

/** @param {Game} game */
function updateTimers(game) {
  const { player } = game;
  if (player.dashing > 0) player.dashing--;
  if (player.cooldown > 0) player.cooldown--;
  if (player.grace > 0) player.grace--;
  if (player.magnet > 0) player.magnet--;
  if (game.chain > 0) game.chain--;
  if (game.chain === 0) game.combo = 0;
}

/** @param {Game} game @param {Input} input */
function updatePlayer({ player, twist, wind }, { dir, dash }) {
  const steering = dir >= 0;
  if (steering) player.facing = dir;
  const facing = DIRECTIONS[player.facing];

  if (dash && !player.cooldown) {
    player.dashing = 8;
    player.cooldown = 90;
    player.vx = 9 * facing.x;
    player.vy = 9 * facing.y;
  } else if (!player.dashing) {
    const { thrust, drag } = twist === "ice" ? ICE : GROUND;
    const push = steering ? thrust : 0;
    player.vx = (player.vx + push * facing.x) * drag;
    player.vy = (player.vy + push * facing.y) * drag;
  }

  player.x += player.vx;
  player.y += player.vy;
  if (twist === "wind") {
    player.x += 0.6 * DIRECTIONS[wind].x;
    player.y += 0.6 * DIRECTIONS[wind].y;
  }
  keepInside(player, PLAYER_RADIUS, false);
}

/** @param {Game} game @param {number} pace */
function updateHazards(game, pace) {
  for (const hazard of game.hazards) {
    hazard.x += hazard.vx * pace;
    hazard.y += hazard.vy * pace;
    keepInside(hazard, HAZARD_RADIUS, true);
  }
}

/** @param {Game} game @param {number} multiplier */
function updateShards(game, multiplier) {
  const { player } = game;
  for (const shard of game.shards) {
    if (within(shard, player, REACH)) {
      if (game.combo < MAX_COMBO) game.combo++;
      game.chain = 150;
      game.score += 10 * game.combo * multiplier;
      Object.assign(shard, randomSpot(game));
    } else if (player.magnet && within(shard, player, MAGNET_REACH)) {
      const pull = aim(shard, player, 3);
      shard.x += pull.vx;
      shard.y += pull.vy;
    }
  }
}

/** @param {Game} game */
function pickUpPower(game) {
  const { player, powerUp } = game;
  if (!powerUp || !within(powerUp, player, REACH)) return;
  game.powerUp = null;
  if (powerUp.kind === "magnet") player.magnet = 300;
  else if (player.shield) game.score += 100;
  else player.shield = true;
}

/** @param {Game} game */
function checkHit(game) {
  const { player } = game;
  if (player.dashing || player.grace) return;
  if (!game.hazards.some((hazard) => within(hazard, player, PLAYER_RADIUS + HAZARD_RADIUS))) return;
  player.grace = 120;
  if (player.shield) {
    player.shield = false;
    return;
  }
  game.lives--;
  game.combo = 0;
  game.score -= Math.floor(game.score / 20 + 0.5);
}

/** @param {Game} game */
function spawn(game) {
  const { tick, player } = game;
  if (game.twist === "wind" && tick % 120 === 0) {
    const turn = Math.floor(random(game) * 17) - 8;
    game.wind = (game.wind + turn + 64) % 64;
  }
  if (tick % 450 === 0) {
    game.powerUp = { ...randomSpot(game), kind: random(game) < 0.5 ? "shield" : "magnet" };
  }
  if (tick % 900 === 0 && tick < RUN_TICKS) {
    const entrance = { x: 12 + random(game) * 616, y: player.y < 240 ? 468 : 12 };
    game.hazards.push({ ...entrance, ...aim(entrance, player, 2.5) });
  }
}

/** @param {Game} game */
;function over(game) {
  return game.lives === 0 || game.tick >= RUN_TICKS;
}

/** @param {Game} game */
;function save(game) {
  return JSON.stringify(game);
}

/** @param {string} saved @returns {Game} */
;function load(saved) {
  return JSON.parse(saved);
}

/** @param {Point} point */
function onField({ x, y }) {
  return x >= 0 && x <= WIDTH && y >= 0 && y <= HEIGHT;
}

/** @param {Game} game */
;function invariant({ player, shards, hazards, combo, chain }) {
  if (!onField(player) || !shards.every(onField) || !hazards.every(onField)) {
    throw new Error("something has left the field");
  }
  if (combo > MAX_COMBO || (combo > 0 && chain === 0)) {
    throw new Error("the combo is too long or has outlived its chain");
  }
}

/** @param {Game} game */
;function render(game) {
  const { x, y } = game.player;
  trails.set(game, [{ x, y }, ...(trails.get(game) ?? [])].slice(0, 12));
}

/** @param {Game} game */
;function draw(game) {
  const { player, powerUp, score, lives } = game;
  /** @param {Point} centre @param {number} r @param {string} color */
  const circle = ({ x, y }, r, color) => ({ kind: "circle", x, y, r, color });
  return [
    { kind: "rect", x: 0, y: 0, w: WIDTH, h: HEIGHT, color: "#111827" },
    ...(trails.get(game) ?? []).map((point) => circle(point, 2, "gray")),
    ...game.shards.map((shard) => circle(shard, 6, "gold")),
    ...(powerUp ? [circle(powerUp, 8, powerUp.kind === "shield" ? "cyan" : "violet")] : []),
    ...game.hazards.map((hazard) => circle(hazard, HAZARD_RADIUS, "tomato")),
    circle(player, PLAYER_RADIUS, player.shield ? "cyan" : "white"),
    { kind: "text", x: 8, y: 8, size: 20, text: `score ${score}, lives ${lives}`, color: "white" },
  ];
}

})(); __samerun$run0.next();
const __samerun$run1 = (function* () { __samerun$1$mulberry32 = () => mulberry32; yield;
// Seeds and random streams. A stream is a plain object, so that it saves with the game.

/** @typedef {{ state: number }} Stream */

/** FNV-1a over UTF-16 code units. @param {string} text */
;function fnv1a(text) {
  let hash = 2166136261;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
  return hash >>> 0;
}

/** The next 32-bit output of mulberry32. @param {Stream} stream */
;function mulberry32(stream) {
  let t = (stream.state = (stream.state + 0x6d2b79f5) >>> 0);
  t = Math.imul(t ^ (t >>> 15), t | 1);
  t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
  return (t ^ (t >>> 14)) >>> 0;
}

/** The LCG's first state for a text seed. @param {string} text */
;function lcgSeed(text) {
  return fnv1a(text) || 1;
}

/** The LCG's next state, which is also its output. @param {number} state */
;function lcg(state) {
  return (Math.imul(state, 1664525) + 1013904223) >>> 0;
}

/** A plain `*` would round the product from level 3,393,264 on. @param {number} level */
;function levelSeed(level) {
  return (Math.imul(level, 2654435761) + 88172645) >>> 0;
}

})(); __samerun$run1.next();
__samerun$live(__samerun$exports0, "draw", __samerun$0$draw); __samerun$live(__samerun$exports0, "init", __samerun$0$init); __samerun$live(__samerun$exports0, "invariant", __samerun$0$invariant); __samerun$live(__samerun$exports0, "load", __samerun$0$load); __samerun$live(__samerun$exports0, "over", __samerun$0$over); __samerun$live(__samerun$exports0, "render", __samerun$0$render); __samerun$live(__samerun$exports0, "save", __samerun$0$save); __samerun$live(__samerun$exports0, "step", __samerun$0$step); __samerun$run1.next(); __samerun$run0.next(); __samerun$settle(__samerun$exports0, "draw"); __samerun$settle(__samerun$exports0, "init"); __samerun$settle(__samerun$exports0, "invariant"); __samerun$settle(__samerun$exports0, "load"); __samerun$settle(__samerun$exports0, "over"); __samerun$settle(__samerun$exports0, "render"); __samerun$settle(__samerun$exports0, "save"); __samerun$settle(__samerun$exports0, "step"); __samerun$freeze(__samerun$exports0);  return __samerun$exports0; })
