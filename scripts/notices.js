// The licences of what is built into the binary, which must travel with it.

import { readFileSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * @typedef {{ name: string, version: string, source: string | null, license: string | null, manifest_path: string }} Crate
 * @typedef {{ packages: Crate[], target_directory: string }} Metadata
 */

/** A crate that wraps a C library keeps that library's licence one folder down.
 * @type {(folder: string, depth?: number) => string[]} */
function licenceFiles(folder, depth = 1) {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    if (statSync(path).isDirectory()) return depth > 0 ? licenceFiles(path, depth - 1) : [];
    return /^(licen[cs]e|copying|notice)/i.test(name) ? [path] : [];
  });
}

/** `tree` is what `cargo tree` prints for the binary.
 * @type {(root: string, metadata: Metadata, tree: string) => string} */
export function notices(root, { packages }, tree) {
  const used = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  const crates = packages.filter(({ name, version, source }) => source && used.has(`${name} v${version}`));
  /** @type {Map<string, string[]>} */
  const usersOf = new Map();
  for (const { name, manifest_path } of crates) {
    for (const path of licenceFiles(dirname(manifest_path))) {
      const text = readFileSync(path, "utf8").trim();
      usersOf.set(text, [...(usersOf.get(text) ?? []), name]);
    }
  }
  const sections = [
    `samerun has these crates in it.\n\n${crates.map(({ name, version, license }) => `${name} ${version}: ${license}`).join("\n")}`,
    readFileSync(join(root, "harness/crates/runtime/js/vendor/LICENSES.txt"), "utf8").trim(),
    ...Array.from(usersOf, ([text, names]) => `${names.join(", ")}\n\n${text}`),
  ];
  return `${sections.join(`\n\n${"=".repeat(80)}\n`)}\n`;
}
