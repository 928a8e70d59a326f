//! Reading a log, and saying where it parts from the runtimes.

use serde_json::{Value as Json, json};

use super::{ARCHER, FIELDS, archer, case, checksums, played};
use crate::common::Project;

fn rows(log: &str) -> Vec<Json> {
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_log_agrees_however_it_is_saved() {
    let project = archer();
    let log = checksums(&project, "");
    let table = |header: &str, row: &dyn Fn(&Json, u32) -> String| {
        let lines = rows(&log)
            .into_iter()
            .map(|own| row(&own["tick"], own["checksum"].as_u64().unwrap() as u32) + "\r\n");
        format!("{header}\r\n{}\r\n", lines.collect::<String>())
    };
    let spellings = [
        format!("\u{feff}{}", log.replace('\n', "\r\n\r\n")),
        format!("{:#}", json!(rows(&log))),
        format!("{{\"tick\":10,\"checksum\":1}}\n{}", log.replace("tick", "frame")),
        format!("{log}{{\"tick\":70,\"check"),
        table("\u{feff}tick,checksum", &|tick, own| format!("{tick},{own}")),
        table("Checksum; Tick; note", &|tick, own| format!("0x{own:X}; {tick}; a")),
        table("\"tick\"\t\"checksum\"", &|tick, own| format!("{tick}\t\"{own:08x}\"")),
        table("tick,checksum", &|tick, own| format!("{tick},{}", own as i32)),
    ];
    for text in spellings {
        project.write("log", text);
        project
            .run("replay case.json --against log")
            .exits(0)
            .says("log agrees with quickjs at every checkpoint: 7, up to tick 60");
    }
}

#[test]
fn a_bad_log_is_refused_with_its_place() {
    let project = archer();
    for (text, said) in [
        ("", "expected one JSON object a line"),
        ("time,hash\n1,2", "log:1:1"),
        ("tick,checksum\n0,1\nten,2", "log:3:1"),
        ("tick,checksum\n0,1,2", "the row has 3 cells"),
        ("tick,checksum\n0,1.2E+09", "a spreadsheet has rounded"),
        ("{\"tick\":0,\"checksum\":1}\n{\"checksum\":1}", "`tick` is missing"),
        ("{\"tick\":0,\"checksum\":[]}", "must be a number or text"),
        ("{\"tick\":0,\"checksum\":1}\n{oops}\n", "log:2:2"),
        ("{\"tick\":0,\"crc\":1}", "nothing was compared"),
        ("{\"tick\":61,\"checksum\":1}", "nothing was compared"),
    ] {
        project.write("log", text);
        project.run("replay case.json --against log").exits(2).says(said);
    }
    project.write("log", checksums(&project, ""));
    project.write("game.js", ARCHER);
    project.run("replay case.json --against log").exits(2).says("no `checksum` hook");
}

#[test]
fn states_give_the_fields_and_two_files_take_sides() {
    let project = archer();
    project.write("host.jsonl", checksums(&project, ""));
    project.write(
        "guest.jsonl",
        played(&project, "", "{ tick, state: { x: game.x, score: game.score + (tick > 30) } }"),
    );
    let ran = project
        .run("replay case.json --against host.jsonl --against guest.jsonl --json")
        .says("no state in guest.jsonl has `aim`");
    let finding = ran.only_finding();
    assert_eq!(
        (&finding["kind"], &finding["tick"], &finding["path"]),
        (&json!("mismatch"), &json!(40), &json!("score"))
    );
    assert_eq!(finding["evidence"]["last_agreeing_tick"], 30);
    let groups = json!([{ "runtimes": ["quickjs", "host.jsonl"], "value": "1" }, { "runtimes": ["guest.jsonl"], "value": "2" }]);
    assert_eq!(finding["groups"], groups);
}

#[test]
fn a_log_that_counts_ticks_in_another_way_is_told_so() {
    let project = archer();
    project
        .write("log", played(&project, "", "{ tick: tick + 1, checksum: rules.checksum(game) }"));
    project
        .run("replay case.json --against log")
        .exits(1)
        .says("agrees if its ticks are all one lower");
}

#[test]
fn a_game_that_is_over_keeps_its_last_checksum() {
    let code = "export const init = () => ({ n: 0 }), step = (game) => void game.n++, over = (game) => game.n === 15, checksum = (game) => game.n;";
    let project = Project::js(FIELDS, code);
    project.write("case.json", case().to_string());
    project.write("log", "tick,checksum\n10,10\n20,15\n30,15");
    project.run("replay case.json --against log").exits(0);
    project.write("log", "tick,checksum\n10,10\n20,20");
    project
        .run("replay case.json --against log")
        .exits(1)
        .says("tick 10 is the last that agrees, and tick 20");
}

#[test]
fn evidence_in_a_case_file_is_never_passed_over_in_silence() {
    let (project, mut own) = (archer(), case());
    own["checksums"] = json!([1, 2]);
    project.write("case.json", own.to_string());
    project.run("replay case.json").exits(0).says("`checksums` in case.json is not compared");
    own["checkpoints"] = json!([{ "tick": 10, "checksum": 1 }]);
    project.write("case.json", own.to_string());
    project.run("shrink case.json").exits(1).says("case.json differs from quickjs");
}
