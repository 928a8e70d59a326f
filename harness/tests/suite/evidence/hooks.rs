//! `checksum`, `restore`, snapshots, `record` and `import`, in every language and on every kind of runtime.

use serde_json::json;

use super::{FIELDS, assert_confirms, compile, declare, in_every_language, run_rust};
use crate::common::engines::wants;
use crate::common::{Project, repository};

/// Seed 5, and three ticks of walking on, the last with `act`.
const REPLAY: [u8; 10] = [5, 0, 0, 0, 2, 0, 2, 0, 2, 1];

/// `fix` mends the game's rollback.
fn holds_to_the_contract(project: &Project, runtime: &str, fix: impl FnOnce()) {
    let checksum = 0x9e37_79b9_7f4a_7c15u64.wrapping_mul(8 + 1000 * 3);
    project.write("run.bin", REPLAY);
    project.write("log.csv", format!("tick,checksum\n3,{checksum:x}"));
    project
        .run(&format!("replay run.bin --import --against log.csv --runtime {runtime}"))
        .exits(0)
        .says("at every checkpoint: 1");
    project.write("run.bin", [5]);
    project
        .run(&format!("replay run.bin --import --runtime {runtime}"))
        .exits(2)
        .says("it has no seed");

    let check = format!("check --cases 4 --strategy random --json --runtime {runtime}");
    let finding = project.run(&check).only_finding();
    assert_eq!(
        (&finding["condition"], &finding["path"]),
        (&json!("rollback"), &json!("score")),
        "{runtime}"
    );
    fix();
    let conditions = project.run(&check).exits(0).json()["games"][0]["conditions"].take();
    for name in ["rollback", "playback"] {
        assert!(
            conditions
                .as_array()
                .unwrap()
                .iter()
                .any(|own| own["name"] == name && own["runs"] != 0),
            "{runtime}: {conditions}"
        );
    }
}

#[test]
fn in_javascript() {
    for engine in ["quickjs", "node"] {
        let project = in_every_language("js = 'game.js'");
        holds_to_the_contract(&project, engine, || {
            let finding =
                project.run(&format!("check --cases 1 --json --runtime {engine}")).only_finding();
            assert_confirms(&project, &finding, "inputs.push");
            project.edit("game.js", "FIXED = false", "FIXED = true");
        });
    }
}

#[test]
fn in_rust() {
    let project = in_every_language("rust = 'sim'");
    let set = |from, to| project.edit("sim/src/lib.rs", from, to);
    for runtime in ["native", "wasm", "wasm@node"] {
        holds_to_the_contract(&project, runtime, || set("bool = false", "bool = true"));
        set("bool = true", "bool = false");
    }
}

#[test]
fn in_c_as_a_library_and_as_a_program() {
    let project = in_every_language("c = 'game.c'");
    holds_to_the_contract(&project, "native", || {
        declare(&project, "c = { files = ['game.c'], flags = ['-DFIXED'] }")
    });
    let project = in_every_language("command.c = ['./program']");
    compile(&project, "program", &["-DSAMERUN_PROGRAM"]);
    holds_to_the_contract(&project, "c", || {
        compile(&project, "program", &["-DSAMERUN_PROGRAM", "-DFIXED"])
    });
}

#[test]
fn in_python() {
    if wants("python") {
        let server = repository().join("examples/python/samerun.py");
        let project = in_every_language(&format!(
            "command.python = ['python3', '-B', {server:?}, 'game.py']"
        ));
        holds_to_the_contract(&project, "python", || {
            project.edit("game.py", "FIXED = False", "FIXED = True")
        });
    }
}

