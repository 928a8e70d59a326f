//! Random cases that resemble play: held inputs, bursts and long idles, with edge values mixed in.

use std::ops::Range;

use fastrand::Rng;

use super::{Case, Change, Domain, Field, MAX_TAPE_ENTRIES, Scalar, Schema};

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
        if schema.slots() > 1 && rng.f64() < silenced_share {
            continue;
        }
        let field = schema.field(slot);
        let palette = palette(field, rng);
        let pace = *pick(&[1, 2, 3, 5, 8, 15, 30, 60, 150], rng);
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
            case.tape.push(Change { tick, slot, value });
            if burst_left == 0 && rng.u8(..20) == 0 {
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
fn palette(field: &Field, rng: &mut Rng) -> Vec<Scalar> {
    if field.domain == Domain::Bool || rng.u8(..3) > 0 {
        return Vec::new();
    }
    (0..rng.u8(2..=4)).map(|_| input_value(field, rng)).collect()
}

pub fn pick<'a, T>(items: &'a [T], rng: &mut Rng) -> &'a T {
    &items[rng.u32(..items.len() as u32) as usize]
}

pub fn setup_value(field: &Field, rng: &mut Rng) -> Scalar {
    if rng.u8(..4) == 0 { edge_value(&field.domain, rng) } else { any_value(&field.domain, rng) }
}

pub fn input_value(field: &Field, rng: &mut Rng) -> Scalar {
    match (&field.domain, rng.u8(..10)) {
        (Domain::Bool, _) if field.pulse => Scalar::Bool(field.default == Scalar::Bool(false)),
        (Domain::Bool | Domain::OneOf(_), _) => any_value(&field.domain, rng),
        (_, 0) if !field.pulse => field.default.clone(),
        (_, 1) => edge_value(&field.domain, rng),
        _ => any_value(&field.domain, rng),
    }
}

fn any_value(domain: &Domain, rng: &mut Rng) -> Scalar {
    match domain {
        Domain::Bool => Scalar::Bool(rng.bool()),
        Domain::Int { min, max } => {
            Scalar::Int(any_integer((*min).into(), (*max).into(), rng) as i64)
        }
        Domain::Wide { min, max } => {
            Scalar::Wide(any_integer((*min).into(), (*max).into(), rng) as u64)
        }
        Domain::Float { min, max } => {
            let share = rng.f64();
            let exact = min * (1.0 - share) + max * share;
            // Round numbers are where ties lie.
            let steps = *pick(&[0.0, 0.0, 2.0, 8.0, 100.0], rng);
            let value = if steps == 0.0 { exact } else { (exact * steps).round() / steps };
            Scalar::Float(value.clamp(*min, *max) + 0.0)
        }
        Domain::Text => {
            let letter = |rng: &mut Rng| match rng.u8(..24) {
                0 => *pick(&['é', 'ß', 'İ', '饺', '🥟', '𝒳', ' ', '-', '"', '\\', '\n'], rng),
                _ => rng.alphanumeric(),
            };
            Scalar::Text((0..rng.u8(1..=12)).map(|_| letter(rng)).collect())
        }
        Domain::Date => {
            let month = jiff::civil::date(rng.i16(1990..=2060), rng.i8(1..=12), 1);
            let day = rng.i8(1..=month.days_in_month());
            Scalar::Text(jiff::civil::date(month.year(), month.month(), day).to_string())
        }
        Domain::OneOf(values) => pick(values, rng).clone(),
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

fn edge_value(domain: &Domain, rng: &mut Rng) -> Scalar {
    match domain {
        Domain::Int { min, max } => {
            Scalar::Int(edge_integer((*min).into(), (*max).into(), rng) as i64)
        }
        Domain::Wide { min, max } => {
            Scalar::Wide(edge_integer((*min).into(), (*max).into(), rng) as u64)
        }
        Domain::Float { min, max } => {
            let edges =
                [*min, *max, 0.0, 0.5, -0.5, 1.0, -1.0, 0.1, 1e-9, min.next_up(), max.next_down()];
            Scalar::Float(pick(&edges, rng).clamp(*min, *max) + 0.0)
        }
        Domain::Text => Scalar::Text((*pick(&EDGE_TEXTS, rng)).into()),
        Domain::Date => Scalar::Text((*pick(&EDGE_DATES, rng)).into()),
        Domain::Bool | Domain::OneOf(_) => any_value(domain, rng),
    }
}

fn edge_integer(min: i128, max: i128, rng: &mut Rng) -> i128 {
    // The zero and the top end stand twice, as faults gather there.
    let edges = [min, max, max, max - 1, 0].into_iter().chain(EDGE_INTEGERS);
    *pick(&edges.filter(|edge| (min..=max).contains(edge)).collect::<Vec<_>>(), rng)
}

/// The case with up to `more` ticks of random play after it, within the game's length.
pub fn played_on(schema: &Schema, mut case: Case, more: u32, rng: &mut Rng) -> Case {
    let start = case.ticks;
    case.ticks = (start + more).min(schema.ticks).max(start);
    let ticks = start..case.ticks;
    play(schema, &mut case, ticks, rng);
    case
}
