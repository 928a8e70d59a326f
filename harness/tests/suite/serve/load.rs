//! Races, overload, and stopping in the middle of work.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use serde_json::{Value as Json, json};

use crate::serve::referee::{
    Player, Referee, Reply, UNLIMITED, column, eventually, project, receipt, with,
};

fn at_once(player: &Player<'_>, runs: &[Json]) -> Vec<Reply> {
    let start = Barrier::new(runs.len());
    let submit = |run| {
        start.wait();
        player.submit(run)
    };
    thread::scope(|scope| {
        let threads: Vec<_> = runs.iter().map(|run| scope.spawn(|| submit(run))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn count(replies: &[Reply], status: u16) -> usize {
    replies.iter().filter(|reply| reply.status == status).count()
}

#[test]
fn fifty_concurrent_submissions_of_one_token_store_one_run() {
    let referee = Referee::start(project(UNLIMITED), "--jobs 8");
    let ann = referee.player("ann", "daily");
    let replies = at_once(&ann, &vec![ann.play(5); 50]);
    assert_eq!((count(&replies, 201), count(&replies, 200), referee.stored_runs()), (1, 49, 1));

    let start = ann.play(0);
    let rival = |score| with(&start, json!({ "tape": [[0, score, null]], "claimed_score": score }));
    let replies = at_once(&ann, &(1..=50).map(rival).collect::<Vec<_>>());
    assert_eq!((count(&replies, 201), count(&replies, 409), referee.stored_runs()), (1, 49, 2));
    assert_eq!(column(&referee.rewards(), "score"), json!([5]));
}

#[test]
fn overload_is_answered_with_503_and_costs_no_token() {
    let project = project(UNLIMITED);
    let dawdle = "for (let i = 0; i < 30000; i++); game.done = quit";
    project.edit("game.js", "game.done = quit", dawdle);
    let referee = Referee::start(project, "--jobs 1 --queue 1");
    let ann = referee.player("ann", "main");
    let runs: Vec<Json> = (0..12).map(|score| ann.play(score)).collect();
    let replies = at_once(&ann, &runs);
    assert_eq!(count(&replies, 201) + count(&replies, 503), runs.len(), "{replies:?}");
    assert_eq!(count(&replies, 201), referee.stored_runs() as usize);
    let (reply, run) =
        replies.into_iter().zip(&runs).find(|(reply, _)| reply.status == 503).unwrap();
    assert_eq!(reply.refuses(503, "busy").headers["retry-after"], "1");
    ann.submit(run).is(201);
}

#[test]
fn every_acknowledged_run_outlasts_kill_9() {
    const KILLED_AFTER: u32 = 150;
    let referee = Referee::new("real_time = false");
    let total = AtomicU32::new(0);
    let submit_until_killed = |player: Player<'_>| {
        let post = |route: &str, body: &Json| {
            referee.try_post(&format!("{}/{route}", player.board), &player.pass, body).ok()
        };
        let submit = |score| {
            let run = receipt(&post("tokens", &json!({ "version": 1 }))?.is(200), score);
            let stored = post("runs", &run)?.is(201);
            if total.fetch_add(1, Ordering::Relaxed) + 1 == KILLED_AFTER {
                referee.signal(libc::SIGKILL);
            }
            Some((player.pass.clone(), run, stored["run"].clone()))
        };
        (0..KILLED_AFTER + 10).map_while(submit).collect::<Vec<_>>()
    };
    let players = ["ann", "bob", "cat", "dan", "eve", "fay"].map(|id| referee.player(id, "main"));
    let acknowledged: Vec<_> = thread::scope(|scope| {
        let threads = players.map(|player| scope.spawn(|| submit_until_killed(player)));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(acknowledged.len() >= KILLED_AFTER as usize);

    let referee = referee.restart(|_| {});
    for (pass, run, number) in acknowledged {
        let stored = referee.post("/v1/games/g/boards/main/runs", &pass, &run).is(200);
        assert_eq!((&stored["run"], &stored["score"]), (&number, &run["claimed_score"]));
    }
    let health = referee.database().query_row("PRAGMA integrity_check", [], |row| row.get(0));
    assert_eq!(health, Ok("ok".to_string()));
}

/// Sends a submission's head, and returns once the referee is waiting for its body.
fn begin(
    referee: &Referee,
    player: &Player<'_>,
    body: &str,
) -> impl FnOnce(&str) -> String + use<> {
    let mut stream = BufReader::new(TcpStream::connect(&referee.url["http://".len()..]).unwrap());
    let head = format!(
        "POST {}/runs HTTP/1.1\r\nhost: referee\r\nauthorization: Bearer {}\r\ncontent-length: {}\r\nexpect: 100-continue\r\nconnection: close\r\n\r\n",
        player.board,
        player.pass,
        body.len()
    );
    stream.get_mut().write_all(head.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_line(&mut reply).unwrap();
    assert!(reply.contains("100 Continue"), "{reply}");
    move |body| {
        stream.get_mut().write_all(body.as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }
}

#[test]
fn a_body_that_is_sent_slowly_buys_no_time() {
    let referee = Referee::new("");
    let ann = referee.player("ann", "main");
    let body = ann.play(5).to_string();
    let finish = begin(&referee, &ann, &body);
    referee.wait(900);
    assert!(finish(&body).contains("token_expired"));
}

#[test]
fn a_shutdown_answers_the_request_in_flight_and_leaves_one_whole_file() {
    let mut referee = Referee::new("");
    let ann = referee.player("ann", "main");
    let body = ann.play(5).to_string();
    let finish = begin(&referee, &ann, &body);
    referee.signal(libc::SIGTERM);
    eventually(|| referee.project.read("log").find("stopping"));
    assert!(finish(&body).contains("201 Created"));
    assert_eq!(referee.process.0.wait().unwrap().code(), Some(0));
    let _ = std::fs::remove_file(referee.project.path("referee-data/referee.sqlite-wal"));
    assert_eq!(referee.stored_runs(), 1);
}

#[test]
fn hanging_runs_hold_up_nobody_else_and_end_at_the_limit() {
    let project = project(&format!(
        "{UNLIMITED}real_time = false\nboards.main = {{}}\nboards.brief.replay_time = '50ms'"
    ));
    project.edit("game.js", "game.done = quit", "while (coins === 13); game.done = quit");
    project.edit("samerun.toml", "version = 1", "version = 1\nlimits.work = 1_000_000_000_000");
    let referee = Referee::start(project, "--jobs 1 --queue 8");
    let eve = referee.player("eve", "brief");
    let endless = eve.play(13);
    for _ in 0..2 {
        eve.submit(&endless).refuses(422, "too_costly");
    }
    let eve = referee.player("eve", "main");
    let (runs, refused) = ((0..12).map(|_| eve.play(13)).collect::<Vec<_>>(), AtomicU32::new(0));
    thread::scope(|scope| {
        for run in &runs {
            scope.spawn(|| {
                let reply = referee.try_post(&format!("{}/runs", eve.board), &eve.pass, run);
                refused.fetch_add(reply.is_ok().into(), Ordering::Relaxed);
            });
        }
        // She has all the places that one player can get.
        eventually(|| (refused.load(Ordering::Relaxed) == 4).then_some(()));
        referee.player("ann", "main").scores(5);
        assert_eq!(refused.load(Ordering::Relaxed), 4);
        referee.signal(libc::SIGKILL);
    });
}

/// Connections that have sent nothing, half a head, and half a body.
fn stalled(referee: &Referee) -> [TcpStream; 3] {
    let head = format!(
        "POST /v1/passes HTTP/1.1\r\nhost: referee\r\nauthorization: Bearer {}\r\ncontent-length: 9\r\n\r\n{{",
        referee.secret("backend")
    );
    ["", "GET /health HT", &head].map(|sent| {
        let mut stream = TcpStream::connect(&referee.url["http://".len()..]).unwrap();
        stream.write_all(sent.as_bytes()).unwrap();
        stream
    })
}

fn last_words(mut stream: TcpStream) -> String {
    let mut words = String::new();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(25))).unwrap();
    stream.read_to_string(&mut words).unwrap();
    words
}

#[test]
#[ignore = "slow: it waits for the limit on silence"]
fn stalled_connections_are_closed() {
    let referee = Referee::new("");
    let [.., half_body] = stalled(&referee).map(last_words);
    assert!(half_body.contains("408 Request Timeout"), "{half_body}");
}

#[test]
fn stalled_connections_do_not_hold_up_a_shutdown() {
    let mut referee = Referee::new("");
    let connections = stalled(&referee);
    referee.get("/health", "").is(200);
    referee.signal(libc::SIGTERM);
    let [.., half_body] = connections.map(last_words);
    assert!(half_body.contains("the referee is stopping"), "{half_body}");
    assert_eq!(referee.process.0.wait().unwrap().code(), Some(0));
}
