//! Runs the same case again. It cannot see a race that this machine always settles the same way.

use super::{BaseRun, Choices, Condition};
use crate::case::Case;
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::{About, Observer, Run};

#[derive(Debug)]
pub struct Repeat;

impl Condition for Repeat {
    fn name(&self) -> &'static str {
        "repeat"
    }

    fn kind(&self) -> Kind {
        Kind::Flaky
    }

    /// A flaky game disagrees with everything.
    fn outranks(&self) -> &'static [Kind] {
        &[Kind::Mismatch, Kind::Leak, Kind::Restore, Kind::Render, Kind::Fragile, Kind::Ambient]
    }

    fn takes_warm_instance(&self) -> bool {
        true
    }

    fn shows_by_chance(&self) -> bool {
        true
    }

    fn cross_check(&self, _: &Case, runtime: &About) -> Option<Choices> {
        (!runtime.can.isolate).then(Choices::default)
    }

    fn play(&self, base: BaseRun<'_>, _: &Choices, observer: Observer<'_>) -> Result<Run> {
        base.runtime.observe(&base.blank.whole(base.case), observer)
    }

    fn describe(&self, _: &Choices) -> String {
        "when the same case is run again".into()
    }

    fn help(&self) -> &'static str {
        "look for the order of a hash map, an address, a thread, or the system's clock or randomness"
    }
}
