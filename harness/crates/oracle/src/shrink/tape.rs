//! Passes over a case's length and the changes on its tape.

use std::ops::Range;

use fastrand::Rng;

use super::{Halt, Shrinker};
use crate::case::{FieldValue, Schema, generate};
use crate::oracle::Experiment;

/// Passes whose cost is quadratic wait until the tape is this short.
const SHORT_TAPE: usize = 24;

pub fn truncate(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let cut = |experiment: &mut Experiment, ticks: u128| {
        experiment.case = experiment.case.cut(ticks as u32)
    };
    // Where every tick is compared, the case already ends at the fault and this one attempt shows it.
    let ticks = shrinker.case().ticks;
    if ticks > 0 && shrinker.attempt(|experiment| cut(experiment, (ticks - 1).into()))? {
        shrinker.lower(0, shrinker.case().ticks.into(), cut)?;
    }
    Ok(())
}

/// Leaves every input, and then each in turn, at its default throughout.
pub fn neutralize_inputs(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    shrinker.attempt(|experiment| experiment.case.tape.clear())?;
    for slot in 0..shrinker.schema.slots() {
        if shrinker.case().tape.iter().any(|change| change.slot == slot) {
            shrinker
                .attempt(|experiment| experiment.case.tape.retain(|change| change.slot != slot))?;
        }
    }
    Ok(())
}

/// Cuts stretches of ticks out, with the play in them.
pub fn delete_time(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let schema = shrinker.schema;
    // The fault often needs only the last few ticks.
    let mut kept = 1;
    while kept < shrinker.case().ticks {
        let ticks = 0..shrinker.case().ticks - kept;
        if shrinker.attempt(|experiment| remove_ticks(experiment, schema, ticks))? {
            break;
        }
        kept *= 2;
    }
    let mut length = shrinker.case().ticks / 2;
    while length > 0 && (length * 16 >= shrinker.case().ticks || shrinker.case().ticks <= 128) {
        let mut start = 0;
        while start + length <= shrinker.case().ticks {
            if !shrinker
                .attempt(|experiment| remove_ticks(experiment, schema, start..start + length))?
            {
                start += length;
            }
        }
        length /= 2;
    }
    Ok(())
}

/// Deletes runs of changes, from half the tape down to one, and leaves the ticks as they are.
pub fn delete_changes(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let longest = shrinker.schema.ticks;
    let mut length = shrinker.case().tape.len().div_ceil(2);
    while length > 0 {
        // From the end, since a late change has less play resting on it.
        let mut end = shrinker.case().tape.len();
        while end > 0 {
            let start = end.saturating_sub(length);
            shrinker.attempt(|Experiment { case, .. }| {
                case.tape.drain(start..end);
                if case.tape.len() < SHORT_TAPE {
                    // With fewer inputs the fault may come somewhat later.
                    case.ticks = (2 * case.ticks + 8).min(longest).max(case.ticks);
                }
            })?;
            end = start.min(shrinker.case().tape.len());
        }
        length /= 2;
    }
    Ok(())
}

/// Deleting cannot leave a path that is long by its nature, so other short cases are tried too.
pub fn try_fresh_starts(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    const TICKS_TO_SPEND: u32 = 12_000;
    let schema = shrinker.schema;
    let mut rng = Rng::with_seed(0);
    for _ in 0..TICKS_TO_SPEND / (shrinker.case().ticks + 60) {
        let entries = shrinker.size.entries;
        if !(2..=SHORT_TAPE).contains(&entries) {
            break;
        }
        shrinker.attempt(|Experiment { case, .. }| {
            if rng.u8(..4) > 0 {
                case.setup = schema
                    .setup
                    .iter()
                    .map(|field| generate::setup_value(field, &mut rng))
                    .collect();
            }
            while case.tape.len() >= entries || !case.tape.is_empty() && rng.bool() {
                case.tape.remove(rng.usize(..case.tape.len()));
            }
            if !case.tape.is_empty() && rng.bool() {
                let position = rng.usize(..case.tape.len());
                let change = &mut case.tape[position];
                change.tick = rng.u32(..case.ticks);
                change.value = generate::input_value(schema.field(change.slot), &mut rng);
            }
        })?;
    }
    Ok(())
}

