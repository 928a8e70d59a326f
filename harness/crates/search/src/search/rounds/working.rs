//! Runs a round's jobs on the workers.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Search;
use super::intake::CaseSource;
use crate::error::{Error, Result};
use crate::event::Phase;
use crate::project::Limits;
use crate::runtime::Start;
use crate::search::explore::{Episode, Log};
use crate::search::trial::{Setting, Trial, Verdicts};
use crate::{interrupt, parallel, timings};

pub enum Job {
    Compare(Trial, CaseSource),
    Explore(Episode),
}

enum Done<'j> {
    Compared(&'j Trial, &'j CaseSource, Box<Verdicts>),
    Explored(Box<Log>),
    Skipped,
}

impl Search<'_, '_> {
    /// Does the jobs, unless the search has to stop first.
    pub(super) fn work(&mut self, jobs: Vec<Job>) -> Result<()> {
        let mut left = &jobs[..];
        while !left.is_empty() && self.intake.reason_to_stop().is_none() {
            left = &left[self.work_on_same_terms(left)?..];
        }
        Ok(())
    }

    pub(super) fn start(&self) -> Start {
        let is_safe =
            self.plan.vouches_for_warm_instances() && self.intake.terms().trusts_warm_instances;
        if is_safe { Start::Warm } else { Start::Fresh }
    }

    /// Does jobs until a finding changes the terms, as a hang does, and says how many it did. What
    /// the workers had done beyond that point is dropped, since it depends on their number.
    fn work_on_same_terms<'j>(&mut self, jobs: &'j [Job]) -> Result<usize> {
        let (terms, start, phase) = (self.intake.terms(), self.start(), timings::current_phase());
        let measurer = self.intake.results.measurer.clone();
        let setting = Setting {
            oracle: self.intake.oracle.clone().starting(start),
            limits: terms.limits,
            plan: &self.plan,
            schedule: &self.schedule,
            known: self.intake.results.triage.known(),
            measurer: Some(&measurer),
        };
        // A hang that a scout meets is only a hint, so it need not be waited out.
        let scout_limits =
            Limits { work: terms.limits.work.min(Limits::default().work / 10), ..terms.limits };
        let (is_outdated, explorer, intake) =
            (AtomicBool::new(false), &self.explorer, &mut self.intake);
        let work = |job: &'j Job| {
            interrupt::check()?;
            Ok(match (job, explorer) {
                _ if is_outdated.load(Relaxed) => Done::Skipped,
                (Job::Compare(trial, source), _) => {
                    Done::Compared(trial, source, trial.run(&setting)?.into())
                }
                (Job::Explore(episode), Some(explorer)) => Done::Explored(
                    timings::in_phase(Phase::Exploring, || {
                        explorer.explore(episode.clone(), scout_limits, start)
                    })?
                    .into(),
                ),
                (Job::Explore(_), None) => Done::Skipped,
            })
        };
        let (mut taken, mut tried, mut logs, mut ending) = (0, Vec::new(), Vec::new(), Ok(()));
        let mut take = |done: Result<Done<'_>>, is_in_order: bool| {
            match done? {
                Done::Compared(trial, source, verdicts) => {
                    tried.extend(verdicts.tried.iter().copied());
                    intake.take(trial, source, *verdicts, is_in_order)?;
                    // The workers are told first, since refining may take long.
                    is_outdated.store(
                        intake.terms() != terms || intake.reason_to_stop().is_some(),
                        Relaxed,
                    );
                    intake.announce(phase);
                    intake.refine(start == Start::Warm)?;
                    is_outdated.fetch_or(
                        intake.terms() != terms || intake.reason_to_stop().is_some(),
                        Relaxed,
                    );
                    intake.announce(phase);
                }
                Done::Explored(log) => logs.push(*log),
                Done::Skipped => {}
            }
            Ok(())
        };
        parallel::for_each(self.options.jobs, jobs.iter().collect(), work, |done| {
            if !is_outdated.load(Relaxed) {
                taken += 1;
                // After an interrupt, what the other workers have found is still wanted.
                match take(done, ending.is_ok()) {
                    Ok(()) => {}
                    Err(Error::Interrupted) => ending = Err(Error::Interrupted),
                    Err(error) => {
                        is_outdated.store(true, Relaxed);
                        ending = Err(error);
                    }
                }
            }
        });
        tried.into_iter().for_each(|tried| self.plan.record(tried));
        for log in logs {
            self.intake.tally.summary.explored_ticks += log.ticks;
            if let Some(explorer) = &mut self.explorer {
                explorer.absorb(log);
            }
        }
        ending.map(|()| taken)
    }
}
