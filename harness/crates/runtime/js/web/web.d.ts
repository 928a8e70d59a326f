// What the scripts in this folder share. They stand in for a browser around a bundle that has a `Host`.

/** As `build/script.rs` and `build/page/` write it. Releases hold these, so a member never changes its meaning. */
interface Site {
  /** The page's name in the project, or nothing. */
  path: string;
  seedField: string | null;
}

interface PageSite extends Site {
  nodes: PageNode[];
  isQuirky: boolean;
  /** The script tags that run. A null script stands for all modules. */
  order: { node: number; isDeferred: boolean; script: number | null }[];
  /** The scripts that the page may add, by file. */
  added: Record<string, number>;
  /** The scripts that only a network has. */
  offline: string[];
  controls: [name: string, control: Control][];
  pointerTarget: string | null;
}

/** `parent` is a position in the list, or -1 for the document. */
interface PageNode {
  parent: number;
  text?: string;
  tag?: string;
  namespace?: string;
  attributes?: Record<string, string>;
  /** Of a template. */
  html?: string;
  /** Of a linked style sheet. */
  css?: string;
}

interface Key {
  key: string;
  code: string;
  keyCode: number;
}

interface Control {
  key?: Key;
  pointer?: "x" | "y" | "down";
  click?: string;
}

/** One load of a page's code, with its own top-level variables. */
interface PageScope {
  scripts: (() => void)[];
  modules?: () => Promise<unknown>;
  evaluate(code: string): any;
  state(): unknown;
  over?(): unknown;
  start?(): Promise<unknown>;
}

/** Files in base64, by their names in the project. */
type Assets = Record<string, string>;
type Size = [width: number, height: number];
type Factory = () => Promise<Record<string, any>>;
type Box = Record<"left" | "top" | "width" | "height", number>;

/** `Screen` in `src/world.rs`. */
interface WorldScreen {
  size: Size | null;
  pixelRatio: number | null;
  agent: string | null;
  frameRate: number | null;
  splitsTicks: boolean;
}

interface Asset {
  name: string;
  type: string;
  base64: string;
}

interface Web {
  // What a bundle calls. Each gives the game's exports.
  worker(site: string, assets: Assets, factory: Factory): Promise<Record<string, any>>;
  dom(site: string, assets: Assets, factory: Factory): Promise<Record<string, any>>;
  page(site: string, assets: Assets, makeScope: () => PageScope): Record<string, any>;
  /** Makes a classic script's variables and functions global. */
  declare(variables: string[], functions: Record<string, Function>): void;

  /** Each evaluates a script in `vendor/`. */
  libraries: Record<"dom" | "url", () => any>;
  /** Whether the engine has a document of its own. */
  isReal: boolean;
  /** Whether a screenshot will be taken of it. */
  isPhotographed: boolean;
  /** Objects of the host that a game may change, which `globals.js` then puts back. */
  shared: object[];
  /** Sets members as the platform has them: not enumerable, and open to change. */
  define(object: object, members: object): void;
  /** A member that is worked out at each read, until the game sets it. */
  defineRead(object: object, name: string, read: (this: any) => unknown): void;

  // events.js
  /** Gives an object `onclick` and the like. */
  addHandlers(object: object): void;
  forgetListeners(target: object): void;

  // files.js
  site: Site;
  serve(site: string, assets: Assets): void;
  pageUrl(): string;
  /** Null for a file that is not there, and undefined for a URL that only a network has. */
  find(url: unknown): Asset | null | undefined;
  /** The name in the project that a URL stands for. */
  nameOf(url: unknown): string | undefined;
  bytesOf(base64: string): Uint8Array<ArrayBuffer>;

  // screen.js
  usualSize: Size;
  size: Size;
  pixelRatio: number;
  /** What a real browser would work out. Under another screen it is `other`, so that rules which rest on it are found. */
  guess<T>(name: string, usual: T, other: T): T;
  /** A value that follows the size of the window. */
  bySize<T>(name: string, measure: (size: Size) => T, substitution?: Substitution): T;

  // canvas.js
  blankContext(canvas: any, kind: string): any;

  // light-dom.js or real-dom.js
  /** Makes `document` a new one with no element. */
  emptyDocument(isQuirky: boolean): void;
  /** A script element that the engine itself never runs. */
  inertScript(): any;
  /** Starts to load a picture, and gives a promise or its result: whether it is one. */
  showImage(image: any, asset: Asset): Promise<boolean> | boolean;
  /** What the engine says of an element in a window of this size. `isGuess` where it cannot know. */
  measure(element: any, name: string, size: Size): { value: any; isGuess?: boolean };

  // layout.js
  /** Where the page takes the pointer's target to be. While `work` runs, the page is told the same. */
  withBox(target: any, work: (box: Box, scale: Size) => void): void;

  // media.js
  /** Loads that hold up the page's `load` event. */
  loading: Set<Promise<unknown>>;
  /** Runs the script with this URL, and says whether there was one. */
  runScript(element: any, url: string): boolean;

  // window.js
  /** Whether the page has reloaded or gone to another. */
  hasLeft: boolean;

  // frames.js
  seedRandom(setup: Record<string, unknown>): void;
  nextFrame(): Promise<void>;

  // document.js
  /** Each is called when a new document is made. */
  onDocument: (() => void)[];
  newDocument(isQuirky: boolean): void;
  addNode(node: PageNode, parent: any): any;
  setReadyState(state: string): void;
  currentScript: any;
  /** Turns the text of a handler or a timer into a function. */
  compile(code: string): (event?: any) => unknown;
  evaluate(code: string): any;
  /** Says whether the default was left to happen. */
  fire(target: any, type: string, members?: Record<string, unknown>, kind?: string): boolean;

  // controls.js and plain-state.js
  controller(site: PageSite, pulses: Set<string>): (input: Record<string, any>) => void;
  plainState(state: unknown): unknown;
}

interface Samerun {
  web: Web;
  /** With a primitive, it converts to that. Without one, converting it is an error. */
  leftOut(name: string, primitive?: unknown): any;
}
