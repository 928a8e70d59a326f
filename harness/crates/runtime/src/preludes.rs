//! The scripts that every JavaScript runtime evaluates before a game.

use std::borrow::Cow;

use samerun_sdk::sources::JS_VALUES;

use crate::project::Surroundings::{self, V1, V2};

/// A script that is evaluated in the global scope before any game.
pub struct Prelude {
    pub name: &'static str,
    pub code: &'static str,
    /// A bundle needs it only if it has one of these. With none, every bundle does.
    words: &'static [&'static str],
    /// The only surroundings that it is part of.
    part_of: Option<Surroundings>,
    /// Whether it is needed only when the world has probes.
    pub for_probes: bool,
}

macro_rules! prelude {
    ($name:literal $(, $field:ident: $value:expr)*) => {
        Prelude {
            name: concat!("samerun/", $name),
            code: include_str!(concat!("../js/", $name)),
            $($field: $value,)*
            ..FOR_ALL
        }
    };
}

const FOR_ALL: Prelude =
    Prelude { name: "", code: "", words: &[], part_of: None, for_probes: false };
/// Every way to a promise or a timer has one of these. Other games are spared the event loop.
const DEFERRING: &[&str] = &[
    "async",
    "Async",
    "await",
    "Promise",
    "queueMicrotask",
    "nextTick",
    "setImmediate",
    "setTimeout",
    "clearTimeout",
    "setInterval",
    "clearInterval",
    "AnimationFrame",
    "subtle",
    "WebAssembly",
    "__samerun$import",
];
const SHIMMED: &[&str] =
    &["TextEncoder", "TextDecoder", "structuredClone", "queueMicrotask", "atob", "btoa", "self"];
const LOCALIZING: &[&str] = &["toLocale", "localeCompare", "Intl"];

/// In the order of evaluation.
pub const PRELUDES: &[Prelude] = &[
    prelude!("guest.js"),
    Prelude { name: "samerun/values.js", code: JS_VALUES, ..FOR_ALL },
    prelude!("snapshots.js"),
    prelude!("world.js"),
    prelude!("shims.js", words: SHIMMED),
    prelude!("tasks-v1.js", part_of: Some(V1)),
    prelude!("tasks.js", words: DEFERRING, part_of: Some(V2)),
    prelude!("modules.js", words: &["__samerun.modules"]),
    prelude!("subtle.js", words: &["subtle"], part_of: Some(V2)),
    prelude!("clock.js", words: &["Date", "performance", "Temporal", "AnimationFrame", "Intl"]),
    prelude!("locale-simulation.js", words: LOCALIZING),
    prelude!("locale.js", words: LOCALIZING),
    prelude!("navigator.js", words: &[".language"], part_of: Some(V2)),
    prelude!("audit.js"),
    prelude!("probes.js", for_probes: true),
    prelude!("maths.js", for_probes: true),
    prelude!("sorting.js", words: &["sort", "toSorted"], for_probes: true),
    prelude!("operators.js", for_probes: true),
    prelude!("ports.js", for_probes: true),
    prelude!("writes.js", for_probes: true),
    prelude!("hidden.js", for_probes: true),
];

/// Those that code needs, given which words it has.
pub fn needed(has: impl Fn(&str) -> bool, surroundings: Surroundings) -> Vec<&'static Prelude> {
    let is_needed = |prelude: &&Prelude| {
        prelude.part_of.is_none_or(|own| own == surroundings)
            && (prelude.words.is_empty() || prelude.words.iter().any(|word| has(word)))
    };
    PRELUDES.iter().filter(is_needed).collect()
}

/// A script as it is. One of the SDK's modules becomes a script that imports from `__samerun`, and exports to it.
pub fn as_script(code: &str) -> Cow<'_, str> {
    if !code.contains("\nexport ") {
        return code.into();
    }
    let mut exports = Vec::new();
    let lines = code.lines().map(|line| {
        match (line.strip_prefix("import "), line.strip_prefix("export ")) {
            (Some(rest), _) => {
                format!("const {} = __samerun;", rest.split(" from ").next().unwrap_or_default())
            }
            (_, Some(rest)) => {
                exports.extend(rest.split([' ', '(']).nth(1));
                rest.into()
            }
            _ => line.into(),
        }
    });
    let body = lines.collect::<Vec<String>>().join("\n");
    format!(
        "(() => {{ \"use strict\"; {body}\nObject.assign(__samerun, {{ {} }});\n}})();",
        exports.join(", ")
    )
    .into()
}
