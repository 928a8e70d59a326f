//! What makes one run count: its score, its token, its pace and its version.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use serde_json::{Value as Json, json};

use crate::common::repository;
use crate::serve::referee::{RUN_SECONDS, Referee, UNLIMITED, column, project, receipt, with};

#[test]
fn rule_1_a_forged_score_stores_nothing_and_spends_the_token() {
    let referee = Referee::new("");
    let ann = referee.player("ann", "main");
    let honest = ann.play(5);
    let forged = with(&honest, json!({ "claimed_score": 900 }));
    ann.submit(&forged).refuses(422, "rejected");
    ann.submit(&forged).refuses(422, "rejected");
    ann.submit(&honest).refuses(409, "token_used");
    assert_eq!(referee.stored_runs(), 0);
    assert_eq!(ann.scores(5)["score"], 5);
}

#[test]
fn rule_1_a_board_may_replace_the_claim_with_the_replays_score() {
    let referee = Referee::new("wrong_claim = 'replace'");
    let ann = referee.player("ann", "main");
    ann.submit(&with(&ann.play(5), json!({ "claimed_score": 900 }))).is(201);
    assert_eq!(referee.scores("main"), json!([5]));
}

#[test]
fn rule_1_a_tape_past_the_limit_or_out_of_order_is_refused() {
    let referee = Referee::new("");
    let ann = referee.player("ann", "main");
    let start = receipt(&ann.token(), 0);
    referee.wait(700);
    let long = |entries: u32| {
        let tape: Json = (0..entries).map(|tick| json!([tick, 1, null])).collect();
        with(&start, json!({ "ticks": 7000, "tape": tape, "claimed_score": entries }))
    };
    let backwards = with(&start, json!({ "tape": [[9, 0, null], [8, 0, null]] }));
    for (receipt, reason) in [(long(6001), "limit of 6000 entries"), (backwards, "tick order")] {
        let reply = ann.submit(&receipt).refuses(422, "invalid");
        assert!(reply.body["message"].as_str().unwrap().contains(reason), "{reply:?}");
    }
    assert_eq!(ann.submit(&long(6000)).is(201)["score"], 6000);
}

#[test]
fn rule_2_the_server_chooses_the_seed_and_a_token_is_bound_to_it() {
    let referee = Referee::new("");
    let ann = referee.player("ann", "main");
    let [first, second, third] = [(); 3].map(|()| ann.play(5));
    assert!(first["setup"] != second["setup"] || first["setup"] != third["setup"]);
    ann.ask_token(json!({ "version": 1, "level": 7 })).refuses(400, "bad_request");
    let other_seed = first["setup"]["seed"].as_u64().unwrap() ^ 1;
    for change in [json!({ "setup": { "seed": other_seed } }), json!({ "version": 2 })] {
        ann.submit(&with(&first, change)).refuses(403, "token_mismatch");
    }
    referee.player("ann", "daily").submit(&first).refuses(403, "token_mismatch");
    ann.submit(&with(&first, json!({ "token": null }))).refuses(403, "token_required");
    ann.submit(&first).is(201);
}

#[test]
fn rule_2_a_token_is_bound_to_its_game() {
    let project = project(UNLIMITED);
    let config = project.read("samerun.toml");
    project.write("samerun.toml", config.replace("game.g", "game.h") + &config);
    let referee = Referee::start(project, "");
    let ann = referee.player("ann", "main");
    let (run, elsewhere) = (ann.play(5), "/v1/games/h/boards/main/runs");
    referee.post(elsewhere, &ann.pass, &run).refuses(422, "invalid");
    let renamed = with(&run, json!({ "game": "h" }));
    referee.post(elsewhere, &ann.pass, &renamed).refuses(403, "token_mismatch");
}

