//! The conditions that only build a game as another toolchain or processor would have it.

pub mod char_sign;
pub mod compiler;
pub mod debug;
pub mod fma;
pub mod nan_sign;
pub mod standard_library;

use super::{BaseRun, Change, Choices, Condition, Effort, Fit, change};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::{About, Lineup, Observer, Run};

#[derive(Debug)]
pub struct OtherBuild {
    pub name: &'static str,
    /// `None` for a game that cannot be built so.
    pub change: fn(&Lineup) -> Option<Change>,
    /// How many ordinary ticks one of its ticks costs.
    pub slowdown: u32,
    pub description: &'static str,
    pub help: &'static str,
}

impl Condition for OtherBuild {
    fn name(&self) -> &'static str {
        self.name
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn change(&self, lineup: &Lineup, _: &Choices) -> Option<Change> {
        (self.change)(lineup)
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        change::fit(self, lineup, runtime, |_| true)
    }

    fn yields_to_mismatch(&self) -> bool {
        true
    }

    fn effort(&self, ticks: u32, _: &Choices) -> Effort {
        Effort { fresh_starts: 1, ticks: ticks.saturating_mul(self.slowdown) }
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        change::play(self, base, choices, observer)
    }

    fn describe(&self, _: &Choices) -> String {
        self.description.into()
    }

    fn help(&self) -> &'static str {
        self.help
    }
}
