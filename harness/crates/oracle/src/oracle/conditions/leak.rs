//! Plays another case first in the same instance. It does not run two games side by side.

use fastrand::Rng;

use super::{
    BaseRun, Choices, Clues, Condition, Effort, Exposes, numbered_option, unknown_option,
    unless_aside_fails,
};
use crate::case::{Case, Schema, generate};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::probes::Interval;
use crate::runtime::{About, Observer, Operation, Run};

const MOST_TIMES: u32 = 100;

#[derive(Debug)]
pub struct Leak;

impl Condition for Leak {
    fn name(&self) -> &'static str {
        "leak"
    }

    fn kind(&self) -> Kind {
        Kind::Leak
    }

    fn exposes(&self) -> Option<Exposes> {
        Some(Exposes::SideEffects(Interval::EarlierRun))
    }

    /// State that outlives a run also escapes a save.
    fn outranks(&self) -> &'static [Kind] {
        &[Kind::Restore]
    }

    fn vouches_for_warm_instances(&self) -> bool {
        true
    }

    fn effort(&self, ticks: u32, choices: &Choices) -> Effort {
        Effort {
            fresh_starts: 1,
            ticks: ticks + choices.other.as_ref().map_or(ticks, |other| other.ticks),
        }
    }

    fn cross_check(&self, case: &Case, _: &About) -> Option<Choices> {
        Some(Choices { other: Some(case.clone()), ..Choices::default() })
    }

    fn choose(&self, schema: &Schema, case: &Case, rng: &mut Rng) -> Choices {
        // The case itself reaches whatever the search has reached, and another fills caches wrongly.
        let other = if rng.bool() {
            case.clone()
        } else {
            generate::case(schema, rng).cut(case.ticks.max(60))
        };
        Choices { other: Some(other), ..Choices::default() }
    }

    /// Runs that are known to have come before, this one, and one that was left at once.
    fn guesses(&self, clues: &Clues<'_>) -> Vec<Choices> {
        let own = [clues.case.clone(), clues.case.cut(0)];
        clues.earlier.iter().cloned().chain(own).map(after).chain(clues.draws(self, 3)).collect()
    }

    /// What is left over may rest only on how many runs there were, or on how long one was.
    fn refinements(&self, clues: &Clues<'_>, so_far: &Choices) -> Result<Vec<Vec<Choices>>> {
        const MOST_OF_A_ROUND: u32 = 2000;
        if so_far.other.is_some() {
            return Ok(Vec::new());
        }
        let (case, schema, mut rng) = (clues.case, clues.schema(), Rng::with_seed(0));
        let repeated = (2..=20).flat_map(|times| {
            [case.cut(0), case.clone()].map(|own| after(own).with(format!("times={times}")))
        });
        let idle = Case { tape: Vec::new(), ticks: schema.ticks, ..case.clone() };
        let lengths = 1..=MOST_OF_A_ROUND / 2;
        let shorter = lengths.flat_map(|ticks| [case, &idle].map(|own| own.cut(ticks))).map(after);
        let drawn = (0..MOST_OF_A_ROUND).map(|_| {
            let mut other = generate::case(schema, &mut rng).cut(1 << rng.u32(..12));
            other = other.cut(rng.u32(other.ticks / 2..=other.ticks));
            if rng.bool() {
                other.setup.clone_from(&case.setup);
            }
            after(other)
        });
        Ok(vec![repeated.collect(), shorter.collect(), drawn.collect()])
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        let earlier = choices.other.as_ref().unwrap_or(base.case);
        let times = numbered_option(choices, "times")
            .ok_or_else(|| unknown_option(self, &choices.options[0]))?;
        let mut request = base.blank.clone();
        let case = request.position(earlier);
        for _ in 0..times.clamp(1, MOST_TIMES) {
            request = request.then(Operation::Init { case }).play_unwatched(earlier, earlier.ticks);
        }
        unless_aside_fails(
            &base,
            base.runtime.observe(&request.whole(base.case), observer)?,
            [earlier.clone()],
        )
    }

    fn describe(&self, choices: &Choices) -> String {
        match numbered_option(choices, "times") {
            Some(times @ 2..) => {
                format!("when {times} other runs were played before it in the same instance")
            }
            _ => "when another run was played before it in the same instance".into(),
        }
    }

    fn help(&self) -> &'static str {
        "something outside the game outlives a run: move that counter, cache or generator into the game, or reset it in `init`"
    }
}

fn after(earlier: Case) -> Choices {
    Choices { other: Some(earlier), ..Choices::default() }
}
