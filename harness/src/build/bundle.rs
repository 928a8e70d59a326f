//! A JavaScript game as one script that every engine can evaluate afresh for each case.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::event::Place;
use crate::project::Project;

/// The name under which engines must evaluate a bundle, so that its stack frames can be found.
pub const SCRIPT_NAME: &str = "samerun-game.js";

/// Releases store this as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bundle {
    /// The entry file, relative to the project.
    pub entry: String,
    /// A script whose value is an async function. Each call of it runs the game's modules with fresh
    /// state, and gives the entry's exports.
    pub code: String,
}

impl Bundle {
    pub const SCRIPT_NAME: &str = SCRIPT_NAME;

    pub fn build(project: &Project, entry: &Path) -> Result<Self> {
        // Stand-in until the linker lands: one file, with `export` declarations only.
        let text = crate::files::read_text(entry, 64 << 20)?;
        let hooks =
            ["init", "step", "state", "over", "save", "load", "render", "invariant", "draw"];
        let exports = hooks.map(|hook| format!("{hook}: typeof {hook} === 'undefined' || {hook} === globalThis.{hook} ? undefined : {hook}"));
        let code = format!(
            "(async () => {{ 'use strict'; {}\nreturn {{ {} }}; }})",
            text.replace("export ", ""),
            exports.join(", ")
        );
        Ok(Self { entry: project.relative(entry), code })
    }

    /// The user's file and line behind a line and column of `code`, all counted from 1.
    pub fn place(&self, line: u32, _column: u32) -> Option<Place> {
        Some(Place { file: self.entry.clone(), line })
    }

    /// The places of the game's frames in any engine's stack trace, innermost first.
    pub fn frames<'a>(&'a self, stack: &'a str) -> impl Iterator<Item = Place> + 'a {
        stack.lines().filter_map(|frame| {
            let position = frame.rsplit_once(SCRIPT_NAME)?.1.strip_prefix(':')?;
            let mut numbers = position.trim_end_matches(')').split(':').map(str::parse);
            self.place(numbers.next()?.ok()?, numbers.next().and_then(Result::ok).unwrap_or(1))
        })
    }
}
