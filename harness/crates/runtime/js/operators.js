// What the rewritten operators of `instrument/operators.rs` call.
(() => {
  "use strict";

  const samerun = __samerun;
  /** @type {any[]} */
  const held = [];
  samerun.push = (value) => (held.push(value), value);
  samerun.pop = () => held.pop();
  samerun.popMember = () => {
    const key = held.pop();
    return held.pop()[key];
  };
  samerun.onOpen.push(() => {
    held.length = 0;
    samerun.operators = { "**": (site, base, exponent) => samerun.power(base, exponent, site) };
  });
})();
