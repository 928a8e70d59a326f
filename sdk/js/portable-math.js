// Maths that gives the same bits in every JS engine, and the same as `samerun_sdk::math` in Rust.
// Copy this file or import it. It uses only operations whose results are exactly specified.
//
// The algorithms and constants are those of fdlibm and musl, as in Rust's `libm` crate. The order
// of the floating-point operations decides the last bit, so do not rearrange an expression.
//
// fdlibm: Copyright (C) 1993, 2004 by Sun Microsystems, Inc. All rights reserved.
//   Developed at SunPro, a Sun Microsystems, Inc. business.
//   Permission to use, copy, modify, and distribute this software is freely granted,
//   provided that this notice is preserved.
// musl: Copyright (c) 2005-2020 Rich Felker, et al. MIT licence.
// libm crate: Copyright (c) 2018 Jorge Aparicio. MIT licence.

/** @typedef {[quarterTurns: number, head: number, tail: number]} ReducedAngle */

const scratch = new DataView(new ArrayBuffer(8));

/** The exponent and top 20 fraction bits of |x|, which is how fdlibm states its thresholds.
 * @param {number} x */
function highWord(x) {
  scratch.setFloat64(0, x);
  return scratch.getUint32(0) & 0x7fffffff;
}

/** @param {number} x @param {number} word */
function withHighWord(x, word) {
  scratch.setFloat64(0, x);
  scratch.setUint32(0, word);
  return scratch.getFloat64(0);
}

/** x cut to 21 significant bits, so that the product of two such numbers is exact.
 * @param {number} x */
function shorten(x) {
  scratch.setFloat64(0, x);
  scratch.setUint32(4, 0);
  return scratch.getFloat64(0);
}

/** @param {number} n from -1022 to 1023 */
function twoTo(n) {
  return withHighWord(0, (n + 1023) << 20);
}

/** x times 2^n with a single rounding, for x near 1. @param {number} x @param {number} n */
function scale(x, n) {
  if (n > 1023) return x * twoTo(1023) * twoTo(n - 1023);
  if (n < -1022) return x * twoTo(-969) * twoTo(n + 969);
  return x * twoTo(n);
}

/** True for -0 too. @param {number} x */
function isNegative(x) {
  return x < 0 || Object.is(x, -0);
}

/** Horner's rule, constant term first. @param {number} x @param {number[]} coefficients */
function polynomial(x, coefficients) {
  let i = coefficients.length - 1;
  let sum = coefficients[i];
  while (i > 0) sum = coefficients[--i] + x * sum;
  return sum;
}

// Angles are first reduced to a count of quarter turns and a remainder within ±π/4.

const QUARTER_PI_WORD = 0x3fe921fb;
const ROUNDER = 6755399441055744; // Adding and subtracting 1.5 × 2^52 rounds to an integer.
/** π/2 in 33-bit pieces, each with what remains after it. */
const HALF_PI_PIECES = [
  [1.5707963267341256, 6.077100506506192e-11],
  [6.077100506303966e-11, 2.0222662487959506e-21],
  [2.0222662487111665e-21, 8.4784276603689e-32],
];
/** π/2 in 24-bit pieces. */
const HALF_PI_DIGITS = [
  1.570796251296997, 7.549789415861596e-8, 5.390302529957765e-15, 3.282003415807913e-22,
  1.270655753080676e-29,
];
/** The fraction 2/π in base 2^24. */
const TWO_OVER_PI_DIGITS = [
  0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163,
  0xabdebb, 0xc561b7, 0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129,
  0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c, 0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c,
  0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11, 0x8b5a0a, 0x6d1f6d, 0x367ecf,
  0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7, 0x8a5292,
  0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330, 0x46fc7b, 0x6babf0, 0xcfbc20, 0x9af436, 0x1da9e3,
  0x91615e, 0xe61b08, 0x659985, 0x5f14a0, 0x68408d, 0xffd880, 0x4d7327, 0x310606, 0x1556ca,
  0x73a8c9, 0x60e27b, 0xc08c6b,
];

