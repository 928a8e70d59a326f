// The methods of recent JavaScript that an older engine lacks. The standard fixes their results exactly.
(() => {
  "use strict";

  /** @type {(holder: any, methods: Record<string, (this: any, ...parameters: any[]) => unknown>) => void} */
  function supply(holder, methods) {
    for (const [name, value] of Object.entries(methods)) {
      if (!(name in holder)) Object.defineProperty(holder, name, { value, writable: true, configurable: true });
    }
  }

  /** @type {(list: any) => any} */
  const copy = (list) => (ArrayBuffer.isView(list) ? /** @type {any} */ (list).slice() : Array.from(list));

  for (const prototype of [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype)]) {
    supply(prototype, {
      findLastIndex(test, self) {
        let index = this.length - 1;
        while (index >= 0 && !test.call(self, this[index], index, this)) index--;
        return index;
      },
      findLast(test, self) {
        return this[prototype.findLastIndex.call(this, test, self)];
      },
      toSorted(compare) {
        return copy(this).sort(compare);
      },
      toReversed() {
        return copy(this).reverse();
      },
      with(place, value) {
        const index = (Math.trunc(place) || 0) + (place <= -1 ? this.length : 0);
        if (index < 0 || index >= this.length) throw new RangeError(`Invalid index : ${place}`);
        return Object.assign(copy(this), { [index]: value });
      },
    });
  }

  supply(Array.prototype, {
    toSpliced(...parameters) {
      const list = copy(this);
      list.splice(...parameters);
      return list;
    },
  });

  /** @type {(items: Iterable<unknown>, keyOf: (item: unknown, index: number) => unknown) => Map<any, unknown[]>} */
  function groupBy(items, keyOf) {
    const groups = new Map();
    let index = 0;
    for (const item of items) {
      const key = keyOf(item, index++);
      (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
    }
    return groups;
  }

  const asKey = (/** @type {unknown} */ key) => (typeof key === "symbol" ? key : `${key}`);
  supply(Map, { groupBy });
  supply(Object, {
    groupBy: (items, keyOf) => Object.setPrototypeOf(Object.fromEntries(groupBy(items, (item, index) => asKey(keyOf(item, index)))), null),
  });

  supply(Set.prototype, {
    union(other) {
      return new Set([...this, ...other.keys()]);
    },
    /** In the order of the smaller set. */
    intersection(other) {
      const [smaller, larger] = this.size <= other.size ? [this, other] : [other, this];
      return new Set([...smaller.keys()].filter((item) => larger.has(item)));
    },
    difference(other) {
      return new Set([...this].filter((item) => !other.has(item)));
    },
    symmetricDifference(other) {
      return new Set([...this, ...other.keys()].filter((item) => !(this.has(item) && other.has(item))));
    },
    isSubsetOf(other) {
      return [...this].every((item) => other.has(item));
    },
    isSupersetOf(other) {
      return [...other.keys()].every((item) => this.has(item));
    },
    isDisjointFrom(other) {
      return ![...this].some((item) => other.has(item));
    },
  });
})();
