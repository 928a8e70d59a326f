import assert from "node:assert/strict";
import { test } from "node:test";

import { Checkpoints } from "../checkpoints.js";

const lines = (checkpoints) => checkpoints.log().trim().split("\n");

test("the ring is bounded, and the last tick of a game has a digest", () => {
  const checkpoints = new Checkpoints({ every: 100, recent: 2 });
  for (let tick = 0; tick <= 250; tick++) checkpoints.add(tick, { tick }, { over: tick === 250 });
  assert.deepEqual(checkpoints.list().map(({ tick }) => tick), [0, 100, 200, 250]);
  assert.deepEqual(lines(checkpoints).slice(4), ['{"tick":249,"state":{"tick":249}}', '{"tick":250,"state":{"tick":250}}']);
});

test("a state keeps what JSON would lose", () => {
  const checkpoints = new Checkpoints({ recent: 1, ignore: ["view"] });
  checkpoints.add(1, { view() {}, all: [NaN, -0, 2 ** 70, 2n ** 70n, new Map([["$int", new Set([1])]])] });
  const all = '[{"$float":"NaN"},-0.0,1.1805916207174113e+21,1180591620717411303424,{"$map":{"$int":[1]}}]';
  assert.deepEqual(lines(checkpoints), [`{"tick":1,"state":{"all":${all}}}`]);
});

test("what is no data is refused", () => {
  const cycle = {};
  cycle.self = cycle;
  for (const state of [cycle, { draw() {} }]) {
    for (const tick of [0, 1]) assert.throws(() => new Checkpoints({ recent: 1 }).add(tick, state), /no data/);
  }
  assert.throws(() => new Checkpoints({ every: 0 }), RangeError);
});