#[test]
fn rule_2_a_reused_altered_or_borrowed_token_is_refused() {
    let referee = Referee::new("");
    let (ann, bob) = (referee.player("ann", "main"), referee.player("bob", "main"));
    let run = ann.play(5);
    bob.submit(&run).refuses(403, "token_borrowed");

    let parts: Vec<&str> = run["token"].as_str().unwrap().split('.').collect();
    let claims = String::from_utf8(BASE64.decode(parts[1]).unwrap()).unwrap();
    let altered = [parts[0], &BASE64.encode(claims.replace("ann", "bob")), parts[2]].join(".");
    let foreign = Referee::new("").player("bob", "main").token()["token"].take();
    for token in [json!(altered), json!(parts[..2].join(".")), json!(bob.pass), foreign] {
        bob.submit(&with(&run, json!({ "token": token }))).refuses(403, "token_invalid");
    }

    ann.submit(&run).is(201);
    let better = with(&run, json!({ "tape": [[0, 9, null]], "claimed_score": 9 }));
    ann.submit(&better).refuses(409, "token_used");
    assert_eq!(referee.stored_runs(), 1);
}

#[test]
fn rule_2_a_token_lasts_fifteen_minutes_or_as_long_as_is_set() {
    for (settings, seconds) in [("", 900), ("token_lifetime = '1m'", 60)] {
        let referee = Referee::new(settings);
        let ann = referee.player("ann", "main");
        let [in_time, late] = [5, 6].map(|score| receipt(&ann.token(), score));
        referee.wait(seconds);
        ann.submit(&in_time).is(201);
        referee.wait(1);
        ann.submit(&late).refuses(403, "token_expired");
    }
}

#[test]
fn rule_2_only_the_backend_says_who_a_player_is() {
    let referee = Referee::new("");
    let ann = referee.player("ann", "main");
    let (for_bob, request) = (format!("{}/tokens?player=bob", ann.board), json!({ "version": 1 }));
    referee.post(&for_bob, &ann.pass, &request).refuses(403, "backend_only");
    let start = referee.post(&for_bob, &referee.secret("backend"), &request).is(200);
    referee.wait(RUN_SECONDS);
    referee.player("bob", "main").submit(&receipt(&start, 5)).is(201);
    referee.wait(24 * 3600);
    ann.ask_token(request).refuses(401, "unauthorized");
}

#[test]
fn rule_3_a_fast_forwarded_run_is_refused_unless_the_board_allows_it() {
    let referee = Referee::new("boards.main = {}\nboards.untimed.real_time = false");
    let (ann, untimed) = (referee.player("ann", "main"), referee.player("ann", "untimed"));
    untimed.submit(&receipt(&untimed.token(), 5)).is(201);
    let [early, on_time] = [5, 6].map(|score| receipt(&ann.token(), score));
    referee.set_clock("2026-03-08T12:00:09.999Z");
    ann.submit(&early).refuses(422, "too_fast");
    referee.set_clock("2026-03-08T12:00:10Z");
    ann.submit(&early).refuses(422, "too_fast");
    ann.submit(&on_time).is(201);
}

#[test]
fn rule_3_a_slow_run_is_on_the_record_and_not_on_the_board() {
    let referee = Referee::new("");
    let (ann, bob) = (referee.player("ann", "main"), referee.player("bob", "main"));
    let (brisk, slow) = (receipt(&ann.token(), 5), receipt(&bob.token(), 6));
    // Ticks after the game's end do not excuse the time.
    let padded = json!({ "ticks": 3000, "tape": [[0, 7, null], [99, null, 1]] });
    let padded = with(&receipt(&bob.token(), 7), padded);
    referee.wait(2 * RUN_SECONDS + 300);
    ann.submit(&brisk).is(201);
    referee.wait(1);
    for run in [slow, padded] {
        assert_eq!(bob.submit(&run).is(201)["flags"], json!(["slow"]));
    }
    assert_eq!(referee.scores("main"), json!([5]));
    assert_eq!(column(&bob.record(), "score"), json!([7, 6]));
}

#[test]
fn rule_3_a_tape_that_is_too_short_to_tell_is_no_copy() {
    for (settings, tape, flags) in [
        ("", json!([]), json!([])),
        ("unique_from = 2", json!([[0, 5, null]]), json!([])),
        ("unique_from = 2", json!([[0, 2, null], [9, 3, null]]), json!(["copied_tape"])),
    ] {
        let referee = Referee::new(settings);
        let score = if tape == json!([]) { 0 } else { 5 };
        let [_, second] = ["ann", "bob"].map(|id| {
            let player = referee.player(id, "daily");
            player.submit(&with(&player.play(score), json!({ "tape": tape }))).is(201)
        });
        assert_eq!(second["flags"], flags, "{tape}");
    }
}

