// A value that takes any call and any member, and does nothing: for sound, and for an import under `bundle.external`.
__samerun.leftOut = (name, primitive) => {
  "use strict";

  const refuse = () => {
    throw new TypeError(`\`${name}\` is under \`bundle.external\`, so nothing that comes from it has a value`);
  };
  /** @returns {any} */
  function make() {
    const members = new Map();
    return new Proxy(function () {}, {
      get(_, key) {
        if (key === Symbol.toPrimitive) return primitive === undefined ? refuse : () => primitive;
        if (key === Symbol.iterator) return () => [].values();
        if (key === "then" || typeof key === "symbol") return undefined;
        if (!members.has(key)) members.set(key, make());
        return members.get(key);
      },
      set: (_, key, value) => (members.set(key, value), true),
      apply: make,
      construct: (_, __, kind) => (Object.getPrototypeOf(kind) === Function.prototype ? make() : Object.create(kind.prototype)),
    });
  }
  return make();
};
