//! Calls `render` none, once or several times a tick, where a plain run never calls it.

use fastrand::Rng;

use super::{BaseRun, Choices, Clues, Condition, Exposes, some_ticks};
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::probes::Interval;
use crate::runtime::{Observer, Operation, Run};

/// The choices' ticks cut a case into parts, which take these numbers of calls in turn.
const CALLS_PER_TICK: [u8; 4] = [1, 3, 0, 2];

#[derive(Debug)]
pub struct Render;

impl Condition for Render {
    fn name(&self) -> &'static str {
        "render"
    }

    fn kind(&self) -> Kind {
        Kind::Render
    }

    fn exposes(&self) -> Option<Exposes> {
        Some(Exposes::SideEffects(Interval::Render))
    }

    fn takes_warm_instance(&self) -> bool {
        true
    }

    fn needs(&self) -> &'static [Operation] {
        &[Operation::Play { case: 0, until: 1, watched: false, renders: 1 }]
    }

    fn choose(&self, _: &Schema, case: &Case, rng: &mut Rng) -> Choices {
        Choices { ticks: some_ticks(case, 6, rng), ..Choices::default() }
    }

    /// With no ticks, `render` is called once a tick, as most games call it.
    fn guesses(&self, clues: &Clues<'_>) -> Vec<Choices> {
        [vec![Choices::default()], clues.draws(self, 2)].concat()
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        let mut request = base.blank.start(base.case);
        let case = request.position(base.case);
        let ends =
            choices.ticks.iter().chain([&base.case.ticks]).map(|&tick| tick.min(base.case.ticks));
        let parts = ends.zip(CALLS_PER_TICK.into_iter().cycle());
        request.operations.extend(parts.map(|(until, renders)| Operation::Play {
            case,
            until,
            watched: true,
            renders,
        }));
        base.runtime.observe(&request.finish(), observer)
    }

    fn describe(&self, choices: &Choices) -> String {
        let how_often = if choices.ticks.is_empty() {
            "once a tick"
        } else {
            "a varying number of times a tick"
        };
        format!("when `render` is called {how_often}")
    }

    fn help(&self) -> &'static str {
        "`render` changes something that `step` reads, such as the game's generator or the order of a list"
    }
}
