//! Prints the microseconds that the recorder takes for a tick. The arguments are those of bench/recorders.js.

use std::time::Instant;

use samerun_sdk::{Recorder, Sim};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Input {
    dx: u32,
}

#[derive(Serialize)]
struct Entity {
    id: u32,
    hp: u32,
    x: f64,
    y: f64,
}

#[derive(Serialize)]
struct Game {
    entities: Vec<Entity>,
}

impl Sim for Game {
    type Setup = ();
    type Input = Input;

    fn init((): ()) -> Self {
        let entity = |id| Entity { id, hp: 100, x: f64::from(id) / 3.0, y: f64::from(id) / 7.0 };
        Self { entities: (0..50).map(entity).collect() }
    }

    fn step(&mut self, input: &Input) {
        self.entities[0].x += f64::from(input.dx);
    }

    fn state(&self) -> impl Serialize {
        self
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let numbers: Vec<u32> =
        std::env::args().skip(1).map(|word| word.parse()).collect::<Result<_, _>>()?;
    let [ticks, every, recent] = numbers[..] else {
        return Err("usage: recorder TICKS EVERY RECENT".into());
    };
    let (mut game, mut recorder) =
        (Game::init(()), Recorder::new("g", 1, &())?.every(every).recent(recent as usize));
    let started = Instant::now();
    for tick in 0..ticks {
        let input = Input { dx: tick / 8 % 3 };
        recorder.input(&input)?;
        game.step(&input);
        recorder.state(&game)?;
    }
    println!("{}", started.elapsed().as_secs_f64() * 1e6 / f64::from(ticks));
    Ok(())
}
