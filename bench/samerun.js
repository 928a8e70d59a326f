// Runs the samerun binary on the scratch project, and reads its JSON.

import { spawnSync } from "node:child_process";
import path from "node:path";

import { CONFIG, TARGET, forgetRepros } from "./suite.js";

/** @typedef {import("./suite.js").Fault} Fault */
/** @typedef {{ ticks: number, tape: unknown[] }} Case */
/**
 * @typedef {object} Finding
 * @property {string} kind
 * @property {string} message
 * @property {{ file?: string, line?: number }[]} causes
 * @property {Case} case
 * @property {number} found_after_cases
 * @property {number} found_after_seconds
 * @property {number} shrink_seconds
 * @property {boolean} [unfinished]
 */

export const DEFAULT_BINARY = path.join(TARGET, "release/samerun");

/** @param {string} binary @param {Fault} fault @param {string[]} words @returns {Finding[]} */
function findings(binary, fault, words) {
  // A game with no wasm build is explored in node.
  const runtimes = fault.isOfOtherGame && fault.deep ? "quickjs,node" : "native,wasm,quickjs";
  const shared = ["--config", CONFIG, "--runtime", runtimes, "--json"];
  const run = spawnSync(binary, [...words, ...shared], { encoding: "utf8", maxBuffer: Infinity });
  if (run.error) throw new Error(`cannot run ${binary}: ${run.error.message}`);
  if (run.status !== 0 && run.status !== 1) {
    throw new Error(`samerun ${words.join(" ")} failed (${run.signal ?? run.status})\n${run.stderr}${run.stdout}`);
  }
  return JSON.parse(run.stdout).findings;
}

/** What a fault's witness shows on the scratch project as it stands.
 * @param {string} binary @param {Fault} fault */
export function replayWitness(binary, fault) {
  return findings(binary, fault, ["replay", fault.witness, "--conditions"]);
}

/** Searches from nothing, and gives the first finding if there is one.
 * @param {string} binary @param {Fault} fault @param {string[]} flags @returns {Finding | undefined} */
export function search(binary, fault, flags) {
  forgetRepros();
  const found = findings(binary, fault, ["check", fault.game, "--fail-fast", ...flags]);
  return found.find(({ kind }) => kind === fault.kind) ?? found[0];
}

/** A finding as the next `check` leaves it, if a time limit cut its shrinking or explaining short.
 * @param {string} binary @param {Fault} fault @param {Finding} finding @returns {Finding} */
export function finished(binary, fault, finding) {
  if (!finding.unfinished) return finding;
  const [later] = findings(binary, fault, ["check", fault.game, "--fail-fast", "--cases", "1"]);
  return { ...finding, case: later.case, causes: later.causes, shrink_seconds: finding.shrink_seconds + later.shrink_seconds };
}
