//! What a search has compared, and whether that amounts to anything.

use std::collections::BTreeSet;

use super::trial::Verdicts;
use crate::error::{Error, Result};
use crate::event::GameSummary;
use crate::runtime::Lineup;
use crate::triage::Ledger;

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
        if let [lone] = &summary.runtimes[..] {
            summary.notes.push(format!(
                "{} is the only runtime, so it was compared with a repeat of itself",
                lone.name
            ));
        }
        Self { summary, states: BTreeSet::new(), states_seen: 0, conclusive: 0, has_nan: false }
    }

    pub fn add(&mut self, verdicts: &Verdicts) {
        self.summary.ticks += u64::from(verdicts.ticks);
        self.summary.inconclusive += u64::from(verdicts.inconclusive);
        self.conclusive += u64::from(!verdicts.inconclusive);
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
    pub fn warnings(&self, ledger: &Ledger<'_>) -> Vec<String> {
        let game = &ledger.oracle.lineup.game;
        let nan = (self.has_nan && game.rules.signed_zero).then(|| {
            format!("the state of {} held a NaN, whose bits engines are free to choose", game.name)
        });
        let no_tick = (self.summary.cases > 0
            && self.summary.ticks == 0
            && ledger.findings().next().is_none())
        .then(|| format!("{} was over before its first tick in every case", game.name));
        nan.into_iter().chain(no_tick).collect()
    }
}
