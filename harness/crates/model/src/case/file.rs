//! The case file: JSON with one tape entry a line.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use super::field::safe_integer;
use super::{Case, Change, Field, MAX_TAPE_ENTRIES, MAX_TICKS, Scalar, Schema};
use crate::error::{Result, Source, spelling_distance, suggest};
use crate::files::MIB;

pub const FORMAT: u32 = 1;
pub const MAX_FILE_BYTES: u64 = 64 * MIB;

/// A JSON object in a user's file, whose mistakes can be pointed at.
pub struct Object<'a> {
    pub source: Source<'a>,
    text: &'a str,
    members: Vec<(String, &'a RawValue)>,
}

impl<'a> Object<'a> {
    /// Reads `text`, a slice of the source.
    pub fn parse(source: Source<'a>, text: &'a str) -> Result<Self> {
        Ok(Self { source, text: text.trim_start(), members: source.json::<Members>(text)?.0 })
    }

    /// A member's JSON text.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.members.iter().find(|(name, _)| name == key).map(|(_, value)| value.get())
    }

    pub fn require(&self, key: &str) -> Result<&'a str> {
        self.get(key).ok_or_else(|| {
            let slip = self.members.iter().find(|(name, _)| spelling_distance(name, key) <= 1);
            let advice = slip.map(|(name, _)| format!("; is `{name}` a misspelling of it?"));
            let message = format!("`{key}` is missing{}", advice.unwrap_or_default());
            self.source.mistake_in(self.text, message)
        })
    }

    /// A member that must be one value. A list or an object, which may be huge, is left unread.
    fn scalar(&self, text: &str) -> Result<Json> {
        match text.as_bytes().first() {
            Some(b'[') => Ok(Json::Array(Vec::new())),
            Some(b'{') => Ok(Json::Object(Map::new())),
            _ => self.source.json(text),
        }
    }

    pub fn optional<T: Deserialize<'a>>(&self, key: &str) -> Result<Option<T>> {
        self.get(key).map_or(Ok(None), |text| self.source.json(text))
    }

    /// A whole number from 0 to `most`.
    pub fn count(&self, key: &str, most: u32) -> Result<u32> {
        let text = self.require(key)?;
        let number =
            safe_integer(&self.scalar(text)?).and_then(|number| u32::try_from(number).ok());
        number.filter(|number| *number <= most).ok_or_else(|| {
            let quotes = if text.starts_with('"') { ", without quotes" } else { "" };
            let message = format!("`{key}` must be an integer from 0 to {most}{quotes}");
            self.source.mistake_in(text, message)
        })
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

    /// Reads the members as values of declared fields, and gives each with its field's position.
    pub fn fields(&self, what: &str, fields: &[Field]) -> Result<Vec<(usize, Scalar)>> {
        let read = |(name, value): &(String, &RawValue)| {
            let refuse = |message: String| self.source.mistake_in(value.get(), message);
            let position =
                fields.iter().position(|field| field.name == *name).ok_or_else(|| {
                    let advice = suggest(name, fields.iter().map(|field| field.name.as_str()));
                    refuse(format!("`{name}` is not a declared {what} field; {advice}"))
                })?;
            let value = fields[position].domain.read(&self.scalar(value.get())?);
            Ok((position, value.map_err(|problem| refuse(format!("`{name}` {problem}")))?))
        };
        self.members.iter().map(read).collect()
    }
}

/// A case file whose format and game are known. The game's schema is needed to read the rest.
pub struct Document<'a> {
    pub object: Object<'a>,
    pub game: String,
}

impl<'a> Document<'a> {
    /// Reads `text`, a slice of the source. Keys beyond the five of a case are left in `object`.
    pub fn parse(source: Source<'a>, text: &'a str) -> Result<Self> {
        let object = Object::parse(source, text)?;
        object.require_format(FORMAT)?;
        Ok(Self { game: source.json(object.require("game")?)?, object })
    }

    pub fn case(&self, schema: &Schema) -> Result<Case> {
        let ticks = self.object.count("ticks", MAX_TICKS)?;
        Ok(Case { setup: self.setup(schema)?, ticks, tape: self.tape(schema, ticks)? })
    }

    pub fn setup(&self, schema: &Schema) -> Result<Vec<Scalar>> {
        let setup = Object::parse(self.object.source, self.object.require("setup")?)?;
        let mut values = Case::idle(schema, 0).setup;
        for (position, value) in setup.fields("setup", &schema.setup)? {
            values[position] = value;
        }
        let lacking = |field: &&Field| !field.optional && setup.get(&field.name).is_none();
        schema.setup.iter().find(lacking).map_or(Ok(values), |Field { name, domain, .. }| {
            let message = format!("`{name}` is missing from the setup; it is {domain}");
            Err(setup.source.mistake_in(setup.text, message))
        })
    }

