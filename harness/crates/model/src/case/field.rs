//! One field of a setup or an input, and the values that it may take.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::MAX_TEXT_BYTES;

/// The largest integer that JavaScript's numbers hold along with all below it.
const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scalar {
    Bool(bool),
    Int(i64),
    /// A `u64`: a BigInt in JavaScript and a decimal string in files.
    Wide(u64),
    /// Always finite, and never -0.
    Float(f64),
    Text(String),
}

impl Eq for Scalar {}

impl Hash for Scalar {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Bool(flag) => flag.hash(hasher),
            Self::Int(number) => number.hash(hasher),
            Self::Wide(number) => number.hash(hasher),
            Self::Float(number) => number.to_bits().hash(hasher),
            Self::Text(text) => text.hash(hasher),
        }
    }
}

impl Scalar {
    /// The value as a case file has it.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Wide(number) => number.to_string().into(),
            Self::Float(number) => (*number).into(),
            Self::Text(text) => text.as_str().into(),
        }
    }

    /// A member of a list of allowed values.
    pub fn from_json(json: &Json) -> Option<Self> {
        match json {
            Json::Bool(flag) => Some(Self::Bool(*flag)),
            Json::String(text) => Some(Self::Text(text.clone())),
            _ if json.is_f64() => json.as_f64().map(|number| Self::Float(number + 0.0)),
            _ => safe_integer(json).map(Self::Int),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_json().fmt(f)
    }
}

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
    OneOf(Vec<Scalar>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub domain: Domain,
    pub default: Scalar,
    /// Whether it returns to its default after one tick.
    pub pulse: bool,
    /// Whether a case's setup may leave it out, as one whose default is declared may.
    pub optional: bool,
}

impl Domain {
    /// The default where none is declared.
    pub fn resting_value(&self) -> Scalar {
        match self {
            Self::Bool => Scalar::Bool(false),
            Self::Int { min, max } => Scalar::Int(0.clamp(*min, *max)),
            Self::Wide { min, .. } => Scalar::Wide(*min),
            Self::Float { min, max } => Scalar::Float(0f64.clamp(*min, *max) + 0.0),
            Self::Text => Scalar::Text(String::new()),
            Self::Date => Scalar::Text("2000-01-01".into()),
            Self::OneOf(values) => values[0].clone(),
        }
    }

    /// Reads a value from a file, or says what is allowed instead.
    pub fn read(&self, json: &Json) -> Result<Scalar, String> {
        let value = match self {
            Self::Bool => json.as_bool().map(Scalar::Bool),
            Self::Int { min, max } => {
                safe_integer(json).filter(|n| (min..=max).contains(&n)).map(Scalar::Int)
            }
            Self::Wide { min, max } => {
                wide_integer(json).filter(|n| (min..=max).contains(&n)).map(Scalar::Wide)
            }
            Self::Float { min, max } => {
                json.as_f64().filter(|n| (min..=max).contains(&n)).map(|n| Scalar::Float(n + 0.0))
            }
            Self::Text => json
                .as_str()
                .filter(|text| text.len() <= MAX_TEXT_BYTES)
                .map(|text| Scalar::Text(text.into())),
            Self::Date => {
                json.as_str().filter(|text| is_date(text)).map(|text| Scalar::Text(text.into()))
            }
            Self::OneOf(values) => {
                let same = |allowed: Json| {
                    allowed == *json || json.is_number() && allowed.as_f64() == json.as_f64()
                };
                values.iter().find(|value| same(value.to_json())).cloned()
            }
        };
        value.ok_or_else(|| {
            let found: String = match json {
                Json::Array(_) => "a list".into(),
                Json::Object(_) => "an object".into(),
                _ => json.to_string().chars().take(60).collect(),
            };
            format!("must be {self}, not {found}")
        })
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
                let values: Vec<String> = values.iter().map(Scalar::to_string).collect();
                write!(f, "one of {}", values.join(", "))
            }
        }
    }
}

/// An integer however it is spelled (`16`, `16.0`, `1.6e1`), if JavaScript can hold it.
pub(super) fn safe_integer(json: &Json) -> Option<i64> {
    let number = json.as_f64().filter(|number| number.abs() <= MAX_SAFE_INTEGER as f64)?;
    Some(number as i64).filter(|whole| *whole as f64 == number)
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
