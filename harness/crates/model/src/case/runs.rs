//! A receipt's tape as a run-length string of held keys: `5x12,0x40`, or `5/1x12` for two players.

use super::tape::TapeBuilder;
use super::{Domain, Field, FieldValue};

pub(super) fn read(text: &str, tape: &mut TapeBuilder<'_>) -> Result<(), String> {
    let (schema, ticks) = (tape.schema, tape.ticks);
    let mut held = schema.resting_input();
    let mut start = 0;
    for (position, run) in text.split(',').enumerate().filter(|_| !text.is_empty()) {
        let refuse = |why: &str| format!("run {} (`{run:.40}`) {why}", position + 1);
        let (states, length) = run
            .trim()
            .split_once('x')
            .and_then(|(states, length)| Some((states, length.parse::<u32>().ok()?)))
            .filter(|(_, length)| *length > 0)
            .ok_or_else(|| refuse("must be written KEYSxTICKS, such as `5x12`"))?;
        if length > ticks - start {
            return Err(refuse(&format!("goes past `ticks`, {ticks}")));
        } else if states.split('/').count() != usize::from(schema.player_count()) {
            return Err(refuse("must have one state for each player, joined by `/`"));
        }
        let mut input = Vec::with_capacity(held.len());
        for state in states.split('/') {
            unpack(state, &schema.input, &mut input).map_err(|why| refuse(&why))?;
        }
        // The first tick has the changes. Later ones have an entry only while a pulse is on.
        for tick in start..start + length {
            if !move_to(tape, &input, &mut held, tick)? {
                break;
            }
        }
        start += length;
    }
    if start < ticks {
        return Err(format!("the runs last {start} ticks, but `ticks` is {ticks}"));
    }
    Ok(())
}

/// Adds the entries that make `input` of `held`, and says whether there were any.
fn move_to(
    tape: &mut TapeBuilder<'_>,
    input: &[FieldValue],
    held: &mut [FieldValue],
    tick: u32,
) -> Result<bool, String> {
    let mut latest_player = None;
    for (slot, (new, held)) in (0..).zip(input.iter().zip(held)).filter(|(_, (a, b))| a != b) {
        let player = tape.schema.player(slot);
        if latest_player.replace(player) != Some(player) {
            tape.start_entry(tick, player)?;
        }
        tape.push(slot, new.clone());
        if !tape.schema.field(slot).pulse {
            *held = new.clone();
        }
    }
    Ok(latest_player.is_some())
}

/// Appends one player's input. Each field is a digit of `state`, the first the lowest, whose base is
/// the number of values that the field allows. For booleans that is a bit mask.
fn unpack(state: &str, fields: &[Field], input: &mut Vec<FieldValue>) -> Result<(), String> {
    let mut rest: u64 = state.parse().map_err(|_| "has keys that are no whole number")?;
    let mut digit = |base: u64| {
        let digit = rest % base;
        rest /= base;
        digit
    };
    for field in fields {
        input.push(match &field.domain {
            Domain::Bool => FieldValue::Bool(digit(2) == 1),
            Domain::Int { min, max } => FieldValue::Int(min + digit(max.abs_diff(*min) + 1) as i64),
            Domain::OneOf(values) => values[digit(values.len() as u64) as usize].clone(),
            _ => return Err(format!("cannot hold `{}`; send a list of entries", field.name)),
        });
    }
    if rest == 0 { Ok(()) } else { Err("holds keys that the game does not declare".into()) }
}
