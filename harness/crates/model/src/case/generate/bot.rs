//! Hands stretches of a case to the game's own bot.

use fastrand::Rng;

use super::{input_value, pick};
use crate::case::{Case, Change, FieldValue, MAX_TAPE_ENTRIES, Open, Schema};

/// Has the bot play every player from tick `from` to the end.
pub fn bot_throughout(schema: &Schema, case: &mut Case, from: u32, rng: &mut Rng) {
    hand_over(schema, case, from, 0, rng);
}

/// The same, but it may leave a player to the case's own input at random ticks, and return.
pub fn bot_at_times(schema: &Schema, case: &mut Case, from: u32, rng: &mut Rng) {
    let absences = *pick(&[0, 1, 1, 2, 4, 10, 30], rng);
    hand_over(schema, case, from, absences, rng);
}

fn hand_over(schema: &Schema, case: &mut Case, from: u32, absences: u32, rng: &mut Rng) {
    // A bot may change its input in every tick, and the tape must stay small enough to store.
    let most_ticks = MAX_TAPE_ENTRIES as u32 / 2 / u32::from(schema.slots()).max(1);
    let end = case.ticks.min(from.saturating_add(most_ticks));
    for player in (0..schema.player_count()).filter(|_| from < end) {
        let mut is_bots = vec![true; (end - from) as usize];
        for _ in 0..absences {
            let longest = (*pick(&[1, 4, 30, 120], rng)).min(1 + (end - from) / (2 * absences));
            let away = is_bots.iter_mut().skip(rng.u32(..end - from) as usize);
            away.take(rng.u32(1..=longest) as usize).for_each(|tick| *tick = false);
        }
        let plays = |tick: u32| tick >= from && is_bots.get((tick - from) as usize) == Some(&true);
        case.tape.retain(|change| schema.player(change.slot) != player || !plays(change.tick));
        let bot = FieldValue::Open(Open::Bot(rng.u32(..)));
        for tick in from..=end {
            let played = tick > 0 && plays(tick - 1);
            for (position, field) in schema.input.iter().enumerate() {
                let value = match plays(tick) {
                    true => bot.clone(),
                    false if played && !field.pulse => input_value(field, rng),
                    false => continue,
                };
                case.tape.push(Change { tick, slot: schema.slot(player, position), value });
            }
        }
    }
    case.tidy(schema);
}
