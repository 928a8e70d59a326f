//! Flips the sign of each NaN that an operation makes, and of the least or greatest of 0 and -0, as
//! another processor would. It rewrites the wasm build, and does not reach SIMD.

use super::OtherBuild;
use crate::build::{Hooks, Variant};
use crate::oracle::Change;
use crate::runtime::{Interposition, Lineup, Source};

pub const NAN_SIGN: OtherBuild = OtherBuild {
    name: "nan-sign",
    change: change_of,
    slowdown: 1,
    description: "when a NaN, or the least or greatest of 0 and -0, has the other sign",
    help: "x86 and ARM give these different signs; keep NaN out of the rules, or replace it and -0 before taking bits or a sign",
};

fn change_of(lineup: &Lineup) -> Option<Change> {
    let variant = Variant { hooks: Hooks::Signs, ..Variant::wasm() };
    let interposition = Some(Interposition::varying(Source::Sign));
    lineup.builds.wasm.as_ref().map(|_| Change { variant, interposition, ..Change::default() })
}
