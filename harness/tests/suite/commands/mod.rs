//! Nested fields, legal moves and bots.

mod bots;
mod moves;
mod nested;

use serde_json::{Value as Json, json};

use crate::common::engines::wants;
use crate::common::{Project, repository};

const CHECK: &str = "check --json --cases 12 --deny-warnings";
const RUST_GAME: &str = include_str!("../../fixtures/inputs/game.rs");
/// Both drivers: samerun's own, and the one inside an engine.
const DRIVERS: [&str; 2] = ["quickjs", "node"];

fn fixture(declaration: &str) -> Project {
    let project = Project::copy_of("harness/tests/fixtures/inputs");
    project.edit("samerun.toml", "ticks = 30", &format!("ticks = 30\n{declaration}"));
    project
}

/// The fixture as a client with an edit, beside the fixture as it is.
fn with_slip(old: &str, new: &str) -> Project {
    let project = fixture("");
    project.write("client.js", project.read("game.js"));
    project.edit("client.js", old, new);
    project.edit("samerun.toml", "\"game.js\"", "['game.js', 'client.js']");
    project
}

fn case(tape: Json) -> String {
    json!({ "format": 1, "game": "g", "version": 1, "setup": { "deck": [1] }, "ticks": 3, "tape": tape })
        .to_string()
}

/// The tape of the first case, which the bot plays throughout, up to a planted crash.
fn bots_repro(project: &Project, runtime: &str) -> Json {
    let found = project.run(&format!("check --json --cases 1 --no-shrink --runtime {runtime}"));
    found.only_finding()["case"]["tape"].take()
}

fn assert_is_bots(tape: &Json) {
    let entries = tape.as_array().unwrap();
    assert!(entries.len() > 10);
    for entry in entries {
        assert_eq!(entry["input"]["orders"][0]["id"], u64::MAX.to_string(), "{entry}");
    }
}

#[test]
fn c_and_the_line_protocol_take_what_javascript_does() {
    let python =
        if wants("python") { ", python = ['python3', 'samerun.py', 'game.py']" } else { "" };
    let project = fixture(&format!(
        "c = 'game.c'\nengines = ['quickjs', 'node']\n\
         build = 'cc -DSAMERUN_PROGRAM -I\"$SAMERUN_INCLUDE\" game.c -o program'\n\
         command = {{ program = ['./program']{python} }}"
    ));
    project.write(
        "samerun.py",
        std::fs::read(repository().join("examples/python/samerun.py")).unwrap(),
    );
    let mut runtimes = vec!["native", "program"];
    runtimes.extend(wants("clang").then_some(["wasm", "wasm@node"]).into_iter().flatten());
    runtimes.extend(wants("python").then_some("python"));
    let all = format!("--runtime quickjs,node,{}", runtimes.join(","));
    assert_eq!(
        project.run(&format!("{CHECK} {all}")).exits(0).runtimes().len(),
        2 + runtimes.len()
    );

    project.edit(
        "game.c",
        "        turn++;",
        "        if (++turn == 20) samerun_fail(\"twenty\");",
    );
    project.edit(
        "game.py",
        "game[\"turn\"] += 1",
        "game[\"turn\"] += 1; assert game[\"turn\"] < 20",
    );
    for runtime in runtimes {
        assert_is_bots(&bots_repro(&project, runtime));
        std::fs::remove_dir_all(project.path("corpus")).unwrap();
    }
}

#[test]
#[ignore = "slow: builds a Rust game three times"]
fn derived_fields_mean_what_the_same_declaration_does() {
    let declaration = "js = 'game.js'\nticks = 30\nplayers = 2\nscore = 'total'\nsetup = 'derived'\ninput = 'derived'";
    let project = Project::rust(declaration, RUST_GAME);
    project.write("game.js", include_str!("../../fixtures/inputs/game.js"));
    project.run(&format!("{CHECK} --runtime native,wasm,quickjs,wasm@node")).exits(0);
    project.run("release --cases 4").exits(0);

    // A server that has the release needs no compiler.
    project.write(
        "run.json",
        case(json!([{ "tick": 1, "player": 1, "input": { "aim": [true, 2] } }])),
    );
    project.run_without_tools("verify run.json").exits(0).says("verified");

    let derived = project.read("samerun.toml");
    let written = include_str!("../../fixtures/inputs/samerun.toml");
    project.write("samerun.toml", written.replace("ticks =", "rust = 'sim'\nticks ="));
    project.run("gate --cases 4").exits(0);
    project.edit("samerun.toml", "min = -5", "min = -4");
    project.run("gate --cases 4").exits(1).says("input `orders` was");

    project.write("samerun.toml", derived.replace("players = 2", ""));
    project.run(CHECK).exits(2).says("needs `players`");
    project.write("samerun.toml", derived);
    project.edit("sim/src/lib.rs", "#[derive(Deserialize, Input)]\npub struct Setup {\n    #[input(min = 1, max = 4, item(max = 9))]", "#[derive(Deserialize)]\npub struct Setup {");
    project.run(CHECK).exits(2).says("`setup` of g is \"derived\", but its type lacks");
}

#[test]
fn a_release_replays_moves_and_a_lost_move_is_drift() {
    let project = fixture("");
    project.run("release --cases 4").exits(0);
    project.edit("game.js", "const mix", "// A comment.\nconst mix");
    project.run("gate --cases 4").exits(0);
    project.edit("game.js", "[3, 2, 1]", "(game.turn < 2 ? [3, 2, 1] : [3, 1])");
    project.run("gate --cases 4").exits(1).says("drift").says("$moves");
}

#[test]
fn the_library_makes_cases_with_legal_moves() {
    use proptest::strategy::{Strategy, ValueTree};

    let open = |project: &Project| samerun::testing::Harness::open(project.root(), "g").unwrap();
    let (sound, slipped) = (
        fixture(""),
        with_slip("if (play) game.turn++", "if (play) game.turn += play.take > 1 ? 1 : 3"),
    );
    let (sound, slipped) = (open(&sound), open(&slipped));
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let bytes: Vec<u8> = (0..600u32).map(|at| (at * 37 % 251) as u8).collect();
    sound.assert_same(&sound.arbitrary_case(&mut arbitrary::Unstructured::new(&bytes)).unwrap());
    let mut caught = 0;
    for _ in 0..30 {
        let case = sound.cases().new_tree(&mut runner).unwrap().current();
        sound.assert_same(&case);
        let check = std::panic::AssertUnwindSafe(|| slipped.assert_same(&case));
        caught += u32::from(std::panic::catch_unwind(check).is_err());
    }
    assert!(caught > 0);
}
