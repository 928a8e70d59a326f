//! A decoded state, in which equal values are equal in Rust too.

use std::collections::BTreeMap;
use std::fmt;

use samerun_sdk::digest::{Mask, Rules, exact_float};
use samerun_sdk::encoding::{Error, MAX_DEPTH, Reader, Token, tag};

use super::{Path, Step};

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    /// Any number that a float holds exactly. -0 is left only where the rules tell it from 0.
    Number(f64),
    /// The digits of any other integer.
    Big(String),
    Text(String),
    List(Vec<Value>),
    Map {
        /// In the game's order, without the nulls.
        entries: Vec<(String, Value)>,
        keys_are_data: bool,
    },
}

/// A state as it is compared: ignored paths are gone, and unordered lists are sorted.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub over: bool,
    pub value: Value,
}

impl State {
    pub fn decode(bytes: &[u8], over: bool, rules: &Rules) -> Result<Self, Error> {
        Ok(Self { over, value: Value::decode(bytes, rules)? })
    }

    /// The value at a path, `$over` included. What is missing is null.
    pub fn at(&self, path: &Path) -> Value {
        if *path == Path::over() { Value::Bool(self.over) } else { self.value.at(path).clone() }
    }
}

impl Value {
    pub fn decode(bytes: &[u8], rules: &Rules) -> Result<Self, Error> {
        let mut reader = Reader::new(bytes);
        let value = read(&mut reader, Some(&rules.mask), rules.signed_zero, 0)?;
        reader.finish().map(|()| value)
    }

    /// Decodes only the value at a path. What is missing is null.
    pub fn find(bytes: &[u8], path: &Path) -> Result<Self, Error> {
        let mut reader = Reader::new(bytes);
        for step in &path.0 {
            let wanted = step.text().unwrap_or_default();
            match (reader.token()?, step.index()) {
                (Token::List, Some(index)) => {
                    for position in 0..=index {
                        if reader.eat(tag::END) {
                            return Ok(Self::Null);
                        } else if position < index {
                            reader.skip()?;
                        }
                    }
                }
                (Token::Record | Token::Map, _) => loop {
                    match reader.key()? {
                        Some(key) if key == wanted.as_bytes() => break,
                        Some(_) => reader.skip()?,
                        None => return Ok(Self::Null),
                    }
                },
                _ => return Ok(Self::Null),
            }
        }
        read(&mut reader, None, false, path.0.len())
    }

    /// The value at a path. What is missing is null.
    pub fn at(&self, path: &Path) -> &Value {
        path.0.iter().fold(self, Value::child)
    }

    pub fn child(&self, step: &Step) -> &Value {
        let found = match (self, step) {
            (Self::List(items), step) => step.index().and_then(|index| items.get(index)),
            (Self::Map { entries, .. }, step) => {
                let wanted = step.text();
                entries.iter().find(|(key, _)| Some(key) == wanted.as_ref()).map(|(_, value)| value)
            }
            _ => None,
        };
        found.unwrap_or(&Value::Null)
    }

    /// The nearest float, if this is a number.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Big(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// The value as JSON, in which numbers that JSON cannot hold become text.
    pub fn to_json(&self) -> serde_json::Value {
        const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Number(number) if number.fract() == 0.0 && number.abs() <= EXACT_INTEGERS => {
                (*number as i64).into()
            }
            Self::Number(number) if number.is_finite() => (*number).into(),
            Self::Number(_) | Self::Big(_) => self.to_string().into(),
            Self::Text(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map { entries, .. } => {
                entries.iter().map(|(key, value)| (key.clone(), value.to_json())).collect()
            }
        }
    }

    /// The value on one line, cut off if it is long.
    pub fn brief(&self) -> String {
        self.brief_among(&[])
    }

    /// The same, but without a long start that it shares with another value, so that two values
    /// that differ never read alike.
    pub fn brief_among(&self, others: &[Value]) -> String {
        const LONGEST: usize = 120;
        const LEAD_IN: usize = 30;
        let mut text = self.to_string();
        let shared = |other: &Value| {
            text.chars().zip(other.to_string().chars()).take_while(|(a, b)| a == b).count()
        };
        let alike = others.iter().filter(|other| *other != self).map(shared).max().unwrap_or(0);
        if alike > LONGEST - LEAD_IN {
            text = std::iter::once('…').chain(text.chars().skip(alike - LEAD_IN)).collect();
        }
        if let Some((cut, _)) = text.char_indices().nth(LONGEST) {
            text.replace_range(cut.., "…");
        }
        text
    }

