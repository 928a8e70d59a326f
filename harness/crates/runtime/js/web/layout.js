// What a page reads of its own layout, and where it takes the pointer's target to be.
(() => {
  "use strict";

  const { web } = __samerun;
  const global = /** @type {any} */ (globalThis);
  /** By how much a guess is off under another screen. */
  const ERROR_PIXELS = 7;

  /** What the page last measured of each element. @type {WeakMap<object, Partial<Box>>} */
  const known = new WeakMap();
  /** @type {{ target: object, box: Partial<Box> } | undefined} */
  let pointedAt;

  /** `part` is the part of its box that the page learns by this. @type {(element: any, name: string, label: string, part?: keyof Box) => number} */
  function read(element, name, label, part) {
    const pinned = part && element === pointedAt?.target ? pointedAt?.box[part] : undefined;
    if (pinned !== undefined) return pinned;
    /** @param {Size} size */
    function measure(size) {
      const { value, isGuess } = web.measure(element, name, size);
      return isGuess && size !== web.usualSize ? value + ERROR_PIXELS : value;
    }
    const isGuess = !web.isReal && web.size !== web.usualSize && web.measure(element, name, web.size).isGuess;
    const value = web.bySize(label, measure, isGuess ? "layout" : "screen");
    if (part && !pointedAt) known.set(element, { ...known.get(element), [part]: value });
    return value;
  }

  /** @type {Record<string, keyof Box | undefined>} */
  const PARTS = { offsetLeft: "left", offsetTop: "top" };
  for (const name of ["offsetLeft", "offsetTop", ...["client", "offset", "scroll"].flatMap((kind) => [`${kind}Width`, `${kind}Height`])]) {
    const holder = (name.startsWith("offset") ? global.HTMLElement : global.Element).prototype;
    Object.defineProperty(holder, name, { configurable: true, get() { return read(this, name, name, PARTS[name]); } });
  }
  web.define(global.Element.prototype, {
    getBoundingClientRect() {
      const [left, top, width, height] = /** @type {const} */ (["left", "top", "width", "height"]).map((part) => read(this, part, `getBoundingClientRect().${part}`, part));
      return { left, top, width, height, x: left, y: top, right: left + width, bottom: top + height };
    },
    /** @this {Element} */
    getClientRects() {
      return [this.getBoundingClientRect()];
    },
  });

  // A pointer's place is in the target's own pixels, whatever the layout. So a page that measures the target during
  // the event finds it unscaled at the window's corner, and one that measured it before gets a place that fits that.
  web.withBox = (target, work) => {
    const measured = known.get(target) ?? {};
    /** A canvas that has more pixels only for a sharper screen is counted in the page's. @param {"width" | "height"} name */
    function own(name) {
      if (target.localName !== "canvas") return measured[name];
      const shown = measured[name] ?? parseFloat(target.style[name]);
      return Math.abs(shown * web.pixelRatio - target[name]) < 1 ? shown : target[name];
    }
    const [width, height] = [own("width"), own("height")];
    const box = { left: 0, top: 0, width, height, ...measured };
    pointedAt = { target, box };
    try {
      work(box, [box.width / width || 1, box.height / height || 1]);
    } finally {
      pointedAt = undefined;
    }
  };
})();
