//! Dailies, entries, pay and ghosts.

use serde_json::{Value as Json, json};

use crate::serve::referee::{RUN_SECONDS, Referee, column, receipt, with};

const OFFLINE_DAILY: &str = "boards.daily = { kind = 'daily', offline = true }";

fn today(referee: &Referee) -> Json {
    referee.get("/v1/games/g/boards/daily/daily", "").is(200)
}

#[test]
fn rule_5_a_dailys_seed_comes_from_the_utc_day_alone() {
    let referee = Referee::new("");
    // FNV-1a of 2026-03-08.
    let setup = json!({ "seed": 2_580_746_630_u32 });
    for time in ["2026-03-08T00:00:00Z", "2026-03-09T08:59:59+09:00"] {
        referee.set_clock(time);
        assert_eq!(today(&referee)["setup"], setup);
        assert_eq!(referee.player(time, "daily").token()["setup"], setup);
    }
    referee.wait(1);
    assert_ne!(today(&referee)["setup"], setup);

    let referee = Referee::new("[game.g.setup]\nseed = 'u32'\ndate = 'date'");
    assert_eq!(today(&referee)["setup"], json!({ "seed": 0, "date": "2026-03-08" }));
}

#[test]
fn rule_5_a_daily_finished_at_23_58_may_arrive_at_00_01() {
    let referee = Referee::new(OFFLINE_DAILY);
    referee.set_clock("2026-03-08T23:57:50Z");
    let (ann, bob) = (referee.player("ann", "daily"), referee.player("bob", "daily"));
    let (online, offline) = (ann.play(5), receipt(&today(&referee), 6));
    referee.set_clock("2026-03-09T00:01:00Z");
    ann.submit(&online).is(201);
    bob.submit(&offline).is(201);
    assert_eq!(referee.scores("daily?period=2026-03-08"), json!([6, 5]));
    assert_eq!(referee.scores("daily"), json!([]));
    assert_eq!(column(&referee.rewards(), "period"), json!(["2026-03-08", "2026-03-08"]));
}

#[test]
fn rule_5_an_offline_daily_needs_its_day_its_seed_and_a_board_that_allows_it() {
    let referee = Referee::new(&format!("{OFFLINE_DAILY}\nboards.online.kind = 'daily'"));
    let run = receipt(&today(&referee), 5);
    let submit = |id, run: &Json| referee.player(id, "daily").submit(run);
    referee.player("ann", "online").submit(&run).refuses(403, "token_required");
    submit("ann", &with(&run, json!({ "day": null }))).refuses(400, "bad_request");
    submit("ann", &with(&run, json!({ "day": "2026-03-07" }))).refuses(422, "wrong_setup");
    submit("ann", &with(&run, json!({ "setup": { "seed": 1 } }))).refuses(422, "wrong_setup");
    assert_eq!(submit("ann", &run).is(201)["rank"], 1);
    referee.set_clock("2026-03-09T23:59:59Z");
    submit("bob", &run).is(201);
    for time in ["2026-03-10T00:00:00Z", "2026-03-07T23:59:59Z"] {
        referee.set_clock(time);
        submit("cat", &run).refuses(422, "day_closed");
    }
}

#[test]
fn rule_6_a_board_keeps_the_first_run_or_the_best() {
    let referee = Referee::new(
        "boards.first = {}
         boards.best = { keep = 'best' }
         boards.least = { keep = 'best', order = 'lowest', must_finish = false }",
    );
    for (board, expected) in [("first", [6, 5]), ("best", [9, 6]), ("least", [2, 6])] {
        for (id, score) in [("ann", 5), ("bob", 6), ("ann", 9), ("ann", 2), ("ann", 7)] {
            referee.player(id, board).scores(score);
        }
        assert_eq!(referee.scores(board), json!(expected), "{board}");
    }
    let second = referee.entries("best?offset=1&limit=1");
    assert_eq!((column(&second, "rank"), column(&second, "score")), (json!([2]), json!([6])));
}

