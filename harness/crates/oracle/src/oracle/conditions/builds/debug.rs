//! Builds the game with no optimization, and with its assertions switched. Its dependencies stay as they are.

use super::OtherBuild;
use crate::build::Variant;
use crate::event::Class;
use crate::oracle::Change;
use crate::runtime::Lineup;

pub const DEBUG: OtherBuild = OtherBuild {
    name: "debug",
    change: change_of,
    slowdown: 8,
    description: "when it is built with no optimization, and with its assertions switched",
    help: "an assertion must have no effect, a variable must be set before it is read, and no result may rest on what the compiler works out beforehand",
};

fn change_of(lineup: &Lineup) -> Option<Change> {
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
