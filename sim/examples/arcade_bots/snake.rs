//! A greedy snake, and a patient one that tours the whole board.

use std::collections::VecDeque;

use samerun_sdk::Sim;
use samerun_sim::snake::Direction::{self, Down, Left, Right, Up};
use samerun_sim::snake::{CELLS, COLUMNS, Edges, Input, ROWS, Setup, Snake};
use serde_json::json;

use crate::recording::{Declared, Recording};

/// Tries seeds until greed gets the snake to this length.
pub fn grow_to(length: usize) -> Recording<Snake> {
    (1..100)
        .map(|attempt| chase_food(&format!("long-{attempt}"), length))
        .find(|run| run.game.body.len() == length)
        .expect("some seed lets the snake grow that long")
}

/// Heads for the food by the shortest free path.
pub fn chase_food(seed: &str, length: usize) -> Recording<Snake> {
    let mut run = start(seed, Edges::Wrap);
    while !run.game.over() && run.game.body.len() < length {
        let game = &run.game;
        let distances = distances_to_food(game);
        let best = [game.heading, Up, Down, Left, Right].into_iter().min_by_key(|&direction| {
            let cell = game.neighbour(game.body[0], direction).filter(|&cell| !game.blocks(cell));
            cell.map_or(u32::MAX, |cell| distances[cell as usize].unwrap_or(u32::MAX - 1))
        });
        steer(&mut run, best.expect("there are directions to try"));
    }
    run
}

/// Sweeps the rows upwards and returns down column 0, which passes every cell once.
pub fn fill_board(seed: &str) -> Recording<Snake> {
    let mut run = start(seed, Edges::Wall);
    while !run.game.over() {
        let head = run.game.body[0];
        let direction = match (head % COLUMNS, head / COLUMNS) {
            (0, row) if row < ROWS - 1 => Down,
            (column, row) if row % 2 == 1 && column < COLUMNS - 1 => Right,
            (column, row) if row % 2 == 0 && (column > 1 || row == 0) => Left,
            _ => Up,
        };
        steer(&mut run, direction);
    }
    run
}

fn start(seed: &str, edges: Edges) -> Recording<Snake> {
    let declared = Declared { game: "snake", defaults: json!({ "turn": "none" }), pulse: "turn" };
    Recording::start(declared, Setup { seed: seed.into(), edges })
}

fn steer(run: &mut Recording<Snake>, direction: Direction) {
    let turn = if direction == run.game.heading { Direction::None } else { direction };
    run.play(&Input { turn });
}

fn distances_to_food(game: &Snake) -> [Option<u32>; CELLS] {
    let mut distances = [None; CELLS];
    let mut frontier: VecDeque<_> = game.food.iter().map(|&cell| (cell, 0)).collect();
    while let Some((cell, distance)) = frontier.pop_front() {
        if distances[cell as usize].is_none() && !game.blocks(cell) {
            distances[cell as usize] = Some(distance);
            let around = [Up, Down, Left, Right].map(|way| game.neighbour(cell, way));
            frontier.extend(around.into_iter().flatten().map(|next| (next, distance + 1)));
        }
    }
    distances
}
