//! Each verdict, with and without releases.

use samerun::verify::{Verdict, Verifier};
use serde_json::{Value as Json, json};

use crate::common::Project;
use crate::verify::{DECLARATION, GAME, claiming, project, receipt, unclaimed, verify};

/// The authority is `game.js`. `client.js` gives a point more for a boost at speed.
fn with_faulty_client() -> Project {
    let project = project();
    project.edit("samerun.toml", "\"game.js\"", "['game.js', 'client.js']");
    project.write("client.js", GAME.replace("100 * boost", "100 * boost + (boost && speed > 1)"));
    project
}

/// Version 1 is released. Version 2, in which a boost is worth 200, is today's.
fn with_second_version(project: Project) -> Project {
    project.run("release --cases 2 --no-conditions").exits(0);
    project.edit("samerun.toml", "version = 1", "version = 2");
    project.edit("game.js", "100 *", "200 *");
    project
}

#[test]
fn a_js_game_with_no_release_is_judged_by_todays_code() {
    let project = project();
    let unclaimed = unclaimed(json!({}));
    let ran = verify(&project, &[claiming(120), unclaimed]).exits(0);
    assert_eq!(ran.column("verdict"), json!(["verified", "verified"]));
    assert_eq!(ran.column("score"), json!([120, 120]));

    let ran = verify(&project, &[claiming(121), receipt(json!({ "version": 2 }))]).exits(1);
    assert_eq!(ran.column("verdict"), json!(["rejected", "invalid"]));
    assert_eq!(ran.column("score"), json!([120, null]));
    ran.says("unknown version 2 of g (known: 1)");
    assert_eq!(project.list("corpus"), [""; 0]);
}

#[test]
fn a_desync_is_told_from_a_cheat_and_is_minimized_once() {
    let project = with_faulty_client();
    let longer = receipt(json!({ "ticks": 500, "claimed_score": 611 }));
    let ran = verify(&project, &[claiming(121), claiming(122), claiming(120), longer]).exits(1);
    assert_eq!(ran.column("verdict"), json!(["desync", "rejected", "verified", "desync"]));
    let desync = &ran.judgements()[0];
    assert_eq!((&desync["score"], &desync["runtime"]), (&json!(120), &json!("quickjs:client")));

    let repro = desync["repro"].as_str().unwrap();
    let case: Json = serde_json::from_str(&project.read(repro)).unwrap();
    assert_eq!(case["tape"], json!([{ "tick": 0, "input": { "speed": 2, "boost": true } }]));
    verify(&project, &[claiming(121)]).exits(1);
    assert_eq!(project.list("corpus/g/repros").len(), 1);
    assert_eq!(project.run(&format!("replay {repro} --json")).only_finding()["path"], "score");
}

#[test]
fn the_authority_can_be_chosen() {
    let project = with_faulty_client();
    project.edit("samerun.toml", "version = 1", "authority = 'quickjs:client'");
    let ran = verify(&project, &[claiming(121), claiming(120)]).exits(1);
    assert_eq!(ran.column("verdict"), json!(["verified", "desync"]));
}

#[test]
fn a_client_that_survives_what_crashes_the_authority_is_a_desync() {
    let project = with_faulty_client();
    project.edit("game.js", "{ game.score", "{ if (boost) throw new Error('oops'); game.score");
    let desync = verify(&project, &[claiming(121)]).exits(1).says("oops").json();
    assert_eq!((&desync["verdict"], &desync["score"]), (&json!("desync"), &Json::Null));
    assert!(project.path(desync["repro"].as_str().unwrap()).exists());
}

#[test]
fn each_receipt_is_judged_by_its_own_version() {
    let project = with_second_version(project());
    let under =
        |version: u32, score: u32| receipt(json!({ "version": version, "claimed_score": score }));
    let receipts = [under(1, 120), under(2, 220), under(2, 120), under(1, 220), under(1, 999)];
    let verdicts = |fourth| json!(["verified", "verified", "wrong_version", fourth, "rejected"]);
    assert_eq!(verify(&project, &receipts).exits(1).column("verdict"), verdicts("rejected"));

    project.run("release --cases 2 --no-conditions").exits(0);
    let ran = verify(&project, &receipts).exits(1);
    assert_eq!(ran.column("verdict"), verdicts("wrong_version"));
    assert_eq!(ran.column("matching_version"), json!([null, null, 1, 2, null]));
    assert_eq!(ran.column("score"), json!([120, 220, 220, 120, 120]));
    ran.says("g version 1: 3 receipts: 1 verified, 1 wrong_version, 1 rejected")
        .says("g version 2: 2 receipts: 1 verified, 1 wrong_version");
}

