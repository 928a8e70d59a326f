//! Looks for faults: chooses cases, has the oracle judge them, and makes findings of what it says.

mod audit;
mod bot;
mod budget;
mod explore;
mod plan;
mod reach;
mod results;
mod rounds;
mod schedule;
mod stored;
mod tally;
mod trial;
mod turns;

use std::time::Duration;

pub(crate) use budget::Budget;
pub use explore::covering_set;
pub use results::{Results, require_reach};
pub use stored::{Examination, examine};
pub use turns::{check, check_all};

use crate::build::Builder;
use crate::case::Case;
use crate::error::Result;
use crate::event::{GameSummary, Listener, Shard};
use crate::oracle::conditions;
use crate::project::{Game, Project};
use crate::runtime::{Lineup, Selection};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Strategy {
    /// Go on from cases that reached new code or new states
    Guided,
    /// Make every case afresh
    Random,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The search ends at whichever of these three is reached first, or at Ctrl-C.
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    /// A limit for each game, where `time` is one for all.
    pub time_per_game: Option<Duration>,
    pub seed: u64,
    pub strategy: Strategy,
    pub shard: Option<Shard>,
    pub conditions: bool,
    pub fail_fast: bool,
    /// Whether findings are minimized and explained.
    pub shrinks: bool,
    pub jobs: usize,
    pub denies_warnings: bool,
}

impl Default for Options {
    /// The cases that `check` searches when given no flag.
    fn default() -> Self {
        Self {
            cases: Some(200),
            time: None,
            time_per_game: None,
            seed: 0,
            strategy: Strategy::Guided,
            shard: None,
            conditions: true,
            fail_fast: false,
            shrinks: true,
            denies_warnings: false,
            jobs: crate::parallel::cores(),
        }
    }
}

impl Options {
    /// What loading these games has left of `time`.
    pub(crate) fn time_after(&self, loaded: &[Lineup]) -> Option<Duration> {
        self.time
            .map(|time| time.saturating_sub(loaded.iter().map(|lineup| lineup.load_time).sum()))
    }
}

pub struct Searched {
    pub summary: GameSummary,
    /// The cases that reached something new.
    pub discoveries: Vec<Case>,
    /// An error if the search could not do its job. What it found by then still stands.
    pub ending: Result<()>,
}

/// Builds the games and starts their runtimes. Loading counts against the time, and building does not.
pub fn assemble(
    project: &Project,
    games: &[&Game],
    selection: &Selection,
    options: &Options,
    listener: Listener<'_>,
) -> Result<Vec<Lineup>> {
    selection.check_names(games)?;
    let (mut builder, mut lineups) = (Builder::new(project, listener), Vec::new());
    let chosen: Vec<_> =
        games.iter().map(|game| conditions::of_game(game)).collect::<Result<_>>()?;
    for (game, chosen) in games.iter().zip(chosen) {
        let load_time = options
            .time_after(&lineups)
            .map(|left| left.saturating_add(budget::GRACE))
            .or(options.time_per_game);
        let lineup =
            Lineup::assemble(&mut builder, game, &Selection { load_time, ..selection.clone() })?;
        if options.conditions {
            conditions::prepare(&chosen, &lineup, listener)?;
        }
        // Builds are no part of a search's time.
        lineup.counted(listener);
        lineups.push(lineup);
    }
    Ok(lineups)
}
