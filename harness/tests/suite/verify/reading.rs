//! Files, streams, and receipts that are malformed.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value as Json, json};

use crate::common::Ran;
use crate::verify::{FIXTURE, claiming, project, receipt, unclaimed, verify};

#[test]
fn receipts_of_format_1_are_read_in_every_spelling_from_files_and_stdin() {
    let project = project();
    project.write("a.jsonl", FIXTURE);
    project.write("b.jsonl", format!("\u{feff}\r\n{}", FIXTURE.replace('\n', "\r\n\r\n")));
    let stdin = || File::open(project.path("a.jsonl")).unwrap();
    let ran = Ran::of(project.command("verify --json b.jsonl -").stdin(stdin())).exits(0);
    assert_eq!(ran.column("score"), json!([120; 6].to_vec()));
    assert_eq!(ran.column("line"), json!([2, 4, 6, 1, 2, 3]));
    assert_eq!(ran.column("run_id")[1], "run-17");
    Ran::of(project.command("verify").stdin(stdin())).exits(0).says("3 receipts: 3 verified");
}

#[test]
fn a_verdict_comes_before_the_input_ends() {
    let project = project();
    let mut command = project.command("verify --json");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for (score, verdict) in [(120, "verified"), (1, "rejected")] {
        writeln!(child.stdin.as_mut().unwrap(), "{}", claiming(score)).unwrap();
        assert!(lines.next().unwrap().unwrap().contains(verdict));
    }
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn ctrl_c_ends_the_wait_for_input() {
    let project = project();
    let mut command = project.command("verify");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut input = child.stdin.take().unwrap();
    writeln!(input, "{}", claiming(120)).unwrap();
    lines.next().unwrap().unwrap();
    // SAFETY: `kill` touches no memory, and the id is that of a child not yet waited for.
    assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0);
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert_eq!(lines.next().unwrap().unwrap(), "g version 1: 1 receipt: 1 verified");
}

#[test]
fn a_receipt_may_be_laid_out_in_any_way() {
    let project = project();
    for line in FIXTURE.lines() {
        let pretty = format!("{:#}", serde_json::from_str::<Json>(line).unwrap());
        let layouts = [
            pretty.replace("  ", ""),
            pretty.replace("  ", "\t").replace('\n', "\r\n\r\n"),
            line.replace(",\"", ",\n\"").replace(":[", ":\n["),
            pretty,
        ];
        for text in layouts {
            project.write("one.json", &text);
            let ran = project.run("verify one.json --json");
            assert_eq!(ran.column("verdict"), json!(["verified"]), "{text}");
        }
    }
}

#[test]
fn one_bad_line_stops_no_other() {
    let project = project();
    let good = claiming(120).to_string().into_bytes();
    let (deep, long) = (format!("{{\"tape\":{}", "[".repeat(100_000)), "x".repeat(3 << 20));
    let bad: [&[u8]; 8] = [
        &good[..40],
        b"{",
        b"nonsense",
        b"\xff\xfe\0",
        b"[",
        b"null",
        deep.as_bytes(),
        long.as_bytes(),
    ];
    project.write("mixed.jsonl", bad.map(|bad| [bad, b"\n", &good, b"\n"].concat()).concat());
    let ran = project.run("verify mixed.jsonl --json").exits(1);
    assert_eq!(ran.column("verdict"), json!(["invalid", "verified"].repeat(bad.len())));
    ran.says("unreadable: 8 receipts").says("larger than the limit of 2097152 bytes");
}

#[test]
fn verdicts_keep_their_order_on_many_threads() {
    let project = project();
    let ticks: Vec<u32> = (0..200).map(|n| if n % 7 == 0 { 3000 } else { n }).collect();
    let run = |ticks| receipt(json!({ "ticks": ticks, "tape": [], "claimed_score": 0 }));
    verify(&project, &ticks.iter().map(run).collect::<Vec<_>>()).exits(0);
    assert_eq!(project.run("verify receipts.jsonl --json --jobs 6").column("ticks"), json!(ticks));
}

#[test]
fn nothing_to_verify_is_no_pass() {
    let project = project();
    project.write("empty.jsonl", "\n\n");
    project.run("verify empty.jsonl").exits(2).says("nothing was verified");
    project.run("verify absent.jsonl").exits(2).says("absent.jsonl");
    project.write("good.jsonl", FIXTURE);
    project.run("verify good.jsonl . good.jsonl").exits(2).says("3 receipts").says("directory");
}

