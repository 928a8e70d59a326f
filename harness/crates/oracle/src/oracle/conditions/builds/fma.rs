//! Builds a C or C++ game so that multiplications and additions are fused, as compilers for ARM do by default.
//!
//! On such a machine it keeps them apart instead. rustc never fuses.

use super::OtherBuild;
use crate::build::{CompilerChoice, Hooks, Variant};
use crate::event::Class;
use crate::oracle::Change;
use crate::runtime::{Interposition, Lineup, Source};

pub const FMA: OtherBuild = OtherBuild {
    name: "fma",
    change: change_of,
    slowdown: 1,
    description: "with whether the compiler fuses a multiplication and an addition",
    help: "compilers for ARM fuse `a * b + c`, which then rounds once; build everywhere with `-ffp-contract=off`",
};

fn change_of(lineup: &Lineup) -> Option<Change> {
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
