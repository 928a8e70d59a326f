//! Random cases that resemble play: held inputs, bursts and long idles, with edge values mixed in.

mod bot;
mod values;

use std::ops::Range;

use fastrand::Rng;

pub use self::bot::{bot_at_times, bot_throughout};
pub use self::values::{input_value, mutated, setup_value};
use super::{Case, Change, Domain, Field, FieldValue, MAX_TAPE_ENTRIES, Schema};

/// A case of the game's full length.
pub fn case(schema: &Schema, rng: &mut Rng) -> Case {
    let setup = schema.setup.iter().map(|field| setup_value(field, rng)).collect();
    let mut case = Case { setup, ticks: schema.ticks, tape: Vec::new() };
    play(schema, &mut case, 0..schema.ticks, rng);
    case
}

/// Adds play in one random style over `ticks`.
pub fn play(schema: &Schema, case: &mut Case, ticks: Range<u32>, rng: &mut Rng) {
    // Very long runs get slower play, which keeps their tapes small enough to store.
    let most_changes = (MAX_TAPE_ENTRIES as u32 / 16 / u32::from(schema.slots()).max(1)).max(1);
    let stretch = 1 + ticks.len() as u32 / most_changes;
    let idles = idles(&ticks, rng);
    // Switching inputs off lets the others build up what those would undo.
    let silenced_share = *pick(&[0.0, 0.0, 0.25, 0.5], rng);
    for slot in 0..schema.slots() {
        let field = schema.field(slot);
        // A game of turns stands still while a player does not move.
        let is_eager = field.domain == Domain::Move && rng.u8(..6) > 0;
        if !is_eager && schema.slots() > 1 && rng.f64() < silenced_share {
            continue;
        }
        let idles = if is_eager { &[][..] } else { &idles };
        let palette = palette(field, rng);
        let pace = if is_eager { 1 } else { *pick(&[1, 2, 3, 5, 8, 15, 30, 60, 150], rng) };
        let pace = stretch * pace.min(1 + ticks.len() as u32 / 2);
        let mut tick = ticks.start + rng.u32(0..pace);
        let mut burst_left = 0;
        while tick < ticks.end {
            if let Some(idle) = idles.iter().find(|idle| idle.contains(&tick)) {
                case.tape.push(Change { tick, slot, value: field.default.clone() });
                tick = idle.end;
                continue;
            }
            let value = if palette.is_empty() {
                input_value(field, rng)
            } else {
                pick(&palette, rng).clone()
            };
            // Large values come more seldom, for the sake of the tape's size too.
            let rest = value.size() * ticks.len() / (4 * most_changes as usize + ticks.len());
            case.tape.push(Change { tick, slot, value });
            tick = tick.saturating_add(rest.min(ticks.len()) as u32);
            if !is_eager && burst_left == 0 && rng.u8(..20) == 0 {
                burst_left = rng.u32(2..8);
            }
            tick += if burst_left > 0 { rng.u32(1..=2 * stretch) } else { rng.u32(1..2 * pace) };
            burst_left = burst_left.saturating_sub(1);
        }
    }
    case.tidy(schema);
}

fn idles(ticks: &Range<u32>, rng: &mut Rng) -> Vec<Range<u32>> {
    let count = if ticks.len() < 32 { 0 } else { *pick(&[0, 0, 1, 2], rng) };
    let idle = |_| {
        let start = rng.u32(ticks.clone());
        start..start + rng.u32(1..=ticks.len() as u32 / 2)
    };
    (0..count).map(idle).collect()
}

/// Sometimes a few values to keep to, as a player who only steers left and right does.
fn palette(field: &Field, rng: &mut Rng) -> Vec<FieldValue> {
    if field.domain == Domain::Bool || rng.u8(..if field.domain.is_scalar() { 3 } else { 8 }) > 0 {
        return Vec::new();
    }
    (0..rng.u8(2..=4)).map(|_| input_value(field, rng)).collect()
}

pub fn pick<'a, T>(items: &'a [T], rng: &mut Rng) -> &'a T {
    &items[rng.u32(..items.len() as u32) as usize]
}

/// The case with up to `more` ticks of random play after it, within the game's length.
pub fn played_on(schema: &Schema, mut case: Case, more: u32, rng: &mut Rng) -> Case {
    let start = case.ticks;
    case.ticks = (start + more).min(schema.ticks).max(start);
    let ticks = start..case.ticks;
    play(schema, &mut case, ticks, rng);
    case
}

/// Has every player pick a move in each of these ticks, where the game has moves.
pub fn pick_moves(schema: &Schema, case: &mut Case, ticks: Range<u32>, rng: &mut Rng) {
    let Some(field) = schema.move_field() else { return };
    for tick in ticks {
        for slot in (0..schema.player_count()).map(|player| schema.slot(player, field)) {
            case.tape.push(Change { tick, slot, value: input_value(schema.field(slot), rng) });
        }
    }
    case.tidy(schema);
}
