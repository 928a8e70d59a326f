//! Builds a C or C++ game with clang if it was built with GCC, and the other way round.

use super::{BaseRun, Change, Choices, Condition, Fit, change};
use crate::build::{CompilerChoice, Variant};
use crate::error::Result;
use crate::event::{Class, Kind};
use crate::runtime::{About, Lineup, Observer, Run};

#[derive(Debug)]
pub struct OtherCompiler;

impl Condition for OtherCompiler {
    fn name(&self) -> &'static str {
        "compiler"
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn change(&self, lineup: &Lineup, _: &Choices) -> Option<Change> {
        let variant = Variant {
            purpose: "with the other compiler",
            compiler: CompilerChoice::Other,
            ..Variant::default()
        };
        Change::of_c(lineup, variant, Class::Compiler)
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
        "when it is built with the other compiler".into()
    }

    fn help(&self) -> &'static str {
        "compilers work out a call's arguments and an operator's operands in different orders; give each draw or other effect a statement of its own"
    }
}
