// What the stand-ins and the probes add to `__samerun`.

/** One other way to carry out something that a game does, such as "round-half-even" or "clock". */
type Way = string;

/** `world.probes`. Each part is read by the script that is named. */
interface Probes {
  /** probes.js: records the forks, and takes only some of them. Left out, all are taken. */
  forks?: {
    /** The ways and sites to take, or null for all. */
    only: [Way, number][] | null;
    /** How many forks to take. The last of them is recorded. */
    limit: number | null;
    /** Forks before this tick are not taken. */
    from: number;
  };
  /** maths.js: the text of the portable module, which then stands in for `Math`. */
  portable?: string;
  /** maths.js: how to move the last bit. */
  nudge?: { mode: "up" | "down" | "alternate" | "mixed"; seed: number };
  /** maths.js: whether to record results, and results to give in place of the engine's. */
  recordMaths?: boolean;
  mathsResults?: Record<string, string>;
  /** maths.js: the text of the portable module, whose results are then offered at forks. */
  offerPortable?: string;
  /** sorting.js */
  sort?: "insertion" | "merge";
  /** operators.js: whether to offer the arithmetic of other languages at forks. */
  ports?: boolean;
  /** trace.js */
  trace?: TraceSettings;
  /** substitutes.js */
  substitute?: { point: number; value: unknown; from: number };
}

interface TraceSettings {
  /** The path in the last state whose last write is wanted. */
  path?: string[];
  /** The tick whose reads are wanted. */
  readsAt?: number;
  /** A name whose every read is wanted. */
  collect?: string;
  /** What to write to a name before each read of it, by tick. */
  mend?: { name: string; values: Record<string, string[]> };
  /** The tick from which writes to the end of `path` are listed with their callers. */
  followFrom?: number;
}

interface Samerun {
  /** Sets a property until the next `open`. */
  patch(object: any, key: PropertyKey, value: unknown): void;
  /**
   * Chooses between what a call gives in the default world and what it gives another way.
   * `site` is a line of the bundle times 1000, plus a number within the line. Left out, the stack tells.
   */
  fork<T>(way: Way, name: string, inputs: ArrayLike<unknown>, usual: T, other: T, site?: number): T;
  /** The fork that was just recorded, if any, to which its maker may add. */
  recorded?: Record<string, unknown> | null;
  /** Each probe adds a function here, whose result goes into `probed` under that key. */
  reports: Record<string, () => unknown>;
  /** The stack of the call in flight. */
  stack(depth: number): string;
  /** A value as a message shows it. */
  show(value: unknown): string;
  /** Minutes ahead of UTC at a time, in a built-in zone or, for null, in UTC. */
  zoneOffset(zone: string | null, time: number): number;
  /** `**`, as the probes have changed it. */
  power(base: any, exponent: any, site?: number): any;
  operators: Record<string, (site: number, left: any, right: any) => any>;
  /** Holds the parts of an assignment's target, so that they are evaluated once. */
  push<T>(value: T): T;
  pop(): any;
  popMember(): any;
  toNumber(site: number, value: unknown): number;
  trace: Record<string, (...parts: any[]) => any>;
  substitutes: object;
}