#[test]
fn rule_6_where_less_is_better_a_run_must_be_finished() {
    let referee = Referee::new("order = 'lowest'");
    let ann = referee.player("ann", "main");
    ann.submit(&ann.play(5)).refuses(422, "unfinished");
    ann.submit(&with(&ann.play(5), json!({ "tape": [[0, 5, null], [99, null, 1]] }))).is(201);
}

#[test]
fn rule_6_retrying_changes_nothing() {
    let referee = Referee::new(&format!("submissions_per_day = 1\n{OFFLINE_DAILY}"));
    let (ann, bob) = (referee.player("ann", "daily"), referee.player("bob", "daily"));
    for (player, run) in [(&ann, ann.play(6)), (&bob, receipt(&today(&referee), 5))] {
        let stored = player.submit(&run).is(201);
        referee.wait(3600);
        assert_eq!(player.submit(&run).is(200), stored);
    }
    assert_eq!(referee.stored_runs(), 2);
    assert_eq!(column(&referee.rewards(), "player"), json!(["ann", "bob"]));
}

#[test]
fn rule_7_a_level_pays_once_ever_and_a_daily_once_a_day() {
    let referee = Referee::new("boards.levels.kind = 'level'\nboards.daily.kind = 'daily'");
    let level = |id, level: Json, score| {
        let player = referee.player(id, "levels");
        let start = player.ask_token(json!({ "version": 1, "level": level })).is(200);
        referee.wait(RUN_SECONDS);
        player.submit(&receipt(&start, score)).is(201)["rewarded"] == true
    };
    let daily = |score| referee.player("ann", "daily").scores(score)["rewarded"] == true;
    assert!(!level("ann", json!(3), 0), "a run that scores nothing earns nothing");
    assert_eq!([level("ann", json!(3), 5), daily(5), daily(6)], [true, true, false]);
    referee.wait(24 * 3600);
    assert!(!level("ann", json!(3), 6), "yesterday's level");
    assert!(!level("ann", json!(3.0), 7), "the same level, spelled otherwise");
    assert_eq!([level("ann", json!(4), 5), level("bob", json!(3), 8), daily(5)], [true; 3]);
    let periods = json!(["3", "2026-03-08", "4", "3", "2026-03-09"]);
    assert_eq!(column(&referee.rewards(), "period"), periods);

    for paid in ["level = '4'", "day = '2026-03-09'"] {
        let again = format!(
            "INSERT INTO rewards SELECT NULL, 1, game, board, player, level, day FROM rewards WHERE {paid}"
        );
        let refusal = referee.database().execute(&again, []).unwrap_err().to_string();
        assert!(refusal.starts_with("UNIQUE constraint failed: rewards.game"), "{refusal}");
    }
}

#[test]
fn rule_10_a_ghost_is_an_accepted_run_that_verifies_and_gives_nothing_away() {
    let referee = Referee::new("boards.main = {}\nboards.secret.ghosts = false");
    let ghost = |run: &Json| referee.get(&format!("/v1/ghosts/{}", run["run"]), "");
    let ann = referee.player("ann-private-id", "main");
    ann.submit(&with(&ann.play(5), json!({ "name": "Ann" }))).is(201);
    let shared = ghost(&referee.entries("main")[0]).is(200);
    assert_eq!(shared["tape"], json!([{ "tick": 0, "input": { "coins": 5 } }]));
    assert_eq!((&shared["name"], &shared["token"]), (&json!("Ann"), &Json::Null));
    assert!(!format!("{shared}{}", referee.entries("main")).contains("private"));
    referee.project.write("ghost.json", shared.to_string());
    assert_eq!(referee.project.run("verify ghost.json --json").exits(0).json()["claimed_score"], 5);

    let held = ann.submit(&with(&ann.play(6), json!({ "transcript_sha256": "00" }))).is(201);
    let unranked = referee.player("bob", "main").scores(5);
    for run in [held, unranked, referee.player("bob", "secret").scores(7), json!({ "run": 99 })] {
        ghost(&run).refuses(404, "not_found");
    }
}
