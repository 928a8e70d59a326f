//! Saves at several ticks, loads each save into a fresh instance, and plays on to the end.
//!
//! It does not compare the saves themselves, or load one runtime's save into another.

use fastrand::Rng;

use super::{BaseRun, Choices, Condition, Effort, Exposes, list_ticks, some_ticks};
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::probes::Interval;
use crate::runtime::{Hook, Observer, Operation, Run};

#[derive(Debug)]
pub struct Restore;

impl Condition for Restore {
    fn name(&self) -> &'static str {
        "restore"
    }

    fn kind(&self) -> Kind {
        Kind::Restore
    }

    fn exposes(&self) -> Option<Exposes> {
        Some(Exposes::SideEffects(Interval::BeforeLoad))
    }

    fn effort(&self, ticks: u32, choices: &Choices) -> Effort {
        Effort { fresh_starts: 1 + choices.ticks.len() as u32, ticks }
    }

    fn needs(&self) -> &'static [Hook] {
        &[Hook::Save, Hook::Load]
    }

    fn choose(&self, _: &Schema, case: &Case, rng: &mut Rng) -> Choices {
        Choices { ticks: some_ticks(case, 16, rng), ..Choices::default() }
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        let BaseRun { runtime, case, blank, .. } = base;
        let mut digests = Vec::new();
        let mut request = blank.clone().start(case);
        let mut saves = choices.ticks.iter().filter(|&&tick| tick < case.ticks);
        loop {
            let save = saves.next();
            request = match save {
                Some(&tick) => request.play(case, tick).then(Operation::Save),
                None => request.play(case, case.ticks).finish(),
            };
            let mut run = runtime.observe(&request, observer)?;
            digests.append(&mut run.digests);
            if save.is_none() || run.stop.is_some() {
                return Ok(Run { digests, ..run });
            }
            request = blank.clone().then(Operation::Load(run.saved));
        }
    }

    fn describe(&self, choices: &Choices) -> String {
        format!(
            "when it is saved at {} and loaded into a fresh instance",
            list_ticks(&choices.ticks)
        )
    }

    fn help(&self) -> &'static str {
        "`save` and `load` lose something that `step` reads, even if the state does not show it"
    }
}
