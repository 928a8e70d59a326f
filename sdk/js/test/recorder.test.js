// What the recorder writes. harness/tests/suite/verify/recorder.rs holds it to the verifier.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Recorder, inputsOf } from "../recorder.js";

const input = { dir: { min: -1, max: 63, default: -1 }, dash: { type: "bool", pulse: true } };
const game = { name: "g", version: 3, input };
const play = [{}, { dir: 5 }, { dir: 5, dash: true }, { dash: true }, {}, { dir: -1 }];

test("only changes are kept, and each pulse", () => {
  const recorder = new Recorder(game, { seed: 7n });
  const inputs = play.map((tick) => recorder.tick(tick));
  const tape = [
    { tick: 1, input: { dir: 5 } },
    { tick: 2, input: { dash: true } },
    { tick: 3, input: { dash: true } },
    { tick: 5, input: { dir: -1 } },
  ];
  const receipt = recorder.receipt({ claimed_score: 9n });
  assert.deepEqual(receipt, { format: 1, game: "g", version: 3, setup: { seed: "7" }, ticks: 6, tape, claimed_score: "9" });
  assert.equal(JSON.stringify(recorder.receipt({}, "tuples").tape), "[[1,5,null],[2,null,1],[3,null,1],[5,-1,null]]");
  assert.equal(recorder.receipt({}, "runs").tape, "0x1,6x1,71x2,6x1,0x1");
  assert.deepEqual([...inputsOf(game, receipt)], inputs);
});

test("a game that changes its input does not change the record", () => {
  const recorder = new Recorder(game, {});
  recorder.tick({ dir: 5 }).dir = 9;
  assert.deepEqual(recorder.tick(), { dir: 5, dash: false });
  assert.equal(recorder.tick({ dir: -0 }).dir, 0);
});

test("an input that the verifier would refuse throws, and records nothing", () => {
  const recorder = new Recorder({ ...game, players: 2 }, {});
  assert.throws(() => recorder.tick([{ dir: 1 }, { dir: 64 }]), /`dir` cannot be 64/);
  assert.throws(() => recorder.tick([{ dir: NaN }]), /`dir` cannot be NaN/);
  assert.throws(() => recorder.tick([{ dash: 1 }]), /`dash` cannot be 1/);
  assert.throws(() => recorder.tick([{ jump: true }]), /`jump` is not a declared input field/);
  assert.throws(() => recorder.tick({ dir: 1 }), /a list for 2 players/);
  assert.throws(() => recorder.tick([{}, {}, {}]), /a list for 2 players/);
  assert.throws(() => recorder.receipt({}, "csv"), /objects, tuples or runs/);
  assert.deepEqual([recorder.receipt().ticks, recorder.receipt().tape], [0, []]);
});

test("runs refuse a field that they cannot hold", () => {
  const recorder = new Recorder({ name: "g", input: { say: "text" } }, {});
  recorder.tick({ say: "hi" });
  assert.throws(() => recorder.receipt({}, "runs"), /runs cannot hold `say`/);
});

test("nested fields and moves are copied, checked and played back", () => {
  const orders = { tag: "type", variants: { wait: {}, hit: { id: "u64", hard: { type: "bool", default: true } } } };
  const input = {
    orders: { list: orders, max: 2, pulse: true },
    aim: { optional: { tuple: ["bool", { min: 1, max: 3 }] } },
    stance: { variants: { low: {}, high: ["bool"] } },
    chat: { type: "bytes", max: 2 },
    play: "move",
  };
  const game = { name: "g", input };
  const recorder = new Recorder(game, { deck: [1n] });
  const given = { orders: [{ type: "hit", id: 7n }, { type: "wait" }], aim: [true, 2], stance: { high: true }, chat: Uint8Array.of(1, 255), play: { to: "e4" } };
  const played = [recorder.tick(), recorder.tick(given), recorder.tick({ aim: null })];
  given.orders.length = 0;
  assert.deepEqual(played[0], { orders: [], aim: null, stance: "low", chat: new Uint8Array(), play: null });
  assert.deepEqual(played[2], { ...played[0], stance: { high: true }, chat: Uint8Array.of(1, 255) });
  const receipt = JSON.parse(JSON.stringify(recorder.receipt()));
  assert.deepEqual(receipt.setup, { deck: ["1"] });
  assert.deepEqual(receipt.tape, [
    { tick: 1, input: { orders: [{ type: "hit", id: "7", hard: true }, { type: "wait" }], aim: [true, 2], stance: { high: true }, chat: "01ff", play: { to: "e4" } } },
    { tick: 2, input: { aim: null } },
  ]);
  assert.deepEqual([...inputsOf(game, receipt)], played);
  assert.throws(() => recorder.receipt({}, "tuples"), /cannot set `aim` to null/);
  const wrong = [{ orders: [{ type: "run" }] }, { orders: [{ type: "hit" }] }, { orders: [{ type: "wait", id: 1n }] }, { orders: Array(3).fill({ type: "wait" }) }, { aim: [true, 4] }, { chat: new Uint8Array(3) }];
  for (const one of wrong) assert.throws(() => recorder.tick(one), /cannot be/);
});
