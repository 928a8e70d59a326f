//! examples/referee, from the keyboard to the database.

use std::net::TcpListener;
use std::process::{Command, Stdio};

use crate::common::{Project, Ran, repository};
use crate::serve::referee::{Process, Referee};

#[test]
#[ignore = "needs node, `npm ci` and chromium"]
fn people_play_race_ghosts_and_wait_out_an_outage_in_chromium() {
    let example = repository().join("examples/referee");
    let project = Project::new(&[("clock", "2026-03-08T12:00:00Z")]);
    project.write("samerun.toml", std::fs::read(example.join("samerun.toml")).unwrap());
    project.edit("samerun.toml", "../..", &repository().to_string_lossy());
    // Each of the two servers is told of the other, so one port is chosen beforehand.
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let referee = Referee::start(project, &format!("--allow-origin http://127.0.0.1:{port}"));

    let mut backend = Command::new("node");
    backend.arg(example.join("backend.js")).stdout(Stdio::piped());
    backend.args(["--port", &port.to_string(), "--referee", &referee.url, "--secret"]);
    backend.arg(referee.project.path("referee-data/backend.secret"));
    let mut backend = Process(backend.spawn().expect("this test needs node"));

    let mut person = Command::new("node");
    person.arg(repository().join("harness/tests/suite/serve/page.js")).arg(backend.first_line());
    Ran::of(person.arg(referee.project.path("clock"))).exits(0);
    assert_eq!(referee.stored_runs(), 7);
}
