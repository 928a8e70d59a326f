//! JSON readers for strangers' text. None of them builds a tree, so no input can make them use
//! much more memory than its own size.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::case::MAX_FIELDS;

/// Reads `text`, and puts `what` before any complaint.
pub fn read<'a, T: Deserialize<'a>>(what: &str, text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| format!("{what}: {}", complaint(&error)))
}

/// An error without its place, which counts from the start of some inner value.
pub fn complaint(error: &serde_json::Error) -> String {
    let text = error.to_string();
    shorten(text.rsplit_once(" at line ").map_or(&text, |(head, _)| head), 400).into()
}

/// Text from a receipt, cut to a length that a message can quote.
pub fn shorten(text: &str, most_characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most_characters) {
        Some((cut, _)) => format!("{}…", &text[..cut]).into(),
        None => text.into(),
    }
}

/// JSON text without the spaces between its tokens.
pub fn compact(text: &str) -> Vec<u8> {
    let mut strings = Strings::default();
    text.bytes().filter(|byte| strings.covers(*byte) || !byte.is_ascii_whitespace()).collect()
}

/// Follows JSON text byte by byte, to tell what lies in a string.
#[derive(Default)]
pub struct Strings {
    pub inside: bool,
    escaped: bool,
}

impl Strings {
    pub fn covers(&mut self, byte: u8) -> bool {
        let was_inside = self.inside;
        self.inside ^= byte == b'"' && !self.escaped;
        self.escaped = was_inside && byte == b'\\' && !self.escaped;
        was_inside || self.inside
    }
}

/// A key, borrowed unless it has escapes.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// A value that is no list and no object.
pub struct Plain(pub Json);

impl Plain {
    /// A whole number up to `most`, however it is spelled.
    pub fn count(&self, what: &str, most: u32) -> Result<u32, String> {
        match self.0.as_f64() {
            Some(number) if f64::from(number as u32) == number && number as u32 <= most => {
                Ok(number as u32)
            }
            _ => Err(format!(
                "`{what}` must be an integer from 0 to {most}, not {}",
                shorten(&self.0.to_string(), 60)
            )),
        }
    }
}

impl<'de> Deserialize<'de> for Plain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PlainVisitor)
    }
}

struct PlainVisitor;

impl Visitor<'_> for PlainVisitor {
    type Value = Plain;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, text, true or false")
    }

    fn visit_unit<E>(self) -> Result<Plain, E> {
        Ok(Plain(Json::Null))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Plain, E> {
        Ok(Plain(flag.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Plain, E> {
        Ok(Plain(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Plain, E> {
        Ok(Plain(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Plain, E> {
        Ok(Plain(number.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Plain, E> {
        Ok(Plain(text.into()))
    }
}

/// An object's members, each still JSON text. A key given twice is refused, since a game's backend
/// might read the other of the two.
#[derive(Default)]
pub struct Members<'a>(pub Vec<(Cow<'a, str>, &'a str)>);

impl<'a> Members<'a> {
    /// Null counts as left out.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let found = self.0.iter().find(|(name, _)| name == key);
        found.map(|(_, text)| *text).filter(|text| *text != "null")
    }

    pub fn require(&self, key: &str) -> Result<&'a str, String> {
        self.get(key).ok_or_else(|| format!("`{key}` is missing"))
    }

    pub fn optional<T: Deserialize<'a>>(&self, key: &str) -> Result<Option<T>, String> {
        self.get(key).map(|text| read(&format!("`{key}`"), text)).transpose()
    }

    pub fn count(&self, key: &str, most: u32) -> Result<u32, String> {
        read::<Plain>(&format!("`{key}`"), self.require(key)?)?.count(key, most)
    }
}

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
        while let Some(Key(key)) = map.next_key()? {
            if self.0.iter().any(|(known, _)| *known == key) {
                return Err(de::Error::custom(format!("`{}` is given twice", shorten(&key, 60))));
            } else if self.0.len() == MAX_FIELDS {
                return Err(de::Error::custom(format!("more than {MAX_FIELDS} keys")));
            }
            self.0.push((key, map.next_value::<&RawValue>()?.get()));
        }
        Ok(self)
    }
}
