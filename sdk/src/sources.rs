//! The SDK's own files, for samerun to hand out without a checkout. No promise covers this module.

pub const C_HEADER: &str = include_str!("../include/samerun.h");
pub const C_MATH_HEADER: &str = include_str!("../include/samerun_math.h");
pub const C_RECORD_HEADER: &str = include_str!("../include/samerun_record.h");
pub const RUST_PROGRAM: &str = include_str!("program.rs");
pub const PORTABLE_MATH: &str = include_str!("../js/portable-math.js");

pub const JS_VALUES: &str = include_str!("../js/values.js");
pub const JS_HASH: &str = include_str!("../js/hash.js");
pub const JS_DIGEST: &str = include_str!("../js/digest.js");

macro_rules! files {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../", $name)))),+]
    };
}

/// A copy of this crate in the folder `samerun-sdk`: each file's path and text.
pub fn crate_files() -> impl Iterator<Item = (String, String)> {
    // `cargo package` rewrites a manifest, and drops the paths of its dependencies.
    const PACKAGED: &str = "[dependencies.samerun-derive]";
    let manifest =
        include_str!("../Cargo.toml").replace(PACKAGED, &format!("{PACKAGED}\npath = \"derive\""));
    let within = |folder: &'static str, files: &'static [(&str, &str)]| {
        files.iter().map(move |(name, text)| (format!("{folder}/{name}"), (*text).into()))
    };
    std::iter::once(("samerun-sdk/Cargo.toml".into(), manifest))
        .chain(within("samerun-sdk", OWN_FILES))
        .chain(within("samerun-sdk/derive", samerun_derive::own_files!()))
}

const OWN_FILES: &[(&str, &str)] = files![
    "LICENSE",
    "src/abi.rs",
    "src/digest.rs",
    "src/digest/fields.rs",
    "src/ecs.rs",
    "src/encoding/deserialize.rs",
    "src/encoding/mod.rs",
    "src/encoding/read.rs",
    "src/encoding/serialize.rs",
    "src/encoding/write.rs",
    "src/ggrs.rs",
    "src/input.rs",
    "src/lib.rs",
    "src/math.rs",
    "src/program.rs",
    "src/random.rs",
    "src/recorder.rs",
    "src/shape.rs",
    "src/sim.rs",
    "src/snapshot.rs",
    "src/sources.rs",
    "src/synctest/declaration.rs",
    "src/synctest/mod.rs",
    "src/synctest/play.rs",
    "src/synctest/trial.rs",
    "src/synctest/values.rs",
    "src/trace.rs",
];
