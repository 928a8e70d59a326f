//! Tries each of a few inputs on a copy of the game, and holds the one that turns out best.

use samerun_sdk::Sim;
use samerun_sim::arena::{Arena, DIRECTIONS, Input, Setup, Twist};
use serde_json::json;

use crate::recording::{Declared, Recording};

const TICKS_PER_CHOICE: u32 = 12;
const TICKS_FORESEEN: u32 = 26;

pub fn full_run(seed: u32, twist: Twist) -> Recording<Arena> {
    let defaults = json!({ "dir": -1, "dash": false });
    let declared = Declared { game: "arena", defaults, pulse: "dash" };
    let mut run = Recording::<Arena>::start(declared, Setup { seed, twist });
    let mut input = Input { dir: -1, dash: false };
    while !run.game.over() {
        if run.ticks.is_multiple_of(TICKS_PER_CHOICE) {
            input = best_input(&run.game);
        }
        run.play(&input);
        input.dash = false;
    }
    run
}

fn best_input(game: &Arena) -> Input {
    (-1..DIRECTIONS as i8)
        .step_by(3)
        .flat_map(|dir| [true, false].map(|dash| Input { dir, dash }))
        .max_by_key(|input| outcome(game.clone(), input.clone()))
        .expect("there are inputs to try")
}

fn outcome(mut game: Arena, mut input: Input) -> i64 {
    for _ in 0..TICKS_FORESEEN {
        if !game.over() {
            game.step(&input);
            input.dash = false;
        }
    }
    let here = game.player.position();
    let distance = |to| here.offset_to(to).length() as i64;
    let to_shard = game.shards.into_iter().map(distance).min().unwrap_or(0);
    let to_power_up = game.power_up.as_ref().map_or(0, |item| 200 + distance(item.position()));
    let safety = game.lives + u32::from(game.player.shield);
    i64::from(safety * 100_000 + game.score * 20) - to_shard - 2 * to_power_up
}
