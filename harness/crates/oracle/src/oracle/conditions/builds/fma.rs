//! Builds a C or C++ game so that multiplications and additions are fused, as compilers for ARM do by default.
//!
//! On such a machine it keeps them apart instead. rustc never fuses.

use super::{BaseRun, Change, Choices, Condition, Fit, change};
use crate::build::{CompilerChoice, Hooks, Variant};
use crate::error::Result;
use crate::event::{Class, Kind};
use crate::runtime::{About, Interposition, Lineup, Observer, Run, Source};

#[derive(Debug)]
pub struct Fma;

impl Condition for Fma {
    fn name(&self) -> &'static str {
        "fma"
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn change(&self, lineup: &Lineup, _: &Choices) -> Option<Change> {
        #[cfg(target_arch = "x86_64")]
        let flag = is_x86_feature_detected!("fma").then_some("-mfma")?;
        #[cfg(not(target_arch = "x86_64"))]
        let flag = "-ffp-contract=off";
        let stand_in = Change {
            variant: Variant {
                compiler: CompilerChoice::Clang,
                weak_flags: vec!["-ffp-contract=on"],
                hooks: Hooks::Fused,
                ..Variant::default()
            },
            interposition: Some(Interposition::varying(Source::Fused)),
            ..Change::default()
        };
        let variant = Variant {
            purpose: "with fused multiply-add switched",
            weak_flags: vec![flag],
            ..Variant::default()
        };
        Some(Change {
            stand_in: Some(stand_in.into()),
            ..Change::of_c(lineup, variant, Class::FusedMultiplyAdd)?
        })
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
        "with whether the compiler fuses a multiplication and an addition".into()
    }

    fn help(&self) -> &'static str {
        "compilers for ARM fuse `a * b + c`, which then rounds once; build everywhere with `-ffp-contract=off`"
    }
}
