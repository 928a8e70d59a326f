//! `trace` and `compare`, and the traces that a game's own program writes.

use std::process::Command;

use serde_json::json;

use super::{archer, assert_confirms, compile, in_every_language, run_rust};
use crate::common::{Project, Ran, repository};

#[test]
fn traces_are_compared_down_to_the_field_with_no_project_and_then_explained() {
    let project = archer();
    project.edit("game.js", "Math.atan2(game.x, 3)", "[0, 1, 2, 3].sort(() => -1)[0]");
    project.run("trace --cases 3 -o one.jsonl").exits(0).says("3 cases and 600 ticks on quickjs");
    project.run("trace --cases 3 -o same.jsonl -j 1").exits(0);
    project.run("trace --cases 3 -o other.jsonl --runtime node").exits(0);

    let elsewhere = Project::new(&[]);
    for name in ["one.jsonl", "same.jsonl", "other.jsonl"] {
        elsewhere.write(name, project.read(name).replace('\n', "\r\n"));
    }
    elsewhere.run("compare one.jsonl same.jsonl").exits(0).says("3 cases and 600 ticks");
    let finding = elsewhere.run("compare one.jsonl other.jsonl same.jsonl --json").only_finding();
    assert_eq!(
        (&finding["path"], &finding["groups"][1]["runtimes"]),
        (&json!("aim"), &json!(["other.jsonl"]))
    );

    project.write("case.json", elsewhere.read(finding["repro"].as_str().unwrap()));
    let explained = project.run("replay case.json --against other.jsonl --json").only_finding();
    assert_eq!(explained["tick"], finding["tick"]);
    assert_confirms(&project, &explained, "sort");
}

#[test]
fn a_trace_that_is_short_of_anything_is_an_error() {
    let project = archer();
    project.run("trace --cases 2 -o one.jsonl").exits(0);
    project.run("trace --cases 1 -o fewer.jsonl").exits(0);
    let whole = project.read("one.jsonl");
    project.write("cut.jsonl", &whole[..whole.len() / 2]);
    project.write("newer.jsonl", whole.replacen("\"format\":1", "\"format\":2", 1));
    for (other, said) in [
        ("fewer.jsonl", "fewer.jsonl lacks a case that one.jsonl has: generated case 2"),
        ("cut.jsonl", "is cut short"),
        ("newer.jsonl", "a newer samerun may read it"),
        ("case.json", "this is not a trace"),
        ("./one.jsonl", "is given twice"),
    ] {
        project.run(&format!("compare one.jsonl {other}")).exits(2).says(said);
    }
    project.run("trace --cases 0").exits(2).says("played no tick");
}

#[test]
fn programs_in_c_and_rust_write_the_lines_that_samerun_does() {
    let project = in_every_language("js = 'game.js'\nengines = ['quickjs']");
    project.run("trace --cases 3 -o samerun.jsonl").exits(0);
    let trace_in_c = || {
        compile(
            &project,
            "program",
            &["-DSAMERUN_PROGRAM", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
        );
        Ran::of(
            Command::new(project.path("program"))
                .args(["trace", "samerun.jsonl", "c.jsonl"])
                .current_dir(project.root()),
        )
        .exits(0);
    };
    trace_in_c();
    run_rust(
        &project,
        "samerun_sdk::program!(\"g\" => sim::Game);",
        &["trace", "samerun.jsonl", "rust.jsonl"],
    )
    .exits(0);
    project.run("compare samerun.jsonl c.jsonl rust.jsonl").exits(0).says("3 cases and 600 ticks");

    project.edit("game.c", "world.x / 3.0", "world.x / 3.0f");
    trace_in_c();
    let finding = project.run("compare samerun.jsonl c.jsonl rust.jsonl --json").only_finding();
    let paths: Vec<_> =
        finding["fields"].as_array().unwrap().iter().map(|field| &field["path"]).collect();
    assert_eq!(paths, ["marks[*].x"]);
}

#[test]
fn a_trace_of_format_1_agrees_with_one_of_today() {
    let project = in_every_language("js = 'game.js'\nengines = ['quickjs']");
    let stored =
        std::fs::read_to_string(repository().join("harness/tests/fixtures/formats/trace-1.jsonl"))
            .unwrap();
    project.write("stored.jsonl", stored);
    project.write("corpus/g/replays/walk.json", super::case().to_string());
    project.run("trace --cases 0").exits(0);
    project.run("compare stored.jsonl trace.jsonl").exits(0).says("1 case and 60 ticks");
}
