//! Takes in each trial's verdicts as they come, while the workers go on with the next.

use std::hash::Hash;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustc_hash::FxHasher;

use crate::error::Result;
use crate::event::{Event, Kind, Phase, SearchLimit, Warning};
use crate::oracle::Oracle;
use crate::project::Limits;
use crate::runtime::{Cost, Start};
use crate::search::plan::COSTLY_START_SECONDS;
use crate::search::tally::Tally;
use crate::search::trial::{Trial, Verdicts};
use crate::search::{Options, Results};
use crate::triage::{Met, Origin};

/// A search that was given no length of its own ends when so many cases have hung.
const MOST_HANGS: u64 = 32;

/// Where a trial's case is from.
pub enum CaseSource {
    Search,
    Recording(PathBuf),
    Repro {
        path: PathBuf,
        is_unfinished: bool,
        /// What it means if it passes.
        passing: Passing,
    },
}

pub enum Passing {
    Fixed,
    /// A note that says why it proves little.
    Doubtful(String),
    /// It is of a fault that this search cannot show.
    Expected,
}

/// How trials are run, as far as findings decide that.
#[derive(Clone, Copy, PartialEq)]
pub struct TrialSettings {
    pub limits: Limits,
    pub trusts_warm_instances: bool,
}

pub struct Intake<'s, 'r> {
    pub results: &'s mut Results<'r>,
    pub oracle: Oracle<'s>,
    options: &'s Options,
    pub tally: Tally,
    pub fingerprint: FxHasher,
    /// What a case costs, and what the cases so far have, which sets the allowance for shrinking.
    pub cost: Cost,
    searched_seconds: f64,
    warm_instances_differ: bool,
    spent_before_turn: Duration,
    turn_started: Instant,
}

impl<'s, 'r> Intake<'s, 'r> {
    pub fn new(results: &'s mut Results<'r>, oracle: Oracle<'s>, options: &'s Options) -> Self {
        Self {
            results,
            tally: Tally::new(oracle.lineup),
            oracle,
            options,
            fingerprint: FxHasher::default(),
            cost: Cost::default(),
            searched_seconds: 0.0,
            warm_instances_differ: false,
            spent_before_turn: Duration::ZERO,
            turn_started: Instant::now(),
        }
    }

    pub fn start_turn(&mut self, spent: Duration) {
        (self.spent_before_turn, self.turn_started) = (spent, Instant::now());
    }

    /// The time of all this game's turns, up to now.
    pub fn elapsed(&self) -> Duration {
        self.spent_before_turn + self.turn_started.elapsed()
    }

    pub fn planned_cases(&self) -> Option<u64> {
        let (index, count) = self
            .options
            .shard
            .map_or((1, 1), |shard| (u64::from(shard.index), u64::from(shard.count)));
        self.options.cases.map(|cases| cases / count + u64::from(index <= cases % count))
    }

    /// What calls for a stop, even in the middle of a round.
    pub fn reason_to_stop(&self) -> Option<SearchLimit> {
        if self.options.fail_fast && self.results.has_open() {
            Some(SearchLimit::FailFast)
        } else {
            (self.options.time_per_game.is_some() && self.results.triage.open_hangs() >= MOST_HANGS)
                .then_some(SearchLimit::Hangs)
        }
    }

    pub fn limit_reached(&self) -> Option<SearchLimit> {
        let has_all =
            self.planned_cases().is_some_and(|planned| self.tally.summary.cases >= planned);
        self.reason_to_stop().or(has_all.then_some(SearchLimit::Cases))
    }

    pub fn terms(&self) -> TrialSettings {
        let triage = &self.results.triage;
        TrialSettings {
            limits: triage.lean_limits(self.oracle.limits),
            trusts_warm_instances: !self.warm_instances_differ && !triage.doubts_warm_instances(),
        }
    }

    pub fn announce(&mut self, phase: Phase) {
        self.tally.summary.seconds = self.elapsed().as_secs_f64();
        let (listener, game) = (self.results.listener, &self.tally.summary);
        listener(Event::Progress {
            game,
            planned_cases: self.planned_cases(),
            findings: self.results.triage.count(),
        });
        listener(Event::Phase { game: &game.name, phase });
    }

    /// Counts a trial if it `is_in_order`, and in any case stores and announces what it has found.
    pub fn take(
        &mut self,
        trial: &Trial,
        source: &CaseSource,
        verdicts: Verdicts,
        is_in_order: bool,
    ) -> Result<()> {
        let is_case = matches!(source, CaseSource::Search);
        if is_in_order || self.tally.summary.cases == 0 {
            self.tally.add(&verdicts, is_case);
            self.tally.summary.replayed += u64::from(!is_case && !verdicts.is_partial);
            self.searched_seconds += self.cost.of(verdicts.ticks);
            self.results.reached.note_run(verdicts.ticks);
            self.results.add_reach(&verdicts.reached, self.oracle.disagreement == Kind::Drift);
            if is_case {
                trial.case.hash(&mut self.fingerprint);
            }
        }
        if verdicts.limits_were_too_low {
            self.results.triage.restore_limits();
        }
        if verdicts.warm_instances_differ
            && !std::mem::replace(&mut self.warm_instances_differ, true)
        {
            let warning = format!(
                "a case of {} failed on instances that had played others, and passed on fresh ones, so something may outlive a run; the rest is played on fresh ones",
                self.tally.summary.name
            );
            self.tally.summary.warnings.push(Warning::new(
                "outlives-run",
                "warm instances",
                warning,
            ));
        }
        if let (CaseSource::Recording(path) | CaseSource::Repro { path, .. }, Some(problem)) =
            (source, &verdicts.illegal_move)
        {
            let file = self.results.project.relative(path);
            let message = format!("{file} was compared only in part: {problem}");
            self.tally.summary.warnings.push(Warning::new("illegal-move", file, message));
        }
        let origin = match source {
            CaseSource::Repro { path, is_unfinished, passing } => {
                match passing {
                    _ if verdicts.illegal_move.is_some() => {}
                    _ if verdicts.is_partial || !verdicts.sightings.is_empty() => {}
                    Passing::Fixed => self.tally.summary.fixed += 1,
                    Passing::Doubtful(note) => self.tally.summary.notes.push(note.clone()),
                    Passing::Expected => {}
                }
                if *is_unfinished && self.options.shrinks {
                    Origin::Unfinished(path)
                } else {
                    Origin::File(path)
                }
            }
            _ => Origin::Search(Met {
                cases: self.tally.summary.cases,
                seconds: self.elapsed().as_secs_f64(),
            }),
        };
        for sighting in verdicts.sightings {
            if !(self.options.fail_fast && self.results.has_open()) {
                self.results.triage.enter(&self.oracle, sighting, origin)?;
            }
        }
        Ok(())
    }

    /// Shrinks and explains what is new. Whatever warm instances give is confirmed on fresh ones, so
    /// where a start is costly they need not be vouched for yet.
    pub fn refine(&mut self, is_vouched_for: bool) -> Result<()> {
        let is_warm = self.terms().trusts_warm_instances
            && (is_vouched_for || self.cost.fresh_start > COSTLY_START_SECONDS);
        let oracle = self.oracle.clone().starting(if is_warm { Start::Warm } else { Start::Fresh });
        self.results.triage.refine(&oracle, self.searched_seconds)
    }
}
