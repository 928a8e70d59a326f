//! The search of one game, a round at a time.
//!
//! A round's work is planned before any of it runs and taken in in that order, and effort is counted
//! and never timed. So the cases do not depend on how many workers there are.

mod ending;
mod intake;
mod learning;
mod replaying;
mod settling;
mod working;

use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use self::intake::{CaseSource, Intake};
use self::working::Job;
use super::bot::Bot;
use super::explore::Explorer;
use super::plan::Plan;
use super::schedule::Schedule;
use super::trial::Trial;
use super::{Options, Results, Strategy};
use crate::case::{Case, generate};
use crate::error::Result;
use crate::event::{CoveragePoint, Phase, SearchLimit};
use crate::oracle::Oracle;
use crate::runtime::Lineup;
use crate::{interrupt, parallel, timings};

/// Rounds start small, so that the explorer soon has something to go on, and grow to this many cases.
const ROUND_CASES: u64 = 16;
/// Stored cases are read this many at a time, so that memory stays flat.
const FILES_AT_ONCE: usize = 64;
/// One case in so many is played on fresh instances, however well warm ones have done. It is odd, so
/// that guided and unguided cases both are.
const FRESH_ONE_IN: u64 = 15;
const MOST_COVERAGE_POINTS: usize = 400;

pub struct Search<'s, 'r> {
    lineup: &'s Lineup,
    options: &'s Options,
    intake: Intake<'s, 'r>,
    /// These two are empty until the first turn, since making them plays the game.
    schedule: Schedule,
    plan: Plan,
    /// Made once the first cases have passed, which spares a shallow fault the wait.
    explorer: Option<Explorer<'s>>,
    bot: Option<Bot>,
    /// `Some` for `fuzz`, which keeps what it learns and resumes from it.
    last_checkpoint: Option<Instant>,
    /// Cases that the explorer follows before it explores.
    pub known: &'s [Case],
    /// The number of the next case among those of all shards.
    next_number: u64,
    recent_ticks_per_case: u64,
    has_replayed_repros: bool,
    pub spent: Duration,
    pub ended: Option<SearchLimit>,
    /// Whether its last turn gave an error.
    pub has_failed: bool,
}

impl<'s, 'r> Search<'s, 'r> {
    pub fn new(results: &'s mut Results<'r>, oracle: Oracle<'s>, options: &'s Options) -> Self {
        Self {
            lineup: oracle.lineup,
            options,
            intake: Intake::new(results, oracle, options),
            schedule: Schedule::default(),
            plan: Plan::default(),
            explorer: None,
            bot: None,
            last_checkpoint: None,
            known: &[],
            next_number: 0,
            recent_ticks_per_case: 0,
            has_replayed_repros: false,
            spent: Duration::ZERO,
            ended: None,
            has_failed: false,
        }
    }

    pub fn has_searched(&self) -> bool {
        self.intake.tally.summary.cases > 0
    }

    fn owns(&self, position: u64) -> bool {
        self.options.shard.is_none_or(|shard| shard.owns(position))
    }

    /// Compares a few more cases, and explores. The first turn starts with the stored cases.
    pub fn take_turn(&mut self) -> Result<()> {
        self.intake.start_turn(self.spent);
        let mut turn = || {
            interrupt::check()?;
            if !self.has_replayed_repros {
                self.prepare()?;
                timings::in_phase(Phase::Replaying, || self.replay_stored())?;
            }
            if self.intake.limit_reached().is_none() { self.round() } else { Ok(()) }
        };
        let result = turn();
        self.has_failed = result.is_err();
        self.spent = self.intake.elapsed();
        self.ended = self.intake.limit_reached();
        result
    }

    fn prepare(&mut self) -> Result<()> {
        self.intake.announce(Phase::Loading);
        timings::in_phase(Phase::Loading, || {
            self.schedule = Schedule::new(self.lineup);
            interrupt::check()?;
            self.plan = Plan::new(self.lineup, &self.schedule, self.options.conditions)?;
            self.intake.cost = self.schedule.regular;
            self.find_bot()
        })
    }

