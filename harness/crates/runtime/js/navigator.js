// `navigator.language`, which follows the stand-in locale. An engine with no navigator is given one.
(() => {
  "use strict";

  const samerun = __samerun;
  const global = /** @type {any} */ (globalThis);
  const navigator = (global.navigator ??= { userAgent: "", platform: "", hardwareConcurrency: 1 });

  samerun.onOpen.push(({ world: { locale } }) => {
    const read = (/** @type {string} */ name) => (locale === null ? "en-US" : samerun.substitute("locale", `navigator.${name}`, [], "en-US", locale));
    Object.defineProperties(navigator, {
      language: { get: () => read("language"), configurable: true },
      languages: { get: () => [read("languages")], configurable: true },
    });
  });
})();
