//! `samerun check` and `samerun fuzz`.

use super::flags::SearchFlags;
use super::session::{self, Filing};
use super::{Shared, Status};
use crate::build::Builder;
use crate::error::Result;
use crate::event::Kind;
use crate::oracle::{Oracle, conditions};
use crate::runtime::Lineup;
use crate::search::{self, Options};

#[derive(clap::Args)]
pub struct Args {
    /// The games to search [default: all]
    #[arg(value_name = "GAME")]
    games: Vec<String>,
    #[command(flatten)]
    search: SearchFlags,
}

pub(super) fn check(args: Args, shared: &Shared) -> Result<Status> {
    run(&args.games, &args.search.options(shared), false, shared)
}

pub(super) fn fuzz(args: Args, shared: &Shared) -> Result<Status> {
    let seed = args.search.seed.unwrap_or_else(|| fastrand::u32(..).into());
    run(
        &args.games,
        &Options { cases: args.search.cases, seed, ..args.search.options(shared) },
        true,
        shared,
    )
}

fn run(games: &[String], options: &Options, learns: bool, shared: &Shared) -> Result<Status> {
    session::run(shared, Filing::Reports(options.shard), |project, listener| {
        let (games, selection) = (project.select(games)?, shared.selection());
        selection.check_names(&games)?;
        let mut builder = Builder::new(project, listener);
        let mut lineups = Vec::new();
        for game in games {
            let mut lineup = Lineup::assemble(&mut builder, game, &selection)?;
            if options.conditions {
                conditions::prepare(conditions::ALL, &mut lineup, &mut builder)?;
            }
            lineups.push(lineup);
        }
        let oracles = lineups.iter().map(|lineup| Oracle::new(lineup, Kind::Mismatch)).collect();
        search::check_all(project, oracles, options, learns, listener)
    })
}
