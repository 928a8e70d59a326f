// The entry of the npm package.

export { Checkpoints } from "./checkpoints.js";
export { atan2, cos, exp, hypot, log, pow, sin, tan } from "./portable-math.js";
export { Recorder, inputsOf, transcriptHash } from "./recorder.js";

/**
 * What `draw` gives, in the game's own units, with y growing downwards. `color` is a CSS colour.
 * @typedef {{ color?: string } & (
 *   | { kind: "rect", x: number, y: number, w: number, h: number }
 *   | { kind: "circle", x: number, y: number, r: number }
 *   | { kind: "line", x: number, y: number, x2: number, y2: number }
 *   | { kind: "text", x: number, y: number, size: number, text: string }
 * )} Shape
 */

/**
 * The hooks that an adapter exports. docs/hooks.md describes them.
 * @template Game
 * @template [Setup=Record<string, any>]
 * @template [Input=Record<string, any>] A list, where the game declares `players`.
 * @template {string | Uint8Array} [Saved=string]
 * @typedef {object} Adapter
 * @property {(setup: Setup) => Game | Promise<Game>} init
 * @property {(game: Game, input: Input) => void} step Changes the game in place.
 * @property {(game: Game) => unknown} [state] What must match. Left out, it is the game itself.
 * @property {(game: Game) => boolean} [over]
 * @property {(game: Game) => Saved} [save]
 * @property {(saved: Saved) => Game | Promise<Game>} [load]
 * @property {(game: Game, saved: Saved) => unknown} [restore] Puts a save into the live game.
 * @property {(game: Game) => void} [render]
 * @property {(game: Game) => void | boolean | string | Error | null} [invariant] False, text or an error is a failure.
 * @property {(game: Game) => Shape[]} [draw]
 * @property {(game: Game) => number | bigint | string} [checksum]
 * @property {(game: Game, player: number) => unknown[]} [moves]
 * @property {(game: Game, player: number, random: () => number) => Partial<Input extends (infer One)[] ? One : Input>} [bot]
 * @property {(game: Game) => string | Uint8Array} [record]
 * @property {(file: Uint8Array) => unknown} [import]
 */