#[test]
fn a_rust_program_answers_them() {
    let project = in_every_language("rust = 'sim'");
    project.write(
        "requests",
        "hello {\"game\":\"g\"}\ninit {\"seed\":0}\nchecksum\nrecord\nimport \"050000000201\"\n",
    );
    let main = "mod served { samerun_sdk::program!(\"g\" => crate::sim::Game); pub fn serve() { main().unwrap() } }
        fn main() {
            let mut own = std::process::Command::new(std::env::current_exe().unwrap());
            if std::env::args().len() > 1 { served::serve() } else { own.arg(\"serve\").stdin(std::fs::File::open(\"requests\").unwrap()).status().unwrap(); }
        }";
    let replies = run_rust(&project, main, &[])
        .exits(0)
        .says(r#""hooks":["checksum","restore","record","import"]"#);
    replies
        .says("ok 0\n@samerun ok \"00000000\"\n")
        .says(r#"ok {"setup":{"seed":5},"inputs":[{"dx":1,"act":true}]}"#);
}

#[test]
fn helpers_of_an_older_game_are_not_taken_for_hooks() {
    let code = "export const init = () => ({ score: 0 }), step = (game) => void game.score++, save = JSON.stringify, load = JSON.parse;
        export const restore = (name) => { throw new Error(name); }, record = () => { throw new Error(); }, checksum = 7;";
    Project::js(FIELDS, code).run("check --cases 4").exits(0).says("the game has no `import`");
}

#[test]
fn a_recorder_that_rounds_is_found_and_the_input_is_named() {
    let project = Project::copy_of("harness/tests/fixtures/cases/lossy-recorder");
    let finding = project.run("check --cases 40 --json").only_finding();
    assert_eq!((&finding["condition"], &finding["path"]), (&json!("playback"), &json!("score")));
    assert_eq!(finding["causes"][0]["class"], "lost-in-recording");
    assert!(finding["causes"].to_string().contains("`phase` at tick"), "{finding:#}");

    project.edit("game.js", "Math.round(ms));", "[g.tick, input.phase]);");
    project.edit("game.js", "hits.map((ms) => (ms * 60) / 1000)", "hits.map(([, phase]) => phase)");
    project.edit("game.js", "ticks.map((tick, at)", "hits.map(([tick], at)");
    project.edit("game.js", "frames[at] - tick", "frames[at]");
    project.edit(
        "game.js",
        "export const record",
        "export const state = ({ score }) => score;\nexport const record",
    );
    project.run("check --cases 40").exits(0).says("leak, playback");
}

#[test]
fn a_recording_that_later_play_spoils_is_no_flaky_game() {
    let code = "export const init = () => ({ score: 0, inputs: [] }), state = (game) => game.score;
        export const step = (game, input) => void (game.score += input.act, game.inputs.push(input));
        export const record = (game) => JSON.stringify(game.inputs.slice(-30));
        const read = (raw) => ({ setup: { seed: 0 }, inputs: JSON.parse(raw) });
        export { read as import };";
    let project = Project::js(FIELDS, code);
    let finding = project.run("check --cases 10 --json").only_finding();
    assert_eq!((&finding["kind"], &finding["case"]["ticks"]), (&json!("restore"), &json!(31)));
    project.run(&format!("replay {}", finding["repro"].as_str().unwrap())).exits(1);
}

#[test]
fn own_replays_are_verified_shrunk_and_archived() {
    let project = Project::copy_of("harness/tests/fixtures/cases/lossy-recorder");
    project.edit("samerun.toml", "ticks = 200", "ticks = 200\nconditions = []");
    project.write("honest.rpl", "\u{feff}{\"hits\": [250, 530], \"score\": 400}");
    project.write("cheat.rpl", r#"{"hits": [250], "score": 400}"#);
    project.write("broken.rpl", "hits");
    let verified = project.run("verify --import honest.rpl cheat.rpl broken.rpl").exits(1);
    verified
        .says("honest.rpl:1: verified")
        .says("cheat.rpl:1: rejected")
        .says("broken.rpl:1: invalid: `import` fails at game.js:");
    project.run("shrink honest.rpl --import").exits(0).says("nothing to shrink");
    project.run("release --cases 2").exits(0);
    project
        .run("release --import --add honest.rpl cheat.rpl")
        .exits(1)
        .says("added 1 replay (0 already there, 1 left out)");
    project.edit("game.js", "act: true", "fire: true");
    project
        .run("replay honest.rpl --import")
        .exits(2)
        .says("at tick 15, `fire` is not a declared input field");
}
