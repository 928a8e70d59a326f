//! The case file: JSON with one tape entry a line. A receipt is one too, with more keys.

use std::fmt::Write;

use serde_json::{Map, Value as Json};

use super::object::within;
pub use super::object::{Object, scalar};
use super::tape::TapeBuilder;
use super::{Case, Field, FieldValue, MAX_TICKS, Schema};
use crate::error::{Result, Source};
use crate::files::MIB;

pub const FORMAT: u32 = 1;
pub const MAX_FILE_BYTES: u64 = 64 * MIB;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// It may outlast the game's `ticks`, so that lowering those keeps old repros.
    Case,
    /// It is held to the game's limits, and its tape may have the compact spellings.
    Receipt { most_entries: usize },
}

/// A case file whose format and game are known. The game's schema is needed to read the rest.
pub struct Document<'a> {
    pub object: Object<'a>,
    pub game: String,
}

impl<'a> Document<'a> {
    /// Reads `text`, a slice of the source.
    pub fn parse(source: Source<'a>, text: &'a str) -> Result<Self> {
        Self::new(Object::parse(source, text)?)
    }

    /// Keys beyond the five of a case are left in `object`.
    pub fn new(object: Object<'a>) -> Result<Self> {
        object.require_format(FORMAT)?;
        Ok(Self { game: object.required("game")?, object })
    }

    pub fn case(&self, schema: &Schema) -> Result<Case> {
        self.read(schema, Dialect::Case)
    }

    pub fn read(&self, schema: &Schema, dialect: Dialect) -> Result<Case> {
        let object = &self.object;
        let most_ticks = if dialect == Dialect::Case { MAX_TICKS } else { schema.ticks };
        let (ticks, setup) = (object.count("ticks", most_ticks)?, self.setup(schema)?);
        let tape = TapeBuilder::new(schema, ticks, dialect);
        Ok(Case { setup, ticks, tape: tape.read(object.source, object.require("tape")?)? })
    }

    fn setup(&self, schema: &Schema) -> Result<Vec<FieldValue>> {
        let source = self.object.source;
        let setup =
            Object::parse(source, self.object.require("setup")?).map_err(within("`setup`"))?;
        let mut values = Case::idle(schema, 0).setup;
        for member in setup.members.fields(source, "setup", &schema.setup) {
            let (position, value) = member?;
            values[position] = value;
        }
        let lacking = |field: &&Field| !field.optional && setup.get(&field.name).is_none();
        schema.setup.iter().find(lacking).map_or(Ok(values), |Field { name, domain, .. }| {
            let message = format!("`{name}` is missing from the setup; it is {domain}");
            Err(source.mistake_in(setup.text, message))
        })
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

fn record<'a>(values: impl Iterator<Item = (&'a Field, &'a FieldValue)>) -> String {
    let members: Vec<String> = values
        .map(|(field, value)| format!("{}: {value}", Json::from(field.name.as_str())))
        .collect();
    if members.is_empty() { "{}".into() } else { format!("{{ {} }}", members.join(", ")) }
}
