//! Which inputs were seen to change a run.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::case::Case;
use crate::error::Result;
use crate::oracle::{Oracle, Side};
use crate::runtime::Watch;

/// What may be spent on a case: so many runs of it, or more of a cheap one.
const LEAST_RUNS: usize = 4;
const SPARE_SECONDS: f64 = 0.25;

#[derive(Default)]
pub struct Effects(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// Input fields, by position.
    effective: BTreeSet<usize>,
    tried: BTreeSet<usize>,
    ends_elsewhere: bool,
    has_gaps: bool,
}

impl Effects {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Plays a case again without the inputs that have changed no run yet. `digests` are its own.
    pub fn probe(&self, oracle: &Oracle<'_>, case: &Case, digests: &[u64]) -> Result<()> {
        let (lineup, fields) = (oracle.lineup, oracle.lineup.game.schema.input.len());
        let field_of = |slot: u16| usize::from(slot) % fields;
        let runtime = lineup.fastest(case.ticks).as_ref();
        let differs = |case: &Case, digests: &[u64]| {
            let watch = Watch { invariant: false, ..oracle.watch() };
            Side::plain(runtime)
                .play(oracle, case, watch, &oracle.world, &mut |_| {})
                .map(|run| run.digests != digests)
        };
        let matter_within = |fields: &BTreeSet<usize>, ticks: u32| {
            let mut without = case.cut(ticks);
            without.tape.retain(|change| !fields.contains(&field_of(change.slot)));
            differs(&without, digests.get(..=ticks as usize).unwrap_or(digests))
        };
        // Where only the last state is compared, the first has to be asked for.
        if !lineup.game.every_tick && !self.ends_elsewhere() && differs(&case.cut(0), digests)? {
            self.known().ends_elsewhere = true;
        }
        let mut doubted: BTreeSet<usize> =
            case.tape.iter().map(|change| field_of(change.slot)).collect();
        doubted = &doubted - &self.known().effective;
        let seconds = lineup.cost(runtime.about()).of(case.ticks);
        let affordable = ((SPARE_SECONDS / seconds) as usize).max(LEAST_RUNS);
        // An input that matters usually does so soon.
        if doubted.len() > affordable && lineup.game.every_tick {
            let ticks = (case.ticks as usize * affordable / doubted.len()) as u32;
            for &field in &doubted {
                if matter_within(&[field].into(), ticks)? {
                    self.known().effective.insert(field);
                }
            }
            doubted = &doubted - &self.known().effective;
        }
        if !doubted.is_empty() && matter_within(&doubted, case.ticks)? {
            // Where telling them apart costs too much, none is warned of.
            let is_enough = doubted.len() == 1 || doubted.len() > affordable;
            for &field in &doubted {
                if is_enough || matter_within(&[field].into(), case.ticks)? {
                    self.known().effective.insert(field);
                }
            }
        }
        self.known().tried.extend(doubted);
        Ok(())
    }

    /// A case with a symptom is not probed, and may be just the one in which an input mattered.
    pub fn pass_over(&self) {
        self.known().has_gaps = true;
    }

    /// For a game whose last state alone is compared: whether that was ever other than its first.
    pub fn ends_elsewhere(&self) -> bool {
        self.known().ends_elsewhere
    }

    /// The positions of the input fields that were taken out of some runs, and changed none.
    pub fn idle_inputs(&self) -> BTreeSet<usize> {
        let known = self.known();
        if known.has_gaps { BTreeSet::new() } else { &known.tried - &known.effective }
    }
}
