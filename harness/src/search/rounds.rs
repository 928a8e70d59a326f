//! The search of one game, a round at a time.
//!
//! A round's work is planned before any of it runs and taken in in that order, and effort is counted
//! and never timed. So the cases do not depend on how many workers there are.

use std::hash::{BuildHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHasher};

use super::guide::{Expedition, Guide, LineCoverage, Log};
use super::ledger::{Ledger, Origin};
use super::plan::Plan;
use super::reduce::Sighting;
use super::tally::Tally;
use super::trial::{Trial, Verdicts};
use super::{Options, Searched, Strategy, stored};
use crate::case::{Case, generate};
use crate::corpus::{Shelf, StoredCase};
use crate::error::{Error, Result};
use crate::event::{CoveragePoint, Event, Kind, Listener};
use crate::oracle::Oracle;
use crate::project::{Limits, Project};
use crate::runtime::Lineup;
use crate::{interrupt, parallel};

/// Rounds start small, so that a shallow fault is reported at once, and grow to this many cases.
const ROUND_CASES: u64 = 16;
const EXPEDITIONS_PER_CASE: u64 = 2;
/// Rough costs, by which exploring gets about as much time as comparing.
const LEAST_EXPEDITION_NANOSECONDS: u64 = 3_000_000;
const MOST_EXPEDITION_NANOSECONDS: u64 = 60_000_000;
const COMPARED_TICK_NANOSECONDS: u64 = 40_000;
/// Stored cases are read this many at a time, so that memory stays flat.
const FILES_AT_ONCE: usize = 64;
const CHECKPOINT_EVERY: Duration = Duration::from_secs(20);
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