/// Shortens the wait before each entry and each of a condition's ticks, and after the last.
pub fn close_gaps(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let schema = shrinker.schema;
    for gap in (0..moments(&shrinker.best).len()).rev() {
        let bounds = move |experiment: &Experiment| {
            let moments = moments(experiment);
            let start = gap
                .checked_sub(1)
                .map_or(Some(0), |before| moments.get(before).map(|tick| tick + 1))?;
            Some(start..*moments.get(gap)?)
        };
        let keep = |experiment: &mut Experiment, ticks: u128| {
            if let Some(gap) = bounds(experiment).filter(|gap| gap.len() as u128 > ticks) {
                remove_ticks(experiment, schema, gap.start + ticks as u32..gap.end);
            }
        };
        let length = bounds(&shrinker.best).map_or(0, |gap| gap.len() as u128);
        // On a long tape, a gap that cannot lose even one tick is not searched further.
        let is_loose = length > 0
            && (shrinker.size.entries <= SHORT_TAPE
                || shrinker.attempt(|experiment| keep(experiment, length - 1))?);
        if is_loose {
            shrinker.lower(0, length, keep)?;
        }
    }
    Ok(())
}

/// The ticks at which something happens, and the end.
fn moments(experiment: &Experiment) -> Vec<u32> {
    let Experiment { case, variation } = experiment;
    let chosen = variation.iter().flat_map(|variation| variation.choices.ticks.iter().copied());
    let mut ticks: Vec<u32> = case
        .tape
        .iter()
        .map(|change| change.tick)
        .chain(chosen)
        .filter(|&tick| tick < case.ticks)
        .collect();
    ticks.push(case.ticks);
    ticks.sort_unstable();
    ticks.dedup();
    ticks
}

/// Moves a change to the tick of a neighbour, which makes two entries one, joins two lists or replaces the earlier.
pub fn merge_entries(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let schema = shrinker.schema;
    for later in (1..shrinker.case().tape.len()).rev() {
        let Some([first, second]) = shrinker.case().tape.get(later - 1..=later) else { continue };
        let (early, late) = (first.tick, second.tick);
        let joined = match (&first.value, &second.value) {
            (FieldValue::List(one), FieldValue::List(other)) if first.slot == second.slot => {
                let both = FieldValue::List([&one[..], other].concat());
                schema.field(first.slot).domain.read(&both.to_json()).ok()
            }
            _ => None,
        };
        let join = |experiment: &mut Experiment, both: FieldValue| {
            experiment.case.tape.remove(later);
            experiment.case.tape[later - 1].value = both;
        };
        let _ = early == late
            || joined
                .map_or(Ok(false), |both| shrinker.attempt(|experiment| join(experiment, both)))?
            || shrinker.attempt(|experiment| experiment.case.tape[later].tick = early)?
            || shrinker.attempt(|experiment| experiment.case.tape[later - 1].tick = late)?
            || shrinker.attempt(|experiment| remove_ticks(experiment, schema, early..late))?;
    }
    Ok(())
}

/// Deletes two changes that undo each other, such as a press and its release.
pub fn delete_pairs(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let reach = if shrinker.case().tape.len() <= SHORT_TAPE { 6 } else { 2 };
    for second in (1..shrinker.case().tape.len()).rev() {
        for first in second.saturating_sub(reach)..second {
            if second < shrinker.case().tape.len() {
                shrinker.attempt(|Experiment { case, .. }| {
                    case.tape.remove(second);
                    case.tape.remove(first);
                })?;
            }
        }
    }
    Ok(())
}

pub fn remove_ticks(experiment: &mut Experiment, schema: &Schema, ticks: Range<u32>) {
    experiment.case.remove_ticks(schema, ticks.clone());
    for tick in experiment.variation.iter_mut().flat_map(|variation| &mut variation.choices.ticks) {
        *tick -= (*tick).clamp(ticks.start, ticks.end) - ticks.start;
    }
}
