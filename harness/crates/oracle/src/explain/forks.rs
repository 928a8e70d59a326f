//! The other side of `js/probes.js`. A *fork* is a call whose result would differ if it were
//! carried out another *way*.

use serde::{Deserialize, Serialize};

use super::lab::{self, Seen};
use super::ways::{self, Way};
use crate::event::{Cause, Class};
use crate::oracle::Side;
use crate::runtime::World;

/// Which forks a run takes. With all or none chosen, it also lists those that it meets.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Taking {
    /// Ways and sites, or `None` for all.
    pub only: Option<Vec<(String, u64)>>,
    /// Forks before this tick are passed over.
    pub from: u32,
    /// Forks from this tick on are counted.
    pub focus: u32,
    /// How many of the chosen to pass over, and how many then to take. The last taken is recorded.
    pub skip: u64,
    pub limit: Option<u64>,
    /// What is added to a constant or a result.
    pub amount: f64,
    /// The work of the probes at which a run is given up.
    pub most_work: Option<u64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Fork {
    pub way: String,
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
    pub stack: String,
    /// For a sort: how its comparator contradicts itself, and a stack from inside that.
    pub remark: Option<String>,
    pub inner: String,
}

#[derive(Default, Deserialize)]
pub struct Forks {
    /// The first of each way at each site.
    pub firsts: Vec<Fork>,
    pub last: Option<Fork>,
    pub taken: u64,
}

impl Taking {
    pub fn all() -> Self {
        Self { only: None, from: 0, focus: 0, skip: 0, limit: None, amount: 1.0, most_work: None }
    }

    pub fn only(forks: &[Fork]) -> Self {
        let only = forks.iter().map(|fork| (fork.way.clone(), fork.site)).collect();
        Self { only: Some(only), ..Self::all() }
    }

    pub fn one(fork: &Fork) -> Self {
        Self::only(std::slice::from_ref(fork))
    }

    pub fn within(&self, world: World) -> World {
        world.probing("forks", serde_json::to_value(self).unwrap_or_default())
    }
}

impl Seen {
    pub fn forks(&self) -> Forks {
        self.report("forks")
    }
}

impl Fork {
    pub fn way(&self) -> &'static Way {
        ways::named(&self.way)
    }

    /// Such as `Math.sin(0.5)` or `3 % 2`.
    pub fn call(&self) -> String {
        match self.inputs.as_slice() {
            [left, right] if !self.name.contains(char::is_alphabetic) => {
                format!("{left} {} {right}", self.name)
            }
            _ if self.way().class == Class::Rule || self.name.ends_with(".length") => {
                self.name.clone()
            }
            inputs => format!("{}({})", self.name, inputs.join(", ")),
        }
    }

    /// `peer` is the runtime that gives the other result.
    pub fn cause(&self, side: Side<'_>, peer: &str) -> Cause {
        let parts = [
            ("call", self.call()),
            ("usual", self.usual.clone()),
            ("other", self.other.clone()),
            ("own", side.runtime.about().name.clone()),
            ("peer", peer.into()),
        ];
        let part =
            |name: &str| parts.iter().find(|part| part.0 == name).map(|part| part.1.as_str());
        let message =
            self.way().words.split(['{', '}']).map(|word| part(word).unwrap_or(word)).collect();
        let frames = lab::frames(side, &self.stack);
        lab::cause(self.way().class.clone(), message, lab::place(side, self.site), &frames)
    }
}
