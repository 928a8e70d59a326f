// A game of bench/games in the scratch project, loaded by plain node.

import path from "node:path";
import { pathToFileURL } from "node:url";

import { readToml } from "./script.js";
import { CONFIG, SCRATCH } from "./suite.js";

/** @typedef {{ ticks: number, js: string[], input: Record<string, any> }} Declared */

/** The unpatched copy and the patched one. A process loads each game once. @param {string} name */
export async function bothSides(name) {
  /** @type {Declared} */
  const declared = readToml(CONFIG).game[name];
  const [server, client] = await Promise.all(declared.js.map((file) => import(pathToFileURL(path.join(SCRATCH, file)).href)));
  return { server, client, declared };
}

/** The values of a field that is not a move, its default first. @param {any} field @returns {unknown[]} */
export function valuesOf(field) {
  if (field === "bool" || field.type === "bool") return [false, true];
  return field.one_of ?? Array.from({ length: field.max - field.min + 1 }, (_, at) => field.min + at).sort((a, b) => Math.abs(a) - Math.abs(b));
}

/** @param {Declared} declared @returns {Record<string, unknown>} */
export const restingInput = ({ input }) => Object.fromEntries(Object.entries(input).map(([name, field]) => [name, field === "move" ? null : valuesOf(field)[0]]));
