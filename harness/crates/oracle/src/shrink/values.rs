//! Passes that make values simpler: nearer the default, shorter, rounder, in a plainer order.

use std::collections::BTreeMap;

use super::{Halt, Shrinker};
use crate::case::{Change, Domain, Field, FieldValue, Nested};
use crate::oracle::Experiment;

/// Values are not simplified one by one on a tape longer than this, where it would not help a reader.
const LONGEST_TAPE: usize = 40;
/// How many of the simplest values are tried before a range is halved.
const SIMPLEST: i128 = 6;
/// How many parts of a nested value are tried one by one.
const MOST_PARTS: usize = 64;

type Place<'a> = &'a dyn Fn(&mut Experiment) -> Option<&mut FieldValue>;

pub fn simplify_setup(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let schema = shrinker.schema;
    for (position, field) in schema.setup.iter().enumerate() {
        simplify(shrinker, field, &|experiment| experiment.case.setup.get_mut(position))?;
    }
    Ok(())
}

pub fn simplify_inputs(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    let (schema, length) = (shrinker.schema, shrinker.case().tape.len());
    for position in (0..length).filter(|_| length <= LONGEST_TAPE) {
        let Some(slot) = shrinker.case().tape.get(position).map(|change| change.slot) else {
            break;
        };
        simplify(shrinker, schema.field(slot), &|experiment| {
            experiment
                .case
                .tape
                .get_mut(position)
                .filter(|change| change.slot == slot)
                .map(|change| &mut change.value)
        })?;
    }
    Ok(())
}

/// Changes every use of one number in nested values at once, as commands that name one unit need.
pub fn rename_numbers(shrinker: &mut Shrinker<'_>) -> Result<(), Halt> {
    fn visit(value: &mut FieldValue, number: &mut dyn FnMut(&mut i64)) {
        match value {
            FieldValue::Int(own) => number(own),
            FieldValue::List(items) => items.iter_mut().for_each(|item| visit(item, number)),
            FieldValue::Record(members) => {
                members.iter_mut().for_each(|(_, own)| visit(own, number))
            }
            _ => {}
        }
    }
    let schema = shrinker.schema;
    let is_nested = |change: &&mut Change| schema.field(change.slot).domain.nested().is_some();
    let mut uses = BTreeMap::<i64, usize>::new();
    for change in shrinker.case().tape.clone().iter_mut().take(LONGEST_TAPE).filter(is_nested) {
        visit(&mut change.value, &mut |number| *uses.entry(*number).or_default() += 1);
    }
    for (old, _) in uses.into_iter().filter(|(_, uses)| *uses > 1).take(MOST_PARTS) {
        for new in 0..old.min(3) {
            let is_kept = shrinker.attempt(|experiment| {
                for change in experiment.case.tape.iter_mut().filter(is_nested) {
                    let mut value = change.value.clone();
                    visit(&mut value, &mut |number| {
                        *number = if *number == old { new } else { *number }
                    });
                    if schema.field(change.slot).domain.read(&value.to_json()).is_ok() {
                        change.value = value;
                    }
                }
            })?;
            if is_kept {
                break;
            }
        }
    }
    Ok(())
}

fn simplify(shrinker: &mut Shrinker<'_>, field: &Field, place: Place<'_>) -> Result<(), Halt> {
    let current = |shrinker: &mut Shrinker<'_>| place(&mut shrinker.best).cloned();
    let set = |experiment: &mut Experiment, value: FieldValue| {
        place(experiment).into_iter().for_each(|slot| *slot = value.clone())
    };
    'improved: while let Some(value) = current(shrinker) {
        for candidate in simpler(field, &value) {
            if shrinker.attempt(|experiment| set(experiment, candidate))? {
                continue 'improved;
            }
        }
        break;
    }
    Ok(())
}

/// Allowed values that are simpler, simplest first.
fn simpler(field: &Field, value: &FieldValue) -> Vec<FieldValue> {
    let (mut values, to_beat) = (candidates(field, value), complexity(field, value));
    values.retain(|other| {
        (!field.domain.is_scalar() || field.domain.read(&other.to_json()).is_ok())
            && complexity(field, other) < to_beat
    });
    values
}

/// With commands dropped, another variant, commands reordered, and then one part simpler.
fn nested_candidates(nested: &Nested, value: &FieldValue) -> Vec<FieldValue> {
    let ((shape, parts), mut candidates) = (nested.split(value), Vec::new());
    let mut add = |edit: &dyn Fn(&mut Vec<FieldValue>)| {
        let mut parts = parts.clone();
        edit(&mut parts);
        candidates.push(nested.join(if nested.is_sequence() { parts.len() } else { shape }, parts));
    };
    if nested.is_sequence() {
        let spare = shape - nested.shapes().0;
        for length in std::iter::successors(Some(spare), |length| Some(length / 2))
            .take_while(|length| *length > 0)
        {
            for start in (0..=shape - length).step_by(length).take(MOST_PARTS) {
                add(&|parts| drop(parts.drain(start..start + length)));
            }
        }
        (1..shape.min(MOST_PARTS)).for_each(|later| add(&|parts| parts.swap(later - 1, later)));
    }
    for (at, (field, part)) in nested.fields(shape).iter().zip(&parts).enumerate().take(MOST_PARTS)
    {
        for other in simpler(field, part) {
            add(&|parts| parts[at] = other.clone());
        }
    }
    let plainer = (0..shape).filter(|_| !nested.is_sequence()).map(|shape| nested.resting(shape));
    plainer.chain(candidates).collect()
}

