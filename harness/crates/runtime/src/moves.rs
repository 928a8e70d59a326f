//! The moves that a game lists as legal, and their place in its state.

use std::collections::BTreeMap;

use samerun_sdk::encoding::{self, Reader, Writer, tag};
use serde_json::Value as Json;

use crate::case::{FieldValue, Schema};

const MOST_MOVES: usize = 100_000;

/// One player's, by [`name`]. The game's own order is dropped, as two ports need not share it.
#[derive(Default)]
pub struct Moves(BTreeMap<String, FieldValue>);

impl Moves {
    /// Reads what the hook gave, in the SDK's encoding.
    pub fn decode(reader: &mut Reader<'_>) -> Result<Self, String> {
        let listed: Option<Vec<Json>> = encoding::decode(reader)
            .map_err(|error| format!("`moves` must give a list: {error}"))?;
        if listed.as_ref().is_some_and(|listed| listed.len() > MOST_MOVES) {
            return Err(format!("`moves` gives more than the limit of {MOST_MOVES}"));
        }
        let read = |json| match FieldValue::from_move(json) {
            Ok(FieldValue::Null) => Err("`moves` lists null, which stands for no move".into()),
            Ok(value) => Ok((name(&value), value)),
            Err(problem) => Err(format!("`moves` lists a move that {problem}")),
        };
        listed.iter().flatten().map(read).collect::<Result<_, _>>().map(Self)
    }

    pub fn has(&self, value: &FieldValue) -> bool {
        self.0.contains_key(&name(value))
    }

    /// The move whose name starts and ends most like this one's, since an id in it may have changed.
    pub fn nearest(&self, value: &FieldValue) -> FieldValue {
        let wanted = name(value);
        let likeness = |other: &str| {
            let is_same = |(one, other): &(u8, u8)| one == other;
            let start = wanted.bytes().zip(other.bytes()).take_while(is_same).count();
            start + wanted.bytes().rev().zip(other.bytes().rev()).take_while(is_same).count()
        };
        let best = self.0.iter().max_by_key(|(name, _)| likeness(name));
        best.map_or(FieldValue::Null, |(_, value)| value.clone())
    }

    /// Null if there is none. See [`Open::Pick`](crate::case::Open::Pick).
    pub fn pick(&self, along: u16) -> FieldValue {
        let position = (self.0.len() as u64 * u64::from(along)) >> 16;
        self.0.values().nth(position as usize).cloned().unwrap_or(FieldValue::Null)
    }
}

/// Text that equal moves share. As in a state, the order of keys and null members do not count.
/// `js/choose.js` has the same.
fn name(value: &FieldValue) -> String {
    fn json(value: &FieldValue) -> Json {
        match value {
            FieldValue::List(items) => items.iter().map(json).collect(),
            FieldValue::Record(members) => {
                let held = members.iter().filter(|(_, value)| *value != FieldValue::Null);
                let sorted: BTreeMap<_, _> = held.map(|(key, own)| (key, json(own))).collect();
                sorted.into_iter().collect()
            }
            scalar => scalar.to_json(),
        }
    }
    match value {
        FieldValue::Text(text) if is_bare(text) => text.clone(),
        _ => json(value).to_string(),
    }
}

/// Whether text cannot be taken for other JSON, and so needs no quotes.
fn is_bare(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic()) && text != "true" && text != "false"
}

/// A state with each player's moves under `$moves`, so that they are compared as all else is.
pub fn with_moves<'a>(
    state: &[u8],
    schema: &Schema,
    lists: impl Iterator<Item = &'a Moves>,
) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(state.len() + 256);
    let mut out = Writer(&mut bytes);
    if let [tag::RECORD | tag::MAP, .., tag::END] = state {
        out.0.extend(&state[..state.len() - 1]);
    } else {
        out.tag(tag::RECORD);
        out.text(b"$state");
        out.0.extend(state);
    }
    out.text(b"$moves");
    schema.players.inspect(|_| out.tag(tag::LIST));
    for moves in lists {
        out.tag(tag::MAP);
        for name in moves.0.keys() {
            out.text(name.as_bytes());
            out.bool(true);
        }
        out.tag(tag::END);
    }
    schema.players.inspect(|_| out.tag(tag::END));
    out.tag(tag::END);
    bytes
}
