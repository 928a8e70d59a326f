// Storage and cookies. They outlive a page, as they do a reload, and so `leak` finds rules that rest on them.
(() => {
  "use strict";

  const samerun = __samerun;
  const { web } = samerun;
  const global = /** @type {any} */ (globalThis);

  class Storage {
    get length() {
      return Object.keys(this).length;
    }

    /** @param {number} at */
    key(at) {
      return Object.keys(this)[at] ?? null;
    }

    /** @param {string} name */
    getItem(name) {
      return (Object.hasOwn(this, name) ? Reflect.get(this, name) : null) ?? null;
    }

    /** @type {(name: string, value: unknown) => void} */
    setItem(name, value) {
      Reflect.set(this, name, value);
    }

    /** @param {string} name */
    removeItem(name) {
      Reflect.deleteProperty(this, name);
    }

    clear() {
      for (const name of Object.keys(this)) this.removeItem(name);
    }
  }

  /** Counts the documents, to tell what an earlier one has stored. */
  let load = 0;
  /** @type {Map<string, { value: string, load: number }>} */
  let cookies = new Map();

  /** @param {string} name */
  function makeStorage(name) {
    /** @type {Map<PropertyKey, number>} */
    const storedIn = new Map();
    return new Proxy(new Storage(), {
      set(own, key, value) {
        storedIn.set(key, load);
        return Reflect.set(own, key, `${value}`);
      },
      get(own, key, receiver) {
        const value = Reflect.get(own, key, receiver);
        const isInherited = Object.hasOwn(own, key) && (storedIn.get(key) ?? load) !== load;
        return isInherited ? samerun.substitute("stored", `${name}[${samerun.stringify(key)}]`, [], undefined, value) : value;
      },
    });
  }

  samerun.onOpen.push(() => {
    cookies = new Map();
    for (const name of ["localStorage", "sessionStorage"]) samerun.patch(global, name, makeStorage(name));
  });

  web.onDocument.push(() => {
    load++;
    web.define(global.document, {
      get cookie() {
        const listed = (/** @type {number} */ since) =>
          [...cookies].filter(([, own]) => own.load >= since).map(([name, own]) => `${name}=${own.value}`).join("; ");
        return samerun.substitute("stored", "document.cookie", [], listed(load), listed(0));
      },
      set cookie(text) {
        const [, name, value] = /^\s*([^=;]*)=?([^;]*)/.exec(text) ?? [];
        cookies.set(name, { value, load });
      },
    });
  });

  web.define(global, { Storage });
  web.shared.push(Storage.prototype);
})();