/** @param {number} x finite and beyond ±π/4 @returns {ReducedAngle} */
function reduceAngle(x) {
  const word = highWord(x);
  if (word >= 0x413921fb) {
    const [turns, head, tail] = reduceHugeAngle(Math.abs(x));
    return x < 0 ? [-turns, -head, -tail] : [turns, head, tail];
  }
  const nearMultiple = (word & 0xfffff) === 0x921fb || word === 0x4012d97c;
  const onePieceServes = word <= 0x401c463b && !nearMultiple;
  const turns = onePieceServes
    ? Math.sign(x) * (word <= 0x4002d97c ? 1 : word <= 0x400f6a7a ? 2 : word <= 0x4015fdbc ? 3 : 4)
    : x * 0.6366197723675814 + ROUNDER - ROUNDER;
  let rest = x - turns * HALF_PI_PIECES[0][0];
  let correction = turns * HALF_PI_PIECES[0][1];
  for (let piece = 1; piece <= 2 && !onePieceServes; piece++) {
    const cancelledBits = (word >> 20) - (highWord(rest - correction) >> 20);
    if (cancelledBits <= (piece === 1 ? 16 : 49)) break;
    const before = rest;
    const taken = turns * HALF_PI_PIECES[piece][0];
    rest = before - taken;
    correction = turns * HALF_PI_PIECES[piece][1] - (before - rest - taken);
  }
  const head = rest - correction;
  return [turns, head, rest - head - correction];
}

/** Payne-Hanek reduction: multiplies by only those digits of 2/π that affect the remainder.
 * @param {number} x at least 2^20 × π/2 @returns {ReducedAngle} */
function reduceHugeAngle(x) {
  const exponent = (highWord(x) >> 20) - 1023 - 23;
  const scaled = x * twoTo(-exponent);
  const digits = [scaled, (scaled % 1) * 0x1000000, ((scaled * 0x1000000) % 1) * 0x1000000];
  const first = Math.max(0, Math.trunc((exponent - 3) / 24));
  let product = 0n;
  let taken = 0;
  for (let wanted = 5; ; ) {
    for (; taken < wanted; taken++) {
      let column = 0;
      for (let i = 0; i < 3; i++) {
        column += Math.floor(digits[i]) * (TWO_OVER_PI_DIGITS[first + taken - i] ?? 0);
      }
      product = (product << 24n) + BigInt(column);
    }
    const fractionBits = 24 * (first + taken) - exponent;
    const point = BigInt(fractionBits);
    const turns = (product + (1n << (point - 1n))) >> point;
    const signed = product - (turns << point);
    /** @type {number[]} */
    const fraction = [];
    for (let left = signed < 0n ? -signed : signed; left > 0n; left >>= 24n) {
      fraction.push(Number(left & 0xffffffn) * twoTo(24 * fraction.length - fractionBits));
    }
    // Near a multiple of π/2 the leading digits cancel, and more must be brought in.
    if (fraction.length < 5) {
      wanted += 5 - fraction.length;
      continue;
    }
    const [head, tail] = timesHalfPi(fraction.reverse());
    return signed < 0n ? [Number(turns & 3n), -head, -tail] : [Number(turns & 3n), head, tail];
  }
}

/** The product as a head and a tail. @param {number[]} pieces of 24 bits, largest first */
function timesHalfPi(pieces) {
  const columns = pieces.map((_, i) =>
    HALF_PI_DIGITS.reduce((sum, digit, k) => (k <= i ? sum + digit * pieces[i - k] : sum), 0),
  );
  const head = columns.reduceRight((sum, column) => sum + column, 0);
  return [head, columns.reduce((sum, column) => sum + column, -head)];
}

const SIN = [
  -0.16666666666666632, 0.00833333333332249, -0.0001984126982985795, 2.7557313707070068e-6,
  -2.5050760253406863e-8, 1.58969099521155e-10,
];
const COS_LOW = [0.0416666666666666, -0.001388888888887411, 2.480158728947673e-5];
const COS_HIGH = [-2.7557314351390663e-7, 2.087572321298175e-9, -1.1359647557788195e-11];
const TAN_ODD = [
  0.13333333333320124, 0.021869488294859542, 0.0035920791075913124, 0.0005880412408202641,
  7.817944429395571e-5, -1.8558637485527546e-5,
];
const TAN_EVEN = [
  0.05396825397622605, 0.0088632398235993, 0.0014562094543252903, 0.0002464631348184699,
  7.140724913826082e-5, 2.590730518636337e-5,
];

/** @param {number} x within ±π/4 @param {number} [tail] of x, if x came from a reduction */
function smallSin(x, tail) {
  const z = x * x;
  const cube = z * x;
  const r = SIN[1] + z * (SIN[2] + z * SIN[3]) + z * (z * z) * (SIN[4] + z * SIN[5]);
  if (tail === undefined) return x + cube * (SIN[0] + z * r);
  return x - (z * (0.5 * tail - cube * r) - tail - cube * SIN[0]);
}

