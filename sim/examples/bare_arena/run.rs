//! The recorded full runs of arena, ready to be played with nothing around the step.

use samerun_sdk::Sim;
use samerun_sim::arena::{Arena, Input, Setup};
use serde_json::Value;

/// Names in `corpus/arena/replays/`, with their text.
pub const RECORDINGS: [(&str, &str); 3] = [
    ("full-run", include_str!("../../../corpus/arena/replays/full-run.json")),
    ("full-run-in-wind", include_str!("../../../corpus/arena/replays/full-run-in-wind.json")),
    ("full-run-on-ice", include_str!("../../../corpus/arena/replays/full-run-on-ice.json")),
];

#[derive(serde::Serialize)]
pub struct Run {
    setup: Setup,
    /// One for each tick.
    inputs: Vec<Input>,
}

impl Run {
    pub fn read(text: &str) -> Option<Self> {
        let case: Value = serde_json::from_str(text).ok()?;
        let mut tape = case["tape"].as_array()?.iter().peekable();
        let (mut dir, mut inputs) = (-1, Vec::new());
        for tick in 0..case["ticks"].as_u64()? {
            let change = tape.next_if(|entry| entry["tick"] == tick).unwrap_or(&Value::Null);
            dir = change["input"]["dir"].as_i64().map_or(dir, |dir| dir as i8);
            inputs.push(Input { dir, dash: change["input"]["dash"] == true });
        }
        Some(Self { setup: serde_json::from_value(case["setup"].clone()).ok()?, inputs })
    }

    /// Gives the ticks played.
    pub fn play(&self) -> u32 {
        let mut game = Arena::init(self.setup.clone());
        self.inputs.iter().for_each(|input| game.step(input));
        std::hint::black_box(game).tick
    }
}
