//! Random values of one field.

use fastrand::Rng;

use super::pick;
use crate::case::{Domain, Field, FieldValue, Nested, Open};

const EDGE_INTEGERS: [i128; 14] = [
    0,
    1,
    -1,
    255,
    256,
    65_535,
    65_536,
    (1 << 31) - 1,
    1 << 31,
    -(1 << 31),
    (1 << 32) - 1,
    1 << 32,
    (1 << 53) + 1,
    1 << 63,
];
const EDGE_TEXTS: [&str; 10] = ["", "a", "0", " ", "café", "e\u{301}", "饺子", "🥟", "a🥟b", "İıß"];
const EDGE_DATES: [&str; 12] = [
    "2000-02-29",
    "2024-02-29",
    "2028-02-29",
    "2100-02-28",
    "2100-03-01",
    "1970-01-01",
    "1999-12-31",
    "2026-12-31",
    "2027-01-01",
    "2026-03-08",
    "2026-11-01",
    "2038-01-19",
];

pub fn setup_value(field: &Field, rng: &mut Rng) -> FieldValue {
    if rng.u8(..4) == 0 { edge_value(&field.domain, rng) } else { any_value(&field.domain, rng) }
}

pub fn input_value(field: &Field, rng: &mut Rng) -> FieldValue {
    match (&field.domain, rng.u8(..10)) {
        (Domain::Bool, _) if field.pulse => {
            FieldValue::Bool(field.default == FieldValue::Bool(false))
        }
        (Domain::Bool | Domain::OneOf(_), _) => any_value(&field.domain, rng),
        (Domain::Nested(_), 0..=2) if !field.pulse => field.default.clone(),
        (_, 0) if !field.pulse => field.default.clone(),
        (_, 1) => edge_value(&field.domain, rng),
        _ => any_value(&field.domain, rng),
    }
}

fn any_value(domain: &Domain, rng: &mut Rng) -> FieldValue {
    match domain {
        Domain::Bool => FieldValue::Bool(rng.bool()),
        Domain::Int { min, max } => {
            FieldValue::Int(any_integer((*min).into(), (*max).into(), rng) as i64)
        }
        Domain::Wide { min, max } => {
            FieldValue::Wide(any_integer((*min).into(), (*max).into(), rng) as u64)
        }
        Domain::Float { min, max } => {
            let share = rng.f64();
            let exact = min * (1.0 - share) + max * share;
            // Round numbers are where ties lie.
            let steps = *pick(&[0.0, 0.0, 2.0, 8.0, 100.0], rng);
            let value = if steps == 0.0 { exact } else { (exact * steps).round() / steps };
            FieldValue::Float(value.clamp(*min, *max) + 0.0)
        }
        Domain::Text => {
            let letter = |rng: &mut Rng| match rng.u8(..24) {
                0 => *pick(&['é', 'ß', 'İ', '饺', '🥟', '𝒳', ' ', '-', '"', '\\', '\n'], rng),
                _ => rng.alphanumeric(),
            };
            FieldValue::Text((0..rng.u8(1..=12)).map(|_| letter(rng)).collect())
        }
        Domain::Date => {
            let month = jiff::civil::date(rng.i16(1990..=2060), rng.i8(1..=12), 1);
            let day = rng.i8(1..=month.days_in_month());
            FieldValue::Text(jiff::civil::date(month.year(), month.month(), day).to_string())
        }
        Domain::OneOf(values) => pick(values, rng).clone(),
        Domain::Nested(nested) => nested_value(nested, &mut Vec::new(), rng),
        Domain::Move => FieldValue::Open(Open::Pick(rng.u16(..))),
    }
}

/// Wide ranges are often drawn by magnitude, or small values would never come up.
fn any_integer(min: i128, max: i128, rng: &mut Rng) -> i128 {
    if max - min < 1024 || rng.u8(..4) > 0 {
        return rng.i128(min..=max);
    }
    let (origin, reach) = (0.clamp(min, max), 1i128 << rng.u32(1..=(max - min).ilog2()));
    rng.i128((origin - reach).max(min)..=(origin + reach).min(max))
}

