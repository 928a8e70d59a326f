//! How a gauge has behaved, by which progress is told from noise.

use super::gauges::{Aspect, Movement};

/// No game's progress moves by this much at once, and a generator's state nearly always does.
const WILD_STEP: f64 = (1 << 22) as f64;
const FEWEST_MOVES_TO_JUDGE: u64 = 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Habits {
    rises: u64,
    falls: u64,
    wild_steps: u64,
    fractions: u64,
    /// Moves in a single tick, and those of them that were as large as the one in the tick before.
    single_steps: u64,
    steady_steps: u64,
    /// Falls to zero, and those of them with which the game ended.
    zeros: u64,
    fatal_zeros: u64,
    pub is_text: bool,
    /// The least or the greatest of a list's items, which says little that their total does not.
    pub is_extreme: bool,
    last_step: Option<(u32, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Character {
    /// A generator's state, a hash or a clock.
    Noise,
    /// It never moves within a run, as a setting does.
    Fixed,
    /// It moves now and then, nearly always one way.
    Progress,
    /// It moves now and then, both ways.
    Event,
    /// It moves in most ticks, as a position does.
    Restless,
}

impl Habits {
    pub fn note(&mut self, movement: &Movement, tick: u32, in_one_tick: bool) {
        let step = movement.to - movement.from;
        self.is_text |= movement.is_text;
        self.is_extreme = matches!(movement.aspect, Aspect::Least | Aspect::Greatest);
        self.rises += u64::from(step > 0.0);
        self.falls += u64::from(step < 0.0);
        self.wild_steps += u64::from(step.abs() > WILD_STEP);
        self.fractions += u64::from(movement.to.fract() != 0.0);
        if in_one_tick {
            let is_steady = |(at, last): (u32, f64)| {
                at + 1 == tick && (last - step).abs() <= step.abs() / 1024.0
            };
            self.single_steps += 1;
            self.steady_steps += u64::from(self.last_step.is_some_and(is_steady));
            self.last_step = Some((tick, step));
        }
    }

    pub fn note_zero(&mut self, is_over: bool) {
        self.zeros += 1;
        self.fatal_zeros += u64::from(is_over);
    }

    /// Whether the game ends whenever it runs out, as with lives or health.
    pub fn is_vital(&self) -> bool {
        self.fatal_zeros >= 3 && self.fatal_zeros == self.zeros
    }

    pub fn add(&mut self, other: &Self) {
        self.zeros += other.zeros;
        self.fatal_zeros += other.fatal_zeros;
        self.rises += other.rises;
        self.falls += other.falls;
        self.wild_steps += other.wild_steps;
        self.fractions += other.fractions;
        self.single_steps += other.single_steps;
        self.steady_steps += other.steady_steps;
        self.is_text |= other.is_text;
        self.is_extreme |= other.is_extreme;
    }

    /// `single_ticks` is how many ticks were watched one by one, over all runs.
    pub fn character(&self, single_ticks: u64) -> Character {
        let moves = self.moves();
        let is_one_way = self.rises.min(self.falls) * 20 < moves;
        let is_clock = is_one_way
            && self.single_steps * 10 > single_ticks * 9
            && self.steady_steps * 10 > self.single_steps * 6;
        let is_countdown =
            self.falls > self.rises && self.steady_steps * 10 > self.single_steps * 8;
        if moves == 0 {
            Character::Fixed
        } else if moves >= FEWEST_MOVES_TO_JUDGE && (is_clock || self.wild_steps * 2 > moves) {
            Character::Noise
        } else if is_one_way && !is_countdown && !self.is_text {
            Character::Progress
        } else if self.single_steps * 5 > single_ticks || self.fractions * 2 > moves {
            Character::Restless
        } else {
            Character::Event
        }
    }

    pub fn moves(&self) -> u64 {
        self.rises + self.falls
    }

    /// The share of its moves that go up.
    pub fn rising_share(&self) -> f64 {
        (self.rises as f64 + 0.5) / ((self.rises + self.falls) as f64 + 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn character(reading: impl Fn(u32) -> f64) -> Character {
        let mut habits = Habits::default();
        for tick in (1..=200).filter(|&tick| reading(tick) != reading(tick - 1)) {
            let movement = Movement {
                gauge: 0,
                aspect: Aspect::Total,
                from: reading(tick - 1),
                to: reading(tick),
                untidiness: 0,
                is_text: false,
            };
            habits.note(&movement, tick, true);
        }
        habits.character(200)
    }

    #[test]
    fn clocks_and_generators_are_told_from_progress() {
        assert_eq!(character(|tick| f64::from(tick) / 60.0), Character::Noise);
        assert_eq!(character(|tick| tick.wrapping_mul(0x9e37_79b1).into()), Character::Noise);
        assert_eq!(character(|tick| (100 - tick / 7).into()), Character::Progress);
        assert_eq!(character(|tick| (tick / 30 % 2).into()), Character::Event);
        assert_eq!(character(|tick| (tick % 3).into()), Character::Restless);
        assert_eq!(character(|tick| 30u32.saturating_sub(tick).into()), Character::Event);
        assert_eq!(character(|_| 7.0), Character::Fixed);
    }
}
