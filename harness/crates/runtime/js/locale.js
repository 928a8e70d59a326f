// The stand-in locale. The engine's own Intl does the work, with the world's locale and zone for those left out.
(() => {
  "use strict";

  const samerun = __samerun;
  const global = /** @type {any} */ (globalThis);
  const NativeIntl = global.Intl;
  const NativeDate = Date;
  const USUAL = "en-US";

  /** Each method, and where its locale comes among its arguments.
   * @type {[prototype: any, kind: string, name: string, position: number][]} */
  const METHODS = [
    [Number.prototype, "Number", "toLocaleString", 0],
    [BigInt.prototype, "Number", "toLocaleString", 0],
    [Date.prototype, "Date", "toLocaleString", 0],
    [Date.prototype, "Date", "toLocaleDateString", 0],
    [Date.prototype, "Date", "toLocaleTimeString", 0],
    [String.prototype, "String", "toLocaleLowerCase", 0],
    [String.prototype, "String", "toLocaleUpperCase", 0],
    [String.prototype, "String", "localeCompare", 1],
  ];
  const natives = METHODS.map(([prototype, , name]) => prototype[name]);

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
    METHODS.forEach(([prototype, kind, name, position], index) => {
      samerun.patch(prototype, name, /** @this {unknown} @param {any[]} inputs */ function (...inputs) {
        const [tags, options] = inputs.slice(position);
        const isDated = prototype === NativeDate.prototype && options?.timeZone === undefined;
        /** @type {(locale: unknown, zone: string | null) => unknown} */
        const work = (locale, zone) => {
          const simulated = samerun.simulateLocale(`${kind}.${name}`, this, inputs, locale, zone);
          if (simulated !== undefined || !NativeIntl) return simulated;
          return natives[index].call(this, ...inputs.slice(0, position), locale, isDated ? { ...options, timeZone: zone ?? "UTC" } : options);
        };
        let locale = isLeftOut(tags) ? USUAL : tags;
        const usual = work(locale, null) ?? samerun.lacks(`Intl, which this call of \`${name}\` needs`);
        if (world.locale === null && world.zone === null) return usual;
        const label = prototype === NativeDate.prototype ? name : `${samerun.show?.(this)}.${name}`;
        let result = usual;
        if (isLeftOut(tags) && world.locale !== null) result = samerun.substitute("locale", label, inputs, usual, work(world.locale, null) ?? usual);
        if (result !== usual) locale = world.locale;
        return isDated && world.zone !== null ? samerun.substitute("time-zone", label, inputs, result, work(locale, world.zone) ?? result) : result;
      });
    });
    if (!NativeIntl) return;
    for (const name of Object.getOwnPropertyNames(NativeIntl).filter((name) => NativeIntl[name]?.supportedLocalesOf)) {
      samerun.patch(NativeIntl, name, standInConstructor(world, name, NativeIntl[name]));
    }
  });
})();
