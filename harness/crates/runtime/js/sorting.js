// Sorts with another stable algorithm, which gives the same order unless a comparator contradicts itself.
(() => {
  "use strict";

  const samerun = __samerun;
  /** How many items are searched for a contradiction. */
  const MOST_EXAMINED = 40;

  /** @typedef {(a: any, b: any) => any} Comparator */
  /** @type {Record<NonNullable<Probes["sort"]>, (items: unknown[], compare: Comparator) => unknown[]>} */
  const ALGORITHMS = {
    // As V8 does for short lists, it passes the later item first. QuickJS passes the earlier.
    insertion(items, compare) {
      /** @type {unknown[]} */
      const sorted = [];
      for (const item of items) {
        let [low, high] = [0, sorted.length];
        while (low < high) {
          const middle = (low + high) >> 1;
          if (compare(item, sorted[middle]) < 0) high = middle;
          else low = middle + 1;
        }
        sorted.splice(low, 0, item);
      }
      return sorted;
    },
    merge(items, compare) {
      if (items.length < 2) return items;
      const left = ALGORITHMS.merge(items.slice(0, items.length >> 1), compare);
      const right = ALGORITHMS.merge(items.slice(items.length >> 1), compare);
      const sorted = [];
      let [a, b] = [0, 0];
      while (a < left.length && b < right.length) sorted.push(compare(left[a], right[b]) > 0 ? right[b++] : left[a++]);
      return sorted.concat(left.slice(a), right.slice(b));
    },
  };

  /** @type {(items: unknown[], compare: Comparator) => string | undefined} */
  function contradiction(items, compare) {
    const { show } = samerun;
    const some = items.slice(0, MOST_EXAMINED);
    const results = some.map((a) => some.map((b) => compare(a, b)));
    const sign = (/** @type {number} */ a, /** @type {number} */ b) => Math.sign(results[a][b]) || 0;
    const pairs = some.flatMap((_, a) => some.map((_, b) => [a, b]).filter(([, b]) => a !== b));
    for (const [a, b] of pairs) {
      if (sign(a, b) === -sign(b, a)) continue;
      return `gives ${show(results[a][b])} for (${show(some[a])}, ${show(some[b])}), and ${show(results[b][a])} with the two swapped`;
    }
    for (const [a, b] of pairs) {
      const c = some.findIndex((_, c) => c !== a && c !== b && sign(a, b) <= 0 && sign(b, c) <= 0 && sign(a, c) > 0);
      if (c < 0) continue;
      const [ab, bc, ac] = [results[a][b], results[b][c], results[a][c]].map((result) => show(result));
      return `gives ${ab} for (a, b), ${bc} for (b, c) and ${ac} for (a, c), with a = ${show(some[a])}, b = ${show(some[b])}, c = ${show(some[c])}`;
    }
  }

  /** A stack from inside a comparator, taken when it first touches an item. @param {Comparator} compare */
  function stackInside(compare) {
    let stack = "";
    const spy = new Proxy({}, { get() {
      stack = samerun.stack(12);
      throw new Error("seen");
    } });
    try {
      compare(spy, spy);
    } catch {
      // That was the spy's.
    }
    return stack;
  }

  samerun.onOpen.push(({ world: { probes } }) => {
    const algorithm = probes?.sort;
    if (!algorithm) return;
    for (const prototype of [Array.prototype, Object.getPrototypeOf(Int8Array.prototype)]) {
      const { sort: nativeSort, toSorted } = prototype;
      /** @this {any} @param {Comparator} [compare] */
      function sort(compare) {
        if (typeof compare !== "function" || !(this.length > 1)) return nativeSort.call(this, compare);
        const isVaried = samerun.substitute("sort", "sort", [], false, true);
        const { recorded } = samerun;
        if (!isVaried) return nativeSort.call(this, compare);
        // Undefined items go after the rest, and holes after those.
        const present = Array.prototype.filter.call(this, () => true);
        const items = present.filter((item) => item !== undefined);
        // Asking the comparator more may change the game, so only the last intervention of a run does.
        if (recorded && probes?.filter?.limit) Object.assign(recorded, { remark: contradiction(items, compare), inner: stackInside(compare) });
        const sorted = ALGORITHMS[/** @type {"merge"} */ (algorithm)](items, compare);
        for (let at = 0; at < this.length; at++) {
          if (at < present.length) this[at] = sorted[at];
          else delete this[at];
        }
        return this;
      }
      samerun.patch(prototype, "sort", sort);
      if (!toSorted) continue;
      samerun.patch(prototype, "toSorted", /** @this {any} @param {Comparator} [compare] */ function (compare) {
        return sort.call(prototype === Array.prototype ? Array.from(this) : this.slice(), compare);
      });
    }
  });
})();
