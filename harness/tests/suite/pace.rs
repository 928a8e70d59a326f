//! Where the work goes, and what ends it. `bench/pace.js` measures how long it takes.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value as Json, json};

use crate::common::Project;
use crate::common::walker::{WALK, WALKER, fixture, game, ports};

/// The walker on these engines, with more code in its step.
fn walker_on(engines: &str, declaration: &str, more: &str) -> Project {
    let config = format!("[game.g]\njs = 'game.js'\nengines = [{engines}]\n{declaration}\n{WALK}");
    let code = format!("let runs = 0;\n{}", WALKER.replace("// MORE", more));
    Project::new(&[
        ("samerun.toml", &config),
        ("game.js", &code.replace("=> ({", "=> ({ run: 0 * ++runs,")),
    ])
}

const HEAVY_STEP: &str = "for (let i = 0; i < 3000; i++) game.y = (game.y + i) % 7;";

#[test]
fn a_far_slower_runtime_gets_a_stated_share_and_conditions_go_to_the_fastest() {
    let project = walker_on("'quickjs', 'node'", "", HEAVY_STEP);
    let summary = game(&project, "check --cases 40 --jobs 1");
    let [quickjs, node] = [0, 1].map(|at| &summary["runtimes"][at]);
    assert_eq!(
        (&node["cases"], &node["ticks"], &node["share"]),
        (&json!(40), &summary["ticks"], &Json::Null)
    );
    assert!((1..10).contains(&quickjs["cases"].as_u64().unwrap()), "{quickjs}");
    assert!(
        quickjs["ticks"].as_u64() > Some(0) && quickjs["share"].as_f64() < Some(0.25),
        "{quickjs}"
    );
    let hosts = summary["conditions"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|own| own["runtimes"].as_array().unwrap());
    assert_eq!(Vec::from_iter(hosts), ["node", "node"]);
    let again = game(&project, "check --cases 40 --jobs 3");
    assert_eq!(
        (&again["fingerprint"], &again["runtimes"]),
        (&summary["fingerprint"], &summary["runtimes"])
    );
}

#[test]
fn a_fault_of_the_slower_runtime_alone_is_still_found() {
    let more = format!("{HEAVY_STEP}\nif (jump && typeof WebAssembly === 'undefined') game.x++;");
    let finding =
        walker_on("'quickjs', 'node'", "", &more).run("check --cases 20 --json").only_finding();
    assert_eq!(
        (&finding["kind"], &finding["path"], &finding["changes"]),
        (&json!("mismatch"), &json!("x"), &json!(1))
    );
}

#[test]
fn instances_are_reused_only_where_no_run_changes_the_next() {
    let sound = game(&walker_on("'node'", "", ""), "check --cases 32");
    assert_eq!(sound["warm_cases"], 28, "all but the first two, and one in fifteen");

    let leak = "game.y = runs;";
    let outcome = walker_on("'node'", "", leak).run("check --cases 32 --json").exits(1).json();
    assert_eq!(
        (&outcome["findings"][0]["kind"], &outcome["games"][0]["warm_cases"]),
        (&json!("leak"), &Json::Null)
    );
    // The leak is not reported where it is not asked for, and still keeps instances from being reused.
    assert_eq!(
        game(&walker_on("'node'", "conditions = []", leak), "check --cases 32")["warm_cases"],
        Json::Null
    );
}

#[test]
fn what_only_a_warm_instance_shows_is_a_warning_and_no_finding() {
    let project = walker_on("'node'", "", "if (runs > 6) throw new Error('worn out');");
    project.run("check --cases 40").exits(0).says("passed on fresh ones");
    assert!(project.list("corpus/g/repros").is_empty());
}

#[test]
fn a_search_says_what_ended_it_and_how_to_repeat_it() {
    let project = ports(WALK, "");
    assert_eq!(
        game(&project, "check")["ended"],
        json!({ "by": "cases", "repeat": "--cases 200 --seed 0" })
    );
    assert_eq!(game(&project, "check --time 1s")["ended"], json!({ "by": "time" }));
    let cut_short = game(&project, "check --cases 100000000 --time 1s --seed 4 --no-conditions");
    assert_eq!(cut_short["ended"]["by"], "time");
    let repeated =
        game(&project, &format!("check {}", cut_short["ended"]["repeat"].as_str().unwrap()));
    assert_eq!(
        (&repeated["fingerprint"], &repeated["cases"]),
        (&cut_short["fingerprint"], &cut_short["cases"])
    );
}