fn edge_value(domain: &Domain, rng: &mut Rng) -> FieldValue {
    match domain {
        Domain::Int { min, max } => {
            FieldValue::Int(edge_integer((*min).into(), (*max).into(), rng) as i64)
        }
        Domain::Wide { min, max } => {
            FieldValue::Wide(edge_integer((*min).into(), (*max).into(), rng) as u64)
        }
        Domain::Float { min, max } => {
            let edges =
                [*min, *max, 0.0, 0.5, -0.5, 1.0, -1.0, 0.1, 1e-9, min.next_up(), max.next_down()];
            FieldValue::Float(pick(&edges, rng).clamp(*min, *max) + 0.0)
        }
        Domain::Text => FieldValue::Text((*pick(&EDGE_TEXTS, rng)).into()),
        Domain::Date => FieldValue::Text((*pick(&EDGE_DATES, rng)).into()),
        Domain::Move => FieldValue::Open(Open::Pick(*pick(&[0, u16::MAX], rng))),
        Domain::Bool | Domain::OneOf(_) | Domain::Nested(_) => any_value(domain, rng),
    }
}

fn edge_integer(min: i128, max: i128, rng: &mut Rng) -> i128 {
    // The zero and the top end stand twice, as faults gather there.
    let edges = [min, max, max, max - 1, 0].into_iter().chain(EDGE_INTEGERS);
    *pick(&edges.filter(|edge| (min..=max).contains(edge)).collect::<Vec<_>>(), rng)
}

/// `earlier` has the scalars so far. They are often used again, as commands name one unit twice.
fn nested_value(nested: &Nested, earlier: &mut Vec<FieldValue>, rng: &mut Rng) -> FieldValue {
    let (least, most) = nested.shapes();
    let shape = match nested {
        Nested::List { .. } | Nested::Bytes { .. } => {
            let longest = *pick(&[1, 2, 2, 3, 4, 8, most], rng);
            if rng.u8(..24) == 0 { most } else { up_to(longest.clamp(least, most), least, rng) }
        }
        Nested::Optional(_) => usize::from(rng.u8(..4) > 0),
        _ => rng.u32(least as u32..=most as u32) as usize,
    };
    let part = |field: &Field| match &field.domain {
        Domain::Nested(inner) => nested_value(inner, earlier, rng),
        domain => {
            let again = (!earlier.is_empty() && rng.u8(..4) == 0).then(|| pick(earlier, rng));
            let again = again.and_then(|value| domain.read(&value.to_json()).ok());
            let value = again.unwrap_or_else(|| match rng.u8(..10) {
                0 => edge_value(domain, rng),
                _ => any_value(domain, rng),
            });
            earlier.push(value.clone());
            value
        }
    };
    nested.join(shape, nested.fields(shape).into_iter().map(part).collect())
}

/// A length that is not 0, unless it has to be.
fn up_to(longest: usize, least: usize, rng: &mut Rng) -> usize {
    rng.u32(least.max(1).min(longest) as u32..=longest as u32) as usize
}

/// Another value. A nested one mostly has one part changed, added, dropped or moved.
pub fn mutated(field: &Field, value: &FieldValue, rng: &mut Rng) -> FieldValue {
    let Some(nested) = field.domain.nested().filter(|_| rng.u8(..5) > 0) else {
        return input_value(field, rng);
    };
    let ((shape, mut parts), (least, most)) = (nested.split(value), nested.shapes());
    if parts.is_empty() {
        return input_value(field, rng);
    }
    let [at, other] = [(); 2].map(|()| rng.u32(..parts.len() as u32) as usize);
    let part = nested.fields(shape)[at];
    match rng.u8(..4) {
        0 if nested.is_sequence() && shape < most => parts.insert(at, input_value(part, rng)),
        1 if nested.is_sequence() && shape > least => drop(parts.remove(at)),
        2 if nested.is_sequence() && at != other => parts.swap(at, other),
        _ => parts[at] = mutated(part, &parts[at], rng),
    }
    nested.join(if nested.is_sequence() { parts.len() } else { shape }, parts)
}
