// The types of the scripts that only an engine outside samerun's process evaluates.

/** What a script in `hosts/` makes of its engine. Files are named from the worker's folder. */
interface Host {
  /** Null once samerun has hung up. */
  readLine(): string | null;
  writeLine(line: string): void;
  /** Gives the script's value. Stack frames must show the file's name. */
  evaluate(file: string): any;
  readBytes(file: string): Uint8Array<ArrayBuffer>;
  /** Settles once no promise job is left. */
  idle(): Promise<void>;
  /** Where the engine has a faster way than `bytes.js`. */
  base64?: (bytes: Uint8Array) => string;
}

type Serve = (host: Host) => Promise<void>;

declare var __samerunHost: (serve: Serve) => Promise<void>;

interface Play {
  do: "play";
  case: number;
  until: number;
  watched: boolean;
  renders: number;
}

interface Roam {
  do: "roam";
  case: number;
  until: number;
  stride: number;
}

interface Saved {
  tick: number;
  text: string;
}

interface MaskJson {
  ignored: boolean;
  unordered: boolean;
  keys: Record<string, MaskJson>;
  any: MaskJson | null;
}

/** A request, as `runtime/engines/order.rs` writes it. One of `script` and `module` is a file. */
interface Order {
  script: string | null;
  module: string | null;
  /** The game's name among a module's exports, in base64. */
  name: string;
  settings: Settings;
  /** Each input lasts until the tick at its place in `ends`. A module's values are in base64, but for the inputs of a case that `consults` the game. */
  cases: { setup: unknown; ends: number[]; inputs: any[]; consults: boolean }[];
  operations: (Play | Roam | { do: "keep"; slot: number } | { do: "return"; slot: number; tick: number } | { do: "init"; case: number } | { do: "load"; saved: Saved | null } | { do: "import"; raw: string } | { do: "save" | "look" | "checkpoint" | "rollback" | "record" })[];
  watch: { report: "digest" | "state" | "picture" | "screenshot" | "checksum" | "choices"; every_tick: boolean; stride: number; lists_moves: boolean; invariant: boolean };
  rules: { mask: MaskJson; signed_zero: boolean };
  memoryBytes: number;
  /** Whether to announce each call before it is made. */
  careful: boolean;
  /** Whether to keep the instance for the next order. A worker gets only such orders, or none. */
  warm: boolean;
  /** Whether to make a new instance even so. */
  reopens: boolean;
  /** Whether coverage is counted anew, from after loading. */
  recounts: boolean;
  reportsProbes: boolean;
  /** Whether to report the counters. */
  counts: boolean;
}

type Mask = import("../../../../sdk/js/hash.js").Mask;
type Rules = import("../../../../sdk/js/hash.js").Rules;
/** The SDK's modules are evaluated as scripts, whose exports go into `__samerun`. */
type SdkExports = typeof import("../../../../sdk/js/values.js") & typeof import("../../../../sdk/js/hash.js") & typeof import("../../../../sdk/js/digest.js");

/** Why a run ended early. An opaque value's steps are innermost first. */
type Problem = "absent" | "tooLarge" | { thrown: Thrown } | { opaque: { what: string; steps: (string | number)[] } };

interface Open {
  pick?: number;
  bot?: number;
}

interface Chooser {
  hasMoves: boolean;
  /** To be called whenever the state may have changed. */
  forget(): void;
  /** Each player's moves. */
  list(tick: number): (unknown[] | null)[];
  /** The input to step with, and each slot that is not as planned with its value. Null if the game is over. */
  choose(tick: number, planned: (Carried | Open)[], replacesIllegal: boolean): { input: Carried[]; chosen: [number, unknown][] } | null;
}

interface Bytes {
  toBase64(bytes: Uint8Array): string;
  fromBase64(text: string): Uint8Array;
}

interface Samerun extends SdkExports {
  /** Set by an instrumented bundle. */
  counters?: Uint8Array;
  bytes: Bytes;
  Stop: new (problem: Problem) => { problem: Problem };
  readMask(json: MaskJson): Mask;
  /** The result lasts until the next call. */
  encode(value: unknown, mask: Mask | undefined, asInput?: boolean): Uint8Array;
  /** A state's digest from its encoding, which ends as `finish` does. Null leaves it to samerun, as for bytes that are malformed. */
  digestEncoded(state: Uint8Array, over: boolean, rules: Rules, out: Int32Array, at: number): boolean | null;
  /** Notes the globals. The result puts them back, and says whether it could. */
  keepGlobals(): () => boolean;
  compileWasm(bytes: Uint8Array<ArrayBuffer>): WebAssembly.Module;
  /** The function of WASI that has this name. */
  wasiCall(name: string, memory: () => WebAssembly.Memory, fileCalls: WasiCalls): (...parameters: (number | bigint)[]) => number;
  /** The calls on a fresh instance's data files, or none if the module has none. */
  fileCalls(module: WebAssembly.Module): WasiCalls;
  /** A failure's message, with what the failing call wrote to standard error. */
  withErrors(message: string): string;
  openWasm(module: WebAssembly.Module, order: Order): Guest<string | Carried[]>;
  decode(bytes: Uint8Array): any;
  chooser(guest: Guest<any>, settings: Settings, enter: (hook: string) => void): Chooser;
  driver(host: Host, say: (line: string) => void, now: () => number): (order: Order) => Promise<void>;
}

/** Each gives an errno, or nothing for success. */
type WasiCalls = Record<string, (memory: DataView, ...parameters: any[]) => number | void>;
