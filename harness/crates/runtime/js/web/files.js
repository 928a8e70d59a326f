// URLs, and the bundle's assets behind them. Nothing here reaches a network or a disk.
(() => {
  "use strict";

  const { web } = __samerun;
  const global = /** @type {any} */ (globalThis);
  const { atob, btoa, decodeURIComponent } = global;
  const ORIGIN = "http://localhost";
  const realOrigin = global.location?.origin;
  /** @type {Record<string, string>} */
  const TYPES = {
    avif: "image/avif", css: "text/css", gif: "image/gif", html: "text/html", jpeg: "image/jpeg", jpg: "image/jpeg", json: "application/json",
    png: "image/png", svg: "image/svg+xml", txt: "text/plain", wasm: "application/wasm", webp: "image/webp", xml: "application/xml",
  };

  /** @type {Map<string, string>} By the path that each is served at. */
  let names = new Map();
  /** @type {Assets} */
  let assets = {};
  let served = "";

  web.bytesOf = (base64) => {
    if (global.Uint8Array.fromBase64) return global.Uint8Array.fromBase64(base64);
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes;
  };

  /** @param {Uint8Array} bytes */
  function base64Of(bytes) {
    const CHUNK = 8192;
    let text = "";
    for (let at = 0; at < bytes.length; at += CHUNK) text += String.fromCharCode(...bytes.subarray(at, at + CHUNK));
    return btoa(text);
  }

  /** It keeps an asset's own text, so that a picture goes from a request to an element without being decoded. */
  class Blob {
    /** @param {any[]} parts */
    constructor(parts = [], { type = "" } = {}, base64 = "") {
      /** @type {number[]} */
      const bytes = parts.flatMap((part) => {
        if (part instanceof Blob) return [...web.bytesOf(part.base64)];
        if (ArrayBuffer.isView(part)) return [...new Uint8Array(part.buffer, part.byteOffset, part.byteLength)];
        return [...(part instanceof ArrayBuffer ? new Uint8Array(part) : new TextEncoder().encode(part))];
      });
      this.base64 = base64 || base64Of(Uint8Array.from(bytes));
      this.type = type;
    }

    get size() {
      return Math.floor((this.base64.replace(/=+$/, "").length * 3) / 4);
    }

    async arrayBuffer() {
      return web.bytesOf(this.base64).buffer;
    }

    async text() {
      return new TextDecoder().decode(web.bytesOf(this.base64));
    }
  }

  const objectUrls = { createObjectURL: (/** @type {Blob} */ blob) => `data:${blob.type};base64,${blob.base64}`, revokeObjectURL() {} };
  /** @type {any} The library costs a fresh context more than most games do, so it waits for its first use. */
  let urls = global.URL && { URL: global.URL, URLSearchParams: global.URLSearchParams };
  function library() {
    if (urls) return urls;
    // It would find itself in these.
    for (const name of ["URL", "URLSearchParams"]) web.define(global, { [name]: undefined });
    urls = web.libraries.url();
    web.define(urls.URL, objectUrls);
    web.define(global, { URL: urls.URL, URLSearchParams: urls.URLSearchParams });
    return urls;
  }
  if (urls) web.define(urls.URL, objectUrls);
  else for (const name of ["URL", "URLSearchParams"]) web.defineRead(global, name, () => library()[name]);
  web.define(global, { Blob });

  web.serve = (site, own) => {
    assets = own;
    if (site === served) return;
    [served, web.site] = [site, __samerun.parse(site)];
    names = new Map(Object.keys(assets).map((name) => [name.replace(/^(\.\.\/)+/, ""), name]));
  };
  web.pageUrl = () => `${ORIGIN}/${web.site.path.split("/").map(encodeURIComponent).join("/")}`;

  /** @type {(url: unknown) => { path: string, isOfModule: boolean } | undefined} */
  function local(url) {
    try {
      const { origin, protocol, pathname } = new (library().URL)(String(url), web.pageUrl());
      if (protocol === "file:" || origin === ORIGIN || origin === realOrigin) return { path: decodeURIComponent(pathname).slice(1), isOfModule: protocol === "file:" };
    } catch {
      // A browser fails such a request as it does one for another host.
    }
  }
  web.nameOf = (url) => local(url)?.path;

  /** A bundler loses which file a URL was relative to, so the asset whose path ends most alike is taken. @param {string} path */
  function likeliest(path) {
    const parts = path.split("/");
    const endings = parts.map((_, at) => `/${parts.slice(at).join("/")}`);
    return endings.flatMap((ending) => [...names.keys()].filter((own) => `/${own}`.endsWith(ending)))[0];
  }

  web.find = (url) => {
    const data = /^data:([^,]*?)(;base64)?,/.exec(String(url));
    if (data) {
      const contents = String(url).slice(data[0].length);
      const base64 = data[2] ? contents : base64Of(new TextEncoder().encode(contents.replace(/(%[\da-f]{2})+/gi, decodeURIComponent)));
      return { name: "", type: data[1].split(";")[0], base64 };
    }
    const { path, isOfModule } = local(url) ?? {};
    if (path === undefined) return undefined;
    // The page's own folder may be the root of its site, and may have a `public` folder laid over it.
    const folder = web.site.path.replace(/[^/]*$/, "");
    const within = path.startsWith(folder) ? path.slice(folder.length) : path;
    const exact = [path, folder + path, `${folder}public/${within}`].find((own) => names.has(own));
    const name = names.get(exact ?? (isOfModule || /\.(wasm|data|mem)$/.test(path) ? likeliest(path) : ""));
    if (name === undefined) return null;
    return { name, type: TYPES[name.replace(/^.*\./, "").toLowerCase()] ?? "application/octet-stream", base64: assets[name] };
  };
})();
