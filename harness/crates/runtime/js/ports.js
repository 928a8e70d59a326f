// Offers as interventions what a port of the game might compute instead: the arithmetic of another
// language, or a mutation of a rule.
(() => {
  "use strict";

  const samerun = __samerun;
  const { abs, ceil, floor, fround, imul, round, trunc } = Math;
  const { isInteger } = Number;
  const EXACT_BELOW = 2 ** 53;
  const MOST_CARRIED = 64;

  /** @typedef {(a: any, b: any) => any} Operator */
  /** @type {Record<string, Operator>} */
  const NATIVE = {
    "+": (a, b) => a + b,
    "-": (a, b) => a - b,
    "*": (a, b) => a * b,
    "/": (a, b) => a / b,
    "%": (a, b) => a % b,
    "<<": (a, b) => a << b,
    ">>": (a, b) => a >> b,
    ">>>": (a, b) => a >>> b,
    "&": (a, b) => a & b,
    "|": (a, b) => a | b,
    "^": (a, b) => a ^ b,
    "<": (a, b) => a < b,
    "<=": (a, b) => a <= b,
    ">": (a, b) => a > b,
    ">=": (a, b) => a >= b,
  };

  /** The exact integer behind each rounded result that "exact" was applied to.
   * @type {Map<number, bigint>} */
  const carried = new Map();
  /** The last negative remainder, and the last integer that came of adding a half. */
  let [negativeRemainder, raisedHalf] = [NaN, NaN];

  /** @type {(rounded: number, exact: bigint) => void} */
  function carry(rounded, exact) {
    if (carried.size >= MOST_CARRIED) carried.clear();
    carried.set(rounded, exact);
  }

  /** @param {number} number */
  const exactly = (number) => carried.get(number) ?? BigInt(number);

  /** An operator's result, where an operand stands for an exact integer. @type {(name: string, a: number, b: number) => number} */
  function withCarried(name, a, b) {
    const native = NATIVE[name];
    if (!isInteger(a) || !isInteger(b) || b === 0 && name === "%" || name === "/" || /^[<>]=?$/.test(name)) return native(a, b);
    if (name === "%") return Number(exactly(a) % exactly(b));
    const low = (/** @type {number} */ number) => Number(BigInt.asIntN(32, exactly(number)));
    if (!"+-*".includes(name)) return native(low(a), low(b));
    const rounded = native(a, b);
    if (abs(rounded) < EXACT_BELOW) return Number(native(exactly(a), exactly(b)));
    carry(rounded, native(exactly(a), exactly(b)));
    return rounded;
  }

  /** @typedef {(substitution: Substitution, other: unknown) => void} Offer */
  /** @type {(name: string, a: number, b: number, usual: number, offer: Offer) => void} */
  function arithmetic(name, a, b, usual, offer) {
    if (!isInteger(a) || !isInteger(b) || !isInteger(usual)) offer("narrow", fround(NATIVE[name](fround(a), fround(b))));
    else if (name !== "/" && abs(usual) >= 2 ** 31) {
      const exact = NATIVE[name](exactly(a), exactly(b));
      if (exact !== BigInt(usual)) offer("exact", exact);
      const wraps = abs(usual) < EXACT_BELOW;
      offer(wraps ? "wrap-unsigned" : "low-bits-unsigned", Number(BigInt.asUintN(32, exact)));
      offer(wraps ? "wrap-signed" : "low-bits-signed", Number(BigInt.asIntN(32, exact)));
    }
    if (name === "/" && isInteger(a) && isInteger(b)) offer("whole-quotient", trunc(usual));
    if (name === "-" && usual < 0) offer("absolute", -usual);
    if (name === "+" || name === "-") offer("opposite", name === "+" ? a - b : a + b);
    offer("dropped", a);
  }

  /** @type {(name: string, a: any, b: any, usual: any, offer: Offer) => void} */
  function offerOthers(name, a, b, usual, offer) {
    if (typeof usual === "boolean") return a === b ? offer("boundary", !usual) : undefined;
    if (name === "%" && usual < 0) offer("positive-remainder", b < 0 ? usual - b : usual + b);
    if (typeof a !== "number" || typeof b !== "number") return;
    if (name === "%") {
      if (a === negativeRemainder + b) offer("negative-remainder", negativeRemainder);
      if (a < 0 && isInteger(a)) offer("unsigned", (a >>> 0) % b);
    } else if (name === ">>>") offer("signed", a >> b);
    else if (name === ">>") offer("unsigned", a >>> b);
    else if (name.length === 1 && "+-*/".includes(name)) arithmetic(name, a, b, usual, offer);
    else {
      offer("unsigned", usual >>> 0);
      if (name === "|" && b === 0 && !isInteger(a)) offer("round-down", floor(a));
      else if (name === "&") offer("dropped", a);
    }
  }

  /** Makes a call's offers, of which at most one is applied.
   * @type {(name: string, inputs: unknown[], usual: any, site: number | undefined, make: (offer: Offer) => void) => any} */
  function choose(name, inputs, usual, site, make) {
    let result = usual;
    make((substitution, other) => {
      if (other === usual || !samerun.offersSubstitution(substitution) || !Object.is(result, usual)) return;
      const chosen = samerun.substitute(substitution, name, inputs, usual, other, (site ??= samerun.here()));
      if (substitution !== "exact") result = chosen;
      else if (typeof chosen === "bigint") carry(usual, chosen);
    });
    return result;
  }

  /** @type {(name: string) => Samerun["operators"][string]} */
  function operator(name) {
    const native = NATIVE[name];
    const { offersSite } = samerun;
    const isRemembered = name === "%" || name === "+";
    return (site, a, b) => {
      samerun.work++;
      let result = carried.size > 0 && (carried.has(a) || carried.has(b)) ? withCarried(name, a, b) : native(a, b);
      if (offersSite(site)) result = choose(name, [a, b], result, site, (offer) => offerOthers(name, a, b, result, offer));
      if (!isRemembered) return result;
      if (name === "%") negativeRemainder = result < 0 ? result : NaN;
      else raisedHalf = b === 0.5 ? result : NaN;
      return result;
    };
  }

  /** @type {(object: any, key: string, label: string, make: (usual: any, inputs: any[], self: any, offer: Offer) => void) => void} */
  function offerAt(object, key, label, make) {
    const native = object[key];
    samerun.patch(object, key, /** @this {unknown} @param {any[]} inputs */ function (...inputs) {
      const usual = native.apply(this, inputs);
      const name = object === Math ? label : `${samerun.show(this)}.${label}`;
      return choose(name, inputs, usual, undefined, (offer) => make(usual, inputs, this, offer));
    });
  }

  function offerRounding() {
    for (const name of ["round", "floor", "ceil", "trunc"]) {
      offerAt(Math, name, `Math.${name}`, (usual, [x], _, offer) => {
        const isHalf = name === "round" ? abs(x % 1) === 0.5 : name === "floor" && x === raisedHalf && isInteger(x);
        if (isHalf && usual <= 0) offer("half-away", usual - 1);
        if (isHalf && usual % 2 !== 0) offer("half-even", usual - 1);
        if (isHalf && usual > 0) offer("half-to-zero", usual - 1);
        if (typeof x !== "number" || isInteger(x)) return;
        offer("round-to-zero", trunc(x));
        offer("round-down", floor(x));
        offer("round-nearest", round(x));
        offer("round-up", ceil(x));
        offer("unrounded", x);
      });
    }
    offerAt(Math, "fround", "Math.fround", (_, [x], __, offer) => offer("widen", x));
    offerAt(Math, "imul", "Math.imul", (_, [a, b], __, offer) => offer("unsigned", imul(a, b) >>> 0));
    for (const name of ["toFixed", "toPrecision"]) {
      offerAt(Number.prototype, name, name, (usual, _, number, offer) => Number(usual) === number || offer("unrounded", String(number)));
    }
  }

  function offerText() {
    const nativeIterator = String.prototype[Symbol.iterator];
    samerun.patch(String.prototype, Symbol.iterator, /** @this {string} */ function () {
      const [points, units] = [Array.from(nativeIterator.call(this)), this.split("")];
      const isByUnit = points.length < units.length && samerun.substitute("code-units", `[...${samerun.show(this)}].length`, [], points.length, units.length) > points.length;
      return (isByUnit ? units : points).values();
    });
    const { codePointAt } = String.prototype;
    for (const name of ["charCodeAt", "codePointAt"]) {
      offerAt(String.prototype, name, name, (usual, [at], text, offer) => {
        if (usual > 127) offer("utf8", parseInt(encodeURIComponent(String.fromCodePoint(codePointAt.call(text, at) ?? 0).replace(/\p{Surrogate}/u, "\ufffd")).slice(1, 3), 16));
      });
    }
  }

  /** @param {Filter | null | undefined} filter */
  function offerMutations(filter) {
    const { offersSite } = samerun;
    const { amount = 1, mostWork = null } = filter ?? {};
    samerun.test = (site, text, value) => {
      // A changed test may make a loop endless.
      if (++samerun.work > (mostWork ?? Infinity)) throw new Error("the changed game does too much work");
      return offersSite(site) && samerun.substitute("flipped", text, [], !!value, !value, site) === !value ? !value : value;
    };
    samerun.result = (site, text, value) => {
      samerun.work++;
      if (!offersSite(site)) return value;
      if (typeof value === "boolean") return samerun.substitute("negated", text, [], value, !value, site);
      return typeof value === "number" ? samerun.substitute("shifted", text, [], value, value + amount, site) : value;
    };
    samerun.constant = (site, value) => (offersSite(site) ? samerun.substitute("constant", "", [], value, Number((value + amount).toPrecision(12)), site) : value);
  }

  samerun.onOpen.push(({ world }) => {
    if (world.flavour !== "operators") return;
    carried.clear();
    for (const name of Object.keys(NATIVE)) samerun.operators[name] = operator(name);
    samerun.toNumber = (site, value) => {
      const usual = Number(value);
      const isWhole = typeof value === "bigint" || (typeof value === "string" && /^\d+$/.test(value));
      const isRounded = isWhole && isInteger(usual) && BigInt(value) !== BigInt(usual);
      return isRounded ? choose("Number", [value], usual, site, (offer) => offer("exact", BigInt(value))) : usual;
    };
    samerun.float32Array = (site) => (samerun.substitute("wide-array", "Float32Array", [], false, true, site) ? Float64Array : Float32Array);
    offerRounding();
    offerText();
    offerMutations(world.probes?.filter);
  });
})();
