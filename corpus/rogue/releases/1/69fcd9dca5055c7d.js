(async () => { 'use strict';
const { create: __samerun$create, defineProperty: __samerun$define, freeze: __samerun$freeze } = Object; const __samerun$namespace = () => __samerun$define(__samerun$create(null), Symbol.toStringTag, { value: 'Module' }); const __samerun$live = (namespace, name, get) => __samerun$define(namespace, name, { get, enumerable: true, configurable: true }); const __samerun$settle = (namespace, name) => __samerun$define(namespace, name, { value: namespace[name] }); const __samerun$import = async (name) => { throw new Error(`cannot import ${name}: only a literal path can be bundled`); }; let __samerun$0$draw; let __samerun$0$init; let __samerun$0$invariant; let __samerun$0$load; let __samerun$0$over; let __samerun$0$save; let __samerun$0$step; let __samerun$1$fnv1a; let __samerun$1$mulberry32; let __samerun$2$HEIGHT; let __samerun$2$WIDTH; let __samerun$2$distance; let __samerun$2$everyone; let __samerun$2$isWall; let __samerun$2$spawnNear; let __samerun$2$stairs; let __samerun$2$tryStep; const __samerun$exports0 = __samerun$namespace();
const __samerun$run0 = (function* () { __samerun$0$draw = () => draw; __samerun$0$init = () => init; __samerun$0$invariant = () => invariant; __samerun$0$load = () => load; __samerun$0$over = () => over; __samerun$0$save = () => save; __samerun$0$step = () => step; yield; const fnv1a = __samerun$1$fnv1a(); const mulberry32 = __samerun$1$mulberry32(); const HEIGHT = __samerun$2$HEIGHT(); const WIDTH = __samerun$2$WIDTH(); const distance = __samerun$2$distance(); const everyone = __samerun$2$everyone(); const isWall = __samerun$2$isWall(); const spawnNear = __samerun$2$spawnNear(); const stairs = __samerun$2$stairs(); const tryStep = __samerun$2$tryStep();
// A daily dungeon for one or two heroes. The rules are in ../rules/rogue.md.

;
;

/** @typedef {import("./rogue-map.js").Point} Point */
/** @typedef {Point & { health: number, moveWait: number, swingWait: number }} Hero */
/** @typedef {Point & { kind: "grunt" | "bat", health: number, heading: number }} Enemy */
/** @typedef {Point & { health: number, phase: number, hits: number }} Boss */
/** @typedef {{ walk: "none" | keyof typeof STEPS, attack: boolean }} Keys */
/**
 * @typedef {object} Game
 * @property {number} tick
 * @property {{ state: number, draws: number }} rng
 * @property {number} banner
 * @property {number[]} layouts
 * @property {number} floor
 * @property {Hero[]} heroes
 * @property {Enemy[]} enemies
 * @property {Boss | null} boss
 * @property {number} kills
 * @property {number} style
 * @property {number} score
 * @property {boolean} won
 */

const MAX_HEALTH = 12;
const ENTRANCE = { x: 6, y: 4 };
const STEPS = { up: [0, -1], right: [1, 0], down: [0, 1], left: [-1, 0] };
const HEADINGS = Object.values(STEPS);
const ENEMY_PERIODS = { grunt: 6, bat: 3 };
const BOSS_PHASES = [
  { above: 48, period: 24, reach: 2, beams: false, armour: 0 },
  { above: 24, period: 18, reach: 2, beams: true, armour: 0 },
  { above: 0, period: 12, reach: 5, beams: true, armour: 1 },
];

/** @param {Game["rng"]} rng */
function roll(rng) {
  rng.draws++;
  return mulberry32(rng);
}

/** @param {Game} game @param {Point} near @param {number} health */
function addHero(game, near, health) {
  game.heroes.push({ ...spawnNear(game, near), health, moveWait: 0, swingWait: 0 });
}

/** @param {{ date: string, crew: string }} setup */
;function init({ date, crew }) {
  const rng = { state: fnv1a(date), draws: 0 };
  /** @type {Game} */
  const game = {
    tick: 0,
    rng,
    banner: fnv1a(crew) % 360,
    layouts: [roll(rng), roll(rng), roll(rng)],
    floor: 1,
    heroes: [],
    enemies: [],
    boss: null,
    kills: 0,
    style: 0,
    score: 0,
    won: false,
  };
  addHero(game, ENTRANCE, MAX_HEALTH);
  return game;
}

/** @param {Game} game @param {Hero} hero */
function wound(game, hero) {
  if (hero.health === 0) return;
  hero.health--;
  game.style -= 2;
}

/** @param {Game} game @param {Boss} boss @param {number} damage @param {Point} spot */
function hitBoss(game, boss, damage, spot) {
  boss.health -= damage - BOSS_PHASES[boss.phase - 1].armour;
  boss.hits++;
  if (boss.health <= 0) {
    game.boss = null;
    game.won = true;
    game.score += 500 + 10 * game.heroes.reduce((sum, hero) => sum + hero.health, 0);
    return;
  }
  boss.phase = 1 + BOSS_PHASES.findIndex(({ above }) => boss.health > above);
  if (boss.hits % 2 === 0) Object.assign(boss, spawnNear(game, spot));
}

/** @param {Game} game @param {Hero} hero @param {boolean} critical @param {Point} spot */
function swing(game, hero, critical, spot) {
  const struck = game.enemies.filter((enemy) => distance(enemy, hero) <= 2);
  const boss = game.boss && distance(game.boss, hero) <= 2 ? game.boss : null;
  if (struck.length === 0 && !boss) return;
  if (critical) game.style += 3;
  const damage = critical ? 5 : 2;
  for (const enemy of struck) {
    enemy.health -= damage;
    if (enemy.health > 0) continue;
    game.kills++;
    game.score += 10 + Math.max(game.style, 0);
  }
  game.enemies = game.enemies.filter((enemy) => enemy.health > 0);
  if (boss) hitBoss(game, boss, damage, spot);
}

/** @param {Game} game @param {Hero} hero @param {Keys} keys @param {number} luck @param {Point} spot */
function updateHero(game, hero, { walk, attack }, luck, spot) {
  if (hero.moveWait > 0) hero.moveWait--;
  if (hero.swingWait > 0) hero.swingWait--;
  if (walk !== "none" && hero.moveWait === 0) {
    const [dx, dy] = STEPS[walk];
    if (tryStep(game, hero, dx, dy)) hero.moveWait = 3;
  }
  if (attack && hero.swingWait === 0) {
    hero.swingWait = 5;
    swing(game, hero, luck % 6 === 0, spot);
  }
}

/** @param {Game} game @param {Enemy} enemy */
function findPrey(game, enemy) {
  let prey = null;
  for (const hero of game.heroes) {
    if (hero.health > 0 && (!prey || distance(hero, enemy) < distance(prey, enemy))) prey = hero;
  }
  return prey;
}

/** @param {Game} game @param {Enemy} enemy @param {number} whim */
function updateEnemy(game, enemy, whim) {
  const prey = findPrey(game, enemy);
  if (!prey) return;
  if (distance(prey, enemy) === 1) {
    wound(game, prey);
  } else if (enemy.kind === "grunt") {
    const dx = prey.x - enemy.x;
    const dy = prey.y - enemy.y;
    const across = () => dx !== 0 && tryStep(game, enemy, Math.sign(dx), 0);
    const along = () => dy !== 0 && tryStep(game, enemy, 0, Math.sign(dy));
    const [first, second] = Math.abs(dx) >= Math.abs(dy) ? [across, along] : [along, across];
    if (!first()) second();
  } else {
    const [dx, dy] = HEADINGS[enemy.heading];
    const turn = whim % 2 ? 1 : -1;
    if (!tryStep(game, enemy, dx, dy)) enemy.heading = (enemy.heading + turn + 4) % 4;
  }
}

/** @param {Game} game @param {number} whim */
function updateEnemies(game, whim) {
  const queue = game.enemies
    .filter((enemy) => game.tick % ENEMY_PERIODS[enemy.kind] === 0)
    .map((enemy) => ({ enemy, gap: distance(enemy, findPrey(game, enemy) ?? enemy) }));
  queue.sort((a, b) => a.gap - b.gap);
  for (const { enemy } of queue) updateEnemy(game, enemy, whim);
}

/** @param {Game} game @param {Boss} boss */
function updateBoss(game, boss) {
  const { period, reach, beams } = BOSS_PHASES[boss.phase - 1];
  if (game.tick % period !== 0) return;
  for (const hero of game.heroes) {
    const inLine = hero.x === boss.x || hero.y === boss.y;
    if (distance(hero, boss) <= reach || (beams && inLine)) wound(game, hero);
  }
}

/** @param {Game} game @param {number} whim @param {Point} spot */
function spawnEnemy(game, whim, spot) {
  const kind = (whim >>> 8) % 3 === 0 ? "bat" : "grunt";
  const health = kind === "bat" ? 2 : 2 + game.floor;
  game.enemies.push({ kind, ...spawnNear(game, spot), health, heading: (whim >>> 4) % 4 });
}

/** @param {Game} game */
function descend(game) {
  const party = game.heroes;
  game.floor++;
  game.score += 100;
  game.kills = 0;
  game.enemies = [];
  game.heroes = [];
  for (const hero of party) addHero(game, ENTRANCE, Math.min(hero.health + 4, MAX_HEALTH));
  if (game.floor === 3) game.boss = { ...spawnNear(game, stairs(game)), health: 72, phase: 1, hits: 0 };
}

/** @param {Game} game @param {Keys[]} players */
;function step(game, players) {
  game.tick++;
  const luck = roll(game.rng);
  const whim = roll(game.rng);
  const place = roll(game.rng);
  const spot = { x: 1 + ((place & 0xffff) % 11), y: 1 + ((place >>> 16) % 7) };

  if (game.heroes.length === 1 && (players[1].walk !== "none" || players[1].attack)) {
    addHero(game, game.heroes[0], MAX_HEALTH);
  }
  game.heroes.forEach((hero, i) => {
    if (hero.health > 0) updateHero(game, hero, players[i], i === 0 ? luck & 0xffff : luck >>> 16, spot);
  });
  updateEnemies(game, whim);
  if (game.boss) updateBoss(game, game.boss);
  if (game.tick % 24 === 0 && game.enemies.length < 5) spawnEnemy(game, whim, spot);

  if (game.floor < 3 && game.kills >= 4) {
    const exit = stairs(game);
    if (game.heroes.some((hero) => hero.health > 0 && distance(hero, exit) === 0)) descend(game);
  }
  if (game.tick % 30 === 0) game.style = Math.sign(game.style) * Math.round(Math.abs(game.style) / 2);
}

/** @param {Game} game */
;function over(game) {
  return game.won || game.tick >= 1800 || game.heroes.every((hero) => hero.health === 0);
}

/** @param {Game} game */
;function save(game) {
  return JSON.stringify(game);
}

/** @param {string} saved @returns {Game} */
;function load(saved) {
  return JSON.parse(saved);
}

/** @param {Game} game */
;function invariant(game) {
  const taken = new Set();
  for (const { x, y } of everyone(game)) {
    if (isWall(game, x, y) || taken.has(y * WIDTH + x)) {
      throw new Error(`someone stands in the taken cell (${x}, ${y})`);
    }
    taken.add(y * WIDTH + x);
  }
  for (const { health } of game.heroes) {
    if (health > MAX_HEALTH) throw new Error(`a hero has ${health} health`);
  }
}

/** @param {Game} game */
;function draw(game) {
  /** @param {Point} at @param {string} color */
  const tile = ({ x, y }, color) => ({ kind: "rect", x, y, w: 1, h: 1, color });
  /** @param {Point} at @param {number} r @param {string} color */
  const disc = ({ x, y }, r, color) => ({ kind: "circle", x: x + 0.5, y: y + 0.5, r, color });
  const cells = Array.from({ length: WIDTH * HEIGHT }, (_, i) => ({ x: i % WIDTH, y: Math.floor(i / WIDTH) }));
  return [
    ...cells.filter(({ x, y }) => isWall(game, x, y)).map((cell) => tile(cell, "#555")),
    tile(stairs(game), "#db4"),
    ...game.heroes.map((hero) => disc(hero, 0.4, hero.health > 0 ? `hsl(${game.banner} 70% 45%)` : "#aaa")),
    ...game.enemies.map((enemy) => disc(enemy, enemy.kind === "bat" ? 0.2 : 0.3, "#c33")),
    ...(game.boss ? [disc(game.boss, 0.5, "#609")] : []),
  ];
}

})(); __samerun$run0.next();
const __samerun$run1 = (function* () { __samerun$1$fnv1a = () => fnv1a; __samerun$1$mulberry32 = () => mulberry32; yield;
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
const __samerun$run2 = (function* () { __samerun$2$HEIGHT = () => HEIGHT; __samerun$2$WIDTH = () => WIDTH; __samerun$2$distance = () => distance; __samerun$2$everyone = () => everyone; __samerun$2$isWall = () => isWall; __samerun$2$spawnNear = () => spawnNear; __samerun$2$stairs = () => stairs; __samerun$2$tryStep = () => tryStep; yield;
// The floors of rogue, and who stands where. The rules are in ../rules/rogue.md.

/** @typedef {import("./rogue.js").Game} Game */
/** @typedef {{ x: number, y: number }} Point */

;const WIDTH = 13;
;const HEIGHT = 9;

const CORNERS = [
  { x: 1, y: 1 },
  { x: 11, y: 1 },
  { x: 1, y: 7 },
  { x: 11, y: 7 },
];

/** The squared distance. @param {Point} a @param {Point} b */
;function distance(a, b) {
  const dx = a.x - b.x;
  const dy = a.y - b.y;
  return dx * dx + dy * dy;
}

/** @param {Game} game */
;function stairs(game) {
  return CORNERS[game.layouts[game.floor - 1] >>> 30];
}

/** @param {Game} game @param {number} x @param {number} y */
;function isWall(game, x, y) {
  if (x <= 0 || y <= 0 || x >= WIDTH - 1 || y >= HEIGHT - 1) return true;
  if (x % 2 || y % 2) return false;
  const pillar = (y / 2 - 1) * 5 + (x / 2 - 1);
  return Boolean(game.layouts[game.floor - 1] & (1 << pillar));
}

/** @param {Game} game @returns {Point[]} */
;function everyone({ heroes, enemies, boss }) {
  return boss ? [...heroes, ...enemies, boss] : [...heroes, ...enemies];
}

/** @param {Game} game @param {number} x @param {number} y */
;function isFree(game, x, y) {
  const isHere = (/** @type {Point | null} */ actor) => actor?.x === x && actor.y === y;
  return !(isWall(game, x, y) || game.heroes.some(isHere) || game.enemies.some(isHere) || isHere(game.boss));
}

/** Moves an actor by one step if the way is free, and says whether it was.
 * @param {Game} game @param {Point} actor @param {number} dx @param {number} dy */
;function tryStep(game, actor, dx, dy) {
  if (!isFree(game, actor.x + dx, actor.y + dy)) return false;
  actor.x += dx;
  actor.y += dy;
  return true;
}

/** The free cell nearest a point. Ties take the lower index.
 * @param {Game} game @param {Point} point @returns {Point} */
;function spawnNear(game, point) {
  if (isFree(game, point.x, point.y)) return { x: point.x, y: point.y };
  let best = point;
  let least = Infinity;
  for (let y = 1; y < HEIGHT - 1; y++) {
    for (let x = 1; x < WIDTH - 1; x++) {
      const gap = distance({ x, y }, point);
      if (gap < least && isFree(game, x, y)) {
        best = { x, y };
        least = gap;
      }
    }
  }
  return best;
}

})(); __samerun$run2.next();
__samerun$live(__samerun$exports0, "draw", __samerun$0$draw); __samerun$live(__samerun$exports0, "init", __samerun$0$init); __samerun$live(__samerun$exports0, "invariant", __samerun$0$invariant); __samerun$live(__samerun$exports0, "load", __samerun$0$load); __samerun$live(__samerun$exports0, "over", __samerun$0$over); __samerun$live(__samerun$exports0, "save", __samerun$0$save); __samerun$live(__samerun$exports0, "step", __samerun$0$step); __samerun$run1.next(); __samerun$run2.next(); __samerun$run0.next(); __samerun$settle(__samerun$exports0, "draw"); __samerun$settle(__samerun$exports0, "init"); __samerun$settle(__samerun$exports0, "invariant"); __samerun$settle(__samerun$exports0, "load"); __samerun$settle(__samerun$exports0, "over"); __samerun$settle(__samerun$exports0, "save"); __samerun$settle(__samerun$exports0, "step"); __samerun$freeze(__samerun$exports0);  return __samerun$exports0; })