    fn round(&mut self) -> Result<()> {
        let jobs = self.plan_round()?;
        let (cases, ticks) = (self.intake.tally.summary.cases, self.intake.tally.summary.ticks);
        self.intake.announce(Phase::Comparing);
        self.work(jobs)?;
        let summary = &self.intake.tally.summary;
        self.recent_ticks_per_case = (summary.ticks - ticks) / (summary.cases - cases).max(1);
        self.note_coverage();
        self.checkpoint_if_due()
    }

    fn seed_for(&self, purpose: &str, number: u64) -> u64 {
        FxBuildHasher.hash_one((self.options.seed, &self.lineup.game.name, purpose, number))
    }

    fn plan_round(&mut self) -> Result<Vec<Job>> {
        let done = self.intake.tally.summary.cases;
        // Only a counted search has to be the same at any number of workers.
        let largest = if self.options.cases.is_some() {
            ROUND_CASES
        } else {
            2 * self.options.jobs.max(2) as u64
        };
        let left = self.intake.planned_cases().map_or(u64::MAX, |planned| planned - done);
        let cases = done.clamp(2, largest).min(left);
        // Each run that hangs costs its whole limit, and exploring takes many runs.
        let explores = done > 0 && 2 * self.intake.results.triage.open_hangs() <= done;
        if explores && self.explorer.is_none() && self.options.strategy == Strategy::Guided {
            self.intake.announce(Phase::Exploring);
            timings::in_phase(Phase::Exploring, || self.start_explorer())?;
        }
        let trials = (done..done + cases).map(|number| self.next_trial(number)).collect();
        let trials = timings::in_phase(Phase::Exploring, || self.settle(trials))?;
        // The explorer goes on from where the bot has been.
        let bots_runs = trials
            .iter()
            .filter(|(_, has_bot)| *has_bot && self.explorer.is_some() && cases < left);
        let followed: Vec<Job> = bots_runs
            .map(|(trial, _)| Job::Explore(Explorer::follow(trial.case.clone())))
            .collect();
        let mut jobs: Vec<Job> =
            trials.into_iter().map(|(trial, _)| Job::Compare(trial, CaseSource::Search)).collect();
        jobs.extend(followed);
        let worked = self
            .options
            .cases
            .is_none()
            .then(|| self.intake.elapsed() * self.options.jobs.min(parallel::cores()) as u32);
        if let Some(explorer) = self.explorer.as_mut().filter(|_| explores && cases < left) {
            jobs.extend(
                explorer
                    .plan(cases, self.recent_ticks_per_case, worked)
                    .into_iter()
                    .map(Job::Explore),
            );
        }
        Ok(jobs)
    }

    /// `number` counts this shard's cases.
    fn next_trial(&mut self, number: u64) -> Trial {
        while !self.owns(self.next_number) {
            self.next_number += 1;
        }
        let mut rng = Rng::with_seed(self.seed_for("case", self.next_number));
        self.next_number += 1;
        let has_news = self.explorer.as_ref().is_some_and(Explorer::has_news);
        // A fault in one port may look like nothing new in the other, so fresh cases go on.
        let is_guided = number % 2 == 1 || number % 4 == 2 && has_news;
        let guided = self.explorer.as_mut().filter(|_| is_guided).and_then(Explorer::next_case);
        let is_novel = guided.is_some() && has_news;
        let is_guided = guided.is_some();
        let mut case = guided.unwrap_or_else(|| generate::case(&self.lineup.game.schema, &mut rng));
        self.involve_bot(&mut case, number, is_guided, &mut rng);
        let case = case.cut(case.ticks.min(self.schedule.longest(number)));
        Trial {
            players: self.schedule.players(number, case.ticks, is_novel),
            case,
            is_fresh: number.is_multiple_of(FRESH_ONE_IN),
            variations: Vec::new(),
            pairings: self.plan.for_case(number),
            seed: rng.u64(..),
        }
    }

    fn note_coverage(&mut self) {
        let Some((blocks, features)) = self.explorer.as_ref().map(Explorer::reached) else {
            return;
        };
        let seconds = self.intake.elapsed().as_secs_f64();
        let summary = &mut self.intake.tally.summary;
        if summary.coverage.len() >= MOST_COVERAGE_POINTS {
            let spacing = seconds / (MOST_COVERAGE_POINTS / 2) as f64;
            summary.coverage.dedup_by_key(|point| (point.seconds / spacing) as u64);
        }
        summary.coverage.push(CoveragePoint { seconds, cases: summary.cases, blocks, features });
    }
}