#[test]
fn an_old_receipt_is_read_by_its_own_declaration() {
    let project = with_second_version(project());
    project.edit("samerun.toml", "input.speed", "input.pace");
    project.edit("game.js", "speed", "pace");
    let ran = verify(&project, &[claiming(120), receipt(json!({ "version": 2 }))]).exits(1);
    assert_eq!(ran.column("verdict"), json!(["verified", "invalid"]));
}

#[test]
fn code_that_has_drifted_from_its_release_is_a_desync() {
    let project = project();
    project.run("release --cases 2 --no-conditions").exits(0);
    project.edit("game.js", "100 *", "101 *");
    let ran = verify(&project, &[claiming(120), claiming(121)]).exits(1);
    assert_eq!(ran.column("verdict"), json!(["verified", "desync"]));
    let repro = project.read(ran.column("repro")[1].as_str().unwrap());
    assert!(repro.contains("\"drift\"") && repro.contains("\"ticks\": 1,"), "{repro}");
}

#[test]
fn only_a_failed_claim_needs_the_other_runtimes() {
    let project = project();
    project.run("release --cases 2 --no-conditions").exits(0);
    project.write("game.js", "export function init( {");
    verify(&project, &[claiming(120)]).exits(0);
    let ran = verify(&project, &[claiming(121), claiming(120)]).exits(2);
    assert_eq!(ran.column("verdict"), json!(["error", "verified"]));
}

#[test]
fn a_damaged_release_or_a_missing_score_blames_no_player() {
    let damaged = project();
    damaged.run("release --cases 2 --no-conditions").exits(0);
    for name in damaged.list("corpus/g/releases/1") {
        let _ = std::fs::write(damaged.path("corpus/g/releases/1").join(name), "{}");
    }
    assert_eq!(verify(&damaged, &[claiming(120)]).exits(2).json()["verdict"], "error");

    let project = project();
    project.edit("samerun.toml", "'score'", "'points'");
    let ran = verify(&project, &[claiming(120)]).exits(2).says("`points`");
    assert_eq!(ran.json()["verdict"], "error");
}

#[test]
fn a_tape_that_hangs_or_eats_memory_is_rejected_and_the_next_is_judged() {
    let traps = "while (speed === 8); for (const all = []; speed === 9; ) all.push(new Array(1e6).fill(1));";
    let project =
        Project::js(DECLARATION, &GAME.replace("{ game.score", &format!("{{ {traps} game.score")));
    let at = |speed: u32| receipt(json!({ "tape": [[3, speed, 0]] }));
    let ran = verify(&project, &[at(8), at(9), claiming(120)]).exits(1);
    assert_eq!(ran.column("verdict"), json!(["rejected", "rejected", "verified"]));
    ran.says("limits.work").says("memory limit");
}

#[test]
fn a_score_past_2_to_the_53_is_held_to_every_digit() {
    let project = Project::js(
        DECLARATION,
        &GAME
            .replace("score: 0", "score: 2n ** 60n")
            .replace("speed + 100 * boost", "BigInt(speed)"),
    );
    let claim = |digits: &str| receipt(json!({ "claimed_score": digits }));
    let ran = verify(&project, &[claim("1152921504606846996"), claim("1152921504606846997")]);
    assert_eq!(ran.column("verdict"), json!(["verified", "rejected"]));
    assert_eq!(ran.column("score")[1], "1152921504606846996");
}

