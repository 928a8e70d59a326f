// Looks for mistakes of an adapter that only the script's own side can see, in the runs that count lines.
// `search/audit/` words them.
(() => {
  "use strict";

  const samerun = __samerun;
  const { keys, getPrototypeOf, setPrototypeOf, getOwnPropertySymbols, prototype: plainPrototype } = Object;
  const MOST_NOTES = 200;
  const MOST_OBJECTS = 200000;
  /** What the language and common libraries ask of any object. */
  const ASKED_OF_ANYTHING = ["then", "toJSON", "length", "nodeType", "$$typeof", "__esModule"];

  /** @type {Map<string, object>} */
  let notes = new Map();
  /** The private fields of each class, by its prototype. @type {WeakMap<object, string[]>} */
  const privateFields = new WeakMap();
  samerun.notePrivateFields = (kind, names) => void privateFields.set(kind.prototype, names);
  samerun.probed = () => [...notes.values()];

  /** In `path`, null stands for any item. @type {(kind: string, path: (string | null)[], more?: () => object) => void} */
  function note(kind, path, more) {
    const id = samerun.stringify([kind, path]);
    if (notes.size < MOST_NOTES && !notes.has(id)) notes.set(id, { kind, path: [...path], ...more?.() });
  }

  /** Only a read of a missing key gets as far as the prototype. @type {NonNullable<Samerun["watchInput"]>} */
  function watchInput(what, make) {
    const watcher = new Proxy(plainPrototype, {
      get(target, key, receiver) {
        if (typeof key === "string" && !(key in target) && !ASKED_OF_ANYTHING.includes(key)) note(what, [key], () => ({ stack: new Error().stack }));
        return Reflect.get(target, key, receiver);
      },
      getPrototypeOf: () => plainPrototype,
    });
    return (values) => {
      const made = make(values);
      for (const record of Array.isArray(made) ? made : [made]) setPrototypeOf(record, watcher);
      return made;
    };
  }

  /** @type {(object: any, isRecord: boolean, path: (string | null)[]) => void} */
  function noteHidden(object, isRecord, path) {
    const isData = (/** @type {PropertyKey} */ key) => typeof object[key] !== "function";
    for (let kind = getPrototypeOf(object); kind; kind = getPrototypeOf(kind)) {
      for (const name of privateFields.get(kind) ?? []) note("private", [...path, name]);
    }
    for (const key of getOwnPropertySymbols(object)) {
      if (plainPrototype.propertyIsEnumerable.call(object, key) && isData(key)) note("symbol", [...path, String(key)]);
    }
    if (isRecord || (ArrayBuffer.isView(object) && object.byteLength > MOST_OBJECTS)) return;
    // Indices come first.
    const own = keys(object);
    for (let at = own.length - 1; at >= 0 && !(/^\d+$/.test(own[at]) && "length" in object); at--) {
      if (isData(own[at])) note("property", [...path, own[at]]);
    }
  }

  /** @type {(state: unknown, ignore: MaskJson) => void} */
  function examine(state, ignore) {
    const seen = new Set();
    /** @type {(string | null)[]} */
    const path = [];
    /** @type {(holder: any, place: string | number, key: string, isNamed: boolean, outer: MaskJson | null) => void} */
    function visitPart(holder, place, key, isNamed, outer) {
      const mask = outer && (Object.hasOwn(outer.keys, key) ? outer.keys[key] : outer.any);
      if (mask?.ignored) return;
      path.push(isNamed ? key : null);
      if (isNamed && holder[place] === undefined) note("undefined", path);
      visit(holder[place], mask);
      path.pop();
    }
    /** @type {(value: unknown, mask: MaskJson | null) => void} */
    function visit(value, mask) {
      if (typeof value !== "object" || value === null || seen.has(value) || seen.size === MOST_OBJECTS || path.length > 256) return;
      seen.add(value);
      const [kind, contents] = samerun.unwrap(value);
      noteHidden(value, kind === "record", path);
      if (kind === "record") for (const key of keys(contents)) visitPart(contents, key, key, true, mask);
      else if (kind === "map") for (let at = 0; at < contents.length; at += 2) visitPart(contents, at + 1, `${contents[at]}`, false, mask);
      else if (kind === "list" && !ArrayBuffer.isView(contents)) {
        for (let at = 0; at < contents.length; at++) if (typeof contents[at] === "object") visitPart(contents, at, `${at}`, false, mask);
      }
    }
    visit(state, ignore);
  }

  samerun.onOpen.push(({ world, ignore }) => {
    notes = new Map();
    if (world.flavour !== "ownlines" || !ignore) return;
    samerun.watchInput = watchInput;
    samerun.watchState = (read) => (tick) => {
      const state = read(tick);
      examine(state, ignore);
      return state;
    };
  });
})();