/** @param {number} x within ±π/4 @param {number} tail */
function smallCos(x, tail) {
  const z = x * x;
  const r = z * polynomial(z, COS_LOW) + z * z * (z * z) * polynomial(z, COS_HIGH);
  const rough = 1 - 0.5 * z;
  return rough + (1 - rough - 0.5 * z + (z * r - x * tail));
}

/** @param {number} turns an odd count gives -1/tan @param {number} head @param {number} tail */
function reducedTan(turns, head, tail) {
  const sign = head < 0 ? -1 : 1;
  // The series is slow near π/4, so those angles are measured from π/4 instead.
  const mirrored = highWord(head) >= 0x3fe59428;
  const x = mirrored ? Math.PI / 4 - sign * head + (3.061616997868383e-17 - sign * tail) : head;
  const y = mirrored ? 0 : tail;
  const z = x * x;
  const cube = z * x;
  const series = polynomial(z * z, TAN_ODD) + z * polynomial(z * z, TAN_EVEN);
  const r = y + z * (cube * series + y) + cube * 0.3333333333333341;
  const tangent = x + r;
  if (mirrored) {
    const unit = turns & 1 ? -1 : 1;
    return sign * (unit - 2 * (x + (r - (tangent * tangent) / (tangent + unit))));
  }
  if (!(turns & 1)) return tangent;
  const tangentHead = shorten(tangent);
  const inverse = -1 / tangent;
  const rough = shorten(inverse);
  return rough + inverse * (1 + rough * tangentHead + rough * (r - (tangentHead - x)));
}

/** @param {number} turns @param {number} head @param {number} tail */
function reducedSin(turns, head, tail) {
  const value = turns & 1 ? smallCos(head, tail) : smallSin(head, tail);
  return turns & 2 ? -value : value;
}

/** The sine of x radians. @param {number} x @returns {number} */
export function sin(x) {
  const word = highWord(x);
  if (word <= QUARTER_PI_WORD) return word < 0x3e500000 ? x : smallSin(x);
  return word < 0x7ff00000 ? reducedSin(...reduceAngle(x)) : NaN;
}

/** The cosine of x radians. @param {number} x @returns {number} */
export function cos(x) {
  const word = highWord(x);
  if (word <= QUARTER_PI_WORD) return word < 0x3e46a09e ? 1 : smallCos(x, 0);
  if (word >= 0x7ff00000) return NaN;
  const [turns, head, tail] = reduceAngle(x);
  return reducedSin(turns + 1, head, tail);
}

/** The tangent of x radians. @param {number} x @returns {number} */
export function tan(x) {
  const word = highWord(x);
  if (word <= QUARTER_PI_WORD) return word < 0x3e400000 ? x : reducedTan(0, x, 0);
  return word < 0x7ff00000 ? reducedTan(...reduceAngle(x)) : NaN;
}

const ATAN_EVEN = [
  0.3333333333333293, 0.14285714272503466, 0.09090887133436507, 0.06661073137387531,
  0.049768779946159324, 0.016285820115365782,
];
const ATAN_ODD = [
  -0.19999999999876483, -0.11111110405462356, -0.0769187620504483, -0.058335701337905735,
  -0.036531572744216916,
];

/** x - atan(x) for a small x. @param {number} x */
function atanShortfall(x) {
  const z = x * x;
  const w = z * z;
  return x * (z * polynomial(w, ATAN_EVEN) + w * polynomial(w, ATAN_ODD));
}

/** head + tail + atan(x). @param {number} head @param {number} tail @param {number} x */
function atanFrom(head, tail, x) {
  return head - (atanShortfall(x) - tail - x);
}

/** Works from the nearest of atan 0, 0.5, 1, 1.5 and infinity. @param {number} x not negative */
function atan(x) {
  if (highWord(x) < 0x3e400000) return x;
  if (x < 0.4375) return x - atanShortfall(x);
  if (x < 0.6875) return atanFrom(0.4636476090008061, 2.2698777452961687e-17, (2 * x - 1) / (2 + x));
  if (x < 1.1875) return atanFrom(Math.PI / 4, 3.061616997868383e-17, (x - 1) / (x + 1));
  if (x < 2.4375) {
    return atanFrom(0.982793723247329, 1.3903311031230998e-17, (x - 1.5) / (1 + 1.5 * x));
  }
  return atanFrom(Math.PI / 2, 6.123233995736766e-17, -1 / x);
}

