// Reads the little TOML that samerun.toml and the fault.toml files use: one value a line.

import { readFileSync } from "node:fs";

const TOKEN = /"(?:[^"\\]|\\.)*"|'([^']*)'|([\w-]+)\s*=|#.*/g;

/** @param {string} file @returns {Record<string, any>} */
export function readToml(file) {
  /** @type {Record<string, any>} */
  const root = {};
  let table = root;
  for (const [index, line] of readFileSync(file, "utf8").split("\n").entries()) {
    const header = /^\s*\[([\w.-]+)\]/.exec(line);
    if (header) {
      table = header[1].split(".").reduce((outer, key) => (outer[key] ??= {}), root);
      continue;
    }
    const json = line.replace(TOKEN, (token, literal, key) => {
      if (key) return `"${key}":`;
      if (literal !== undefined) return JSON.stringify(literal);
      return token.startsWith("#") ? "" : token;
    });
    try {
      Object.assign(table, JSON.parse(`{${json}}`));
    } catch {
      throw new Error(`${file}:${index + 1}: expected \`key = value\` on one line`);
    }
  }
  return root;
}
