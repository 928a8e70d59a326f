//! Minimizes an experiment while it keeps showing the same fault.
//!
//! Named passes are repeated until none helps. A candidate is better if it has fewer tape entries,
//! then fewer ticks, then fewer commands, then simpler values. The budget counts ticks and never time, so a result
//! depends on nothing but its input.

mod choices;
mod moves;
mod tape;
mod values;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::case::{Case, FieldValue, Schema};
use crate::error::{Error, Result};
use crate::oracle::Experiment;

/// What a run costs before its first tick, in ticks.
const START_COST: u64 = 60;
/// Several seconds of QuickJS on a typical game.
pub const USUAL_BUDGET: u64 = 500_000;

/// What a test of a candidate showed.
pub struct Tested<T> {
    /// If it shows the fault: the length that the case needs for that, and what it shows.
    pub shown: Option<(u32, T)>,
    /// For a heavy game, as many ticks of a typical one as cost the same.
    pub ticks_played: u32,
}

type Pass = fn(&mut Shrinker<'_>) -> Result<(), Halt>;

/// Passes that take much away cheaply come first.
const PASSES: [Pass; 13] = [
    tape::truncate,
    choices::simplify,
    tape::neutralize_inputs,
    tape::delete_time,
    tape::delete_changes,
    tape::try_fresh_starts,
    tape::close_gaps,
    tape::merge_entries,
    tape::delete_pairs,
    moves::pick_again,
    values::simplify_setup,
    values::rename_numbers,
    values::simplify_inputs,
];

/// The smallest experiment that the test was seen to accept. An interrupt gives the best so far.
/// `shown` is kept as what that experiment shows. The test settles a candidate's moves.
pub fn shrink<T>(
    schema: &Schema,
    start: Experiment,
    budget_ticks: u64,
    shown: &mut T,
    test: &mut dyn FnMut(&mut Experiment) -> Result<Tested<T>>,
) -> Result<Experiment> {
    let size = size(schema, &start);
    let test = &mut |candidate: &mut Experiment, to_beat: Complexity| {
        let tested = test(candidate)?;
        let smaller = tested.shown.and_then(|(ticks, evidence)| {
            candidate.case = candidate.case.cut(ticks);
            let size = Some(self::size(schema, candidate)).filter(|size| *size < to_beat)?;
            *shown = evidence;
            Some(size)
        });
        Ok((smaller, tested.ticks_played))
    };
    let mut shrinker =
        Shrinker { schema, best: start, size, test, tried: FxHashSet::default(), budget_ticks };
    loop {
        let before = shrinker.size;
        match PASSES.iter().try_for_each(|pass| pass(&mut shrinker)) {
            Ok(()) if shrinker.size < before => {}
            Ok(()) | Err(Halt::Spent | Halt::Failed(Error::Interrupted)) => {
                return Ok(shrinker.best);
            }
            Err(Halt::Failed(error)) => return Err(error),
        }
    }
}

enum Halt {
    Spent,
    Failed(Error),
}

/// Cuts a candidate to what it needs. Gives its size if it fails alike and beats the given one, and its cost.
type Test<'a> = dyn FnMut(&mut Experiment, Complexity) -> Result<(Option<Complexity>, u32)> + 'a;

struct Shrinker<'a> {
    schema: &'a Schema,
    best: Experiment,
    size: Complexity,
    test: &'a mut Test<'a>,
    tried: FxHashSet<u64>,
    budget_ticks: u64,
}

/// Compared field by field.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Complexity {
    entries: usize,
    ticks: u32,
    changes: usize,
    /// The items of all lists.
    items: usize,
    choices: u64,
    setup_complexity: u128,
    input_complexity: u128,
    lateness: u64,
}

fn size(schema: &Schema, Experiment { case, variation }: &Experiment) -> Complexity {
    Complexity {
        entries: case.entries(schema).count(),
        ticks: case.ticks,
        changes: case.tape.len(),
        items: case
            .tape
            .iter()
            .map(|change| &change.value)
            .chain(&case.setup)
            .map(FieldValue::items)
            .sum(),
        choices: variation.as_ref().map_or(0, |variation| choices::weight(&variation.choices)),
        setup_complexity: schema
            .setup
            .iter()
            .zip(&case.setup)
            .map(|(field, value)| values::complexity(field, value))
            .sum(),
        input_complexity: case
            .tape
            .iter()
            .map(|change| values::complexity(schema.field(change.slot), &change.value))
            .sum(),
        lateness: case.tape.iter().map(|change| u64::from(change.tick)).sum(),
    }
}

impl Shrinker<'_> {
    fn case(&self) -> &Case {
        &self.best.case
    }

    /// Tests the best experiment with an edit, and keeps it if it fails alike and is smaller.
    fn attempt(&mut self, edit: impl FnOnce(&mut Experiment)) -> Result<bool, Halt> {
        let mut candidate = self.best.clone();
        edit(&mut candidate);
        candidate.case.tidy(self.schema);
        let choices = candidate.variation.as_ref().map(|variation| &variation.choices);
        if !self.tried.insert(FxBuildHasher.hash_one((&candidate.case, choices))) {
            return Ok(false);
        } else if self.budget_ticks == 0 {
            return Err(Halt::Spent);
        }
        let (smaller, ticks) = (self.test)(&mut candidate, self.size).map_err(Halt::Failed)?;
        self.budget_ticks = self.budget_ticks.saturating_sub(START_COST + u64::from(ticks));
        if let Some(size) = smaller {
            (self.best, self.size) = (candidate, size);
        }
        Ok(smaller.is_some())
    }

    /// Finds about the lowest number from `low` to below `high` with which the edit is kept.
    fn lower(
        &mut self,
        mut low: u128,
        mut high: u128,
        edit: impl Fn(&mut Experiment, u128),
    ) -> Result<(), Halt> {
        let mut probe = low;
        while low < high {
            if self.attempt(|experiment| edit(experiment, probe))? {
                high = probe;
            } else {
                low = probe + 1;
            }
            probe = low + high.saturating_sub(low) / 2;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
