// Type each word that is shown. No search guesses a word, so only the bot gets anywhere.
import { draw } from "./random.js";

const SYLLABLES = ["ka", "lo", "mi", "ne", "ru", "sha", "to", "vi"];

/** @param {{ rng: number }} game */
const newWord = (game) => Array.from({ length: 4 }, () => SYLLABLES[draw(game, SYLLABLES.length)]).join("");

/** @param {{ seed: number }} setup */
export function init({ seed }) {
  const game = { rng: seed, shown: "", streak: 0, score: 0 };
  game.shown = newWord(game);
  return game;
}

/** @param {ReturnType<typeof init>} game @param {{ word: string }} input */
export function step(game, { word }) {
  if (word === "") return;
  game.streak = word === game.shown ? game.streak + 1 : 0;
  if (game.streak === 0) return;
  game.score += word.length * (game.streak >= 12 ? 2 : 1);
  game.shown = newWord(game);
}

/** @param {ReturnType<typeof init>} game @param {number} _player @param {() => number} random */
export function bot(game, _player, random) {
  if (random() < 0.7) return {};
  return { word: random() < 0.1 ? game.shown.slice(1) : game.shown };
}
