// The steps of the digest, as `docs/abi.md` names them. One hash is under way at a time.
(() => {
  "use strict";

  const { imul } = Math;
  const START_LOW = 0x243f6a88;
  const START_HIGH = 0x85a308d3 | 0;
  const OVER = 8;

  // A typed array keeps the two words unboxed.
  const words = new Int32Array(2);
  const float = new Float64Array(1);
  const floatWords = new Int32Array(float.buffer);
  let signedZero = false;
  let hasNan = false;

  /** @type {Hashing["absorb"]} */
  const absorb = (low, high) => {
    let a = imul(words[0] ^ low, 0x9e3779b1);
    a ^= a >>> 15;
    let b = imul(((words[1] ^ high) + a) | 0, 0x85ebca77);
    b ^= b >>> 13;
    a = imul((a + b) | 0, 0xc2b2ae3d);
    words[0] = a ^ (a >>> 16);
    words[1] = b;
  };

  /** @type {Hashing["mark"]} */
  const mark = (kind, payload) => absorb(payload, 0xfff90000 | kind);

  /** @type {Hashing["resume"]} */
  const resume = (low, high) => {
    words[0] = low;
    words[1] = high;
  };

  const restart = () => resume(START_LOW, START_HIGH);

  const spread = () => {
    absorb(0, 0);
    absorb(0, 0);
  };

  __samerun.hashing = {
    words,
    absorb,
    mark,
    resume,
    restart,
    spread,
    absorbNumber(number) {
      if (number !== number) {
        hasNan = true;
        absorb(0, 0x7ff80000);
      } else {
        float[0] = number === 0 && !signedZero ? 0 : number;
        absorb(floatWords[0], floatWords[1]);
      }
    },
    absorbBytes(kind, bytes, start, end) {
      mark(kind, end - start);
      for (let at = start; at < end; at += 8) {
        let low = 0;
        let high = 0;
        for (let place = 0; place < 8 && at + place < end; place++) {
          if (place < 4) low |= bytes[at + place] << (8 * place);
          else high |= bytes[at + place] << (8 * place - 32);
        }
        absorb(low, high);
      }
    },
    begin(over, rules) {
      signedZero = rules.signedZero;
      hasNan = false;
      restart();
      mark(OVER, over ? 1 : 0);
    },
    finish(out, at) {
      spread();
      out[at] = words[0];
      out[at + 1] = words[1];
      return hasNan;
    },
    maskAt: (mask, step) => (mask.keys.size === 0 ? mask.any : (mask.keys.get(`${step}`) ?? mask.any)),
  };
})();
