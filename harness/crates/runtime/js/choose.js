// Makes one tick's input of what a tape plans, as `runtime/choose.rs` does inside samerun.
__samerun.chooser = (guest, settings, enter) => {
  "use strict";

  const { Stop, stringify, parse } = __samerun;
  const { keys, fromEntries } = Object;
  const { input: fields, players } = settings;
  const moveField = fields.findIndex(({ form }) => form === "move");
  /** Each player's moves in the current state, or null if the game is over.
   * @type {(unknown[] | null | undefined)[]} */
  let listed = [];

  /** @type {(how: Thrown["how"], message: string) => unknown} */
  const refusal = (how, message) => new Stop({ thrown: { how, message, stack: "" } });

  /** @type {(_key: string, value: any) => unknown} */
  function sortKeys(_key, value) {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    return fromEntries(keys(value).sort().filter((key) => value[key] !== null).map((key) => [key, value[key]]));
  }

  /** As `name` in `runtime/moves.rs`. @param {unknown} move */
  const nameOf = (move) => (typeof move === "string" && /^(?!true$|false$)[a-z]/i.test(move) ? move : stringify(move, sortKeys));

  /** How many characters two names share at their start and at their end.
   * @type {(one: string, other: string) => number} */
  function likeness(one, other) {
    let [start, end] = [0, 0];
    while (start < one.length && one[start] === other[start]) start++;
    while (end < one.length && one.at(-1 - end) === other.at(-1 - end)) end++;
    return start + end;
  }

  /** @type {(_key: string, value: unknown) => unknown} */
  const spell = (_key, value) => (typeof value === "bigint" ? { $int: `${value}` } : value instanceof Uint8Array ? { $bytes: [...value] } : value);

  /** @type {(field: Field, value: any) => Carried} */
  function carried({ form, resting }, value) {
    if (value === undefined || value === null) return resting;
    return form === "plain" ? value : form === "wide" ? `${value}` : stringify(value, spell);
  }

  /** @type {(tick: number, player: number) => unknown[] | null} */
  function moves(tick, player) {
    if (listed[player] === undefined) {
      enter("moves");
      listed[player] = guest.moves(tick, player);
    }
    return listed[player];
  }

  return {
    hasMoves: moveField >= 0,
    forget() {
      listed = [];
    },
    list(tick) {
      listed = [];
      return Array.from({ length: players ?? 1 }, (_, player) => moves(tick, player));
    },
    choose(tick, planned, replacesIllegal) {
      const input = /** @type {Carried[]} */ (planned.slice());
      /** @type {[number, unknown][]} */
      const chosen = [];
      for (let player = 0, first = 0; first < planned.length; player++, first += fields.length) {
        const seed = /** @type {Open} */ (planned[first]).bot;
        if (seed !== undefined) {
          enter("bot");
          if (!guest.bot) throw new Stop("absent");
          const given = guest.bot(tick, player, (seed ^ Math.imul(tick, 0x2545f491)) >>> 0);
          if (given === null) return null;
          fields.forEach((field, at) => {
            input[first + at] = carried(field, given[field.name]);
            chosen.push([first + at, given[field.name]]);
          });
        }
        const slot = first + moveField;
        if (moveField < 0 || input[slot] === "null") continue;
        const legal = moves(tick, player);
        if (legal === null) return null;
        const made = /** @type {string | Open} */ (input[slot]);
        const byName = new Map(legal.map((own) => [nameOf(own), own]));
        let name = typeof made === "object" ? "" : nameOf(parse(made));
        if (byName.has(name)) continue;
        const names = [...byName.keys()].sort();
        if (typeof made === "object") name = names[Math.floor((names.length * (made.pick ?? 0)) / 65536)];
        else if (seed !== undefined) throw refusal(null, `\`bot\` gives the move ${made}, which \`moves\` does not list`);
        else if (replacesIllegal) name = names.reduce((best, own) => (likeness(name, own) >= likeness(name, best) ? own : best), names[0]);
        else {
          enter("step");
          throw refusal("illegal", `the move ${made.slice(0, 200)} of tick ${tick} is not legal${players ? ` for player ${player}` : ""}`);
        }
        const move = byName.get(name) ?? null;
        input[slot] = stringify(move);
        chosen.push([slot, move]);
      }
      return { input, chosen };
    },
  };
};
