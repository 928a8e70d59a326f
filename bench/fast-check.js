// The baseline that a JavaScript developer would write: fast-check plays random tapes on the client
// and on the wasm build, and compares them at every tick. It does not shrink, as finding is what is
// timed. Exit status: 0 nothing found in time, 1 a difference, 2 an error.

import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

import fc from "fast-check";

import { readToml, runScript, seconds, wholeNumber } from "./script.js";
import { WasmGame, encodeTick } from "./wasm-game.js";

/** @typedef {{ arbitrary: fc.Arbitrary<any>, resting: unknown, pulse: boolean }} Field */
/** @typedef {{ player: number, name: string, field: Field }} Slot */
/** @typedef {{ pace: number, changes: Iterator<any> }} Track */

const USAGE = "usage: node bench/fast-check.js GAME --wasm PATH [--config samerun.toml] [--limit 20s] [--seed N]";
/** The longest that an input is held. Each input of each run takes one of these. */
const PACES = [1, 2, 4, 8, 16, 40, 120, 600];

/** @type {Record<string, fc.Arbitrary<any>>} */
const TYPES = {
  bool: fc.boolean(),
  i32: fc.integer(),
  u32: fc.integer({ min: 0, max: 2 ** 32 - 1 }),
  u64: fc.bigInt({ min: 0n, max: 2n ** 64n - 1n }),
  text: fc.oneof(fc.string(), fc.string({ unit: "grapheme" })),
  date: fc
    .date({ min: new Date("1970-01-01"), max: new Date("2100-12-31"), noInvalidDate: true })
    .map((date) => date.toISOString().slice(0, 10)),
};

/** @param {any} declared a field of samerun.toml @returns {Field} */
function readField(declared) {
  const table = typeof declared === "string" ? { type: declared } : Array.isArray(declared) ? { one_of: declared } : declared;
  const { type, one_of: values, min, max, pulse = false } = table;
  const arbitrary = values ? fc.constantFrom(...values) : (TYPES[type] ?? fc.integer({ min, max }));
  const resting = table.default ?? values?.[0] ?? (type === "bool" ? false : Math.min(Math.max(0, min ?? 0), max ?? 0));
  return { arbitrary, resting, pulse };
}

/** Tapes are endless streams, so that a run which ends early costs nothing to generate.
 * @param {Field} field @returns {fc.Arbitrary<Track>} */
function track({ arbitrary }) {
  const change = fc.record({ wait: fc.nat(), value: arbitrary });
  return fc.record({ pace: fc.constantFrom(...PACES), changes: fc.infiniteStream(fc.noBias(change)) });
}

await runScript(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      wasm: { type: "string" },
      config: { type: "string", default: "samerun.toml" },
      limit: { type: "string", default: "20s" },
      seed: { type: "string", default: "0" },
    },
  });
  const [name] = positionals;
  if (positionals.length !== 1 || !values.wasm) throw new Error(USAGE);
  const declared = readToml(values.config).game?.[name];
  if (!declared) throw new Error(`${values.config} declares no game named ${name}`);
  const client = await import(pathToFileURL(path.resolve(path.dirname(values.config), declared.js)).href);
  const wasm = new WasmGame(values.wasm, name);

  const players = Array.from({ length: declared.players ?? 1 }, (_, player) => player);
  /** @type {Slot[]} */
  const slots = players.flatMap((player) =>
    Object.entries(declared.input).map(([name, field]) => ({ player, name, field: readField(field) })),
  );
  const setups = fc.record(
    Object.fromEntries(Object.entries(declared.setup).map(([key, field]) => [key, readField(field).arbitrary])),
  );
  /** @type {Map<string, Buffer>} */
  const encodedTicks = new Map();
  let ticksPlayed = 0;

  /** @param {object} setup @param {Track[]} tracks */
  const portsAgree = (setup, tracks) => {
    const game = client.init(setup);
    wasm.init(setup);
    const held = slots.map(({ field }) => field.resting);
    const upcoming = tracks.map(({ changes }) => changes.next().value);
    const due = tracks.map(({ pace }, i) => upcoming[i].wait % pace);
    /** @type {Record<string, unknown>[]} */
    const inputs = players.map(() => ({}));
    const input = declared.players ? inputs : inputs[0];
    /** @type {Buffer | undefined} */
    let encoded;
    for (let tick = 0; ; tick++, ticksPlayed++) {
      const over = client.over(game);
      if (!wasm.agreesWith(client.state ? client.state(game) : game, over)) return false;
      if (over || tick === declared.ticks) return true;
      for (let i = 0; i < slots.length; i++) {
        const { player, name, field } = slots[i];
        if (field.pulse) held[i] = field.resting;
        if (tick === due[i]) {
          held[i] = upcoming[i].value;
          upcoming[i] = tracks[i].changes.next().value;
          due[i] += 1 + (upcoming[i].wait % tracks[i].pace);
        }
        if (inputs[player][name] !== held[i]) encoded = undefined;
        inputs[player][name] = held[i];
      }
      if (!encoded) {
        const key = held.join();
        encoded = encodedTicks.get(key) ?? encodeTick(input);
        encodedTicks.set(key, encoded);
      }
      client.step(game, input);
      wasm.step(encoded);
    }
  };

  const result = fc.check(fc.property(setups, fc.tuple(...slots.map(({ field }) => track(field))), portsAgree), {
    seed: wholeNumber("--seed", values.seed, 0),
    numRuns: Number.MAX_SAFE_INTEGER,
    interruptAfterTimeLimit: 1000 * seconds("--limit", values.limit),
    endOnFailure: true,
  });
  const work = `${result.numRuns} cases and ${ticksPlayed} ticks`;
  if (result.counterexample === null) {
    console.log(`no difference in ${work}`);
    return 0;
  }
  console.log(`a difference after ${work}, from the setup ${fc.stringify(result.counterexample[0])}`);
  return 1;
});
