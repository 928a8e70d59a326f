// Bytes to and from text, for engines that have no means of their own.
(() => {
  "use strict";

  const { fromCharCode } = String;
  const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const CODES = Uint8Array.from(ALPHABET, (letter) => letter.charCodeAt(0));
  const SEXTETS = new Uint8Array(128);
  CODES.forEach((code, sextet) => (SEXTETS[code] = sextet));
  /** Few enough to pass as the arguments of one call. */
  const PIECE_BYTES = 3 * 1024;
  const PADDING = 61;

  /** @type {Bytes["toBase64"]} */
  function toBase64(bytes) {
    let text = "";
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      const codes = [];
      const end = Math.min(start + PIECE_BYTES, bytes.length);
      for (let at = start; at < end; at += 3) {
        const left = end - at;
        const bits = (bytes[at] << 16) | (left > 1 ? bytes[at + 1] << 8 : 0) | (left > 2 ? bytes[at + 2] : 0);
        codes.push(
          CODES[bits >> 18],
          CODES[(bits >> 12) & 63],
          left > 1 ? CODES[(bits >> 6) & 63] : PADDING,
          left > 2 ? CODES[bits & 63] : PADDING,
        );
      }
      text += fromCharCode.apply(null, codes);
    }
    return text;
  }

  /** @type {Bytes["fromBase64"]} */
  function fromBase64(text) {
    const padding = text.endsWith("==") ? 2 : text.endsWith("=") ? 1 : 0;
    const bytes = new Uint8Array((text.length / 4) * 3 - padding);
    for (let at = 0; at < bytes.length; at++) {
      const place = at % 3;
      const first = ((at - place) / 3) * 4 + place;
      const bits = (SEXTETS[text.charCodeAt(first)] << 6) | SEXTETS[text.charCodeAt(first + 1)];
      bytes[at] = bits >> (4 - 2 * place);
    }
    return bytes;
  }

  __samerun.bytes = { toBase64, fromBase64 };
})();
