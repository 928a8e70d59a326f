//! A player collects coins on a small board. Replace the rules with calls into your own game.

use samerun_sdk::encoding::{self, Reader};
use samerun_sdk::{Shape, Sim};
use serde::{Deserialize, Serialize};

const SIDE: i32 = 8;
const WINNING_SCORE: u32 = 10;

#[derive(Deserialize)]
pub struct Setup {
    seed: u32,
}

#[derive(Deserialize)]
pub struct Input {
    dx: i32,
    dy: i32,
    dash: bool,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Cell {
    x: i32,
    y: i32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Coins {
    random: u32,
    player: Cell,
    coin: Cell,
    score: u32,
}

impl Coins {
    fn move_coin(&mut self) {
        self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let place = |shift: u32| (self.random >> shift) as i32 % SIDE;
        self.coin = Cell { x: place(16), y: place(24) };
    }
}

impl Sim for Coins {
    type Setup = Setup;
    type Input = Input;

    fn init(setup: Setup) -> Self {
        let mut game = Self { random: setup.seed, ..Self::default() };
        game.move_coin();
        game
    }

    fn step(&mut self, input: &Input) {
        let speed = if input.dash { 2 } else { 1 };
        self.player.x = (self.player.x + input.dx * speed).clamp(0, SIDE - 1);
        self.player.y = (self.player.y + input.dy * speed).clamp(0, SIDE - 1);
        if self.player == self.coin {
            self.score += 1;
            self.move_coin();
        }
    }

    /// What must match on every runtime.
    fn state(&self) -> impl Serialize {
        self
    }

    // The hooks below are optional.

    fn over(&self) -> bool {
        self.score >= WINNING_SCORE
    }

    fn save(&self) -> Option<Vec<u8>> {
        let mut saved = Vec::new();
        encoding::encode(self, &mut saved).expect("a game can be encoded");
        Some(saved)
    }

    fn load(saved: &[u8]) -> Result<Self, String> {
        encoding::decode(&mut Reader::new(saved)).map_err(|error| error.to_string())
    }

    fn invariant(&self) -> Result<(), String> {
        let inside = (0..SIDE).contains(&self.player.x) && (0..SIDE).contains(&self.player.y);
        if inside { Ok(()) } else { Err("the player left the board".into()) }
    }

    fn draw(&self) -> Vec<Shape> {
        let Self { player, coin, .. } = self;
        vec![
            Shape::rect(0.0, 0.0, SIDE.into(), SIDE.into(), "#223"),
            Shape::circle(f64::from(coin.x) + 0.5, f64::from(coin.y) + 0.5, 0.3, "gold"),
            Shape::rect(player.x.into(), player.y.into(), 1.0, 1.0, "skyblue"),
        ]
    }
}

samerun_sdk::export!("coins" => Coins);
