//! What a pass is worth: surroundings that are a player's, and doubts about the adapter.

mod adapter;
mod cases;
mod differential;
mod surroundings;
mod wasm;

use serde_json::{Value as Json, json};

use crate::common::Project;

const CHECK: &str = "check --json --cases 8";
const PUSH: &str = "ticks = 12\ninput.push = 'bool'";

/// The states that `g` has after some idle ticks, each with the runtimes that have it.
fn states(project: &Project, ticks: u32, runtimes: &str) -> Json {
    let case =
        json!({ "format": 1, "game": "g", "setup": { "seed": 1 }, "ticks": ticks, "tape": [] });
    project.write("case.json", case.to_string());
    let ran = project.run(&format!("replay case.json --json --at {ticks} --runtime {runtimes}"));
    assert!(ran.status < 2, "{}", ran.stderr);
    ran.json()["games"][0]["states"].take()
}

fn all_engines() -> String {
    format!("quickjs,{}", crate::common::engines::engines().join(","))
}

/// The kind and subject of each warning of a run that passes.
#[track_caller]
fn warnings(project: &Project) -> Vec<String> {
    let game = project.run(CHECK).exits(0).json()["games"][0].take();
    let brief = |own: &Json| {
        format!("{} {}", own["kind"].as_str().unwrap(), own["subject"].as_str().unwrap())
    };
    game["warnings"].as_array().into_iter().flatten().map(brief).collect()
}
