// Builds a document from a list of nodes and sends it events, the same way on either DOM.
(() => {
  "use strict";

  const samerun = __samerun;
  const { web } = samerun;
  const global = /** @type {any} */ (globalThis);
  const { defineProperty, hasOwn } = Object;
  const globalEval = global.eval;
  /** On a body, these are the window's. */
  const OF_WINDOW = /^on(load|unload|beforeunload|resize|focus|blur|error|scroll|message|hashchange)$/;
  const BLANK = [{ parent: -1, tag: "html" }, { parent: 0, tag: "head" }, { parent: 0, tag: "body" }];
  let readyState = "loading";

  web.compile = (code) => web.evaluate(`(function (event) {\n${code}\n})`);
  web.setReadyState = (state) => {
    readyState = state;
    web.fire(global.document, "readystatechange");
  };

  web.newDocument = (isQuirky) => {
    [readyState, web.currentScript, web.evaluate] = ["loading", null, globalEval];
    web.emptyDocument(isQuirky);
    for (const prepare of web.onDocument) prepare();
    /** @param {string[]} texts */
    function write(...texts) {
      const parent = web.currentScript?.parentNode ?? global.document.body;
      const before = [...parent.querySelectorAll("script")];
      parent.insertAdjacentHTML("beforeend", texts.join(""));
      for (const script of parent.querySelectorAll("script[src]")) if (!before.includes(script)) web.runScript(script, script.getAttribute("src"));
    }
    web.define(global.document, { write, writeln: write, get readyState() { return readyState; }, get currentScript() { return web.currentScript; } });
  };

  /** Only a screenshot shows what a style sheet loads. @param {string} css */
  function withAssets(css) {
    return !web.isPhotographed ? css : css.replace(/url\(\s*["']?([^"')]+)["']?\s*\)/g, (whole, url) => {
      const asset = web.find(url) ?? web.find(url.replace(/^(\.\.\/)+/, ""));
      return asset ? `url(data:${asset.type};base64,${asset.base64})` : whole;
    });
  }

  const { setAttribute } = global.Element.prototype;
  web.addNode = ({ text, tag = "", namespace, attributes = {}, html, css }, parent) => {
    const { document } = global;
    if (text !== undefined) return parent.appendChild(document.createTextNode(parent.localName === "style" ? withAssets(text) : text));
    const element = namespace ? document.createElementNS(namespace, tag) : tag === "script" ? web.inertScript() : document.createElement(css === undefined ? tag : "style");
    for (const [name, value] of Object.entries(attributes)) {
      // A parser takes names that this call refuses, and a browser would act on `http-equiv`.
      if (!/^[a-z_][\w:.-]*$/i.test(name) || name === "http-equiv" || (name === "src" && tag === "iframe")) continue;
      if (name === "src" && tag === "script") defineProperty(element, "src", { get: () => new URL(value, web.pageUrl()).href, configurable: true });
      else setAttribute.call(element, name, value);
      if (name.startsWith("on")) (tag === "body" && OF_WINDOW.test(name) ? global : element)[name] = handler(value);
    }
    if (html !== undefined) element.innerHTML = html;
    if (css !== undefined) element.textContent = withAssets(css);
    const { id } = attributes;
    if (id && !web.isReal && !(id in global)) web.defineRead(global, id, () => document.getElementById(id) ?? undefined);
    return parent.appendChild(element);
  };

  /** It is compiled when it first runs, as in a browser. @param {string} code */
  function handler(code) {
    /** @type {Function | undefined} */
    let compiled;
    return /** @this {unknown} @param {unknown} event */ function (event) {
      return (compiled ??= web.compile(code)).call(this, event);
    };
  }

  web.fire = (target, type, members = {}, kind = "Event") => {
    // Such a handler came by `innerHTML` or `setAttribute`.
    for (let node = target; node?.getAttribute; node = node.parentNode) {
      const code = node.getAttribute(`on${type}`);
      if (code && !node[`on${type}`]) node[`on${type}`] = handler(code);
    }
    const event = new global[kind](type, { bubbles: !!members.bubbles, cancelable: !!members.cancelable });
    for (const name in members) defineProperty(event, name, { value: members[name], enumerable: true, configurable: true });
    return target.dispatchEvent(event);
  };
  web.defineRead(global.Event.prototype, "timeStamp", () => global.performance.now());
  web.define(global.HTMLElement.prototype, {
    /** @this {any} */
    click() {
      if (this.disabled) return;
      const isBox = !web.isReal && this.localName === "input" && /^(checkbox|radio)$/.test(this.type);
      if (isBox) this.checked = this.type === "radio" || !this.checked;
      web.fire(this, "click", { bubbles: true, cancelable: true, button: 0 }, "MouseEvent");
      for (const type of isBox ? ["input", "change"] : []) web.fire(this, type, { bubbles: true });
    },
  });

  web.declare = (variables, functions) => {
    /** @type {(name: string, value: unknown) => boolean} */
    const make = (name, value) => Reflect.defineProperty(global, name, { value, writable: true, enumerable: true, configurable: true });
    for (const name of variables) if (!hasOwn(global, name) || global[name]?.id === name) make(name, undefined);
    for (const [name, value] of Object.entries(functions)) make(name, defineProperty(value, "name", { value: name }));
  };

  web.dom = async (site, assets, factory) => {
    web.serve(site, assets);
    web.newDocument(false);
    /** @type {unknown[]} */
    const nodes = [];
    for (const node of BLANK) nodes.push(web.addNode(node, nodes[node.parent] ?? global.document));
    readyState = "complete";
    const exports = await factory();
    const hooks = exports.init === undefined && exports.default?.init ? exports.default : exports;
    if (typeof hooks.init !== "function") return exports;
    return { ...hooks, init: (/** @type {Record<string, unknown>} */ setup) => (web.seedRandom(setup), hooks.init(setup)) };
  };
})();
