// What the language's built-ins do with values, for `lint` to read along with a game. It is never run.
// Only the flow counts: `list[any]` is every item, and `a ? b : b` is a `b` that depends on `a`.

/** @typedef {(this: any, ...values: any[]) => any} Model */

/** @type {any} */
const any = undefined;

/** @type {Model} */
const same = (value) => value;

/** @type {Model} */
function contents(value) {
  value = value[any];
  return `${value}`;
}

/** @type {Model} */
function append(...items) {
  this[any] = items[any];
  return this.length;
}

/** @type {Model} */
function take() {
  const [item] = this;
  this[any] = any;
  return item;
}

/** @type {Model} */
function rearrange(...how) {
  this[any] = `${how[any]}`;
  return this;
}

/** @type {Model} */
function pick(key) {
  const [item] = this;
  return key ? item : item;
}

/** @type {Model} */
function part(...bounds) {
  const [item] = this;
  return [bounds[any] ? item : item];
}

/** @type {Model} */
function search(...wanted) {
  const [item] = this;
  return item === wanted[any];
}

/** @type {Model} */
function test(visit, self) {
  for (const item of this) if (visit.call(self, item, this.length, this)) return true;
}

/** @type {Model} */
function find(visit, self) {
  for (const item of this) if (visit.call(self, item, this.length, this)) return item;
}

/** @type {Model} */
function reduce(combine, total) {
  const [item] = this;
  total = combine(total, item, this.length, this);
  return total;
}

/** @type {Model} */
function extended(...more) {
  return [...this, ...more, ...more[any]];
}

/** Arrays, typed arrays, maps and sets share these. A map holds both its values and its entries.
 * @type {Record<string, Model>} */
const listMethods = {
  push: append,
  unshift: append,
  pop: take,
  shift: take,
  reverse: rearrange,
  copyWithin: rearrange,
  delete: rearrange,
  clear: rearrange,
  at: pick,
  get: pick,
  slice: part,
  toReversed: part,
  subarray(...bounds) {
    return bounds[any] ? this : this;
  },
  has: search,
  includes: search,
  indexOf: search,
  lastIndexOf: search,
  some: test,
  every: test,
  findIndex: test,
  findLastIndex: test,
  find,
  findLast: find,
  reduce,
  reduceRight: reduce,
  concat: extended,
  with: extended,
  toSpliced: extended,
  union: extended,
  add(item) {
    this[any] = item;
    return this;
  },
  set(key, value) {
    const [copied] = key;
    this[any] = key ? value : [key, value, copied];
    this[any] = `${copied}`;
    return this;
  },
  fill(item, ...bounds) {
    this[any] = bounds[any] ? item : item;
    return this;
  },
  splice(start, count, ...items) {
    const [item] = this;
    this[any] = start + count ? items[any] : any;
    return [start + count ? item : item];
  },
  sort(compare) {
    const [item] = this;
    this[any] = compare(item, item);
    return this;
  },
  toSorted(compare) {
    const [item] = this;
    return [compare(item, item) ? item : item];
  },
  forEach(visit, self) {
    for (const item of this) visit.call(self, item, this.length, this);
  },
  map(visit, self) {
    const mapped = [];
    for (const item of this) mapped[any] = visit.call(self, item, this.length, this);
    return mapped;
  },
  flatMap(visit, self) {
    const [item] = this;
    const mapped = visit.call(self, item, this.length, this);
    return [mapped, ...mapped];
  },
  filter(visit, self) {
    const [item] = this;
    return [visit.call(self, item, this.length, this) ? item : item];
  },
  flat() {
    const [item] = this;
    return [item, ...item];
  },
  join(separator) {
    return contents(this) + separator;
  },
  keys() {
    return [...this];
  },
  values() {
    return this;
  },
  entries() {
    return [[...this], ...this];
  },
  next() {
    const [value] = this;
    return { value, done: !value };
  },
};

/** @type {Model} */
const listOf = (...items) => items;

/** @type {Model} */
function listFrom(items, convert) {
  const [item] = items;
  return [item, convert(item, items.length), items.length];
}

/** @type {Model} */
function mapFrom(entries) {
  const [entry] = entries;
  return [entry, ...entry];
}

// For the classes that extend them.
for (const list of [listOf, listFrom, mapFrom]) list.prototype = listMethods;

/** Views of one buffer see each other's writes.
 * @type {Model} */
function numbers(source) {
  /** @type {any} */
  const view = [`${source}`, ...source];
  view.buffer = view;
  source.buffer[any] = view[any];
  return view;
}

/** @type {Model} */
function keys(object) {
  for (const key in object) return [key];
}

/** @type {Model} */
const values = (object) => [object[any]];

/** @type {Model} */
const entries = (object) => [[object[any]]];

/** @type {Model} */
const fromEntries = ([[value]]) => ({ [any]: value });

/** @type {Model} */
const create = (parent) => ({ __proto__: parent });

/** @type {Model} */
function setPrototypeOf(object, parent) {
  object.__proto__ = parent;
  return object;
}

/** @type {Model} */
function defineProperty(object, key, { value, get }) {
  object[key] = value ?? get.call(object);
  return object;
}

/** @type {Model} */
function promise(start) {
  let promised;
  start((/** @type {any} */ value) => (promised = value));
  return promised;
}

/** @type {Model} */
const get = (object, key) => object[key];

/** @type {Model} */
const set = (object, key, value) => (object[key] = value);

/** @type {Model} */
const apply = (target, self, given) => target.apply(self, given);

export {
  get as "Reflect.get",
  set as "Reflect.set",
  apply as "Reflect.apply",
  listMethods as "Array.prototype",
  listOf as Array,
  listOf as "Array.of",
  listFrom as "Array.from",
  listFrom as Set,
  listFrom as WeakSet,
  mapFrom as Map,
  mapFrom as WeakMap,
  numbers as ArrayBuffer,
  numbers as Int8Array,
  numbers as Int16Array,
  numbers as Int32Array,
  numbers as Uint8Array,
  numbers as Uint8ClampedArray,
  numbers as Uint16Array,
  numbers as Uint32Array,
  numbers as Float32Array,
  numbers as Float64Array,
  numbers as BigInt64Array,
  numbers as BigUint64Array,
  same as DataView,
  same as Proxy,
  same as "Object.freeze",
  same as "Object.seal",
  same as "Promise.resolve",
  same as "Promise.all",
  promise as Promise,
  keys as "Object.keys",
  values as "Object.values",
  entries as "Object.entries",
  fromEntries as "Object.fromEntries",
  create as "Object.create",
  setPrototypeOf as "Object.setPrototypeOf",
  defineProperty as "Object.defineProperty",
  contents as String,
  contents as "JSON.stringify",
  contents as structuredClone,
};
