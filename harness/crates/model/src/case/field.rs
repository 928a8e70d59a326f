//! One field of a setup or an input, and the values that it may take.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::value::safe_integer;
use super::{FieldValue, MAX_TEXT_BYTES, Nested};
use crate::state::{Path, Step};

/// The values that a field may take. Ranges include both ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Domain {
    Bool,
    Int {
        min: i64,
        max: i64,
    },
    Wide {
        min: u64,
        max: u64,
    },
    Float {
        min: f64,
        max: f64,
    },
    Text,
    /// The text `YYYY-MM-DD`.
    Date,
    OneOf(Vec<FieldValue>),
    Nested(Nested),
    /// Null, or one of the moves that the game lists as legal.
    Move,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub domain: Domain,
    pub default: FieldValue,
    /// Whether it returns to its default after one tick.
    pub pulse: bool,
    /// Whether a setup or a record may leave it out, as one whose default is declared may.
    pub optional: bool,
}

impl Field {
    /// A list's item, or another part that has no name of its own.
    pub fn unnamed(domain: Domain) -> Self {
        let default = domain.resting_value();
        Self { name: String::new(), domain, default, pulse: false, optional: false }
    }
}

impl Domain {
    pub fn nested(&self) -> Option<&Nested> {
        if let Self::Nested(nested) = self { Some(nested) } else { None }
    }

    #[inline]
    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::Nested(_) | Self::Move)
    }

    /// The default where none is declared.
    pub fn resting_value(&self) -> FieldValue {
        match self {
            Self::Bool => FieldValue::Bool(false),
            Self::Int { min, max } => FieldValue::Int(0.clamp(*min, *max)),
            Self::Wide { min, .. } => FieldValue::Wide(*min),
            Self::Float { min, max } => FieldValue::Float(0f64.clamp(*min, *max) + 0.0),
            Self::Text => FieldValue::Text(String::new()),
            Self::Date => FieldValue::Text("2000-01-01".into()),
            Self::OneOf(values) => values[0].clone(),
            Self::Nested(nested) => nested.resting(nested.shapes().0),
            Self::Move => FieldValue::Null,
        }
    }

    /// Reads a value from a file, or says what is allowed instead.
    pub fn read(&self, json: &Json) -> Result<FieldValue, String> {
        self.fit(json).map_err(|Misfit { path, problem }| {
            if path.0.is_empty() { problem } else { format!("at `{path}` {problem}") }
        })
    }

    pub(super) fn fit(&self, json: &Json) -> Result<FieldValue, Misfit> {
        let value = match self {
            Self::Nested(nested) => return nested.read(json),
            Self::Move => return FieldValue::from_move(json).map_err(Misfit::saying),
            Self::Bool => json.as_bool().map(FieldValue::Bool),
            Self::Int { min, max } => {
                safe_integer(json).filter(|n| (min..=max).contains(&n)).map(FieldValue::Int)
            }
            Self::Wide { min, max } => {
                wide_integer(json).filter(|n| (min..=max).contains(&n)).map(FieldValue::Wide)
            }
            Self::Float { min, max } => json
                .as_f64()
                .filter(|n| (min..=max).contains(&n))
                .map(|n| FieldValue::Float(n + 0.0)),
            Self::Text => json
                .as_str()
                .filter(|text| text.len() <= MAX_TEXT_BYTES)
                .map(|text| FieldValue::Text(text.into())),
            Self::Date => {
                json.as_str().filter(|text| is_date(text)).map(|text| FieldValue::Text(text.into()))
            }
            Self::OneOf(values) => {
                let same = |allowed: Json| {
                    allowed == *json || json.is_number() && allowed.as_f64() == json.as_f64()
                };
                values.iter().find(|value| same(value.to_json())).cloned()
            }
        };
        value.ok_or_else(|| Misfit::new(self, json))
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("true or false"),
            Self::Int { min, max } => write!(f, "an integer from {min} to {max}"),
            Self::Wide { min, max } => write!(f, "a decimal string from \"{min}\" to \"{max}\""),
            Self::Float { min: f64::MIN, max: f64::MAX } => f.write_str("a finite number"),
            Self::Float { min, max } => write!(f, "a number from {min:?} to {max:?}"),
            Self::Text => write!(f, "text of at most {MAX_TEXT_BYTES} bytes"),
            Self::Date => f.write_str("a real date written \"YYYY-MM-DD\""),
            Self::OneOf(values) => {
                let values: Vec<String> = values.iter().map(FieldValue::to_string).collect();
                write!(f, "one of {}", values.join(", "))
            }
            Self::Nested(nested) => nested.fmt(f),
            Self::Move => f.write_str("a move"),
        }
    }
}

/// Why a value is none of a domain's, as the rest of a sentence about the part at `path`.
pub(super) struct Misfit {
    path: Path,
    problem: String,
}

impl Misfit {
    pub fn new(expected: &dyn fmt::Display, found: &Json) -> Self {
        let found: String = match found {
            Json::Array(items) if items.is_empty() => "a list".into(),
            Json::Array(items) => format!("a list of {}", items.len()),
            Json::Object(_) => "an object".into(),
            _ => found.to_string().chars().take(60).collect(),
        };
        Self::saying(format!("must be {expected}, not {found}"))
    }

    pub fn saying(problem: String) -> Self {
        Self { path: Path(Vec::new()), problem }
    }

    pub fn within(mut self, step: Step) -> Self {
        self.path.0.insert(0, step);
        self
    }
}

/// A bare number past 2^53 is refused, since whatever wrote it may have rounded it.
fn wide_integer(json: &Json) -> Option<u64> {
    match json.as_str() {
        Some(digits) => digits.parse().ok(),
        None => safe_integer(json)?.try_into().ok(),
    }
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok_and(|date| date.to_string() == text)
}
