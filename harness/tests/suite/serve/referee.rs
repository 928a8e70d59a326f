//! A running referee whose clock the test sets, and a client for it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value as Json, json};
use ureq::http::{HeaderMap, Request};

use crate::common::Project;
use crate::serve::described;

pub const GAME: &str = "export const init = ({ seed }) => ({ seed, score: 0, done: false });
export function step(game, { coins, quit }) { game.score += coins; game.done = quit; }
export const over = (game) => game.done;";

const DECLARATION: &str = "version = 1
ticks = 10000
tick_rate = 10
score = 'score'
input.coins = { min = 0, max = 1000, pulse = true }
input.quit = 'bool'";

/// For tests that are not about the limits on writing.
pub const UNLIMITED: &str = "writes_per_minute = 1000000\nburst = 1000000\n";
/// The length of the run in [`receipt`].
pub const RUN_SECONDS: i64 = 10;

/// `settings` is the game's `referee` table.
pub fn project(settings: &str) -> Project {
    let project = Project::js(&format!("{DECLARATION}\n[game.g.referee]\n{settings}"), GAME);
    project.write("clock", "2026-03-08T12:00:00Z");
    project
}

/// An honest run from what `/tokens` or `/daily` gave.
pub fn receipt(start: &Json, score: u32) -> Json {
    let mut receipt = json!({
        "format": 1, "game": "g", "version": start["version"], "setup": start["setup"],
        "ticks": RUN_SECONDS * 10, "tape": [[0, score, null]], "claimed_score": score,
        "token": start["token"], "day": start["day"],
    });
    receipt.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    receipt
}

/// An object with some members replaced.
pub fn with(object: &Json, members: Json) -> Json {
    let mut object = object.clone();
    object.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    object
}

