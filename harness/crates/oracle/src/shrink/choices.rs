//! The pass that simplifies a condition's own choices.

use super::{Halt, Shrinker};
use crate::oracle::{Choices, Experiment};

/// How much there is to the choices: first how many, then how late.
pub fn weight(choices: &Choices) -> u64 {
    let other =
        choices.other.as_ref().map_or(0, |case| 1 + case.tape.len() as u64 + u64::from(case.ticks));
    let count = (choices.ticks.len() + choices.options.len()) as u64 + other;
    (count << 32) + choices.ticks.iter().copied().map(u64::from).sum::<u64>()
}

pub fn simplify(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let Some(start) = current(shrinker).cloned() else { return Ok(()) };
    let end = shrinker.case().ticks;
    attempt(shrinker, |choices| choices.ticks.retain(|&tick| tick < end))?;
    for &kept in start.ticks.iter().rev().filter(|&&tick| tick < end) {
        if attempt(shrinker, |choices| choices.ticks = vec![kept])? {
            break;
        }
    }
    for dropped in current(shrinker).map(|choices| choices.ticks.clone()).unwrap_or_default() {
        attempt(shrinker, |choices| choices.ticks.retain(|&tick| tick != dropped))?;
    }
    if let Some(&[only]) = current(shrinker).map(|choices| choices.ticks.as_slice()) {
        shrinker.lower(0, only.into(), |experiment, tick| {
            edit(experiment, |choices| choices.ticks = vec![tick as u32])
        })?;
    }
    for dropped in &start.options {
        attempt(shrinker, |choices| choices.options.retain(|option| option != dropped))?;
    }
    simplify_other_case(shrinker)
}

fn simplify_other_case(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let other =
        |shrinker: &Shrinker<'_>| current(shrinker).and_then(|choices| choices.other.clone());
    let Some(case) = other(shrinker) else { return Ok(()) };
    shrinker.lower(0, case.ticks.into(), |experiment, ticks| {
        edit(experiment, |choices| {
            choices.other = choices.other.as_ref().map(|other| other.cut(ticks as u32))
        });
    })?;
    let mut length = other(shrinker).map_or(0, |case| case.tape.len());
    while length > 0 {
        let changes = other(shrinker).map_or(0, |case| case.tape.len());
        for start in (0..changes).step_by(length).rev() {
            attempt(shrinker, |choices| {
                choices.other.iter_mut().for_each(|case| {
                    drop(case.tape.drain(start..(start + length).min(case.tape.len())))
                });
            })?;
        }
        length /= 2;
    }
    let schema = shrinker.schema;
    if let Some(wait) = other(shrinker).and_then(|case| case.tape.first().map(|change| change.tick))
    {
        attempt(shrinker, |choices| {
            choices.other.iter_mut().for_each(|case| case.remove_ticks(schema, 0..wait))
        })?;
    }
    Ok(())
}

fn current<'s>(shrinker: &'s Shrinker<'_>) -> Option<&'s Choices> {
    shrinker.best.variation.as_ref().map(|variation| &variation.choices)
}

fn edit(experiment: &mut Experiment, change: impl FnOnce(&mut Choices)) {
    if let Some(variation) = &mut experiment.variation {
        change(&mut variation.choices);
    }
}

fn attempt(shrinker: &mut Shrinker<'_>, change: impl FnOnce(&mut Choices)) -> Result<bool, Halt> {
    shrinker.attempt(|experiment| edit(experiment, change))
}
