//! What to play next from a base: fresh input, or input that got somewhere before, changed by field.

use fastrand::Rng;

use super::trail::Spot;
use crate::case::generate::{self, pick};
use crate::case::{Case, Change, FieldValue, Schema};

pub struct Moves<'a> {
    pub schema: &'a Schema,
    /// Places that other runs reached, whose last play may be borrowed.
    pub donors: &'a [Spot],
}

impl Moves<'_> {
    /// Play of `ticks` ticks. `held` is the input that led to the base, and `recent` the play that did.
    pub fn next(
        &self,
        ticks: u32,
        held: &[FieldValue],
        recent: Option<&Spot>,
        rng: &mut Rng,
    ) -> Case {
        let schema = self.schema;
        let mut play = Case { setup: Vec::new(), ticks, tape: Vec::new() };
        if rng.bool() {
            let kept = (0..).zip(held).filter(|(slot, _)| !schema.field(*slot).pulse);
            play.tape.extend(kept.map(|(slot, value)| Change {
                tick: 0,
                slot,
                value: value.clone(),
            }));
        }
        generate::play(schema, &mut play, 0..ticks, rng);
        let donor = match rng.u8(..8) {
            0 | 1 => recent,
            2 if !self.donors.is_empty() => Some(pick(self.donors, rng)),
            _ => None,
        };
        if let Some(donor) = donor {
            self.splice(&mut play, donor, rng);
            self.mutate(&mut play, rng);
            play.tidy(schema);
        }
        play
    }

    /// Replaces some fields' input by the donor's, repeated until the play ends.
    fn splice(&self, play: &mut Case, donor: &Spot, rng: &mut Rng) {
        let lent = &donor.trail.play;
        // Either what led to the donor's spot, which may work again, or all of its play.
        let period = if rng.bool() { donor.tick - donor.trail.start() } else { lent.ticks }.max(1);
        let takes_all = rng.bool();
        let is_taken: Vec<bool> =
            (0..self.schema.slots()).map(|_| takes_all || rng.bool()).collect();
        play.tape.retain(|change| !is_taken[usize::from(change.slot)]);
        for start in (0..play.ticks).step_by(period as usize) {
            let changes =
                lent.tape.iter().take_while(|change| change.tick < period.min(play.ticks - start));
            play.tape.extend(
                changes
                    .filter(|change| is_taken[usize::from(change.slot)])
                    .map(|change| Change { tick: start + change.tick, ..change.clone() }),
            );
        }
    }

    fn mutate(&self, play: &mut Case, rng: &mut Rng) {
        for _ in 0..rng.u8(..4) {
            if play.tape.is_empty() {
                return;
            }
            let position = rng.usize(..play.tape.len());
            let change = &mut play.tape[position];
            match rng.u8(..3) {
                0 => {
                    change.value =
                        generate::mutated(self.schema.field(change.slot), &change.value, rng)
                }
                1 => change.tick = change.tick.saturating_add_signed(rng.i32(-4..=4)),
                _ => drop(play.tape.remove(position)),
            }
        }
    }
}
