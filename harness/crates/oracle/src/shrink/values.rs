//! Passes that make values simpler: nearer the default, shorter, rounder.

use super::{Halt, Shrinker};
use crate::case::{Domain, Field, Scalar};
use crate::oracle::Experiment;

/// Values are not simplified one by one on a tape longer than this, where it would not help a reader.
const LONGEST_TAPE: usize = 40;
/// How many of the simplest values are tried before a range is halved.
const SIMPLEST: u128 = 6;

type Place<'a> = &'a dyn Fn(&mut Experiment) -> Option<&mut Scalar>;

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

fn simplify(shrinker: &mut Shrinker<'_>, field: &Field, place: Place<'_>) -> Result<(), Halt> {
    let current = |shrinker: &mut Shrinker<'_>| place(&mut shrinker.best).cloned();
    let set = |experiment: &mut Experiment, value: Scalar| {
        place(experiment).into_iter().for_each(|slot| *slot = value.clone())
    };
    'improved: while let Some(value) = current(shrinker) {
        let is_simpler = |other: &Scalar| {
            field.domain.read(&other.to_json()).is_ok()
                && complexity(field, other) < complexity(field, &value)
        };
        for candidate in candidates(field, &value).into_iter().filter(is_simpler) {
            if shrinker.attempt(|experiment| set(experiment, candidate))? {
                continue 'improved;
            }
        }
        if let (Some(now), Some(origin)) = (integer(&value), integer(&field.default)) {
            let at = |distance: u128| {
                with_integer(&value, origin + (now - origin).signum() * distance as i128)
            };
            if !matches!(field.domain, Domain::OneOf(_)) {
                shrinker.lower(1, now.abs_diff(origin), |experiment, distance| {
                    set(experiment, at(distance))
                })?;
            }
        }
        break;
    }
    Ok(())
}

/// Values that may be simpler, simplest first.
fn candidates(field: &Field, value: &Scalar) -> Vec<Scalar> {
    let mut candidates = vec![field.default.clone()];
    match (&field.domain, value) {
        (Domain::OneOf(values), _) => candidates.extend(values.iter().cloned()),
        (Domain::Text, Scalar::Text(text)) => {
            let letters: Vec<char> = text.chars().collect();
            let (front, back) = letters.split_at(letters.len() / 2);
            candidates.extend([front, back].map(|half| Scalar::Text(half.iter().collect())));
            for replacement in ["", "a"] {
                candidates.extend(text.char_indices().take(32).map(|(at, letter)| {
                    Scalar::Text(format!(
                        "{}{replacement}{}",
                        &text[..at],
                        &text[at + letter.len_utf8()..]
                    ))
                }));
            }
        }
        (Domain::Date, Scalar::Text(date)) => {
            let simpler = [
                format!("2000{}", &date[4..]),
                format!("{}01{}", &date[..5], &date[7..]),
                format!("{}01", &date[..8]),
            ];
            candidates.extend(simpler.map(Scalar::Text));
        }
        (Domain::Float { min, max }, Scalar::Float(number)) => {
            let rounded = (0..16).filter_map(|digits| format!("{number:.digits$}").parse().ok());
            candidates.extend(
                [1.0, -1.0, 0.5, *min, *max]
                    .into_iter()
                    .chain(rounded)
                    .map(|number: f64| Scalar::Float(number + 0.0)),
            );
        }
        _ => {
            let origin = integer(&field.default).into_iter();
            let near = origin.flat_map(|origin| {
                (1..=SIMPLEST as i128).flat_map(move |by| [origin + by, origin - by])
            });
            candidates.extend(near.map(|number| with_integer(value, number)));
        }
    }
    candidates
}

/// 0 for the default, and more the harder a value is to read.
pub fn complexity(field: &Field, value: &Scalar) -> u128 {
    if *value == field.default {
        return 0;
    }
    1 + match (&field.domain, value) {
        (Domain::OneOf(values), _) => {
            values.iter().position(|allowed| allowed == value).unwrap_or_default() as u128
        }
        (Domain::Date, Scalar::Text(date)) => {
            date.chars().zip("2000-01-01".chars()).filter(|(a, b)| a != b).count() as u128
        }
        (_, Scalar::Text(text)) => text
            .chars()
            .map(|letter| 2 * letter.len_utf8() as u128 + u128::from(letter != 'a'))
            .sum(),
        (_, Scalar::Float(number)) => number.to_string().len() as u128,
        _ => match (integer(value), integer(&field.default)) {
            (Some(number), Some(origin)) => {
                2 * number.abs_diff(origin) + u128::from(number < origin)
            }
            _ => 0,
        },
    }
}

fn integer(value: &Scalar) -> Option<i128> {
    match value {
        Scalar::Int(number) => Some((*number).into()),
        Scalar::Wide(number) => Some((*number).into()),
        _ => None,
    }
}

fn with_integer(like: &Scalar, number: i128) -> Scalar {
    if matches!(like, Scalar::Wide(_)) {
        Scalar::Wide(number.max(0) as u64)
    } else {
        Scalar::Int(number as i64)
    }
}