#[test]
fn a_name_can_be_checked_before_play() {
    let referee = Referee::new("");
    let ann = referee.player("ann", "daily");
    ann.ask_token(json!({ "version": 1, "name": "admin" })).refuses(422, "bad_name");
    ann.ask_token(json!({ "version": 1, "name": "Ann" })).is(200);
}

#[test]
fn rule_3_a_copied_tape_is_on_the_record_and_not_on_the_board() {
    let referee = Referee::new("");
    let (ann, bob) = (referee.player("ann", "daily"), referee.player("bob", "daily"));
    ann.scores(5);
    let respelled = json!([{ "tick": 0, "input": { "coins": 5 } }, [7, 0, false]]);
    let copy = bob.submit(&with(&bob.play(5), json!({ "tape": respelled }))).is(201);
    assert_eq!((&copy["status"], &copy["flags"]), (&json!("unranked"), &json!(["copied_tape"])));
    assert_eq!(column(&bob.record(), "score"), json!([5]));
    assert_eq!(referee.scores("daily"), json!([5]));
    assert_eq!(column(&referee.rewards(), "player"), json!(["ann"]));
    assert_eq!(ann.scores(5)["status"], "accepted", "one's own tape is no copy");

    let referee = Referee::new("unique_tapes = false");
    for id in ["ann", "bob"] {
        referee.player(id, "daily").scores(5);
    }
    assert_eq!(referee.scores("daily"), json!([5, 5]));
}

#[test]
fn rule_4_an_old_client_must_refresh_and_a_run_under_way_keeps_its_rules() {
    let project = project(UNLIMITED);
    project.run("release --cases 2 --no-conditions").exits(0);
    let referee = Referee::start(project, "");
    let [run, too_old] = [5, 6].map(|score| referee.player("ann", "main").play(score));
    let referee = referee.restart(|project| {
        project.edit("samerun.toml", "version = 1", "version = 2");
        project.edit("game.js", "+= coins", "+= 10 * coins");
        project.run("release --cases 2 --no-conditions").exits(0);
    });
    let (ann, bob) = (referee.player("ann", "main"), referee.player("bob", "main"));
    ann.ask_token(json!({ "version": 1 })).refuses(409, "refresh");
    ann.submit(&run).is(201);

    let [current, stale] =
        [7, 8].map(|coins| receipt(&bob.ask_token(json!({ "version": 2 })).is(200), coins));
    referee.wait(RUN_SECONDS);
    bob.submit(&with(&current, json!({ "claimed_score": 70 }))).is(201);
    assert_eq!(bob.submit(&stale).is(201)["flags"], json!(["version_mismatch"]));
    assert_eq!(referee.scores("main"), json!([70, 5]));
    assert_eq!(column(&referee.held(), "score"), json!([80]));

    let referee = referee.restart(|project| {
        project.edit("samerun.toml", "burst =", "accepted_versions = []\nburst =");
    });
    referee.player("ann", "main").submit(&too_old).refuses(409, "refresh");
}

#[test]
fn rule_11_a_bot_that_keeps_real_time_is_accepted_and_the_docs_say_so() {
    let referee = Referee::new("");
    let bot = referee.player("bot", "main");
    let flawless: Json = (0..100).map(|tick| json!([tick, 1000, null])).collect();
    let run = with(&bot.play(0), json!({ "tape": flawless, "claimed_score": 100_000 }));
    assert_eq!(bot.submit(&run).is(201)["rank"], 1);
    let docs = std::fs::read_to_string(repository().join("docs/referee.md")).unwrap();
    assert!(docs.contains("Replay cannot tell a real-time bot from a person"));
}

#[test]
fn a_setup_field_that_is_left_out_has_its_default_and_the_token_must_cover_that() {
    let project = project("boards.plain = {}\nboards.windy.setup.wind = true");
    let setup = "setup = { seed = 'u32', wind = { type = 'bool', default = false } }";
    project.edit("samerun.toml", "version = 1", setup);
    let referee = Referee::start(project, "");
    let submit = |board| {
        let ann = referee.player("ann", board);
        let mut run = ann.play(5);
        run["setup"].as_object_mut().unwrap().remove("wind").unwrap();
        ann.submit(&run)
    };
    assert_eq!(submit("plain").is(201)["score"], 5);
    submit("windy").refuses(403, "token_mismatch");
}
