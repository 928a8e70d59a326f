//! The pass over a game's legal moves. The test replaces those that an edit has made illegal.

use fastrand::Rng;

use super::tape::remove_ticks;
use super::{Halt, Shrinker};
use crate::case::generate;

/// Failures in a row after which it gives up, for a short case.
const PATIENCE: u32 = 400;

/// Cuts some turns out and picks later moves anew, since a move's name may rest on earlier ones.
pub fn pick_again(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let schema = shrinker.schema;
    let (mut rng, mut failures) = (Rng::with_seed(0), 0);
    while schema.move_field().is_some()
        && shrinker.case().ticks > 1
        && failures < PATIENCE * 16 / shrinker.case().ticks.max(16)
    {
        let is_kept = shrinker.attempt(|experiment| {
            let ticks = experiment.case.ticks;
            let longest = *generate::pick(&[1, 2, 4, ticks], &mut rng);
            let length = rng.u32(1..=longest.min(ticks - 1));
            let start = rng.u32(..=ticks - length);
            remove_ticks(experiment, schema, start..start + length);
            let case = &mut experiment.case;
            let share = *generate::pick(&[0.15, 0.5, 1.0], &mut rng);
            for tick in if rng.bool() { 0 } else { start.saturating_sub(1) }..case.ticks {
                if tick + 1 == case.ticks || rng.f64() < share {
                    generate::pick_moves(schema, case, tick..tick + 1, &mut rng);
                }
            }
        })?;
        failures = if is_kept { 0 } else { failures + 1 };
    }
    Ok(())
}
