//! How far play got, and `must_reach`.

use serde_json::{Value as Json, json};

use crate::common::Project;
use crate::common::walker::game;

const DECLARATION: &str =
    "ticks = 60\nscore = 'rung'\ninput = { grip = { min = 0, max = 4, pulse = true } }";
/// Random play falls within a few rungs. Nothing gets past the top.
const LADDER: &str = "export const init = () => ({ rung: 0, fell: false });
export function step(game, { grip }) {
  if (grip === 0) return;
  if (grip !== 1 + (Math.imul(game.rung + 1, 0x9e3779b1) >>> 30)) game.fell = true;
  else game.rung++;
  if (game.rung > 12) {
    fly(game);
  }
}
function fly(game) {
  game.rung *= 2;
  game.fell = false;
}
export const over = (game) => game.fell || game.rung === 12;";

fn ladder(must_reach: &str) -> Project {
    Project::js(&format!("must_reach = [{must_reach}]\n{DECLARATION}"), LADDER)
}

#[test]
fn check_release_and_gate_say_how_far_play_got() {
    let project = ladder("");
    for (command, engine) in
        [("check", "quickjs"), ("check", "node"), ("release", "quickjs"), ("gate", "quickjs")]
    {
        let reach = game(&project, &format!("{command} --runtime {engine}"))["reach"].take();
        assert_eq!(
            (&reach["best_score"], &reach["longest_run"]),
            (&json!(12.0), &json!(60)),
            "{command}"
        );
        assert_eq!(reach["lines"], json!({ "reached": 8, "total": 11 }), "{command} on {engine}");
        assert_eq!(
            reach["never_entered"],
            json!([{ "name": "fly", "file": "game.js", "line": 10, "lines": 3 }])
        );
    }
    let shallow = game(&project, "check --cases 5 --strategy random")["reach"].take();
    assert!(shallow["best_score"].as_f64() < Some(5.0), "{shallow}");
}

#[test]
fn packages_are_no_part_of_the_games_own_lines() {
    let project = ladder("");
    project.write("node_modules/unused/index.js", "export function idle() {\n  return 1;\n}\n");
    project.edit(
        "game.js",
        "export const init",
        "import './node_modules/unused/index.js'; export const init",
    );
    let reach = game(&project, "check --cases 20")["reach"].take();
    assert_eq!(
        (&reach["lines"]["total"], reach["never_entered"].as_array().unwrap().len()),
        (&json!(11), 1)
    );
}

#[test]
fn a_target_that_no_compared_case_met_is_status_2() {
    let project = ladder("'rung >= 12', 'fell == true'");
    project.run("check").exits(0).says("rung >= 12: met");
    let ran =
        project.run("check --strategy random --json").exits(2).says("reached `rung >= 12`, which");
    assert_eq!(
        ran.json()["games"][0]["reach"]["must_reach"],
        json!([{ "target": "rung >= 12", "met": false }, { "target": "fell == true", "met": true }])
    );

    let project = ladder("'rung > 12'");
    project.run("release --cases 20").exits(2).says("`rung > 12`").says("is not released");
    assert!(project.list("corpus/g/releases").is_empty());
}

#[test]
fn a_misspelt_path_is_told_from_a_state_that_is_out_of_reach() {
    for target in ["rang >= 1", "fell == 1"] {
        let ran = ladder(&format!("'{target}'")).run("check --cases 2 --json").exits(2);
        assert_eq!(
            ran.says("check its spelling").json()["games"][0]["reach"]["must_reach"][0]["absent"],
            true
        );
    }
    let project = ladder("'rung > 12'");
    let ran = project.run("check --cases 2").exits(2).says("search for longer");
    assert!(!ran.stderr.contains("`score`"), "{}", ran.stderr);
    project.edit("samerun.toml", "score = 'rung'", "score = 'Rung'");
    project
        .run("check --cases 2")
        .says("names `Rung`, and no state that was read had a number there");
}

#[test]
fn a_target_counts_if_any_state_of_a_run_meets_it() {
    let code = "export const init = () => ({ t: 0 }); export function step(game) { game.t++; }";
    Project::js(&format!("must_reach = ['t == 7']\n{DECLARATION}"), code)
        .run("check --cases 4")
        .exits(0);
}

#[test]
fn the_search_aims_for_a_target() {
    // Each digit is one of many that can be pushed, and only the target says which matters.
    let code = "export const init = () => ({ dials: Object.fromEntries([...'abcdefghijklmnop'].map((name) => [name, 0])) });
    export function step({ dials }, { dial, key }) {
      const name = 'abcdefghijklmnop'[dial];
      if (key > 0) dials[name] = key === 1 + (Math.imul(dials[name] + 1, 0x9e3779b1) >>> 30) ? dials[name] + 1 : 0;
      if (dials.k >= 30) throw new Error('opened');
    }";
    let declaration = "ticks = 200\ninput = { dial = { min = 0, max = 15 }, key = { min = 0, max = 4, pulse = true } }";
    // Any one seed may be lucky or unlucky.
    let seeds_that_open = |target: &str| {
        let opens = |seed: &u32| {
            let check =
                format!("check --cases 250 --no-conditions --no-shrink --fail-fast --seed {seed}");
            Project::js(&format!("{target}\n{declaration}"), code)
                .run(&check)
                .stdout
                .contains("opened")
        };
        (0..3).filter(opens).count()
    };
    let (aimed, unaimed) = (seeds_that_open("must_reach = ['dials.k >= 30']"), seeds_that_open(""));
    assert!(aimed > unaimed, "{aimed} against {unaimed}");
}

#[test]
fn shards_meet_their_targets_together() {
    for (target, status) in [("rung >= 1", 0), ("rung > 12", 2)] {
        let project = ladder(&format!("'{target}'"));
        let shards = ["1/2", "2/2"]
            .map(|shard| game(&project, &format!("check --cases 40 --shard {shard}")));
        let joined: Json = project.run("report --json").exits(status).json();
        let best = |game: &Json| game["reach"]["best_score"].as_f64().unwrap();
        assert_eq!(best(&joined["games"][0]), best(&shards[0]).max(best(&shards[1])));
        assert_eq!(joined["games"][0]["runtimes"][0]["cases"], 40);
    }
}

#[test]
fn a_malformed_target_is_refused_at_its_line() {
    ladder("'rung = 4'").run("check").exits(2).says("samerun.toml:4").says("one of ==");
}
