//! Runs the same case again. It cannot see a race that this machine always settles the same way.

use super::{Choices, Condition, Stage};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::{Observer, Run};

#[derive(Debug)]
pub struct Repeat;

impl Condition for Repeat {
    fn name(&self) -> &'static str {
        "repeat"
    }

    fn kind(&self) -> Kind {
        Kind::Flaky
    }

    fn play(&self, stage: Stage<'_>, _: &Choices, observer: Observer<'_>) -> Result<Run> {
        stage.runtime.observe(&stage.blank.whole(stage.case), observer)
    }

    fn describe(&self, _: &Choices) -> String {
        "when the same case is run again".into()
    }

    fn help(&self) -> &'static str {
        "look for the order of a hash map, an address, a thread, or the system's clock or randomness"
    }
}
