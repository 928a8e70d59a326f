//! A bot that solves each board by backtracking, and places two stars a second.

use samerun_sdk::Sim;
use samerun_sim::stars::{Board, Input, Setup, Stars, TAP_COLUMNS};

use crate::tape::Tape;

const DAY: &str = "2026-03-08";
const TICKS_PER_MOVE: u32 = 5;

pub fn solve(mode: &str, level: u32) -> Tape {
    let mut tape =
        Tape::new(format!(r#""mode": "{mode}", "level": {level}, "day": "{DAY}", "code": "0""#));
    let mode = serde_json::from_value(mode.into()).expect("the mode is one of the game's");
    let mut game = Stars::init(Setup { mode, level, day: DAY.into(), code: 0 });
    while !game.over() {
        let mut input = Input { tap: -1, hint: false, submit: false };
        if tape.ticks % TICKS_PER_MOVE == TICKS_PER_MOVE - 1 {
            if let Some(row) = game.play.stars.iter().position(Option::is_none) {
                let solution = complete(&game.play.board, &[]).expect("every board has a solution");
                input.tap = (row * TAP_COLUMNS + solution[row]) as i32;
                tape.change(0, &format!(r#""tap": {}"#, input.tap));
            } else {
                input.submit = true;
                tape.change(0, r#""submit": true"#);
            }
        }
        game.step(&input);
        tape.ticks += 1;
    }
    tape
}

fn complete(board: &Board, placed: &[usize]) -> Option<Vec<usize>> {
    let row = placed.len();
    if row == board.size {
        return Some(placed.to_vec());
    }
    let is_safe = |column: &usize| {
        placed.iter().copied().enumerate().all(|star| !board.clash(star, (row, *column)))
    };
    (0..board.size)
        .filter(is_safe)
        .find_map(|column| complete(board, &[placed, &[column]].concat()))
}
