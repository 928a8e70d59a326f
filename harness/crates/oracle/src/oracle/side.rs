//! One of the runs that an experiment compares.

use super::conditions::BaseRun;
use super::{Oracle, Variation};
use crate::case::Case;
use crate::error::Result;
use crate::runtime::{Observer, Report, Request, Run, Runtime, Watch, World, read_last_state};
use crate::state::State;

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
        let blank =
            Request { world: world.clone(), ..Request::new(watch, &oracle.rules, oracle.limits) };
        match self.variation {
            None => self.runtime.observe(&blank.whole(case), observer),
            Some(variation) => {
                let base = BaseRun { lineup: oracle.lineup, runtime: self.runtime, case, blank };
                variation.condition.play(base, &variation.choices, observer)
            }
        }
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
            report: Report::Digest,
            every_tick: self.lineup.game.every_tick,
            invariant: self.checks_invariant,
        }
    }
}
