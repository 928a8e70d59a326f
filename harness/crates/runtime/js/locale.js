// The stand-in locale. Calls without options are simulated, so that they are alike in every engine;
// the rest go to the engine's Intl, where there is one, with the world's locale and zone.
(() => {
  "use strict";

  const samerun = __samerun;
  const global = /** @type {any} */ (globalThis);
  const NativeIntl = global.Intl;
  const NativeDate = Date;
  const { getTime } = Date.prototype;
  const USUAL = "en-US";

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
      const letter = letters[small.slice(at, at + 2)] ? small.slice(at, ++at + 1) : small[at];
      const parts = letter.normalize("NFD");
      const symbol = SYMBOLS.indexOf(letter);
      bases += letters[letter] ?? (symbol < 0 ? `${parts[0]}0` : `${String.fromCharCode(symbol)}0`);
      accents += `${parts.slice(1)} `;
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

  /** @type {(locale: string, number: number | bigint, options: any) => string} */
  function formatNumber(locale, number, options) {
    if (typeof number === "number" && !Number.isFinite(number)) return String(number).replace("Infinity", "∞");
    const { group, point } = LOCALES[locale];
    const least = options?.minimumFractionDigits ?? 0;
    const most = options?.maximumFractionDigits ?? Math.max(least, 3);
    const digits = typeof number === "bigint" || Number.isInteger(number) ? String(BigInt(number)) : number.toFixed(most);
    const [whole, fraction = ""] = digits.split(".");
    const shown = fraction.replace(/0+$/, "").padEnd(least, "0");
    const grouped = options?.useGrouping === false ? whole : whole.replace(/\B(?=(\d{3})+$)/g, group);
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

  /** @typedef {(locale: string, zone: string | null, value: any, inputs: any[]) => unknown} Simulation */
  /** @type {(pattern: (locale: Locale) => string) => Simulation} */
  const dated = (pattern) => (locale, zone, date) => formatTime(pattern(LOCALES[locale]), zone, getTime.call(date));
  /** @type {Simulation} */
  const numbered = (locale, _, number, inputs) => formatNumber(locale, number.valueOf(), inputs[1]);

  /** Each method, where its locale comes among its arguments, and its simulation.
   * @type {[prototype: any, name: string, position: number, simulate: Simulation][]} */
  const METHODS = [
    [Number.prototype, "toLocaleString", 0, numbered],
    [BigInt.prototype, "toLocaleString", 0, numbered],
    [Date.prototype, "toLocaleString", 0, dated(({ date, join, time }) => date + join + time)],
    [Date.prototype, "toLocaleDateString", 0, dated(({ date }) => date)],
    [Date.prototype, "toLocaleTimeString", 0, dated(({ time }) => time)],
    [String.prototype, "toLocaleLowerCase", 0, (locale, _, text) => lower(locale, String(text))],
    [String.prototype, "toLocaleUpperCase", 0, (locale, _, text) => upper(locale, String(text))],
    [String.prototype, "localeCompare", 1, (locale, _, text, inputs) => compare(locale, String(text), inputs[0], inputs[2])],
  ];
  const natives = METHODS.map(([prototype, name]) => prototype[name]);

  /** @param {unknown} tags */
  const isLeftOut = (tags) => tags === undefined || tags === "default" || (Array.isArray(tags) && tags.length === 0);

  /** @type {(world: World, name: string, Native: any) => Function} */
  const standInConstructor = (world, name, Native) => {
    /** @type {(inputs: any[], target?: any) => any} */
    const make = ([tags, options], target = Native) => {
      const isDated = name === "DateTimeFormat";
      const label = `Intl.${name}`;
      const locale = isLeftOut(tags) ? samerun.substitute("locale", label, [], USUAL, world.locale ?? USUAL) : tags;
      const isLocal = isDated && options?.timeZone === undefined;
      const zone = isLocal ? samerun.substitute("time-zone", label, [], "UTC", world.zone ?? "UTC") : null;
      const made = Reflect.construct(Native, [locale, isDated ? { ...options, timeZone: options?.timeZone ?? zone } : options], target);
      // With no date, these would read the machine's clock.
      for (const method of isDated ? ["format", "formatToParts"] : []) {
        const format = made[method].bind(made);
        Object.defineProperty(made, method, { value: (date = global.Date.now()) => format(date) });
      }
      return made;
    };
    return new Proxy(Native, { construct: (_, inputs, target) => make(inputs, target), apply: (_, _this, inputs) => make(inputs) });
  };

  samerun.onOpen.push(({ world }) => {
    METHODS.forEach(([prototype, name, position, simulate], index) => {
      samerun.patch(prototype, name, /** @this {unknown} @param {any[]} inputs */ function (...inputs) {
        const [tags, options] = inputs.slice(position);
        const isDated = prototype === NativeDate.prototype && options?.timeZone === undefined;
        /** @type {(locale: unknown, zone: string | null) => unknown} */
        const work = (locale, zone) => {
          const known = builtIn(locale);
          if (!NativeIntl || (known && options === undefined)) return simulate(known ?? USUAL, zone, this, inputs);
          return natives[index].call(this, ...inputs.slice(0, position), locale, isDated ? { ...options, timeZone: zone ?? "UTC" } : options);
        };
        let locale = isLeftOut(tags) ? USUAL : tags;
        const usual = work(locale, null);
        if (world.locale === null && world.zone === null) return usual;
        const label = prototype === NativeDate.prototype ? name : `${samerun.show?.(this)}.${name}`;
        let result = usual;
        if (isLeftOut(tags) && world.locale !== null) result = samerun.substitute("locale", label, inputs, usual, work(world.locale, null));
        if (result !== usual) locale = world.locale;
        return isDated && world.zone !== null ? samerun.substitute("time-zone", label, inputs, result, work(locale, world.zone)) : result;
      });
    });
    if (!NativeIntl) return;
    for (const name of Object.getOwnPropertyNames(NativeIntl).filter((name) => NativeIntl[name]?.supportedLocalesOf)) {
      samerun.patch(NativeIntl, name, standInConstructor(world, name, NativeIntl[name]));
    }
  });
})();
