//! `[game.NAME.receipts]` and `[game.NAME.referee]`.

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::TableReader;
use crate::case::{MAX_TAPE_ENTRIES, Schema, file::MAX_FILE_BYTES};
use crate::error::{Result, suggest};
use crate::project::game::ReceiptLimits;
use crate::project::leaderboard::Settings;
use crate::project::syntax;

/// A TOML value in which every key and value still has its place.
pub type Placed<'a> = Spanned<DeValue<'a>>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReceiptsTable {
    max_entries: Option<Spanned<usize>>,
    max_bytes: Option<Spanned<usize>>,
    #[serde(default)]
    must_finish: bool,
}

impl TableReader<'_> {
    pub(super) fn receipt_limits(&self, table: ReceiptsTable) -> Result<ReceiptLimits> {
        let usual = ReceiptLimits::default();
        let entries = self.within("max_entries", table.max_entries, 1, MAX_TAPE_ENTRIES)?;
        let bytes = self.within("max_bytes", table.max_bytes, 256, MAX_FILE_BYTES as usize)?;
        Ok(ReceiptLimits {
            entries: entries.unwrap_or(usual.entries),
            bytes: bytes.unwrap_or(usual.bytes),
            must_finish: table.must_finish,
        })
    }

    /// The declared boards or, with none, the usual ones.
    pub(super) fn leaderboards(
        &self,
        referee: Option<&Placed<'_>>,
        schema: Option<&Schema>,
    ) -> Result<Vec<(String, Settings)>> {
        let Some(referee) = referee else { return Ok(Settings::default().main_and_daily()) };
        let shared = self.settings(referee, schema)?;
        let Some(boards) = table(referee, "boards") else {
            return Ok(match referee.get_ref().get("kind") {
                Some(_) => vec![("main".into(), shared)],
                None => shared.main_and_daily(),
            });
        };
        let mut inherited = referee.clone();
        if let DeValue::Table(keys) = inherited.get_mut() {
            keys.remove("boards");
        }
        let mut all = Vec::new();
        for (name, board) in boards {
            if name.get_ref().is_empty() {
                return Err(self.refuse(name, "a board's name is empty"));
            } else if let Some(inner) = table(board, "boards").and_then(|it| it.keys().next()) {
                return Err(self.refuse(inner, "a board has no boards of its own"));
            }
            let settings = self.settings(&inheriting(board, &inherited), schema)?;
            all.push((name.get_ref().to_string(), settings));
        }
        Ok(all)
    }

    fn settings(&self, keys: &Placed<'_>, schema: Option<&Schema>) -> Result<Settings> {
        let settings = Settings::deserialize(ValueDeserializer::from(keys.clone()))
            .map_err(|error| syntax::mistake(self.source, &error))?;
        let span = |key: &str| keys.get_ref().get(key).map(Spanned::span);
        let most = f64::from(u32::MAX);
        for (key, value, min, max) in [
            ("slow_factor", settings.slow_factor, 1.0, 1e6),
            ("pay_from", settings.pay_from.unwrap_or_default(), -1e18, 1e18),
            ("writes_per_minute", settings.writes_per_minute.into(), 1.0, most),
            ("burst", settings.burst.into(), 1.0, most),
            ("submissions_per_day", settings.submissions_per_day.into(), 1.0, most),
            ("name_length", settings.name_length as f64, 1.0, 200.0),
        ] {
            self.within(key, span(key).map(|span| Spanned::new(span, value)), min, max)?;
        }
        // A derived setup is checked once the build has given it.
        let Some(schema) = schema else { return Ok(settings) };
        let fields: Vec<&str> = schema.setup.iter().map(|field| field.name.as_str()).collect();
        let fixed = table(keys, "setup").into_iter().flat_map(DeTable::keys);
        let fixed = fixed.map(|name| (name.span(), name.get_ref().as_ref()));
        let mut named = span("seed").zip(settings.seed.as_deref()).into_iter().chain(fixed);
        if let Some((span, name)) = named.find(|(_, name)| !fields.contains(name)) {
            let message = format!("unknown setup field `{name}`; {}", suggest(name, fields));
            return Err(self.source.mistake(span, message));
        }
        Ok(settings)
    }
}

fn table<'t, 'a>(outer: &'t Placed<'a>, key: &str) -> Option<&'t DeTable<'a>> {
    outer.get_ref().get(key)?.get_ref().as_table()
}

/// A table with the keys that it lacks taken from `shared`, and so too the tables in it.
fn inheriting<'a>(own: &Placed<'a>, shared: &Placed<'a>) -> Placed<'a> {
    let mut merged = own.clone();
    if let (DeValue::Table(own), DeValue::Table(shared)) = (merged.get_mut(), shared.get_ref()) {
        for (key, value) in shared {
            let value = own.get(key).map_or_else(|| value.clone(), |own| inheriting(own, value));
            own.insert(key.clone(), value);
        }
    }
    merged
}
