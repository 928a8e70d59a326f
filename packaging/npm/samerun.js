#!/usr/bin/env node
// Starts the binary in the package that npm chose for this platform.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const COULD_NOT_RUN = 2;
const require = createRequire(import.meta.url);
const isWindows = process.platform === "win32";

/** @type {(message: string) => never} */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(COULD_NOT_RUN);
}

function findBinary() {
  const name = `@samerun/${process.platform}-${process.arch}`;
  if (!Object.hasOwn(require("./package.json").optionalDependencies, name)) {
    fail(`samerun has no binary for ${process.platform} on ${process.arch}; build it from source with cargo`);
  }
  try {
    return require.resolve(`${name}/samerun${isWindows ? ".exe" : ""}`);
  } catch {
    const needs = process.platform === "linux" ? ", on a Linux with glibc" : "";
    return fail(`${name} is not installed; install samerun again without --omit=optional${needs}`);
  }
}

const binary = findBinary();
// The commands that samerun prints then start with npx.
const env = process.env.npm_execpath ? { ...process.env, SAMERUN_FROM_NPM: "1" } : process.env;
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit", env });

// samerun stores its findings before it stops, so this must outlast it. Windows itself tells it of Ctrl-C.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) {
  process.on(signal, () => isWindows || child.kill(signal));
}
child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`));
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
