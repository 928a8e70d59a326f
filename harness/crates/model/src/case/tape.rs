//! Reads a tape: a list of objects or, in a receipt, also of tuples, or a run-length string.
//!
//! Entries are checked as they stream past, so a tape is refused at its first mistake.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::file::Dialect;
use super::object::{Key, Members, count, value, within};
use super::{Change, Domain, FieldValue, MAX_FIELDS, MAX_TAPE_ENTRIES, MAX_TICKS, Schema, runs};
use crate::error::{Error, Result, Source, suggest};

/// Holds entries to the rules of a tape, however they were spelled.
pub(super) struct TapeBuilder<'a> {
    pub schema: &'a Schema,
    pub ticks: u32,
    dialect: Dialect,
    entries: usize,
    /// The latest entry's tick, and a bit for each player who has an entry there.
    latest: u32,
    players: u64,
    /// For each player, the tick at which an entry with `ticks` ends.
    repeats_until: Vec<u32>,
    changes: Vec<Change>,
}

impl<'a> TapeBuilder<'a> {
    pub fn new(schema: &'a Schema, ticks: u32, dialect: Dialect) -> Self {
        Self {
            schema,
            ticks,
            dialect,
            entries: 0,
            latest: 0,
            players: 0,
            repeats_until: vec![0; schema.player_count().into()],
            changes: Vec::new(),
        }
    }

    /// Reads a tape's JSON text. The changes may include some that change nothing.
    pub fn read(mut self, source: Source<'_>, text: &str) -> Result<Vec<Change>> {
        if self.dialect != Dialect::Case && text.starts_with('"') {
            runs::read(&source.json::<String>(text)?, &mut self)
                .map_err(|problem| source.mistake_in(text, format!("`tape`: {problem}")))?;
        } else {
            let mut list = List { tape: &mut self, source, position: None, mistake: None };
            if let Err(error) = serde_json::Deserializer::from_str(text).deserialize_seq(&mut list)
            {
                let what = list.position.map_or("`tape`".into(), |n| format!("tape entry {n}"));
                let mistake = list.mistake.unwrap_or_else(|| source.json_mistake(text, &error));
                return Err(within(what)(mistake));
            }
        }
        self.changes.sort_by_key(|change| (change.tick, change.slot));
        Ok(self.changes)
    }

    pub fn start_entry(&mut self, tick: u32, player: u16) -> Result<(), String> {
        self.count_entries(1)?;
        let Self { ticks, latest, .. } = *self;
        if tick >= ticks {
            return Err(format!("tick {tick} must be below `ticks`, {ticks}"));
        } else if tick < latest {
            return Err(format!(
                "tick {tick} follows tick {latest}; entries must be in tick order"
            ));
        } else if tick > latest {
            (self.latest, self.players) = (tick, 0);
        } else if self.players & 1 << player != 0 {
            return Err(format!(
                "a second entry for tick {tick} and player {player}; merge the two"
            ));
        }
        if tick < self.repeats_until[usize::from(player)] {
            return Err(format!(
                "tick {tick} lies within the `ticks` of an earlier entry of player {player}"
            ));
        }
        self.players |= 1 << player;
        Ok(())
    }

    fn count_entries(&mut self, more: usize) -> Result<(), String> {
        let (most, key) = match self.dialect {
            Dialect::Case => (MAX_TAPE_ENTRIES, ""),
            Dialect::Receipt { most_entries } => (most_entries, " (`receipts.max_entries`)"),
        };
        self.entries += more;
        if self.entries > most {
            Err(format!("past the limit of {most} entries{key}"))
        } else {
            Ok(())
        }
    }

    /// Makes the latest entry, whose changes start at `first`, last for so many ticks.
    fn repeat(&mut self, player: u16, first: usize, ticks: u32) -> Result<(), String> {
        let (start, end) = (self.latest, self.latest + ticks);
        if ticks == 0 || end > self.ticks {
            return Err(format!(
                "`ticks` must be from 1 to {}, where the run ends",
                self.ticks - start
            ));
        }
        self.repeats_until[usize::from(player)] = end;
        let mut pulses = self.changes[first..].to_vec();
        pulses.retain(|change| {
            self.schema.field(change.slot).pulse
                && change.value != self.schema.field(change.slot).default
        });
        if !pulses.is_empty() {
            self.count_entries(ticks as usize - 1)?;
            self.changes.extend(
                (start + 1..end).flat_map(|tick| {
                    pulses.iter().map(move |pulse| Change { tick, ..pulse.clone() })
                }),
            );
        }
        Ok(())
    }

    /// Adds a change to the latest entry.
    pub fn push(&mut self, slot: u16, value: FieldValue) {
        self.changes.push(Change { tick: self.latest, slot, value });
    }
}

/// A list of entries that is being read into a tape.
struct List<'t, 'a> {
    tape: &'t mut TapeBuilder<'a>,
    source: Source<'t>,
    /// The entry that is being read, counted from 1.
    position: Option<usize>,
    /// Kept here, since an error that passed through serde would lose its place.
    mistake: Option<Error>,
}

