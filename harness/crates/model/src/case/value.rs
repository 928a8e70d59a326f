//! The value of a field of a setup or an input.

use std::fmt;
use std::hash::{Hash, Hasher};

use samerun_sdk::encoding::{Writer, tag};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::MAX_DEPTH;

/// The largest integer that JavaScript's numbers hold along with all below it.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FieldValue {
    Null,
    Bool(bool),
    Int(i64),
    /// A `u64`: a BigInt in JavaScript and a decimal string in files.
    Wide(u64),
    /// Always finite, and never -0.
    Float(f64),
    Text(String),
    /// A Uint8Array in JavaScript and hexadecimal text in files.
    Bytes(Vec<u8>),
    List(Vec<Self>),
    Record(Vec<(String, Self)>),
    /// Only on a tape that has yet to be settled, which is never stored.
    Open(Open),
}

/// A value that the game gives when its tick is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Open {
    /// The legal move that lies so many 65,536ths along the sorted list.
    Pick(u16),
    /// What the bot gives, with random numbers from this seed.
    Bot(u32),
}

impl Eq for FieldValue {}

impl Hash for FieldValue {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Null => 0u8.hash(hasher),
            Self::Bool(flag) => flag.hash(hasher),
            Self::Int(number) => number.hash(hasher),
            Self::Wide(number) => number.hash(hasher),
            Self::Float(number) => number.to_bits().hash(hasher),
            Self::Text(text) => text.hash(hasher),
            Self::Bytes(bytes) => bytes.hash(hasher),
            Self::List(items) => items.hash(hasher),
            Self::Record(members) => members.hash(hasher),
            Self::Open(open) => open.hash(hasher),
        }
    }
}

impl FieldValue {
    /// The value as a case file has it.
    pub fn to_json(&self) -> Json {
        self.spelled(&|number| number.to_string().into(), &|bytes| hex::encode(bytes).into())
    }

    /// The value as JSON, given how to write the two kinds that JSON lacks.
    pub fn spelled(&self, wide: &dyn Fn(u64) -> Json, bytes: &dyn Fn(&[u8]) -> Json) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Wide(number) => wide(*number),
            Self::Float(number) => (*number).into(),
            Self::Text(text) => text.as_str().into(),
            Self::Bytes(own) => bytes(own),
            Self::List(items) => items.iter().map(|item| item.spelled(wide, bytes)).collect(),
            Self::Record(members) => members
                .iter()
                .map(|(name, own)| (name.as_str(), own.spelled(wide, bytes)))
                .collect(),
            Self::Open(open) => json!(open),
        }
    }

    /// Appends the value in the SDK's encoding.
    pub fn encode(&self, out: &mut Writer<'_>) {
        match self {
            Self::Null | Self::Open(_) => out.tag(tag::NULL),
            Self::Bool(flag) => out.bool(*flag),
            Self::Int(number) => out.integer((*number).into()),
            Self::Wide(number) => {
                out.tag(tag::U64);
                out.0.extend(number.to_le_bytes());
            }
            Self::Float(number) => out.float(*number),
            Self::Text(text) => out.text(text.as_bytes()),
            Self::Bytes(bytes) => {
                out.tag(tag::LIST);
                bytes.iter().for_each(|byte| out.integer((*byte).into()));
                out.tag(tag::END);
            }
            Self::List(items) => {
                out.tag(tag::LIST);
                items.iter().for_each(|item| item.encode(out));
                out.tag(tag::END);
            }
            Self::Record(members) => {
                encode_record(members.iter().map(|(name, value)| (name, value)), out);
            }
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

    /// A move, which is any JSON that every language reads alike. An error continues a sentence.
    pub fn from_move(json: &Json) -> Result<Self, String> {
        Self::from_part_of_move(json, MAX_DEPTH)
    }

    fn from_part_of_move(json: &Json, depth_left: usize) -> Result<Self, String> {
        let part = |json| match depth_left.checked_sub(1) {
            Some(left) => Self::from_part_of_move(json, left),
            None => Err(format!("is nested more than {MAX_DEPTH} deep")),
        };
        match json {
            Json::Null => Ok(Self::Null),
            Json::Array(items) => items.iter().map(part).collect::<Result<_, _>>().map(Self::List),
            Json::Object(members) => {
                let members = members.iter().map(|(name, own)| Ok((name.clone(), part(own)?)));
                members.collect::<Result<_, _>>().map(Self::Record)
            }
            _ => safe_integer(json).map(Self::Int).or_else(|| Self::from_json(json)).ok_or_else(
                || format!("has {json}, which is past 2^53; write such an integer as text"),
            ),
        }
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Open(_))
    }

    /// How many values it is made of, itself included.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Record(members) => members.iter().map(|(_, value)| value.size()).sum(),
            _ => 0,
        }
    }

    /// How many items all the lists in it have.
    pub fn items(&self) -> usize {
        match self {
            Self::List(items) => items.iter().map(|item| 1 + item.items()).sum(),
            Self::Record(members) => members.iter().map(|(_, value)| value.items()).sum(),
            _ => 0,
        }
    }
}

impl fmt::Display for FieldValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_json().fmt(f)
    }
}

pub(super) fn encode_record<'a>(
    members: impl Iterator<Item = (&'a String, &'a FieldValue)>,
    out: &mut Writer<'_>,
) {
    out.tag(tag::RECORD);
    for (name, value) in members {
        out.text(name.as_bytes());
        value.encode(out);
    }
    out.tag(tag::END);
}

/// An integer however it is spelled (`16`, `16.0`, `1.6e1`), if JavaScript can hold it.
pub(super) fn safe_integer(json: &Json) -> Option<i64> {
    let number = json.as_f64().filter(|number| number.abs() <= MAX_SAFE_INTEGER as f64)?;
    Some(number as i64).filter(|whole| *whole as f64 == number)
}
