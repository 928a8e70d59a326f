//! A stretch of exploring by one strategy, on one instance. Many may run at once.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use super::approach::Precedent;
use super::archive::{Archive, Arrival};
use super::batch::{Batch, Snapshots};
use super::inputs::{self, Play};
use super::novelty::Watcher;
use super::scheduler::Tracked;
use super::scout::Scout;
use super::statistics::{Looks, Statistics};
use super::strategy::{Objective, Place, Positions, Strategy};
use super::trail::{Spot, Trail};
use crate::case::Case;
use crate::case::generate::pick;
use crate::error::{Error, Result};
use crate::interrupt;
use crate::project::{Game, Limits};
use crate::runtime::{Hook, Report, Request, Session, Snapshot, Start, Stop, Watch};

/// A state of this size is read as often as a run asks. One that is many times larger, as many times less.
const SMALL_STATE_BYTES: usize = 20_000;
/// A request is given so many times its own cost in runs.
const RUNS_PER_REQUEST_COST: f64 = 6.0;
/// In nanoseconds: an episode ends early once its strategy has gained nothing for so long.
const PATIENCE: f64 = 20e6;
const FOLLOWED_STRIDE: u32 = 2;

#[derive(Clone)]
pub struct Episode {
    pub scout: usize,
    pub task: Task,
}

#[derive(Clone)]
pub enum Task {
    Explore {
        tracked: Box<Tracked>,
        seed: u64,
        nanoseconds: f64,
    },
    /// Play this and nothing else.
    Follow(Case),
}

/// A run that reached something.
pub struct Find {
    pub end: Spot,
    pub arrivals: Vec<Arrival>,
}

#[derive(Default)]
pub struct Log {
    pub scout: usize,
    pub tracked: Option<Box<Tracked>>,
    /// Whether its strategy set a record in its last two thirds.
    pub is_advancing: bool,
    /// Whether its strategy's cells were still getting better at the end.
    pub is_active: bool,
    pub finds: Vec<Find>,
    /// Runs in one of which the game failed, and how. That ends an episode.
    pub failure: Option<(Vec<Spot>, String)>,
    pub snapshots_mislead: bool,
    pub statistics: Vec<Statistics>,
    pub looks: Looks,
    pub precedents: BTreeMap<Objective, Precedent>,
    pub nanoseconds: f64,
    pub ticks: u64,
    /// What it really took, which only a search that is not counted may go by.
    pub elapsed: Duration,
}

/// One run of a batch.
struct Rollout {
    /// It has no ticks where it only reads the state that the next ones start from.
    play: Play,
    from: Spot,
    elite: Option<usize>,
}

struct Running<'a> {
    game: &'a Game,
    scout: &'a Scout,
    limits: Limits,
    session: Box<dyn Session + 'a>,
    snapshots: Snapshots,
    watcher: Watcher<'a>,
    positions: Positions,
    log: Log,
    /// The latest run that found something, and a hash of its last state.
    sample: Option<(Spot, u64)>,
    state_bytes: usize,
    counted_work: u64,
}

impl Episode {
    pub fn run(
        self,
        scout: &Scout,
        game: &Game,
        limits: Limits,
        start: Start,
        archive: &Archive,
    ) -> Result<Log> {
        let started = Instant::now();
        let mut session = scout.open(limits, start)?;
        let mut running = Running {
            snapshots: Snapshots::new(if scout.trusts_snapshots { session.slots() } else { 0 }),
            counted_work: session.work().unwrap_or_default(),
            session,
            game,
            scout,
            limits,
            watcher: Watcher::new(archive, &game.rules.mask, &game.must_reach),
            positions: Positions::default(),
            log: Log { scout: self.scout, nanoseconds: scout.costs.session, ..Log::default() },
            sample: None,
            state_bytes: 0,
        };
        match self.task {
            Task::Follow(case) => {
                let from = Spot::start(case.setup.clone());
                let play = Play { arm: 0, case, stride: FOLLOWED_STRIDE };
                running
                    .play(vec![Rollout::look(&from), Rollout { play, from, elite: None }], None)?;
            }
            Task::Explore { mut tracked, seed, nanoseconds } => {
                running.explore(&mut tracked.strategy, nanoseconds, &mut Rng::with_seed(seed))?;
                running.check_snapshots()?;
                running.log.tracked = Some(tracked);
            }
        }
        let Running { log, watcher, .. } = running;
        Ok(Log {
            elapsed: started.elapsed(),
            statistics: watcher.statistics,
            looks: watcher.looks,
            precedents: watcher.precedents,
            ..log
        })
    }
}

