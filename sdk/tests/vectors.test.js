// The encoding and the digests that run inside an engine, against the vectors that Rust passes too.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInThisContext } from "node:vm";

import * as digesting from "../js/digest.js";
import * as hashing from "../js/hash.js";
import * as values from "../js/values.js";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
globalThis.__samerun = { ...values, ...hashing };
for (const script of ["encode", "digest-encoded"]) runInThisContext(read(`../../harness/crates/runtime/js/${script}.js`));
const { digestEncoded, encode } = globalThis.__samerun;
const { vectors, malformed } = JSON.parse(read("vectors.json"));

function rulesOf({ ignore = [], unordered = [], signed_zero = false }) {
  const written = (paths) => paths.map((path) => path.map((step) => (step === null ? "[*]" : `[${JSON.stringify(step)}]`)).join(""));
  return digesting.rulesOf({ ignore: written(ignore), unordered: written(unordered), floats: signed_zero ? "bits" : undefined });
}

function digest(state, over, rules, out, at) {
  assert.match(digesting.digest(state, over, rules), /^[0-9a-f]{16}$/);
  digesting.absorbState(state, over, rules, Infinity);
  return hashing.finish(out, at);
}

for (const vector of vectors) {
  test(vector.name, () => {
    const rules = rulesOf(vector);
    const check = (digestOf, state, spelling) => {
      const out = new BigUint64Array(1);
      const hasNan = digestOf(state, vector.over ?? false, rules, new Int32Array(out.buffer), 0);
      assert.deepEqual([out[0].toString(16).padStart(16, "0"), hasNan], [vector.digest, vector.has_nan ?? false], spelling);
    };
    for (const hex of vector.encodings) check(digestEncoded, Buffer.from(hex, "hex"), hex);
    for (const source of vector.js) {
      const value = runInThisContext(`(${source})`);
      check(digest, value, source);
      check(digestEncoded, encode(value, rules.mask), `${source}, encoded`);
    }
  });
}

test("malformed bytes have no digest", () => {
  for (const hex of [...malformed, "09".repeat(257) + "0c".repeat(257)]) {
    assert.equal(digestEncoded(Buffer.from(hex, "hex"), false, rulesOf({}), new Int32Array(2), 0), null, hex);
  }
});
