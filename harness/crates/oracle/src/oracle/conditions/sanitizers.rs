//! Builds a C or C++ game with AddressSanitizer and UBSan, whose report is a crash.
//!
//! It leaves out what every real platform does alike, such as a shift into the sign bit or an unaligned read.

use super::{BaseRun, Change, Choices, Condition, Effort, Fit, change};
use crate::build::{CompilerChoice, Detail, Variant};
use crate::case::Case;
use crate::error::Result;
use crate::event::{Class, Kind};
use crate::runtime::{About, Lineup, Observer, Run};

#[derive(Debug)]
pub struct Sanitizers;

impl Condition for Sanitizers {
    fn name(&self) -> &'static str {
        "sanitizers"
    }

    fn kind(&self) -> Kind {
        Kind::Crash
    }

    fn change(&self, lineup: &Lineup, _: &Choices) -> Option<Change> {
        let flags = vec![
            "-fsanitize=address,undefined,float-cast-overflow",
            "-fno-sanitize=alignment,shift-base,vptr,nonnull-attribute,pointer-overflow",
            "-fno-sanitize-recover=all",
        ];
        let variant = Variant {
            purpose: "with sanitizers",
            compiler: CompilerChoice::Sanitizing,
            detail: Detail::Lines,
            flags,
            ..Variant::default()
        };
        Change::of_c(lineup, variant, Class::UndefinedBehaviour)
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        change::fit(self, lineup, runtime, |_| true)
    }

    /// What is undefined may differ from anything.
    fn outranks(&self) -> &'static [Kind] {
        &[Kind::Mismatch, Kind::Fragile, Kind::Flaky, Kind::Leak]
    }

    fn taints_all_runs(&self) -> bool {
        true
    }

    fn cross_check(&self, _: &Case, _: &About) -> Option<Choices> {
        Some(Choices::default())
    }

    fn effort(&self, ticks: u32, _: &Choices) -> Effort {
        Effort { fresh_starts: 1, ticks: ticks.saturating_mul(16) }
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        let plain = (base.runtime, base.blank.clone().whole(base.case));
        let sanitized = change::play(self, base, choices, &mut |_| {})?;
        // Only a report counts. Its states may differ for reasons that other conditions name.
        if sanitized.probed.is_some() {
            Ok(Run { digests: Vec::new(), ..sanitized })
        } else {
            plain.0.observe(&plain.1, observer)
        }
    }

    fn describe(&self, _: &Choices) -> String {
        "when it is built with sanitizers".into()
    }

    fn help(&self) -> &'static str {
        "C leaves this undefined, so each compiler and platform may do something else with it"
    }
}