/** atan2 in the upper half plane. @param {number} y not negative @param {number} x */
function upperAngle(y, x) {
  const leftward = isNegative(x);
  if (y === 0) return leftward ? Math.PI : 0;
  if (Math.abs(x) === Infinity) {
    if (y === Infinity) return ((leftward ? 3 : 1) * Math.PI) / 4;
    return leftward ? Math.PI : 0;
  }
  const steepness = highWord(y) - highWord(x);
  if (x === 0 || y === Infinity || steepness > 64 << 20) return Math.PI / 2;
  if (!leftward) return atan(y / x);
  return Math.PI - ((-steepness > 64 << 20 ? 0 : atan(y / -x)) - 1.2246467991473532e-16);
}

/** The angle of the point (x, y), from -π to π.
 * @param {number} y @param {number} x @returns {number} */
export function atan2(y, x) {
  if (Number.isNaN(+x) || Number.isNaN(+y)) return NaN;
  const angle = upperAngle(Math.abs(y), x);
  return isNegative(y) ? -angle : angle;
}

const LN2_HEAD = 0.6931471803691238;
const LN2_TAIL = 1.9082149292705877e-10;
const EXP = [
  0.16666666666666602, -0.0027777777777015593, 6.613756321437934e-5, -1.6533902205465252e-6,
  4.1381367970572385e-8,
];
const LOG_ODD = [
  0.6666666666666735, 0.2857142874366239, 0.1818357216161805, 0.14798198605116586,
];
const LOG_EVEN = [0.3999999999940942, 0.22222198432149784, 0.15313837699209373];

/** e to the power x. @param {number} x @returns {number} */
export function exp(x) {
  if (x > 709.782712893384) return Infinity;
  if (x < -745.1332191019411) return 0;
  const word = highWord(x);
  if (word >= 0x7ff00000) return NaN;
  if (word <= 0x3e300000) return 1 + x;
  let doublings = 0;
  if (word >= 0x3ff0a2b2) doublings = Math.trunc(Math.LOG2E * x + 0.5 * Math.sign(x));
  else if (word > 0x3fd62e42) doublings = Math.sign(x);
  const head = x - doublings * LN2_HEAD;
  const tail = doublings * LN2_TAIL;
  const r = head - tail;
  const c = r - r * r * polynomial(r * r, EXP);
  return scale(1 + ((r * c) / (2 - c) - tail + head), doublings);
}

/** x as a mantissa in [1, 2) and an exponent. @param {number} x positive and finite */
function decompose(x) {
  const boost = highWord(x) < 0x100000 ? 54 : 0;
  const normal = x * twoTo(boost);
  const word = highWord(normal);
  return [withHighWord(normal, (word & 0xfffff) | 0x3ff00000), (word >> 20) - 1023 - boost];
}

/** The natural logarithm. @param {number} x @returns {number} */
export function log(x) {
  if (x === 0) return -Infinity;
  if (!(x > 0)) return NaN;
  if (x === Infinity) return x;
  const [mantissa, exponent] = decompose(x);
  const aboveRootTwo = highWord(mantissa) >= 0x3ff6a09e;
  const k = aboveRootTwo ? exponent + 1 : exponent;
  const f = (aboveRootTwo ? mantissa / 2 : mantissa) - 1;
  const halfSquare = 0.5 * f * f;
  const s = f / (2 + f);
  const z = s * s;
  const w = z * z;
  const r = z * polynomial(w, LOG_ODD) + w * polynomial(w, LOG_EVEN);
  return s * (halfSquare + r) + k * LN2_TAIL - halfSquare + f + k * LN2_HEAD;
}

const LOG2 = [
  0.5999999999999946, 0.4285714285785502, 0.33333332981837743, 0.272728123808534,
  0.23066074577556175, 0.20697501780033842,
];

/** log2(x) as a short head and a tail. @param {number} x within 2^-20 of 1 */
function log2NearOne(x) {
  const t = x - 1;
  const u = 1.4426950216293335 * t;
  const v = t * 1.9259629911266175e-8 - t * t * (0.5 - t * (1 / 3 - t * 0.25)) * Math.LOG2E;
  const head = shorten(u + v);
  return [head, v - (head - u)];
}

