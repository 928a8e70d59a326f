//! JSON objects in users' files and strangers' receipts, read so that a mistake can be pointed at.
//!
//! Members stay text until they are asked for. A tree is built only of a nested value or a move,
//! whose size is limited.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use super::value::safe_integer;
use super::{Field, FieldValue, MAX_DEPTH, MAX_FIELDS, MAX_VALUE_BYTES};
use crate::error::{Error, Result, Source, spelling_distance, suggest};

pub struct Object<'a> {
    pub source: Source<'a>,
    pub(super) text: &'a str,
    pub(super) members: Members<'a>,
}

impl<'a> Object<'a> {
    /// Reads `text`, a slice of the source.
    pub fn parse(source: Source<'a>, text: &'a str) -> Result<Self> {
        Ok(Self { source, text: text.trim_start(), members: source.json(text)? })
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.members.0.iter().map(|(key, _)| key.as_ref())
    }

    /// A member's JSON text. Null counts as left out.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let found = self.members.0.iter().find(|(name, _)| name == key);
        found.map(|(_, text)| *text).filter(|text| *text != "null")
    }

    pub fn require(&self, key: &str) -> Result<&'a str> {
        self.get(key).ok_or_else(|| {
            let slip = self.keys().find(|name| *name != key && spelling_distance(name, key) <= 1);
            let advice = slip.map(|name| format!("; is `{name}` a misspelling of it?"));
            let message = format!("`{key}` is missing{}", advice.unwrap_or_default());
            self.source.mistake_in(self.text, message)
        })
    }

    pub fn required<T: Deserialize<'a>>(&self, key: &str) -> Result<T> {
        self.source.json(self.require(key)?).map_err(within(format_args!("`{key}`")))
    }

    pub fn optional<T: Deserialize<'a>>(&self, key: &str) -> Result<Option<T>> {
        self.get(key).map(|_| self.required(key)).transpose()
    }

    /// A whole number from 0 to `most`.
    pub fn count(&self, key: &str, most: u32) -> Result<u32> {
        count(self.source, key, self.require(key)?, most)
    }

    /// Refuses a `format` other than `known`.
    pub fn require_format(&self, known: u32) -> Result<()> {
        let format = self.count("format", u32::MAX)?;
        if format == known {
            return Ok(());
        }
        let advice = if format > known { "; a newer samerun may read it" } else { "" };
        let message = format!("this samerun reads format {known}, not format {format}{advice}");
        Err(self.source.mistake_in(self.require("format")?, message))
    }
}

/// For `map_err`: says what a mistake lies in. A receipt is one long line, so its place says little.
pub(super) fn within(what: impl fmt::Display) -> impl FnOnce(Error) -> Error {
    move |mut error| {
        if let Error::Mistake(mistake) = &mut error {
            mistake.message = format!("{what}: {}", mistake.message);
        }
        error
    }
}

/// Reads what should be one value. A list or an object, which may be huge, is given as empty.
#[inline]
pub fn scalar(source: Source<'_>, text: &str) -> Result<Json> {
    match text.as_bytes().first() {
        Some(b'[') => Ok(Json::Array(Vec::new())),
        Some(b'{') => Ok(Json::Object(Map::new())),
        _ => text.parse::<i64>().map(Json::from).or_else(|_| source.json(text)),
    }
}

#[inline]
pub(super) fn count(source: Source<'_>, key: &str, text: &str, most: u32) -> Result<u32> {
    let number = safe_integer(&scalar(source, text)?).and_then(|number| u32::try_from(number).ok());
    number.filter(|number| *number <= most).ok_or_else(|| {
        let quotes = if text.starts_with('"') { ", without quotes" } else { "" };
        source.mistake_in(text, format!("`{key}` must be an integer from 0 to {most}{quotes}"))
    })
}

#[inline]
pub(super) fn value(source: Source<'_>, field: &Field, text: &str) -> Result<FieldValue> {
    let refuse = |problem| source.mistake_in(text, format!("`{}` {problem}", field.name));
    let json = match field.domain.is_scalar() {
        true => scalar(source, text)?,
        false if text.len() > MAX_VALUE_BYTES => {
            return Err(refuse(format!("is past the limit of {} MiB", MAX_VALUE_BYTES >> 20)));
        }
        false => tree(source, text, 0)?,
    };
    field.domain.read(&json).map_err(refuse)
}

/// Unlike serde_json's own reader, it refuses a key that is given twice.
fn tree(source: Source<'_>, text: &str, depth: usize) -> Result<Json> {
    match text.as_bytes().first() {
        Some(b'[' | b'{') if depth > MAX_DEPTH => {
            Err(source.mistake_in(text, format!("a value is nested more than {MAX_DEPTH} deep")))
        }
        Some(b'[') => {
            let items = source.json::<Vec<&RawValue>>(text)?;
            items.iter().map(|item| tree(source, item.get(), depth + 1)).collect()
        }
        Some(b'{') => {
            let members = source.json::<Members<'_>>(text)?.0.into_iter();
            members.map(|(name, text)| Ok((name, tree(source, text, depth + 1)?))).collect()
        }
        _ => scalar(source, text),
    }
}

/// An object's members in order, each still JSON text. A key given twice is refused, since a game's
/// backend might read the other of the two.
#[derive(Default)]
pub(super) struct Members<'a>(Vec<(Cow<'a, str>, &'a str)>);

impl Members<'_> {
    /// Reads the members as values of declared fields, and gives each with its field's position.
    pub fn fields(
        &self,
        source: Source<'_>,
        what: &str,
        fields: &[Field],
    ) -> impl Iterator<Item = Result<(usize, FieldValue)>> {
        self.0.iter().map(move |(name, text)| {
            let position =
                fields.iter().position(|field| field.name == *name).ok_or_else(|| {
                    let advice = suggest(name, fields.iter().map(|field| field.name.as_str()));
                    source.mistake_in(
                        text,
                        format!("`{name}` is not a declared {what} field; {advice}"),
                    )
                })?;
            Ok((position, value(source, &fields[position], text)?))
        })
    }
}

/// A key, borrowed unless it has escapes.
#[derive(serde::Deserialize)]
pub(super) struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        const MOST: usize = 4 * MAX_FIELDS;
        while let Some(Key(key)) = map.next_key()? {
            if self.0.iter().any(|(known, _)| *known == key) {
                return Err(de::Error::custom(format!("`{key}` is given twice")));
            } else if self.0.len() == MOST {
                return Err(de::Error::custom(format!("an object has more than {MOST} keys")));
            }
            self.0.push((key, map.next_value::<&RawValue>()?.get()));
        }
        Ok(self)
    }
}
