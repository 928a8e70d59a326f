//! Connects samerun to your game. Fill in the hooks, then delete the `compile_error!` at the end.

// PROJECT_LINES
use serde::{Deserialize, Serialize};

/// As samerun.toml declares it.
#[derive(Deserialize)]
pub struct Setup {
    pub seed: u32,
}

/// As samerun.toml declares it.
#[derive(Deserialize)]
pub struct Input {
    pub dx: i32,
    pub fire: bool,
}

/// Keep your game in here.
pub struct Adapter {}

/// What must match on every runtime. Leave out caches, handles and what is only drawn.
#[derive(Serialize)]
struct State {
    score: u32,
}

impl samerun_sdk::Sim for Adapter {
    type Setup = Setup;
    type Input = Input;

    /// Starts a game from the setup alone, whatever ran before.
    fn init(_setup: Setup) -> Self {
        Self {}
    }

    /// Advances the game by one tick.
    fn step(&mut self, _input: &Input) {}

    fn state(&self) -> impl Serialize {
        State { score: 0 }
    }
}

samerun_sdk::export!("GAME_NAME" => Adapter);

compile_error!("fill in the adapter's hooks, then delete this line");
