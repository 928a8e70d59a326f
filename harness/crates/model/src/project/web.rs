//! What a game declares about the browser around it, and about its bundling.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::game::Placed;

/// A game that is an HTML file, with no adapter.
#[derive(Clone, Debug)]
pub struct Page {
    /// It is among the game's `js` too.
    pub file: PathBuf,
    /// Expressions in the page.
    pub state: Placed,
    pub over: Option<Placed>,
    pub start: Option<Placed>,
    /// The selector of the element that the pointer is over.
    pub pointer_target: Option<String>,
    /// For each input field, by name.
    pub controls: Vec<(String, Control)>,
}

impl Page {
    /// Each with its key, `state` first.
    pub fn expressions(&self) -> impl Iterator<Item = (&'static str, &Placed)> {
        let all = [
            ("state", Some(&self.state)),
            ("over", self.over.as_ref()),
            ("start", self.start.as_ref()),
        ];
        all.into_iter().filter_map(|(key, own)| Some((key, own?)))
    }
}

/// What an input does to a page.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Control {
    Key(Key),
    Pointer(PointerPart),
    /// Clicks the element with this selector. A number chooses among several.
    Click(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PointerPart {
    X,
    Y,
    Down,
}

/// A key of a US keyboard, as a `KeyboardEvent` has it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub key: String,
    pub code: String,
    pub key_code: u32,
}

/// The table `bundle`.
#[derive(Clone, Debug, Default)]
pub struct Bundling {
    /// esbuild's loader for each file ending.
    pub loader: BTreeMap<String, String>,
    /// A package or a path from the project's folder, for each import or URL.
    pub alias: BTreeMap<String, String>,
    /// An expression for each global.
    pub define: BTreeMap<String, String>,
    /// Imports that are left out.
    pub external: Vec<String>,
}

/// Each is a `code`, a `key` and a `keyCode`.
const NAMED_KEYS: &[(&str, &str, u32)] = &[
    ("Backspace", "Backspace", 8),
    ("Tab", "Tab", 9),
    ("Enter", "Enter", 13),
    ("NumpadEnter", "Enter", 13),
    ("ShiftLeft", "Shift", 16),
    ("ShiftRight", "Shift", 16),
    ("ControlLeft", "Control", 17),
    ("ControlRight", "Control", 17),
    ("AltLeft", "Alt", 18),
    ("AltRight", "Alt", 18),
    ("Pause", "Pause", 19),
    ("Escape", "Escape", 27),
    ("Space", " ", 32),
    ("PageUp", "PageUp", 33),
    ("PageDown", "PageDown", 34),
    ("End", "End", 35),
    ("Home", "Home", 36),
    ("ArrowLeft", "ArrowLeft", 37),
    ("ArrowUp", "ArrowUp", 38),
    ("ArrowRight", "ArrowRight", 39),
    ("ArrowDown", "ArrowDown", 40),
    ("Insert", "Insert", 45),
    ("Delete", "Delete", 46),
    ("Semicolon", ";", 186),
    ("Equal", "=", 187),
    ("Comma", ",", 188),
    ("Minus", "-", 189),
    ("Period", ".", 190),
    ("Slash", "/", 191),
    ("Backquote", "`", 192),
    ("BracketLeft", "[", 219),
    ("Backslash", "\\", 220),
    ("BracketRight", "]", 221),
    ("Quote", "'", 222),
    ("NumpadMultiply", "*", 106),
    ("NumpadAdd", "+", 107),
    ("NumpadSubtract", "-", 109),
];

impl Key {
    pub(super) fn all() -> Vec<Self> {
        let key = |code: String, key: String, key_code| Self { key, code, key_code };
        let named = NAMED_KEYS.iter().map(|&(code, name, n)| key(code.into(), name.into(), n));
        let letters = ('A'..='Z')
            .map(|own| key(format!("Key{own}"), own.to_ascii_lowercase().into(), own.into()));
        let digits = [("Digit", 48), ("Numpad", 96)].into_iter().flat_map(|(row, zero)| {
            (0..10).map(move |n| key(format!("{row}{n}"), n.to_string(), zero + n))
        });
        let functions = (1..=12).map(|n| key(format!("F{n}"), format!("F{n}"), 111 + n));
        named.chain(letters).chain(digits).chain(functions).collect()
    }

    /// By its `code` or its `key`. A capital letter stays one.
    pub(super) fn named(name: &str) -> Option<Self> {
        let is_letter = name.len() == 1 && name.as_bytes()[0].is_ascii_uppercase();
        let mut all = Self::all().into_iter();
        if is_letter {
            return all
                .find(|own| own.key.eq_ignore_ascii_case(name))
                .map(|own| Self { key: name.into(), ..own });
        }
        all.find(|own| own.code == name || own.key == name)
    }
}
