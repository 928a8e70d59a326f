// The planted faults, and the scratch project that they are planted in.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { readToml } from "./script.js";

/**
 * @typedef {object} Fault
 * @property {string} name
 * @property {string} game
 * @property {string} row
 * @property {string} kind
 * @property {boolean} deep
 * @property {boolean} [smallest] whether the repro must be as small as the witness
 * @property {boolean} [isSetAside] whether the search is never tuned on it
 * @property {boolean} isOfOtherGame whether its game is in bench/games
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} patch the patch's path
 * @property {string} witness the witness's path
 * @property {boolean} needsBuild
 */

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const TARGET = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
/** Always the same folder, so that cargo rebuilds only what a patch touches. */
export const SCRATCH = path.join(ROOT, "target/faults");
export const CONFIG = path.join(SCRATCH, "samerun.toml");

const FAULTS = path.join(ROOT, "faults");
const COPIED_FOLDERS = ["sim", "sdk"];
const OTHER_GAMES = "bench/games";

/** @param {string} name @returns {Fault} */
function readFault(name) {
  const [about, patch, witness] = ["fault.toml", "fault.patch", "witness.json"].map((file) =>
    path.join(FAULTS, name, file),
  );
  const keys = readToml(about);
  const touched = fs.readFileSync(patch, "utf8").match(/^\+\+\+ \S+/gm) ?? [];
  const onlyJs = touched.every((header) => header.endsWith(".js"));
  for (const key of ["game", "row", "kind", "deep", "about", ...(onlyJs ? ["file", "line"] : [])]) {
    if (!(key in keys)) throw new Error(`${about}: \`${key}\` is missing`);
  }
  const { game, row, kind, deep, smallest, set_aside: isSetAside, file, line } = keys;
  const isOfOtherGame = touched.some((header) => header.includes(OTHER_GAMES));
  const needsBuild = touched.some((header) => header.endsWith(".rs"));
  return { name, game, row, kind, deep, smallest, isSetAside, isOfOtherGame, file, line, patch, witness, needsBuild };
}

/** The faults chosen on a command line, with those that need no Rust build first.
 * @param {string[]} names of faults or games; none means all
 * @param {{ deep?: boolean, shallow?: boolean }} depth */
export function chooseFaults(names, { deep, shallow }) {
  const all = fs
    .readdirSync(FAULTS, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => readFault(entry.name));
  const wanted = names.map((name) => path.basename(name));
  const unknown = wanted.find((name) => !all.some((fault) => [fault.name, fault.game].includes(name)));
  if (unknown) throw new Error(`no fault or game is named ${unknown}; see ${FAULTS}`);
  const chosen = all
    .filter(({ name, game }) => wanted.length === 0 || wanted.includes(name) || wanted.includes(game))
    .filter((fault) => !(fault.deep ? shallow : deep));
  if (chosen.length === 0) throw new Error("no fault fits these options");
  return chosen.sort((a, b) => Number(a.needsBuild) - Number(b.needsBuild) || a.name.localeCompare(b.name));
}

/** Leaves an unchanged file alone, since cargo goes by modification times.
 * @param {string} file relative to the scratch project @param {Buffer} content */
function put(file, content) {
  const target = path.join(SCRATCH, file);
  if (fs.existsSync(target) && fs.readFileSync(target).equals(content)) return;
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.writeFileSync(target, content);
}

/** @param {string} folder relative to the repository @param {string} [copy] relative to the scratch project */
function mirror(folder, copy = folder) {
  const entries = fs
    .readdirSync(path.join(ROOT, folder), { withFileTypes: true })
    .filter(({ name }) => name !== "target" && name !== "node_modules");
  fs.mkdirSync(path.join(SCRATCH, copy), { recursive: true });
  for (const name of fs.readdirSync(path.join(SCRATCH, copy))) {
    const isStray = !entries.some((entry) => entry.name === name);
    if (isStray) fs.rmSync(path.join(SCRATCH, copy, name), { recursive: true });
  }
  for (const entry of entries) {
    const [file, target] = [folder, copy].map((parent) => path.join(parent, entry.name));
    if (entry.isDirectory()) mirror(file, target);
    else put(target, fs.readFileSync(path.join(ROOT, file)));
  }
}

/** Removes the repros of earlier searches, which `check` would replay before it searched. */
export function forgetRepros() {
  fs.rmSync(path.join(SCRATCH, "corpus"), { recursive: true, force: true });
}

/** Makes the scratch project a copy of the sound games. */
export function resetScratch() {
  for (const folder of [...COPIED_FOLDERS, OTHER_GAMES]) mirror(folder);
  // The other games have one implementation, so a copy that no patch touches stands for the server's.
  mirror(OTHER_GAMES, "server");
  const [reference, others] = [ROOT, path.join(ROOT, OTHER_GAMES)].map((folder) => fs.readFileSync(path.join(folder, "samerun.toml"), "utf8"));
  put("samerun.toml", Buffer.from(reference + others.replace(/^js = "(.*)"/gm, `js = ["server/$1", "${OTHER_GAMES}/$1"]`).replace(/^page = "/gm, `$&${OTHER_GAMES}/`)));
  put("Cargo.lock", fs.readFileSync(path.join(ROOT, "Cargo.lock")));
  const workspace = fs.readFileSync(path.join(ROOT, "Cargo.toml"), "utf8");
  const members = `$1 = ${JSON.stringify(COPIED_FOLDERS)}`;
  put("Cargo.toml", Buffer.from(workspace.replace(/^((?:default-)?members) = \[[^\]]*\]/gm, members)));
  forgetRepros();
}

/** Makes the scratch project a copy of the games with this one fault. @param {Fault} fault */
export function plant(fault) {
  resetScratch();
  // Inside a repository, git would take the patch's paths from its root, and skip them.
  const env = { ...process.env, GIT_CEILING_DIRECTORIES: path.dirname(SCRATCH), LC_ALL: "C" };
  const git = spawnSync("git", ["apply", "-p1", "--verbose", fault.patch], { cwd: SCRATCH, env, encoding: "utf8" });
  if (git.status !== 0) throw new Error(`${fault.patch} does not apply\n${git.error ?? git.stderr}`);
  if (fault.line && git.stderr.includes("(offset ")) {
    throw new Error(`${fault.patch}: the code has moved, so update the patch and \`line\`\n${git.stderr}`);
  }
}
