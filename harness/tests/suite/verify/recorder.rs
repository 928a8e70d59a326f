//! What `sdk/js/recorder.js` writes is what the verifier reads.

use std::process::Command;

use serde_json::json;

use crate::common::{Project, Ran, repository};

/// Every input of every tick goes into its score.
const MIXER: &str = "export const init = (setup) => ({ score: 0, setup });
export function step(game, input) {
  const words = [input].flat().flatMap((own) => Object.keys(own).sort().map((name) => typeof own[name] + own[name]));
  for (const letter of words.join()) game.score = (Math.imul(game.score, 31) + letter.codePointAt(0)) | 0;
}";

/// Has node play the project's games, and verifies what it recorded.
fn record_and_verify(project: &Project, scenario: &str) -> Ran {
    let config: toml::Table = project.read("samerun.toml").parse().unwrap();
    let mut node = Command::new("node");
    node.arg(repository().join("harness/tests/suite/verify/recorder.js"))
        .current_dir(project.root());
    let recorded = Ran::of(node.args([scenario, &json!(config["game"]).to_string()])).exits(0);
    project.write("receipts.jsonl", recorded.stdout);
    project.run("verify receipts.jsonl --json").exits(0)
}

#[test]
fn random_play_verifies_in_every_spelling_for_every_kind_of_field() {
    let config = "[game.keys]
        js = 'game.mjs'
        players = 3
        input.fire = 'bool'
        input.jump = { type = 'bool', pulse = true, default = true }
        input.dir = { min = -1, max = 63, default = -1 }
        input.gear = { min = 2, max = 5 }
        input.tool = { one_of = ['axe', 7, true], pulse = true }
        input.aim = 'i32'

        [game.wide]
        js = 'game.mjs'
        setup = { seed = 'u64', day = 'date' }
        input.stick = { min = -1.5, max = 1.5 }
        input.code = 'u64'
        input.say = { type = 'text', pulse = true }
        input.when = 'date'
        input.count = { type = 'u32', min = 4 }";
    let project = Project::new(&[("samerun.toml", config), ("game.mjs", MIXER)]);
    let ran = record_and_verify(&project, "random");
    assert_eq!(ran.column("claimed_score"), ran.column("score"));
    ran.says("keys version 1: 30 receipts").says("wide version 1: 20 receipts");
}

#[test]
fn a_solution_of_stars_becomes_placements_that_solve_the_board() {
    let mut config: toml::Table =
        std::fs::read_to_string(repository().join("samerun.toml")).unwrap().parse().unwrap();
    let mut stars = config["game"]["stars"].as_table().unwrap().clone();
    stars.remove("rust");
    stars["js"] = repository().join("sim/js/stars.js").to_str().unwrap().into();
    config["game"] = toml::Table::from_iter([("stars".to_string(), stars.into())]).into();
    let project = Project::new(&[("samerun.toml", &config.to_string())]);
    // A 9×9 board is worth 648. With no hint it gains 50, a hint costs 162, and a second costs 1.
    let scores = json!([648 + 50 - 42, 648 - 162 - 100]);
    assert_eq!(record_and_verify(&project, "stars").column("score"), scores);
}
