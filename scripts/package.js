// Writes the archives and the npm packages into dist/. It runs on Linux or macOS, after `npm ci`.
//
//   node scripts/package.js [--out FOLDER] [TRIPLE[=BINARY]...]
//
// Without a binary, cargo builds one. Without a triple, it packages this machine's.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { zipSync } from "fflate";

import { notices } from "./notices.js";

/** @typedef {{ os: string, cpu: string, libc?: string[] }} Platform */

/** @type {Record<string, Platform>} */
const PLATFORMS = {
  "x86_64-unknown-linux-gnu": { os: "linux", cpu: "x64", libc: ["glibc"] },
  "aarch64-unknown-linux-gnu": { os: "linux", cpu: "arm64", libc: ["glibc"] },
  "x86_64-apple-darwin": { os: "darwin", cpu: "x64" },
  "aarch64-apple-darwin": { os: "darwin", cpu: "arm64" },
  "x86_64-pc-windows-gnu": { os: "win32", cpu: "x64" },
};
const SDK_ENTRIES = { ".": "index", "./math": "portable-math", "./recorder": "recorder", "./checkpoints": "checkpoints" };

const root = fileURLToPath(new URL("..", import.meta.url));
const { values, positionals } = parseArgs({ options: { out: { type: "string" } }, allowPositionals: true });
const out = resolve(values.out ?? join(root, "dist"));

/** @type {(program: string, ...words: string[]) => string} */
const run = (program, ...words) =>
  execFileSync(program, words, { cwd: root, encoding: "utf8", maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "inherit"] });

/** @type {import("./notices.js").Metadata} */
const metadata = JSON.parse(run("cargo", "metadata", "--format-version=1", "--locked"));
const { version, description } = /** @type {any} */ (metadata.packages.find(({ name }) => name === "samerun"));
const host = run("rustc", "--print", "host-tuple").trim();
const scratch = fs.mkdtempSync(join(tmpdir(), "samerun-package-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

/** @param {Platform} platform */
const packageName = ({ os, cpu }) => `@samerun/${os}-${cpu}`;

/** A folder with the licence and these files of the repository, by their names in it.
 * @type {(name: string, files: Record<string, string>) => string} */
function stage(name, files) {
  const folder = join(scratch, name);
  for (const [to, from] of Object.entries({ LICENSE: "LICENSE", ...files })) {
    fs.cpSync(resolve(root, from), join(folder, to), { recursive: true, dereference: true });
  }
  return folder;
}

/** @type {(folder: string, manifest: object) => void} */
function pack(folder, manifest) {
  fs.writeFileSync(join(folder, "package.json"), `${JSON.stringify({ name: "", version, license: "MIT", ...manifest }, null, 2)}\n`);
  run("npm", "pack", "--silent", "--pack-destination", join(scratch, "out"), folder);
}

/** @type {(triple: string, file: string) => string} */
function build(triple, file) {
  const target = triple === host ? [] : ["--target", triple];
  run("cargo", "build", "--release", "--locked", "--package", "samerun", ...target);
  return join(metadata.target_directory, triple === host ? "" : triple, "release", file);
}

/** @type {(triple: string, given: string | undefined) => void} */
function packageBinary(triple, given) {
  const platform = PLATFORMS[triple];
  const file = platform.os === "win32" ? "samerun.exe" : "samerun";
  const name = `samerun-${version}-${triple}`;
  const folder = stage(name, { [file]: given ? resolve(given) : build(triple, file) });
  fs.chmodSync(join(folder, file), 0o755);
  const tree = run("cargo", "tree", "--locked", "--package=samerun", `--target=${triple}`, "--edges=normal", "--prefix=none");
  fs.writeFileSync(join(folder, "THIRD-PARTY.txt"), notices(root, metadata, tree));
  if (platform.os === "win32") {
    const files = fs.readdirSync(folder).map((own) => [`${name}/${own}`, fs.readFileSync(join(folder, own))]);
    fs.writeFileSync(join(scratch, "out", `${name}.zip`), zipSync(Object.fromEntries(files)));
  } else {
    run("tar", "-czf", join(scratch, "out", `${name}.tar.gz`), "-C", scratch, name);
  }
  const { os, cpu, libc } = platform;
  pack(folder, { name: packageName(platform), description: `The samerun binary for ${triple}`, os: [os], cpu: [cpu], libc, preferUnplugged: true });
}

function packageLauncher() {
  const folder = stage("launcher", { ".": "packaging/npm", docs: "docs", schemas: "schemas" });
  const optionalDependencies = Object.fromEntries(Object.values(PLATFORMS).map((platform) => [packageName(platform), version]));
  pack(folder, { name: "samerun", description, type: "module", bin: { samerun: "samerun.js" }, engines: { node: ">=18" }, optionalDependencies });
}

function packageSdk() {
  const scripts = fs.readdirSync(join(root, "sdk/js")).filter((name) => name.endsWith(".js"));
  const folder = stage("sdk", { ".": "packaging/sdk", ...Object.fromEntries(scripts.map((name) => [name, `sdk/js/${name}`])) });
  const flags = "--allowJs --declaration --emitDeclarationOnly --strict --skipLibCheck --target es2022 --module preserve";
  run("npx", "--no", "--", "tsc", ...flags.split(" "), "--outDir", folder, ...scripts.map((name) => `sdk/js/${name}`));
  const exports = Object.entries(SDK_ENTRIES).map(([path, stem]) => [path, { types: `./${stem}.d.ts`, default: `./${stem}.js` }]);
  pack(folder, {
    name: "@samerun/sdk",
    description: "Portable maths, a recorder and adapter types for games that samerun checks",
    type: "module",
    sideEffects: false,
    types: "index.d.ts",
    exports: Object.fromEntries(exports),
  });
}

/** Nothing reaches the output folder until every package is made. */
function deliver() {
  const made = fs.readdirSync(join(scratch, "out")).map((name) => join(scratch, "out", name));
  const sums = made.map((path) => `${createHash("sha256").update(fs.readFileSync(path)).digest("hex")}  ${basename(path)}\n`);
  fs.writeFileSync(join(scratch, "SHA256SUMS"), sums.join(""));
  fs.mkdirSync(out, { recursive: true });
  for (const path of [...made, join(scratch, "SHA256SUMS")]) {
    const [partial, whole] = [join(out, ".partial"), join(out, basename(path))];
    fs.copyFileSync(path, partial);
    fs.renameSync(partial, whole);
    console.log(whole);
  }
}

const wanted = (positionals.length > 0 ? positionals : [host]).map((word) => word.split(/=(.*)/));
for (const [triple, binary] of wanted) {
  const problem = !Object.hasOwn(PLATFORMS, triple)
    ? `there is no package for ${triple}; choose from ${Object.keys(PLATFORMS).join(", ")}`
    : binary && !fs.existsSync(binary) && `there is no ${binary}`;
  if (problem) {
    console.error(`error: ${problem}`);
    process.exit(2);
  }
}
fs.mkdirSync(join(scratch, "out"));
for (const [triple, binary] of wanted) packageBinary(triple, binary);
packageLauncher();
packageSdk();
deliver();
