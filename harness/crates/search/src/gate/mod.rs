//! The release gate: freezing a rules version, and holding later builds to it.
//!
//! *Drift* is a change of the rules under a version that is already released. A *change of shape*
//! is a field that the state gained or lost while all the others stayed the same.

mod add;
mod archive;

mod bump;
mod declared;
mod drift;
mod entry;
mod freeze;
mod merge;
mod pair;
mod play;
mod recorder;
mod replay;
mod repros;
mod reshape;
mod shape;
mod stream;
mod unexercised;

use std::time::Instant;

pub use add::add_replays;

pub use freeze::release;
pub use merge::{Merged, merge};
pub use replay::lineup_for_drift;
pub use repros::{retired_folder, retirement};

use crate::corpus::release::{self as releases, Release};
use crate::error::{Error, Result};
use crate::event::{GameSummary, Kind, Listener, Shard};
use crate::oracle::Oracle;
use crate::project::{Game, Project, Surroundings};
use crate::runtime::{Code, Lineup, Selection};
use crate::search::{self, Budget, Options, Results, Searched};

/// What every step of one command shares.
pub struct Invocation<'a> {
    pub project: &'a Project,
    pub selection: Selection,
    pub options: Options,
    pub listener: Listener<'a>,
}

/// Checks each game, and holds it to its releases. It sends `GameFinished` for each.
pub fn gate(context: &Invocation<'_>, games: &[&Game], allows_unreleased: bool) -> Result<()> {
    let project = context.project;
    let mut unreleased = Vec::new();
    // A damaged archive is told at once, and not after the builds.
    for game in games {
        let _lock = releases::lock_for_reading(project, &game.name)?;
        if current(&releases::open_all(project, &game.name)?, game).is_none() {
            unreleased.push(format!("version {} of {}", game.version, game.name));
        }
    }
    if !unreleased.is_empty() && !allows_unreleased {
        return Err(Error::Refused(format!(
            "there is no release of {}; freeze it with `samerun release`, or pass --allow-unreleased",
            unreleased.join(", or of ")
        )));
    }
    context.for_each_game(games, |today, budget, results| {
        let game = &today.game;
        let _lock = releases::lock_for_reading(project, &game.name)?;
        let releases = releases::open_all(project, &game.name)?;
        let Searched { mut summary, ending, .. } =
            context.check(results, today, current(&releases, game), budget)?;
        let held =
            ending.and_then(|()| hold(context, results, today, &releases, budget, &mut summary));
        Ok((summary, held))
    })
}

/// A game under the surroundings that its version was released with, if it was.
pub fn as_released(project: &Project, game: &Game) -> Result<Game> {
    let _lock = releases::lock_for_reading(project, &game.name)?;
    let is_released = releases::versions(project, &game.name)?.contains(&game.version);
    let release =
        is_released.then(|| Release::open(project, &game.name, game.version)).transpose()?;
    Ok(Game {
        surroundings: release.map_or(game.surroundings, |own| own.game.surroundings),
        ..game.clone()
    })
}

fn surroundings_note(Lineup { game, runtimes, .. }: &Lineup) -> Option<String> {
    let is_surrounded =
        |code: &Code| matches!(code, Code::JavaScript(_) | Code::Wasm { uses_wasi: true });
    let matters = runtimes.iter().any(|runtime| is_surrounded(&runtime.about().code));
    (matters && game.surroundings != Surroundings::CURRENT).then(|| {
        format!("version {} was played under surroundings {}, as it was released; `check` and the next version get today's", game.version, u32::from(game.surroundings))
    })
}

fn current<'a>(releases: &'a [Release], game: &Game) -> Option<&'a Release> {
    releases.iter().find(|release| release.game.version == game.version)
}

fn hold(
    context: &Invocation<'_>,
    results: &mut Results<'_>,
    today: &Lineup,
    releases: &[Release],
    budget: Budget,
    summary: &mut GameSummary,
) -> Result<()> {
    let version = today.game.version;
    if current(releases, &today.game).is_none() {
        summary
            .notes
            .push(format!("version {version} is not released, so nothing holds it to its rules"));
    }
    let previous =
        releases.iter().map(|release| release.game.version).filter(|&old| old < version).max();
    for release in releases {
        if context.options.fail_fast && results.has_open() {
            summary
                .notes
                .push(format!("--fail-fast left version {} unchecked", release.game.version));
        } else if release.game.version == version {
            let drift = drift::find(context, results, today, release, budget, summary)?;
            if let Some(shape) = drift.shape {
                results.other_findings.push(shape.into_finding(context.project, &today.game)?);
            }
        } else {
            let today = Some(today).filter(|_| previous == Some(release.game.version));
            bump::verify(context, release, today, summary)?;
        }
        let strays = release.strays()?;
        if !strays.is_empty() {
            summary.notes.push(format!(
                "the manifest of {} does not list {}",
                release.name(),
                strays.join(", ")
            ));
        }
    }
    Ok(())
}

impl Invocation<'_> {
    /// The end of a note whose numbers are one shard's, since joined shards keep each note once.
    fn in_shard(&self) -> String {
        let name = |Shard { index, count }| format!(" (shard {index}/{count})");
        self.options.shard.map(name).unwrap_or_default()
    }

    /// Builds the games, and gives each its share of the time. `work` gives its summary, which is
    /// reported with the results, and then whether it could finish.
    fn for_each_game(
        &self,
        games: &[&Game],
        work: impl Fn(&Lineup, Budget, &mut Results<'_>) -> Result<(GameSummary, Result<()>)>,
    ) -> Result<()> {
        let games: Vec<Game> =
            games.iter().map(|game| as_released(self.project, game)).collect::<Result<_>>()?;
        let lineups = search::assemble(
            self.project,
            &Vec::from_iter(&games),
            &self.selection,
            &self.options,
            self.listener,
        )?;
        let (budget, count) =
            (Budget::starting_now(self.options.time_after(&lineups)), lineups.len());
        let mut shortfalls = Vec::new();
        for (position, lineup) in lineups.into_iter().enumerate() {
            let started = Instant::now();
            let mut results = Results::new(self.project, &lineup, &self.options, self.listener);
            let (mut summary, finished) =
                work(&lineup, budget.share(count - position), &mut results)?;
            summary.notes.extend(surroundings_note(&lineup));
            let concluded = results.triage.conclude();
            summary.seconds = (started.elapsed() + lineup.load_time).as_secs_f64();
            shortfalls.extend(results.report(summary, &self.options));
            finished.and(concluded).and_then(|()| crate::interrupt::check())?;
            if self.options.fail_fast && results.has_open() {
                break;
            }
        }
        search::require_reach(shortfalls)
    }

    /// `check`, which leaves half of the time if a search against `release` is to follow.
    fn check(
        &self,
        results: &mut Results<'_>,
        today: &Lineup,
        release: Option<&Release>,
        budget: Budget,
    ) -> Result<Searched> {
        let retired = repros::retire(self.project, &today.game)?;
        let drift_follows =
            release.map_or(Ok(false), |release| drift::needs_search(today, release))?;
        let options = Options {
            time: budget.share(1 + usize::from(drift_follows)).time(),
            ..self.options.clone()
        };
        let mut searched =
            search::check(results, Oracle::new(today, Kind::Mismatch), &[], &options);
        if retired > 0 {
            let folder = self.project.relative(&retired_folder(self.project, &today.game));
            searched
                .summary
                .notes
                .push(format!("the bump retired {retired} of the drift repros to {folder}"));
        }
        Ok(searched)
    }
}
