//! Plays a Rust game's build with overflow checks. It does not check the game's dependencies.

use super::{BaseRun, Change, Choices, Condition, Fit, change};
use crate::build::Variant;
use crate::error::Result;
use crate::event::{Class, Kind};
use crate::runtime::{About, Code, Lineup, Observer, Run};

#[derive(Debug)]
pub struct Overflow;

impl Condition for Overflow {
    fn name(&self) -> &'static str {
        "overflow"
    }

    fn kind(&self) -> Kind {
        Kind::Crash
    }

    /// It is wasm since `usize` is narrowest there.
    fn change(&self, lineup: &Lineup, _: &Choices) -> Option<Change> {
        let variant = Variant {
            purpose: "with overflow checks",
            rustc_flags: vec!["-Coverflow-checks=on"],
            ..Variant::wasm()
        };
        lineup
            .game
            .sources
            .rust
            .as_ref()
            .and_then(|_| Change::of_build(lineup, variant, Class::Overflow))
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        match (&runtime.code, change::fit(self, lineup, runtime, |_| true)) {
            (Code::JavaScript(_), _) => Fit::NothingToChange,
            (_, Fit::OfOtherBuilds) if lineup.game.sources.c.is_none() => Fit::Unsupported,
            (_, fit) => fit,
        }
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        change::play(self, base, choices, observer)
    }

    fn describe(&self, _: &Choices) -> String {
        "when it is built with overflow checks".into()
    }

    fn help(&self) -> &'static str {
        "a debug build panics here and a release build wraps; say which is meant with `wrapping_*`, `saturating_*` or a wider type"
    }
}
