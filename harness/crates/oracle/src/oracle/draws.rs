//! The declared rule that a counter in the state rises by a fixed amount every tick.
//!
//! One runtime is enough, since the others have been compared with it.

use super::{Evidence, Oracle, Side, Symptom};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::event::Kind;
use crate::runtime::{Report, Watch};
use crate::state::Value;

pub fn check(oracle: &Oracle<'_>, case: &Case) -> Result<Option<Symptom>> {
    let game = &oracle.lineup.game;

    let Some(draws) = game.draws.as_ref().filter(|_| case.ticks > 0) else { return Ok(None) };
    let side = Side::plain(oracle.lineup.fastest(case.ticks).as_ref());
    let (mut previous, mut broken, mut unreadable) = (None, None, None);
    side.play(oracle, case, Watch::all(Report::State), &oracle.world, &mut |sight| {
        let count = Value::find(sight.bytes, &draws.path).ok().and_then(|value| value.number());
        match (previous, count) {
            (_, None) => unreadable = unreadable.or(Some(sight.tick)),
            (Some(before), Some(now)) if now - before != f64::from(draws.per_tick) => {
                broken = broken.or(Some((sight.tick, now - before)));
            }
            _ => {}
        }
        previous = count;
    })?;
    if let Some(tick) = unreadable {
        return Err(Error::Refused(format!(
            "`draws` of {}: the state has no number at `{}` at tick {tick}, or `ignore` hides it",
            game.name, draws.path
        )));
    }
    Ok(broken.map(|(tick, rise)| {
        let message = format!(
            "{} rose by {rise} in one tick, and `draws` declares {}",
            draws.path, draws.per_tick
        );
        Symptom::new(
            Kind::Invariant,
            tick,
            Evidence::Rule { side: side.name(), path: draws.path.clone(), message },
        )
    }))
}
