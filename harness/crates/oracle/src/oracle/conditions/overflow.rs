//! Plays a Rust game's build with overflow checks. It does not check the game's dependencies.

use super::{Choices, Condition, Stage};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::{About, Lineup, Observer, Run};

#[derive(Debug)]
pub struct Overflow;

impl Condition for Overflow {
    fn name(&self) -> &'static str {
        "overflow"
    }

    fn kind(&self) -> Kind {
        Kind::Crash
    }

    fn applies(&self, lineup: &Lineup, runtime: &About) -> bool {
        lineup.overflow_checked.as_ref().is_some_and(|checked| checked.about().name == runtime.name)
    }

    fn play(&self, stage: Stage<'_>, _: &Choices, observer: Observer<'_>) -> Result<Run> {
        let checked = stage.lineup.overflow_checked.as_deref().unwrap_or(stage.runtime);
        checked.observe(&stage.blank.whole(stage.case), observer)
    }

    fn describe(&self, _: &Choices) -> String {
        "when it is built with overflow checks".into()
    }

    fn help(&self) -> &'static str {
        "a debug build panics here and a release build wraps; say which is meant with `wrapping_*`, `saturating_*` or a wider type"
    }
}
