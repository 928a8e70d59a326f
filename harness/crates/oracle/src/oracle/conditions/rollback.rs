//! Saves, plays wrong inputs, loads the save into the same instance, and plays the right ones.

use fastrand::Rng;

use super::{
    BaseRun, Choices, Condition, Effort, Exposes, list_ticks, some_ticks, unless_aside_fails,
};
use crate::case::{Case, Schema, generate};
use crate::error::Result;
use crate::event::Kind;
use crate::oracle::Variation;
use crate::runtime::probes::Interval;
use crate::runtime::{Hook, Observer, Operation, Run};

/// The most ticks of wrong input before a rollback.
const DEEPEST: u32 = 60;

#[derive(Debug)]
pub struct Rollback;

impl Condition for Rollback {
    fn name(&self) -> &'static str {
        "rollback"
    }

    fn kind(&self) -> Kind {
        Kind::Restore
    }

    fn exposes(&self) -> Option<Exposes> {
        Some(Exposes::SideEffects(Interval::Detour))
    }

    fn takes_warm_instance(&self) -> bool {
        true
    }

    fn effort(&self, ticks: u32, choices: &Choices) -> Effort {
        let wrong = choices.other.as_ref().map_or(1, |wrong| wrong.ticks);
        Effort { fresh_starts: 0, ticks: ticks + wrong * choices.ticks.len() as u32 }
    }

    fn needs(&self) -> &'static [Hook] {
        &[Hook::Save, Hook::Load]
    }

    /// The other case is the wrong play, counted from each save.
    fn choose(&self, schema: &Schema, case: &Case, rng: &mut Rng) -> Choices {
        let mut wrong = Case::idle(schema, rng.u32(1..=DEEPEST));
        let ticks = 0..wrong.ticks;
        generate::play(schema, &mut wrong, ticks, rng);
        // Other moves are legal at each save, so `play` picks them.
        wrong.tape.retain(|change| !change.value.is_open());
        Choices { ticks: some_ticks(case, 12, rng), other: Some(wrong), ..Choices::default() }
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        let (schema, case) = (&base.lineup.game.schema, base.case);
        let idle = Case::idle(schema, 1);
        let wrong = choices.other.as_ref().unwrap_or(&idle);
        let saves = choices.ticks.iter().copied().filter(|&tick| tick < case.ticks);
        let detour = |tick: u32| {
            let (mut detour, mut rng) =
                (case.cut(tick).followed_by(wrong, schema), Rng::with_seed(0));
            generate::pick_moves(schema, &mut detour, tick..tick + wrong.ticks, &mut rng);
            (tick, detour)
        };
        let detours: Vec<(u32, Case)> = saves.map(detour).collect();
        let mut request = base.blank.clone().start(case);
        for (tick, detour) in &detours {
            let stray = Operation::Play {
                case: request.position(detour),
                until: detour.ticks,
                watched: false,
                renders: 0,
            };
            request = request
                .play(case, *tick)
                .then(Operation::Save)
                .then(stray)
                .then(Operation::Load(None));
        }
        let run = base.runtime.observe(&request.play(case, case.ticks).finish(), observer)?;
        unless_aside_fails(&base, run, detours.into_iter().map(|(_, detour)| detour))
    }

    fn describe(&self, choices: &Choices) -> String {
        format!(
            "when it is saved at {}, played on with other inputs, and rolled back",
            list_ticks(&choices.ticks)
        )
    }

    fn help(&self) -> &'static str {
        "`load` does not undo everything that `step` does: look for state that is unsaved, shared or outside the game"
    }
}

/// The saves of a variation, each loaded at once into the instance that made it.
pub fn reloading(variation: &Variation, schema: &Schema) -> Variation {
    let choices = Choices { other: Some(Case::idle(schema, 0)), ..variation.choices.clone() };
    Variation { condition: &Rollback, choices, ..variation.clone() }
}
