// The document of an engine that has none: linkedom's tree, with what games need of elements and it lacks.
(() => {
  "use strict";

  const { web } = __samerun;
  const global = /** @type {any} */ (globalThis);
  const { DOMParser, EventTarget: LibraryTarget, Event: _event, CustomEvent: _custom, InputEvent: _input, imageDimensionsFromData, ...library } = web.libraries.dom();
  const { Document, Element, HTMLElement, HTMLCanvasElement, HTMLImageElement, HTMLInputElement, HTMLSelectElement, SVGElement } = library;
  const { Event, EventTarget, CustomEvent } = global;
  const { addEventListener, removeEventListener, dispatchEvent } = EventTarget.prototype;
  const FOCUSABLE = "a[href], button, input, select, textarea, [tabindex]";

  for (const [name, kind] of Object.entries(library)) if (/^[A-Z]/.test(name)) web.define(global, { [name]: kind });
  web.define(global, { DOMParser, HTMLDocument: Document, HTMLCollection: library.NodeList, addEventListener, removeEventListener, dispatchEvent });
  for (const name of ["addEventListener", "removeEventListener", "dispatchEvent"]) delete LibraryTarget.prototype[name];
  Object.setPrototypeOf(LibraryTarget.prototype, EventTarget.prototype);
  for (const name of Object.getOwnPropertyNames(HTMLElement.prototype)) if (name.startsWith("on")) delete HTMLElement.prototype[name];
  for (const holder of [global, Document.prototype, Element.prototype]) web.addHandlers(holder);

  /** An attribute that reads as a whole number. @type {(kind: any, name: string, missing: (element: any) => number) => void} */
  function reflectNumber(kind, name, missing) {
    Object.defineProperty(kind.prototype, name, {
      configurable: true,
      get() {
        const number = parseInt(this.getAttribute(name));
        return number >= 0 ? number : missing(this);
      },
      set(value) {
        this.setAttribute(name, `${value >>> 0 < 2 ** 31 ? value >>> 0 : missing(this)}`);
      },
    });
  }

  /** @type {WeakMap<object, { width: number, height: number }>} */
  const pictures = new WeakMap();
  /** @type {(name: "width" | "height") => (image: object) => number} */
  const natural = (name) => (image) => pictures.get(image)?.[name] ?? 0;
  reflectNumber(HTMLCanvasElement, "width", () => 300);
  reflectNumber(HTMLCanvasElement, "height", () => 150);
  reflectNumber(HTMLImageElement, "width", natural("width"));
  reflectNumber(HTMLImageElement, "height", natural("height"));
  web.defineRead(HTMLImageElement.prototype, "naturalWidth", function () { return natural("width")(this); });
  web.defineRead(HTMLImageElement.prototype, "naturalHeight", function () { return natural("height")(this); });
  web.define(HTMLCanvasElement.prototype, { getContext: () => null, toDataURL: () => "data:,", toBlob() {} });

  /** @param {string} text */
  function sizeOfSvg(text) {
    const tag = /<svg\b[^>]*>/.exec(text)?.[0];
    const length = (/** @type {string} */ name) => Math.round(Number(new RegExp(`\\s${name}=["']([\\d.]+)(px)?["']`).exec(tag ?? "")?.[1]));
    return tag && { width: length("width") || 300, height: length("height") || 150 };
  }

  web.showImage = (image, { base64, type }) => {
    // Most formats have their size in the first bytes.
    const sizeIn = (/** @type {number} */ letters) => imageDimensionsFromData(web.bytesOf(base64.slice(0, letters)));
    const size = type.includes("svg") ? sizeOfSvg(new TextDecoder().decode(web.bytesOf(base64))) : (sizeIn(128) ?? sizeIn(1 << 14) ?? sizeIn(Infinity));
    if (size) pictures.set(image, size);
    return !!size;
  };

  /** A collection that follows the tree, as a loop that removes its first item expects. @type {(list: () => any[]) => any} */
  const live = (list) => new Proxy([], { get: (_, key) => Reflect.get(list(), key), has: (_, key) => key in list() });
  for (const holder of [Document.prototype, Element.prototype]) {
    web.define(holder, {
      /** @this {any} @param {string} tag */
      getElementsByTagName(tag) {
        return live(() => this.querySelectorAll(tag));
      },
      /** @this {any} @param {string} names */
      getElementsByClassName(names) {
        const wanted = names.trim().split(/\s+/);
        return live(() => this.querySelectorAll("[class]").filter((/** @type {any} */ own) => wanted.every((name) => own.classList.contains(name))));
      },
    });
  }

  /** Text is set from any value, and the library takes only strings. @type {(name: string, through: string) => void} */
  function takeAnyText(name, through) {
    const accessor = (/** @type {string} */ key) => /** @type {any} */ (Object.getOwnPropertyDescriptor(Element.prototype, key));
    const { set } = accessor(through);
    Object.defineProperty(Element.prototype, name, { ...accessor(name), set(value) { set.call(this, value === null ? "" : `${value}`); } });
  }
  takeAnyText("innerHTML", "innerHTML");
  takeAnyText("textContent", "textContent");
  takeAnyText("innerText", "textContent");

  /** @type {(parent: any, tag: string, siblings: any[], at?: number) => any} */
  function insert(parent, tag, siblings, at = -1) {
    const next = siblings[at] ?? null;
    return (next?.parentNode ?? parent).insertBefore(parent.ownerDocument.createElement(tag), next);
  }

  /** @type {any} */
  let focused = null;
  web.define(HTMLElement.prototype, /** @type {ThisType<any>} */ ({
    focus() {
      if (this.isConnected && this.matches(FOCUSABLE)) focused = this;
    },
    blur() {
      if (focused === this) focused = null;
    },
    insertRow(/** @type {number} */ at) {
      const body = this.localName === "table" ? (this.querySelector("tbody") ?? insert(this, "tbody", [])) : this;
      return insert(body, "tr", this.querySelectorAll("tr"), at);
    },
    insertCell(/** @type {number} */ at) {
      return insert(this, "td", this.children, at);
    },
    deleteRow(/** @type {number} */ at) {
      this.querySelectorAll("tr").at(at)?.remove();
    },
  }));
  /** @type {Record<string, (element: any) => unknown>} */
  const TABLE_MEMBERS = {
    rows: (own) => (/^t(able|body|head|foot)$/.test(own.localName) ? own.querySelectorAll("tr") : undefined),
    cells: (own) => (own.localName === "tr" ? own.children : undefined),
    cellIndex: (own) => own.parentNode?.cells?.indexOf(own),
    rowIndex: (own) => own.closest("table")?.rows.indexOf(own),
  };
  for (const [name, read] of Object.entries(TABLE_MEMBERS)) web.defineRead(HTMLElement.prototype, name, function () { return read(this); });
  web.defineRead(HTMLInputElement.prototype, "checked", function () { return this.hasAttribute("checked"); });
  web.defineRead(HTMLSelectElement.prototype, "selectedIndex", function () {
    return Math.max(this.options.findIndex((/** @type {any} */ own) => own.hasAttribute("selected")), this.options.length > 0 ? 0 : -1);
  });
  web.defineRead(HTMLSelectElement.prototype, "value", function () {
    const option = this.options[this.selectedIndex];
    return option?.getAttribute("value") ?? option?.textContent.trim() ?? "";
  });

  /** @type {any} */
  let document;
  web.defineRead(global, "document", () => document);
  web.defineRead(global, "MutationObserver", () => Reflect.get(Document.prototype, "defaultView", document).MutationObserver);
  web.defineRead(global, "customElements", () => Reflect.get(Document.prototype, "defaultView", document).customElements);
  web.inertScript = () => document.createElement("script");
  web.emptyDocument = () => {
    [document, focused] = [new DOMParser().parseFromString("", "text/html"), null];
    web.forgetListeners(global);
    const part = (/** @type {string} */ tag) => document.documentElement?.children.find((/** @type {any} */ own) => own.localName === tag) ?? null;
    web.define(document, {
      defaultView: global,
      get head() { return part("head"); },
      get body() { return part("body"); },
      get activeElement() { return focused?.isConnected ? focused : part("body"); },
      get location() { return global.location; },
      set location(url) { global.location = url; },
      get URL() { return web.pageUrl(); },
      get baseURI() { return web.pageUrl(); },
      get title() { return document.querySelector("title")?.textContent ?? ""; },
      set title(_) {},
      referrer: "",
      createEvent: () => new CustomEvent(""),
      getElementsByName: (/** @type {string} */ name) => document.querySelectorAll("[name]").filter((/** @type {any} */ own) => own.getAttribute("name") === name),
    });
  };

  // A browser keeps these as text, and a global `var` of such a name has caught out many games.
  for (const name of ["name", "status"]) {
    let text = "";
    Object.defineProperty(global, name, { configurable: true, get: () => text, set(value) { text = `${value}`; } });
  }
  for (const name of ["window", "top"]) Object.defineProperty(global, name, { configurable: true, get: () => global, set() {} });
  web.shared.push(library.Node.prototype, Element.prototype, HTMLElement.prototype, HTMLCanvasElement.prototype, SVGElement.prototype, library.NodeList.prototype, Event.prototype);
})();
