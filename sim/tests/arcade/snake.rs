use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use samerun_sdk::Sim;
use samerun_sim::snake::Direction::{self, Down, Left, Right, Up};
use samerun_sim::snake::{CELLS, COLUMNS, Edges, Input, ROWS, Setup, Snake, Status};
use serde_json::json;

use crate::play::{reload, replay, seeded, stays_in_step};

fn setup() -> impl Strategy<Value = Setup> {
    (".{0,12}", select(&[Edges::Wrap, Edges::Wall])).prop_map(|(seed, edges)| Setup { seed, edges })
}

fn inputs() -> impl Strategy<Value = Vec<(Input, u32)>> {
    let input = select(&[Direction::None, Up, Down, Left, Right]).prop_map(|turn| Input { turn });
    vec((input, 1u32..6), 1..150)
}

/// A closed tour of the board that the snake starts on.
fn along_the_tour(cell: u32) -> Direction {
    match (cell % COLUMNS, cell / COLUMNS) {
        (0, row) if row < ROWS - 1 => Down,
        (column, row) if row % 2 == 1 && column < COLUMNS - 1 => Right,
        (column, row) if row % 2 == 0 && (column > 1 || row == 0) => Left,
        _ => Up,
    }
}

fn archived(name: &str) -> Snake {
    replay("snake", name, json!({ "turn": "none" }), "turn").pop().unwrap()
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_run_is_the_same_again(setup in setup(), inputs in inputs()) {
        stays_in_step::<Snake>(setup, &inputs, |_| ())?;
    }

    #[test]
    fn a_loaded_save_continues_the_run(setup in setup(), inputs in inputs()) {
        stays_in_step::<Snake>(setup, &inputs, reload)?;
    }

    #[test]
    fn a_full_board_ends_the_game(setup in setup()) {
        let mut game = Snake::init(setup);
        for _ in 0..CELLS * CELLS {
            if !game.over() {
                game.step(&Input { turn: along_the_tour(game.body[0]) });
            }
        }
        prop_assert_eq!((game.status, game.body.len(), game.food), (Status::Won, CELLS, None));
    }
}

#[test]
fn the_head_may_follow_the_tail_but_not_cross_the_body() {
    for (body, status) in
        [(vec![1, 0, 12, 13], Status::Playing), (vec![1, 0, 12, 13, 14], Status::Crashed)]
    {
        let mut game = Snake::init(Setup { seed: String::new(), edges: Edges::Wall });
        (game.body, game.food) = (body.into(), Some(100));
        game.step(&Input { turn: Down });
        assert_eq!(game.status, status);
    }
}

#[test]
fn the_archived_long_snake_is_forty_long() {
    assert_eq!(archived("long-snake").body.len(), 40);
}

#[test]
fn the_archived_full_board_is_won() {
    let last = archived("full-board");
    assert_eq!((last.status, last.body.len()), (Status::Won, CELLS));
}
