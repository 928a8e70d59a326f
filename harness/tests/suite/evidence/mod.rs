//! What other machines wrote down: logs, recordings and traces, and the hooks that go with them.

mod explaining;
mod hooks;
mod logs;
mod recorders;
mod traces;

use std::process::Command;

use serde_json::{Value as Json, json};

use crate::common::{Project, Ran, repository};

const FIELDS: &str = "ticks = 200\nscore = 'score'\ninput = { dx = { min = -1, max = 1 }, act = { type = 'bool', pulse = true } }";
const CHECKSUM: &str = "export const checksum = (game) => [...JSON.stringify(game)].reduce((hash, own) => Math.imul(hash ^ own.charCodeAt(0), 16777619), 1) >>> 0;";
/// It leaves a counter behind, and aims by an approximate function.
const ARCHER: &str = "let arrows = 0;
export const init = ({ seed }) => ({ x: seed % 7, aim: 0, score: 0 });
export function step(game, { dx, act }) {
  game.x += dx;
  if (act) game.aim = Math.atan2(game.x, 3);
  if (act) game.score += 1 + 37 * arrows++ % 1009;
}
export const save = JSON.stringify, load = JSON.parse;";

fn archer() -> Project {
    let project = Project::js(FIELDS, &format!("{ARCHER}\n{CHECKSUM}"));
    project.write("case.json", case().to_string());
    project
}

/// It walks on, and acts at ticks 23 and 44.
fn case() -> Json {
    let tape = json!([
        { "tick": 0, "input": { "dx": 1 } },
        { "tick": 23, "input": { "act": true } },
        { "tick": 44, "input": { "act": true, "dx": -1 } },
    ]);
    json!({ "format": 1, "game": "g", "version": 1, "setup": { "seed": 5 }, "ticks": 60, "tape": tape })
}

/// Has node play `case.json` after `before` has run, and gives `row` of every tenth tick, one a line.
fn played(project: &Project, before: &str, row: &str) -> String {
    project.write("game.mjs", project.read("game.js"));
    let script = format!(
        "import * as rules from './game.mjs';
        const run = {};
        function play(look) {{
          const [game, held] = [rules.init(run.setup), {{ dx: 0 }}];
          for (let tick = 0; tick <= run.ticks; tick++) {{
            if (tick % 10 === 0) look(tick, game);
            rules.step(game, Object.assign(held, {{ act: false }}, run.tape.find((entry) => entry.tick === tick)?.input));
          }}
        }}
        {before};
        play((tick, game) => console.log(JSON.stringify({row})));",
        project.read("case.json")
    );
    node(project, &script)
}

fn checksums(project: &Project, before: &str) -> String {
    played(project, before, "{ tick, checksum: rules.checksum(game) }")
}

fn node(project: &Project, script: &str) -> String {
    project.write("player.mjs", script);
    Ran::of(Command::new("node").arg("player.mjs").current_dir(project.root())).exits(0).stdout
}

#[track_caller]
fn assert_confirms(project: &Project, finding: &Json, text: &str) {
    let line = 1 + project.read("game.js").lines().position(|line| line.contains(text)).unwrap();
    let is_it = |cause: &Json| cause["line"] == line && cause["confirmed"] == true;
    assert!(
        finding["causes"].as_array().unwrap().iter().any(is_it),
        "no line {line} in {finding:#}"
    );
}

#[track_caller]
fn assert_unconfirmed(finding: &Json) {
    let mut causes = finding["causes"].as_array().unwrap().iter();
    assert!(
        finding["evidence"]["confirmed"] == false
            && causes.all(|cause| cause["confirmed"] == false),
        "{finding:#}"
    );
}

/// The game of `fixtures/evidence` in every language. `sources` says which of them the project names.
fn in_every_language(sources: &str) -> Project {
    let fixture = |name: &str| {
        std::fs::read_to_string(repository().join("harness/tests/fixtures/evidence").join(name))
            .unwrap()
    };
    let project = Project::rust("", &fixture("game.rs"));
    ["game.c", "game.js", "game.py"].iter().for_each(|name| project.write(name, fixture(name)));
    declare(&project, sources);
    project
}

fn declare(project: &Project, sources: &str) {
    let rules =
        "ignore = ['marks[*].shown']\nunordered = ['bag']\nconditions = ['rollback', 'playback']";
    project.write("samerun.toml", format!("[game.g]\n{sources}\n{rules}\n{FIELDS}"));
}

/// Compiles `game.c` as a program of this name.
fn compile(project: &Project, name: &str, flags: &[&str]) {
    let mut compiler = Command::new("cc");
    compiler
        .args(["-Wall", "-Wextra", "-Werror", "game.c", "-o", name, "-I"])
        .arg(repository().join("sdk/include"));
    Ran::of(compiler.args(flags).current_dir(project.root())).exits(0);
}

/// Runs the crate's `src/main.rs`, in which `sim` is the game's module.
fn run_rust(project: &Project, main: &str, arguments: &[&str]) -> Ran {
    project.write(
        "sim/src/main.rs",
        format!("#![allow(dead_code)]\n#[path = \"lib.rs\"] mod sim;\n{main}"),
    );
    let mut cargo = Command::new("cargo");
    cargo.args(["run", "--quiet", "--manifest-path", "sim/Cargo.toml", "--"]).args(arguments);
    Ran::of(
        cargo
            .env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/programs"))
            .current_dir(project.root()),
    )
}
