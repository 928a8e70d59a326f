//! Builds a C++ game with libc++ in place of libstdc++.

use super::{BaseRun, Change, Choices, Condition, Fit, change};
use crate::build::{CompilerChoice, Variant};
use crate::error::Result;
use crate::event::{Class, Kind};
use crate::runtime::{About, Lineup, Observer, Run};

#[derive(Debug)]
pub struct StandardLibrary;

impl Condition for StandardLibrary {
    fn name(&self) -> &'static str {
        "standard-library"
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn change(&self, lineup: &Lineup, _: &Choices) -> Option<Change> {
        let variant = Variant {
            purpose: "with libc++ (Debian: `apt install libc++-dev libc++abi-dev`)",
            compiler: CompilerChoice::Clang,
            flags: vec!["-stdlib=libc++"],
            ..Variant::default()
        };
        Change::of_c(lineup, variant, Class::StandardLibrary).filter(|_| change::is_cpp(lineup))
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        change::fit(self, lineup, runtime, |_| true)
    }

    fn yields_to_mismatch(&self) -> bool {
        true
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        change::play(self, base, choices, observer)
    }

    fn describe(&self, _: &Choices) -> String {
        "when it is built with libc++".into()
    }

    fn help(&self) -> &'static str {
        "each standard library has its own distributions, `shuffle`, `hash` and order in unordered containers; write your own, or use ordered containers"
    }
}
