// The size of the window, the pixel ratio and the user agent, which are the same in every engine until `ambient` varies them.
(() => {
  "use strict";

  const samerun = __samerun;
  const { web } = samerun;
  const global = /** @type {any} */ (globalThis);
  /** @type {(system: string, engine: string, platform: string, vendor: string, maxTouchPoints: number) => Record<string, string | number>} */
  const agent = (system, engine, platform, vendor, maxTouchPoints) => ({
    userAgent: `Mozilla/5.0 (${system}) ${engine}`, appVersion: `5.0 (${system}) ${engine}`, platform, vendor, maxTouchPoints,
  });
  const BLINK = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0";
  const WEBKIT = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0";
  const USUAL_AGENT = agent("Windows NT 10.0; Win64; x64", `${BLINK} Safari/537.36`, "Win32", "Google Inc.", 0);
  /** @type {Record<string, typeof USUAL_AGENT>} */
  const AGENTS = {
    iphone: agent("iPhone; CPU iPhone OS 18_0 like Mac OS X", `${WEBKIT} Mobile/15E148 Safari/604.1`, "iPhone", "Apple Computer, Inc.", 5),
    android: agent("Linux; Android 10; K", `${BLINK} Mobile Safari/537.36`, "Linux armv81", "Google Inc.", 5),
    firefox: agent("X11; Linux x86_64; rv:140.0", "Gecko/20100101 Firefox/140.0", "Linux x86_64", "", 0),
    safari: agent("Macintosh; Intel Mac OS X 10_15_7", `${WEBKIT} Safari/605.1.15`, "MacIntel", "Apple Computer, Inc.", 0),
  };
  let otherAgent = USUAL_AGENT;

  /** @type {<T>(name: string, usual: T, other: T) => T} */
  const varied = (name, usual, other) => (usual === other ? usual : samerun.substitute("screen", name, [], usual, other));
  web.guess = (name, usual, other) => (web.size === web.usualSize ? usual : samerun.substitute("layout", name, [], usual, other));
  web.bySize = (name, measure, substitution = "screen") => {
    const other = measure(web.size);
    // Only the probes ask what it would have been.
    return web.size === web.usualSize || !samerun.settings.world.probes ? other : samerun.substitute(substitution, name, [], measure(web.usualSize), other);
  };

  const screen = { colorDepth: 24, pixelDepth: 24 };
  /** @type {[holder: object, label: string, names: string[]][]} A width comes before its height. */
  const LENGTHS = [
    [global, "", ["innerWidth", "innerHeight", "outerWidth", "outerHeight"]],
    [screen, "screen.", ["width", "height", "availWidth", "availHeight"]],
  ];
  for (const [holder, label, names] of LENGTHS) {
    names.forEach((name, at) => web.defineRead(holder, name, () => web.bySize(label + name, (size) => size[at % 2])));
  }
  web.defineRead(global, "devicePixelRatio", () => varied("devicePixelRatio", 1, web.pixelRatio));

  const navigator = { appName: "Netscape", product: "Gecko", hardwareConcurrency: 4, onLine: false, cookieEnabled: true, getGamepads: () => [], vibrate: () => false, sendBeacon: () => false };
  for (const name of Object.keys(USUAL_AGENT)) web.defineRead(navigator, name, () => varied(`navigator.${name}`, USUAL_AGENT[name], otherAgent[name]));

  /** @type {(query: string, size: Size, ratio: number, isTouched: boolean) => boolean} */
  function holds(query, [width, height], ratio, isTouched) {
    /** @type {Record<string, string | number>} */
    const features = {
      width, height, resolution: ratio, "pixel-ratio": ratio, "aspect-ratio": width / height, orientation: height >= width ? "portrait" : "landscape",
      pointer: isTouched ? "coarse" : "fine", hover: isTouched ? "none" : "hover", "prefers-color-scheme": "light",
    };
    /** @param {string} test */
    function passes(test) {
      const [, bound, name, relation, text] = /\(\s*(?:-\w+-)?(min-|max-)?(?:any-|device-)?([a-z-]+)\s*([:<>]=?)\s*(.*?)\s*\)/.exec(test) ?? [];
      const actual = features[name];
      if (typeof actual !== "number") return actual === undefined ? /screen|all/.test(test) : actual === text;
      const [top, bottom = 1] = text.split("/").map(parseFloat);
      const wanted = (top / bottom) * (text.endsWith("em") ? 16 : text.endsWith("dpi") ? 1 / 96 : 1);
      const order = bound ? (bound === "min-" ? ">=" : "<=") : relation;
      return actual === wanted ? order.length === 2 || order === ":" : order[0] === (actual > wanted ? ">" : "<");
    }
    return query.toLowerCase().split(",").some((one) => one.split(/\band\b/).every(passes));
  }

  const ignore = () => {};
  const matchMedia = (/** @type {string} */ media) => ({
    media,
    get matches() {
      return varied(`matchMedia("${media}").matches`, holds(media, web.usualSize, 1, false), holds(media, web.size, web.pixelRatio, otherAgent.maxTouchPoints !== 0));
    },
    addListener: ignore, removeListener: ignore, addEventListener: ignore, removeEventListener: ignore,
  });
  web.define(global, { screen, navigator, matchMedia });
  web.shared.push(screen, navigator);

  samerun.onOpen.push(({ world, usualSize }) => {
    web.usualSize = /** @type {Size} */ (usualSize);
    web.size = world.screen.size ?? web.usualSize;
    web.pixelRatio = world.screen.pixelRatio ?? 1;
    otherAgent = AGENTS[world.screen.agent ?? ""] ?? USUAL_AGENT;
  });
})();
