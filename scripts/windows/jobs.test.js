// The main jobs of samerun.exe under wine. scripts/check-windows.sh sets it up.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const { LINUX_SAMERUN, WINDOWS_SAMERUN, WINDOWS_TOOLS } = process.env;
const repository = fileURLToPath(new URL("../..", import.meta.url));
const scratch = fs.mkdtempSync(join(tmpdir(), "samerun-windows-"));
after(() => fs.rmSync(scratch, { recursive: true, maxRetries: 5 }));

class Project {
  constructor(template) {
    this.folder = fs.mkdtempSync(join(scratch, "Zoë's game "));
    if (template) this.run(0, `init --template ${template}`);
  }

  read(name) {
    return fs.readFileSync(join(this.folder, name), "utf8");
  }

  /** With the line ends that an editor on Windows gives. */
  write(name, text) {
    fs.mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    fs.writeFileSync(join(this.folder, name), text.replace(/\r?\n/g, "\r\n"));
  }

  edit(name, old, replacement) {
    assert.ok(this.read(name).includes(old), old);
    this.write(name, this.read(name).replace(old, replacement));
  }

  start(words, status) {
    const env = { ...process.env, SAMERUN_FIND_TARGETS: "0" };
    const ran = spawnSync(words[0], words.slice(1), { cwd: this.folder, env, encoding: "utf8", timeout: 300_000 });
    assert.equal(ran.status, status, ran.stdout + ran.stderr);
    return ran.stdout;
  }

  run(status, command) {
    return this.start(["wine", WINDOWS_SAMERUN, ...command.split(" ")], status);
  }

  onLinux(status, command) {
    return this.start([LINUX_SAMERUN, ...command.split(" ")], status);
  }

  /** Gives the runtimes that compared something. */
  passes(command) {
    const [game] = JSON.parse(this.run(0, `${command} --json`)).games;
    return game.runtimes.filter(({ ticks }) => ticks > 0).map(({ name }) => name);
  }

  finds(command) {
    return JSON.parse(this.run(1, `${command} --json`)).findings[0];
  }
}

const SCORING = "game.score += 1;";
const placeOf = ({ causes: [{ file, line }] }) => `${file}:${line}`;

test("a sound script passes on QuickJS and node", () => {
  assert.deepEqual(new Project("js").passes("check"), ["quickjs", "node"]);
});

test("a fault in a script is found at its line, and its repro plays on both systems", () => {
  const project = new Project("js");
  project.write("src/luck.js", "export const luck = () =>\n  Math.random();\n");
  project.edit("game.js", SCORING, "game.score += luck();");
  project.write("game.js", `import { luck } from "./src/luck.js";\n${project.read("game.js")}`);
  const finding = project.finds("check --cases 30");
  assert.deepEqual([finding.kind, placeOf(finding)], ["ambient", "src/luck.js:2"]);
  assert.match(finding.repro, /^corpus\/coins\/repros\/[^\\]+$/);
  assert.match(project.read("reports/report.html"), /Math\.random\(\);/);
  project.run(1, `replay ${finding.repro.replaceAll("/", "\\")}`);
  project.onLinux(1, `replay ${finding.repro}`);
  assert.equal(JSON.parse(project.run(1, "lint --json")).hazards[0].file, "src/luck.js");
});

test("a script that hangs in node is given up", () => {
  const project = new Project("js");
  project.edit("game.js", SCORING, "for (;;);");
  project.edit("samerun.toml", "version = 1", 'limits = { time = "300ms" }\nversion = 1');
  assert.equal(project.finds("check --runtime node --fail-fast --no-shrink --no-conditions --strategy random").kind, "hang");
});

