// The scripts in this folder share one global, `__samerun`. These are its types.

interface World {
  clockShiftMs: number;
  randomSeed: number;
  zone: string | null;
  locale: string | null;
  screen: WorldScreen;
  flavour: string;
  probes: Probes | null;
}

/** See `src/clock.rs`. */
type Clock = Record<"wallStartMs" | "monotonicStartMs" | "tickRate" | "pace" | "jitter" | "readsPerMs", number>;

interface Settings {
  setup: Field[];
  input: Field[];
  players: number | null;
  surroundings: number;
  /** For `audit.js`. */
  ignore: MaskJson | null;
  /** The default clock, and the world's. */
  clocks: [Clock, Clock];
  /** The window's, for a game with a DOM. */
  usualSize: Size | null;
  world: World;
}

/** A value as `carried` in `runtime/javascript.rs` writes it: text, unless its form is plain. */
type Carried = boolean | number | string;

interface Field {
  name: string;
  form: "plain" | "wide" | "nested" | "move";
  resting: Carried;
  pulse: boolean;
}

/** One copy of a game's modules. `tick` is the one that a failure would be put at. */
interface Guest<Values = Carried[]> {
  init(tick: number, setup: Values): Promise<void>;
  /** Sets the input of the steps that follow: one value for each field of each player. */
  hold(input: Values): void;
  /** Steps unless the game is over, and says whether it did. */
  step(tick: number): boolean;
  /** For a game that can defer work: runs its promise jobs, and the timers that are due by this tick. */
  settle?: (tick: number) => Promise<void>;
  over(tick: number): boolean;
  state(tick: number): unknown;
  /** This and `bot` give null if the game is over. */
  moves(tick: number, player: number): unknown[] | null;
  // Each of these is there only if the game has the hook.
  save?: (tick: number) => string | Uint8Array;
  load?: (tick: number, saved: string | Uint8Array) => Promise<void>;
  /** With no save, it puts the snapshot back. */
  restore?: (tick: number, saved: string | Uint8Array | null) => Promise<void>;
  snapshot?: (tick: number) => void;
  checksum?: (tick: number) => unknown;
  record?: (tick: number) => Uint8Array;
  import?: (raw: Uint8Array) => unknown;
  render?: (tick: number) => void;
  invariant?: (tick: number) => void;
  draw?: (tick: number) => unknown;
  /** Only a script has these. Each says whether it could. */
  keep?: (slot: number) => boolean;
  returnTo?: (slot: number) => boolean;
  bot?: (tick: number, player: number, seed: number) => Record<string, unknown> | null;
}

interface Thrown {
  /** Null where the game breaks its contract or the engine cannot run it. */
  how: "crash" | "memory" | "stack" | "illegal" | null;
  message: string;
  stack: string;
}

interface Samerun {
  /** The tick of the call in flight. */
  tick: number;
  /** Its hook, or `modules` or `timers`. */
  caller: string;
  /** Rises at every call into the game. */
  calls: number;
  enter(caller: string, tick: number): void;
  surroundings: number;
  /** Whether a promise of the game's is being waited for. */
  waiting: boolean;
  /** Each prelude adds a function here, which sets it up afresh for a request. */
  onOpen: ((settings: Settings) => void)[];
  /** Calls those. */
  reset(settings: Settings): void;
  /** What is to happen before each `init` and `load`, until the next `reset`. */
  onNewGame: (() => void)[];
  /** Runs the game's modules, `init` or `load` to the end. */
  wait(start: () => any): Promise<any>;
  /** By how much the timers that this fired have put the clock forward. */
  waitedMs: number;
  /** How long before its tick's time the running task is due. */
  earlyMs: number;
  settings: Settings;
  settle?: Guest["settle"];
  /** Settles once no promise job is left. A host that has no such thing calls `wake` whenever that is so. */
  idle(): Promise<void>;
  /** Says whether anything was waiting. */
  wake(): boolean;
  /** Settles in a task of its own, as the engine's `work` does if there is any. */
  later(name: string, work?: Promise<unknown>): Promise<unknown>;
  /** Runs a task of the game's before the next tick, with the result of any `work`. */
  soon(run: (result?: unknown) => void, work?: Promise<unknown>): void;
  /** The time since tick 0, in ticks. */
  ticksPassed(): number;
  /** Sets a callback of the frame at such a time, and gives its id. */
  atFrame(ticks: number, run: () => void): number;
  /** Stands for a game whose state lies in globals. */
  UNCOPYABLE: symbol;
  /** Takes each module's generator, whether it awaits, and the modules that it imports. */
  modules(bodies: [any, boolean, number[]][]): Promise<{ evaluate(number: number): Promise<void>; load(number: number, namespace: object): Promise<object> }>;
  /** Makes a function from a list of values to a fresh setup or input. */
  objectMaker(fields: Field[], players: number | null): (values: Carried[]) => any;
  /** A deep copy, unless the game is too large or too odd for one. */
  copy(game: unknown): { game: unknown } | undefined;
  /** Set by `audit.js`, to wrap what makes a setup or an input, and what gives the state. */
  watchInput?: (what: "setup" | "input", make: (values: Carried[]) => unknown) => (values: Carried[]) => unknown;
  /** Called by each class that has some, in a bundle that counts its lines. */
  notePrivateFields(kind: Function, names: string[]): void;
  watchState?: (read: (tick: number) => unknown) => (tick: number) => unknown;
  /** Runs the game's modules afresh, in the world that the settings describe. */
  open(factory: () => Promise<Record<string, any>>, settings: Settings): Promise<Guest>;
  /** Ends the run, since the engine cannot do truly what the game asks for. */
  lacks(feature: string): never;
  /** Ends the run with an error, since the game is not set up to be run. */
  refuse(message: string, cause: unknown): never;
  describe(error: unknown): Thrown;
  /** `JSON.stringify`, as it was before the game ran. */
  parse: JSON["parse"];
  stringify: JSON["stringify"];
  /** What the probes have recorded since `open`. */
  probed?: () => unknown;
}

declare var __samerun: Samerun;
