//! The adapter of a GGRS game. `cargo test` fails on its stale cache, and passes with `--features fixed`.

mod game;

use game::{Controls, Game, Netcode};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, samerun_sdk::Input)]
pub struct Setup {
    seed: u32,
}

impl samerun_sdk::Sim for Game {
    type Setup = Setup;
    type Input = [Controls; 2];

    samerun_sdk::ggrs_requests!(Netcode, Self::handle_requests, frame = |game| game.world.frame);

    fn init(setup: Setup) -> Self {
        Self::new(setup.seed)
    }

    fn state(&self) -> impl Serialize {
        &self.world
    }

    fn checksum(&self) -> u128 {
        self.world.checksum()
    }
}

samerun_sdk::export!("tag" => Game);

#[test]
fn it_plays_alike_through_rollbacks() {
    samerun_sdk::synctest::<Game>();
}
