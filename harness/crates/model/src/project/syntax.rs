//! Ways to write one TOML value in several forms without losing the place of a mistake.
//!
//! serde's untagged enums would do, but they replace every error with "no variant matched".

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;

use crate::error::{Error, Source, suggest};

const FORMS: &str = "text, a list or a table";
pub const MISPLACED: &str = "a key of the game itself goes above its `setup` and `input` tables";

/// A value that may be text, a list or a table.
pub enum Form<Item, Table> {
    Text(String),
    List(Vec<Item>),
    Table(Table),
}

impl<'de, I: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for Form<I, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FormVisitor(PhantomData))
    }
}

struct FormVisitor<I, T>(PhantomData<(I, T)>);

impl<'de, I: Deserialize<'de>, T: Deserialize<'de>> Visitor<'de> for FormVisitor<I, T> {
    type Value = Form<I, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(FORMS)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Form::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(items)).map(Form::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(entries)).map(Form::Table)
    }
}

/// A table whose keys are the user's own names, in the file's order.
pub struct Named<T>(pub Vec<(Spanned<String>, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Named::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Named<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// Points at a TOML error, and names the nearest known word where it is about an unknown one.
pub fn mistake(source: Source<'_>, error: &toml::de::Error) -> Error {
    let message = error.message();
    let unknown = |prefix: &str, what: &str| {
        let (name, expected) = message.strip_prefix(prefix)?.rsplit_once("`, expected ")?;
        let known = expected.split('`').skip(1).step_by(2);
        Some(format!("unknown {what} `{name}`; {}", suggest(name, known)))
    };
    let advice =
        unknown("unknown field `", "key").or_else(|| unknown("unknown variant `", "value"));
    let span = error.span().unwrap_or_default();
    let rest = source.text.get(span.start..).unwrap_or_default();
    match advice {
        Some(advice) => source.mistake(span, advice),
        None if message.contains("escape") || message.contains("unicode value") => {
            source.mistake(span, "a backslash starts an escape here; write a path with `/`")
        }
        None if message.contains("unquoted key") && rest.starts_with(char::is_alphabetic) => {
            source.mistake(span, "a name with letters beyond A to Z goes in \"quotes\"")
        }
        None if message.ends_with(FORMS) && is_among_fields(source, span.start) => {
            let forms = "a field is a type name, a list of values, or a table such as `{ min = 0, max = 9 }`";
            source.mistake(span, format!("{forms}; {MISPLACED}"))
        }
        None => source.unreadable(span, message),
    }
}

fn is_among_fields(source: Source<'_>, offset: usize) -> bool {
    let lines = source.text.get(..offset).unwrap_or_default().lines().map(str::trim_start);
    let header = lines.rev().find(|line| line.starts_with('[')).unwrap_or_default();
    header.contains(".input]") || header.contains(".setup]")
}
