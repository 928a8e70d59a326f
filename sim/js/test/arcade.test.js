// The JavaScript ports of arena, snake and blocks. `samerun check` compares them with the Rust ones.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import * as arena from "../arena.js";
import * as blocks from "../blocks.js";
import * as snake from "../snake.js";

const GAMES = [
  { name: "arena", rules: arena, held: { dir: -1 }, pulses: { dash: false } },
  { name: "snake", rules: snake, held: {}, pulses: { turn: "none" } },
  { name: "blocks", rules: blocks, held: { soft: false }, pulses: { action: "none" } },
];

for (const { name, rules, held, pulses } of GAMES) {
  const folder = new URL(`../../../corpus/${name}/replays/`, import.meta.url);
  for (const file of readdirSync(folder)) {
    test(`every state of ${name}/${file} is sound and saves exactly`, () => {
      const { setup, ticks, tape } = JSON.parse(readFileSync(new URL(file, folder), "utf8"));
      const changes = new Map(tape.map(({ tick, input }) => [tick, input]));
      const game = rules.init(setup);
      let input = held;
      for (let tick = 0; tick < ticks; tick++) {
        assert.ok(!rules.over(game));
        input = { ...input, ...pulses, ...changes.get(tick) };
        rules.step(game, input);
        rules.invariant(game);
        assert.deepEqual(rules.load(rules.save(game)), game);
      }
      assert.ok(game.score > 0);
      assert.ok(rules.draw(game).length > 1);
    });
  }
}
