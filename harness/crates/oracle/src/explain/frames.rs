//! Collects the `draw` hook's pictures.

use serde_json::Value as Json;

use super::named_side;
use super::prober::tolerate;
use crate::case::Case;
use crate::error::Result;
use crate::event::Frame;
use crate::oracle::{Experiment, Oracle, Symptom};
use crate::runtime::{How, Report, Watch};
use crate::state::{Rules, Value};

const TICKS_EACH_WAY: u32 = 30;
/// Larger pictures are left out, since every report holds them all.
const MOST_PICTURE_BYTES: usize = 64 << 10;

/// Pictures of the ticks around a symptom, from each of the named sides.
pub fn frames(
    oracle: &Oracle<'_>,
    experiment: &Experiment,
    symptom: &Symptom,
    sides: &[String],
) -> Result<Vec<Frame>> {
    let first = symptom.tick.saturating_sub(TICKS_EACH_WAY);
    let last = match symptom.failure() {
        // A hang or a memory bomb is too costly to meet again.
        Some(failure) if failure.how != How::Crash => symptom.tick.checked_sub(1),
        _ => Some(
            (symptom.tick + TICKS_EACH_WAY).min(oracle.lineup.game.schema.ticks.max(symptom.tick)),
        ),
    };
    let Some(last) = last else { return Ok(Vec::new()) };
    let case = Case { ticks: last, ..experiment.case.cut(last) };
    let blank = |tick| Frame { tick, sides: vec![Json::Null; sides.len()] };
    let mut frames: Vec<Frame> = (first..=last).map(blank).collect();
    for (position, name) in sides.iter().enumerate() {
        let Some(side) = named_side(oracle, experiment, name) else { continue };
        tolerate(side.play(
            oracle,
            &case,
            Watch::all(Report::Picture),
            &oracle.world,
            &mut |sight| {
                let frame =
                    sight.tick.checked_sub(first).and_then(|at| frames.get_mut(at as usize));
                if let Some(frame) = frame.filter(|_| sight.bytes.len() <= MOST_PICTURE_BYTES)
                    && let Ok(picture) = Value::decode(sight.bytes, &Rules::default())
                {
                    frame.sides[position] = picture.to_json();
                }
            },
        ))?;
    }
    frames.retain(|frame| frame.sides.iter().any(|side| !side.is_null()));
    Ok(frames)
}
