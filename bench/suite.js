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
  const { game, row, kind, deep, file, line } = keys;
  const needsBuild = touched.some((header) => header.endsWith(".rs"));
  return { name, game, row, kind, deep, file, line, patch, witness, needsBuild };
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

/** @param {string} folder relative to the repository */
function mirror(folder) {
  const entries = fs
    .readdirSync(path.join(ROOT, folder), { withFileTypes: true })
    .filter(({ name }) => name !== "target" && name !== "node_modules");
  fs.mkdirSync(path.join(SCRATCH, folder), { recursive: true });
  for (const name of fs.readdirSync(path.join(SCRATCH, folder))) {
    const isStray = !entries.some((entry) => entry.name === name);
    if (isStray) fs.rmSync(path.join(SCRATCH, folder, name), { recursive: true });
  }
  for (const entry of entries) {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) mirror(file);
    else put(file, fs.readFileSync(path.join(ROOT, file)));
  }
}

/** Removes the repros of earlier searches, which `check` would replay before it searched. */
export function forgetRepros() {
  fs.rmSync(path.join(SCRATCH, "corpus"), { recursive: true, force: true });
}

/** Makes the scratch project a copy of the sound games. */
export function resetScratch() {
  COPIED_FOLDERS.forEach(mirror);
  for (const file of ["samerun.toml", "Cargo.lock"]) put(file, fs.readFileSync(path.join(ROOT, file)));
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