impl List<'_, '_> {
    /// Starts an entry from the texts of its tick and player, and gives the player.
    fn start(&mut self, tick: &str, player: Option<&str>) -> Result<u16> {
        let (source, last) = (self.source, u32::from(self.tape.schema.player_count()) - 1);
        let player = player.map_or(Ok(0), |text| count(source, "player", text, last))? as u16;
        let started = self.tape.start_entry(count(source, "tick", tick, MAX_TICKS)?, player);
        started.map(|()| player).map_err(|problem| source.mistake_in(tick, problem))
    }

    fn object(
        &mut self,
        tick: &str,
        ticks: Option<&str>,
        player: Option<&str>,
        input: &Members<'_>,
    ) -> Result<()> {
        let first = self.tape.changes.len();
        let (schema, player) = (self.tape.schema, self.start(tick, player)?);
        for member in input.fields(self.source, "input", &schema.input) {
            let (field, value) = member?;
            self.tape.push(schema.slot(player, field), value);
        }
        let Some(text) = ticks else { return Ok(()) };
        let repeated =
            self.tape.repeat(player, first, count(self.source, "ticks", text, MAX_TICKS)?);
        repeated.map_err(|problem| self.source.mistake_in(text, problem))
    }

    fn tuple(&mut self, head: &[&str], inputs: &[&str]) -> Result<()> {
        let (schema, player) = (self.tape.schema, self.start(head[0], head.get(1).copied())?);
        for (position, (field, text)) in schema.input.iter().zip(inputs).enumerate() {
            let value = match (&field.domain, *text) {
                (_, "null") => continue,
                (Domain::Bool, "0" | "-0" | "1") => FieldValue::Bool(*text == "1"),
                _ => value(self.source, field, text)?,
            };
            self.tape.push(schema.slot(player, position), value);
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for &mut List<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of entries")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let schema = self.tape.schema;
        let head = ["tick"].into_iter().chain(schema.players.map(|_| "player"));
        let names: Vec<&str> = head.chain(schema.input.iter().map(|it| it.name.as_str())).collect();
        while self.mistake.is_none() {
            self.position = Some(self.position.unwrap_or(0) + 1);
            let added = match entries.next_element()? {
                None => return Ok(()),
                Some(TapeEntry::Object { tick, ticks, player, input }) => {
                    self.object(tick, ticks, player, &input)
                }
                Some(TapeEntry::Tuple(_)) if self.tape.dialect == Dialect::Case => {
                    return Err(de::Error::custom("expected an object; tuples are for receipts"));
                }
                Some(TapeEntry::Tuple(items)) if items.len() != names.len() => {
                    return Err(de::Error::custom(format!(
                        "a tuple must be [{}]",
                        names.join(", ")
                    )));
                }
                Some(TapeEntry::Tuple(items)) => {
                    let (head, inputs) = items.split_at(names.len() - schema.input.len());
                    self.tuple(head, inputs)
                }
            };
            self.mistake = added.err();
        }
        Err(de::Error::custom("a mistake was kept"))
    }
}

/// One entry, whose values are still JSON text.
enum TapeEntry<'a> {
    Object { tick: &'a str, ticks: Option<&'a str>, player: Option<&'a str>, input: Members<'a> },
    Tuple(Vec<&'a str>),
}

impl<'de> Deserialize<'de> for TapeEntry<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = TapeEntry<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entry")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<TapeEntry<'de>, A::Error> {
        const KEYS: [&str; 4] = ["tick", "player", "input", "ticks"];
        let refuse = |message: String| Err(de::Error::custom(message));
        let (mut tick, mut ticks, mut player, mut input) = (None, None, None, None);
        while let Some(Key(key)) = map.next_key()? {
            match &*key {
                "tick" if tick.is_none() => tick = Some(map.next_value::<&RawValue>()?.get()),
                "player" if player.is_none() => player = Some(map.next_value::<&RawValue>()?.get()),
                "ticks" if ticks.is_none() => ticks = Some(map.next_value::<&RawValue>()?.get()),
                "input" if input.is_none() => input = Some(map.next_value()?),
                key if KEYS.contains(&key) => return refuse(format!("`{key}` is given twice")),
                key => return refuse(format!("unknown key `{key}`; {}", suggest(key, KEYS))),
            }
        }
        match (tick, input) {
            (Some(tick), Some(input)) => Ok(TapeEntry::Object { tick, ticks, player, input }),
            (None, _) => refuse("`tick` is missing".into()),
            (_, None) => refuse("`input` is missing".into()),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<TapeEntry<'de>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element::<&RawValue>()? {
            if items.len() == MAX_FIELDS + 2 {
                return Err(de::Error::custom("a tuple has more items than any game has inputs"));
            }
            items.push(item.get());
        }
        Ok(TapeEntry::Tuple(items))
    }
}
