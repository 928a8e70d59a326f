// Records a run as a receipt for `samerun verify` and `samerun serve`, and plays a ghost back.
// It has no dependencies: copy this file into the game. docs/receipts.md describes the format.

/**
 * @typedef {boolean | number | bigint | string} Value
 * @typedef {Record<string, Value | undefined>} Input
 *
 * @typedef {object} FieldTable
 * @property {string} [type]
 * @property {number} [min]
 * @property {number} [max]
 * @property {Value[]} [one_of]
 * @property {Value} [default]
 * @property {boolean} [pulse]
 *
 * @typedef {object} Game As samerun.toml declares it, and as `GET /v1/games` gives it.
 * @property {string} name
 * @property {number} [version]
 * @property {number} [tick_rate]
 * @property {number | null} [players]
 * @property {Record<string, string | Value[] | FieldTable> | null} [input]
 *
 * @typedef {FieldTable & { name: string, resting: Value }} Field
 * @typedef {{ tick: number, player?: number, input: Record<string, Value> }} Entry
 */

/** @type {Record<string, FieldTable>} */
const BOUNDS = { i32: { min: -(2 ** 31), max: 2 ** 31 - 1 }, u32: { min: 0, max: 2 ** 32 - 1 } };

/** @param {Game} game @returns {Field[]} */
function fieldsOf(game) {
  return Object.entries(game.input ?? {}).map(([name, form]) => {
    const table = typeof form === "string" ? { type: form } : Array.isArray(form) ? { one_of: form } : form;
    const field = { name, ...BOUNDS[table.type ?? ""], ...table };
    const nearestZero = Math.min(Math.max(0, field.min ?? 0), field.max ?? Infinity);
    const usual = { bool: false, text: "", date: "2000-01-01" }[field.type ?? ""] ?? nearestZero;
    return { ...field, resting: revive(field, field.default ?? field.one_of?.[0] ?? usual) };
  });
}

/** A `u64` is a BigInt in a game and a decimal string in JSON.
 * @param {FieldTable} field @param {Value} value */
function revive(field, value) {
  return field.type === "u64" ? BigInt(value) : value;
}

/** @param {Record<string, Value>} values */
function toJson(values) {
  const spell = (/** @type {Value} */ value) => (typeof value === "bigint" ? String(value) : value);
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, spell(value)]));
}

/** @param {Field} field @param {any} value */
function allows({ type, one_of, min = -Number.MAX_VALUE, max = Number.MAX_VALUE }, value) {
  if (one_of) return one_of.includes(value);
  if (type === "bool") return typeof value === "boolean";
  if (type === "text" || type === "date") return typeof value === "string";
  const isOfType = type === "u64" ? typeof value === "bigint" && BigInt.asUintN(64, value) === value
    : type ? Number.isInteger(value) : typeof value === "number";
  return isOfType && value >= min && value <= max;
}

/** One player's input at the next tick, if nothing changes.
 * @param {Field[]} fields @param {Record<string, Value>} [last] */
function carriedOver(fields, last) {
  return Object.fromEntries(fields.map(({ name, pulse, resting }) => [name, last && !pulse ? last[name] : resting]));
}

/** The input of each tick of a receipt whose tape is a list of objects, as a ghost's is.
 * @param {Game} game @param {{ ticks: number, tape: Entry[] }} receipt @returns {Generator<any, void>} */
export function* inputsOf(game, { ticks, tape }) {
  const fields = fieldsOf(game);
  let inputs = Array.from({ length: game.players ?? 1 }, () => carriedOver(fields));
  for (let tick = 0, next = 0; tick < ticks; tick++) {
    inputs = inputs.map((last) => carriedOver(fields, last));
    for (; tape[next]?.tick === tick; next++) {
      const { player = 0, input } = tape[next];
      for (const field of fields.filter(({ name }) => Object.hasOwn(input, name))) {
        inputs[player][field.name] = revive(field, input[field.name]);
      }
    }
    const copies = inputs.map((input) => ({ ...input }));
    yield game.players ? copies : copies[0];
  }
}

/** The value for a receipt's `transcript_sha256`. A browser can give it only on HTTPS or localhost.
 * @param {unknown} tape */
