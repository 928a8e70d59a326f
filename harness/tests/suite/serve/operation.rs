//! Starting a referee, its data, its limits and its log.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value as Json, json};

use crate::common::Ran;
use crate::serve::referee::{Referee, UNLIMITED, column, eventually, project, receipt, with};

#[test]
fn the_first_start_binds_loopback_and_makes_private_secrets_that_last() {
    let referee = Referee::new("");
    assert!(referee.url.starts_with("http://127.0.0.1:"));
    assert_eq!(referee.get("/health", "").is(200)["status"], "ok");
    for name in ["", "signing.key", "backend.secret", "admin.secret"] {
        let file = referee.project.path("referee-data").join(name).metadata().unwrap();
        assert_eq!(file.permissions().mode() & 0o077, 0, "{name}");
    }
    assert_ne!(referee.secret("admin"), referee.secret("backend"));
    let run = referee.player("ann", "main").play(5);
    referee.restart(|_| {}).player("ann", "main").submit(&run).is(201);
}

#[test]
fn a_mistake_in_the_settings_stops_the_start() {
    let mistakes = [
        ("kepe = 'best'", "", "keep"),
        ("keep = 'last'", "", "unknown value `last`"),
        ("token_lifetime = 'soon'", "", "must be a duration"),
        ("boards.b.seed = 'sead'", "", "unknown setup field `sead`"),
        ("setup.sead = 1", "", "unknown setup field `sead`"),
        ("burst = 0\nboards.b.burst = 1", "", "`burst` must be from 1 to 4294967295"),
        ("\nboards.b.burst_window = '8d'", "", "samerun.toml:12:25"),
        ("boards.b.boards.c = {}", "", "no boards of its own"),
        ("boards.b = 5", "", "expected keys and their values"),
        ("boards.b.offline = true", "", "only a daily or a level"),
        ("accepted_versions = [7]", "", "7, which is not released"),
        ("", "--allow-origin example.com/game", "--allow-origin takes"),
        ("", "h", "no game `h`"),
    ];
    for (settings, flags, message) in mistakes {
        project(settings).run(&format!("serve --port 0 {flags}")).exits(2).says(message);
    }
    let project = project("");
    let weak = Ran::of(project.command("serve --port 0").env("SAMERUN_ADMIN_SECRET", "short"));
    weak.exits(2).says("SAMERUN_ADMIN_SECRET must have at least 16 characters");
    project.write("game.js", "export function init( {");
    project.run("serve --port 0").exits(2).says("game.js");
}

#[test]
fn a_port_that_is_taken_is_named() {
    let referee = Referee::new("");
    let port = referee.url.rsplit(':').next().unwrap();
    let ran = project("").run(&format!("serve --port {port}"));
    ran.exits(2).says(&format!("cannot serve on 127.0.0.1:{port}"));
}

#[test]
fn a_database_of_version_1_opens_and_a_newer_or_damaged_one_is_refused() {
    let project = project(UNLIMITED);
    let path = project.path("referee-data/referee.sqlite");
    project.write("referee-data/referee.sqlite", "not a database, though long enough for one");
    project.run("serve --port 0").exits(2).says("referee.sqlite: file is not a database");
    fs::remove_file(&path).unwrap();
    let database = rusqlite::Connection::open(&path).unwrap();
    database.execute_batch(include_str!("../../fixtures/formats/referee-1.sql")).unwrap();

    let referee = Referee::start(project, "");
    assert_eq!(column(&referee.entries("daily"), "name"), json!(["Ann"]));
    assert_eq!(referee.get("/v1/ghosts/1", "").is(200)["claimed_score"], 5);
    assert_eq!(referee.player("ann", "daily").scores(9)["rewarded"], false);
    assert_eq!(referee.player("cat", "daily").scores(5)["flags"], json!(["copied_tape"]));
    referee.review(&referee.held()[0], true).is(200);
    assert_eq!(referee.scores("daily"), json!([6, 5]));

    database.pragma_update(None, "user_version", 99).unwrap();
    referee.project.run("serve --port 0").exits(2).says("a newer samerun made this database");
}

#[test]
fn only_the_listed_origins_may_call_from_a_page() {
    let allowed = |referee: &Referee, origin| {
        let headers = [("origin", origin), ("access-control-request-method", "POST")];
        let reply = referee.send("OPTIONS", "/v1/games/g/boards/main/runs", &headers, "").unwrap();
        reply.headers.contains_key("access-control-allow-origin")
    };
    let (own, other) = ("https://game.example", "https://other.example");
    assert!(!allowed(&Referee::new(""), own));
    let referee = Referee::start(project(""), "--allow-origin https://game.example/");
    assert!(allowed(&referee, own) && !allowed(&referee, other));
    assert!(allowed(&Referee::start(project(""), "--allow-origin *"), other));
}

