//! A place in a state, such as `hazards[3].x`, or a pattern for many, such as `hazards[*].x`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(String),
    Index(usize),
    Any,
}

impl Step {
    /// The key or index as text, which is how they are compared. `None` stands for any.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Key(key) => Some(key.clone()),
            Self::Index(index) => Some(index.to_string()),
            Self::Any => None,
        }
    }

    /// The place in a list that this names, whether it is written `[3]` or `.3`.
    pub fn index(&self) -> Option<usize> {
        match self {
            Self::Key(key) => key.parse().ok().filter(|index: &usize| index.to_string() == *key),
            Self::Index(index) => Some(*index),
            Self::Any => None,
        }
    }
}

/// The empty path is the whole state, written `$`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Path(pub Vec<Step>);

impl Path {
    /// Where the result of the `over` hook is said to be.
    pub fn over() -> Self {
        Self(vec![Step::Key("$over".into())])
    }

    /// Whether a hook gives what lies here, so that no line of the game writes it.
    pub fn is_computed(&self) -> bool {
        matches!(self.0.first(), Some(Step::Key(key)) if key == "$over" || key == "$moves")
    }

    /// Whether `path` is at or inside a place that this pattern names.
    pub fn covers(&self, path: &Path) -> bool {
        self.0.len() <= path.0.len()
            && self
                .0
                .iter()
                .zip(&path.0)
                .all(|(own, other)| *own == Step::Any || own.text() == other.text())
    }

    /// Hands the steps over in the form that a digest's mask takes.
    pub fn with_steps(&self, take: impl FnOnce(&[Option<&str>])) {
        let steps: Vec<Option<String>> = self.0.iter().map(Step::text).collect();
        take(&steps.iter().map(Option::as_deref).collect::<Vec<_>>());
    }
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// Whether a key can be written after a dot.
pub(super) fn is_plain_name(key: &str) -> bool {
    key.chars().all(is_name_character)
        && key.chars().next().is_some_and(|first| !first.is_numeric())
        && key != "$"
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("$");
        }
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Key(key) if !is_plain_name(key) => {
                write!(f, "[{}]", serde_json::Value::from(key.as_str()))
            }
            Step::Key(key) if position == 0 => f.write_str(key),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
            Step::Any => f.write_str("[*]"),
        })
    }
}

impl FromStr for Path {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut steps = Vec::new();
        // JSONPath starts every path with the `$` that stands for the whole state.
        let mut rest = match text.strip_prefix('$') {
            Some("") => return Ok(Self(steps)),
            Some(rest) if rest.starts_with('[') => rest,
            _ => text.strip_prefix("$.").unwrap_or(text),
        };
        while !rest.is_empty() || steps.is_empty() {
            let (step, after) = next_step(rest, steps.is_empty())
                .filter(|_| steps.len() < samerun_sdk::encoding::MAX_DEPTH)
                .ok_or_else(|| {
                    format!(
                        "`{text}` is not a path; write it like `hazards[*].x` or `cells[\"3,4\"]`"
                    )
                })?;
            steps.push(step);
            rest = after;
        }
        Ok(Self(steps))
    }
}

fn next_step(text: &str, is_first: bool) -> Option<(Step, &str)> {
    if let Some(inside) = text.strip_prefix('[') {
        if inside.starts_with('"') {
            let mut keys = serde_json::Deserializer::from_str(inside).into_iter();
            let key = keys.next()?.ok()?;
            return Some((Step::Key(key), inside[keys.byte_offset()..].strip_prefix(']')?));
        }
        let (index, rest) = inside.split_once(']')?;
        return Some((
            if index == "*" { Step::Any } else { Step::Index(index.parse().ok()?) },
            rest,
        ));
    }
    let name = if is_first { text } else { text.strip_prefix('.')? };
    if let Some(rest) = name.strip_prefix('*') {
        return Some((Step::Any, rest));
    }
    let (key, rest) = name.split_at(name.find(|c| !is_name_character(c)).unwrap_or(name.len()));
    (!key.is_empty()).then(|| (Step::Key(key.into()), rest))
}

impl TryFrom<String> for Path {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Path> for String {
    fn from(path: Path) -> String {
        path.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_reads_back_as_it_is_written() {
        for text in ["$", "$over", "hazards[3].x", "cells[\"3,4\"]", "[*].id", "a[\"]\\\"\"].饺子"]
        {
            assert_eq!(text.parse::<Path>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_path_may_start_at_the_whole_state() {
        for (text, plain) in [("$.ship.x", "ship.x"), ("$[0]", "[0]"), ("[\"$\"].x", "[\"$\"].x")] {
            assert_eq!(text.parse::<Path>().unwrap().to_string(), plain);
        }
    }

    #[test]
    fn malformed_paths_are_refused() {
        for text in ["", "a.", "a..b", "a[", "a[x]", "a[\"b]", "a b", "a[1]b"] {
            assert!(text.parse::<Path>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_pattern_covers_what_lies_inside_it() {
        let covers = |pattern: &str, path: &str| {
            pattern.parse::<Path>().unwrap().covers(&path.parse().unwrap())
        };
        assert!(covers("trail[*]", "trail[2].x") && covers("units[7]", "units[\"7\"]"));
        assert!(!covers("trail[*].x", "trail[2].y") && !covers("trail[*]", "trail"));
    }
}