#[test]
fn time_that_runs_out_before_any_case_is_no_pass() {
    let endless = "export const init = () => ({}); export function step() { for (;;); }";
    let project = Project::js(&format!("limits = {{ time = '1h' }}\n{WALK}"), endless);
    project.edit("samerun.toml", "quickjs", "node");
    project.run("check --time 1ms").exits(2).says("the time ran out");
}

#[test]
fn a_finding_that_was_left_unfinished_is_improved_in_place() {
    let project = walker_on("'quickjs'", "", "if (game.jumps === 3) throw new Error('boom');");
    let first = project.run("check --no-shrink --fail-fast --json").only_finding();
    let second = project.run("check --cases 1 --json").only_finding();
    assert_eq!(
        (&first["unfinished"], &second["unfinished"], &second["id"]),
        (&json!(true), &Json::Null, &first["id"])
    );
    assert!(first["tick"].as_u64() > Some(3), "{first}");
    assert_eq!((&second["tick"], &second["changes"]), (&json!(3), &json!(3)));
    assert_eq!(project.list("corpus/g/repros").len(), 1);
    project.run(&format!("replay {}", second["repro"].as_str().unwrap())).exits(1).says("boom");
}

#[test]
fn the_time_limit_ends_shrinking_too() {
    let finding = fixture("costly-shrink").run("check --time 3s --json").only_finding();
    assert_eq!((&finding["kind"], &finding["unfinished"]), (&json!("crash"), &json!(true)));
}

#[test]
fn a_finding_is_stored_when_it_is_announced_and_reported_at_a_signal() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let project = fixture("costly-shrink");
        let mut child = project
            .command("check --cases 1000 --json")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.starts_with("found: crash in g")));
        assert_ne!(project.list("corpus/g/repros").len(), 0);
        if signal == libc::SIGINT {
            assert!(
                lines.any(|line| line.contains("] g: ") && line.contains(" of 1,000 cases")),
                "piped progress"
            );
        }
        // SAFETY: the process is this test's own child, and has not been waited for.
        unsafe { libc::kill(child.id() as i32, signal) };
        let output = child.wait_with_output().unwrap();
        let outcome: Json = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), &outcome["games"][0]["ended"]["by"]),
            (Some(1), &json!("interrupt"))
        );
        assert!(project.path(outcome["findings"][0]["repro"].as_str().unwrap()).exists());
        assert!(project.read("reports/junit.xml").contains("boom"));
    }
}

#[test]
fn timings_split_the_time_by_phase_and_runtime() {
    let project = ports(WALK, "");
    assert_eq!(game(&project, "check --cases 8")["timings"], Json::Null);
    let timings = game(&project, "check --cases 8 --timings")["timings"].take();
    let runs = |phase: &str, runtime: &str| {
        let own = timings
            .as_array()
            .unwrap()
            .iter()
            .find(|own| own["phase"] == phase && own["runtime"] == runtime);
        own.and_then(|own| own["runs"].as_u64())
    };
    assert_eq!(
        (runs("comparing", "quickjs:a"), runs("comparing", "quickjs:b")),
        (Some(8), Some(8))
    );
    assert!(runs("conditions", "quickjs:a").is_some() && runs("shrinking", "quickjs:a").is_none());
    assert!(timings.as_array().unwrap().iter().all(|own| own["warm_seconds"] == 0.0));

    let summary = game(&walker_on("'node'", "", ""), "check --cases 8 --timings");
    let mut timings = summary["timings"].as_array().unwrap().iter();
    let comparing = timings.find(|own| own["phase"] == "comparing").unwrap();
    let [warm, all] = ["warm_seconds", "seconds"].map(|key| comparing[key].as_f64().unwrap());
    assert!(0.0 < warm && warm < all, "{comparing}");
}

#[test]
fn a_game_chooses_its_conditions() {
    let clock = "game.y = Date.now() % 1000;";
    let finding = walker_on("'quickjs'", "conditions = ['ambient']", clock)
        .run("check --cases 6 --json")
        .only_finding();
    assert_eq!(finding["kind"], "ambient");
    let summary = game(&walker_on("'quickjs'", "conditions = ['leak']", clock), "check --cases 6");
    let names = summary["conditions"].as_array().unwrap().iter().map(|own| &own["name"]);
    assert_eq!(Vec::from_iter(names), ["repeat", "leak"], "a lone runtime is always repeated");
    walker_on("'quickjs'", "conditions = ['ambiant']", "")
        .run("check")
        .exits(2)
        .says("samerun.toml:4")
        .says("`ambient`");
}
