//! A generated case with one condition, and the simpler trials that it may shrink to.

use std::ops::Range;

use super::declaration::Value;
use super::values::{drawn, is_pulse, resting, shortened};
use crate::Random;

/// The most ticks of wrong input before a rollback.
const DEEPEST: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Repeat,
    Leak,
    Restore,
    Rollback,
}

/// What a game declares.
pub struct Schema {
    pub setup: Value,
    /// One player's.
    pub input: Value,
    /// `Some` makes the input a list.
    pub players: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub struct Tick {
    /// One for each player.
    pub inputs: Vec<Value>,
    /// Whether the game is saved before it.
    pub is_saved: bool,
}

#[derive(Clone, PartialEq)]
pub struct Case {
    pub setup: Value,
    pub ticks: Vec<Tick>,
}

#[derive(Clone, PartialEq)]
pub struct Trial {
    pub condition: Condition,
    pub case: Case,
    /// The run before the case, or the wrong play after each save.
    pub aside: Case,
}

impl Schema {
    fn resting_inputs(&self) -> Vec<Value> {
        vec![resting(&self.input); self.players.unwrap_or(1)]
    }

    /// Each field of each player changes at a pace of its own.
    pub fn case(&self, ticks: u32, random: &mut Random) -> Case {
        let (fields, mut inputs) = (self.input.get("record").members(), self.resting_inputs());
        let paces: Vec<u32> =
            (0..inputs.len() * fields.len()).map(|_| 1 << random.below(6)).collect();
        let saving_pace = 1 << random.below(6);
        let tick = |_| {
            let slots =
                inputs.iter_mut().flat_map(members_mut).zip(fields.iter().cycle()).zip(&paces);
            for (((_, value), (_, field)), pace) in slots {
                if random.below(*pace) == 0 {
                    *value = drawn(field, random);
                } else if is_pulse(field) {
                    *value = resting(field);
                }
            }
            Tick { inputs: inputs.clone(), is_saved: random.below(saving_pace) == 0 }
        };
        Case { ticks: (0..ticks).map(tick).collect(), setup: drawn(&self.setup, random) }
    }

    pub fn trial(&self, condition: Condition, case: &Case, random: &mut Random) -> Trial {
        let aside = match condition {
            Condition::Leak if random.below(2) == 0 => case.clone(),
            Condition::Leak => self.case(case.ticks.len() as u32, random),
            Condition::Rollback => self.case(1 + random.below(DEEPEST), random),
            Condition::Repeat | Condition::Restore => self.case(0, random),
        };
        Trial { condition, case: case.clone(), aside }
    }

    /// The simplest trial that is found to fail. `fails` gives how many of a failing case's ticks are needed.
    pub fn shrink(&self, mut best: Trial, mut fails: impl FnMut(&Trial) -> Option<usize>) -> Trial {
        const MOST_TESTS: usize = 5000;
        let mut tests = 0;
        let mut attempt = |best: &mut Trial, is_aside: bool, edit: &dyn Fn(&mut Case)| {
            let mut simpler = best.clone();
            edit(if is_aside { &mut simpler.aside } else { &mut simpler.case });
            if simpler != *best && tests < MOST_TESTS {
                tests += 1;
                if let Some(needed) = fails(&simpler) {
                    simpler.case.ticks.truncate(needed);
                    *best = simpler;
                }
            }
        };
        let (setup, inputs) = (resting(&self.setup), self.resting_inputs());
        loop {
            let before = best.clone();
            for is_aside in [false, true] {
                let length = if is_aside { &best.aside } else { &best.case }.ticks.len();
                for size in (0..=length.max(1).ilog2()).rev().map(|power| 1 << power) {
                    for start in (0..length).step_by(size).rev() {
                        let part = |case: &Case| {
                            start.min(case.ticks.len())..(start + size).min(case.ticks.len())
                        };
                        let each = |edit: &dyn Fn(&mut Tick), case: &mut Case| {
                            let part = part(case);
                            case.ticks[part].iter_mut().for_each(edit);
                        };
                        attempt(&mut best, is_aside, &|case| cut(case, part(case)));
                        attempt(&mut best, is_aside, &|case| {
                            each(&|tick| tick.is_saved = false, case)
                        });
                        for (player, resting) in inputs.iter().enumerate() {
                            for field in 0..resting.members().len() {
                                attempt(&mut best, is_aside, &|case| {
                                    each(
                                        &|tick| rest(&mut tick.inputs[player], resting, field),
                                        case,
                                    )
                                });
                            }
                        }
                    }
                }
                for (tick, player) in
                    (0..length).flat_map(|tick| (0..inputs.len()).map(move |player| (tick, player)))
                {
                    let own = if is_aside { &best.aside } else { &best.case }.ticks.get(tick);
                    let simpler = own.map(|own| shortened(&self.input, &own.inputs[player]));
                    // The first that is kept outdates the others; the next round goes on from it.
                    let unchanged = best.clone();
                    for input in simpler.into_iter().flatten() {
                        if best == unchanged {
                            attempt(&mut best, is_aside, &|case| {
                                case.ticks[tick].inputs[player] = input.clone()
                            });
                        }
                    }
                }
                for field in 0..setup.members().len() {
                    attempt(&mut best, is_aside, &|case| rest(&mut case.setup, &setup, field));
                }
            }
            if best == before {
                return best;
            }
        }
    }
}

/// A save among the ticks that go moves to the tick after them.
fn cut(case: &mut Case, part: Range<usize>) {
    let start = part.start;
    let was_saved = case.ticks.drain(part).any(|tick| tick.is_saved);
    if let Some(next) = case.ticks.get_mut(start) {
        next.is_saved |= was_saved;
    }
}

fn members_mut(value: &mut Value) -> &mut [(String, Value)] {
    if let Value::Record(members) = value { members } else { &mut [] }
}

fn rest(record: &mut Value, resting: &Value, field: usize) {
    members_mut(record)[field].clone_from(&resting.members()[field]);
}
