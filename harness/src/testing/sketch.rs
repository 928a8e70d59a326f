//! A case as plain numbers, which proptest can shrink and libFuzzer can mutate.
//!
//! Any numbers make a valid case, a small change to them is a small change to the case, and zero
//! is always the simplest choice.

use arbitrary::Unstructured;
use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::{Strategy, any};

use crate::case::{Case, Change, Schema, generate};

/// Ticks between two moves: mostly short, as in play.
const WAITS: [u32; 16] = [0, 1, 1, 1, 2, 2, 3, 4, 6, 8, 12, 16, 24, 40, 80, 200];
const MOST_PROPTEST_MOVES: usize = 200;

#[derive(Clone, Debug)]
pub struct Sketch {
    setup: Vec<u32>,
    ticks_after: u16,
    moves: Vec<Move>,
}

/// A wait, a slot and a value.
type Move = (u8, u16, u16);

impl Sketch {
    pub fn strategy(schema: &Schema) -> impl Strategy<Value = Self> + use<> {
        let setup = vec(any::<u32>(), schema.setup.len());
        let one_move = (0..WAITS.len() as u8, 0..schema.slots().max(1), any::<u16>());
        (vec(one_move, 0..=MOST_PROPTEST_MOVES), 0..600u16, setup)
            .prop_map(|(moves, ticks_after, setup)| Self { setup, ticks_after, moves })
    }

    pub fn arbitrary(schema: &Schema, bytes: &mut Unstructured<'_>) -> arbitrary::Result<Self> {
        let setup = schema.setup.iter().map(|_| bytes.arbitrary()).collect::<Result<_, _>>()?;
        let ticks_after = 4 * u16::from(bytes.arbitrary::<u8>()?);
        let mut moves = Vec::new();
        while !bytes.is_empty() {
            let slot = bytes.int_in_range(0..=schema.slots().saturating_sub(1))?;
            moves.push((bytes.arbitrary()?, slot, bytes.arbitrary::<u8>()?.into()));
        }
        Ok(Self { setup, ticks_after, moves })
    }

    pub fn case(&self, schema: &Schema) -> Case {
        let mut case = Case::idle(schema, 0);
        for ((value, field), &draw) in case.setup.iter_mut().zip(&schema.setup).zip(&self.setup) {
            if draw > 0 {
                *value = generate::setup_value(field, &mut Rng::with_seed(draw.into()));
            }
        }
        let mut tick = 0;
        for &(wait, slot, draw) in self.moves.iter().filter(|(_, slot, _)| *slot < schema.slots()) {
            tick = schema.ticks.min(tick + WAITS[usize::from(wait) % WAITS.len()]);
            let value = match draw {
                0 => schema.field(slot).default.clone(),
                _ => generate::input_value(schema.field(slot), &mut Rng::with_seed(draw.into())),
            };
            case.tape.push(Change { tick, slot, value });
        }
        case.ticks = schema.ticks.min(tick + 1 + u32::from(self.ticks_after));
        case.tidy(schema);
        case
    }
}
