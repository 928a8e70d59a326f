//! What the probe scripts recorded in a run. These types mirror `js/probes.d.ts`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Substitution;
use crate::Run;
use crate::error::{Error, Result};

/// A part is empty unless its probe was asked for.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProbeReport {
    /// What the probes cost, where a rewritten operator costs 1.
    pub work: u64,
    pub interventions: Interventions,
    pub maths: Option<BTreeMap<String, String>>,
    pub writes: Writes,
    pub hidden: Vec<HiddenState>,
}

impl ProbeReport {
    /// An engine that died reports nothing, which is no error.
    pub fn of(runtime: &str, run: &Run) -> Result<Self> {
        let report = run.probed.as_ref().map_or_else(|| Ok(Self::default()), Self::deserialize);
        report.map_err(|error| {
            Error::runtime(runtime, format!("the probes' report cannot be read: {error}"))
        })
    }
}

#[derive(Debug, Default, Deserialize)]
pub struct Interventions {
    /// The first of each substitution at each site.
    pub firsts: Vec<Intervention>,
    /// The one at which the filter's limit was reached.
    pub last: Option<Intervention>,
    pub applied: u64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Intervention {
    pub substitution: Substitution,
    pub site: u64,
    /// A function, an operator, or the source of an expression.
    pub name: String,
    pub inputs: Vec<String>,
    pub usual: String,
    pub other: String,
    /// How often it was met from the focus on.
    pub count: u64,
    /// Higher if it was last met later.
    pub order: u64,
    #[serde(default)]
    pub stack: String,
    /// For a sort: how its comparator contradicts itself, and a stack from inside that.
    pub remark: Option<String>,
    #[serde(default)]
    pub inner: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Writes {
    /// To one field in one call into the game, the last first.
    pub last: Vec<Write>,
    pub stack: String,
    pub lead: Option<i64>,
}

#[derive(Debug, Deserialize)]
pub struct Write {
    pub site: u64,
    pub serial: u64,
    pub tick: u32,
    /// Or `modules`, before any hook.
    pub hook: String,
}

/// A variable, a field or an object's contents.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HiddenState {
    pub id: String,
    pub name: String,
    /// Its first change, and the stack there.
    pub site: u64,
    pub stack: String,
    /// What a save does to it.
    #[serde(default)]
    pub what: String,
    /// Where it is declared or made, where it is put into the game, and where `load` changes it.
    pub origin: Option<u64>,
    pub holder: Option<u64>,
    pub reloaded: Option<u64>,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_report_may_be_absent_and_may_not_be_garbled() {
        let read = |probed| ProbeReport::of("node", &Run { probed, ..Run::default() });
        assert_eq!(read(None).unwrap().work, 0);
        assert_eq!(read(Some(json!({ "work": 7 }))).unwrap().work, 7);
        for garbled in [json!({ "work": "7" }), json!({ "wrok": 7 }), json!({ "hidden": [{}] })] {
            assert!(read(Some(garbled.clone())).is_err(), "{garbled}");
        }
    }
}
