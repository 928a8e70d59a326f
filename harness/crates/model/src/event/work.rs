//! What a search says of its own work: how far it got, what ended it and where its time went.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Loading,
    /// Stored cases and archives.
    Replaying,
    Comparing,
    Conditions,
    /// Measuring how far the compared cases get.
    Reach,
    Exploring,
    Shrinking,
    Explaining,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The time that workers spent on one runtime in one phase.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timing {
    pub phase: Phase,
    pub runtime: String,
    pub seconds: f64,
    /// The part of `seconds` that went to runs on warm instances.
    pub warm_seconds: f64,
    pub runs: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchEnd {
    pub by: SearchLimit,
    /// The flags that search the same cases again. A search by `--time` has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SearchLimit {
    Cases,
    Time,
    Interrupt,
    FailFast,
    /// So many cases hung that more would only have cost time.
    Hangs,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reach {
    /// The highest score that a case ended with.
    pub best_score: Option<f64>,
    /// In ticks.
    pub longest_run: u32,
    /// Of the game's own JavaScript. `None` for a game that has none.
    pub lines: Option<Lines>,
    /// The largest first, up to a limit.
    pub never_entered: Vec<Function>,
    pub must_reach: Vec<MustReach>,
}

impl Reach {
    /// Why the run proves too little, if an entry of `must_reach` was not met.
    pub fn shortfall(&self, game: &str) -> Option<String> {
        let reason = |MustReach { target, absent, .. }: &MustReach| {
            let help = if *absent {
                "no state had a value of that type at that path, so check its spelling"
            } else {
                "search for longer, or record play that gets there"
            };
            format!(
                "no compared case of {game} reached `{target}`, which `must_reach` requires; {help}"
            )
        };
        let unmet: Vec<String> =
            self.must_reach.iter().filter(|entry| !entry.met).map(reason).collect();
        (!unmet.is_empty()).then(|| unmet.join("\n"))
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Lines {
    pub reached: u64,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub file: String,
    pub line: u32,
    /// How many lines of code it has.
    pub lines: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MustReach {
    /// As the project has it.
    pub target: String,
    pub met: bool,
    /// Whether no state had a value of the literal's type at the path.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub absent: bool,
}

/// An edit that no compared case exercised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unexercised {
    pub file: String,
    pub line: u32,
    pub message: String,
}

/// A likely mistake in an adapter or a declaration. It fails a run only under `--deny-warnings`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    /// Such as `undeclared-input`.
    pub kind: String,
    /// The input, path or key that it is about.
    pub subject: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// Whether it says that something was never seen, which one more case could take back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub of_all_cases: bool,
}

impl Warning {
    pub fn new(kind: &str, subject: impl ToString, message: String) -> Self {
        Self {
            kind: kind.into(),
            subject: subject.to_string(),
            message,
            place: None,
            of_all_cases: false,
        }
    }

    pub fn of_all_cases(kind: &str, subject: impl ToString, message: String) -> Self {
        Self { of_all_cases: true, ..Self::new(kind, subject, message) }
    }
}

impl From<&Unexercised> for Warning {
    fn from(Unexercised { file, line, message }: &Unexercised) -> Self {
        let place = Place { file: file.clone(), line: *line };
        Self {
            place: Some(place.clone()),
            ..Self::of_all_cases("not exercised", place, message.clone())
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(f, "{place}: "))?;
        f.write_str(&self.message)
    }
}