    fn tape(&self, schema: &Schema, ticks: u32) -> Result<Vec<Change>> {
        let source = self.object.source;
        let mut tape: Vec<Change> = Vec::new();
        let (mut latest, mut players_at_latest) = (0, Vec::new());
        for text in source.json::<Entries>(self.object.require("tape")?)?.0 {
            let refuse = |message: String| Err(source.mistake_in(text.get(), message));
            let entry = Object::parse(source, text.get())?;
            const KEYS: [&str; 3] = ["tick", "player", "input"];
            if let Some((key, _)) =
                entry.members.iter().find(|(key, _)| !KEYS.contains(&key.as_str()))
            {
                return refuse(format!("unknown key `{key}`; {}", suggest(key, KEYS)));
            }
            let tick = entry.count("tick", MAX_TICKS)?;
            let player = match entry.get("player") {
                Some(_) => entry.count("player", u32::from(schema.player_count()) - 1)? as u16,
                None => 0,
            };
            if tick >= ticks {
                return refuse(format!(
                    "tick {tick} is past the end: it must be below `ticks`, {ticks}"
                ));
            } else if tick < latest {
                return refuse(format!(
                    "tick {tick} follows tick {latest}; entries must be in tick order"
                ));
            } else if tick > latest {
                latest = tick;
                players_at_latest.clear();
            } else if players_at_latest.contains(&player) {
                return refuse(format!(
                    "a second entry for tick {tick} and player {player}; merge the two"
                ));
            }
            players_at_latest.push(player);
            let input =
                Object::parse(source, entry.require("input")?)?.fields("input", &schema.input)?;
            tape.extend(input.into_iter().map(|(field, value)| Change {
                tick,
                slot: schema.slot(player, field),
                value,
            }));
        }
        tape.sort_by_key(|change| (change.tick, change.slot));
        Ok(tape)
    }
}

/// The text of a case file. Each of `notes` becomes one more line, before the tape.
pub fn write(game: &str, schema: &Schema, case: &Case, notes: &Map<String, Json>) -> String {
    let setup = record(schema.setup.iter().zip(&case.setup));
    let mut text = format!("{{\n  \"format\": {FORMAT},\n  \"game\": {},\n", Json::from(game));
    for (key, note) in notes {
        let _ = writeln!(text, "  {}: {note},", Json::from(key.as_str()));
    }
    let _ = write!(text, "  \"setup\": {setup},\n  \"ticks\": {},\n  \"tape\": [", case.ticks);
    for (position, entry) in case.entries(schema).enumerate() {
        let comma = if position == 0 { "" } else { "," };
        let player =
            schema.players.map(|_| format!("\"player\": {}, ", schema.player(entry[0].slot)));
        let input = record(entry.iter().map(|change| (schema.field(change.slot), &change.value)));
        let (tick, player) = (entry[0].tick, player.unwrap_or_default());
        let _ = write!(text, "{comma}\n    {{ \"tick\": {tick}, {player}\"input\": {input} }}");
    }
    text + if case.tape.is_empty() { "]\n}\n" } else { "\n  ]\n}\n" }
}

/// The same as [`write`], as a value to put inside other JSON.
pub fn to_json(game: &str, schema: &Schema, case: &Case) -> Json {
    serde_json::from_str(&write(game, schema, case, &Map::new())).expect("a case file is JSON")
}

fn record<'a>(values: impl Iterator<Item = (&'a Field, &'a Scalar)>) -> String {
    let members: Vec<String> = values
        .map(|(field, value)| format!("{}: {value}", Json::from(field.name.as_str())))
        .collect();
    if members.is_empty() { "{}".into() } else { format!("{{ {} }}", members.join(", ")) }
}

/// An object's members in order. A key given twice is refused, where a map would keep the last.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        const MOST: usize = 4 * super::MAX_FIELDS;
        let mut seen = BTreeSet::new();
        while let Some(key) = map.next_key::<String>()? {
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom(format!("`{key}` is given twice")));
            } else if seen.len() > MOST {
                return Err(de::Error::custom(format!("an object has more than {MOST} keys")));
            }
            self.0.push((key, map.next_value()?));
        }
        Ok(self)
    }
}

/// A tape's entries, refused as soon as there are too many.
struct Entries<'a>(Vec<&'a RawValue>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of tape entries")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(entry) = items.next_element()? {
            if self.0.len() == MAX_TAPE_ENTRIES {
                return Err(de::Error::custom(format!(
                    "the tape is past the limit of {MAX_TAPE_ENTRIES} entries"
                )));
            }
            self.0.push(entry);
        }
        Ok(self)
    }
}
