//! `check`, `fuzz`, `replay` and `shrink`, from the first case to the stored repro.

use crate::common::Project;
use crate::common::walker::{WALK, WALKER, fixture, game, ports};
use serde_json::{Value as Json, json};

#[test]
fn a_mismatch_is_minimized_stored_and_kept_as_a_regression_test() {
    let project = ports(WALK, "if (jump && game.jumps === 3) game.y = 1;");
    let finding = project.run("check --cases 40 --json").only_finding();
    assert_eq!((&finding["kind"], &finding["path"]), (&json!("mismatch"), &json!("y")));
    assert_eq!((&finding["tick"], &finding["changes"]), (&json!(3), &json!(3)));
    let groups = json!([
        { "runtimes": ["quickjs:a"], "value": "0" },
        { "runtimes": ["quickjs:b"], "value": "1" },
    ]);
    assert_eq!(finding["groups"], groups);
    assert!(finding["hits"].as_u64() > Some(1), "the search goes on after a finding");

    let repro = finding["repro"].as_str().unwrap();
    project.run(&format!("replay {repro}")).exits(1).says("mismatch in g at tick 3: y");
    // One idle case could not find it again, so the stored repro must.
    let again = project.run("check --cases 1 --seed 9 --json").only_finding();
    assert_eq!(again["repro"], finding["repro"]);
    assert_eq!(project.list("corpus/g/repros").len(), 1);

    project.write("b.js", WALKER);
    assert_eq!(game(&project, "check --cases 4")["fixed"], 1);
    assert_eq!(project.list("corpus/g/repros").len(), 1);
}

#[test]
fn two_faults_give_two_repros_unless_the_search_is_told_to_stop() {
    let more = "if (move === 3 && jump) game.y = 1;\nif (game.x < -20) game.jumps = 0.5;";
    let count = |flags: &str| {
        let project = ports(WALK, more);
        let outcome = project.run(&format!("check --json {flags}")).exits(1).json();
        let findings = outcome["findings"].as_array().unwrap().len();
        assert_eq!(project.list("corpus/g/repros").len(), findings);
        findings
    };
    assert_eq!((count("--cases 80"), count("--fail-fast")), (2, 1));
}

#[test]
fn a_finding_can_be_left_as_it_was_met() {
    let project = ports(WALK, "if (jump && game.jumps === 3) game.y = 1;");
    let finding = project.run("check --fail-fast --no-shrink --json").only_finding();
    assert!(finding["tick"].as_u64() > Some(3) && finding["causes"] == json!([]), "{finding}");
    project.run(&format!("replay {}", finding["repro"].as_str().unwrap())).exits(1);
}

#[test]
fn a_difference_that_heals_passes_only_where_the_last_state_alone_counts() {
    let more = "game.y = jump && move === 2 && game.jumps === 1 ? 1 : 0;";
    let case = r#"{ "format": 1, "game": "g", "setup": { "seed": 0 }, "ticks": 9,
        "tape": [{ "tick": 2, "input": { "jump": true, "move": 2 } }] }"#;
    for (compare, status) in [("every-tick", 1), ("final", 0)] {
        let project = ports(&format!("compare = \"{compare}\"\n{WALK}"), more);
        project.write("case.json", case);
        project.run("replay case.json").exits(status);
    }
}

#[test]
fn a_case_from_elsewhere_is_shrunk_and_its_states_can_be_printed() {
    let project = ports(WALK, "if (move === -3 && jump) game.y = 7;");
    let entry = |tick: i64| json!({ "tick": tick, "input": { "move": tick % 7 - 3, "jump": tick % 5 == 1 } });
    let tape: Vec<Json> = (0..60).map(entry).collect();
    let case =
        json!({ "format": 1, "game": "g", "setup": { "seed": 77 }, "ticks": 70, "tape": tape });
    project.write("case.json", case.to_string());
    project
        .run("replay case.json --at 22")
        .exits(1)
        .says("state at tick 22 on quickjs:b")
        .says("\"y\": 7");
    project.run("replay case.json --at 71").exits(2).says("past the end");
    assert!(project.list("corpus/g/repros").is_empty());

    let finding = project.run("shrink case.json --json").only_finding();
    let stored: Json =
        serde_json::from_str(&project.read(finding["repro"].as_str().unwrap())).unwrap();
    assert_eq!(stored["setup"], json!({ "seed": 0 }));
    assert_eq!(stored["tape"], json!([{ "tick": 0, "input": { "move": -3, "jump": true } }]));
}

