// Events as the DOM standard dispatches them. The light DOM's library has no capturing, and no window to bubble to.
(() => {
  "use strict";

  const { web } = __samerun;
  const global = /** @type {any} */ (globalThis);
  const HANDLED =
    "abort animationend auxclick beforeunload blur canplay canplaythrough change click close contextmenu dblclick ended error focus " +
    "hashchange input keydown keypress keyup load loadend loadstart message mousedown mouseenter mouseleave mousemove mouseout " +
    "mouseover mouseup open pointercancel pointerdown pointerenter pointerleave pointermove pointerout pointerover pointerup " +
    "progress readystatechange resize scroll submit timeout transitionend unload wheel";
  const [CAPTURING, AT_TARGET, BUBBLING] = [1, 2, 3];

  /** @typedef {{ callback: any, capture: boolean, once?: boolean, isHandler?: boolean, isRemoved?: boolean }} Listener */
  /** @type {WeakMap<object, Map<string, Listener[]>>} */
  const registered = new WeakMap();
  /** @type {(target: object, type: string) => Listener[]} */
  const listenersOf = (target, type) => registered.get(target)?.get(type) ?? [];
  /** A list is replaced and never changed, since a dispatch may be going through it. @type {(target: object, type: string, list: Listener[]) => void} */
  const setListeners = (target, type, list) => void registered.set(target, (registered.get(target) ?? new Map()).set(type, list));
  const captures = (/** @type {any} */ options) => !!(typeof options === "object" ? options?.capture : options);

  /** @type {(target: object, type: string, gone?: Listener) => void} */
  function remove(target, type, gone) {
    if (!gone) return;
    gone.isRemoved = true;
    setListeners(target, type, listenersOf(target, type).filter((listener) => listener !== gone));
  }

  /** @type {(target: object, type: string, callback: unknown, capture: boolean) => Listener | undefined} */
  const find = (target, type, callback, capture) =>
    listenersOf(target, type).find((own) => own.callback === callback && own.capture === capture && !own.isHandler);

  /** @type {(event: any, target: object, capture: boolean) => void} */
  function invoke(event, target, capture) {
    if (event.cancelBubble) return;
    for (const listener of listenersOf(target, event.type)) {
      if (listener.capture !== capture || listener.isRemoved || event.isStoppedAtOnce) continue;
      if (listener.once) remove(target, event.type, listener);
      event.currentTarget = target;
      event.eventPhase = target === event.target ? AT_TARGET : capture ? CAPTURING : BUBBLING;
      const { callback } = listener;
      const result = typeof callback === "function" ? callback.call(target, event) : callback.handleEvent(event);
      if (result === false && listener.isHandler) event.preventDefault();
    }
  }

  class EventTarget {
    /** @type {(type: string, callback: unknown, options?: any) => void} */
    addEventListener(type, callback, options) {
      const [target, capture] = [this ?? global, captures(options)];
      if (!callback || options?.signal?.aborted || find(target, type, callback, capture)) return;
      const listener = { callback, capture, once: options?.once };
      setListeners(target, type, [...listenersOf(target, type), listener]);
      options?.signal?.addEventListener("abort", () => remove(target, type, listener));
    }

    /** @type {(type: string, callback: unknown, options?: any) => void} */
    removeEventListener(type, callback, options) {
      remove(this ?? global, type, find(this ?? global, type, callback, captures(options)));
    }

    /** @param {any} event */
    dispatchEvent(event) {
      const path = [];
      for (let node = /** @type {any} */ (this ?? global); node; node = node === global ? null : node.parentNode) path.push(node);
      if (path.at(-1) === global.document && event.type !== "load") path.push(global);
      const outer = current;
      Object.assign((current = event), { target: path[0], srcElement: path[0], path });
      try {
        for (let at = path.length - 1; at >= 0; at--) invoke(event, path[at], true);
        for (const target of event.bubbles ? path : [path[0]]) invoke(event, target, false);
      } finally {
        current = outer;
      }
      Object.assign(event, { currentTarget: null, eventPhase: 0, cancelBubble: false, isStoppedAtOnce: false });
      return !event.defaultPrevented;
    }
  }

  class Event {
    bubbles = false;
    cancelable = false;
    cancelBubble = false;
    defaultPrevented = false;
    isStoppedAtOnce = false;
    isTrusted = false;
    /** @type {object[]} */
    path = [];

    /** @param {string} type @param {object} [members] */
    constructor(type, members) {
      this.type = type;
      Object.assign(this, members);
    }

    /** @type {(type: string, bubbles: boolean, cancelable: boolean, detail?: unknown) => void} */
    initEvent(type, bubbles, cancelable, detail) {
      Object.assign(this, { type, bubbles, cancelable, detail });
    }

    preventDefault() {
      this.defaultPrevented ||= this.cancelable;
    }

    stopPropagation() {
      this.cancelBubble = true;
    }

    stopImmediatePropagation() {
      this.cancelBubble = this.isStoppedAtOnce = true;
    }

    composedPath() {
      return this.path;
    }

    getModifierState() {
      return false;
    }
  }
  web.define(Event.prototype, { initCustomEvent: Event.prototype.initEvent });

  /** @type {Event | undefined} */
  let current;
  web.forgetListeners = (target) => void registered.delete(target);
  web.addHandlers = (object) => {
    for (const type of HANDLED.split(" ")) {
      const handlerOf = (/** @type {object} */ target) => listenersOf(target, type).find((own) => own.isHandler);
      Object.defineProperty(object, `on${type}`, {
        configurable: true,
        get() {
          return handlerOf(object === global ? global : this)?.callback ?? null;
        },
        set(callback) {
          const target = object === global ? global : this;
          const handler = handlerOf(target);
          if (typeof callback !== "function") remove(target, type, handler);
          else if (handler) handler.callback = callback;
          else setListeners(target, type, [...listenersOf(target, type), { callback, capture: false, isHandler: true }]);
        },
      });
    }
  };

  class AbortController {
    signal = Object.assign(new EventTarget(), { aborted: false });

    abort() {
      this.signal.aborted = true;
      this.signal.dispatchEvent(new Event("abort"));
    }
  }

  const kindOf = (/** @type {typeof Event} */ Base) => class extends Base {};
  const UIEvent = kindOf(Event);
  const MouseEvent = kindOf(UIEvent);
  web.define(global, {
    EventTarget, Event, UIEvent, MouseEvent, AbortController,
    CustomEvent: kindOf(Event), MessageEvent: kindOf(Event), ErrorEvent: kindOf(Event), ProgressEvent: kindOf(Event),
    KeyboardEvent: kindOf(UIEvent), FocusEvent: kindOf(UIEvent), InputEvent: kindOf(UIEvent), PointerEvent: kindOf(MouseEvent), WheelEvent: kindOf(MouseEvent),
  });
  web.defineRead(global, "event", () => current);
  web.shared.push(Event.prototype, EventTarget.prototype);
})();
