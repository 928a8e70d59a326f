//! What an outcome keeps of its project, so that a report stays true after an edit or with no checkout.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// When and how a run began.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Started {
    /// In UTC, as RFC 3339 has it.
    pub at: String,
    pub command: String,
}

/// The lines of source around a cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    pub file: String,
    /// The one at fault.
    pub line: u32,
    pub lines: Vec<(u32, String)>,
}

/// What it takes to read a tape.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeclaredInput {
    pub name: String,
    pub pulse: bool,
    pub default: Json,
}
