//! The release gate: freezing a rules version, and holding later builds to it.
//!
//! *Drift* is a change of the rules under a version that is already released. A *change of shape*
//! is a field that the state gained or lost while all the others stayed the same.

mod add;
mod archive;
mod blame;
mod budget;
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

use std::time::Instant;

pub use add::add_replays;
pub use blame::blame;
pub use freeze::release;
pub use merge::{Merged, merge};
pub use replay::lineup_for_drift;
pub use repros::{retired_folder, retirement};

use self::budget::Budget;
use crate::build::Builder;
use crate::corpus::release::{self as releases, Release};
use crate::error::{Error, Result};
use crate::event::{Event, Finding, Kind, Listener, Shard};
use crate::oracle::{Oracle, conditions};
use crate::project::{Game, Project};
use crate::runtime::{Lineup, Selection};
use crate::search::{self, Options, Searched};

/// What every step of one command shares.
pub struct Context<'a> {
    pub project: &'a Project,
    pub selection: Selection,
    pub options: Options,
    pub listener: Listener<'a>,
}

/// Checks each game, and holds it to its releases. It sends `GameFinished` for each.
pub fn gate(context: &Context<'_>, games: &[&Game], allows_unreleased: bool) -> Result<()> {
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
    context.for_each_game(games, |today, budget| {
        let game = &today.game;
        let _lock = releases::lock_for_reading(project, &game.name)?;
        let releases = releases::open_all(project, &game.name)?;
        let mut searched = context.check(today, current(&releases, game), budget)?;
        let held = hold(context, today, &releases, budget, &mut searched);
        Ok((searched, held))
    })
}

fn current<'a>(releases: &'a [Release], game: &Game) -> Option<&'a Release> {
    releases.iter().find(|release| release.game.version == game.version)
}

fn hold(
    context: &Context<'_>,
    today: &Lineup,
    releases: &[Release],
    budget: Budget,
    searched: &mut Searched,
) -> Result<()> {
    let version = today.game.version;
    if current(releases, &today.game).is_none() {
        searched
            .summary
            .notes
            .push(format!("version {version} is not released, so nothing holds it to its rules"));
    }
    let previous =
        releases.iter().map(|release| release.game.version).filter(|&old| old < version).max();
    for release in releases {
        if context.options.fail_fast && has_open(&searched.findings) {
            searched
                .summary
                .notes
                .push(format!("--fail-fast left version {} unchecked", release.game.version));
        } else if release.game.version == version {
            let drift = drift::find(context, today, release, budget, &mut searched.summary)?;
            add_findings(
                searched,
                drift.findings.into_iter().chain(drift.shape.map(|(finding, _)| finding)),
            );
        } else {
            let today = Some(today).filter(|_| previous == Some(release.game.version));
            bump::verify(context, release, today, &mut searched.summary)?;
        }
        let strays = release.strays()?;
        if !strays.is_empty() {
            searched.summary.notes.push(format!(
                "the manifest of {} does not list {}",
                release.name(),
                strays.join(", ")
            ));
        }
    }
    Ok(())
}

fn has_open(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| !finding.allowed)
}

/// A fault of the game itself shows both in `check` and against the frozen build.
fn add_findings(searched: &mut Searched, found: impl IntoIterator<Item = Finding>) {
    for finding in found {
        if searched.findings.iter().all(|known| known.id != finding.id) {
            searched.findings.push(finding);
        }
    }
}

impl Context<'_> {
    /// The end of a note whose numbers are one shard's, since joined shards keep each note once.
    fn in_shard(&self) -> String {
        let name = |Shard { index, count }| format!(" (shard {index}/{count})");
        self.options.shard.map(name).unwrap_or_default()
    }

    /// Builds the games, and gives each its share of the time. `work` gives what it found, which
    /// is reported, and then whether it could finish.
    fn for_each_game(
        &self,
        games: &[&Game],
        work: impl Fn(&Lineup, Budget) -> Result<(Searched, Result<()>)>,
    ) -> Result<()> {
        self.selection.check_names(games)?;
        let mut builder = Builder::new(self.project, self.listener);
        let assemble = |game: &&Game| {
            let mut lineup = Lineup::assemble(&mut builder, game, &self.selection)?;
            if self.options.conditions {
                conditions::prepare(conditions::ALL, &mut lineup, &mut builder)?;
            }
            Ok(lineup)
        };
        let lineups: Vec<Lineup> = games.iter().map(assemble).collect::<Result<_>>()?;
        let (budget, count) = (Budget::starting_now(self.options.time), lineups.len());
        for (position, lineup) in lineups.into_iter().enumerate() {
            let started = Instant::now();
            let (Searched { mut summary, findings, .. }, finished) =
                work(&lineup, budget.share(count - position))?;
            summary.seconds = started.elapsed().as_secs_f64();
            (self.listener)(Event::GameFinished { game: &summary, findings: &findings });
            finished.and_then(|()| crate::interrupt::check())?;
            if self.options.fail_fast && has_open(&findings) {
                break;
            }
        }
        Ok(())
    }

    /// `check`, which leaves half of the time if a search against `release` is to follow.
    fn check(&self, today: &Lineup, release: Option<&Release>, budget: Budget) -> Result<Searched> {
        let retired = repros::retire(self.project, &today.game)?;
        let drift_follows =
            release.map_or(Ok(false), |release| drift::needs_search(today, release))?;
        let options = Options {
            time: budget.share(1 + usize::from(drift_follows)).time(),
            ..self.options.clone()
        };
        let mut searched = search::check(
            self.project,
            Oracle::new(today, Kind::Mismatch),
            &options,
            self.listener,
        )?;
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
