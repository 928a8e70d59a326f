//! What went wrong in one experiment.

use crate::event::{Group, Kind};
use crate::project::Allow;
use crate::runtime::{Failure, How, Lineup};
use crate::state::{Difference, Path, State};

#[derive(Clone, Debug)]
pub struct Symptom {
    pub kind: Kind,
    pub tick: u32,
    pub evidence: Evidence,
    /// The position of the `allow` entry that accepts it.
    pub allowed_by: Option<usize>,
    /// Whether it shows only if the case goes on after its tick.
    pub needs_later_ticks: bool,
}

#[derive(Clone, Debug)]
pub enum Evidence {
    /// The sides' states differ. `differences` is empty only if a flaky game would not differ again.
    States {
        sides: Vec<String>,
        states: Vec<State>,
        differences: Vec<Difference>,
    },
    Failure {
        side: String,
        failure: Failure,
    },
    /// A rule that the project declares about a path is broken.
    Rule {
        side: String,
        path: Path,
        message: String,
    },
}

/// Symptoms with one signature are taken for one fault until a cause says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub kind: Kind,
    /// A wildcarded path, or where and how the game failed.
    pub key: String,
}

impl Symptom {
    pub fn new(kind: Kind, tick: u32, evidence: Evidence) -> Self {
        Self { kind, tick, evidence, allowed_by: None, needs_later_ticks: false }
    }

    pub fn first_difference(&self) -> Option<&Difference> {
        match &self.evidence {
            Evidence::States { differences, .. } => differences.first(),
            _ => None,
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.evidence {
            Evidence::Failure { failure, .. } => Some(failure),
            _ => None,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.evidence {
            Evidence::Rule { path, .. } => Some(path),
            _ => self.first_difference().map(|difference| &difference.path),
        }
    }

    pub fn signature(&self) -> Signature {
        let key = match &self.evidence {
            Evidence::States { differences, .. } => {
                differences.first().map(|first| first.pattern.to_string()).unwrap_or_default()
            }
            Evidence::Rule { path, .. } => path.to_string(),
            // Where a limit is reached is chance, so only a crash is known by its place.
            Evidence::Failure { failure, .. } => match (failure.how, &failure.place) {
                (How::Crash, Some(place)) if self.kind != Kind::Invariant => place.to_string(),
                (How::Crash, _) => {
                    format!("{}: {}", failure.hook, without_values(&failure.message))
                }
                (How::Hang, _) => format!("hang in {}", failure.hook),
                (How::Memory, _) => "out of memory".into(),
                (How::Stack, _) => "out of stack".into(),
                (How::Illegal, _) => "illegal move".into(),
            },
        };
        Signature { kind: self.kind, key }
    }

    /// The fastest side of each of the first two groups, or the side that failed.
    pub fn witnesses(&self, lineup: &Lineup) -> Vec<String> {
        match &self.evidence {
            Evidence::Failure { side, .. } | Evidence::Rule { side, .. } => vec![side.clone()],
            Evidence::States { sides, differences, .. } => match differences.first() {
                Some(Difference { values, .. }) => {
                    let groups = group(sides.iter().cloned().zip(values), |_| String::new());
                    groups.iter().take(2).map(|group| self.fastest_of(group, lineup)).collect()
                }
                None => sides.clone(),
            },
        }
    }

    pub fn fastest_of(&self, group: &Group, lineup: &Lineup) -> String {
        let preference = |name: &&String| {
            lineup.runtime(name).map(|runtime| lineup.preference(runtime.about(), self.tick))
        };
        group.runtimes.iter().min_by_key(preference).cloned().unwrap_or_default()
    }

    pub(super) fn is_accepted_by(&self, entry: &Allow) -> bool {
        let message = match &self.evidence {
            Evidence::States { .. } => "",
            Evidence::Failure { failure, .. } => &failure.message,
            Evidence::Rule { message, .. } => message,
        };
        entry.kind == self.kind
            && entry
                .path
                .as_ref()
                .is_none_or(|pattern| self.path().is_some_and(|path| pattern.covers(path)))
            && entry.message.as_ref().is_none_or(|part| message.contains(part))
    }
}

/// A message's words without its numbers, which change from case to case.
fn without_values(message: &str) -> String {
    let words = message
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !word.contains(char::is_numeric));
    words.take(24).collect::<Vec<_>>().join(" ")
}

/// Gathers the sides that have equal values, in the order in which they first appear.
pub fn group<V: PartialEq>(
    sides: impl IntoIterator<Item = (String, V)>,
    show: impl Fn(&V) -> String,
) -> Vec<Group> {
    let mut groups: Vec<(V, Vec<String>)> = Vec::new();
    for (side, value) in sides {
        match groups.iter_mut().find(|(known, _)| *known == value) {
            Some((_, members)) => members.push(side),
            None => groups.push((value, vec![side])),
        }
    }
    groups.into_iter().map(|(value, runtimes)| Group { runtimes, value: show(&value) }).collect()
}
