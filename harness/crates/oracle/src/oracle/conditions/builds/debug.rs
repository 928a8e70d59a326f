//! Builds the game with no optimization, and with its assertions switched. Its dependencies stay as they are.

use super::{BaseRun, Change, Choices, Condition, Effort, Fit, change};
use crate::build::Variant;
use crate::error::Result;
use crate::event::{Class, Kind};
use crate::runtime::{About, Lineup, Observer, Run};

#[derive(Debug)]
pub struct DebugBuild;

impl Condition for DebugBuild {
    fn name(&self) -> &'static str {
        "debug"
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn change(&self, lineup: &Lineup, _: &Choices) -> Option<Change> {
        let has_no_assertions = lineup
            .game
            .sources
            .c
            .iter()
            .flat_map(|own| &own.flags)
            .any(|flag| flag.starts_with("-DNDEBUG"));
        let mut flags = vec![
            "-O0",
            "-D_GLIBCXX_ASSERTIONS",
            if has_no_assertions { "-UNDEBUG" } else { "-DNDEBUG" },
        ];
        // GCC fills unset variables from version 12 on.
        let version = lineup.builds.native.as_ref()?.compiler.as_ref()?;
        let major = version
            .rsplit(')')
            .next()
            .and_then(|rest| rest.trim().split('.').next()?.parse::<u32>().ok());
        flags.extend(
            (version.contains("clang") || major >= Some(12))
                .then_some("-ftrivial-auto-var-init=pattern"),
        );
        let profile = vec!["opt-level=0", "debug-assertions=true", "overflow-checks=false"];
        Change::of_build(
            lineup,
            Variant { purpose: "with no optimization", flags, profile, ..Variant::default() },
            Class::DebugBuild,
        )
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        change::fit(self, lineup, runtime, |_| true)
    }

    fn yields_to_mismatch(&self) -> bool {
        true
    }

    fn effort(&self, ticks: u32, _: &Choices) -> Effort {
        Effort { fresh_starts: 1, ticks: ticks.saturating_mul(8) }
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        change::play(self, base, choices, observer)
    }

    fn describe(&self, _: &Choices) -> String {
        "when it is built with no optimization, and with its assertions switched".into()
    }

    fn help(&self) -> &'static str {
        "an assertion must have no effect, a variable must be set before it is read, and no result may rest on what the compiler works out beforehand"
    }
}
