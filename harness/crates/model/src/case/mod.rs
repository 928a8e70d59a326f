//! Cases: a *setup* to start from, a *tape* of input changes, and a length in ticks.
//!
//! State 0 is the state after `init`, and the input of tick t turns state t into state t + 1.

mod field;
pub mod file;
pub mod generate;
mod nested;
mod object;
mod runs;
mod schema;
mod tape;
mod value;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use field::{Domain, Field};
pub use nested::{Nested, Variant};
pub use schema::Schema;
pub use value::{FieldValue, MAX_SAFE_INTEGER, Open};

pub const MAX_TICKS: u32 = 100_000_000;
pub const MAX_TAPE_ENTRIES: usize = 1_000_000;
pub const MAX_PLAYERS: u16 = 64;
/// The most fields in a setup, and in an input.
pub const MAX_FIELDS: usize = 256;
pub const MAX_TEXT_BYTES: usize = 64 << 10;
/// The most items in a list, and bytes in a `bytes` field.
pub const MAX_ITEMS: usize = 65_536;
/// How deep a field or a move may nest.
pub const MAX_DEPTH: usize = 16;
/// The most values that one field's value may be made of.
pub const MAX_VALUE_SIZE: usize = 100_000;
/// The longest text of a nested value or a move in a file.
pub const MAX_VALUE_BYTES: usize = 4 << 20;

/// One input field of one player taking a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Change {
    pub tick: u32,
    /// The player times the number of input fields, plus the field.
    pub slot: u16,
    pub value: FieldValue,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Case {
    /// One value for each field of the schema's setup.
    pub setup: Vec<FieldValue>,
    pub ticks: u32,
    /// Sorted by tick and slot, and all before `ticks`.
    pub tape: Vec<Change>,
}

impl Case {
    /// Default setup, and no input.
    pub fn idle(schema: &Schema, ticks: u32) -> Self {
        Self {
            setup: schema.setup.iter().map(|field| field.default.clone()).collect(),
            ticks,
            tape: Vec::new(),
        }
    }

    /// The same case, but no longer than `ticks`.
    pub fn cut(&self, ticks: u32) -> Self {
        let ticks = ticks.min(self.ticks);
        Self {
            setup: self.setup.clone(),
            ticks,
            tape: self.tape[..self.changes_before(ticks)].to_vec(),
        }
    }

    /// A case that plays as this one does from `tick` on, with only the earlier changes that still hold there.
    pub fn known_from(mut self, schema: &Schema, tick: u32) -> Self {
        let later = self.tape.split_off(self.changes_before(tick));
        self.tape.retain(|change| !schema.field(change.slot).pulse);
        self.tape.iter_mut().for_each(|change| change.tick = 0);
        self.tidy(schema);
        self.tape.extend(later);
        self
    }

    /// This case, and then the play of `next` from resting inputs.
    pub fn followed_by(mut self, next: &Case, schema: &Schema) -> Self {
        let start = self.ticks;
        let resting = (0..schema.slots()).map(|slot| Change {
            tick: start,
            slot,
            value: schema.field(slot).default.clone(),
        });
        self.tape.extend(resting.chain(
            next.tape.iter().map(|change| Change { tick: start + change.tick, ..change.clone() }),
        ));
        self.ticks += next.ticks;
        self.tidy(schema);
        self
    }

    /// Cuts ticks out. What follows them moves up, and keeps the inputs that it held.
    pub fn remove_ticks(&mut self, schema: &Schema, ticks: Range<u32>) {
        self.tape
            .retain(|change| !(ticks.contains(&change.tick) && schema.field(change.slot).pulse));
        for change in &mut self.tape {
            change.tick -= change.tick.clamp(ticks.start, ticks.end) - ticks.start;
        }
        self.ticks -= self.ticks.clamp(ticks.start, ticks.end) - ticks.start;
        self.tidy(schema);
    }

    /// Whether some values have yet to be asked of the game.
    pub fn is_open(&self) -> bool {
        self.tape.iter().any(|change| change.value.is_open())
    }

    pub fn changes_before(&self, tick: u32) -> usize {
        self.tape.partition_point(|change| change.tick < tick)
    }

    /// The tape as a file has it: one entry for each tick and player.
    pub fn entries<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = &'a [Change]> {
        self.tape
            .chunk_by(|a, b| a.tick == b.tick && schema.player(a.slot) == schema.player(b.slot))
    }

    /// Restores the tape's order after edits, and drops what changes nothing. Of two changes to one
    /// slot at one tick, the later in the list stays.
    pub fn tidy(&mut self, schema: &Schema) {
        self.tape.reverse();
        self.tape.sort_by_key(|change| (change.tick, change.slot));
        self.tape.dedup_by_key(|change| (change.tick, change.slot));
        let mut held = schema.resting_input();
        let ticks = self.ticks;
        self.tape.retain(|change| {
            let current = &mut held[usize::from(change.slot)];
            let matters = change.tick < ticks && *current != change.value;
            if matters && !schema.field(change.slot).pulse {
                *current = change.value.clone();
            }
            matters
        });
    }

    /// Walks the ticks of `range` in stretches of unchanging input.
    pub fn stretches<'a>(&'a self, schema: &'a Schema, range: Range<u32>) -> Stretches<'a> {
        let (past, tape) = self.tape.split_at(self.changes_before(range.start));
        let mut input = schema.resting_input();
        for change in past.iter().filter(|change| !schema.field(change.slot).pulse) {
            input[usize::from(change.slot)] = change.value.clone();
        }
        Stretches { schema, tape, pulsed: &[], input, range }
    }
}

/// See [`Case::stretches`]. It lends its input, so it is no `Iterator`.
pub struct Stretches<'a> {
    schema: &'a Schema,
    tape: &'a [Change],
    pulsed: &'a [Change],
    input: Vec<FieldValue>,
    range: Range<u32>,
}

impl Stretches<'_> {
    /// The value of every slot, and for how many ticks they last.
    pub fn advance(&mut self) -> Option<(&[FieldValue], u32)> {
        if self.range.is_empty() {
            return None;
        }
        let (schema, tick) = (self.schema, self.range.start);
        let is_pulse = |change: &&Change| schema.field(change.slot).pulse;
        for change in self.pulsed.iter().filter(is_pulse) {
            self.input[usize::from(change.slot)] = schema.field(change.slot).default.clone();
        }
        let (now, later) =
            self.tape.split_at(self.tape.iter().take_while(|change| change.tick == tick).count());
        for change in now {
            self.input[usize::from(change.slot)] = change.value.clone();
        }
        (self.pulsed, self.tape) = (now, later);
        self.range.start = if now.iter().any(|change| is_pulse(&change)) {
            tick + 1
        } else {
            later.first().map_or(self.range.end, |change| change.tick.min(self.range.end))
        };
        Some((&self.input, self.range.start - tick))
    }
}
