//! What a search has compared, and whether that amounts to anything.

use std::collections::BTreeSet;

use super::trial::Verdicts;
use crate::error::{Error, Result};
use crate::event::GameSummary;
use crate::project::Game;
use crate::runtime::Lineup;
use crate::triage::Triage;

pub struct Tally {
    pub summary: GameSummary,
    /// At most two different digests, and how many states were seen.
    states: BTreeSet<u64>,
    states_seen: usize,
    conclusive: u64,
    has_nan: bool,
}

impl Tally {
    pub fn new(lineup: &Lineup) -> Self {
        let mut summary = GameSummary {
            name: lineup.game.name.clone(),
            version: lineup.game.version,
            runtimes: lineup.summaries(),
            skipped: lineup.skipped.clone(),
            ..GameSummary::default()
        };
        summary
            .runtimes
            .iter_mut()
            .for_each(|runtime| (runtime.cases, runtime.ticks) = (Some(0), Some(0)));
        if let [lone] = &summary.runtimes[..] {
            summary.notes.push(format!(
                "{} is the only runtime, so it was compared with a repeat of itself",
                lone.name
            ));
        }
        Self { summary, states: BTreeSet::new(), states_seen: 0, conclusive: 0, has_nan: false }
    }

    /// Stored cases add their ticks, and are no cases of the search.
    pub fn add(&mut self, verdicts: &Verdicts, is_case: bool) {
        self.summary.cases += u64::from(is_case);
        self.summary.warm_cases += u64::from(is_case && verdicts.was_warm);
        for runtime in &mut self.summary.runtimes {
            if let Some((_, ticks)) = verdicts.played.iter().find(|(name, _)| *name == runtime.name)
            {
                runtime.cases = runtime.cases.map(|cases| cases + u64::from(is_case));
                runtime.ticks = runtime.ticks.map(|all| all + u64::from(*ticks));
            }
        }
        self.summary.ticks += u64::from(verdicts.ticks);
        self.summary.inconclusive += u64::from(verdicts.inconclusive);
        // One runtime agrees with itself only once a condition has played the case again.
        let was_compared =
            verdicts.played.len() > 1 || !verdicts.is_partial || !verdicts.tried.is_empty();
        self.conclusive += u64::from(was_compared && !verdicts.inconclusive);
        self.has_nan |= verdicts.has_nan;
        self.states_seen += verdicts.states.len();
        if self.states.len() < 2 {
            self.states.extend(&verdicts.states);
        }
    }

    /// Fails unless a verdict was reached on some case.
    pub fn require_comparison(&self) -> Result<()> {
        let name = &self.summary.name;
        match (self.conclusive, self.summary.inconclusive) {
            (0, 0) => {
                Err(Error::Refused(format!("nothing was compared for {name}: no case was run")))
            }
            (0, _) => Err(Error::Refused(format!(
                "nothing was compared to the end for {name}: in every case, an engine ran out of stack before the others did"
            ))),
            _ => Ok(()),
        }
    }

    /// Fails if the search can have shown nothing.
    pub fn require_variety(&self) -> Result<()> {
        if self.states.len() == 1 && self.states_seen > 1 && self.summary.cases > 0 {
            return Err(Error::Refused(format!(
                "every state of {} was the same, so nothing was compared; check that `step` changes the game in place, that `state()` returns what changes, and that `ignore` does not hide it",
                self.summary.name
            )));
        }
        Ok(())
    }

    /// Things that the user should know, which fail nothing.
    pub fn warnings(&self, game: &Game, triage: &Triage<'_>) -> Vec<String> {
        let nan = (self.has_nan && game.rules.signed_zero).then(|| {
            format!("the state of {} held a NaN, whose bits engines are free to choose", game.name)
        });
        let no_tick = (self.summary.cases > 0 && self.summary.ticks == 0 && triage.count() == 0)
            .then(|| format!("{} was over before its first tick in every case", game.name));
        nan.into_iter().chain(no_tick).collect()
    }
}
