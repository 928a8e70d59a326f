//! The search of one game, a round at a time.
//!
//! A round's work is planned before any of it runs and taken in in that order, and effort is counted
//! and never timed. So the cases do not depend on how many workers there are.

mod learning;
mod replaying;

use std::hash::{BuildHasher, Hash, Hasher};
use std::time::Instant;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHasher};

use self::learning::Learning;
use super::guide::{Expedition, Guide, Log};
use super::plan::Plan;
use super::tally::Tally;
use super::trial::{Trial, Verdicts};
use super::{Options, Searched, Strategy};
use crate::case::{Case, generate};
use crate::error::{Error, Result};
use crate::event::{CoveragePoint, Event, Kind, Listener};
use crate::oracle::Oracle;
use crate::project::{Limits, Project};
use crate::runtime::Lineup;
use crate::triage::Sighting;
use crate::triage::{Ledger, Origin};
use crate::{interrupt, parallel};

/// Rounds start small, so that a shallow fault is reported at once, and grow to this many cases.
const ROUND_CASES: u64 = 16;
/// Stored cases are read this many at a time, so that memory stays flat.
const FILES_AT_ONCE: usize = 64;
const MOST_COVERAGE_POINTS: usize = 400;

pub struct Search<'a> {
    project: &'a Project,
    lineup: &'a Lineup,
    options: &'a Options,
    listener: Listener<'a>,
    ledger: Ledger<'a>,
    plan: Plan,
    /// Made once the first cases have passed, which spares a shallow fault the wait.
    guide: Option<Guide<'a>>,
    /// `Some` for `fuzz`, which keeps what it learns and resumes from it.
    learning: Option<Learning<'a>>,
    /// Cases that the guide follows before it explores.
    pub known: &'a [Case],
    tally: Tally,
    /// The number of the next case among those of all shards.
    next_number: u64,
    fingerprint: FxHasher,
    recent_ticks_per_case: u64,
}

enum Job {
    Compare(Trial),
    Explore(Expedition),
}

enum Done {
    Compared(Trial, Verdicts),
    Explored(Log),
}

impl<'a> Search<'a> {
    pub fn new(
        project: &'a Project,
        oracle: Oracle<'a>,
        options: &'a Options,
        listener: Listener<'a>,
    ) -> Result<Self> {
        let (lineup, plan) = (oracle.lineup, Plan::new(&oracle, options.conditions)?);
        let mut ledger = Ledger::new(project, oracle, listener);
        ledger.shrinks = options.shrinks;
        Ok(Self {
            project,
            lineup,
            options,
            listener,
            plan,
            ledger,
            guide: None,
            learning: None,
            known: &[],
            tally: Tally::new(lineup),
            next_number: 0,
            fingerprint: FxHasher::default(),
            recent_ticks_per_case: 0,
        })
    }

    pub fn seconds(&self) -> f64 {
        self.tally.summary.seconds
    }

    pub fn has_failed(&self) -> bool {
        self.ledger.findings().any(|finding| !finding.allowed)
    }

    /// Whether it has run its cases, or has been asked to stop at a finding and has one.
    pub fn is_done(&self) -> bool {
        self.options.fail_fast && self.has_failed()
            || self.planned_cases().is_some_and(|planned| self.tally.summary.cases >= planned)
    }

    fn planned_cases(&self) -> Option<u64> {
        let (index, count) = self
            .options
            .shard
            .map_or((1, 1), |shard| (u64::from(shard.index), u64::from(shard.count)));
        self.options.cases.map(|cases| cases / count + u64::from(index <= cases % count))
    }

    fn owns(&self, position: u64) -> bool {
        self.options.shard.is_none_or(|shard| shard.owns(position))
    }

    /// Runs `work`, and adds the time that it takes to the game's.
    fn timed(&mut self, work: impl FnOnce(&mut Self, Instant) -> Result<()>) -> Result<()> {
        let started = Instant::now();
        let result = work(self, started);
        self.tally.summary.seconds += started.elapsed().as_secs_f64();
        let findings = self.ledger.findings().count();
        (self.listener)(Event::Progress {
            game: &self.tally.summary,
            planned_cases: self.planned_cases(),
            findings,
        });
        result
    }

    /// Compares a few more cases, and explores. No work is started after `deadline`, once a case is done.
    pub fn round(&mut self, deadline: Option<Instant>) -> Result<()> {
        self.timed(|search, started| {
            let (jobs, limits) = (search.plan_round()?, search.ledger.lean_limits);
            let deadline = deadline.filter(|_| search.tally.summary.cases > 0);
            let (mut compared, mut ticks) = (Vec::new(), 0);
            for done in search.work(jobs, limits, deadline)? {
                match done {
                    Done::Compared(trial, verdicts) => {
                        trial.case.hash(&mut search.fingerprint);
                        ticks += u64::from(verdicts.ticks);
                        compared.push(verdicts);
                    }
                    Done::Explored(log) => search.absorb(log),
                }
            }
            search.recent_ticks_per_case = ticks / compared.len().max(1) as u64;
            let seconds = search.seconds() + started.elapsed().as_secs_f64();
            for verdicts in compared {
                search.tally.summary.cases += 1;
                search.take_in(
                    verdicts,
                    limits,
                    Origin::Search { cases: search.tally.summary.cases, seconds },
                )?;
            }
            search.note_coverage(seconds);
            search.checkpoint_if_due()
        })
    }

    fn seed_for(&self, purpose: &str, number: u64) -> u64 {
        FxBuildHasher.hash_one((self.options.seed, &self.lineup.game.name, purpose, number))
    }

