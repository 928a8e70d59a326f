//! A receipt's tape in its three spellings: objects, tuples, and a run-length string of held keys.
//!
//! No tree is built, because for a compiled game reading would then cost more than replaying.

use serde_json::Value as Json;

use super::cursor::Cursor;
use super::json::{Plain, shorten};
use crate::case::{Change, Domain, Field, Scalar, Schema};
use crate::error::suggest;

/// Reads a tape's valid JSON. The changes are in tick order, and may include some that change nothing.
pub fn read(
    text: &str,
    schema: &Schema,
    ticks: u32,
    most_entries: usize,
) -> Result<Vec<Change>, String> {
    let mut tape =
        Tape { schema, ticks, most_entries, entries: 0, tick: 0, players: 0, changes: Vec::new() };
    let mut cursor = Cursor::new(text);
    if cursor.eat(b'[') {
        let read = tape.read_entries(&mut cursor);
        read.map_err(|problem| format!("tape entry {}: {problem}", tape.entries + 1))?;
    } else if cursor.peek() == b'"' {
        tape.read_runs(&cursor.string()?).map_err(|problem| format!("`tape`: {problem}"))?;
    } else {
        return Err("`tape` must be a list of entries or a run-length string".into());
    }
    Ok(tape.changes)
}

/// The position of a declared field.
pub fn position(fields: &[Field], what: &str, name: &str) -> Result<usize, String> {
    fields.iter().position(|field| field.name == name).ok_or_else(|| {
        let name = shorten(name, 60);
        let advice = suggest(&name, fields.iter().map(|field| field.name.as_str()));
        format!("`{name}` is not a declared {what} field; {advice}")
    })
}

pub fn value(field: &Field, json: &Json) -> Result<Scalar, String> {
    field.domain.read(json).map_err(|problem| format!("`{}` {problem}", field.name))
}

struct Tape<'a> {
    schema: &'a Schema,
    ticks: u32,
    most_entries: usize,
    entries: usize,
    /// The latest entry's tick, and a bit for each player who has an entry there.
    tick: u32,
    players: u64,
    changes: Vec<Change>,
}

