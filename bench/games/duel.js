// Two players cast spells in turn. Each card gets a new id in every turn, so no move can be guessed.
import { draw } from "./random.js";

/** @typedef {{ rng: number, turn: number, life: number[], wards: string[][], hand: Record<string, string> }} Game */

const SPELLS = ["bolt", "curse", "mirror", "mend", "purge", "rest"];

/** @param {Game} game */
function deal(game) {
  game.hand = Object.fromEntries(SPELLS.map((spell) => [`${spell}-${draw(game, 1 << 20).toString(36)}`, spell]));
  return game;
}

/** @param {{ seed: number }} setup */
export const init = ({ seed }) => deal({ rng: seed, turn: 0, life: [30, 30], wards: [[], []], hand: {} });

/** @param {Game} game @param {number} player */
export const moves = (game, player) => (player === game.turn % 2 ? Object.keys(game.hand).map((id) => ({ cast: id })) : []);

/** @param {Game} game @param {number} caster */
function bolt({ life, wards }, caster) {
  const foe = 1 - caster;
  const victim = wards[foe].includes("mirror") ? caster : foe;
  life[victim] -= wards[victim].includes("curse") ? 6 : 3;
  wards[foe] = wards[foe].filter((ward) => ward !== "mirror");
}

/** @param {Game} game @param {{ card: { cast: string } | null }[]} inputs */
export function step(game, inputs) {
  const player = game.turn % 2;
  const { card } = inputs[player];
  if (!card) return;
  const spell = game.hand[card.cast];
  if (spell === "bolt") bolt(game, player);
  if (spell === "curse") game.wards[1 - player].push(spell);
  if (spell === "mirror") game.wards[player].push(spell);
  if (spell === "mend") game.life[player] += 2;
  if (spell === "purge") game.wards[player] = [];
  game.turn++;
  deal(game);
}

/** @param {Game} game */
export const over = (game) => game.life.some((life) => life <= 0);
