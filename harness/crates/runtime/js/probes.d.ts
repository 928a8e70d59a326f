// What the stand-ins and the probes add to `__samerun`.

/** One other way to carry out something that a game does, such as "half-even" or "clock". */
type Way = string;

/** `world.probes`. Each part is read by the script that is named. */
interface Probes {
  /** probes.js: records the forks, and takes only some of them. Left out, all are taken. */
  forks?: Taking;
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
  /** writes.js */
  writes?: WriteSettings;
  /** hidden.js: the stretch of play to follow, and which of its changes to undo. */
  remains?: { stretch: "earlier-run" | "detour" | "before-load" | "render"; undo: string[] };
  /** hidden.js: which of a save's losses to mend. */
  losses?: { mend: string[] };
}

/** `Taking` of `explain/forks.rs`. */
interface Taking {
  only: [Way, number][] | null;
  from: number;
  focus: number;
  skip: number;
  limit: number | null;
  amount: number;
  mostWork: number | null;
}

/** `Fork` of `explain/forks.rs`. */
interface Fork {
  way: Way;
  site: number;
  name: string;
  inputs: string[];
  usual: string;
  other: string;
  count: number;
  order: number;
  stack?: string;
}

interface WriteSettings {
  /** The field of the last state whose last write is wanted, its value, and the tick that made that state. */
  field?: { path: string[]; value: unknown; since: number };
  /** The serial number of the write whose stack is wanted. */
  stackAt?: number;
  /** Two values, to find how many writes apart one name takes them. */
  seek?: number[];
}

interface Write {
  site: number;
  name: string;
  serial: number;
  tick: number;
  hook: string;
  value: unknown;
  /** The write to the same thing before it, in the same call into the game. */
  previous?: Write;
}

/** The writes to one object. */
interface Ledger {
  made?: Write;
  /** For a literal of several lines, the site of each key. */
  lines?: Record<string, number> | null;
  /** The last call of a method that changes it. */
  whole?: Write;
  keys?: Map<string, Write>;
}

/** `Hidden` of `explain/hidden.rs`. */
interface Hidden {
  id: string;
  name: string;
  site: number;
  stack: string;
  what?: string;
  origin?: number;
  reloaded?: number;
}

type Hooks = Record<string, ((...inputs: any[]) => any) | undefined>;

interface Writes {
  // What the rewritten code calls. `text` is the source of what is written to.
  member<T>(site: number, text: string, key: string, object: T): T;
  hold<T>(object: T): T;
  key<T>(site: number, text: string, key: T): T;
  entry<T>(site: number, text: string, key: T): T;
  grows<T>(site: number, text: string, list: T): T;
  assigner(site: number, text: string): (target: object, ...sources: any[]) => object;
  variable(site: number, text: string, name: string, declaration: number, get?: () => unknown, set?: (value: unknown) => void): void;
  /** `step` is what a postfix operator added to the value that it gave. */
  wrote<T>(site: number, value: T, step?: number): T;
  changes<T>(site: number, text: string, object: T): T;
  made<T>(site: number, lines: Ledger["lines"], value: T): T;

  // What hidden.js uses.
  serial: number;
  hook: string;
  game: unknown;
  state: unknown;
  along(root: unknown, path: string[], since: number): { value: unknown; deepest?: Write; write?: Write };
  /** The write that put a value somewhere under `root`. */
  holderOf(root: unknown, isSought: (value: unknown, key: string) => boolean): Write | undefined;
  beforeChange?: (site: number, text: string, object: object, ledger: Ledger, key?: string) => void;
  beforeAssignment?: (site: number, text: string, declaration: number, get: () => unknown, set: (value: unknown) => void) => void;
  between?: (hooks: Hooks) => Hooks;
}

interface Samerun {
  /** Sets a property until the next `open`. */
  patch(object: any, key: PropertyKey, value: unknown): void;
  /** Wraps a game's hooks. */
  intercept?: (hooks: Hooks) => Record<string, any>;
  /**
   * Chooses between what a call gives in the default world and what it gives another way.
   * `site` is a line of the bundle times 1000, plus a number within the line. Left out, the stack tells.
   */
  fork<T>(way: Way, name: string, inputs: ArrayLike<unknown>, usual: T, other: T, site?: number): T;
  /** Whether a fork could be taken or recorded, and so is worth working out. */
  offersWay(way: Way): boolean;
  offersSite(site: number): boolean;
  /** The fork that was just recorded, if any, to which its maker may add. */
  recorded?: Fork | null;
  /** Each probe adds a function here, whose result goes into `probed` under that key. */
  reports: Record<string, () => unknown>;
  /** What the probes have cost so far. */
  work: number;
  /** The stack of the call in flight, and the site of the game's innermost frame or 0. */
  stack(depth: number): string;
  here(): number;
  /** A value as a message shows it. */
  show(value: unknown): string;
  /** Minutes ahead of UTC at a time, in a built-in zone or, for null, in UTC. */
  zoneOffset(zone: string | null, time: number): number;
  /** `**`, as the probes have changed it. */
  power(base: any, exponent: any, site?: number): any;

  // What the code that `instrument/operators.rs` rewrites calls.
  operators: Record<string, (site: number, left: any, right: any) => any>;
  /** Holds the parts of an assignment's target, so that they are evaluated once. */
  push<T>(value: T): T;
  pop(): any;
  popMember(): any;
  toNumber(site: number, value: unknown): number;
  float32Array(site: number): unknown;
  test(site: number, text: string, value: unknown): unknown;
  result(site: number, text: string, value: unknown): unknown;
  constant(site: number, value: number): number;

  writes: Writes;
}
