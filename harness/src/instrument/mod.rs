//! Rewritten builds that show what a game does inside. No verdict rests on one alone.

pub mod js_coverage;
pub mod wasm_coverage;

use serde::{Deserialize, Serialize};

use crate::error::Result;

/// A rewriting of a JavaScript bundle. Each keeps every line where it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Flavour {
    /// As the user wrote it.
    #[default]
    Plain,
    /// With counters for the guided search.
    Covered,
}

/// A bundle's code in one flavour.
pub fn javascript(code: &str, flavour: Flavour) -> Result<String> {
    match flavour {
        Flavour::Plain => Ok(code.into()),
        Flavour::Covered => js_coverage::instrument(code),
    }
}