#[test]
fn the_cases_follow_the_seed_and_not_the_number_of_workers() {
    let project = ports(WALK, "");
    let cases = |flags: &str| {
        let game = game(&project, &format!("check --cases 40 {flags}"));
        assert!(game["explored_ticks"].as_u64() > Some(0));
        (game["fingerprint"].clone(), game["ticks"].clone())
    };
    let first = cases("--jobs 1");
    project.run("fuzz --cases 20").exits(0);
    assert_eq!(first, cases("--jobs 5"));
    assert_ne!(first.0, cases("--jobs 1 --seed 1").0);
}

#[test]
fn shards_share_out_the_cases() {
    let project = ports(WALK, "");
    let shards = ["1/3", "2/3", "3/3"]
        .map(|shard| game(&project, &format!("check --cases 20 --shard {shard}")));
    assert_eq!(shards.each_ref().map(|game| game["cases"].as_u64().unwrap()), [7, 7, 6]);
    assert_ne!(shards[0]["fingerprint"], shards[1]["fingerprint"]);
}

#[test]
fn guided_search_climbs_a_ladder_that_random_play_falls_off() {
    let project = fixture("long-ladder");
    project.run("check --runtime quickjs --strategy random").exits(0);
    let finding = project.run("check --runtime quickjs --json").only_finding();
    assert_eq!((&finding["path"], &finding["changes"]), (&json!("debt"), &json!(20)));
}

#[test]
fn fuzz_resumes_what_it_learned_and_names_the_lines_that_it_missed() {
    let code = "export const init = () => ({ rung: 0, fell: false });
export function step(game, { grip }) {
  if (grip === 0) return;
  if (grip !== 1 + (Math.imul(game.rung + 1, 0x9e3779b1) >>> 30)) game.fell = true;
  else if (++game.rung === 15) {
    game.top = true;
  }
  if (game.rung < 0) {
    game.never = true;
  }
}
export const over = (game) => game.fell || game.rung === 15;";
    let project = Project::js("[game.g.input]\ngrip = { min = 0, max = 4, pulse = true }", code);
    let missed =
        |flags: &str| game(&project, &format!("fuzz --seed 1 {flags}"))["unreached"].clone();
    let lines = |lines: &[u32]| json!([{ "file": "game.js", "lines": lines }]);
    assert_eq!(missed("--cases 16 --strategy random"), lines(&[6, 9]));
    assert_eq!(missed("--cases 200"), lines(&[9]));
    assert!(!project.list("corpus/g/learned").is_empty());
    assert_eq!(missed("--cases 4"), lines(&[9]));
}

#[test]
fn a_run_that_compared_nothing_does_not_pass() {
    ports(WALK, "").run("check --cases 0").exits(2).says("nothing was compared");
    let still =
        Project::js(WALK, "export const init = () => ({ x: 1 }); export function step() {}");
    still.run("check --cases 5").exits(2).says("every state of g was the same");
    ports(WALK, "").run("check --runtime wasm").exits(2).says("nothing can be compared");
}

#[test]
fn a_lone_runtime_is_compared_with_itself() {
    Project::js(WALK, WALKER).run("check --cases 5").exits(0).says("a repeat of itself");
}

#[test]
fn a_time_limit_alone_lifts_the_case_count() {
    let project = ports(WALK, "if (game.jumps === 2) game.y = 1;");
    project.run("check --time 1h --fail-fast").exits(1);
    assert_eq!(game(&ports(WALK, ""), "check --time 1h --cases 6")["cases"], 6);
}
