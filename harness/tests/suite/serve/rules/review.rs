//! Flags, and the review queue.

use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::serve::referee::{GAME, Referee, UNLIMITED, column, eventually, project, with};

fn sha256(json: &Json) -> String {
    hex::encode(Sha256::digest(json.to_string()))
}

#[test]
fn rule_8_a_held_run_is_neither_ranked_nor_rewarded_until_approved() {
    let referee = Referee::new("");
    let submit = |id, score, hashed: Json| {
        let player = referee.player(id, "daily");
        let run = with(&player.play(score), json!({ "transcript_sha256": sha256(&hashed) }));
        (player.submit(&run).is(201), run)
    };
    let (sound, _) = submit("ann", 5, json!([[0, 5, null]]));
    let ((bob, sent), (cat, _)) = (submit("bob", 6, json!([])), submit("cat", 7, json!([])));
    let flags = json!(["transcript_mismatch"]);
    assert_eq!(column(&referee.held(), "flags"), json!([flags, flags]));
    assert_eq!(referee.scores("daily"), json!([5]));
    assert_eq!(column(&referee.rewards(), "player"), json!(["ann"]));
    let evidence = referee.get(&format!("/v1/reviews/{}", bob["run"]), &referee.secret("admin"));
    assert_eq!(evidence.is(200), sent);

    for _ in 0..2 {
        assert_eq!(referee.review(&bob, true).is(200)["rank"], 1);
        assert_eq!(referee.review(&cat, false).is(200)["status"], "dismissed");
    }
    referee.review(&cat, true).refuses(409, "not_held");
    referee.review(&sound, false).refuses(409, "not_held");
    assert_eq!((referee.scores("daily"), referee.held()), (json!([6, 5]), json!([])));
    assert_eq!(column(&referee.rewards(), "player"), json!(["ann", "bob"]));
}

#[test]
fn rule_8_approval_does_not_put_a_copied_tape_on_the_board() {
    let referee = Referee::new("");
    let bob = referee.player("bob", "daily");
    referee.player("ann", "daily").scores(5);
    let copy = bob.submit(&with(&bob.play(5), json!({ "transcript_sha256": "00" }))).is(201);
    assert_eq!(referee.review(&copy, true).is(200)["status"], "unranked");
    assert_eq!(referee.scores("daily"), json!([5]));
}

#[test]
fn rule_8_attestation_is_the_backends_signal_and_never_proof() {
    let referee = Referee::new("boards.main = {}\nboards.strict.require_attestation = true");
    let (ann, backend) = (referee.player("ann", "main"), referee.secret("backend"));
    let attest = |bearer: &str, run: &Json, result: &str, attested: &Json| {
        let query = format!("player=ann&attestation={result}&attested_sha256={}", sha256(attested));
        referee.post(&format!("{}/runs?{query}", ann.board), bearer, run)
    };
    let [sound, failed, swapped, forged] = [1, 2, 3, 4].map(|score| ann.play(score));
    attest(&ann.pass, &sound, "passed", &sound).refuses(403, "backend_only");
    assert_eq!(attest(&backend, &sound, "passed", &sound).is(201)["status"], "accepted");
    attest(&backend, &failed, "failed", &failed).is(201);
    attest(&backend, &swapped, "passed", &sound).is(201);
    let forged = with(&forged, json!({ "claimed_score": 900 }));
    attest(&backend, &forged, "passed", &forged).refuses(422, "rejected");
    referee.player("ann", "strict").scores(5);
    let flags = json!([["attestation_failed"], ["attestation_failed"], ["attestation_missing"]]);
    assert_eq!(column(&referee.held(), "flags"), flags);
}

#[test]
fn rule_8_a_place_among_the_top_may_be_held() {
    let referee = Referee::new("review_top = 2");
    let scores = |id, score| referee.player(id, "main").scores(score);
    for (id, score) in [("ann", 50), ("bob", 40)] {
        referee.review(&scores(id, score), true).is(200);
    }
    assert_eq!(scores("cat", 30)["rank"], 3);
    assert_eq!(scores("dan", 45)["flags"], json!(["top_place"]));
    assert_eq!(scores("cat", 99)["status"], "accepted", "a second run takes no place");
    assert_eq!(referee.scores("main"), json!([50, 40, 30]));
}

#[test]
fn rule_8_a_desync_is_held_and_minimized_into_the_corpus() {
    let project = project(&format!("{UNLIMITED}wrong_claim = 'replace'"));
    project.edit("samerun.toml", "\"game.js\"", "['game.js', 'client.js']");
    project.write("client.js", GAME.replace("+= coins", "+= coins + (coins > 500)"));
    let referee = Referee::start(project, "");
    let ann = referee.player("ann", "daily");
    let run = json!({ "tape": [[3, 5, null], [40, 700, null]], "claimed_score": 706 });
    let stored = ann.submit(&with(&ann.play(0), run)).is(201);
    assert_eq!((&stored["flags"], &stored["score"]), (&json!(["desync"]), &json!(705)));
    assert_eq!((referee.scores("daily"), referee.rewards()), (json!([]), json!([])));

    let repro = eventually(|| referee.held()[0]["repro"].as_str().map(String::from));
    let case: Json = serde_json::from_str(&referee.project.read(&repro)).unwrap();
    assert_eq!(case["tape"], json!([{ "tick": 0, "input": { "coins": 501 } }]));
}
