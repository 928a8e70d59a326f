//! Each limit of docs/limits.md: what is at it passes, and what is past it is refused in little memory.

use std::process::Command;

use crate::common::{Project, Ran};

const COUNTER: &str = "export const init = () => ({ t: 0 });
export function step(game) { game.t++; }
export const over = (game) => game.t === 2;";
const MIB: usize = 1 << 20;

/// Runs the binary with at most this much data, and too little processor time to do the work.
fn capped(project: &Project, mib: usize, arguments: &str) -> Ran {
    let script =
        format!("ulimit -d {} && ulimit -t 60 && exec \"$0\" {arguments} --jobs 1", mib << 10);
    let mut command = Command::new("sh");
    Ran::of(
        command.args(["-c", &script, env!("CARGO_BIN_EXE_samerun")]).current_dir(project.root()),
    )
}

#[track_caller]
fn refuses(project: &Project, arguments: &str, words: &str) {
    let ran = capped(project, 512, arguments).exits(2).says(words);
    assert!(ran.stderr.len() < 4000, "the refusal quotes too much");
}

fn with_case(setup: &str, ticks: &str, tape: &str) -> Project {
    let project = Project::js("setup = { name = \"text\" }", COUNTER);
    project.write(
        "case.json",
        format!(r#"{{"format":1,"game":"g","setup":{{{setup}}},"ticks":{ticks},"tape":[{tape}]}}"#),
    );
    project
}

#[test]
fn a_configuration_past_a_limit_is_refused() {
    let fields = |count| {
        (0..count).fold("[game.g.input]".into(), |all, n| format!("{all}\nf{n} = \"bool\""))
    };
    let at_the_limits: String = fields(256);
    let project =
        Project::js(&format!("ticks = 100_000_000\nplayers = 64\n{at_the_limits}"), COUNTER);
    project.write(
        "case.json",
        r#"{"format":1,"game":"g","setup":{"seed":1},"ticks":100000000,"tape":[]}"#,
    );
    capped(&project, 512, "replay case.json").exits(0);
    for (declaration, words) in [
        ("ticks = 100_000_001".into(), "from 1 to 100000000"),
        ("players = 65".into(), "from 1 to 64"),
        (fields(257), "limit of 256 fields"),
        ("#".repeat(MIB), "limit of 1 MiB"),
        (format!("{} = 1", "k".repeat(MIB / 2)), "unknown key"),
        (format!("input.a = {}", "[".repeat(100_000)), "samerun.toml:4:"),
    ] {
        refuses(&Project::js(&declaration, COUNTER), "check", words);
    }
}

#[test]
fn a_case_past_a_limit_is_refused() {
    let name = |bytes| format!("\"name\":\"{}\"", "x".repeat(bytes));
    let tape = |entries| {
        (0..entries)
            .map(|tick| format!(r#"{{"tick":{tick},"input":{{}}}}"#))
            .collect::<Vec<_>>()
            .join(",")
    };
    let at_the_limits = with_case(&name(64 << 10), "1000000", &tape(1_000_000));
    capped(&at_the_limits, 512, "replay case.json").exits(0);
    let refused = |project, words| refuses(&project, "replay case.json", words);
    refused(with_case(&name(0), "100000001", ""), "from 0 to 100000000");
    refused(with_case(&name(0), "2000000", &tape(1_000_001)), "limit of 1000000 entries");
    refused(with_case(&name((64 << 10) + 1), "1", ""), "at most 65536 bytes");
    refused(with_case(&name(64 * MIB), "1", ""), "limit of 64 MiB");
}

#[test]
fn a_huge_value_where_a_small_one_belongs_is_not_read() {
    let refused = |project, words| refuses(&project, "replay case.json", words);
    let zeros = format!("[{}0]", "0,".repeat(8 * MIB));
    refused(with_case("\"name\":\"\"", &zeros, ""), "`ticks` must be an integer");
    refused(with_case(&format!("\"name\":{zeros}"), "1", ""), "not a list");
    refused(with_case(&format!("\"{}\":1", "k".repeat(16 * MIB)), "1", ""), "did you mean `name`?");
    refused(with_case("", "1", &"[".repeat(MIB)), "case.json:1:");
}

#[test]
fn a_source_or_an_outcome_past_a_limit_is_refused() {
    let project =
        Project::js("", &format!("{COUNTER}\n{}0{};", "[".repeat(5001), "]".repeat(5001)));
    refuses(&project, "check", "limit of 5000 levels");
    let grow = |name: &str, mib: usize| {
        std::fs::File::create(project.path(name)).unwrap().set_len((mib * MIB + 1) as u64).unwrap();
    };
    grow("game.js", 64);
    refuses(&project, "check", "limit of 64 MiB");
    grow("outcome.json", 256);
    capped(&project, 1024, "report outcome.json").exits(2).says("limit of 256 MiB");
}

#[test]
fn a_state_past_a_limit_is_refused() {
    let holding = |value: &str| {
        let state = format!("export const state = (game) => ({{ t: game.t, held: {value} }});");
        Project::js("", &format!("{COUNTER}\n{state}"))
    };
    let nested =
        |depth| holding(&format!("Array({depth} - 1).fill().reduce((inner) => [inner], 0)"));
    let check = "check --cases 1 --no-conditions --strategy random";
    capped(&nested(256), 1024, check).exits(0);
    capped(&nested(257), 1024, check).exits(2).says("limit of 256");
    let text = |mib| holding(&format!("Array({mib}).fill('x'.repeat(1 << 20))"));
    capped(&text(63), 1024, check).exits(0);
    capped(&text(64), 1024, check).exits(2).says("64 MiB");
    capped(&text(100_000), 1024, check).exits(2).says("64 MiB");
}
