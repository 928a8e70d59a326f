// The commonest locale methods for an engine that has no Intl. It answers only where ICU gives the same.
// Under surroundings 1 it answered always, and in every engine.
(() => {
  "use strict";

  const samerun = __samerun;
  const hasIntl = "Intl" in globalThis;
  const NativeDate = Date;
  const { getTime } = Date.prototype;

  /** `letters` gives each letter that sorts as one of its own a text that sorts where it does.
   * @typedef {{ group: string, point: string, date: string, join: string, time: string, letters: Record<string, string> }} Locale
   * @type {Record<string, Locale>} */
  const LOCALES = {
    "en-US": { group: ",", point: ".", date: "M/D/Y", join: ", ", time: "h:mm:ss a", letters: {} },
    "de-DE": { group: ".", point: ",", date: "D.M.Y", join: ", ", time: "HH:mm:ss", letters: {} },
    "sv-SE": { group: "\u00a0", point: ",", date: "Y-MM-DD", join: " ", time: "HH:mm:ss", letters: { å: "z1", ä: "z2", ö: "z3" } },
    "da-DK": { group: ".", point: ",", date: "D.M.Y", join: " ", time: "HH.mm.ss", letters: { æ: "z1", ä: "z1", ø: "z2", ö: "z2", å: "z3", aa: "z3" } },
    "cs-CZ": { group: "\u00a0", point: ",", date: "D. M. Y", join: " ", time: "H:mm:ss", letters: { č: "c1", ch: "h1", ř: "r1", š: "s1", ž: "z1" } },
    "et-EE": { group: "\u00a0", point: ",", date: "D.M.Y", join: ", ", time: "HH:mm:ss", letters: { š: "s1", z: "s2", ž: "s3", õ: "w1", ä: "w2", ö: "w3", ü: "w4" } },
    "tr-TR": { group: ".", point: ",", date: "DD.MM.Y", join: " ", time: "HH:mm:ss", letters: { ç: "c1", ğ: "g1", ı: "h1", ö: "o1", ş: "s1", ü: "u1" } },
  };
  /** ASCII's other characters, in the order of the Unicode collation. They come before digits. */
  const SYMBOLS = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
  /** The accents that are simulated, in the order of that collation. */
  const ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0327\u0328\u0304";
  const SORTED_ALIKE = new RegExp(`^(?:[A-Za-z][${ACCENTS}]|[\\t\\n\\r -~])*$`);

  /** The built-in locale for a tag, if there is one. @param {unknown} tag */
  const builtIn = (tag) => Object.keys(LOCALES).find((name) => name === tag || name.slice(0, 2) === tag);

  /** @type {(locale: string, text: string) => string} */
  const lower = (locale, text) => (locale === "tr-TR" ? text.replace(/I/g, "ı").replace(/İ/g, "i") : text).toLowerCase();
  /** @type {(locale: string, text: string) => string} */
  const upper = (locale, text) => (locale === "tr-TR" ? text.replace(/i/g, "İ") : text).toUpperCase();

  /** Texts to compare in turn: the letters, then the accents, then the case.
   * @type {(locale: string, text: string, numeric: boolean) => string[]} */
  function sortKeys(locale, text, numeric) {
    const { letters } = LOCALES[locale];
    const composed = (numeric ? text.replace(/\d+/g, (digits) => digits.padStart(30, "0")) : text).normalize("NFC");
    const small = lower(locale, composed);
    let [bases, accents, cases] = ["", "", ""];
    for (let at = 0; at < small.length; at++) {
      const isPair = letters[small.slice(at, at + 2)] && (at + 1 < small.length || samerun.surroundings === 1);
      const letter = isPair ? small.slice(at, ++at + 1) : small[at];
      const parts = letter.normalize("NFD");
      const symbol = SYMBOLS.indexOf(letter);
      bases += letters[letter] ?? (symbol < 0 ? `${parts[0]}0` : `${String.fromCharCode(symbol)}0`);
      accents += `${samerun.surroundings > 1 && parts[1] ? String.fromCharCode(65 + ACCENTS.indexOf(parts[1])) : parts.slice(1)} `;
      cases += (small[at] === composed[at]) === (locale === "da-DK") ? "1" : "0";
    }
    return [bases, accents, cases];
  }

  /** @type {(locale: string, text: string, other: unknown, options: any) => number} */
  function compare(locale, text, other, options) {
    const [a, b] = [text, String(other)].map((side) => sortKeys(locale, side, !!options?.numeric));
    const levels = options?.sensitivity === "base" ? 1 : options?.sensitivity === "accent" ? 2 : 3;
    const level = a.slice(0, levels).findIndex((key, level) => key !== b[level]);
    return level < 0 ? 0 : a[level] < b[level] ? -1 : 1;
  }

  /** ICU rounds the shortest digits that stand for a number, and not its exact value.
   * @type {(number: number, places: number) => string} */
  function rounded(number, places) {
    const [mantissa, exponent] = Math.abs(number).toExponential().split("e");
    const digits = mantissa.replace(".", "");
    const shift = Number(exponent) - digits.length + 1 + places;
    const scaled = shift >= 0 ? BigInt(digits) * 10n ** BigInt(shift) : (BigInt(digits) / 10n ** BigInt(-shift - 1) + 5n) / 10n;
    const text = String(scaled).padStart(places + 1, "0");
    return `${number < 0 || Object.is(number, -0) ? "-" : ""}${text.slice(0, text.length - places)}.${text.slice(text.length - places)}`;
  }

  /** @type {(locale: string, number: number | bigint, options: any) => string} */
  function formatNumber(locale, number, options) {
    const isExact = samerun.surroundings > 1;
    const { group, point } = LOCALES[locale];
    const signed = (/** @type {string} */ text) => (isExact && /^(sv|et)/.test(locale) ? text.replace("-", "\u2212") : text);
    if (typeof number === "number" && !Number.isFinite(number)) return signed(String(number).replace("Infinity", "∞"));
    const least = options?.minimumFractionDigits ?? 0;
    const most = options?.maximumFractionDigits ?? Math.max(least, 3);
    const roughly = (/** @type {number} */ own) => (Number.isInteger(own) ? String(BigInt(own)) : own.toFixed(most));
    const digits = typeof number === "bigint" ? String(number) : isExact ? rounded(number, most) : roughly(number);
    const [whole, fraction = ""] = signed(digits).split(".");
    const shown = fraction.replace(/0+$/, "").padEnd(least, "0");
    const isUngrouped = options?.useGrouping === false || (isExact && locale === "et-EE" && !/\d{5}/.test(whole));
    const grouped = isUngrouped ? whole : whole.replace(/\B(?=(\d{3})+$)/g, group);
    return shown ? grouped + point + shown : grouped;
  }

  /** @type {(pattern: string, zone: string | null, time: number) => string} */
  function formatTime(pattern, zone, time) {
    if (Number.isNaN(time)) return "Invalid Date";
    const local = new NativeDate(time + (samerun.zoneOffset?.(zone, time) ?? 0) * 60000);
    const H = local.getUTCHours();
    /** @type {Record<string, unknown>} */
    const parts = { Y: local.getUTCFullYear(), M: local.getUTCMonth() + 1, D: local.getUTCDate(), H, h: H % 12 || 12 };
    Object.assign(parts, { m: local.getUTCMinutes(), s: local.getUTCSeconds(), a: H < 12 ? "AM" : "PM" });
    return pattern.replace(/(\w)\1?/g, (field) => String(parts[field[0]]).padStart(field.length, "0"));
  }

  /** @type {(options: any, allowed: Record<string, (value: any) => boolean>) => boolean} */
  const takesOnly = (options, allowed) =>
    options !== null && Object.entries(options ?? {}).every(([key, value]) => value === undefined || allowed[key]?.(value));
  const isFlag = (/** @type {unknown} */ value) => typeof value === "boolean";
  const isDigitCount = (/** @type {any} */ value) => Number.isInteger(value) && value >= 0 && value <= 20;

  /** @type {(locale: string, text: string) => boolean} */
  function canSort(locale, text) {
    const { letters } = LOCALES[locale];
    const own = Object.keys(letters).filter((letter) => letter.length === 1);
    if (own.length === 0) return SORTED_ALIKE.test(text.normalize("NFD"));
    // Which case a pair of letters has, and how it ranks against its one-letter twin, is intricate.
    const hasOddPair = Object.keys(letters).some((pair) => pair.length === 2 && lower(locale, text).includes(pair) && (pair === "aa" || text !== lower(locale, text)));
    const isKnown = (/** @type {string} */ letter) => /[ -~]/.test(letter) || (own.includes(letter) && !(locale === "da-DK" && "äö".includes(letter)));
    return !hasOddPair && [...lower(locale, text)].every(isKnown);
  }

  /** @typedef {(locale: string, zone: string | null, value: any, inputs: any[]) => any} Method */
  /** @type {(pattern: (locale: Locale) => string) => [Method, Method]} */
  const dated = (pattern) => [
    (locale, zone, date) => formatTime(pattern(LOCALES[locale]), zone, getTime.call(date)),
    (locale, _zone, date, [, options]) =>
      // Versions of ICU join a Danish date and time differently.
      pattern(LOCALES[locale]) !== "D.M.Y HH.mm.ss" && takesOnly(options, { timeZone: (zone) => zone === "UTC" }) && !(getTime.call(date) < -1e13 || getTime.call(date) > 2e14),
  ];

  /** Each method, and whether it is right for a call. @type {Record<string, [give: Method, isRight: Method]>} */
  const METHODS = {
    "Number.toLocaleString": [
      (locale, _, number, [, options]) => formatNumber(locale, number.valueOf(), options),
      (_, _zone, _number, [, options]) =>
        takesOnly(options, { minimumFractionDigits: isDigitCount, maximumFractionDigits: isDigitCount, useGrouping: (value) => value === false }) &&
        !(options?.minimumFractionDigits > options?.maximumFractionDigits),
    ],
    "Date.toLocaleString": dated(({ date, join, time }) => date + join + time),
    "Date.toLocaleDateString": dated(({ date }) => date),
    "Date.toLocaleTimeString": dated(({ time }) => time),
    "String.toLocaleLowerCase": [(locale, _, text) => lower(locale, String(text)), (_, _zone, text) => !String(text).includes("\u0307")],
    "String.toLocaleUpperCase": [(locale, _, text) => upper(locale, String(text)), () => true],
    "String.localeCompare": [
      (locale, _, text, [other, , options]) => compare(locale, String(text), other, options),
      (locale, _, text, [other, , options]) =>
        takesOnly(options, { numeric: isFlag, sensitivity: (level) => ["base", "accent", "variant"].includes(level) }) &&
        [text, other].every((side) => canSort(locale, String(side)) && !/\d{31}/.test(String(side))),
    ],
  };

  samerun.simulateLocale = (method, value, inputs, tag, zone) => {
    const [give, isRight] = METHODS[method];
    const locale = builtIn(tag);
    if (samerun.surroundings > 1) return !hasIntl && locale && isRight(locale, zone, value, inputs) ? give(locale, zone, value, inputs) : undefined;
    const options = inputs[method === "String.localeCompare" ? 2 : 1];
    return !hasIntl || (locale && options === undefined) ? give(locale ?? "en-US", zone, value, inputs) : undefined;
  };
})();
