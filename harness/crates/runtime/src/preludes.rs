//! The scripts that every JavaScript runtime evaluates before a game.

/// A script that is evaluated in the global scope before any game.
pub struct Prelude {
    pub name: &'static str,
    pub code: &'static str,
    /// QuickJS pays for a prelude at every case, so it takes only those whose words are in the
    /// game's code. With no words, it is always taken.
    pub words: &'static [&'static str],
    /// Whether it is needed only when the world has probes.
    pub for_probes: bool,
}

macro_rules! prelude {
    ($name:literal, $words:expr, $for_probes:literal) => {
        Prelude {
            name: concat!("samerun/", $name),
            code: include_str!(concat!("../js/", $name)),
            words: $words,
            for_probes: $for_probes,
        }
    };
}

/// In the order of evaluation.
pub const PRELUDES: &[Prelude] = &[
    prelude!("guest.js", &[], false),
    prelude!("values.js", &[], false),
    prelude!("world.js", &[], false),
    prelude!(
        "shims.js",
        &[
            "TextEncoder",
            "TextDecoder",
            "structuredClone",
            "queueMicrotask",
            "atob",
            "btoa",
            "self"
        ],
        false
    ),
    prelude!("clock.js", &["Date", "performance"], false),
    prelude!("locale.js", &["toLocale", "localeCompare", "Intl"], false),
    prelude!("probes.js", &[], true),
    prelude!("maths.js", &[], true),
    prelude!("sorting.js", &["sort", "toSorted"], true),
    prelude!("operators.js", &[], true),
    prelude!("ports.js", &[], true),
    prelude!("writes.js", &[], true),
    prelude!("hidden.js", &[], true),
];
