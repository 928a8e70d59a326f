// A baseline that knows no game: it returns to the states that first showed some value of some field, and
// plays on at random on both sides. It exits with 1 once their scores differ.
//
//   node bench/novelty.js GAME SECONDS

import { bothSides, restingInput, valuesOf } from "./plain-game.js";

/** @typedef {{ saved: string, tick: number }} Place */

const MOST_VALUES = 5000;

const [name, seconds] = process.argv.slice(2);
const { server, client, declared } = await bothSides(name);
/** @type {<T>(items: T[]) => T} */
const any = (items) => items[Math.floor(Math.random() * items.length)];
/** @type {Map<string, { values: Set<unknown>, places: Place[] }>} */
const fields = new Map();

/** @param {any} value @param {string} path @param {() => Place} here */
function note(value, path, here) {
  if (typeof value === "object" && value !== null) {
    for (const key in value) note(value[key], Array.isArray(value) ? path : `${path}.${key}`, here);
    return;
  }
  const field = fields.get(path) ?? { values: new Set(), places: [] };
  if (field.values.has(value) || field.values.size === MOST_VALUES) return;
  field.values.add(value);
  field.places.push(here());
  fields.set(path, field);
}

/** @returns {Place} */
function start() {
  if (fields.size === 0 || Math.random() < 0.05) return { saved: JSON.stringify(server.init({ seed: (Math.random() * 2 ** 32) >>> 0 })), tick: 0 };
  return any(any([...fields.values()]).places.slice(-any([1, 4, 30, 300, MOST_VALUES])));
}

const inputs = Object.entries(declared.input).map(([key, field]) => ({ key, isPulse: field.pulse, values: field === "move" ? null : valuesOf(field) }));
while (performance.now() < 1000 * Number(seconds)) {
  const from = start();
  const [sound, slipped, input] = [JSON.parse(from.saved), JSON.parse(from.saved), restingInput(declared)];
  const paces = inputs.map(() => any([1, 0.5, 0.2, 0.1, 0.05, 0.02]));
  const end = Math.min(declared.ticks, from.tick + any([5, 20, 100]));
  for (let tick = from.tick + 1; tick <= end && !server.over?.(sound); tick++) {
    inputs.forEach(({ key, isPulse, values }, at) => {
      if (!values || Math.random() < paces[at]) input[key] = any(values ?? server.moves(sound, 0));
      else if (isPulse) input[key] = values[0];
    });
    server.step(sound, input);
    client.step(slipped, input);
    if (sound.score !== slipped.score) process.exit(1);
    /** @type {Place | undefined} */
    let place;
    if (!server.over?.(sound)) note(sound, "", () => (place ??= { saved: JSON.stringify(sound), tick }));
  }
}
