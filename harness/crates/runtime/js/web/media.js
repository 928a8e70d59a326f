// Pictures, sound, fonts and added scripts. Each loads in a task before the next tick, and nothing is heard.
(() => {
  "use strict";

  const samerun = __samerun;
  const { web } = samerun;
  const global = /** @type {any} */ (globalThis);
  const { Element, HTMLCanvasElement, HTMLImageElement, HTMLScriptElement, EventTarget, Promise } = global;
  const { setAttribute, getAttribute } = Element.prototype;
  const ignore = () => {};
  const resolved = () => Promise.resolve();

  /** What each element was last asked to load. @type {WeakMap<object, { url: string, isDone: boolean, done?: Promise<boolean> }>} */
  const loads = new WeakMap();
  web.loading = new Set();
  web.onDocument.push(() => web.loading.clear());

  /** @type {(element: any, url: string, work: Promise<boolean> | undefined, arrive: (result: any) => boolean, types?: string[]) => void} */
  function load(element, url, work, arrive, types = ["load"]) {
    /** @type {{ url: string, isDone: boolean, done?: Promise<boolean> }} */
    const own = { url, isDone: false };
    loads.set(element, own);
    const done = new Promise((/** @type {(isThere: boolean) => void} */ resolve) =>
      samerun.soon((result) => {
        web.loading.delete(done);
        if (loads.get(element) !== own) return resolve(false);
        const isThere = arrive(result);
        own.isDone = true;
        resolve(isThere);
        for (const type of isThere ? types : ["error"]) web.fire(element, type);
      }, work),
    );
    web.loading.add((own.done = done));
  }

  /** @type {(element: any, url: string) => void} */
  function loadImage(image, url) {
    const asset = url === "" ? null : web.find(url);
    if (web.isReal) load(image, url, asset ? Promise.resolve(web.showImage(image, asset)) : undefined, (isPicture) => !!isPicture);
    else load(image, url, undefined, () => !!asset && !!web.showImage(image, asset));
  }

  /** @type {(element: any, url: string) => void} */
  const loadSound = (sound, url) => load(sound, url, undefined, () => url === "" || !!web.find(url), ["loadedmetadata", "loadeddata", "canplay", "canplaythrough"]);
  /** @type {Record<string, (element: any, url: string) => void>} */
  const LOADERS = {
    img: loadImage,
    audio: loadSound,
    video: loadSound,
    script: (script, url) => load(script, url, undefined, () => script.isConnected && web.runScript(script, url)),
    source: (source, url) => samerun.soon(() => source.parentNode && !loads.has(source.parentNode) && loadSound(source.parentNode, url)),
  };
  web.runScript = () => false;

  web.define(Element.prototype, {
    /** @this {any} @type {(name: string, value: unknown) => void} */
    setAttribute(name, value) {
      if (name === "src" && Object.hasOwn(LOADERS, this.localName)) LOADERS[this.localName](this, `${value}`);
      else setAttribute.call(this, name, `${value}`);
    },
    /** @this {any} @param {string} name */
    getAttribute(name) {
      return (name === "src" ? loads.get(this)?.url : undefined) ?? getAttribute.call(this, name);
    },
  });
  const source = {
    /** @this {any} */
    get src() {
      const url = this.getAttribute("src");
      return !url || url.startsWith("data:") ? (url ?? "") : new URL(url, web.pageUrl()).href;
    },
    /** @this {any} */
    set src(url) {
      this.setAttribute("src", url);
    },
  };

  // The light DOM has no classes for these elements.
  const SOUNDS = /^(audio|video|source)$/;
  const soundMembers = {
    currentTime: 0, duration: 1, volume: 1, playbackRate: 1, paused: true, ended: false, muted: false, loop: false,
    play: resolved, pause: ignore, canPlayType: () => "probably",
    /** @this {any} */
    load() {
      loadSound(this, loads.get(this)?.url ?? "");
    },
    /** @this {any} */
    get readyState() {
      return loads.get(this)?.isDone ? 4 : 0;
    },
  };
  const HTMLMediaElement = web.isReal ? global.HTMLMediaElement : class extends global.HTMLElement {};
  for (const kind of [HTMLImageElement, HTMLScriptElement, HTMLMediaElement, ...(web.isReal ? [global.HTMLSourceElement] : [])]) web.define(kind.prototype, source);
  web.define(HTMLMediaElement.prototype, soundMembers);
  if (!web.isReal) {
    web.define(global, { HTMLMediaElement, HTMLAudioElement: HTMLMediaElement, HTMLVideoElement: HTMLMediaElement });
    web.onDocument.push(() => {
      const { createElement } = global.document;
      web.define(global.document, {
        /** @type {(tag: string, options?: object) => unknown} */
        createElement(tag, options) {
          const name = `${tag}`.toLowerCase();
          return SOUNDS.test(name) ? new HTMLMediaElement(this, name) : createElement.call(this, name, options);
        },
      });
    });
  }

  web.define(HTMLImageElement.prototype, {
    get complete() {
      return loads.get(this)?.isDone ?? true;
    },
    async decode() {
      if (!(await loads.get(this)?.done)) throw new Error("The source image cannot be decoded.");
    },
  });

  /** @type {WeakMap<object, [kind: string, context: unknown]>} */
  const contexts = new WeakMap();
  const { getContext } = HTMLCanvasElement.prototype;
  web.define(HTMLCanvasElement.prototype, {
    /** @type {(name: string, options?: object) => unknown} */
    getContext(name, options) {
      const kind = name.replace("experimental-", "");
      const real = () => (kind === "2d" || web.isPhotographed ? getContext.call(this, kind, { ...options, preserveDrawingBuffer: true }) : null);
      const [own, context] = contexts.get(this) ?? [kind, real() ?? web.blankContext(this, kind)];
      if (context) contexts.set(this, [own, context]);
      return own === kind ? context : null;
    },
  });

  /** @type {(tag: string, names: string[], kind: any) => Function} */
  function maker(tag, names, kind) {
    /** @param {unknown[]} values */
    function make(...values) {
      const element = global.document.createElement(tag);
      values.forEach((value, at) => value !== undefined && (element[names[at]] = value));
      return element;
    }
    return Object.assign(make, { prototype: kind.prototype });
  }

  function AudioContext() {
    const sound = () => samerun.leftOut("AudioContext", 0);
    const start = global.performance.now();
    /** @type {Record<string | symbol, unknown>} */
    const members = {
      state: "running", sampleRate: 48000, resume: resolved, suspend: resolved, close: resolved,
      /** @type {(channels: number, length: number, sampleRate: number) => object} */
      createBuffer: (numberOfChannels, length, sampleRate) => ({
        numberOfChannels, length, sampleRate, duration: length / sampleRate, getChannelData: () => new Float32Array(length), copyToChannel: ignore,
      }),
      /** @type {(bytes: unknown, decoded?: Function) => Promise<unknown>} */
      decodeAudioData: (_, decoded) =>
        new Promise((/** @type {Function} */ resolve) =>
          samerun.soon(() => {
            const buffer = /** @type {Function} */ (members.createBuffer)(1, 48000, 48000);
            resolve(buffer);
            decoded?.(buffer);
          }),
        ),
    };
    return new Proxy(sound(), { get: (own, key) => (key === "currentTime" ? (global.performance.now() - start) / 1000 : (members[key] ?? own[key])) });
  }
  for (const name of "Analyser AudioBufferSource BiquadFilter Convolver Delay DynamicsCompressor Gain Oscillator StereoPanner".split(" ")) {
    web.define(global, { [`${name}Node`]: samerun.leftOut(name, 0) });
  }

  class FontFace {
    status = "loaded";

    async load() {
      return this;
    }
  }
  web.onDocument.push(() => {
    const fonts = Object.assign(new EventTarget(), { ready: resolved(), status: "loaded", add: ignore, delete: ignore, check: () => true, load: async () => [] });
    web.define(global.document, { fonts });
  });

  web.define(global, {
    Image: maker("img", ["width", "height"], HTMLImageElement), Audio: maker("audio", ["src"], HTMLMediaElement),
    AudioContext, webkitAudioContext: AudioContext, FontFace, speechSynthesis: samerun.leftOut("speechSynthesis", 0),
  });
})();