#[test]
fn an_invalid_receipt_has_its_reason() {
    let entries = |count: u32| (0..count).map(|tick| json!([tick, null, 1])).collect::<Json>();
    let mistakes = [
        (json!({ "format": 2 }), "not format 2"),
        (json!({ "game": "h" }), "no game `h`"),
        (json!({ "version": null }), "`version` is missing"),
        (json!({ "setup": {} }), "`seed` is missing"),
        (json!({ "setup": { "seed": 1, "lives": 9 } }), "`lives` is not a declared setup field"),
        (json!({ "ticks": 10001 }), "`ticks` must be an integer from 0 to 10000"),
        (json!({ "ticks": 7000, "tape": entries(6001) }), "entry 6001: past the limit of 6000"),
        (json!({ "ticks": 7000, "tape": "10x7000" }), "past the limit of 6000"),
        (json!({ "tape": [[5, 1, 0], [4, 2, 0]] }), "entry 2: tick 4 follows tick 5"),
        (json!({ "tape": [[5, 1, 0], [5, 2, 0]] }), "a second entry for tick 5"),
        (json!({ "tape": [[10, 1, 0]] }), "tick 10 must be below `ticks`"),
        (json!({ "tape": [[0.5, 1, 0]] }), "`tick` must be an integer"),
        (json!({ "tape": [[0, 10, 0]] }), "`speed` must be"),
        (json!({ "tape": [[0, 1]] }), "a tuple must be [tick, speed, boost]"),
        (json!({ "tape": [{ "tick": 0, "input": { "sped": 1 } }] }), "`speed`"),
        (json!({ "tape": [{ "tick": 0, "player": 1, "input": {} }] }), "`player` must be"),
        (json!({ "tape": [vec![0; 1000]] }), "entry 1: a tuple has more items"),
        (json!({ "tape": [[0, 1, 0], 5] }), "entry 2: expected an entry, not `5`"),
        (json!({ "tape": [{ "tick": 0 }] }), "entry 1: `input` is missing"),
        (json!({ "tape": {} }), "`tape`: expected a list of entries"),
        (json!({ "game": 5 }), "`game`: expected quoted text"),
        (json!({ "run_id": [1] }), "`run_id` must be text or a number"),
        (json!({ "tape": "3x9" }), "the runs last 9 ticks"),
        (json!({ "tape": "3x4294967295" }), "goes past `ticks`"),
        (json!({ "tape": "20x10" }), "keys that the game does not declare"),
        (json!({ "claimed_score": "lots" }), "`claimed_score` must be a number"),
        (json!({ "claimedScore": 5 }), "did you mean `claimed_score`?"),
        (json!({ "transcript_sha256": "00" }), "not the hash of the tape"),
    ];
    let project = project();
    let receipts = mistakes.clone().map(|(members, _)| receipt(members));
    let judgements = verify(&project, &receipts).exits(1).judgements();
    assert_eq!(judgements.len(), mistakes.len());
    for (judgement, (_, expected)) in judgements.iter().zip(mistakes) {
        let reason = judgement["reason"].as_str().unwrap();
        assert!(judgement["verdict"] == "invalid" && reason.contains(expected), "{judgement}");
    }
    for key in ["claimed_score", "tick", "speed"] {
        let twice = format!("\"{key}\":1,\"{key}\":");
        project
            .write("twice.json", claiming(120).to_string().replace(&format!("\"{key}\":"), &twice));
        project.run("verify twice.json").exits(1).says(&format!("`{key}` is given twice"));
    }
    let longest = json!({ "ticks": 7000, "tape": entries(6000), "claimed_score": 600_000 });
    verify(&project, &[receipt(longest)]).exits(0);
}

#[test]
fn a_setup_field_with_a_default_may_be_left_out() {
    let project = project();
    let setup = "setup = { seed = 'u32', lead = { type = 'u32', default = 30 } }";
    project.edit("samerun.toml", "version = 1", setup);
    project.edit(
        "game.js",
        "({ seed }) => ({ seed, score: 0 })",
        "({ lead }) => ({ score: lead })",
    );
    let setups = [json!({ "seed": 7 }), json!({ "seed": 7, "lead": 1 }), json!({ "lead": 1 })];
    let receipts = setups.map(|setup| unclaimed(json!({ "setup": setup })));
    let ran = verify(&project, &receipts).exits(1).says("`seed` is missing from the setup");
    assert_eq!(ran.column("score"), json!([150, 121, null]));
}

#[test]
fn each_game_has_its_own_limits() {
    let project = project();
    project.edit("samerun.toml", "version = 1", "receipts = { max_entries = 2, max_bytes = 300 }");
    let padded = receipt(json!({ "tape": [], "note": "x".repeat(300) }));
    let ran = verify(&project, &[claiming(120), padded]).exits(1);
    ran.says("limit of 2 entries").says("limit of 300 bytes");
}

#[test]
fn no_damage_to_a_receipt_is_more_than_its_own_failure() {
    let mut text = String::new();
    for line in FIXTURE.lines() {
        for at in 1..line.len() {
            for filler in ["", "-", "\"", "[", "x", "/", "é", "\\", "99999999999999999999", "e999"]
            {
                text += &format!("{}{filler}{}\n", &line[..at], &line[at + 1..]);
            }
        }
    }
    let project = project();
    project.write("damaged.jsonl", FIXTURE.to_owned() + &text);
    let judgements = project.run("verify damaged.jsonl --json").exits(1).judgements();
    assert_eq!(judgements.len(), FIXTURE.lines().count() + text.lines().count());
}

#[test]
fn a_receipt_cannot_write_to_the_terminal() {
    let project = project();
    verify(&project, &[claiming(120), receipt(json!({ "game": "\u{1b}[2J\nforged" }))]);
    let ran = project.run("verify receipts.jsonl --quiet").exits(1);
    assert_eq!(ran.stdout.lines().count(), 3, "one verdict and two summaries: {}", ran.stdout);
    assert!(ran.stdout.starts_with("receipts.jsonl:2: invalid: ") && ran.stdout.contains("[2J\\n"));
}
