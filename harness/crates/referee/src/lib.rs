//! The referee over HTTP.
//!
//! A *leaderboard* (a board, in routes and settings) ranks runs of one game under one set of rules, and starts afresh in each *period*: a
//! day, a level, or all time. A *pass* says who a player is, and a *token* lets them submit one run.
//!
//! `routes` speaks HTTP, `tokens` and `submission` hold the rules, and `store` holds the data.

mod access;
mod api_error;
mod clock;
mod connections;
mod leaderboard;
mod limiter;
mod names;
mod pool;
mod routes;
mod secrets;
mod server;
mod store;
mod submission;
mod tokens;

use samerun_model::{case, error, event, files, interrupt, parallel, project, sys};
use samerun_verify as verify;

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::mpsc::SyncSender;

pub use clock::TimeSource;
pub use server::run;

use self::api_error::{ApiError, ApiResult};
use self::leaderboard::Leaderboard;
use self::limiter::Limiter;
use self::secrets::Secrets;
use self::store::Store;
use crate::verify::Verifier;

pub struct Options {
    /// With none, every game of the project.
    pub games: Vec<String>,
    pub listen: SocketAddr,
    /// The folder of the database and the secrets.
    pub data: PathBuf,
    pub trusted_proxies: Vec<IpAddr>,
    pub allowed_origins: Vec<String>,
    pub jobs: usize,
    /// How many submissions may wait for a worker.
    pub queue: usize,
    pub clock: TimeSource,
}

/// What every request shares.
struct Referee {
    verifier: Verifier,
    boards: Vec<Leaderboard>,
    store: Store,
    secrets: Secrets,
    clock: TimeSource,
    trusted_proxies: Vec<IpAddr>,
    writes: Limiter<IpAddr>,
    /// By game and player.
    bursts: Limiter<(String, String)>,
    /// Wakes the thread that minimizes desyncs.
    desync_stored: SyncSender<()>,
}

impl Referee {
    fn board(&self, game: &str, name: &str) -> ApiResult<&Leaderboard> {
        let found = self.boards.iter().find(|board| board.game.name == game && board.name == name);
        found.ok_or_else(|| ApiError::not_found("there is no such game or board; see /v1/games"))
    }
}