#[test]
fn a_rust_game_is_judged_by_its_frozen_wasm_under_fuel() {
    let code = r#"
        #[derive(serde::Deserialize)] pub struct Setup {}
        #[derive(serde::Deserialize)] pub struct Input { speed: u32, boost: bool }
        #[derive(serde::Serialize)] pub struct Game { score: u32 }
        impl samerun_sdk::Sim for Game {
            type Setup = Setup;
            type Input = Input;
            fn init(_: Setup) -> Self { Self { score: 0 } }
            fn step(&mut self, input: &Input) {
                while std::hint::black_box(input.speed) == 9 && cfg!(target_family = "wasm") {}
                self.score += input.speed + u32::from(input.boost) * (96 + size_of::<usize>() as u32);
            }
            fn state(&self) -> impl serde::Serialize { self }
        }
        samerun_sdk::export!("g" => Game);"#;
    let project = Project::rust(DECLARATION, code);
    let hang = receipt(json!({ "tape": [[3, 9, 0]] }));
    let ran = verify(&project, &[claiming(120), claiming(124), claiming(125), hang]).exits(1);
    assert_eq!(ran.column("verdict"), json!(["verified", "desync", "rejected", "rejected"]));
    assert_eq!(ran.column("runtime")[1], "native");
    ran.says("wasm fails at tick 4");

    std::fs::remove_dir_all(project.path("corpus")).unwrap();
    project.edit("sim/src/lib.rs", "size_of::<usize>() as u32", "4");
    project.edit("sim/src/lib.rs", "== 9", "== 10");
    project.run("release --cases 2 --no-conditions").exits(0);
    project.write("sim/src/lib.rs", "this no longer builds");
    verify(&project, &[claiming(120)]).exits(0).says("wasm gives 120");
}

#[test]
fn threads_can_share_a_verifier() {
    let project = with_faulty_client();
    let verifier = &Verifier::new(samerun::Project::load(project.root()).unwrap()).unwrap();
    let verdicts = std::thread::scope(|scope| {
        let judge =
            |score| scope.spawn(move || verifier.verify(claiming(score).to_string()).verdict);
        [120, 121, 122].map(judge).map(|thread| thread.join().unwrap())
    });
    assert_eq!(verdicts, [Verdict::Verified, Verdict::Desync, Verdict::Rejected]);
}

#[test]
fn a_claim_that_would_not_be_checked_is_invalid() {
    let unclaimed = unclaimed(json!({}));
    let under = |key: &str, value: Json| {
        let mut receipt = unclaimed.clone();
        receipt[key] = value;
        receipt
    };
    let receipts = [
        under("claimed_score", Json::Null),
        under("score", json!(9)),
        under("finalScore", json!(9)),
        unclaimed.clone(),
        receipt(json!({ "score": 9 })),
    ];
    let ran = verify(&project(), &receipts).exits(1).says("call it `claimed_score`");
    assert_eq!(
        ran.column("verdict"),
        json!(["invalid", "invalid", "invalid", "verified", "verified"])
    );
}

#[test]
fn must_finish_rejects_a_run_that_stops_early() {
    let project = project();
    assert_eq!(verify(&project, &[claiming(120)]).exits(0).column("finished"), json!([false]));
    project
        .run("verify receipts.jsonl --must-finish")
        .exits(1)
        .says("rejected: quickjs gives 120, but the run stops");
    project.edit("samerun.toml", "version = 1", "version = 1\nreceipts.must_finish = true");
    project.run("verify receipts.jsonl").exits(1);
    project.edit(
        "game.js",
        "export function",
        "export const over = (game) => game.score >= 120;\nexport function",
    );
    project.run("verify receipts.jsonl").exits(0);
}

#[test]
fn replay_tells_of_a_claim_and_of_inputs_after_the_end() {
    let project = project();
    project.write("receipt.json", claiming(120).to_string());
    let ran = project
        .run("replay receipt.json")
        .exits(0)
        .says("claims 120, and today's builds give that score on quickjs");
    assert!(!ran.stdout.contains("unused"));
    project.edit(
        "game.js",
        "export function",
        "export const over = (game) => game.score > 0;\nexport function",
    );
    project
        .run("replay receipt.json")
        .exits(0)
        .says("claims 120, and today's builds give 3 on")
        .says("unused");
}
