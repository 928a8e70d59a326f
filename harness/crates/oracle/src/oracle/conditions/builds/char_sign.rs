//! Builds a C or C++ game with the other sign for plain `char`, which is signed on x86 and unsigned on ARM Linux.

use super::OtherBuild;
use crate::build::Variant;
use crate::event::Class;
use crate::oracle::Change;
use crate::runtime::Lineup;

pub const CHAR_SIGN: OtherBuild = OtherBuild {
    name: "char-sign",
    change: change_of,
    slowdown: 1,
    description: "when plain `char` has the other sign",
    help: "`char` is signed on x86 and unsigned on ARM; use `int8_t` or `uint8_t` for numbers, or build everywhere with `-fsigned-char`",
};

fn change_of(lineup: &Lineup) -> Option<Change> {
    let flag = if std::ffi::c_char::MIN == 0 { "-fsigned-char" } else { "-funsigned-char" };
    let variant = Variant {
        purpose: "with the other sign of char",
        weak_flags: vec![flag],
        ..Variant::default()
    };
    Change::of_c(lineup, variant, Class::CharSign)
}
