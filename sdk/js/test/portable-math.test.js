import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as math from "../portable-math.js";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const { format, vectors } = JSON.parse(read("../../tests/math-vectors.json"));

for (const [name, portable] of Object.entries(math)) {
  test(`${name} reproduces the vectors that Rust passes`, () => {
    assert.equal(format, 1);
    const own = vectors.filter((vector) => vector.startsWith(`${name} `));
    assert.ok(own.length >= 40);
    for (const vector of own) {
      const words = vector.split(" ").slice(1);
      const numbers = words.map((hex) => Buffer.from(hex, "hex").readDoubleBE());
      const expected = numbers.pop();
      assert.equal(portable(...numbers), expected, vector);
    }
  });
}

test("hypot takes any number of sides, as Math.hypot does", () => {
  assert.deepEqual([math.hypot(), math.hypot(-2), math.hypot(3, 4, 12)], [0, 2, 13]);
});

test("the module uses no operation that engines may round differently", () => {
  const code = read("../portable-math.js").replace(/\/\*[^]*?\*\/|\/\/.*/g, "");
  assert.doesNotMatch(code, /\*\*|Math\.(?!(abs|floor|trunc|sign|min|max|sqrt|PI|LN2|LOG2E)\b)/);
});
