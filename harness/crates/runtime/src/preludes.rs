//! The scripts that every JavaScript runtime evaluates before a game.

use std::borrow::Cow;

use samerun_sdk::sources::JS_VALUES;

use crate::build::{Bundle, Host};
use crate::project::Surroundings::{self, V1, V2};

/// How much of a browser a game finds in an engine.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Bare,
    /// Files to load.
    Worker,
    LightDom,
    RealDom,
}

impl Setting {
    pub fn of(bundle: &Bundle, is_browser: bool) -> Self {
        match bundle.host() {
            None => Self::Bare,
            Some(Host::Worker) => Self::Worker,
            Some(Host::Dom | Host::Page) if is_browser => Self::RealDom,
            Some(Host::Dom | Host::Page) => Self::LightDom,
        }
    }
}

const WEB: &[Setting] = &[Setting::Worker, Setting::LightDom, Setting::RealDom];
const DOM: &[Setting] = &[Setting::LightDom, Setting::RealDom];
const LIGHT: &[Setting] = &[Setting::LightDom];

/// A script that is evaluated in the global scope before any game.
pub struct Prelude {
    pub name: &'static str,
    pub code: &'static str,
    /// A bundle needs it if it has one of these words, or one of these settings. With none of either, every bundle does.
    words: &'static [&'static str],
    settings: &'static [Setting],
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
    Prelude { name: "", code: "", words: &[], settings: &[], part_of: None, for_probes: false };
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
const PAGE: &[&str] = &[Host::Page.call()];
const LOCALIZING: &[&str] = &["toLocale", "localeCompare", "Intl"];

/// In the order of evaluation.
pub const PRELUDES: &[Prelude] = &[
    prelude!("guest.js"),
    Prelude { name: "samerun/values.js", code: JS_VALUES, ..FOR_ALL },
    prelude!("snapshots.js"),
    prelude!("world.js"),
    prelude!("shims.js", words: SHIMMED, settings: WEB),
    prelude!("tasks-v1.js", part_of: Some(V1)),
    prelude!("tasks.js", words: DEFERRING, settings: WEB, part_of: Some(V2)),
    prelude!("modules.js", words: &["__samerun.modules"]),
    prelude!("subtle.js", words: &["subtle"], part_of: Some(V2)),
    prelude!("clock.js", words: &["Date", "performance", "Temporal", "AnimationFrame", "Intl"], settings: WEB),
    prelude!("locale-simulation.js", words: LOCALIZING),
    prelude!("locale.js", words: LOCALIZING),
    prelude!("left-out.js", words: &["__samerun.leftOut"], settings: DOM),
    prelude!("web/host.js", settings: WEB),
    prelude!("vendor/url.js", settings: WEB),
    prelude!("web/events.js", settings: &[Setting::Worker, Setting::LightDom]),
    prelude!("web/files.js", settings: WEB),
    prelude!("web/requests.js", settings: WEB),
    prelude!("web/screen.js", settings: DOM),
    prelude!("web/canvas.js", settings: DOM),
    prelude!("vendor/dom.js", settings: LIGHT),
    prelude!("web/light-dom.js", settings: LIGHT),
    prelude!("web/light-layout.js", settings: LIGHT),
    prelude!("web/real-dom.js", settings: &[Setting::RealDom]),
    prelude!("web/layout.js", settings: DOM),
    prelude!("web/media.js", settings: DOM),
    prelude!("web/window.js", settings: DOM),
    prelude!("web/storage.js", settings: DOM),
    prelude!("web/frames.js", settings: DOM),
    prelude!("web/document.js", settings: DOM),
    prelude!("web/controls.js", words: PAGE),
    prelude!("web/plain-state.js", words: PAGE),
    prelude!("web/page.js", words: PAGE),
    prelude!("globals.js", words: PAGE),
    prelude!("navigator.js", words: &[".language"], settings: DOM, part_of: Some(V2)),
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
pub fn needed(
    has: impl Fn(&str) -> bool,
    surroundings: Surroundings,
    setting: Setting,
) -> Vec<&'static Prelude> {
    let is_needed = |prelude: &&Prelude| {
        prelude.part_of.is_none_or(|own| own == surroundings)
            && (prelude.words.is_empty() && prelude.settings.is_empty()
                || prelude.settings.contains(&setting)
                || prelude.words.iter().any(|word| has(word)))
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
