//! `release`, `gate` and `corpus`, on small games whose rules the tests change.

mod archive;
mod corpus;
mod durability;
mod rules;
mod shape;
mod shards;
mod unexercised;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::common::{Project, Ran};
use serde_json::{Value as Json, json};

const DECLARATION: &str = r#"ticks = 60
score = "score"
setup = { seed = "u32" }
input = { hit = { type = "bool", pulse = true }, lane = { min = 0, max = 3 } }"#;

/// A boss takes a few hits, and comes back when it falls.
const BOSS: &str = "const BOSS_HEALTH = 100;
export function init({ seed }) {
  return { tick: 0, lane: 0, power: 20 + (seed % 30), boss: { health: 0 }, score: 0 };
}
export function step(game, { hit, lane }) {
  game.tick += 1;
  game.lane = lane;
  if (game.tick % 10 === 3 && game.boss.health <= 0) game.boss.health = BOSS_HEALTH;
  if (hit && game.boss.health > 0) {
    game.score += Math.min(game.power, game.boss.health);
    game.boss.health -= game.power;
  }
}
";

/// Few cases are enough for so small a game.
const QUICK: &str = "--cases 12 --no-conditions";
const FIRST_RELEASE: &str = "corpus/g/releases/1";

fn boss() -> Project {
    Project::js(DECLARATION, BOSS)
}

fn released(project: Project) -> Project {
    quick(&project, "release").exits(0);
    project
}

fn quick(project: &Project, command: &str) -> Ran {
    project.run(&format!("{command} {QUICK}"))
}

fn weaken_boss(project: &Project) {
    project.edit("game.js", "BOSS_HEALTH = 100", "BOSS_HEALTH = 97");
}

fn bump(project: &Project) {
    project.edit("samerun.toml", "ticks = 60", "ticks = 60\nversion = 2");
}

/// A run of the boss game that hits at these ticks.
fn run_hitting(seed: u32, ticks: &[u32]) -> Json {
    let tape: Vec<Json> =
        ticks.iter().map(|tick| json!({ "tick": tick, "input": { "hit": true } })).collect();
    json!({ "format": 1, "game": "g", "setup": { "seed": seed }, "ticks": 12, "tape": tape })
}

/// One run a line, each with another seed.
fn many_runs(count: u32) -> String {
    (0..count).map(|seed| format!("{}\n", run_hitting(seed, &[4, 5, 6]))).collect()
}

fn replay_count(project: &Project) -> u64 {
    let listed = project.run("corpus list --json").exits(0).json();
    listed["games"][0]["releases"][0]["replays"].as_u64().unwrap()
}

/// Every file under a folder, by its path from there.
fn contents(project: &Project, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for name in project.list(folder) {
        let path = format!("{folder}/{name}");
        if project.path(&path).is_dir() {
            let inner = contents(project, &path).into_iter();
            files.extend(inner.map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        } else {
            files.insert(name, fs::read(project.path(&path)).unwrap());
        }
    }
    files
}

/// The same project in another folder, without its caches.
fn clone_of(project: &Project) -> Project {
    let files = contents(project, ".").into_iter();
    let clone = Project::new(&[]);
    for (name, bytes) in files.filter(|(name, _)| !Path::new(name).starts_with(".samerun")) {
        clone.write(&name, bytes);
    }
    clone
}
