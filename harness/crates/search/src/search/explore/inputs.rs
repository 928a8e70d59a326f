//! The short runs that are played from a cell, and which kinds of them pay in this game.

use fastrand::Rng;

use super::trail::Spot;
use crate::case::generate::{self, pick};
use crate::case::{Case, Change, Domain, Schema};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// As a fresh case is played.
    Mixed,
    /// One input is set, and held or repeated.
    Steady,
    /// A few inputs in a row, each repeated a few times.
    Taps,
    /// What led to the cell, again and a little changed.
    Again,
}

/// A kind of run, its length, and the ticks between the states that are read.
const ARMS: [(Kind, u32, u32); 14] = [
    (Kind::Taps, 1, 1),
    (Kind::Taps, 3, 1),
    (Kind::Taps, 9, 1),
    (Kind::Taps, 9, 9),
    (Kind::Taps, 30, 1),
    (Kind::Steady, 4, 4),
    (Kind::Steady, 16, 4),
    (Kind::Steady, 60, 6),
    (Kind::Mixed, 8, 1),
    (Kind::Mixed, 24, 2),
    (Kind::Mixed, 80, 8),
    (Kind::Mixed, 300, 20),
    (Kind::Again, 12, 1),
    (Kind::Again, 60, 4),
];

/// What each arm has gained, and what it has cost.
#[derive(Clone, Debug, Default)]
pub struct Style([(f64, f64); ARMS.len()]);

pub struct Play {
    pub arm: usize,
    /// Counted from its own start, at which every input rests.
    pub case: Case,
    pub stride: u32,
}

impl Style {
    pub fn credit(&mut self, arm: usize, gain: f64, nanoseconds: f64) {
        self.0[arm].0 += gain;
        self.0[arm].1 += nanoseconds;
    }

    /// Forgets a share of what it knows.
    pub fn fade(&mut self, kept: f64) {
        self.0.iter_mut().for_each(|arm| *arm = (arm.0 * kept, arm.1 * kept));
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().enumerate().for_each(|(arm, (gain, cost))| self.credit(arm, *gain, *cost));
    }

    /// How likely each arm is to be drawn, so that its share of the time follows what it gains in it.
    pub fn odds(&self, cost_of: impl Fn(u32, u32) -> f64) -> [f64; ARMS.len()] {
        let (gain, cost) =
            self.0.iter().fold((1.0, 1e5), |sum, arm| (sum.0 + arm.0, sum.1 + arm.1));
        std::array::from_fn(|arm| {
            let rate = (self.0[arm].0 + 2.0) / (self.0[arm].1 + 2.0 * cost / gain) * cost / gain;
            let (_, ticks, stride) = ARMS[arm];
            (0.15 + rate * rate) / cost_of(ticks, ticks / stride)
        })
    }
}

pub fn weighted(weights: impl Iterator<Item = f64> + Clone, rng: &mut Rng) -> Option<usize> {
    let mut left = rng.f64() * weights.clone().sum::<f64>();
    weights.into_iter().position(|weight| {
        left -= weight;
        left < 0.0
    })
}

/// Play of the given slots from a spot, which must be before the game's last tick.
pub fn play(schema: &Schema, slots: &[u16], from: &Spot, odds: &[f64], rng: &mut Rng) -> Play {
    let arm = weighted(odds.iter().copied(), rng).unwrap_or_default();
    let (kind, longest, stride) = ARMS[arm];
    let ticks = rng.u32(longest.div_ceil(2)..=longest).min(schema.ticks - from.tick);
    let mut case = Case { setup: Vec::new(), ticks, tape: Vec::new() };
    let (before, led_for) = (&from.trail.play, from.tick - from.trail.start());
    let led = &before.tape[..before.changes_before(led_for)];
    if rng.u8(..3) > 0 {
        let held = led.iter().filter(|change| !schema.field(change.slot).pulse);
        case.tape.extend(held.map(|change| Change { tick: 0, ..change.clone() }));
    }
    let any = |tick, rng: &mut Rng| {
        let weight =
            |slot: &u16| if schema.field(*slot).domain == Domain::Bool { 1.0 } else { 3.0 };
        let slot = slots[weighted(slots.iter().map(weight), rng).unwrap_or_default()];
        Change { tick, slot, value: generate::input_value(schema.field(slot), rng) }
    };
    match kind {
        _ if slots.is_empty() => {}
        Kind::Again if !led.is_empty() => {
            let period = if rng.bool() { led_for } else { rng.u32(1..=led_for) };
            for start in (0..ticks).step_by(period as usize) {
                let repeated = led.iter().filter(|change| change.tick + period >= led_for);
                case.tape.extend(repeated.map(|change| Change {
                    tick: start + change.tick + period - led_for,
                    ..change.clone()
                }));
            }
            for _ in 0..rng.u8(..3).min(case.tape.len().min(2) as u8) {
                let at = rng.u32(..case.tape.len() as u32) as usize;
                let change = &mut case.tape[at];
                change.value = generate::mutated(schema.field(change.slot), &change.value, rng);
            }
        }
        Kind::Mixed | Kind::Again => generate::play(schema, &mut case, 0..ticks, rng),
        Kind::Steady => {
            for _ in 0..rng.u32(1..=slots.len().min(4) as u32) {
                let change = any(0, rng);
                let period =
                    if schema.field(change.slot).pulse { rng.u32(1..=ticks) } else { ticks };
                case.tape.extend(
                    (0..ticks)
                        .step_by(period as usize)
                        .map(|tick| Change { tick, ..change.clone() }),
                );
            }
        }
        Kind::Taps => {
            let (mut tick, repeats) = (0, *pick(&[&[1][..], &[1, 1, 2, 3, 4, 5]], rng));
            while tick < ticks {
                let change = any(tick, rng);
                for _ in 0..*pick(repeats, rng) {
                    case.tape.push(Change { tick, ..change.clone() });
                    tick += 1;
                }
            }
        }
    }
    if kind == Kind::Taps {
        generate::pick_moves(schema, &mut case, 0..ticks, rng);
    }
    case.tape.retain(|change| slots.contains(&change.slot));
    case.tidy(schema);
    Play { arm, case, stride }
}
