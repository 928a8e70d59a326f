//! Limits on writing, on reported times and on names.

use serde_json::json;

use crate::serve::referee::{RUN_SECONDS, Referee, Reply, column, project, receipt, with};

/// Asks for a token on behalf of some addresses. They are only text in a header.
fn write_for(referee: &Referee, forwarded: &str) -> Reply {
    let bearer = format!("Bearer {}", referee.secret("backend"));
    let headers = [("authorization", bearer.as_str()), ("x-forwarded-for", forwarded)];
    let path = "/v1/games/g/boards/main/tokens?player=ann";
    referee.send("POST", path, &headers, r#"{"version":1}"#).unwrap()
}

#[test]
fn rule_9_an_address_gets_thirty_writes_a_minute_whatever_it_says_of_itself() {
    let referee = Referee::start(project(""), "");
    for host in 0..30 {
        write_for(&referee, &format!("192.0.2.{host}")).is(200);
    }
    referee.wait(59);
    let refused = write_for(&referee, "192.0.2.99").refuses(429, "rate_limited");
    assert_eq!(refused.headers["retry-after"], "1");
    referee.player("bob", "main").submit(&json!({})).refuses(429, "rate_limited");
    assert_eq!(referee.scores("main"), json!([]), "reading is free");
    referee.wait(1);
    write_for(&referee, "192.0.2.99").is(200);
}

#[test]
fn rule_9_a_trusted_proxy_is_believed_about_the_last_hop_alone() {
    let referee = Referee::start(project("writes_per_minute = 1"), "--trust-proxy 127.0.0.1");
    let forwarded = [
        ("192.0.2.1", 200),
        ("192.0.2.2", 200),
        ("192.0.2.3, 192.0.2.1:4000", 429),
        ("2001:db8::1", 200),
        ("2001:db8::2", 429),
    ];
    for (hops, status) in forwarded {
        assert_eq!(write_for(&referee, hops).status, status, "{hops}");
    }
}

#[test]
fn rule_9_a_player_gets_a_burst_of_five() {
    let referee = Referee::start(project(""), "");
    let (ann, bob) = (referee.player("ann", "main"), referee.player("bob", "main"));
    let (runs, other) = ([1, 2, 3, 4, 5, 6].map(|score| ann.play(score)), bob.play(7));
    for run in &runs[..5] {
        ann.submit(run).is(201);
    }
    ann.submit(&runs[5]).refuses(429, "burst_limited");
    bob.submit(&other).is(201);
    referee.wait(10);
    ann.submit(&runs[5]).is(201);
}

#[test]
fn rule_9_a_player_gets_two_hundred_submissions_a_day_across_restarts() {
    let referee = Referee::new("");
    let ann = referee.player("ann", "main");
    for score in 0..199 {
        ann.scores(score);
    }
    ann.submit(&with(&ann.play(5), json!({ "claimed_score": 6 }))).refuses(422, "rejected");
    let referee = referee.restart(|_| {});
    referee.set_clock("2026-03-08T23:59:00Z");
    let ann = referee.player("ann", "main");
    let run = ann.play(5);
    assert_eq!(ann.submit(&run).refuses(429, "daily_limit").headers["retry-after"], "50");
    referee.player("bob", "main").scores(500);
    referee.wait(50 - RUN_SECONDS);
    ann.submit(&run).is(201);
}

#[test]
fn rule_9_a_reported_time_is_clamped() {
    let referee = Referee::new("boards.daily = { kind = 'daily', offline = true }");
    let ann = referee.player("ann", "daily");
    let offline = receipt(&referee.get(&format!("{}/daily", ann.board), "").is(200), 5);
    let runs =
        [-4.0, 12.5, 1e300].map(|s| with(&receipt(&ann.token(), 5), json!({ "seconds": s })));
    referee.wait(30);
    for run in runs.iter().chain([&with(&offline, json!({ "seconds": 1e300 }))]) {
        ann.submit(run).is(201);
    }
    assert_eq!(column(&ann.record(), "seconds"), json!([3600.0, 30.0, 12.5, 10.0]));
}

#[test]
fn rule_9_a_name_passes_a_filter_and_may_be_corrected() {
    let referee = Referee::new("blocked_words = ['turnip']");
    let ann = referee.player("ann", "main");
    let run = ann.play(5);
    for name in ["Big T.u.r.n.1.p", "two\nlines", "\u{202e}nnA", &"é".repeat(25)] {
        ann.submit(&with(&run, json!({ "name": name }))).refuses(422, "bad_name");
    }
    ann.submit(&with(&run, json!({ "name": format!(" {} ", "é".repeat(24)) }))).is(201);
    referee.player("bob", "main").scores(4);
    assert_eq!(column(&referee.entries("main"), "name"), json!(["é".repeat(24), "anonymous"]));
}
