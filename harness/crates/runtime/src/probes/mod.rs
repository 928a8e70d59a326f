//! What the probe scripts are asked to do. These types mirror `js/probes.d.ts`.
//!
//! A *site* is a place in a bundle. A *substitution* is another result for the call or expression
//! there, such as another rounding. An *intervention* is one substitution at one site whose result it
//! would change.

mod report;
mod substitution;

use std::collections::BTreeMap;

pub use report::{HiddenState, Intervention, ProbeReport};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
pub use substitution::Substitution;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Probes {
    /// With none, every intervention is applied and none is recorded.
    pub filter: Option<Filter>,
    /// The text of the portable module, which then stands in for `Math`.
    pub portable: Option<String>,
    /// The same text, whose results are then interventions.
    pub offer_portable: Option<String>,
    pub nudge: Option<Nudge>,
    /// The only function whose results are moved.
    pub nudged_function: Option<String>,
    pub record_maths: bool,
    /// What another run recorded, to give in place of the engine's results.
    pub maths_results: Option<BTreeMap<String, String>>,
    pub sort: Option<SortAlgorithm>,
    pub writes: Option<WriteQuery>,
    /// The interval of play whose side effects are recorded, and the ids of those to undo.
    pub side_effects: Option<(Interval, Vec<String>)>,
    /// Records what a save loses, and repairs the losses with these ids.
    pub save_losses: Option<Vec<String>>,
}

/// Which interventions a run applies. With all or none chosen, it also lists those that it meets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Filter {
    /// Substitutions and their sites, or `None` for all.
    pub only: Option<Vec<(Substitution, u64)>>,
    /// Interventions before this tick are passed over.
    pub from: u32,
    /// Interventions from this tick on are counted.
    pub focus: u32,
    /// How many of the chosen to pass over, and how many then to apply. The last is recorded.
    pub skip: u64,
    pub limit: Option<u64>,
    /// What is added to a constant or a result.
    pub amount: f64,
    /// The work of the probes at which a run is given up.
    pub most_work: Option<u64>,
}

impl Filter {
    pub fn all() -> Self {
        Self { only: None, from: 0, focus: 0, skip: 0, limit: None, amount: 1.0, most_work: None }
    }

    pub fn only(interventions: &[Intervention]) -> Self {
        let only = interventions.iter().map(|one| (one.substitution, one.site)).collect();
        Self { only: Some(only), ..Self::all() }
    }

    pub fn one(intervention: &Intervention) -> Self {
        Self::only(std::slice::from_ref(intervention))
    }
}

/// How the last bit of approximate results is moved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", tag = "mode", content = "seed")]
pub enum Nudge {
    Up,
    Down,
    /// By function.
    Alternate(u16),
    /// By function and arguments.
    Mixed(u16),
    /// To the result of the portable module that is offered.
    Portable,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SortAlgorithm {
    Insertion,
    Merge,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum WriteQuery {
    /// The last writes to a field of the last state, given its value and the tick that made it.
    Field { path: Vec<String>, value: Option<Json>, since: u32 },
    /// The stack of the write with this serial number.
    StackAt(u64),
    /// How many writes apart one name takes these two values.
    Seek([f64; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Interval {
    /// From the first `init` to the second.
    EarlierRun,
    /// From each `save` to the next `load`.
    Detour,
    /// From `init` or `load` to the next `load`.
    BeforeLoad,
    /// Each call of `render`.
    Render,
}
