//! Plays another case first in the same instance. It does not run two games side by side.

use fastrand::Rng;

use super::{BaseRun, Choices, Condition, Effort, Exposes, unless_aside_fails};
use crate::case::{Case, Schema, generate};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::probes::Interval;
use crate::runtime::{About, Observer, Operation, Run};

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

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        let earlier = choices.other.as_ref().unwrap_or(base.case);
        let mut request = base.blank.clone();
        let case = request.position(earlier);
        let play = Operation::Play { case, until: earlier.ticks, watched: false, renders: 0 };
        let request = request.then(Operation::Init { case }).then(play).whole(base.case);
        unless_aside_fails(&base, base.runtime.observe(&request, observer)?, [earlier.clone()])
    }

    fn describe(&self, _: &Choices) -> String {
        "when another run was played before it in the same instance".into()
    }

    fn help(&self) -> &'static str {
        "something outside the game outlives a run: move that counter, cache or generator into the game, or reset it in `init`"
    }
}