/// One member of each object in a list.
pub fn column(list: &Json, key: &str) -> Json {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

pub struct Referee {
    pub process: Process,
    pub project: Project,
    pub url: String,
    flags: String,
    agent: ureq::Agent,
}

/// Ends with its test.
pub struct Process(pub Child);

impl Process {
    pub fn first_line(&mut self) -> String {
        let mut line = String::new();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line.trim().into()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Json,
}

impl Reply {
    #[track_caller]
    pub fn is(self, status: u16) -> Json {
        assert_eq!(self.status, status, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn refuses(self, status: u16, code: &str) -> Self {
        assert_eq!((self.status, &self.body["error"]), (status, &json!(code)), "{}", self.body);
        self
    }
}

impl Referee {
    pub fn new(settings: &str) -> Self {
        Self::start(project(&format!("{UNLIMITED}{settings}")), "")
    }

    pub fn start(project: Project, flags: &str) -> Self {
        let mut command =
            project.command(&format!("serve --json --port 0 --clock-file clock {flags}"));
        command.stdout(Stdio::piped()).stderr(File::create(project.path("log")).unwrap());
        let mut process = Process(command.spawn().unwrap());
        let ready: Json = serde_json::from_str(&process.first_line()).unwrap_or_default();
        let url = ready["url"].as_str().unwrap_or_else(|| panic!("{}", project.read("log"))).into();
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = config.timeout_global(Some(Duration::from_secs(120))).build().into();
        Self { process, project, url, flags: flags.into(), agent }
    }

    /// Kills the process, lets `meanwhile` change the project, and starts another.
    pub fn restart(self, meanwhile: impl FnOnce(&Project)) -> Self {
        let Self { process, project, flags, .. } = self;
        drop(process);
        meanwhile(&project);
        Self::start(project, &flags)
    }

    pub fn signal(&self, signal: i32) {
        // SAFETY: `kill` touches no memory, and the id is that of a child not yet waited for.
        assert_eq!(unsafe { libc::kill(self.process.0.id() as i32, signal) }, 0);
    }

    pub fn set_clock(&self, time: &str) {
        self.project.write("clock.new", time);
        fs::rename(self.project.path("clock.new"), self.project.path("clock")).unwrap();
    }

    pub fn wait(&self, seconds: i64) {
        let now: Timestamp = self.project.read("clock").parse().unwrap();
        self.set_clock(&(now + SignedDuration::from_secs(seconds)).to_string());
    }

    /// The secret of the `backend` or the `admin`.
    pub fn secret(&self, whose: &str) -> String {
        self.project.read(&format!("referee-data/{whose}.secret")).trim().into()
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.project.path("referee-data/referee.sqlite")).unwrap()
    }

    pub fn stored_runs(&self) -> u32 {
        self.database().query_row("SELECT count(*) FROM runs", [], |row| row.get(0)).unwrap()
    }

    /// Every reply of every test is held to the OpenAPI document.
    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<Reply, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (k, v)| request.header(*k, *v));
        let (head, mut body) = self.agent.run(request.body(body).unwrap())?.into_parts();
        let body = serde_json::from_str(&body.read_to_string()?).unwrap_or_default();
        let reply = Reply { status: head.status.as_u16(), headers: head.headers, body };
        described::check(method, path, &reply);
        Ok(reply)
    }

    pub fn get(&self, path: &str, bearer: &str) -> Reply {
        self.send("GET", path, &[("authorization", &format!("Bearer {bearer}"))], "").unwrap()
    }

    pub fn try_post(&self, path: &str, bearer: &str, body: &Json) -> Result<Reply, ureq::Error> {
        let headers = [("authorization", &*format!("Bearer {bearer}"))];
        self.send("POST", path, &headers, &body.to_string())
    }

    pub fn post(&self, path: &str, bearer: &str, body: &Json) -> Reply {
        self.try_post(path, bearer, body).unwrap()
    }

    pub fn player<'a>(&'a self, id: &str, board: &str) -> Player<'a> {
        let pass = self.post("/v1/passes", &self.secret("backend"), &json!({ "player": id }));
        let pass = pass.is(200)["pass"].as_str().unwrap().into();
        Player { referee: self, pass, board: format!("/v1/games/g/boards/{board}") }
    }

    /// A board's entries. A query may follow its name.
    pub fn entries(&self, board: &str) -> Json {
        self.get(&format!("/v1/games/g/boards/{board}"), "").is(200)["entries"].take()
    }

    pub fn scores(&self, board: &str) -> Json {
        column(&self.entries(board), "score")
    }

    pub fn rewards(&self) -> Json {
        self.get("/v1/rewards", &self.secret("backend")).is(200)["rewards"].take()
    }

    pub fn held(&self) -> Json {
        self.get("/v1/reviews", &self.secret("admin")).is(200)["runs"].take()
    }

    pub fn review(&self, run: &Json, approve: bool) -> Reply {
        let path = format!("/v1/reviews/{}", run["run"]);
        self.post(&path, &self.secret("admin"), &json!({ "approve": approve }))
    }
}

/// A player at one board.
pub struct Player<'a> {
    referee: &'a Referee,
    pub pass: String,
    pub board: String,
}

impl Player<'_> {
    pub fn ask_token(&self, request: Json) -> Reply {
        self.referee.post(&format!("{}/tokens", self.board), &self.pass, &request)
    }

    pub fn token(&self) -> Json {
        self.ask_token(json!({ "version": 1 })).is(200)
    }

    /// Takes a token, and lets the run's time pass.
    pub fn play(&self, score: u32) -> Json {
        let receipt = receipt(&self.token(), score);
        self.referee.wait(RUN_SECONDS);
        receipt
    }

    pub fn submit(&self, receipt: &Json) -> Reply {
        self.referee.post(&format!("{}/runs", self.board), &self.pass, receipt)
    }

    #[track_caller]
    pub fn scores(&self, score: u32) -> Json {
        self.submit(&self.play(score)).is(201)
    }

    pub fn record(&self) -> Json {
        self.referee.get("/v1/games/g/record", &self.pass).is(200)["runs"].take()
    }
}

/// Asks until there is an answer, for work that the referee does on its own time.
#[track_caller]
pub fn eventually<T>(mut ask: impl FnMut() -> Option<T>) -> T {
    let attempt = |_| {
        std::thread::sleep(Duration::from_millis(50));
        ask()
    };
    (0..2400).find_map(attempt).expect("it happens within two minutes")
}
