//! The short runs with which a climber feels its way: a few inputs, and then one that has moved its
//! gauge before.

use fastrand::Rng;

use crate::case::generate::{self, pick};
use crate::case::{Case, Change, Domain, Schema};

const FEWEST_TRIGGERS: usize = 4;
const MOST_TRIGGERS: usize = 128;

pub struct Nudger {
    /// The slots that it plays, so that a shortcut such as a hint is often left alone. One with
    /// many values stands here several times.
    slots: Vec<u16>,
    /// Changes after which the gauge moved.
    triggers: Vec<Change>,
}

impl Nudger {
    pub fn new(schema: &Schema, rng: &mut Rng) -> Self {
        let weight = |slot| if schema.field(slot).domain == Domain::Bool { 1 } else { 6 };
        let mut slots: Vec<u16> =
            (0..schema.slots()).flat_map(|slot| std::iter::repeat_n(slot, weight(slot))).collect();
        let (surely, share) = (rng.choice(&slots).copied(), *pick(&[0.0, 0.0, 0.5, 1.0], rng));
        let is_played: Vec<bool> = (0..schema.slots()).map(|_| rng.f64() < share).collect();
        slots.retain(|&slot| Some(slot) == surely || is_played[usize::from(slot)]);
        Self { slots, triggers: Vec::new() }
    }

    pub fn owns(&self, change: &Change) -> bool {
        self.slots.binary_search(&change.slot).is_ok()
    }

    pub fn knows_triggers(&self) -> bool {
        self.triggers.len() >= FEWEST_TRIGGERS
    }

    /// Takes the changes of the tick that moved the gauge for triggers.
    pub fn learn(&mut self, play: &Case, tick: u32) {
        for change in &play.tape[play.changes_before(tick)..play.changes_before(tick + 1)] {
            if self.owns(change) && self.triggers.len() < MOST_TRIGGERS {
                self.triggers.push(change.clone());
            }
        }
    }

    /// One change a tick. If it `prepares`, some inputs are each repeated before the trigger, as in
    /// turning and moving a piece before it is dropped.
    pub fn nudge(&self, schema: &Schema, prepares: bool, rng: &mut Rng) -> Case {
        let any = |slot, rng: &mut Rng| Change {
            tick: 0,
            slot,
            value: generate::input_value(schema.field(slot), rng),
        };
        let own = |rng: &mut Rng| any(*pick(&self.slots, rng), rng);
        let trigger = |rng: &mut Rng| match rng.choice(&self.triggers) {
            Some(trigger) if rng.u8(..8) < if prepares { 7 } else { 4 } => trigger.clone(),
            _ => own(rng),
        };
        let (mut tape, last) = (Vec::new(), trigger(rng));
        if rng.u8(..10) == 0 {
            // What has been reached may need one of the other inputs to count, as a submit button.
            tape.push(any(rng.u16(..schema.slots()), rng));
        } else if prepares {
            for _ in 0..*pick(&[1, 2, 2, 2, 3], rng) {
                let is_idle = |change: &Change| {
                    let field = schema.field(change.slot);
                    (change.slot, &change.value) == (last.slot, &last.value)
                        || field.pulse && change.value == field.default
                };
                let mut changes = std::iter::repeat_with(|| own(rng)).take(4);
                let change = changes.find(|change| !is_idle(change));
                let times = *pick(&[1, 1, 1, 2, 2, 3, 3, 5], rng);
                tape.extend(change.into_iter().flat_map(|change| vec![change; times]));
            }
            tape.push(last);
        } else {
            tape.extend((rng.u8(..3) == 0).then(|| trigger(rng)));
            tape.push(last);
        }
        tape.iter_mut().zip(0..).for_each(|(change, tick)| change.tick = tick);
        Case { setup: Vec::new(), ticks: tape.len() as u32, tape }
    }
}