/** log2(x) as a short head and a tail. @param {number} x positive and finite */
function log2Extended(x) {
  let [m, exponent] = decompose(x);
  if (highWord(m) >= 0x3ffbb67a) {
    m /= 2;
    exponent += 1;
  }
  // The series is in s = (m - centre) / (m + centre), about a centre of 1 or 1.5.
  const word = highWord(m);
  const upper = word > 0x3ff3988e;
  const centre = upper ? 1.5 : 1;
  const inverse = 1 / (m + centre);
  const s = (m - centre) * inverse;
  const sHead = shorten(s);
  const sumHead = withHighWord(0, ((word >> 1) | 0x20000000) + (upper ? 0xc0000 : 0x80000));
  const sTail = inverse * (m - centre - sHead * sumHead - sHead * (m - (sumHead - centre)));
  const z = s * s;
  const r = z * z * polynomial(z, LOG2) + sTail * (sHead + s);
  const seriesHead = shorten(3 + sHead * sHead + r);
  const seriesTail = r - (seriesHead - 3 - sHead * sHead);
  const u = sHead * seriesHead;
  const v = sTail * seriesHead + seriesTail * s;
  const product = shorten(u + v);
  // Scale by 2 / (3 ln 2), then add log2(centre) and the exponent.
  const centreHead = upper ? 0.5849624872207642 : 0;
  const centreTail = upper ? 1.350039202129749e-8 : 0;
  const high = 0.9617967009544373 * product;
  const low = -7.028461650952758e-9 * product + (v - (product - u)) * 0.9617966939259756 + centreTail;
  const head = shorten(high + low + centreHead + exponent);
  return [head, low - (head - exponent - centreHead - high)];
}

/** 2 to the power head + tail. @param {number} head @param {number} tail */
function exp2Extended(head, tail) {
  const sum = tail + head;
  if (sum > 1024 || (sum === 1024 && tail + 8.008566259537294e-17 > sum - head)) return Infinity;
  if (sum < -1075 || (sum === -1075 && tail <= sum - head)) return 0;
  const whole = highWord(sum) > 0x3fe00000 ? Math.sign(sum) * Math.floor(Math.abs(sum) + 0.5) : 0;
  const rest = head - whole;
  const t = shorten(tail + rest);
  const u = t * 0.6931471824645996;
  const v = (tail - (t - rest)) * Math.LN2 + t * -1.904654299957768e-9;
  const z = u + v;
  const w = v - (z - u);
  const c = z - z * z * polynomial(z * z, EXP);
  return scale(1 - ((z * c) / (c - 2) - (w + z * w) - z), whole);
}

/** @param {number} x not negative @param {number} y not 0 */
function unsignedPow(x, y) {
  if (x === 1) return 1;
  const hugeExponent = highWord(y) > 0x41e00000;
  const nearOne = highWord(x) === 0x3fefffff || highWord(x) === 0x3ff00000;
  if (x === 0 || x === Infinity || highWord(y) > 0x43f00000 || (hugeExponent && !nearOne)) {
    return x > 1 === y > 0 ? Infinity : 0;
  }
  if (y === 0.5) return Math.sqrt(x);
  const [head, tail] = hugeExponent ? log2NearOne(x) : log2Extended(x);
  const yHead = shorten(y);
  return exp2Extended(yHead * head, (y - yHead) * head + y * tail);
}

/** x to the power y. As in C and Rust, pow(1, NaN) and pow(±1, ±Infinity) are 1; Math.pow says NaN.
 * @param {number} x @param {number} y @returns {number} */
export function pow(x, y) {
  if (y === 0 || x === 1) return 1;
  if (Number.isNaN(+x) || Number.isNaN(+y)) return NaN;
  if (y === 1) return x;
  if (y === -1) return 1 / x;
  if (y === 2) return x * x;
  if (x < 0 && x !== -Infinity && Math.floor(y) !== y) return NaN;
  const size = unsignedPow(Math.abs(x), y);
  return isNegative(x) && Math.abs(y % 2) === 1 ? -size : size;
}

/** What rounding drops from x * x, by Dekker's splitting. @param {number} x */
function squareError(x) {
  const spread = x * 134217729;
  const head = x - spread + spread;
  const tail = x - head;
  return head * head - x * x + 2 * head * tail + tail * tail;
}

/** @param {number} a not negative @param {number} b not negative */
function hypotOfTwo(a, b) {
  if (a === Infinity || b === Infinity) return Infinity;
  const long = Math.max(a, b);
  const short = Math.min(a, b);
  const longExponent = (highWord(long) >> 20) - 1023;
  const shortExponent = (highWord(short) >> 20) - 1023;
  if (short === 0 || longExponent - shortExponent > 64) return long + short;
  const unit = longExponent > 510 ? twoTo(700) : shortExponent < -450 ? twoTo(-700) : 1;
  const x = long / unit;
  const y = short / unit;
  return unit * Math.sqrt(squareError(y) + squareError(x) + y * y + x * x);
}

/** The length of a vector. hypot(x, y, z) is hypot(hypot(x, y), z).
 * @param {number[]} sides @returns {number} */
export function hypot(...sides) {
  return sides.reduce((length, side) => hypotOfTwo(length, Math.abs(side)), 0);
}
