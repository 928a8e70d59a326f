// Turns a page's inputs into the events that a player's keyboard and mouse would send.
/** @type {Web["controller"]} */
__samerun.web.controller = (site, pulses) => {
  "use strict";

  const { web } = __samerun;
  const { document } = globalThis;
  const { controls, pointerTarget } = site;
  const MODIFIERS = { shiftKey: "Shift", ctrlKey: "Control", altKey: "Alt" };
  /** @type {Set<Key>} */
  const held = new Set();
  /** @type {Record<string, unknown>} */
  let previous = {};
  const pointer = { x: 0, y: 0, down: false };
  let hasEntered = false;

  function common() {
    const modifiers = Object.entries(MODIFIERS).map(([name, key]) => [name, [...held].some((own) => own.key === key)]);
    return { bubbles: true, cancelable: true, view: globalThis, metaKey: false, ...Object.fromEntries(modifiers) };
  }

  /** @type {(key: Key, isDown: boolean) => void} */
  function press(key, isDown) {
    if (isDown) held.add(key);
    else held.delete(key);
    /** @type {(type: string, keyCode: number, charCode: number) => boolean} */
    const send = (type, keyCode, charCode) =>
      web.fire(document.activeElement ?? document, type, { ...common(), ...key, keyCode, which: keyCode, charCode, repeat: false, location: 0 }, "KeyboardEvent");
    const character = key.key === "Enter" ? 13 : key.key.length === 1 ? key.key.charCodeAt(0) : 0;
    if (send(isDown ? "keydown" : "keyup", key.keyCode, 0) && isDown && character) send("keypress", character, character);
  }

  /** Sends each pointer event, and then its mouse event. @type {(target: any, actions: string[], at: typeof pointer, moved?: Size) => void} */
  function point(target, actions, { x, y, down }, [movementX, movementY] = [0, 0]) {
    web.withBox(target, ({ left, top }, scale) => {
      const [offsetX, offsetY] = [x * scale[0], y * scale[1]];
      const members = { ...common(), offsetX, offsetY, layerX: offsetX, layerY: offsetY, movementX, movementY, button: 0, which: 1, buttons: Number(down), relatedTarget: null };
      for (const kind of ["client", "page", "screen"]) Object.assign(members, { [`${kind}X`]: left + offsetX, [`${kind}Y`]: top + offsetY });
      Object.assign(members, { x: left + offsetX, y: top + offsetY });
      for (const action of actions) {
        const own = { ...members, bubbles: action !== "enter" };
        if (action !== "click") web.fire(target, `pointer${action}`, { ...own, pointerId: 1, pointerType: "mouse", isPrimary: true, width: 1, height: 1, pressure: down ? 0.5 : 0 }, "PointerEvent");
        if (web.fire(target, action === "click" ? action : `mouse${action}`, own, "MouseEvent") && action === "down") target.focus?.();
      }
    });
  }

  /** @type {(next: typeof pointer, pressesAgain: boolean) => void} */
  function movePointer(next, pressesAgain) {
    const hasMoved = next.x !== pointer.x || next.y !== pointer.y;
    if (!hasMoved && next.down === pointer.down && !pressesAgain) return;
    const target = document.querySelector(pointerTarget ?? "canvas") ?? (pointerTarget === null ? document.body : null);
    if (!target) throw new Error(`no element of the page matches \`pointer_target\`, ${pointerTarget}`);
    if (pointer.down && (!next.down || pressesAgain)) point(target, ["up", "click"], Object.assign(pointer, { down: false }));
    if (hasMoved || !hasEntered) point(target, hasEntered ? ["move"] : ["over", "enter", "move"], { ...next, down: pointer.down }, [next.x - pointer.x, next.y - pointer.y]);
    if (next.down && !pointer.down) point(target, ["down"], next);
    Object.assign(pointer, next);
    hasEntered = true;
  }

  /** An element that is missing or disabled cannot be clicked. @type {(selector: string, position: number) => void} */
  function click(selector, position) {
    const target = /** @type {any} */ (document.querySelectorAll(selector)[position]);
    if (!target || target.disabled) return;
    point(target, ["down"], { x: 0, y: 0, down: true });
    point(target, ["up"], { x: 0, y: 0, down: false });
    if (target.click) target.click();
    else point(target, ["click"], { x: 0, y: 0, down: false });
  }

  return (input) => {
    const next = { ...pointer };
    let pressesAgain = false;
    for (const [name, { key, pointer: part, click: selector }] of controls) {
      const [value, isPulse] = [input[name], pulses.has(name)];
      if (key) {
        if (held.has(key) && (!value || isPulse)) press(key, false);
        if (value && !held.has(key)) press(key, true);
      } else if (part) {
        Object.assign(next, { [part]: value });
        pressesAgain ||= part === "down" && isPulse && value;
      } else if (selector && value !== false && (isPulse || value !== previous[name])) click(selector, value === true ? 0 : value);
    }
    movePointer(next, pressesAgain);
    previous = input;
  };
};
