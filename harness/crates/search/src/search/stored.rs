//! Trials of cases that come from files.

use std::path::Path;
use std::time::Instant;

use super::plan::Plan;
use super::schedule::{Players, Schedule};
use super::tally::Tally;
use super::trial::{Setting, Trial};
use crate::corpus::StoredCase;
use crate::error::{Error, Result};
use crate::event::{Finding, GameSummary, Kind, Listener};
use crate::oracle::{Choices, Fit, Oracle, Variation, conditions};
use crate::project::Project;
use crate::runtime::Lineup;
use crate::triage::{Known, Met, Origin, Triage};

/// How a case file is examined.
#[derive(Clone, Copy)]
pub struct Examination<'a> {
    pub path: &'a Path,
    /// Whether to try every condition on it, besides the one that it names.
    pub conditions: bool,
    /// Whether to minimize what it shows and store that, or to report it as it is.
    pub shrinks: bool,
}

/// Runs one case everywhere.
pub fn examine(
    project: &Project,
    oracle: Oracle<'_>,
    file: &StoredCase,
    how: Examination<'_>,
    listener: Listener<'_>,
) -> Result<(GameSummary, Vec<Finding>)> {
    let (started, lineup) = (Instant::now(), oracle.lineup);
    let schedule = Schedule::everyone(lineup);
    let (mut plan, mut tally) = (Plan::new(lineup, &schedule, how.conditions)?, Tally::new(lineup));
    let trial = Trial { pairings: plan.all(), ..trial(lineup, &project.relative(how.path), file)? };
    let verdicts = trial.run(&Setting {
        oracle: oracle.clone(),
        limits: oracle.limits,
        plan: &plan,
        schedule: &schedule,
        known: Known::default(),
        measurer: None,
    })?;
    if let Some(problem) = verdicts.illegal_move.as_ref().filter(|_| verdicts.sightings.is_empty())
    {
        return Err(Error::Refused(format!("{}: {problem}", project.relative(how.path))));
    }
    tally.add(&verdicts, true);
    verdicts.tried.iter().for_each(|tried| plan.record(*tried));
    let origin = if how.shrinks {
        Origin::Search(Met { cases: 1, seconds: 0.0 })
    } else {
        Origin::File(how.path)
    };
    let mut triage = Triage::new(project, if how.shrinks { listener } else { &|_| {} });
    triage.shortcuts = Some(super::explore::shortcuts);
    verdicts
        .sightings
        .into_iter()
        .try_for_each(|sighting| triage.enter(&oracle, sighting, origin))?;
    match triage.refine(&oracle, f64::INFINITY) {
        Err(Error::Interrupted) if triage.has_open() => triage.conclude()?,
        refined => refined?,
    }
    if triage.count() == 0 {
        tally.require_comparison()?;
        let absent = absent_runtimes(lineup, file);
        tally.summary.notes.extend((!absent.is_empty()).then(|| {
            format!("this repro was found with {}, which did not run", absent.join(", "))
        }));
    }
    let summary = GameSummary {
        conditions: plan.summaries(),
        warnings: tally.nan_warning(&lineup.game).into_iter().collect(),
        timings: crate::timings::of(&lineup.game.name),
        seconds: started.elapsed().as_secs_f64(),
        ..tally.summary
    };
    Ok((summary, triage.findings()))
}

/// The trial of a stored case on every runtime, under the condition that its file names, if any.
/// `name` is the file's.
pub fn trial(lineup: &Lineup, name: &str, stored: &StoredCase) -> Result<Trial> {
    let mut trial = Trial {
        case: stored.case.clone(),
        players: Players::all(lineup),
        is_fresh: true,
        variations: Vec::new(),
        pairings: Vec::new(),
        seed: 0,
    };
    let Some(note) = &stored.condition else { return Ok(trial) };
    let condition = conditions::named(&note.name)
        .ok_or_else(|| Error::Refused(format!("{name}: {}", conditions::unknown(&note.name))))?;
    let runtimes = lineup
        .runtime(&note.runtime)
        .map_or_else(|| lineup.fastest_of_each_build(stored.case.ticks), |runtime| vec![runtime]);
    let choices = Choices {
        ticks: note.ticks.clone(),
        options: note.options.clone(),
        other: note.other.clone(),
    };
    let runtimes = runtimes
        .into_iter()
        .map(|runtime| runtime.about())
        .filter(|about| condition.fit(lineup, about) == Fit::Applies);
    trial.variations.extend(runtimes.map(|about| Variation {
        condition,
        runtime: about.name.clone(),
        choices: choices.clone(),
    }));
    Ok(trial)
}

/// The runtimes on which a repro was found that are not here, and without which a pass proves little.
pub fn absent_runtimes<'s>(lineup: &Lineup, stored: &'s StoredCase) -> Vec<&'s str> {
    // A crash that was met beside a frozen build shows without it.
    let is_drift = stored.finding.as_ref().is_some_and(|note| note.kind == Kind::Drift.to_string());
    let frozen = stored.version.map(|version| format!("@v{version}")).filter(|_| !is_drift);
    let is_needless = |name: &str| frozen.as_ref().is_some_and(|suffix| name.ends_with(suffix));
    stored
        .runtimes
        .iter()
        .map(|runtime| runtime.name.as_str())
        .filter(|name| lineup.runtime(name).is_none() && !is_needless(name))
        .collect()
}
