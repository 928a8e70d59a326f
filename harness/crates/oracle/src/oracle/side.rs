//! One of the runs that an experiment compares.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::conditions::BaseRun;
use super::conditions::Effort;
use super::{Oracle, Variation};
use crate::case::Case;
use crate::error::Result;
use crate::runtime::{
    Lineup, Observer, Report, Request, Run, Runtime, Start, Watch, World, read_last_state,
};
use crate::state::State;

/// Adds up the cost of runs, in the rough seconds of [`Lineup::cost`].
#[derive(Default)]
pub struct Meter {
    nanoseconds: AtomicU64,
}

impl Meter {
    pub fn add(&self, seconds: f64) {
        self.nanoseconds.fetch_add((seconds * 1e9) as u64, Relaxed);
    }

    pub fn seconds(&self) -> f64 {
        self.nanoseconds.load(Relaxed) as f64 / 1e9
    }
}

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub runtime: &'a dyn Runtime,
    pub variation: Option<&'a Variation>,
}

impl<'a> Side<'a> {
    pub fn plain(runtime: &'a dyn Runtime) -> Self {
        Self { runtime, variation: None }
    }

    /// Such as `wasm`, or `quickjs+restore`.
    pub fn name(&self) -> String {
        let runtime = &self.runtime.about().name;
        match self.variation {
            Some(variation) => format!("{runtime}+{}", variation.condition.name()),
            None => runtime.clone(),
        }
    }

    /// Plays a case. The side's condition makes its change on top of `world`.
    pub fn play(
        &self,
        oracle: &Oracle<'_>,
        case: &Case,
        watch: Watch,
        world: &World,
        observer: Observer<'_>,
    ) -> Result<Run> {
        let takes_warm =
            self.variation.is_none_or(|variation| variation.condition.takes_warm_instance());
        let start = if takes_warm { oracle.start } else { Start::Fresh };
        let blank = Request {
            world: world.clone(),
            start,
            ..Request::new(watch, &oracle.rules, oracle.limits)
        };
        let run = match self.variation {
            None => self.runtime.observe(&blank.whole(case), observer),
            Some(variation) => {
                let base = BaseRun { lineup: oracle.lineup, runtime: self.runtime, case, blank };
                variation.condition.play(base, &variation.choices, observer)
            }
        }?;
        if let Some(meter) = oracle.meter {
            // Probes are JavaScript, and run at every operator or write.
            let slowing = if world.probes.is_some() { 5.0 } else { 1.0 };
            let start = if world.probes.is_some() { Start::Fresh } else { start };
            meter.add(slowing * self.cost(oracle.lineup, run.tick, start));
        }
        Ok(run)
    }

    /// In rough seconds, for a run of this length.
    pub fn cost(&self, lineup: &Lineup, ticks: u32, start: Start) -> f64 {
        let cost = lineup.cost(self.runtime.about());
        let plain = Effort { fresh_starts: 0, ticks };
        let effort = self
            .variation
            .map_or(plain, |variation| variation.condition.effort(ticks, &variation.choices));
        cost.of(effort.ticks)
            + cost.fresh_start * f64::from(effort.fresh_starts.max((start == Start::Fresh).into()))
    }

    /// One state of a run of the whole case.
    pub fn state_at(&self, oracle: &Oracle<'_>, case: &Case, tick: u32) -> Result<Option<State>> {
        let mut state = None;
        self.play(oracle, case, Watch::all(Report::State), &oracle.world, &mut |sight| {
            if sight.tick == tick {
                state = State::decode(sight.bytes, sight.over, &oracle.rules).ok();
            }
        })?;
        Ok(state)
    }

    /// The state in which a case ends, unless the run stops early.
    pub fn last_state(
        &self,
        oracle: &Oracle<'_>,
        case: &Case,
        world: &World,
    ) -> Result<(Option<State>, Run)> {
        // Reading a state may change a game, as a lazy cache does, so it is read as often as when compared.
        let watch = Watch { report: Report::State, ..oracle.watch() };
        read_last_state(
            &self.name(),
            |observer| self.play(oracle, case, watch, world, observer),
            |bytes, over| State::decode(bytes, over, &oracle.rules),
        )
    }
}

impl Oracle<'_> {
    /// What is watched when sides are compared.
    pub fn watch(&self) -> Watch {
        Watch {
            every_tick: self.lineup.game.every_tick,
            invariant: self.checks_invariant,
            ..Watch::last(Report::Digest)
        }
    }
}
