// The scripts in this folder share one global, `__samerun`. These are its types.

interface World {
  clockShiftMs: number;
  randomSeed: number;
  zone: string | null;
  locale: string | null;
  flavour: string;
  probes: Probes | null;
}

/** See `src/clock.rs`. */
type Clock = Record<"wallStartMs" | "monotonicStartMs" | "tickRate" | "pace" | "jitter" | "readsPerMs", number>;

interface Settings {
  setup: string[];
  input: string[];
  players: number | null;
  /** The default clock, and the world's. */
  clocks: [Clock, Clock];
  world: World;
}

type Scalar = boolean | number | bigint | string;

/** One copy of a game's modules. `tick` is the one that a failure would be put at. */
interface Guest<Values = Scalar[]> {
  init(tick: number, setup: Values): Promise<void>;
  /** Sets the input of the steps that follow: one value for each field of each player. */
  hold(input: Values): void;
  /** Steps unless the game is over, and says whether it did. */
  step(tick: number): boolean;
  over(tick: number): boolean;
  state(tick: number): unknown;
  // Each of these is there only if the game has the hook.
  save?: (tick: number) => string | Uint8Array;
  load?: (tick: number, saved: string | Uint8Array) => Promise<void>;
  render?: (tick: number) => void;
  invariant?: (tick: number) => void;
  draw?: (tick: number) => unknown;
}

interface Thrown {
  /** Null where the game breaks its contract or the engine cannot run it. */
  how: "crash" | "memory" | "stack" | null;
  message: string;
  stack: string;
}

/** What an object is compared as. A map's entries are each key as text and then its value. */
type Unwrapped =
  | ["list", any]
  | ["record", any]
  | ["map", unknown[]]
  | ["scalar", unknown]
  | ["opaque", string];

interface Samerun {
  /** The tick of the call in flight. */
  tick: number;
  /** Rises at every call into the game. */
  calls: number;
  /** Whether a promise of the game's is being waited for. */
  waiting: boolean;
  /** Each prelude adds a function here, which sets it up afresh for a request. */
  onOpen: ((settings: Settings) => void)[];
  /** Runs the game's modules afresh, in the world that the settings describe. */
  open(factory: () => Promise<Record<string, any>>, settings: Settings): Promise<Guest>;
  /** An error that says that the game breaks its contract. */
  unfit(message: string): Error;
  describe(error: unknown): Thrown;
  unwrap(object: object): Unwrapped;
  /** `JSON.stringify`, as it was before the game ran. */
  stringify(value: unknown): string;
  /** What the probes have recorded since `open`. */
  probed?: () => unknown;
}

declare var __samerun: Samerun;
