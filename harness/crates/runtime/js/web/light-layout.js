// The light DOM lays nothing out. It knows the lengths that styles give outright, and guesses the rest.
(() => {
  "use strict";

  const { web } = __samerun;
  const global = /** @type {any} */ (globalThis);
  const AXES = ["width", "height"];
  /** @typedef {{ value: number, isGuess?: boolean }} Length */

  let parsed = { css: "", rules: /** @type {[selector: string, declarations: string][]} */ ([]) };
  /** Those outside any at-rule, in order. */
  function rules() {
    const css = global.document.querySelectorAll("style").map((/** @type {any} */ sheet) => sheet.textContent).join("\n");
    if (css !== parsed.css) {
      const plain = css.replace(/\/\*[^]*?\*\//g, "").replace(/@[^;{]*(;|\{(?:[^{}]|\{[^{}]*\})*\})/g, "");
      parsed = { css, rules: Array.from(plain.matchAll(/([^{}]+)\{([^{}]*)\}/g), ([, selector, declarations]) => [selector.trim(), declarations]) };
    }
    return parsed.rules;
  }

  /** @type {(element: any, selector: string) => boolean} */
  function matches(element, selector) {
    try {
      return element.matches(selector);
    } catch {
      // Such as `::before`, which no element is.
      return false;
    }
  }

  /** The element's own style, or else the last rule's. @type {(element: any, property: string) => string} */
  function declared(element, property) {
    const own = element.style?.getPropertyValue(property);
    if (own || !/^[\w-]+$/.test(property)) return `${own ?? ""}`;
    const pattern = new RegExp(`(?:^|;)\\s*${property}\\s*:\\s*([^;!]*[^;!\\s])`, "i");
    const rule = rules().filter(([selector, declarations]) => pattern.test(declarations) && matches(element, selector)).pop();
    return pattern.exec(rule?.[1] ?? "")?.[1] ?? "";
  }

  /** @type {(element: any, property: string, axis: number, size: Size) => Length | undefined} */
  function given(element, property, axis, size) {
    const [, number, unit = "px"] = /^(-?[\d.]+)(px|%|[dsl]?v[wh]|vmin|vmax)?$/.exec(declared(element, property)) ?? [];
    if (number === undefined) return undefined;
    if (unit === "px") return { value: Number(number) };
    const ofWindow = unit === "vmin" ? Math.min(...size) : unit === "vmax" ? Math.max(...size) : size[unit.endsWith("w") ? 0 : 1];
    const whole = unit === "%" ? extent(element.parentElement, axis, size) : { value: ofWindow };
    return { ...whole, value: (whole.value * Number(number)) / 100 };
  }

  /** @type {(element: any, axis: number, size: Size) => Length} */
  function extent(element, axis, size) {
    if (!element || element.localName === "html") return { value: size[axis] };
    if (!element.isConnected) return { value: 0 };
    const own = given(element, AXES[axis], axis, size);
    if (own) return own;
    if (/^(canvas|img)$/.test(element.localName)) return { value: element[AXES[axis]] };
    return { value: extent(element.parentElement, axis, size).value, isGuess: true };
  }

  /** @type {(element: any, axis: number, size: Size) => Length} */
  const offset = (element, axis, size) => given(element, axis === 0 ? "left" : "top", axis, size) ?? { value: 0, isGuess: element.isConnected };

  web.measure = (element, name, size) => {
    const axis = /height|top/i.test(name) ? 1 : 0;
    const { value, isGuess } = (/left|top/i.test(name) ? offset : extent)(element, axis, size);
    // The parts of a box are fractions, and it lies wherever its ancestors do.
    return /^[a-z]+$/.test(name) ? { value, isGuess: isGuess || name === "left" || name === "top" } : { value: Math.round(value), isGuess };
  };

  /** @type {Record<string, string>} */
  const INITIAL = { display: "block", position: "static", visibility: "visible", opacity: "1", transform: "none" };
  /** @param {any} element */
  function getComputedStyle(element) {
    /** @param {string} property */
    function getPropertyValue(property) {
      if (AXES.includes(property)) return `${element.getBoundingClientRect()[property]}px`;
      return declared(element, property) || (INITIAL[property] ?? (/^(margin|padding|border.*width)/.test(property) ? "0px" : ""));
    }
    const get = (/** @type {any} */ own, /** @type {string | symbol} */ key) =>
      key in own || typeof key === "symbol" ? own[key] : getPropertyValue(key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
    return new Proxy({ getPropertyValue }, { get });
  }

  web.define(global, { getComputedStyle });
  web.define(global.Element.prototype, { clientLeft: 0, clientTop: 0, scrollLeft: 0, scrollTop: 0, offsetParent: null });
  web.onDocument.push(() => web.define(global.document, { elementFromPoint: () => web.guess("elementFromPoint()", null, global.document.body) }));
})();
