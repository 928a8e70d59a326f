// Seeded random inputs for a game whose fields are booleans, lists of values and integer ranges.

/** @typedef {{ ticks: number, tape: { tick: number, player?: number, input: Record<string, any> }[] }} Run */

/** Numbers from 0 to below 1. @param {number} seed */
export const seededRandom = (seed) => () => {
  seed = (seed + 0x9e3779b9) | 0;
  let word = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return ((word ^ (word >>> 16)) >>> 0) / 2 ** 32;
};

/** @param {any} field @param {() => number} random */
function anyValue(field, random) {
  const values = Array.isArray(field) ? field : (field.one_of ?? ((field.type ?? field) === "bool" ? [false, true] : null));
  return values ? values[Math.floor(random() * values.length)] : field.min + Math.floor(random() * (field.max - field.min + 1));
}

/** The run, played on up to `ticks` with one field of each player drawn in every fifth tick.
 * @template {Run} R @param {{ players?: number, input: Record<string, any> }} game @param {R} run @param {number} ticks @param {() => number} random */
export function randomPlay(game, run, ticks, random) {
  const [fields, tape] = [Object.entries(game.input), [...run.tape]];
  for (let tick = run.ticks; tick < ticks; tick++) {
    for (let player = 0; player < (game.players ?? 1); player++) {
      const [name, field] = fields[Math.floor(random() * fields.length)];
      if (random() < 0.2) tape.push({ tick, player, input: { [name]: anyValue(field, random) } });
    }
  }
  return { ...run, ticks: Math.max(ticks, run.ticks), tape };
}
