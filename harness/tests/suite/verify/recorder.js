// Plays as a client would, and prints the receipts. `recorder.rs` runs this and verifies them.
//   node recorder.js random|stars GAMES_AS_JSON

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { Recorder, inputsOf, transcriptHash } from "../../../../sdk/js/recorder.js";

const [scenario, declared] = process.argv.slice(2);
const declaration = (name) => ({ name, ...JSON.parse(declared)[name] });

async function print(receipt) {
  console.log(JSON.stringify({ ...receipt, transcript_sha256: await transcriptHash(receipt.tape) }));
}

const VALUES = {
  fire: [false, true],
  jump: [false, true],
  dir: [-1, 0, 63],
  gear: [2, 5],
  tool: ["axe", 7, true],
  aim: [-(2 ** 31), 0, 2 ** 31 - 1],
  stick: [-0, 1e-7, 0.1 + 0.2, -1.5],
  code: [0n, 2n ** 64n - 1n],
  say: ["", 'a "b" \\ c', "é 🐍\n"],
  when: ["2000-01-01", "2026-03-08"],
  count: [4, 2 ** 32 - 1],
};

let state = 1;
const pick = (values) => values[((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % values.length];

async function playAtRandom(name, setup, spellings) {
  const game = declaration(name);
  const { init, step } = await import(pathToFileURL(game.js));
  const someKeys = () => {
    const pressed = Object.keys(game.input).filter(() => pick([true, false, false, false, false, false, false]));
    return Object.fromEntries(pressed.map((field) => [field, pick(VALUES[field])]));
  };
  for (let run = 0; run < 10; run++) {
    const [recorder, live] = [new Recorder(game, setup), init(setup)];
    const inputs = Array.from({ length: 10 * run }, () =>
      recorder.tick(game.players ? Array.from({ length: game.players }, someKeys) : someKeys()),
    );
    for (const input of inputs) step(live, input);
    assert.deepEqual([...inputsOf(game, recorder.receipt())], inputs);
    for (const spelling of spellings) await print(recorder.receipt({ claimed_score: live.score }, spelling));
  }
}

if (scenario === "random") {
  await playAtRandom("keys", { seed: 1 }, ["objects", "tuples", "runs"]);
  await playAtRandom("wide", { seed: 2n ** 63n, day: "2026-03-08" }, ["objects", "tuples"]);
} else {
  const solution = [3, 5, 7, 2, 4, 1, 8, 0, 6];
  for (const [seconds, hints] of [[42, 0], [100, 1]]) {
    const recorder = new Recorder(declaration("stars"), { mode: "daily", level: 0, day: "2026-03-08", code: 0n });
    const place = (column, row) => (row < hints ? undefined : { tap: 10 * row + column });
    recorder.solve({ solution, seconds, hints }, { place, hint: { hint: true }, submit: { submit: true } });
    await print(recorder.receipt({}, "tuples"));
  }
}
