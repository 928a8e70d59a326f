//! Builds a C++ game with libc++ in place of libstdc++.

use super::OtherBuild;
use crate::build::{CompilerChoice, Variant};
use crate::event::Class;
use crate::oracle::{Change, change};
use crate::runtime::Lineup;

pub const STANDARD_LIBRARY: OtherBuild = OtherBuild {
    name: "standard-library",
    change: change_of,
    slowdown: 1,
    description: "when it is built with libc++",
    help: "each standard library has its own distributions, `shuffle`, `hash` and order in unordered containers; write your own, or use ordered containers",
};

fn change_of(lineup: &Lineup) -> Option<Change> {
    let variant = Variant {
        purpose: "with libc++ (Debian: `apt install libc++-dev libc++abi-dev`)",
        compiler: CompilerChoice::Clang,
        flags: vec!["-stdlib=libc++"],
        ..Variant::default()
    };
    Change::of_c(lineup, variant, Class::StandardLibrary).filter(|_| change::is_cpp(lineup))
}
