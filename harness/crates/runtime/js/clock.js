// The stand-in clock and time zone. Nothing here reads the machine's own.
(() => {
  "use strict";

  const samerun = __samerun;
  const global = /** @type {any} */ (globalThis);
  const NativeDate = Date;
  const { UTC, parse: nativeParse } = Date;
  const native = /** @type {Record<string, Function>} */ (
    Object.fromEntries(Object.getOwnPropertyNames(Date.prototype).map((key) => [key, /** @type {any} */ (Date.prototype)[key]]))
  );
  const { floor, abs, imul } = Math;

  const MINUTE = 60000;
  const PARTS = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"];

  /** @typedef {[month: number, firstPossibleSunday: number, standardMinute: number]} Change */
  /** Today's rules, used for every year.
   * @type {Record<string, [standard: number, saving?: number, start?: Change, end?: Change]>} */
  const ZONES = {
    "America/New_York": [-300, 60, [2, 8, 120], [10, 1, 60]],
    "America/St_Johns": [-210, 60, [2, 8, 120], [10, 1, 60]],
    "America/Santiago": [-240, 60, [8, 2, 0], [3, 2, -60]],
    "Europe/Berlin": [60, 60, [2, 25, 120], [9, 25, 120]],
    "Australia/Lord_Howe": [630, 30, [9, 1, 120], [3, 1, 90]],
    "Asia/Kathmandu": [345],
    "Pacific/Kiritimati": [840],
  };

  /** @type {(method: string, time: number, parts?: unknown[]) => any} */
  const inUtc = (method, time, parts = []) => native[method].apply(new NativeDate(time), parts);

  /** @type {Samerun["zoneOffset"]} */
  function zoneOffset(zone, time) {
    const [standard, saving, start, end] = zone === null ? [0] : ZONES[zone];
    if (!saving || !start || !end) return standard;
    const standardTime = time + standard * MINUTE;
    const year = inUtc("getUTCFullYear", standardTime);
    const isPast = (/** @type {Change} */ [month, day, minute]) =>
      standardTime >= UTC(year, month, day + ((7 - inUtc("getUTCDay", UTC(year, month, day))) % 7), 0, minute);
    const isSummer = start[0] < end[0] ? isPast(start) && !isPast(end) : isPast(start) || !isPast(end);
    return isSummer ? standard + saving : standard;
  }
  samerun.zoneOffset = zoneOffset;

  /** @type {(zone: string | null, time: number) => number} */
  const toLocal = (zone, time) => time + zoneOffset(zone, time) * MINUTE;

  /** A local time that occurs twice is the earlier, and one that is skipped is read as standard time.
   * @type {(zone: string | null, local: number) => number} */
  function fromLocal(zone, local) {
    const [standard, saving = 0] = zone === null ? [0] : ZONES[zone];
    const inSummer = local - (standard + saving) * MINUTE;
    return toLocal(zone, inSummer) === local ? inSummer : local - standard * MINUTE;
  }

  /** @param {string} text */
  const isLocal = (text) => !/\b(GMT|UTC?|[ECMP][SD]T)\b|\d\s*Z\b|:\d\d(\.\d+)?\s*[+-]\d\d|^([+-]\d\d)?\d{4}(-\d\d){0,2}$/i.test(text);

  /** Local text with a zone added, which not every engine accepts. @param {string} text */
  function parseWithZone(text) {
    const iso = /^(\d{4}-\d\d-\d\d)[T ](\d\d:.*)$/.exec(text);
    return nativeParse(iso ? `${iso[1]}T${iso[2]}Z` : `${text} GMT`);
  }

  /** @type {(zone: string | null, text: string) => number} */
  function parse(zone, text) {
    if (samerun.surroundings === 1) return isLocal(text) ? fromLocal(zone, parseWithZone(text)) : nativeParse(text);
    const time = nativeParse(text);
    // Beyond the standard format, the built-in engine reads fewer dates than any that players have.
    if (Number.isNaN(time) && !global.Intl && /\d/.test(text) && !/^\d{4}-\d\d-\d\d(T|$)/.test(text)) samerun.lacks(`way to read the date "${text.slice(0, 40)}"`);
    if (Number.isNaN(time) || !isLocal(text)) return time;
    // That engine alone cannot be started in UTC.
    const offset = native.getTimezoneOffset.call(new NativeDate(time));
    return fromLocal(zone, offset === 0 ? time : parseWithZone(text) || time - offset * MINUTE);
  }

  /** The two halves of what `toString` gives.
   * @type {(zone: string | null, time: number) => [date: string, time: string]} */
  function spell(zone, time) {
    const [weekday, day, month, year, clock] = inUtc("toUTCString", toLocal(zone, time)).split(/,? /);
    const offset = zoneOffset(zone, time);
    const digits = String(floor(abs(offset) / 60) * 100 + (abs(offset) % 60)).padStart(4, "0");
    const name = zone ?? "Coordinated Universal Time";
    return [`${weekday} ${month} ${day} ${year}`, `${clock} GMT${offset < 0 ? "-" : "+"}${digits} (${name})`];
  }

  /** @type {(settings: Settings) => (name: string, show: (elapsed: number, clock: Clock) => number) => number} */
  function makeClock({ world: { clockShiftMs }, clocks: [usual, other] }) {
    const isVaried = clockShiftMs !== 0 || other.pace !== 1;
    let readAtCall = -1;
    let reads = 0;
    /** The last reading of each clock, and what that was when the modules had run. */
    let latest = [0, 0];
    /** @type {{ latest: number[], waitedMs: number } | undefined} */
    let atStart;
    samerun.onNewGame.push(() => {
      atStart ??= { latest, waitedMs: samerun.waitedMs };
      [latest, samerun.waitedMs] = [[...atStart.latest], atStart.waitedMs];
    });
    return (name, show) => {
      reads = readAtCall === samerun.calls ? reads + 1 : 0;
      readAtCall = samerun.calls;
      const { tick } = samerun;
      const late = (imul(tick, 0x9e3779b1) >>> 24) / 256;
      const read = (/** @type {Clock} */ clock) => {
        const due = ((tick * clock.pace + clock.jitter * late) * 1000) / clock.tickRate + samerun.waitedMs - samerun.earlyMs * clock.pace;
        if (samerun.surroundings === 1) return show(due + floor(reads / clock.readsPerMs), clock);
        const own = clock === usual ? 0 : 1;
        latest[own] = Math.max(latest[own], due) + (reads > 0 && reads % clock.readsPerMs === 0 ? 1 : 0);
        return show(latest[own], clock);
      };
      return isVaried ? samerun.substitute("clock", name, [], read(usual), read(other)) : read(usual);
    };
  }

  samerun.onOpen.push((settings) => {
    const { patch } = samerun;
    const { zone } = settings.world;
    const readClock = makeClock(settings);
    const now = (/** @type {string} */ name) => readClock(name, (elapsed, clock) => clock.wallStartMs + floor(elapsed));
    /** @type {<T>(name: string, inputs: unknown[], work: (zone: string | null) => T) => T} */
    const zoned = (name, inputs, work) => (zone === null ? work(null) : samerun.substitute("time-zone", name, inputs, work(null), work(zone)));
    const parseAs = (/** @type {string} */ name, /** @type {string} */ text) => zoned(name, [text], (zone) => parse(zone, text));

    /** @param {any[]} parts */
    function StandIn(...parts) {
      if (!new.target) return String(new NativeDate(now("Date")));
      let [time] = parts;
      if (parts.length === 0) time = now("new Date");
      else if (parts.length > 1) time = zoned("new Date", parts, (zone) => fromLocal(zone, UTC(parts[0], ...parts.slice(1))));
      else if (typeof time === "string") time = parseAs("new Date", time);
      return Reflect.construct(NativeDate, [time], new.target);
    }
    const { prototype } = NativeDate;
    Object.defineProperties(StandIn, { name: { value: "Date" }, prototype: { value: prototype } });
    Object.assign(StandIn, { UTC, now: () => now("Date.now"), parse: (/** @type {unknown} */ text) => parseAs("Date.parse", String(text)) });
    patch(global, "Date", StandIn);
    patch(prototype, "constructor", StandIn);

    /** @type {(name: string, work: (zone: string | null, time: number) => unknown, invalid: unknown) => void} */
    const reader = (name, work, invalid) =>
      patch(prototype, name, /** @this {Date} */ function () {
        const time = native.getTime.call(this);
        return Number.isNaN(time) ? invalid : zoned(name, [], (zone) => work(zone, time));
      });
    for (const part of [...PARTS, "Day"]) reader(`get${part}`, (zone, time) => inUtc(`getUTC${part}`, toLocal(zone, time)), NaN);
    reader("getYear", (zone, time) => inUtc("getUTCFullYear", toLocal(zone, time)) - 1900, NaN);
    reader("getTimezoneOffset", (zone, time) => 0 - zoneOffset(zone, time), NaN);
    reader("toString", (zone, time) => spell(zone, time).join(" "), "Invalid Date");
    reader("toDateString", (zone, time) => spell(zone, time)[0], "Invalid Date");
    reader("toTimeString", (zone, time) => spell(zone, time)[1], "Invalid Date");
    for (const part of PARTS) {
      patch(prototype, `set${part}`, /** @this {Date} @param {unknown[]} values */ function (...values) {
        const time = native.getTime.call(this);
        const work = (/** @type {string | null} */ zone) => fromLocal(zone, inUtc(`setUTC${part}`, toLocal(zone, time), values));
        return native.setTime.call(this, zoned(`set${part}`, values, work));
      });
    }

    const { Temporal } = global;
    if (Temporal?.Now && samerun.surroundings > 1) {
      const timeZoneId = (name = "timeZoneId") => zoned(`Temporal.Now.${name}`, [], (zone) => zone ?? "UTC");
      const instant = (name = "instant") => Temporal.Instant.fromEpochMilliseconds(now(`Temporal.Now.${name}`));
      patch(Temporal.Now, "timeZoneId", () => timeZoneId());
      patch(Temporal.Now, "instant", () => instant());
      const PARTS_OF_NOW = { zonedDateTimeISO: "", plainDateTimeISO: "toPlainDateTime", plainDateISO: "toPlainDate", plainTimeISO: "toPlainTime" };
      for (const [name, part] of Object.entries(PARTS_OF_NOW)) {
        patch(Temporal.Now, name, (place = timeZoneId(name)) => {
          const whole = instant(name).toZonedDateTimeISO(place);
          return part ? whole[part]() : whole;
        });
      }
    }

    const ignore = () => {};
    patch(global, "performance", {
      now: () => readClock("performance.now", (elapsed, clock) => clock.monotonicStartMs + elapsed),
      get timeOrigin() {
        return readClock("performance.timeOrigin", (_, clock) => clock.wallStartMs);
      },
      mark: ignore,
      measure: ignore,
      clearMarks: ignore,
      clearMeasures: ignore,
    });
  });
})();
