// What the stand-ins and the probes add to `__samerun`.

/** Another result for something that a game does. `src/probes/substitution.rs` has the same list. */
type Substitution =
  | "exact" | "low-bits-unsigned" | "low-bits-signed" | "half-away" | "positive-remainder" | "negative-remainder"
  | "half-even" | "half-to-zero" | "unsigned" | "signed" | "wrap-unsigned" | "wrap-signed" | "code-units" | "widen"
  | "wide-array" | "libm" | "ulp-up" | "ulp-down" | "whole-quotient" | "round-to-zero" | "round-down"
  | "round-nearest" | "round-up" | "unrounded" | "narrow"
  | "last-bit" | "engine" | "sort" | "clock" | "random" | "time-zone" | "locale"
  | "screen" | "layout" | "frame-time" | "shared-draw" | "stored" | "utf8"
  | "boundary" | "absolute" | "opposite" | "dropped" | "constant" | "flipped" | "negated" | "shifted";

/** `world.probes`. `src/probes/mod.rs` says what each part means. */
interface Probes {
  // For probes.js.
  filter: Filter | null;
  // For maths.js.
  portable: string | null;
  offerPortable: string | null;
  nudgedFunction: string | null;
  nudge: { mode: "up" | "down" | "portable" } | { mode: "alternate" | "mixed"; seed: number } | null;
  recordMaths: boolean;
  mathsResults: Record<string, string> | null;
  // For sorting.js.
  sort: "insertion" | "merge" | null;
  // For writes.js.
  writes: WriteQuery | null;
  // For hidden.js.
  sideEffects: [interval: "earlier-run" | "detour" | "before-load" | "render", undo: string[]] | null;
  saveLosses: string[] | null;
}

interface Filter {
  only: [Substitution, number][] | null;
  from: number;
  focus: number;
  skip: number;
  limit: number | null;
  amount: number;
  mostWork: number | null;
}

/** As in `src/probes/report.rs`. */
interface Intervention {
  substitution: Substitution;
  site: number;
  name: string;
  inputs: string[];
  usual: string;
  other: string;
  count: number;
  order: number;
  stack?: string;
  remark?: string;
  inner?: string;
}

interface WriteQuery {
  field?: { path: string[]; value: unknown; since: number };
  stackAt?: number;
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
interface WriteLog {
  made?: Write;
  /** For a literal of several lines, the site of each key. */
  lines?: Record<string, number> | null;
  /** The last call of a method that changes it. */
  whole?: Write;
  keys?: Map<string, Write>;
}

/** As in `src/probes/report.rs`. */
interface HiddenState {
  id: string;
  name: string;
  site: number;
  stack: string;
  what?: string;
  origin?: number;
  holder?: number;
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
  made<T>(site: number, lines: WriteLog["lines"], value: T): T;

  // What hidden.js uses.
  serial: number;
  hook: string;
  game: unknown;
  state: unknown;
  along(root: unknown, path: string[], since: number): { value: unknown; deepest?: Write; write?: Write };
  /** The write that put a value somewhere under `root`. */
  holderOf(root: unknown, isSought: (value: unknown, key: string) => boolean): Write | undefined;
  beforeChange?: (site: number, text: string, object: object, log: WriteLog, key?: string) => void;
  beforeAssignment?: (site: number, text: string, declaration: number, get: () => unknown, set: (value: unknown) => void) => void;
  between?: (hooks: Hooks) => Hooks;
}

interface Samerun {
  /** Sets a property until the next `open`. */
  patch(object: any, key: PropertyKey, value: unknown): void;
  /** Wraps a game's hooks. */
  intercept?: (hooks: Hooks) => Record<string, any>;
  /**
   * Chooses between what a call gives in the default world and what it gives under a substitution.
   * `site` is a line of the bundle times 1000, plus a number within the line. Left out, the stack tells.
   */
  substitute<T>(substitution: Substitution, name: string, inputs: ArrayLike<unknown>, usual: T, other: T, site?: number): T;
  /** Whether an intervention could be applied or recorded, and so is worth working out. */
  offersSubstitution(substitution: Substitution): boolean;
  offersSite(site: number): boolean;
  /** The intervention that was just recorded, if any, to which its script may add. */
  recorded?: Intervention | null;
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
  /** What a method such as `String.localeCompare` gives, unless that is left to the engine's Intl. */
  simulateLocale(method: string, value: unknown, inputs: any[], locale: unknown, zone: string | null): unknown;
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