struct Learning<'a> {
    lines: LineCoverage<'a>,
    last_checkpoint: Instant,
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
        let lineup = oracle.lineup;
        Ok(Self {
            project,
            lineup,
            options,
            listener,
            plan: Plan::new(&oracle, options.conditions)?,
            ledger: Ledger::new(project, oracle, listener),
            guide: None,
            learning: None,
            known: &[],
            tally: Tally::new(lineup),
            next_number: 0,
            fingerprint: FxHasher::default(),
            recent_ticks_per_case: 0,
        })
    }

    /// Makes the search resume from the corpus, add to it, and track the lines reached.
    pub fn keep_learning(&mut self) -> Result<()> {
        self.learning = Some(Learning {
            lines: LineCoverage::new(self.lineup)?,
            last_checkpoint: Instant::now(),
        });
        self.tally.summary.notes.push(format!("the seed was {}", self.options.seed));
        Ok(())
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

    /// Replays the repros and the recorded play.
    pub fn replay_stored(&mut self) -> Result<()> {
        let is_drift = self.ledger.oracle.disagreement == Kind::Drift;
        for &shelf in if is_drift { &[Shelf::Repros][..] } else { &[Shelf::Repros, Shelf::Replays] }
        {
            let mut paths = shelf.paths(self.project, &self.lineup.game)?;
            let mut positions = 0..;
            paths.retain(|_| positions.next().is_some_and(|position| self.owns(position)));
            for paths in paths.chunks(FILES_AT_ONCE) {
                if !(self.options.fail_fast && self.has_failed()) {
                    self.timed(|search, started| search.replay_files(shelf, paths, started))?;
                }
            }
        }
        Ok(())
    }

    fn read(&self, path: &Path) -> Result<StoredCase> {
        StoredCase::read(path, &self.project.relative(path), |_| Ok(&self.lineup.game))
    }

    fn replay_files(
        &mut self,
        shelf: Shelf,
        paths: &[std::path::PathBuf],
        started: Instant,
    ) -> Result<()> {
        let (mut files, mut jobs) = (Vec::new(), Vec::new());
        for path in paths {
            let (file, name) = (self.read(path)?, self.project.relative(path));
            // Drift shows only against a release, and a release only shows drift.
            let is_drift = file
                .finding
                .as_ref()
                .is_some_and(|finding| finding.kind == Kind::Drift.to_string());
            if self.ledger.oracle.disagreement == Kind::Drift
                && !(is_drift && file.version == Some(self.lineup.game.version))
            {
                continue;
            }
            let mut trial = stored::trial(self.lineup, &name, &file)?;
            // Recorded play reaches places that the search may not, so every condition is tried on it.
            trial.pairings =
                self.plan.for_case(if shelf == Shelf::Replays { 0 } else { u64::MAX }, 0);
            jobs.push(Job::Compare(trial));
            files.push((path, name, file, is_drift));
        }
        let limits = self.ledger.lean_limits;
        for ((path, name, file, is_drift), done) in
            files.into_iter().zip(self.work(jobs, limits, None)?)
        {
            let Done::Compared(_, verdicts) = done else { continue };
            self.tally.summary.replayed += 1;
            let origin = if shelf == Shelf::Repros {
                Origin::File(path)
            } else {
                Origin::Search {
                    cases: 0,
                    seconds: self.seconds() + started.elapsed().as_secs_f64(),
                }
            };
            if shelf == Shelf::Repros
                && verdicts.symptoms.is_empty()
                && is_drift == (self.ledger.oracle.disagreement == Kind::Drift)
            {
                match &stored::absent_runtimes(self.lineup, &file)[..] {
                    [] => self.tally.summary.fixed += 1,
                    absent => self.tally.summary.notes.push(format!(
                        "{name} passes, but was found with {}, which did not run",
                        absent.join(", ")
                    )),
                }
            }
            self.take_in(verdicts, limits, origin)?;
        }
        Ok(())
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
            if search
                .learning
                .as_ref()
                .is_some_and(|learning| learning.last_checkpoint.elapsed() >= CHECKPOINT_EVERY)
            {
                search.checkpoint()?;
            }
            Ok(())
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
            let guided =
                self.guide.as_mut().filter(|_| own_number % 2 == 1).and_then(Guide::next_case);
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
            let matching =
                self.recent_ticks_per_case * COMPARED_TICK_NANOSECONDS / EXPEDITIONS_PER_CASE;
            let budget = matching.clamp(LEAST_EXPEDITION_NANOSECONDS, MOST_EXPEDITION_NANOSECONDS)
                as f64
                * (0.25 + guide.fruitfulness).min(1.0);
            jobs.extend(
                (0..cases * EXPEDITIONS_PER_CASE).map(|_| Job::Explore(guide.plan(budget as u64))),
            );
        }
        Ok(jobs)
    }

    fn start_guide(&mut self) -> Result<()> {
        let seed = self.seed_for("guide", self.options.shard.map_or(0, |shard| shard.index.into()));
        let guide = Guide::new(self.project, self.lineup, seed);
        if !guide.sees_code() {
            self.tally.summary.notes.push(
                "no build could be instrumented, so the search was guided by the state alone"
                    .into(),
            );
        }
        self.guide = Some(guide);
        self.follow(self.known.iter().cloned())?;
        let shelves = if self.learning.is_some() { &Shelf::ALL[1..] } else { &[] };
        for shelf in shelves {
            for paths in shelf.paths(self.project, &self.lineup.game)?.chunks(FILES_AT_ONCE) {
                // What was learned under other declarations is of no use, and no loss.
                let (usable, stale): (Vec<_>, Vec<_>) =
                    paths.iter().map(|path| self.read(path)).partition(Result::is_ok);
                for error in stale.into_iter().filter_map(Result::err).take(1) {
                    (self.listener)(Event::Warning(&format!(
                        "a learned case is left out: {error}"
                    )));
                }
                self.follow(usable.into_iter().flatten().map(|file| file.case))?;
            }
        }
        // These are in the corpus already.
        self.guide.iter_mut().for_each(|guide| drop(guide.take_keepers()));
        Ok(())
    }

    fn follow(&mut self, cases: impl Iterator<Item = Case>) -> Result<()> {
        let jobs = cases.map(|case| Job::Explore(Guide::follow(case))).collect();
        for done in self.work(jobs, self.ledger.lean_limits, None)? {
            if let Done::Explored(log) = done {
                self.absorb(log);
            }
        }
        Ok(())
    }

    fn work(&self, jobs: Vec<Job>, limits: Limits, deadline: Option<Instant>) -> Result<Vec<Done>> {
        let oracle = Oracle { limits, ..self.ledger.oracle.clone() };
        // A hang that a scout meets is only a hint, so it need not be waited out.
        let scout_limits = Limits { work: limits.work.min(Limits::default().work / 10), ..limits };
        let done = parallel::map(self.options.jobs, jobs, |job| {
            interrupt::check()?;
            match (job, &self.guide) {
                _ if deadline.is_some_and(|deadline| Instant::now() >= deadline) => Ok(None),
                (Job::Compare(trial), _) => {
                    let verdicts = trial.run(&oracle, &self.plan)?;
                    self.learning
                        .iter()
                        .try_for_each(|learning| learning.lines.add(&trial.case, limits))?;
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

    fn checkpoint(&mut self) -> Result<()> {
        let (Some(learning), Some(guide)) = (&mut self.learning, &mut self.guide) else {
            return Ok(());
        };
        learning.last_checkpoint = Instant::now();
        let game = &self.lineup.game;
        guide.take_keepers().into_iter().try_for_each(|case| {
            Shelf::Learned.store(self.project, game, "", &StoredCase::plain(game, case)).map(drop)
        })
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