#[test]
fn a_bad_request_gets_a_code_and_a_message() {
    let referee = Referee::new("[game.g.receipts]\nmax_bytes = 1000");
    let ann = referee.player("ann", "main");
    let run = ann.play(5);
    ann.submit(&with(&run, json!({ "note": "x".repeat(1000) }))).refuses(413, "too_large");
    ann.ask_token(json!({ "level": "x".repeat(5000) })).refuses(413, "too_large");
    ann.submit(&json!("text")).refuses(422, "invalid");
    for path in ["/v1/nothing", "/v1/games/h/boards/main", "/v1/games/g/boards/main/daily"] {
        referee.get(path, "").refuses(404, "not_found");
    }
    for path in ["/v1/ghosts/x", "/v1/games?limt=1", "/v1/games/g/boards/daily?period=8.3.2026"] {
        referee.get(path, "").refuses(400, "bad_request");
    }
    referee.get("/v1/passes", "").refuses(405, "bad_request");
    ann.submit(&run).is(201);
}

#[test]
fn a_tape_that_hangs_the_game_is_refused_and_the_referee_goes_on() {
    // The hang is found by counted work, however long that takes on a busy machine.
    let project = project(&format!("{UNLIMITED}replay_time = '1h'"));
    project.edit("game.js", "game.done = quit", "while (coins === 13); game.done = quit");
    let referee = Referee::start(project, "--jobs 1");
    let ann = referee.player("ann", "main");
    ann.submit(&ann.play(13)).refuses(422, "rejected");
    ann.scores(5);
}

#[test]
fn players_text_stays_text_in_sql_json_and_the_log() {
    let texts = ["'); DROP TABLE runs;--", r#"","level":"ERROR"}\"#, "<img src=x>%s{0}"];
    let referee = Referee::new("boards.main = { kind = 'level' }\n[game.g.setup]\nlevel = 'text'");
    let mut credentials = vec![referee.secret("backend")];
    for text in texts {
        let player = referee.player(text, "main");
        let start = player.ask_token(json!({ "version": 1, "level": text })).is(200);
        referee.wait(10);
        player.submit(&with(&receipt(&start, 5), json!({ "name": text }))).is(201);
        let period =
            percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC);
        assert_eq!(
            column(&referee.entries(&format!("main?period={period}")), "name"),
            json!([text])
        );
        credentials.extend([start["token"].as_str().unwrap().into(), player.pass]);
    }
    assert_eq!(column(&referee.rewards(), "player"), json!(texts));

    let log = referee.project.read("log");
    let lines: Vec<Json> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let stored = lines.iter().filter(|line| line["message"] == "a run was stored");
    assert_eq!(stored.map(|line| line["player"].clone()).collect::<Json>(), json!(texts));
    assert!(lines.iter().any(|line| line["status"] == 201 && line["address"] == "127.0.0.1"));
    assert!(lines.iter().all(|line| line["level"] != "ERROR"));
    assert!(credentials.iter().all(|credential| !log.contains(credential)));
}

#[test]
fn a_401_has_a_challenge_and_an_origin_may_name_its_default_port() {
    let referee = Referee::start(
        project(""),
        "--allow-origin https://game.example:443,http://game.example:8080",
    );
    assert_eq!(
        referee.get("/v1/rewards", "wrong").refuses(401, "unauthorized").headers["www-authenticate"],
        "Bearer"
    );
    for (origin, is_allowed) in [
        ("https://game.example", true),
        ("http://game.example:8080", true),
        ("http://game.example", false),
    ] {
        let reply = referee.send("GET", "/health", &[("origin", origin)], "").unwrap();
        assert_eq!(reply.headers.contains_key("access-control-allow-origin"), is_allowed);
    }
}

#[test]
fn health_is_503_while_nothing_can_be_written() {
    let referee = Referee::new("");
    referee.get("/health", "").is(200);
    let (data, aside) = (referee.project.path("referee-data"), referee.project.path("aside"));
    let status_becomes =
        |status| eventually(|| (referee.get("/health", "").status == status).then_some(()));
    fs::rename(&data, &aside).unwrap();
    status_becomes(503);
    fs::rename(&aside, &data).unwrap();
    status_becomes(200);
}

#[test]
fn an_earlier_version_that_cannot_be_replayed_points_to_accepted_versions() {
    let project =
        crate::common::Project::new(&[("game.c", include_str!("../../../templates/c/game.c"))]);
    let config = include_str!("../../../templates/c/samerun.toml");
    let command = r#"build = 'cc -DSAMERUN_PROGRAM -I"$SAMERUN_INCLUDE" game.c -o game -lm'
command = { own = ["./game"] }"#;
    project.write("samerun.toml", config);
    project.edit("samerun.toml", "c = \"game.c\"", command);
    project.run("release --cases 2 --no-conditions").exits(0);
    project.edit("samerun.toml", "version = 1", "version = 2");
    project.run("serve --port 0").exits(2).says("`accepted_versions = []`");
}