fn candidates(field: &Field, value: &FieldValue) -> Vec<FieldValue> {
    let mut candidates = vec![field.default.clone()];
    match (&field.domain, value) {
        (Domain::Move, _) => {}
        (Domain::Nested(nested), _) => candidates.extend(nested_candidates(nested, value)),
        (Domain::OneOf(values), _) => candidates.extend(values.iter().cloned()),
        (Domain::Text, FieldValue::Text(text)) => {
            let letters: Vec<char> = text.chars().collect();
            let (front, back) = letters.split_at(letters.len() / 2);
            candidates.extend([front, back].map(|half| FieldValue::Text(half.iter().collect())));
            for replacement in ["", "a"] {
                candidates.extend(text.char_indices().take(32).map(|(at, letter)| {
                    FieldValue::Text(format!(
                        "{}{replacement}{}",
                        &text[..at],
                        &text[at + letter.len_utf8()..]
                    ))
                }));
            }
        }
        (Domain::Date, FieldValue::Text(date)) => {
            let simpler = [
                format!("2000{}", &date[4..]),
                format!("{}01{}", &date[..5], &date[7..]),
                format!("{}01", &date[..8]),
            ];
            candidates.extend(simpler.map(FieldValue::Text));
        }
        (Domain::Float { min, max }, FieldValue::Float(number)) => {
            let rounded = (0..16).filter_map(|digits| format!("{number:.digits$}").parse().ok());
            candidates.extend(
                [1.0, -1.0, 0.5, *min, *max]
                    .into_iter()
                    .chain(rounded)
                    .map(|number: f64| FieldValue::Float(number + 0.0)),
            );
        }
        _ => {
            let (now, origin) = integer(value).zip(integer(&field.default)).unwrap_or_default();
            let near = (1..=SIMPLEST).flat_map(|by| [origin + by, origin - by]);
            // Half of the way to the default, a quarter of it, and so on.
            let steps = std::iter::successors(Some((now - origin) / 2), |step| Some(step / 2));
            let nearer = steps.take_while(|step| *step != 0).map(|step| now - step);
            candidates.extend(near.chain(nearer).map(|number| with_integer(value, number)));
        }
    }
    candidates
}

/// 0 for the default, and more the harder a value is to read.
pub fn complexity(field: &Field, value: &FieldValue) -> u128 {
    if *value == field.default {
        return 0;
    }
    1 + match (&field.domain, value) {
        (Domain::Move, _) => value.to_string().len() as u128,
        (Domain::Nested(nested), _) => {
            let (shape, parts) = nested.split(value);
            // An earlier part weighs more, so that the simplest command comes first.
            let parts = nested.fields(shape).into_iter().zip(&parts).rev().zip(1..);
            let weights =
                parts.map(|((field, part), weight)| weight * (1 + complexity(field, part)));
            let variant = if nested.is_sequence() { 0 } else { 16 * shape as u128 };
            variant + weights.sum::<u128>()
        }
        (Domain::OneOf(values), _) => {
            values.iter().position(|allowed| allowed == value).unwrap_or_default() as u128
        }
        (Domain::Date, FieldValue::Text(date)) => {
            date.chars().zip("2000-01-01".chars()).filter(|(a, b)| a != b).count() as u128
        }
        (_, FieldValue::Text(text)) => text
            .chars()
            .map(|letter| 2 * letter.len_utf8() as u128 + u128::from(letter != 'a'))
            .sum(),
        (_, FieldValue::Float(number)) => number.to_string().len() as u128,
        _ => match (integer(value), integer(&field.default)) {
            (Some(number), Some(origin)) => {
                2 * number.abs_diff(origin) + u128::from(number < origin)
            }
            _ => 0,
        },
    }
}

fn integer(value: &FieldValue) -> Option<i128> {
    match value {
        FieldValue::Int(number) => Some((*number).into()),
        FieldValue::Wide(number) => Some((*number).into()),
        _ => None,
    }
}

fn with_integer(like: &FieldValue, number: i128) -> FieldValue {
    if matches!(like, FieldValue::Wide(_)) {
        FieldValue::Wide(number.max(0) as u64)
    } else {
        FieldValue::Int(number as i64)
    }
}
