//! Looks for faults: chooses cases, has the oracle judge them, and makes findings of what it says.

mod guide;
mod plan;
mod rounds;
mod stored;
mod tally;
mod trial;

use std::path::Path;
use std::time::{Duration, Instant};

pub use guide::covering_set;

use self::plan::Plan;
use self::rounds::Search;
use self::tally::Tally;
use crate::case::Case;
use crate::corpus::StoredCase;
use crate::error::{Error, Result};
use crate::event::{Event, Finding, GameSummary, Listener, Shard};
use crate::oracle::Oracle;
use crate::project::Project;
use crate::triage::{Ledger, Origin, Sighting};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Strategy {
    /// Go on from cases that reached new code or new states
    Guided,
    /// Make every case afresh
    Random,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The search ends at whichever of these two is reached first, or at Ctrl-C.
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    pub seed: u64,
    pub strategy: Strategy,
    pub shard: Option<Shard>,
    pub conditions: bool,
    pub fail_fast: bool,
    /// Whether findings are minimized and explained.
    pub shrinks: bool,
    pub jobs: usize,
}

impl Default for Options {
    /// What `check` does when given no flag.
    fn default() -> Self {
        Self {
            cases: Some(200),
            time: None,
            seed: 0,
            strategy: Strategy::Guided,
            shard: None,
            conditions: true,
            fail_fast: false,
            shrinks: true,
            jobs: crate::parallel::cores(),
        }
    }
}

pub struct Searched {
    pub summary: GameSummary,
    pub findings: Vec<Finding>,
    /// The cases that reached something new.
    pub discoveries: Vec<Case>,
}

/// Replays the stored cases, then searches. It stores repros and sends `Progress`; the caller sends
/// `GameFinished`. An oracle for `Drift` replays only the drift repros of the game's version.
pub fn check(
    project: &Project,
    oracle: Oracle<'_>,
    options: &Options,
    listener: Listener<'_>,
) -> Result<Searched> {
    check_from(project, oracle, &[], options, listener)
}

/// [`check`], with a guide that goes on from the `known` cases as from its own.
pub fn check_from(
    project: &Project,
    oracle: Oracle<'_>,
    known: &[Case],
    options: &Options,
    listener: Listener<'_>,
) -> Result<Searched> {
    let mut searches = [Search::new(project, oracle, options, listener)?];
    searches[0].known = known;
    take_turns(&mut searches, options)?;
    let [search] = searches;
    search.finish()
}

/// [`check`] for several games, sending `GameFinished` for each. A search that `learns` resumes from
/// the corpus and adds to it, and Ctrl-C is its usual end.
pub fn check_all(
    project: &Project,
    oracles: Vec<Oracle<'_>>,
    options: &Options,
    learns: bool,
    listener: Listener<'_>,
) -> Result<()> {
    let mut oracles = oracles.into_iter().peekable();
    // Games that share a time limit, or have no limit, must take turns.
    let together = if options.time.is_none() && options.cases.is_some() { 1 } else { usize::MAX };
    while oracles.peek().is_some() {
        let searches = oracles
            .by_ref()
            .take(together)
            .map(|oracle| Search::new(project, oracle, options, listener));
        let mut searches = searches.collect::<Result<Vec<_>>>()?;
        searches.iter_mut().filter(|_| learns).try_for_each(Search::keep_learning)?;
        let mut ended = take_turns(&mut searches, options);
        let is_cut_short = matches!(ended, Err(Error::Interrupted))
            || options.fail_fast && searches.iter().any(Search::has_failed);
        if learns && is_cut_short {
            ended = ended.or_else(|error| {
                if matches!(error, Error::Interrupted) { Ok(()) } else { Err(error) }
            });
        }
        let has_failed = searches.iter().any(Search::has_failed);
        // What was found before an error is still reported.
        for search in searches {
            match search.finish() {
                Ok(done) => {
                    listener(Event::GameFinished { game: &done.summary, findings: &done.findings })
                }
                Err(_) if has_failed && is_cut_short => {}
                Err(error) => ended = ended.and(Err(error)),
            }
        }
        if ended.is_err() || is_cut_short {
            return ended;
        }
    }
    Ok(())
}

/// Gives a round to whichever search has had the least time, until all are done or time is up.
fn take_turns(searches: &mut [Search<'_>], options: &Options) -> Result<()> {
    let deadline = options.time.and_then(|time| Instant::now().checked_add(time));
    let must_stop =
        |searches: &[Search<'_>]| options.fail_fast && searches.iter().any(Search::has_failed);
    // Each game gets one round, however short the time.
    for turn in 0..searches.len() {
        if !must_stop(searches) {
            searches[turn].replay_stored()?;
        }
        if !must_stop(searches) && !searches[turn].is_done() {
            searches[turn].round(None)?;
        }
    }
    while !must_stop(searches) && deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let waiting = searches.iter_mut().filter(|search| !search.is_done());
        let Some(search) = waiting.min_by(|a, b| a.seconds().total_cmp(&b.seconds())) else {
            break;
        };
        search.round(deadline)?;
    }
    Ok(())
}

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
) -> Result<Searched> {
    let (started, lineup) = (Instant::now(), oracle.lineup);
    let (mut plan, mut tally) = (Plan::new(&oracle, how.conditions)?, Tally::new(lineup));
    let mut trial = stored::trial(lineup, &project.relative(how.path), file)?;
    trial.pairings = plan.for_case(0, 0);
    let verdicts = trial.run(&oracle, &plan)?;
    tally.add(&verdicts);
    verdicts.pairings.iter().for_each(|&(pairing, lacks)| plan.record(pairing, lacks));
    let origin = if how.shrinks {
        Origin::Search { cases: 1, seconds: 0.0 }
    } else {
        Origin::File(how.path)
    };
    let mut ledger = Ledger::new(project, oracle, listener);
    for (experiment, symptom) in verdicts.symptoms {
        ledger.enter(Sighting { experiment, symptom }, lineup.game.limits, origin)?;
    }
    let findings: Vec<Finding> = ledger.findings().cloned().collect();
    if findings.is_empty() {
        tally.require_comparison()?;
        let absent = stored::absent_runtimes(lineup, file);
        tally.summary.notes.extend((!absent.is_empty()).then(|| {
            format!("this repro was found with {}, which did not run", absent.join(", "))
        }));
    }
    tally.warnings(&ledger).iter().for_each(|warning| listener(Event::Warning(warning)));
    let summary = GameSummary {
        cases: 1,
        conditions: plan.summaries(),
        seconds: started.elapsed().as_secs_f64(),
        ..tally.summary
    };
    Ok(Searched { summary, findings, discoveries: Vec::new() })
}