    /// A total order in which equal values tie.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        use std::cmp::Ordering::Equal;
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Big(a), Self::Big(b)) | (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) => a.len().cmp(&b.len()).then_with(|| {
                a.iter()
                    .zip(b)
                    .map(|(a, b)| a.order(b))
                    .find(|order| order.is_ne())
                    .unwrap_or(Equal)
            }),
            (Self::Map { entries: a, .. }, Self::Map { entries: b, .. }) => {
                a.len().cmp(&b.len()).then_with(|| {
                    let pairs = by_key(a).into_iter().zip(by_key(b));
                    let mut orders = pairs.map(|(a, b)| a.0.cmp(b.0).then_with(|| a.1.order(b.1)));
                    orders.find(|order| order.is_ne()).unwrap_or(Equal)
                })
            }
            _ => self.type_name().cmp(other.type_name()),
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "nothing",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::Big(_) => "a big integer",
            Self::Text(_) => "text",
            Self::List(_) => "a list",
            Self::Map { .. } => "an object",
        }
    }
}

pub(super) fn by_key(entries: &[(String, Value)]) -> BTreeMap<&str, &Value> {
    entries.iter().map(|(key, value)| (key.as_str(), value)).collect()
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.order(other).is_eq()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |position: usize| if position == 0 { "" } else { ", " };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Number(number) if number.is_infinite() => {
                f.write_str(if *number > 0.0 { "Infinity" } else { "-Infinity" })
            }
            // Every digit of a large integer, since the last ones are where two of them differ.
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 1e21 => {
                write!(f, "{number:.0}")
            }
            Self::Number(number) => write!(f, "{number:?}"),
            Self::Big(digits) => f.write_str(digits),
            Self::Text(text) => write!(f, "{}", serde_json::Value::from(text.as_str())),
            Self::List(items) => {
                f.write_str("[")?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(at, item)| write!(f, "{}{item}", comma(at)))?;
                f.write_str("]")
            }
            Self::Map { entries, .. } => {
                f.write_str("{")?;
                for (at, (key, value)) in entries.iter().enumerate() {
                    write!(f, "{}{}: {value}", comma(at), serde_json::Value::from(key.as_str()))?;
                }
                f.write_str("}")
            }
        }
    }
}

fn read(
    reader: &mut Reader<'_>,
    mask: Option<&Mask>,
    signed_zero: bool,
    depth: usize,
) -> Result<Value, Error> {
    if mask.is_some_and(Mask::is_ignored) {
        return reader.skip().map(|()| Value::Null);
    }
    let integer = |digits: String| exact_float(&digits).map_or(Value::Big(digits), Value::Number);
    let token = reader.token()?;
    Ok(match token {
        Token::Null => Value::Null,
        Token::Bool(flag) => Value::Bool(flag),
        Token::Signed(number) if number.unsigned_abs() <= 1 << 53 => Value::Number(number as f64),
        Token::Signed(number) => integer(number.to_string()),
        Token::Unsigned(number) => integer(number.to_string()),
        Token::Big(digits) => integer(digits.into()),
        Token::Float(number) if number.is_nan() => Value::Number(f64::NAN),
        Token::Float(number) => Value::Number(if signed_zero { number } else { number + 0.0 }),
        Token::Text(bytes) => Value::Text(text(bytes)),
        Token::End => return Err(Error::stray_end()),
        _ if depth >= MAX_DEPTH => return Err(Error::too_deep()),
        Token::List => {
            let mut items = Vec::new();
            while !reader.eat(tag::END) {
                let item_mask = mask.and_then(|mask| mask.at_index(items.len()));
                items.push(read(reader, item_mask, signed_zero, depth + 1)?);
            }
            if mask.is_some_and(Mask::is_unordered) {
                items.sort_by(Value::order);
            }
            Value::List(items)
        }
        Token::Record | Token::Map => {
            let mut entries = Vec::new();
            while let Some(key) = reader.key()? {
                match read(reader, mask.and_then(|mask| mask.at_key(key)), signed_zero, depth + 1)?
                {
                    Value::Null => {}
                    value => entries.push((text(key), value)),
                }
            }
            Value::Map { entries, keys_are_data: token == Token::Map }
        }
    })
}

/// A lone surrogate is spelled out and not replaced, so that two different ones stay different.
fn text(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}