impl Tape<'_> {
    /// Adds a change to the entry being read, whose tick and player may not be known yet.
    fn push(&mut self, field: usize, value: Scalar) {
        self.changes.push(Change { tick: 0, slot: field as u16, value });
    }

    /// Ends the entry whose changes start at `first`.
    fn close(&mut self, first: usize, tick: u32, player: u16) -> Result<(), String> {
        if self.entries == self.most_entries {
            return Err(format!(
                "past the limit of {} entries (`receipts.max_entries`)",
                self.most_entries
            ));
        } else if tick >= self.ticks {
            return Err(format!("tick {tick} must be below `ticks`, {}", self.ticks));
        } else if tick < self.tick {
            return Err(format!(
                "tick {tick} follows tick {}; entries must be in tick order",
                self.tick
            ));
        } else if tick > self.tick {
            (self.tick, self.players) = (tick, 0);
        } else if self.players & 1 << player != 0 {
            return Err(format!("a second entry for tick {tick} and player {player}"));
        }
        self.players |= 1 << player;
        self.entries += 1;
        // Tidying a tape that is already in order is cheap.
        self.changes[first..].sort_unstable_by_key(|change| change.slot);
        for change in &mut self.changes[first..] {
            (change.tick, change.slot) = (tick, self.schema.slot(player, change.slot.into()));
        }
        Ok(())
    }

    fn player(&self, plain: &Plain) -> Result<u16, String> {
        plain.count("player", u32::from(self.schema.player_count()) - 1).map(|player| player as u16)
    }

    fn read_entries(&mut self, cursor: &mut Cursor<'_>) -> Result<(), String> {
        while !cursor.eat(b']') {
            if cursor.eat(b'{') {
                self.read_object(cursor)?;
            } else if cursor.eat(b'[') {
                self.read_tuple(cursor)?;
            } else {
                return Err("expected an object or a tuple".into());
            }
        }
        Ok(())
    }

    fn read_object(&mut self, cursor: &mut Cursor<'_>) -> Result<(), String> {
        const KEYS: [&str; 3] = ["tick", "player", "input"];
        let (first, mut tick, mut player, mut input) = (self.changes.len(), None, None, None);
        while let Some(key) = cursor.key()? {
            match &*key {
                "tick" if tick.is_none() => tick = Some(cursor.plain()?.count("tick", u32::MAX)?),
                "player" if player.is_none() => player = Some(self.player(&cursor.plain()?)?),
                "input" if input.is_none() => input = Some(self.read_input(cursor)?),
                key if KEYS.contains(&key) => return Err(format!("`{key}` is given twice")),
                key => {
                    let key = shorten(key, 60);
                    return Err(format!("unknown key `{key}`; {}", suggest(&key, KEYS)));
                }
            }
        }
        let tick = tick.ok_or("`tick` is missing")?;
        input.ok_or("`input` is missing")?;
        self.close(first, tick, player.unwrap_or(0))
    }

    fn read_input(&mut self, cursor: &mut Cursor<'_>) -> Result<(), String> {
        let (fields, first) = (&self.schema.input, self.changes.len());
        if !cursor.eat(b'{') {
            return Err("`input` must be an object of input fields".into());
        }
        while let Some(name) = cursor.key()? {
            let position = position(fields, "input", &name)?;
            if self.changes[first..].iter().any(|change| usize::from(change.slot) == position) {
                return Err(format!("`{name}` is given twice"));
            }
            self.push(position, value(&fields[position], &cursor.plain()?.0)?);
        }
        Ok(())
    }

    fn read_tuple(&mut self, cursor: &mut Cursor<'_>) -> Result<(), String> {
        let (schema, first) = (self.schema, self.changes.len());
        let misshapen = || {
            let player = schema.players.map(|_| "player");
            let fields = schema.input.iter().map(|field| field.name.as_str());
            let names: Vec<&str> = ["tick"].into_iter().chain(player).chain(fields).collect();
            format!("a tuple must be [{}]", names.join(", "))
        };
        let mut next = || if cursor.eat(b']') { Err(misshapen()) } else { cursor.plain() };
        let tick = next()?.count("tick", u32::MAX)?;
        let player = if schema.players.is_some() { self.player(&next()?)? } else { 0 };
        for (position, field) in schema.input.iter().enumerate() {
            let Plain(json) = next()?;
            match (&field.domain, json.as_u64()) {
                _ if json.is_null() => {}
                (Domain::Bool, Some(bit @ 0..=1)) => self.push(position, Scalar::Bool(bit == 1)),
                _ => self.push(position, value(field, &json)?),
            }
        }
        if cursor.eat(b']') { self.close(first, tick, player) } else { Err(misshapen()) }
    }

    /// Reads runs such as `5x12,0x40`, or `5/1x12` for two players.
    fn read_runs(&mut self, text: &str) -> Result<(), String> {
        let schema = self.schema;
        let mut held = schema.resting_input();
        let mut start = 0;
        for (position, run) in text.split(',').enumerate().filter(|_| !text.is_empty()) {
            let refuse = |why: &str| format!("run {} (`{}`) {why}", position + 1, shorten(run, 40));
            let (states, length) = run
                .trim()
                .split_once('x')
                .and_then(|(states, length)| Some((states, length.parse::<u32>().ok()?)))
                .filter(|(_, length)| *length > 0)
                .ok_or_else(|| refuse("must be written KEYSxTICKS, such as `5x12`"))?;
            if length > self.ticks - start {
                return Err(refuse(&format!("goes past `ticks`, {}", self.ticks)));
            } else if states.split('/').count() != usize::from(schema.player_count()) {
                return Err(refuse("must have one state for each player, joined by `/`"));
            }
            let mut input = Vec::with_capacity(held.len());
            for state in states.split('/') {
                unpack(state, &schema.input, &mut input).map_err(|why| refuse(&why))?;
            }
            // The first tick has the changes. Later ones have an entry only while a pulse is on.
            for tick in start..start + length {
                if !self.move_to(&input, &mut held, tick)? {
                    break;
                }
            }
            start += length;
        }
        if start < self.ticks {
            return Err(format!("the runs last {start} ticks, but `ticks` is {}", self.ticks));
        }
        Ok(())
    }

    /// Adds the entries that make `input` of `held`, and says whether there were any.
    fn move_to(
        &mut self,
        input: &[Scalar],
        held: &mut [Scalar],
        tick: u32,
    ) -> Result<bool, String> {
        let (schema, before) = (self.schema, self.entries);
        for player in 0..schema.player_count() {
            let first = self.changes.len();
            for (position, field) in schema.input.iter().enumerate() {
                let slot = usize::from(schema.slot(player, position));
                if input[slot] != held[slot] {
                    self.push(position, input[slot].clone());
                    if !field.pulse {
                        held[slot] = input[slot].clone();
                    }
                }
            }
            if self.changes.len() > first {
                self.close(first, tick, player)?;
            }
        }
        Ok(self.entries > before)
    }
}

/// Appends one player's input. Each field is a digit of `state`, the first the lowest, whose base is
/// the number of values that the field allows. For booleans that is a bit mask.
fn unpack(state: &str, fields: &[Field], input: &mut Vec<Scalar>) -> Result<(), String> {
    let mut rest: u64 = state.parse().map_err(|_| "has keys that are no whole number")?;
    let mut digit = |base: u64| {
        let digit = rest % base;
        rest /= base;
        digit
    };
    for field in fields {
        input.push(match &field.domain {
            Domain::Bool => Scalar::Bool(digit(2) == 1),
            Domain::Int { min, max } => Scalar::Int(min + digit(max.abs_diff(*min) + 1) as i64),
            Domain::OneOf(values) => values[digit(values.len() as u64) as usize].clone(),
            _ => return Err(format!("cannot hold `{}`; send a list of entries", field.name)),
        });
    }
    if rest == 0 { Ok(()) } else { Err("holds keys that the game does not declare".into()) }
}