test("TypeScript and a package are bundled, after a build command", () => {
  const project = new Project();
  fs.cpSync(join(WINDOWS_TOOLS, "node_modules"), join(project.folder, "node_modules"), { recursive: true });
  project.write("node_modules/dice/index.js", "exports.roll = () => Math.random();\n");
  project.write("src/rules draft.ts", 'import { roll } from "dice";\nexport const init = () => ({ x: 0 });\nexport function step(game: { x: number }) {\n  game.x += roll();\n}\n');
  project.write("samerun.toml", `[game.dice]\nbuild = 'copy "src\\rules draft.ts" src\\rules.ts'\njs = "src/rules.ts"\nticks = 20\n`);
  const finding = project.finds("check --cases 10");
  assert.equal(placeOf(finding), "node_modules/dice/index.js:1");
  assert.deepEqual(finding.causes[0].caller, { file: "src/rules.ts", line: 4 });
});

test("a page is set up and passes", () => {
  const project = new Project();
  const copied = (path) => !/samerun|corpus|reports/.test(path.slice(repository.length));
  fs.cpSync(join(repository, "examples/catch"), project.folder, { recursive: true, filter: copied });
  assert.equal(JSON.parse(project.run(0, "init --json")).found.kind, "page");
  assert.deepEqual(project.passes("check --cases 5"), ["quickjs", "node"]);
});

/** The C template. There is no clang here that runs on Windows, so Linux's builds the module. */
function compiledProject() {
  const project = new Project("c");
  const flags = ["--target=wasm32-wasi", "-O2", "-mexec-model=reactor", `-I${repository}/sdk/include`];
  execFileSync("clang", [...flags, "game.c", "-o", "game.wasm"], { cwd: project.folder });
  project.edit("samerun.toml", 'c = "game.c"', 'c = "*.c"\nwasm = "game.wasm"\nlimits = { time = "500ms", memory_mib = 64 }');
  return project;
}

test("a sound C game passes as a DLL, in wasmtime and in node, whatever it prints", () => {
  const project = compiledProject();
  project.edit("game.c", "#include <samerun.h>", "#include <samerun.h>\n#include <stdio.h>");
  project.edit("game.c", SCORING, `${SCORING} puts("a coin"); fflush(stdout);`);
  assert.deepEqual(project.passes("check --runtime native,wasm,wasm@node"), ["native", "wasm", "wasm@node"]);
});

test("a DLL that differs from its wasm module is a mismatch", () => {
  const project = compiledProject();
  project.edit("game.c", SCORING, "game.score += 2;");
  const finding = project.finds("check --fail-fast");
  assert.deepEqual([finding.kind, finding.path], ["mismatch", "score"]);
});

for (const [what, code, kind, message] of [
  ["a null pointer", "*(volatile int *)0 = 1;", "crash", /access violation/],
  ["a failed assertion", "assert(game.score < 0);", "crash", /game\.score < 0/],
  ["endless recursion", "game.score += deep(0);", "crash", /stack/],
  ["endless allocation", "for (;;) memset(kept = malloc(1 << 20), 1, 1 << 20);", "crash", /memory/],
  ["an endless loop", "for (volatile int i = 0;;) i++;", "hang", /limits\.time/],
  ["a static that outlives a run", "static int coins; game.score += ++coins;", "leak", /./],
]) {
  test(`${what} in a DLL is a ${kind}`, () => {
    const project = compiledProject();
    const helpers = "void *volatile kept;\nstatic int deep(volatile int n) { return n < 0 ? 0 : deep(n + 1) / (n | 1); }";
    project.edit("game.c", "#include <samerun.h>", `#include <samerun.h>\n#include <assert.h>\n#include <stdlib.h>\n#include <string.h>\n${helpers}`);
    project.edit("game.c", SCORING, code);
    project.edit("samerun.toml", "version = 1", 'conditions = ["leak"]\nversion = 1');
    const finding = project.finds("check --runtime native --fail-fast --no-shrink --strategy random");
    assert.equal(finding.kind, kind);
    assert.match(finding.message, message);
  });
}

