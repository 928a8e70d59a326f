// Changes the results that the language leaves approximate.
(() => {
  "use strict";

  const samerun = __samerun;
  const { abs, imul } = Math;
  const { isFinite, isInteger, isSafeInteger } = Number;
  /** Functions that are often compared are next to each other, so that they can be moved apart. */
  const APPROXIMATE = "sin cos tan atan2 atan asin acos sinh cosh tanh asinh acosh atanh exp pow expm1 log log2 log1p log10 cbrt hypot".split(" ");
  const PORTABLE = ["sin", "cos", "tan", "atan2", "exp", "log", "pow", "hypot"];
  const MOST_RESULTS = 100000;
  const natives = APPROXIMATE.map((name) => /** @type {any} */ (Math)[name]);
  const bits = new DataView(new ArrayBuffer(8));

  /** @typedef {(name: string, inputs: number[], result: number, index: number) => number} Change */

  /** Whether every engine must give this result.
   * @type {(name: string, inputs: number[], result: number) => boolean} */
  function isFixed(name, inputs, result) {
    if (result === 0 || !isFinite(result)) return true;
    const x = inputs[0];
    if (name === "pow") return inputs[1] === 0 || (isInteger(x) && isInteger(inputs[1]) && inputs[1] > 0 && isSafeInteger(result));
    if (x === 0) return name === "cos" || name === "cosh" || name === "exp";
    return !isFinite(x) && (name === "tanh" || name === "expm1");
  }

  /** The next float, away from zero or towards it. @type {(number: number, outwards: boolean) => number} */
  function neighbour(number, outwards) {
    bits.setFloat64(0, number);
    const low = bits.getUint32(4) + (outwards ? 1 : -1);
    if (low < 0 || low > 0xffffffff) bits.setUint32(0, bits.getUint32(0) + (outwards ? 1 : -1));
    bits.setUint32(4, low);
    return bits.getFloat64(0);
  }

  /** A function of the arguments alone, as any engine's is. @type {(nudge: NonNullable<Probes["nudge"]>) => Change} */
  const nudging = (nudge) => (name, inputs, result, index) => {
    if (isFixed(name, inputs, result)) return result;
    let outwards = nudge.mode === "alternate" ? ((index + nudge.seed) & 1) === 0 : nudge.mode === "up";
    if (nudge.mode === "mixed") {
      let hash = imul(nudge.seed + 1, 0x85ebca77) + index;
      for (const input of inputs) {
        bits.setFloat64(0, input + 0);
        hash = imul(hash ^ bits.getInt32(0), 0x9e3779b1);
        hash = imul(hash ^ (hash >>> 15) ^ bits.getInt32(4), 0xc2b2ae3d);
      }
      outwards = hash < 0;
    }
    // No engine gives a sine above 1, and games rely on that.
    const leavesRange = outwards && abs(result) === 1 && (name === "sin" || name === "cos" || name === "tanh");
    return leavesRange ? result : neighbour(result, outwards);
  };

  /** @type {(text: string) => Record<string, Function>} */
  const loadPortable = (text) => new Function(`"use strict"; ${text.replace(/^export /gm, "")}\nreturn { ${PORTABLE} };`)();

  /** Unlike `String`, it is the same in every engine. @param {number} number */
  function toBits(number) {
    bits.setFloat64(0, number);
    return `${bits.getInt32(0)}:${bits.getInt32(4)}`;
  }

  /** @param {string} text */
  function fromBits(text) {
    text.split(":").forEach((word, at) => bits.setInt32(at * 4, Number(word)));
    return bits.getFloat64(0);
  }

  /** @type {(probes: Probes) => [Substitution, Change][]} */
  function changesFor({ nudge, nudgedFunction, recordMaths, mathsResults, offerPortable }) {
    /** @type {[Substitution, Change][]} */
    const changes = [];
    /** @type {(name: string, inputs: number[]) => string} */
    const keyOf = (name, inputs) => `${name} ${inputs.map(toBits)}`;
    const move = nudge && nudge.mode !== "portable" && nudging(nudge);
    if (move) changes.push(["last-bit", nudgedFunction ? (name, inputs, result, index) => (name === nudgedFunction ? move(name, inputs, result, index) : result) : move]);
    const results = recordMaths ? new Map() : null;
    if (move || results || mathsResults) changeDigits(!!move && !nudgedFunction, mathsResults, results);
    if (results) {
      samerun.reports.maths = () => Object.fromEntries(results);
      changes.push(["engine", (name, inputs, result) => {
        if (results.size < MOST_RESULTS) results.set(keyOf(name, inputs), toBits(result));
        return result;
      }]);
    }
    if (mathsResults) {
      changes.push(["engine", (name, inputs, result) => {
        const recorded = mathsResults[keyOf(name, inputs)];
        return recorded === undefined ? result : fromBits(recorded);
      }]);
    }
    if (offerPortable) {
      const portable = loadPortable(offerPortable);
      changes.push(["libm", (name, inputs, result) => portable[name]?.(...inputs) ?? result]);
      if (!nudge) changes.push(["ulp-up", nudging({ mode: "up" })], ["ulp-down", nudging({ mode: "down" })]);
    }
    return changes;
  }

  const nativeToString = Number.prototype.toString;

  /** Unless the radix is 10 or a power of 2, engines choose how many digits a fraction gets, and the last of them.
   * @type {(isMoved: boolean, recorded: Record<string, string> | null, results: Map<string, string> | null) => void} */
  function changeDigits(isMoved, recorded, results) {
    samerun.patch(Number.prototype, "toString", /** @this {number} @param {any} radix */ function (radix) {
      const text = nativeToString.call(this, radix);
      if (radix === undefined || +radix === 10 || (radix & (radix - 1)) === 0 || isSafeInteger(+this) || !isFinite(+this)) return text;
      const key = `toString ${toBits(+this)} ${radix}`;
      if (results && results.size < MOST_RESULTS) results.set(key, text);
      const other = isMoved ? text.slice(0, -1) + (text.endsWith("1") ? "2" : "1") : (recorded?.[key] ?? text);
      return samerun.substitute(isMoved ? "last-bit" : "engine", `(${+this}).toString`, [radix], text, other);
    });
  }

  /** @type {Samerun["power"]} */
  const nativePower = (base, exponent) => base ** exponent;

  samerun.onOpen.push(({ world }) => {
    samerun.power = nativePower;
    const { probes } = world;
    if (!probes) return;
    const changes = changesFor(probes);
    const portable = probes.portable ? loadPortable(probes.portable) : {};
    if (changes.length === 0 && !probes.portable) return;

    APPROXIMATE.forEach((name, index) => {
      /** @type {(label: string, native: Function, inputs: number[], site?: number) => number} */
      const call = (label, native, inputs, site) => {
        if (portable[name]) return portable[name](...inputs);
        let result = native(...inputs);
        for (const [substitution, change] of changes) {
          if (!probes.filter || samerun.offersSubstitution(substitution)) result = samerun.substitute(substitution, label, inputs, result, change(name, inputs, result, index), site);
        }
        return result;
      };
      const [label, native] = [`Math.${name}`, natives[index]];
      /** @type {(...inputs: any[]) => number} */
      let standIn = (x) => +call(label, native, [+x]);
      if (name === "hypot") standIn = (...sides) => +call(label, native, sides.map(Number));
      else if (native.length === 2) standIn = (x, y) => +call(label, native, [+x, +y]);
      samerun.patch(Math, name, standIn);
      if (name !== "pow") return;
      samerun.power = (base, exponent, site) =>
        typeof base === "bigint" || typeof exponent === "bigint" ? base ** exponent : call("**", nativePower, [+base, +exponent], site);
    });
  });
})();
