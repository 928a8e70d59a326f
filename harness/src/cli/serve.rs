//! `samerun serve`.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use serde_json::json;

use super::{CommonFlags, Status};
use crate::error::Result;
use crate::report::print;
use crate::serve::{self, Options, TimeSource};

#[derive(clap::Args)]
pub struct Args {
    /// The games to referee [default: all]
    #[arg(value_name = "GAME")]
    games: Vec<String>,
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: IpAddr,
    /// The port to listen on; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 8787)]
    port: u16,
    /// The folder for the database and the secrets [default: referee-data, beside samerun.toml]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Believe X-Forwarded-For from these addresses
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    trust_proxy: Vec<IpAddr>,
    /// Let pages from these origins call the referee, or from any with `*`
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    allow_origin: Vec<String>,
    /// How many runs may wait for a worker before more are answered with 503
    #[arg(long, value_name = "N", default_value_t = 64)]
    queue: u16,
    /// For tests: read the time from this file at every request
    #[arg(long, value_name = "FILE")]
    clock_file: Option<PathBuf>,
}

pub(super) fn run(args: Args, common: &CommonFlags) -> Result<Status> {
    let project = common.project()?;
    let options = Options {
        games: args.games,
        listen: SocketAddr::new(args.host, args.port),
        data: args.data.unwrap_or_else(|| project.root.join("referee-data")),
        trusted_proxies: args.trust_proxy,
        allowed_origins: args.allow_origin,
        jobs: common.jobs(),
        queue: args.queue.into(),
        clock: args.clock_file.map_or(TimeSource::System, TimeSource::File),
    };
    serve::run(project, common.runtime.clone(), options, |address| match common.json {
        true => print(json!({ "url": format!("http://{address}") })),
        false => print(format!("listening on http://{address}")),
    })?;
    Ok(Status::Clean)
}
