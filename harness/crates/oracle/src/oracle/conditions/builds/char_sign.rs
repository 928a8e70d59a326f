//! Builds a C or C++ game with the other sign for plain `char`, which is signed on x86 and unsigned on ARM Linux.

use super::{BaseRun, Change, Choices, Condition, Fit, change};
use crate::build::Variant;
use crate::error::Result;
use crate::event::{Class, Kind};
use crate::runtime::{About, Lineup, Observer, Run};

#[derive(Debug)]
pub struct CharSign;

impl Condition for CharSign {
    fn name(&self) -> &'static str {
        "char-sign"
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn change(&self, lineup: &Lineup, _: &Choices) -> Option<Change> {
        let flag = if std::ffi::c_char::MIN == 0 { "-fsigned-char" } else { "-funsigned-char" };
        let variant = Variant {
            purpose: "with the other sign of char",
            weak_flags: vec![flag],
            ..Variant::default()
        };
        Change::of_c(lineup, variant, Class::CharSign)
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
        "when plain `char` has the other sign".into()
    }

    fn help(&self) -> &'static str {
        "`char` is signed on x86 and unsigned on ARM; use `int8_t` or `uint8_t` for numbers, or build everywhere with `-fsigned-char`"
    }
}
