// What the scripts in this folder share: TOML, averages, durations, their pages and the exit status.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { parse } from "smol-toml";

/** @param {string} file @returns {Record<string, any>} */
export function readToml(file) {
  try {
    return parse(fs.readFileSync(file, "utf8"));
  } catch (error) {
    throw new Error(`${file}: ${error instanceof Error ? error.message : error}`, { cause: error });
  }
}

/** NaN for no numbers. @param {number[]} numbers */
export function median(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @param {number[]} numbers */
export function geometricMean(numbers) {
  return Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);
}

/** @param {string} flag @param {string} text such as `20s` or `2m` */
export function seconds(flag, text) {
  const match = /^([1-9]\d*)([sm])$/.exec(text);
  if (!match) throw new Error(`${flag} must be whole seconds or minutes, such as 20s or 2m, not ${text}`);
  return Number(match[1]) * (match[2] === "m" ? 60 : 1);
}

/** @param {string} flag @param {string} text @param {number} least */
export function wholeNumber(flag, text, least) {
  if (!/^\d+$/.test(text) || Number(text) < least) {
    throw new Error(`${flag} must be a whole number from ${least}, not ${text}`);
  }
  return Number(text);
}

/** Exits as samerun does: with what `main` returns, or with 2 if it could not do its job.
 * @param {() => number | Promise<number>} main */
export async function runScript(main) {
  try {
    process.exitCode = await main();
  } catch (error) {
    console.error(`error: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 2;
  }
}

/** Prints lines, and keeps them for a page in reports/. */
export class Page {
  /** @param {string} name of the file, without `.md` @param {string} title */
  constructor(name, title) {
    this.file = fileURLToPath(new URL(`../reports/${name}.md`, import.meta.url));
    /** @type {string[]} */
    this.lines = [];
    const command = ["node", `bench/${path.basename(process.argv[1])}`, ...process.argv.slice(2)].join(" ");
    this.say(`# ${title}`, "", `\`${command}\` on ${os.availableParallelism()} cores of ${os.cpus()[0].model}.`, "");
  }

  /** @param {string[]} lines */
  say(...lines) {
    this.lines.push(...lines);
    console.log(lines.join("\n"));
  }

  /** @param {string[]} cells */
  row(cells) {
    this.say(`| ${cells.join(" | ")} |`);
  }

  /** @param {string[]} headings */
  table(headings) {
    this.row(headings);
    this.row(headings.map(() => "---"));
  }

  save() {
    fs.mkdirSync(path.dirname(this.file), { recursive: true });
    fs.writeFileSync(`${this.file}.part`, `${this.lines.join("\n")}\n`);
    fs.renameSync(`${this.file}.part`, this.file);
  }
}
