// Records a run as a receipt for `samerun verify` and `samerun serve`, and plays a ghost back.
// It has no dependencies: copy this file into the game. docs/receipts.md describes the format.

/**
 * @typedef {any} Value A field's value: as a game has it, or as JSON.
 * @typedef {string | Value[] | FieldTable} Form A field as samerun.toml declares it.
 * @typedef {Record<string, Value | undefined>} Input
 *
 * @typedef {object} FieldTable
 * @property {string} [type]
 * @property {number} [min]
 * @property {number} [max]
 * @property {Value[]} [one_of]
 * @property {Value} [default]
 * @property {boolean} [pulse]
 * @property {Form} [list]
 * @property {Record<string, Form>} [record]
 * @property {Form[]} [tuple]
 * @property {Form} [optional]
 * @property {Record<string, Record<string, Form> | Form[]>} [variants]
 * @property {string} [tag]
 *
 * @typedef {object} Game As samerun.toml declares it, and as `GET /v1/games` gives it.
 * @property {string} name
 * @property {number} [version]
 * @property {number} [tick_rate]
 * @property {number | null} [players]
 * @property {Record<string, Form> | null} [input]
 *
 * @typedef {FieldTable & { name: string, resting: Value }} Field
 * @typedef {{ tick: number, player?: number, input: Record<string, Value> }} Entry
 */

/** @type {Record<string, FieldTable>} */
const BOUNDS = { i32: { min: -(2 ** 31), max: 2 ** 31 - 1 }, u32: { min: 0, max: 2 ** 32 - 1 } };

/** @param {Form} form @returns {FieldTable} */
function tableOf(form) {
  const table = typeof form === "string" ? { type: form } : Array.isArray(form) ? { one_of: form } : form;
  const bounds = BOUNDS[table.type ?? ""];
  // This runs for each field of each tick, so a table that lacks nothing is not copied.
  return bounds && (table.min === undefined || table.max === undefined) ? { ...bounds, ...table } : table;
}

/** @param {Game} game @returns {Field[]} */
function fieldsOf(game) {
  return Object.entries(game.input ?? {}).map(([name, form]) => {
    const table = tableOf(form);
    return { name, ...table, pulse: table.pulse || table.type === "move", resting: restingOf(table) };
  });
}

/** @type {(record: Record<string, any>, change: (value: any, name: string) => any) => Record<string, any>} */
const mapValues = (record, change) => Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));

/** What a variant holds, if anything. @param {Record<string, Form> | Form[]} fields @returns {Form | undefined} */
function payloadOf(fields) {
  if (Array.isArray(fields)) return fields.length > 1 ? { tuple: fields } : fields[0];
  return Object.keys(fields).length > 0 ? { record: fields } : undefined;
}

/** The default, as JSON. @param {Form} form @returns {Value} */
function restingOf(form) {
  const table = tableOf(form);
  const { type, list, record, tuple, variants, tag, min = 0, max = Infinity } = table;
  if (table.default !== undefined) return toJson(convert(table, table.default, revive));
  if (list) return Array.from({ length: min }, () => restingOf(list));
  if (record) return mapValues(record, restingOf);
  if (tuple) return tuple.map(restingOf);
  if (table.optional || type === "move") return null;
  if (variants) {
    const [[name, fields]] = Object.entries(variants);
    const payload = payloadOf(fields);
    return tag ? { [tag]: name, ...(payload && restingOf(payload)) } : payload ? { [name]: restingOf(payload) } : name;
  }
  if (type === "u64" || type === "bytes") return type === "u64" ? String(min) : "00".repeat(min);
  return table.one_of?.[0] ?? { bool: false, text: "", date: "2000-01-01" }[type ?? ""] ?? Math.min(Math.max(0, min), max);
}

/** A copy of a value, with each scalar in it passed through `scalar`. It throws if the shape is not the declared one.
 * @param {Form} form @param {Value} value @param {(table: FieldTable, value: Value) => Value} scalar @returns {Value} */
