//! Two players race for coins. The game is written against GGRS's requests, and knows nothing of samerun's hooks.

use ggrs::{Config, GgrsRequest, InputStatus, PredictRepeatLast};
use serde::{Deserialize, Serialize};

const SIZE: i32 = 9;
const COINS: usize = 6;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, samerun_sdk::Input)]
pub struct Controls {
    #[input(min = -1, max = 1)]
    pub dx: i8,
    #[input(min = -1, max = 1)]
    pub dy: i8,
}

pub struct Netcode;

impl Config for Netcode {
    type Input = Controls;
    type InputPredictor = PredictRepeatLast;
    type State = World;
    type Address = std::net::SocketAddr;
}

/// What is saved for a rollback.
#[derive(Clone, Serialize)]
pub struct World {
    pub frame: i32,
    generator: u32,
    players: [(i32, i32); 2],
    scores: [u32; 2],
    coins: Vec<(i32, i32)>,
}

pub struct Game {
    pub world: World,
    /// Which cells have a coin, for a quick look-up.
    has_coin: Vec<bool>,
}

impl World {
    fn any_cell(&mut self) -> (i32, i32) {
        self.generator = self.generator.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let cell = (self.generator >> 16) as i32 % (SIZE * SIZE);
        (cell % SIZE, cell / SIZE)
    }

    pub fn checksum(&self) -> u128 {
        let cells = self.players.iter().chain(&self.coins).flat_map(|&(x, y)| [x as u32, y as u32]);
        cells
            .chain(self.scores)
            .fold(self.generator, |sum, own| sum.wrapping_mul(31).wrapping_add(own))
            .into()
    }
}

impl Game {
    pub fn new(seed: u32) -> Self {
        let mut world = World {
            frame: 0,
            generator: seed,
            players: [(0, 0), (SIZE - 1, SIZE - 1)],
            scores: [0; 2],
            coins: Vec::new(),
        };
        world.coins = (0..COINS).map(|_| world.any_cell()).collect();
        let mut game = Self { world, has_coin: Vec::new() };
        game.index_coins();
        game
    }

    pub fn handle_requests(&mut self, requests: Vec<GgrsRequest<Netcode>>) {
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    assert_eq!(frame, self.world.frame);
                    cell.save(frame, Some(self.world.clone()), Some(self.world.checksum()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    self.world = cell.load().expect("the frame was saved");
                    // The planted fault: without this, the look-up is still that of the frames which were taken back.
                    if cfg!(feature = "fixed") {
                        self.index_coins();
                    }
                }
                GgrsRequest::AdvanceFrame { inputs } => self.advance(&inputs),
            }
        }
    }

    fn index_coins(&mut self) {
        self.has_coin = (0..SIZE * SIZE)
            .map(|cell| self.world.coins.contains(&(cell % SIZE, cell / SIZE)))
            .collect();
    }

    fn advance(&mut self, inputs: &[(Controls, InputStatus)]) {
        self.world.frame += 1;
        for (player, (controls, _)) in inputs.iter().enumerate() {
            let (x, y) = self.world.players[player];
            let cell = (
                (x + i32::from(controls.dx)).rem_euclid(SIZE),
                (y + i32::from(controls.dy)).rem_euclid(SIZE),
            );
            self.world.players[player] = cell;
            if self.has_coin[(cell.1 * SIZE + cell.0) as usize] {
                self.world.scores[player] += 1;
                self.world.coins.retain(|coin| *coin != cell);
                let coin = self.world.any_cell();
                self.world.coins.push(coin);
                self.index_coins();
            }
        }
    }
}