test("a DLL from Rust agrees with the same crate as wasm", () => {
  const project = new Project("rust");
  for (const target of ["x86_64-pc-windows-gnu", "wasm32-unknown-unknown"]) {
    const words = ["rustc", "--quiet", "--release", "--lib", "--crate-type=cdylib", `--target=${target}`, "--target-dir=out"];
    execFileSync("cargo", words, { cwd: project.folder });
  }
  const builds = 'native = "out/x86_64-pc-windows-gnu/release/coins.dll"\nwasm = "out/wasm32-unknown-unknown/release/coins.wasm"';
  project.edit("samerun.toml", 'rust = "."', builds);
  assert.deepEqual(project.passes("check --cases 50"), ["native", "wasm"]);
});

test("a release from either system gates on the other, and catches a change of rules", () => {
  const project = new Project("js");
  project.run(0, "release --cases 20");
  project.onLinux(0, "gate --cases 20");
  project.edit("game.js", SCORING, "game.score += 2;");
  assert.equal(project.finds("gate --cases 20").kind, "drift");
  project.edit("samerun.toml", "version = 1", "version = 2");
  project.onLinux(0, "release --cases 20");
  project.run(0, "gate --cases 20");
});

test("receipts are verified, and the referee serves a board", async () => {
  const project = new Project("js");
  const receipt = { format: 1, game: "coins", version: 1, setup: { seed: 1 }, ticks: 1, tape: [] };
  project.write("receipts.jsonl", [0, 9].map((claimed_score) => `${JSON.stringify({ ...receipt, claimed_score })}\n`).join(""));
  const verdicts = project.run(1, "verify receipts.jsonl --json").trim().split("\n");
  assert.deepEqual(verdicts.map((line) => JSON.parse(line).verdict), ["verified", "rejected"]);

  const referee = spawn("wine", [WINDOWS_SAMERUN, "serve", "--port", "0"], { cwd: project.folder, stdio: ["ignore", "ignore", "pipe"] });
  try {
    let address;
    for await (const line of createInterface({ input: referee.stderr })) {
      if ((address = line.match(/127\.0\.0\.1:\d+/)?.[0])) break;
    }
    referee.stderr.resume();
    assert.equal((await fetch(`http://${address}/health`)).status, 200);
    assert.equal((await fetch(`http://${address}/v1/games/coins/boards/main`)).status, 200);
  } finally {
    referee.kill("SIGKILL");
  }
});

test("workers end when samerun is killed", async () => {
  const project = compiledProject();
  project.edit("game.c", SCORING, "for (volatile int i = 0;;) i++;");
  project.edit("samerun.toml", '"500ms"', '"1h"');
  const workers = () => spawnSync("pgrep", ["-f", `__worker.*${project.folder.slice(-6)}`]).status === 0;
  const until = async (isMet) => {
    for (let tries = 0; !isMet(); tries++) {
      assert.ok(tries < 600);
      await sleep(100);
    }
  };
  const search = spawn("wine", [WINDOWS_SAMERUN, "fuzz", "--runtime", "native"], { cwd: project.folder, stdio: "ignore" });
  await until(workers);
  await sleep(2000);
  search.kill("SIGKILL");
  await until(() => !workers());
});

test("the npm packages start it from Windows's node", () => {
  const [project, dist] = [new Project(), join(scratch, "dist")];
  execFileSync("node", [join(repository, "scripts/package.js"), "--out", dist, `x86_64-pc-windows-gnu=${WINDOWS_SAMERUN}`]);
  const tarballs = fs.readdirSync(dist).filter((name) => name.endsWith(".tgz")).map((name) => join(dist, name));
  project.write("package.json", "{}");
  project.start(["npm", "install", "--offline", "--no-audit", "--force", ...tarballs], 0);
  // Under wine, node cannot write to a pipe of Linux's, so cmd gives it a file.
  const launch = (words, status) => project.start(["wine", "cmd", "/c", `node node_modules/samerun/samerun.js ${words} >printed 2>&1 <nul`], status);
  launch("init --template js", 0);
  launch("check --cases 20", 0);
  assert.equal(JSON.parse(project.read("reports/report.json")).verdict, "pass");
  launch("check no-such-game", 2);
});
