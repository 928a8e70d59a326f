//! What a search has compared, and whether that amounts to anything.

use super::audit::Audit;
use super::trial::Verdicts;
use crate::error::{Error, Result};
use crate::event::{GameSummary, Warning};
use crate::project::Game;
use crate::runtime::Lineup;

pub struct Tally {
    pub summary: GameSummary,
    /// Whether a tick changed the state, and whether a case without a symptom had the chance to.
    state_changes: bool,
    has_sound_case: bool,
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
        Self { summary, state_changes: false, has_sound_case: false, conclusive: 0, has_nan: false }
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
        self.state_changes |= verdicts.state_changes;
        self.has_sound_case |=
            verdicts.sightings.is_empty() && !verdicts.is_partial && !verdicts.inconclusive;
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

    /// Fails if the search can have shown nothing of the game's ticks.
    pub fn require_play(&self, game: &Game, audit: &Audit) -> Result<()> {
        let (name, is_known) = (&game.name, game.every_tick || self.has_sound_case);
        if self.summary.cases == 0 {
            Ok(())
        } else if self.summary.ticks == 0 {
            Err(Error::Refused(format!(
                "no tick of {name} was compared, since every case ended before its first; check that `over` is false at the start"
            )))
        } else if is_known && !self.state_changes && !audit.effects.ends_elsewhere() {
            let suspects = match game.sources.page {
                Some(_) => {
                    "`start` or an input begins the game, that `state` has what changes (a game that a function keeps to itself needs `window.game = game` there)"
                }
                None => "`step` changes the game in place, that `state()` returns what changes",
            };
            Err(Error::Refused(format!(
                "every state of {name} was the same as its run's first, so nothing was compared; check that {suspects}, and that `ignore` does not hide it, or search more cases"
            )))
        } else {
            Ok(())
        }
    }

    pub fn nan_warning(&self, game: &Game) -> Option<Warning> {
        let message =
            format!("the state of {} held a NaN, whose bits engines are free to choose", game.name);
        (self.has_nan && game.rules.signed_zero)
            .then(|| Warning::new("nan-bits", "floats", message))
    }
}