export async function transcriptHash(tape) {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(tape)));
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Recorder {
  #game;
  #setup;
  #fields;
  /** Each player's latest input. */
  #inputs;
  /** @type {Entry[]} */
  #entries = [];
  #ticks = 0;

  /** @param {Game} game @param {Record<string, Value>} setup */
  constructor(game, setup) {
    this.#game = game;
    this.#setup = toJson(setup);
    this.#fields = fieldsOf(game);
    this.#inputs = Array.from({ length: game.players ?? 1 }, () => carriedOver(this.#fields));
  }

  /** Records one tick. A field that is left out holds, unless it is a pulse.
   * @param {Input | (Input | undefined)[]} [input] A list, where the game declares `players`.
   * @returns {any} The whole input, as a replay will have it. Give this to the game's `step`. */
  tick(input) {
    const { players } = this.#game;
    const given = Array.isArray(input) ? input : [input];
    if (input !== undefined && (Array.isArray(input) !== Boolean(players) || given.length > (players ?? 1))) {
      throw new TypeError(players ? `the input must be a list for ${players} players` : "the input must be an object");
    }
    const carried = this.#inputs.map((last) => carriedOver(this.#fields, last));
    const changes = carried.map((held, player) => this.#changes(held, given[player] ?? {}));
    changes.forEach((changed, player) => {
      if (Object.keys(changed).length === 0) return;
      this.#entries.push({ tick: this.#ticks, ...(players ? { player } : {}), input: toJson(changed) });
    });
    this.#inputs = carried.map((held, player) => ({ ...held, ...changes[player] }));
    this.#ticks++;
    const copies = this.#inputs.map((whole) => ({ ...whole }));
    return players ? copies : copies[0];
  }

  /** Records a solved puzzle as play: the hints, a placement for each part of the solution, a wait,
   * and the submission, which falls on the tick that ends `seconds`.
   * @template Part
   * @param {{ solution: Part[], seconds?: number, hints?: number }} solved
   * @param {{ place: (part: Part, index: number) => Input | undefined, hint?: Input, submit?: Input }} moves
   *   `place` gives nothing for a part that needs no move, as when a hint has placed it.
   * @returns {any[]} The input of each tick. */
  solve({ solution, seconds = 0, hints = 0 }, { place, hint, submit }) {
    if (hints > 0 && !hint) throw new TypeError("`hints` needs the input that asks for one, as `hint`");
    const placements = solution.map((part, index) => place(part, index)).filter(Boolean);
    const moves = [...Array(hints).fill(hint), ...placements];
    const wait = Math.max(0, Math.ceil(seconds * (this.#game.tick_rate ?? 60)) - moves.length - 1);
    return [...moves, ...Array(wait), submit].map((input) => this.tick(input));
  }

  /** The run so far, to be sent as JSON.
   * @param {Record<string, unknown>} [more] Further keys, such as `claimed_score`, `token` and `name`.
   * @param {"objects" | "tuples" | "runs"} [spelling] How the tape is written. */
  receipt(more = {}, spelling = "objects") {
    const spellings = {
      objects: () => this.#entries.map((entry) => ({ ...entry, input: { ...entry.input } })),
      tuples: () => this.#tuples(),
      runs: () => this.#runs(),
    };
    if (!Object.hasOwn(spellings, spelling)) throw new TypeError("a tape is spelled as objects, tuples or runs");
    const { name, version = 1 } = this.#game;
    const [setup, tape] = [{ ...this.#setup }, spellings[spelling]()];
    return { format: 1, game: name, version, setup, ticks: this.#ticks, tape, ...toJson(/** @type {any} */ (more)) };
  }

  /** @param {Record<string, Value>} held @param {Input} input */
  #changes(held, input) {
    /** @type {Record<string, Value>} */
    const changes = {};
    for (const [name, value] of Object.entries(input)) {
      const field = this.#fields.find((declared) => declared.name === name);
      if (!field) throw new TypeError(`\`${name}\` is not a declared input field`);
      if (value === undefined || value === held[name]) continue;
      if (!allows(field, value)) throw new RangeError(`\`${name}\` cannot be ${value}`);
      // JSON has no -0, so the game must not see one either.
      changes[name] = value === 0 ? 0 : value;
    }
    return changes;
  }

  #tuples() {
    return this.#entries.map(({ tick, player, input }) => {
      const values = this.#fields.map(({ name, type }) => {
        if (!Object.hasOwn(input, name)) return null;
        return type === "bool" ? Number(input[name]) : input[name];
      });
      return player === undefined ? [tick, ...values] : [tick, player, ...values];
    });
  }

  #runs() {
    /** @type {{ keys: string, ticks: number }[]} */
    const runs = [];
    for (const input of inputsOf(this.#game, { ticks: this.#ticks, tape: this.#entries })) {
      const keys = [input].flat().map((own) => pack(this.#fields, own)).join("/");
      const last = runs.at(-1);
      if (last?.keys === keys) last.ticks++;
      else runs.push({ keys, ticks: 1 });
    }
    return runs.map(({ keys, ticks }) => `${keys}x${ticks}`).join(",");
  }
}

/** One player's input as a number that has a digit for each field, the first the lowest.
 * @param {Field[]} fields @param {Record<string, any>} input */
function pack(fields, input) {
  const packed = fields.reduceRight((higher, { name, type, one_of, min = NaN, max = NaN }) => {
    const values = type === "bool" ? [false, true] : one_of;
    if (values) return higher * BigInt(values.length) + BigInt(values.indexOf(input[name]));
    if (![min, max, input[name]].every(Number.isInteger)) {
      throw new TypeError(`runs cannot hold \`${name}\`; spell the tape as objects or tuples`);
    }
    return higher * (BigInt(max) - BigInt(min) + 1n) + BigInt(input[name]) - BigInt(min);
  }, 0n);
  if (packed >> 64n) throw new RangeError("runs hold 64 bits a player; spell the tape as objects or tuples");
  return packed;
}
