//! Builds a C or C++ game with clang if it was built with GCC, and the other way round.

use super::OtherBuild;
use crate::build::{CompilerChoice, Variant};
use crate::event::Class;
use crate::oracle::Change;
use crate::runtime::Lineup;

pub const OTHER_COMPILER: OtherBuild = OtherBuild {
    name: "compiler",
    change: change_of,
    slowdown: 1,
    description: "when it is built with the other compiler",
    help: "compilers work out a call's arguments and an operator's operands in different orders; give each draw or other effect a statement of its own",
};

fn change_of(lineup: &Lineup) -> Option<Change> {
    let variant = Variant {
        purpose: "with the other compiler",
        compiler: CompilerChoice::Other,
        ..Variant::default()
    };
    Change::of_c(lineup, variant, Class::Compiler)
}
