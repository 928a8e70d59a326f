//! What is said of a run from another machine that no runtime, or not every one, repeats.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EvidenceReport {
    /// The file, which is also the name of its side.
    pub file: String,
    /// `None` if its first checkpoint differs.
    pub last_agreeing_tick: Option<u32>,
    pub first_differing_tick: u32,
    /// How the file was reproduced, wholly or in part, in words.
    pub reproduced: Option<String>,
    /// Whether all of it was reproduced, and chance cannot account for that.
    pub confirmed: bool,
    pub tried: Vec<Attempt>,
}

/// One runtime, version or condition under which the run was played again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// Such as `jsc` or `quickjs+leak`.
    pub side: String,
    pub runs: u64,
    /// What came of it, in words.
    pub result: String,
}
