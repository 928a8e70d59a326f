//! Each chest that the player opens holds one of six prizes, drawn from a seeded generator.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

const PRIZES: [u32; 6] = [1, 2, 5, 10, 50, 100];

#[derive(Deserialize)]
pub struct Setup {
    seed: u64,
}

#[derive(Deserialize)]
pub struct Input {
    open: bool,
}

#[derive(Serialize)]
pub struct Chests {
    #[serde(skip)]
    random: Pcg32,
    gold: u32,
}

impl samerun_sdk::Sim for Chests {
    type Setup = Setup;
    type Input = Input;

    fn init(setup: Setup) -> Self {
        Self { random: Pcg32::seed_from_u64(setup.seed), gold: 0 }
    }

    fn step(&mut self, input: &Input) {
        if input.open {
            // A `usize` range draws 64 bits natively, and 32 in wasm.
            #[cfg(not(feature = "u32-range"))]
            let prize = self.random.gen_range(0..PRIZES.len());
            #[cfg(feature = "u32-range")]
            let prize = self.random.gen_range(0..PRIZES.len() as u32) as usize;
            self.gold += PRIZES[prize];
        }
    }

    fn state(&self) -> impl Serialize {
        self
    }
}

samerun_sdk::export!("chests" => Chests);
