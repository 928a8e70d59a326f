//! A drift repro outside the gate, for `replay` and `shrink`.

use super::declared;
use super::pair::Pair;
use super::reshape::{self, Reshaping};
use crate::corpus::StoredCase;
use crate::corpus::release::{self as releases, Release};
use crate::error::{Error, Result};
use crate::event::{Event, Kind, Listener};
use crate::oracle::{Experiment, Oracle};
use crate::project::Project;
use crate::runtime::Lineup;
use crate::triage::drift_id;

/// For a drift repro of the current version: one of today's runtimes beside the frozen build.
pub fn lineup_for_drift(
    project: &Project,
    today: &Lineup,
    file: &StoredCase,
    listener: Listener<'_>,
) -> Result<Option<Lineup>> {
    let (game, version) = (&today.game, today.game.version);
    let is_current = file.version.is_none_or(|own| own == version);
    let Some(note) =
        file.finding.as_ref().filter(|note| is_current && note.kind == Kind::Drift.to_string())
    else {
        return Ok(None);
    };
    let _lock = releases::lock_for_reading(project, &game.name)?;
    let mut release = Release::open(project, &game.name, version)?;
    if let Some(change) = declared::rule_changes(&release.game, game).first() {
        return Err(Error::Refused(format!(
            "this drift repro cannot be replayed against {}, since {change}",
            release.name()
        )));
    }
    release.game.schema = game.schema.clone();
    let pairs = Pair::all(project, today, &release)?;
    // These were found against the archive's digests and scores, and not against a build.
    if pairs.is_empty() || ["digests", "score"].iter().any(|key| note.id == drift_id(game, key)) {
        listener(Event::Warning(&format!(
            "only today's builds are compared here; `samerun gate` says whether they still drift from {}",
            release.name()
        )));
        return Ok(None);
    }
    let mut reshaping = Reshaping::new(today, &release, pairs.first())?;
    if note.id != drift_id(game, reshape::KEY) {
        reshaping.learn(pairs.first(), vec![file.case.clone()])?;
    }
    let mut lineups: Vec<Lineup> =
        pairs.iter().map(|pair| pair.ignoring(&reshaping.masked())).collect();
    // A drift in JavaScript can be traced to its line.
    lineups.sort_by_key(|lineup| lineup.builds.bundles.is_empty());
    let experiment = Experiment::plain(file.case.clone());
    for lineup in &lineups {
        if !Oracle::new(lineup, Kind::Drift).judge_fully(&experiment, None)?.1.is_empty() {
            return Ok(Some(lineup.clone()));
        }
    }
    let is_finder = |lineup: &&Lineup| {
        file.runtimes.iter().any(|named| named.name == lineup.runtimes[0].about().name)
    };
    Ok(lineups.iter().find(is_finder).or(lineups.first()).cloned())
}