impl Rollout {
    fn look(from: &Spot) -> Self {
        let case = Case { setup: Vec::new(), ticks: 0, tape: Vec::new() };
        Self { play: Play { arm: 0, case, stride: 1 }, from: from.clone(), elite: None }
    }
}

impl<'a> Running<'a> {
    /// What a run is expected to cost, given what a tick has so far.
    fn cost_of(&self, ticks: u32, looks: u32) -> f64 {
        let (costs, work) = (self.scout.costs, self.session.work().unwrap_or_default());
        let tick = costs.tick + work as f64 / (self.log.ticks + 50) as f64 / 2.0;
        costs.run
            + f64::from(ticks) * tick
            + f64::from(looks) * (costs.look + self.state_bytes as f64 * costs.state_byte)
    }

    fn explore(&mut self, strategy: &mut Strategy, nanoseconds: f64, rng: &mut Rng) -> Result<()> {
        let (schema, end) = (&self.game.schema, self.log.nanoseconds + nanoseconds);
        let mut last_gain = self.log.nanoseconds;
        while self.log.nanoseconds < end
            && self.log.failure.is_none()
            && !self.log.snapshots_mislead
        {
            interrupt::check()?;
            strategy.make_room();
            let improvements = strategy.improvements;
            let (mut rollouts, mut cost, record) = (Vec::new(), 0.0, strategy.record);
            let wanted = (RUNS_PER_REQUEST_COST * self.scout.costs.request)
                .clamp(1e5, nanoseconds.max(8e5) / 8.0);
            // Without snapshots, each run pays for its way back.
            let way_back = if self.snapshots.has_room() { 0 } else { strategy.root.tick + 50 };
            let odds = strategy.style.odds(|ticks, looks| self.cost_of(ticks + way_back, looks));
            while cost < wanted {
                let runs = *pick(&[1, 2, 4], rng);
                let (elite, from) = strategy.choose(runs, rng);
                rollouts.push(Rollout::look(&from));
                cost +=
                    self.cost_of(if self.snapshots.has_room() { 0 } else { runs * from.tick }, 1);
                for _ in (0..runs).filter(|_| from.tick < schema.ticks) {
                    let mut play = inputs::play(schema, &strategy.recipe.slots, &from, &odds, rng);
                    play.stride *= 1 + (self.state_bytes / SMALL_STATE_BYTES) as u32;
                    cost += self.cost_of(play.case.ticks, play.case.ticks.div_ceil(play.stride));
                    rollouts.push(Rollout { play, from: from.clone(), elite });
                }
            }
            self.play(rollouts, Some(strategy))?;
            if strategy.improvements > improvements {
                last_gain = self.log.nanoseconds;
            }
            let patience = PATIENCE.min(nanoseconds / 4.0).max(3.0 * wanted);
            self.log.is_active = strategy
                .sweep
                .as_ref()
                .map_or(self.log.nanoseconds - last_gain < patience, |own| !own.is_done);
            if !self.log.is_active {
                break;
            }
            self.log.is_advancing |=
                strategy.record > record && self.log.nanoseconds > end - nanoseconds * 2.0 / 3.0;
        }
        Ok(())
    }

