// A browser's own document, in a frame. Only samerun's events reach the game, since the browser's come in real time.
(() => {
  "use strict";

  const samerun = __samerun;
  const { web } = samerun;
  const global = /** @type {any} */ (globalThis);
  const { document, history, frameElement, Element, HTMLElement, EventTarget } = global;
  const { open, write, close, createElement } = global.Document.prototype;
  const { addEventListener, dispatchEvent } = EventTarget.prototype;
  const { getBoundingClientRect, setAttribute } = Element.prototype;
  const replaceState = history.replaceState.bind(history);
  const TYPES = [...Object.keys(global).filter((key) => key.startsWith("on")).map((key) => key.slice(2)), "DOMContentLoaded", "readystatechange", "visibilitychange", "focusin", "focusout"];
  /** @type {Record<string, () => number>} */
  const getters = {};
  for (const holder of [Element.prototype, HTMLElement.prototype]) {
    for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) if (get) getters[name] = get;
  }

  /** A browser reports a listener's exception and goes on. Here it is a crash. @type {{ thrown: unknown } | undefined} */
  let uncaught;
  let depth = 0;
  /** @param {any} event */
  function holdBack(event) {
    if (!event.isTrusted) return;
    if (event.type === "error" && event.target === global) uncaught ??= { thrown: event.error };
    // These follow at once from a click, as they do on the light DOM.
    if (depth > 0 && (event.type === "change" || event.type === "input")) return;
    event.stopImmediatePropagation();
  }
  web.define(EventTarget.prototype, {
    /** @this {any} @param {Event} event */
    dispatchEvent(event) {
      depth++;
      const goesOn = dispatchEvent.call(this ?? global, event);
      const failure = uncaught;
      [depth, uncaught] = [depth - 1, undefined];
      if (failure) throw failure.thrown;
      return goesOn;
    },
  });

  global.navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (event.destination.sameDocument) return;
    event.preventDefault();
    // The light DOM follows no link and sends no form.
    web.hasLeft ||= !event.sourceElement;
  });

  /** @type {Size | undefined} */
  let shown;
  /** @param {Size} size */
  function resize(size) {
    if (String(size) !== String(shown)) Object.assign(frameElement.style, { width: `${size[0]}px`, height: `${size[1]}px` });
    shown = size;
  }

  web.measure = (element, name, size) => {
    resize(size);
    const value = name in getters ? getters[name].call(element) : getBoundingClientRect.call(element)[name];
    resize(web.size);
    return { value };
  };

  web.emptyDocument = (isQuirky) => {
    resize(web.size);
    // This also drops every listener of the window and the document.
    open.call(document);
    write.call(document, isQuirky ? "<html>" : "<!doctype html>");
    close.call(document);
    document.documentElement.remove();
    const path = web.pageUrl().replace(/^.*?\/\/[^/]*/, "");
    if (global.location.href !== global.location.origin + path) replaceState(null, "", path);
    for (const type of TYPES) addEventListener.call(global, type, holdBack, true);
    // An element's `load` does not pass the window.
    addEventListener.call(document, "load", holdBack, true);
    uncaught = undefined;
  };

  web.inertScript = () => {
    const holder = createElement.call(document, "div");
    holder.innerHTML = "<script></script>";
    return holder.firstChild;
  };

  const { decode } = global.HTMLImageElement.prototype;
  web.showImage = (image, { type, base64 }) => {
    for (const outcome of ["load", "error"]) addEventListener.call(image, outcome, holdBack, true);
    setAttribute.call(image, "src", `data:${type};base64,${base64}`);
    return decode.call(image).then(() => true, () => false);
  };

  for (const name of Object.getOwnPropertyNames(global)) {
    if (/AnimationFrame$|^(createImageBitmap|OffscreenCanvas|MessageChannel|BroadcastChannel|visualViewport|scheduler|navigation|FileReader)$/.test(name)) Reflect.deleteProperty(global, name);
  }
  const KINDS = "EventTarget Event Node Document Element HTMLElement HTMLCanvasElement HTMLImageElement NodeList HTMLCollection";
  web.shared.push(document, ...KINDS.split(" ").map((name) => global[name].prototype));
})();