function convert(form, value, scalar) {
  const table = tableOf(form);
  const { type, list, record, tuple, optional, variants, tag, min = 0, max = 0 } = table;
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  if (type === "move") return JSON.parse(JSON.stringify(value));
  if (optional) return value === null || value === undefined ? null : convert(optional, value, scalar);
  if (list && Array.isArray(value) && value.length >= min && value.length <= max) return value.map((item) => convert(list, item, scalar));
  if (tuple && Array.isArray(value) && value.length === tuple.length) return tuple.map((part, at) => convert(part, value[at], scalar));
  if (record && isObject && Object.keys(value).every((name) => Object.hasOwn(record, name))) {
    const isLeftOut = (/** @type {string} */ name) => value[name] === undefined && tableOf(record[name]).default !== undefined;
    return mapValues(record, (part, name) => convert(part, isLeftOut(name) ? convert(part, restingOf(part), revive) : value[name], scalar));
  }
  if (variants) {
    const { [tag ?? ""]: tagged, ...rest } = isObject ? value : {};
    const [name, held] = tag ? [tagged, rest] : Object.keys(rest).length === 1 ? Object.entries(rest)[0] : [value, {}];
    if (typeof name !== "string" || !Object.hasOwn(variants, name)) throw new RangeError();
    const payload = payloadOf(variants[name]);
    const copy = convert(payload ?? { record: {} }, held, scalar);
    return tag ? { [tag]: name, ...copy } : payload ? { [name]: copy } : name;
  }
  if (list || tuple || record) throw new RangeError();
  return scalar(table, value);
}

/** A `u64` is a BigInt in a game and a decimal string in JSON. Bytes are a Uint8Array and hexadecimal.
 * @param {FieldTable} table @param {Value} value */
function revive({ type }, value) {
  if (type !== "bytes") return type === "u64" ? BigInt(value) : value;
  return Uint8Array.from(typeof value === "string" ? (value.match(/../g) ?? []).map((pair) => parseInt(pair, 16)) : value);
}

/** @param {Value} value @returns {Value} */
function toJson(value) {
  if (value instanceof Uint8Array) return Array.from(value, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (typeof value === "object" && value !== null && !value.toJSON) return Array.isArray(value) ? value.map(toJson) : mapValues(value, toJson);
  // JSON has no -0, so the game must not see one either.
  return typeof value === "bigint" ? String(value) : value === 0 ? 0 : value;
}

/** A value that a game gave, as JSON. @param {Field} field @param {Value} value */
function spell(field, value) {
  try {
    return convert(field, value, (table, scalar) => {
      if (!allows(table, scalar)) throw new RangeError();
      return toJson(scalar);
    });
  } catch {
    throw new RangeError(`\`${field.name}\` cannot be ${typeof value === "object" ? JSON.stringify(toJson(value)) : value}`);
  }
}

/** Each player's input as the game takes it, in a copy of its own.
 * @param {Game} game @param {Field[]} fields @param {Record<string, Value>[]} inputs as JSON */
function forGame({ players }, fields, inputs) {
  const copies = inputs.map((input) => Object.fromEntries(fields.map((field) => [field.name, convert(field, input[field.name], revive)])));
  return players ? copies : copies[0];
}

/** @param {FieldTable} table @param {any} value */
function allows({ type, one_of, min = -Number.MAX_VALUE, max = Number.MAX_VALUE }, value) {
  if (one_of) return one_of.includes(value);
  if (type === "bool") return typeof value === "boolean";
  if (type === "bytes") return value instanceof Uint8Array && value.length >= min && value.length <= max;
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
      Object.assign(inputs[player], input);
    }
    yield forGame(game, fields, inputs);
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
  /** Each player's latest input, as JSON. */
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
      this.#entries.push({ tick: this.#ticks, ...(players ? { player } : {}), input: changed });
    });
    this.#inputs = carried.map((held, player) => ({ ...held, ...changes[player] }));
    this.#ticks++;
    return forGame(this.#game, this.#fields, this.#inputs);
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
      objects: () => toJson(this.#entries),
      tuples: () => this.#tuples(),
      runs: () => this.#runs(),
    };
    if (!Object.hasOwn(spellings, spelling)) throw new TypeError("a tape is spelled as objects, tuples or runs");
    const { name, version = 1 } = this.#game;
    const [setup, tape] = [toJson(this.#setup), spellings[spelling]()];
    return { format: 1, game: name, version, setup, ticks: this.#ticks, tape, ...toJson(more) };
  }

  /** @param {Record<string, Value>} held @param {Input} input */
  #changes(held, input) {
    /** @type {Record<string, Value>} */
    const changes = {};
    for (const [name, value] of Object.entries(input)) {
      const field = this.#fields.find((declared) => declared.name === name);
      if (!field) throw new TypeError(`\`${name}\` is not a declared input field`);
      const json = value === undefined ? held[name] : spell(field, value);
      if (JSON.stringify(json) !== JSON.stringify(held[name])) changes[name] = json;
    }
    return changes;
  }

  #tuples() {
    return this.#entries.map(({ tick, player, input }) => {
      const values = this.#fields.map(({ name, type }) => {
        if (!Object.hasOwn(input, name)) return null;
        if (input[name] === null) throw new TypeError(`tuples cannot set \`${name}\` to null; spell the tape as objects`);
        return type === "bool" ? Number(input[name]) : toJson(input[name]);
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
