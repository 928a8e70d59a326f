//! Flips the sign of each NaN that an operation makes, and of the least or greatest of 0 and -0, as
//! another processor would. It rewrites the wasm build, and does not reach SIMD.

use super::{BaseRun, Change, Choices, Condition, Fit, change};
use crate::build::{Hooks, Variant};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::{About, Interposition, Lineup, Observer, Run, Source};

#[derive(Debug)]
pub struct NanSign;

impl Condition for NanSign {
    fn name(&self) -> &'static str {
        "nan-sign"
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn change(&self, lineup: &Lineup, _: &Choices) -> Option<Change> {
        let variant = Variant { hooks: Hooks::Signs, ..Variant::wasm() };
        let interposition = Some(Interposition::varying(Source::Sign));
        lineup.builds.wasm.as_ref().map(|_| Change { variant, interposition, ..Change::default() })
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
        "when a NaN, or the least or greatest of 0 and -0, has the other sign".into()
    }

    fn help(&self) -> &'static str {
        "x86 and ARM give these different signs; keep NaN out of the rules, or replace it and -0 before taking bits or a sign"
    }
}
