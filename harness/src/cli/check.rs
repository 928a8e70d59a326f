//! `samerun check` and `samerun fuzz`.

use std::time::Duration;

use super::flags::SearchFlags;
use super::session::{self, Storing};
use super::{CommonFlags, Status};
use crate::error::Result;
use crate::event::Asked;
use crate::search::{self, Options};

/// Where neither --cases nor --time is given.
const TIME_PER_GAME: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// The games to search [default: all]
    #[arg(value_name = "GAME")]
    games: Vec<String>,
    #[command(flatten)]
    search: SearchFlags,
}

pub(super) fn check(args: Args, common: &CommonFlags) -> Result<Status> {
    let is_plain = args.search.cases.is_none() && args.search.time.is_none();
    let options =
        Options { time_per_game: is_plain.then_some(TIME_PER_GAME), ..args.search.options(common) };
    run(&args.games, &options, args.search.asked("check", Some(0)), common)
}

pub(super) fn fuzz(args: Args, common: &CommonFlags) -> Result<Status> {
    let seed = args.search.seed.unwrap_or_else(|| fastrand::u32(..).into());
    run(
        &args.games,
        &Options { cases: args.search.cases, seed, ..args.search.options(common) },
        args.search.asked("fuzz", None),
        common,
    )
}

fn run(games: &[String], options: &Options, asked: Asked, common: &CommonFlags) -> Result<Status> {
    let learns = asked.command == "fuzz";
    session::run(common, Storing::Reports(options.shard), Some(asked), |project, listener| {
        let lineups = search::assemble(
            project,
            &project.select(games)?,
            &common.selection(),
            options,
            listener,
        )?;
        search::check_all(project, &lineups, options, learns, listener)
    })
}
