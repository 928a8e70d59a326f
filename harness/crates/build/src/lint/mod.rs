//! Hazards that can be seen in a game's JavaScript or TypeScript without running it.
//!
//! A *hazard* is code that may differ between runs or engines. Whether it does is for `check` to
//! say. The pass reads the game's own files, and no installed package.

mod adapter;
pub(crate) mod code;
mod flow;
mod numbers;
pub mod output;
mod page;
mod reader;
mod rules;
mod scan;
mod suppress;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::rules::Rule;
use crate::error::{Error, Result};
use crate::project::{Game, Project};

/// Counted from 1, and columns in characters.
#[derive(Clone, Debug, Serialize)]
pub struct Hazard {
    rule: Rule,
    file: String,
    line: u32,
    column: usize,
    /// One past the last character, on the same line.
    end_column: usize,
    message: String,
    help: &'static str,
    games: Vec<String>,
    #[serde(skip)]
    line_text: String,
    #[serde(skip)]
    is_suppressed: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Linted {
    pub hazards: Vec<Hazard>,
    pub suppressed: usize,
    pub files: BTreeSet<String>,
    /// Games that have no JavaScript.
    pub skipped: Vec<String>,
    /// What the games import from packages, which is not read.
    pub packages: BTreeSet<String>,
    /// Entry files whose values could not be followed, so that every hazard in them is listed.
    pub unfollowed: BTreeSet<String>,
}

pub fn lint(project: &Project, games: &[&Game]) -> Result<Linted> {
    let mut linted = Linted::default();
    let mut found: BTreeMap<_, Hazard> = BTreeMap::new();
    for game in games {
        if game.sources.js.is_empty() {
            linted.skipped.push(game.name.clone());
        }
        for entry in &game.sources.js {
            let hazards = match game.sources.page.as_ref().filter(|page| page.file == *entry) {
                Some(page) => page::hazards(project, game, page, &mut linted)?,
                None => adapter::hazards(project, game, entry, &mut linted)?,
            };
            for hazard in hazards {
                let place = (hazard.file.clone(), hazard.line, hazard.column, hazard.rule);
                let games = &mut found.entry(place).or_insert(hazard).games;
                if !games.contains(&game.name) {
                    games.push(game.name.clone());
                }
            }
        }
    }
    if linted.files.is_empty() {
        return Err(Error::Refused(format!(
            "nothing to lint: there is no JavaScript or TypeScript of your own in {}; for Rust, run `cargo clippy`",
            games.iter().map(|game| format!("`{}`", game.name)).collect::<Vec<_>>().join(", ")
        )));
    }
    linted.suppressed = found.values().filter(|hazard| hazard.is_suppressed).count();
    linted.hazards = found.into_values().filter(|hazard| !hazard.is_suppressed).collect();
    Ok(linted)
}