    fn batch(&self) -> Batch<'a> {
        let request = Request::new(Watch::last(Report::State), &self.game.rules, self.limits);
        Batch { request, schema: &self.game.schema, replayed: 0 }
    }

    fn play(&mut self, rollouts: Vec<Rollout>, mut strategy: Option<&mut Strategy>) -> Result<()> {
        let (mut batch, mut is_at_start) = (self.batch(), false);
        for Rollout { play, from, .. } in &rollouts {
            if !is_at_start || play.case.ticks == 0 {
                batch.go_to(from, &mut self.snapshots);
            }
            batch.roam(&play.case, from.tick, play.stride);
            is_at_start = play.case.ticks == 0;
        }
        let (costs, way_back) = (self.scout.costs, batch.replayed as f64 / rollouts.len() as f64);
        let per_tick = self.cost_of(1, 0) - costs.run;
        self.log.nanoseconds += costs.request + batch.replayed as f64 * costs.tick;
        self.log.ticks += batch.replayed;

        let Self { session, watcher, positions, log, sample, state_bytes, .. } = self;
        let mut rollouts = rollouts.into_iter().peekable();
        let (mut places, mut looks) = (Vec::<(Place, u32)>::new(), 0.0);
        let (mut tick, mut is_over, mut hash) = (0, false, 0);
        let run = session.observe(&batch.request, &mut |sight: Snapshot<'_>| {
            let Some(Rollout { play, .. }) = rollouts.peek() else { return };
            if sight.tick != Snapshot::END_OF_ROAM {
                (tick, is_over, *state_bytes) = (sight.tick, sight.over, sight.bytes.len());
                looks += costs.look + sight.bytes.len() as f64 * costs.state_byte;
                match play.case.ticks {
                    0 => watcher.start_at(sight.bytes, tick, is_over),
                    _ => watcher.see(sight.bytes, tick, is_over),
                }
                let is_new =
                    |own: &&&mut Strategy| !is_over && (play.case.ticks > 0 || own.size() == 0);
                if let Some(strategy) = strategy.as_ref().filter(is_new) {
                    strategy.place(&watcher.reader, positions, |place| places.push((place, tick)));
                }
                let is_kept = !places.is_empty() || !watcher.arrivals.is_empty();
                hash = if is_kept { FxBuildHasher.hash_one(sight.bytes) } else { 0 };
                return;
            }
            let Some(Rollout { play, from, elite }) = rollouts.next() else { return };
            watcher.see_code(log.scout, sight.bytes, tick, is_over);
            watcher.restart();
            let (played, is_look) = (tick.saturating_sub(from.tick), play.case.ticks == 0);
            let cost = costs.run + std::mem::take(&mut looks);
            log.nanoseconds += cost + f64::from(played) * costs.tick;
            log.ticks += u64::from(played);
            let mut gain = 0.0;
            if !places.is_empty() || !watcher.arrivals.is_empty() {
                let end = if is_look {
                    from
                } else {
                    Spot { trail: Trail::after(from, play.case), tick }
                };
                for (place, tick) in places.drain(..) {
                    let spot = Spot { trail: end.trail.clone(), tick };
                    gain += strategy.as_mut().map_or(0.0, |own| own.enter(place, spot));
                }
                if hash != 0 {
                    *sample = Some((end.clone(), hash));
                }
                let arrivals = std::mem::take(&mut watcher.arrivals);
                log.finds.extend((!arrivals.is_empty()).then_some(Find { end, arrivals }));
            }
            if let Some(strategy) = strategy.as_mut().filter(|_| !is_look) {
                strategy.style.credit(
                    play.arm,
                    f64::sqrt(gain),
                    cost + (f64::from(played) + way_back) * per_tick,
                );
                elite.filter(|_| is_over).into_iter().for_each(|at| strategy.note_ending(at));
                elite.filter(|_| gain > 0.0).into_iter().for_each(|at| strategy.note_payoff(at));
            }
        });
        let work = self.session.work().unwrap_or_default();
        self.log.nanoseconds += (work - std::mem::replace(&mut self.counted_work, work)) as f64;
        self.watcher.arrivals.clear();
        let (message, is_placed) = match run.map(|run| run.stop) {
            Ok(None) => return Ok(()),
            Ok(Some(Stop::Lacks(hook))) => {
                // A game that cannot be copied fails to keep, and a stale copy fails to return.
                self.log.snapshots_mislead = hook == Hook::Save;
                self.snapshots = Snapshots::new(self.session.slots());
                return Ok(());
            }
            Ok(Some(Stop::Failed(failure))) => (failure.message, true),
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            // An engine that is lost does not say in which run.
            Err(error) => (error.to_string(), false),
        };
        let suspects = rollouts.take(if is_placed { 1 } else { usize::MAX }).map(
            |Rollout { play, from, .. }| Spot {
                tick: from.tick + play.case.ticks,
                trail: Trail::after(from, play.case),
            },
        );
        self.log.failure = Some((suspects.collect(), message));
        Ok(())
    }

    /// Replays one run from its start. If it ends otherwise, what was found from snapshots is void.
    fn check_snapshots(&mut self) -> Result<()> {
        let failed = self
            .log
            .failure
            .as_ref()
            .and_then(|(spots, _)| Some(spots.first()?.clone()).filter(|_| spots.len() == 1));
        let checked = failed
            .map(|spot| (spot, None))
            .or(self.sample.take().map(|(spot, hash)| (spot, Some(hash))));
        let Some((spot, expected)) = checked.filter(|_| self.snapshots.has_room()) else {
            return Ok(());
        };
        if self.log.failure.is_some() {
            self.session = self.scout.open(self.limits, Start::Fresh)?;
        }
        let (mut batch, mut hash) = (self.batch(), None);
        batch.go_to(&spot, &mut Snapshots::new(0));
        batch.roam(&Rollout::look(&spot).play.case, spot.tick, 1);
        let run = self.session.observe(&batch.request, &mut |sight| {
            hash = hash.or_else(|| Some(FxBuildHasher.hash_one(sight.bytes)));
        });
        interrupt::check()?;
        self.log.nanoseconds += self.cost_of(spot.tick, 1) + self.scout.costs.request;
        self.log.snapshots_mislead |= run.is_ok() && hash != expected;
        Ok(())
    }
}
