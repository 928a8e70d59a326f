//! Saves at several ticks, loads each save into a fresh instance, and plays on to the end.
//!
//! It does not compare the saves themselves, or load one runtime's save into another.

use std::ops::Range;

use fastrand::Rng;

use super::{BaseRun, Choices, Clues, Condition, Effort, Exposes, list_ticks, some_ticks};
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::probes::Interval;
use crate::runtime::{Observer, Operation, Run};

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

    fn needs(&self) -> &'static [Operation] {
        &[Operation::Save, Operation::Load(None)]
    }

    /// A fresh instance is costly, so only a few of the window's ticks are saved at.
    fn guesses(&self, clues: &Clues<'_>) -> Vec<Choices> {
        let Range { start, end } = clues.window;
        vec![
            Choices::at([start]),
            Choices::at((start..end).step_by(1 + (end - start) as usize / 16)),
        ]
    }

    /// One more save, and then a save at a fixed interval.
    fn refinements(&self, clues: &Clues<'_>, so_far: &Choices) -> Result<Vec<Vec<Choices>>> {
        const INTERVALS: [u32; 12] = [1, 2, 3, 4, 5, 10, 15, 20, 30, 60, 100, 120];
        let [within, before] = clues
            .suspect_ticks()
            .map(|ticks| ticks.into_iter().map(|tick| so_far.also_at(tick)).collect());
        let regular = INTERVALS.iter().filter(|_| so_far.ticks.is_empty()).flat_map(|&every| {
            [0, every].map(|first| Choices::at((first..clues.case.ticks).step_by(every as usize)))
        });
        Ok(vec![within, regular.collect(), before])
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