    fn plan_round(&mut self) -> Result<Vec<Job>> {
        let done = self.tally.summary.cases;
        // Only a counted search has to be the same at any number of workers.
        let largest = if self.options.cases.is_some() {
            ROUND_CASES
        } else {
            4 * self.options.jobs.max(2) as u64
        };
        let left = self.planned_cases().map_or(u64::MAX, |planned| planned - done);
        let cases = done.clamp(2, largest).min(left);
        if done > 0 && self.guide.is_none() && self.options.strategy == Strategy::Guided {
            self.start_guide()?;
        }
        let mut jobs = Vec::new();
        for own_number in done..done + cases {
            while !self.owns(self.next_number) {
                self.next_number += 1;
            }
            let mut rng = Rng::with_seed(self.seed_for("case", self.next_number));
            self.next_number += 1;
            // A fault in one port may look like nothing new in the other, so fresh cases go on.
            let is_guided = |guide: &&mut Guide<'_>| {
                own_number % 2 == 1 || own_number % 4 == 2 && guide.has_news()
            };
            let guided = self.guide.as_mut().filter(is_guided).and_then(Guide::next_case);
            let pairings = self.plan.for_case(own_number, 1);
            let case = guided.unwrap_or_else(|| generate::case(&self.lineup.game.schema, &mut rng));
            jobs.push(Job::Compare(Trial {
                case,
                variations: Vec::new(),
                pairings,
                seed: rng.u64(..),
            }));
        }
        if let Some(guide) = self.guide.as_mut().filter(|_| cases < left) {
            let expeditions = guide.plan(cases, self.recent_ticks_per_case);
            jobs.extend(expeditions.into_iter().map(Job::Explore));
        }
        Ok(jobs)
    }

    fn work(&self, jobs: Vec<Job>, limits: Limits, deadline: Option<Instant>) -> Result<Vec<Done>> {
        let oracle = self.ledger.oracle.clone().within(limits);
        // A hang that a scout meets is only a hint, so it need not be waited out.
        let scout_limits = Limits { work: limits.work.min(Limits::default().work / 10), ..limits };
        let done = parallel::map(self.options.jobs, jobs, |job| {
            interrupt::check()?;
            match (job, &self.guide) {
                _ if deadline.is_some_and(|deadline| Instant::now() >= deadline) => Ok(None),
                (Job::Compare(trial), _) => {
                    let verdicts = trial.run(&oracle, &self.plan)?;
                    if let Some(learning) = &self.learning {
                        learning.lines.add(&trial.case, limits)?;
                    }
                    Ok(Some(Done::Compared(trial, verdicts)))
                }
                (Job::Explore(expedition), guide) => guide
                    .as_ref()
                    .map(|guide| guide.explore(expedition, scout_limits).map(Done::Explored))
                    .transpose(),
            }
        });
        done.into_iter().filter_map(Result::transpose).collect()
    }

    fn absorb(&mut self, log: Log) {
        self.tally.summary.explored_ticks += log.spent.ticks;
        if let Some(guide) = &mut self.guide {
            guide.absorb(log);
        }
    }

    fn take_in(&mut self, verdicts: Verdicts, limits: Limits, origin: Origin<'_>) -> Result<()> {
        self.tally.add(&verdicts);
        verdicts.pairings.iter().for_each(|&(pairing, lacks)| self.plan.record(pairing, lacks));
        for (experiment, symptom) in verdicts.symptoms {
            if !(self.options.fail_fast && self.has_failed()) {
                self.ledger.enter(Sighting { experiment, symptom }, limits, origin)?;
            }
        }
        Ok(())
    }

    fn note_coverage(&mut self, seconds: f64) {
        let Some((blocks, features)) = self.guide.as_ref().map(Guide::reached) else { return };
        let summary = &mut self.tally.summary;
        if summary.coverage.len() >= MOST_COVERAGE_POINTS {
            let spacing = seconds / (MOST_COVERAGE_POINTS / 2) as f64;
            summary.coverage.dedup_by_key(|point| (point.seconds / spacing) as u64);
        }
        summary.coverage.push(CoveragePoint { seconds, cases: summary.cases, blocks, features });
    }

    pub fn finish(mut self) -> Result<Searched> {
        self.checkpoint()?;
        let game = &self.lineup.game;
        if !self.has_failed() {
            self.tally
                .require_comparison()
                .map_err(|error| if interrupt::requested() { Error::Interrupted } else { error })?;
            self.tally.require_variety()?;
        }
        self.tally
            .warnings(&self.ledger)
            .iter()
            .for_each(|warning| (self.listener)(Event::Warning(warning)));
        let is_whole = self.options.conditions
            && self.options.shard.is_none()
            && !(self.options.fail_fast && self.has_failed());
        let mut summary = self.tally.summary;
        for (_, entry) in game
            .allow
            .iter()
            .enumerate()
            .filter(|(entry, _)| is_whole && !self.ledger.is_allowance_used(*entry))
            // Drift shows only against a release.
            .filter(|(_, entry)| entry.kind != Kind::Drift)
        {
            let path = entry.path.as_ref().map(|path| format!(" at `{path}`")).unwrap_or_default();
            summary.notes.push(format!("the `allow` entry for {}{path} no longer matches any finding; remove it if the fault is fixed", entry.kind));
        }
        summary.conditions = self.plan.summaries();
        summary.fingerprint = format!("{:016x}", self.fingerprint.finish());
        summary.unreached =
            self.learning.map(|learning| learning.lines.unreached()).unwrap_or_default();
        let discoveries = self.guide.as_mut().map(Guide::take_keepers).unwrap_or_default();
        Ok(Searched { summary, findings: self.ledger.findings().cloned().collect(), discoveries })
    }
}
