// `fetch`, `XMLHttpRequest` and sockets. An asset arrives in a task before the next tick, and all else fails as it does offline.
(() => {
  "use strict";

  const samerun = __samerun;
  const { web } = samerun;
  const global = /** @type {any} */ (globalThis);
  const { Blob, EventTarget, Event } = global;
  const DONE = 4;

  /** @type {(method: unknown, url: unknown) => Asset | null | undefined} */
  const answer = (method, url) => (/^(get|head)$/i.test(String(method ?? "get")) ? web.find(url) : undefined);
  const textOf = (/** @type {Asset} */ { base64 }) => new TextDecoder().decode(web.bytesOf(base64));
  const blobOf = (/** @type {Asset} */ { base64, type }) => new Blob([], { type }, base64);
  const MISSING = { name: "", type: "text/plain", base64: "" };

  class Headers extends Map {
    constructor(entries = {}) {
      super((entries instanceof Map || Array.isArray(entries) ? [...entries] : Object.entries(entries)).map(([name, value]) => [name.toLowerCase(), value]));
    }

    /** @param {string} name */
    get(name) {
      return super.get(name.toLowerCase()) ?? null;
    }
  }

  class Request {
    /** @param {any} url @param {object} [options] */
    constructor(url, options) {
      Object.assign(this, url instanceof Request ? url : { url: String(url) }, options);
    }
  }

  class Response {
    #blob;

    /** @param {any} body @param {any} options */
    constructor(body, { status = 200, headers = {}, url = "" } = {}) {
      this.#blob = body instanceof Blob ? body : new Blob([body ?? ""]);
      this.status = status;
      this.ok = status >= 200 && status < 300;
      this.statusText = this.ok ? "OK" : "Not Found";
      this.headers = new Headers(headers);
      this.url = url;
    }

    async blob() {
      return this.#blob;
    }

    arrayBuffer() {
      return this.#blob.arrayBuffer();
    }

    async bytes() {
      return web.bytesOf(this.#blob.base64);
    }

    text() {
      return this.#blob.text();
    }

    async json() {
      if (this.status === 404) throw new SyntaxError(`${this.url} is not among the game's assets; if the file exists, list it under \`data\``);
      return JSON.parse(await this.text());
    }

    clone() {
      return new Response(this.#blob, this);
    }
  }

  /** @type {(resource: unknown, options?: object) => Promise<Response>} */
  async function fetch(resource, options) {
    const { url, method } = /** @type {any} */ (new Request(resource, options));
    const asset = answer(method, url);
    await samerun.later("fetch");
    if (asset === undefined) throw new TypeError(`Failed to fetch ${url.slice(0, 200)}: under samerun, nothing reaches a network`);
    const blob = blobOf(asset ?? MISSING);
    return new Response(blob, { status: asset ? 200 : 404, url, headers: { "content-type": blob.type, "content-length": `${blob.size}` } });
  }

  /** A target whose `on…` members are plain, as they may be where the game alone makes the objects. */
  class Connection extends EventTarget {
    /** @param {string} type @param {object} [members] */
    tell(type, members) {
      const event = Object.assign(new Event(type), members);
      const handler = this[`on${type}`];
      const listener = () => handler.call(this, event);
      if (typeof handler === "function") this.addEventListener(type, listener, { once: true });
      this.dispatchEvent(event);
    }
  }

  class XMLHttpRequest extends Connection {
    readyState = 0;
    status = 0;
    statusText = "";
    responseType = "";
    withCredentials = false;
    upload = new EventTarget();
    /** @type {Asset | undefined} */
    #asset;
    #request = { method: "", url: "", isAsync: true };

    open(method = "GET", url = "", isAsync = true) {
      this.#request = { method, url: String(url), isAsync };
      this.readyState = 1;
    }

    send() {
      const request = this.#request;
      const arrive = () => {
        if (request !== this.#request) return;
        const asset = answer(request.method, request.url);
        this.#asset = asset ?? MISSING;
        Object.assign(this, { readyState: DONE, responseURL: request.url }, asset !== undefined && (asset ? { status: 200, statusText: "OK" } : { status: 404, statusText: "Not Found" }));
        const { size } = blobOf(this.#asset);
        const types = ["readystatechange", ...(asset === undefined ? ["error"] : ["progress", "load"]), "loadend"];
        for (const type of types) this.tell(type, { loaded: size, total: size, lengthComputable: true });
      };
      if (request.isAsync) samerun.soon(arrive);
      else arrive();
    }

    abort() {
      this.open();
    }

    get responseText() {
      return this.#asset ? textOf(this.#asset) : "";
    }

    get responseXML() {
      return this.#asset?.base64 && global.DOMParser ? new global.DOMParser().parseFromString(this.responseText, "text/xml") : null;
    }

    get response() {
      const [asset, type] = [this.#asset, this.responseType];
      if (type === "" || type === "text") return this.responseText;
      if (!asset) return null;
      if (type === "json") return this.status === 200 ? JSON.parse(this.responseText) : null;
      return type === "blob" ? blobOf(asset) : type === "document" ? this.responseXML : web.bytesOf(asset.base64).buffer;
    }

    /** @param {string} name */
    getResponseHeader(name) {
      return (/^content-type$/i.test(name) && this.#asset?.type) || null;
    }

    getAllResponseHeaders() {
      return this.#asset ? `content-type: ${this.#asset.type}\r\n` : "";
    }

    setRequestHeader() {}

    overrideMimeType() {}
  }

  class WebSocket extends Connection {
    readyState = 0;

    constructor() {
      super();
      samerun.soon(() => {
        this.readyState = 3;
        this.tell("error");
        this.tell("close", { code: 1006 });
      });
    }

    send() {}

    close() {}
  }
  Object.assign(WebSocket, { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 });
  for (const holder of [XMLHttpRequest, XMLHttpRequest.prototype]) Object.assign(holder, { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE });

  web.define(global, { fetch, Headers, Request, Response, XMLHttpRequest, WebSocket, EventSource: WebSocket });
  for (const name of ["WebTransport", "RTCPeerConnection", "webkitRTCPeerConnection", "ReadableStream", "caches", "indexedDB"]) Reflect.deleteProperty(global, name);
  web.shared.push(XMLHttpRequest.prototype);
  for (const name of global.WebAssembly ? ["compile", "instantiate"] : []) {
    /** @type {(response: Response | Promise<Response>, imports?: object) => Promise<unknown>} */
    global.WebAssembly[`${name}Streaming`] = async (response, imports) => global.WebAssembly[name](await (await response).arrayBuffer(), imports);
  }
})();
