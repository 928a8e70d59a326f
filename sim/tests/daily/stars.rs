use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use samerun_sdk::Sim;
use samerun_sim::stars::{Board, Input, LARGEST_UNIQUE, Mode, Setup, Stars, TAP_COLUMNS};

use crate::date;
use crate::play::{reload, seeded, stays_in_step};

const IDLE: Input = Input { tap: -1, hint: false, submit: false };

fn setup() -> impl Strategy<Value = Setup> {
    let mode = select(&[Mode::Level, Mode::Daily, Mode::Blitz, Mode::Shared]);
    (mode, any::<u32>(), date(), any::<u64>()).prop_map(|(mode, level, day, code)| Setup {
        mode,
        level,
        day,
        code,
    })
}

fn inputs() -> impl Strategy<Value = Vec<(Input, u32)>> {
    let rare = || prop::bool::weighted(0.1);
    let input =
        (-1..100, rare(), rare()).prop_map(|(tap, hint, submit)| Input { tap, hint, submit });
    vec((input, Just(1)), 1..100)
}

/// Every solution, by a plain search that shares no code with the game's.
fn solutions(board: &Board) -> Vec<Vec<usize>> {
    let zone = |row: usize, column: usize| board.zones[row * board.size + column];
    let mut partial = vec![Vec::new()];
    for row in 0..board.size {
        let mut longer = Vec::new();
        for (stars, column) in partial.iter().flat_map(|s| (0..board.size).map(move |c| (s, c))) {
            let allowed = stars.iter().enumerate().all(|(r, &c): (usize, &usize)| {
                c != column
                    && zone(r, c) != zone(row, column)
                    && (row - r).max(c.abs_diff(column)) > 1
            });
            longer.extend(allowed.then(|| [stars.as_slice(), &[column]].concat()));
        }
        partial = longer;
    }
    partial
}

fn hand_in(game: &mut Stars, columns: &[usize]) {
    for (row, &column) in columns.iter().enumerate() {
        if game.play.stars[row] != Some(column) {
            game.step(&Input { tap: (row * TAP_COLUMNS + column) as i32, ..IDLE });
        }
    }
    game.step(&Input { submit: true, ..IDLE });
}

fn start(mode: Mode, day: &str) -> Stars {
    Stars::init(Setup { mode, level: 0, day: day.into(), code: 0 })
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_run_is_the_same_again(setup in setup(), inputs in inputs()) {
        stays_in_step::<Stars>(setup, &inputs, |_| ())?;
    }

    #[test]
    fn a_loaded_save_continues_the_run(setup in setup(), inputs in inputs()) {
        stays_in_step::<Stars>(setup, &inputs, reload)?;
    }

    #[test]
    fn a_board_has_exactly_the_solution_it_was_made_with(seed: u32, size in 5..=LARGEST_UNIQUE) {
        let (board, stars) = Board::generate(seed, size);
        prop_assert_eq!(solutions(&board), vec![stars]);
    }

    #[test]
    fn every_zone_is_in_one_piece(seed: u32, size in 5usize..=10) {
        let (board, stars) = Board::generate(seed, size);
        let mut reached: Vec<(usize, usize)> = stars.into_iter().enumerate().collect();
        let mut next = 0;
        while let Some(&(r, c)) = reached.get(next) {
            next += 1;
            for (y, x) in [(r.wrapping_sub(1), c), (r + 1, c), (r, c.wrapping_sub(1)), (r, c + 1)] {
                if y.max(x) < size && board.zone(y, x) == board.zone(r, c) && !reached.contains(&(y, x)) {
                    reached.push((y, x));
                }
            }
        }
        prop_assert_eq!(reached.len(), size * size);
    }

    #[test]
    fn one_wrong_board_wipes_out_a_blitz(day in date()) {
        let mut game = start(Mode::Blitz, &day);
        let mut columns = game.solution.clone();
        hand_in(&mut game, &columns);
        prop_assert_eq!((game.play.solved, game.play.score, game.over()), (1, 250, false));
        columns = game.solution.clone();
        columns.swap(0, 1);
        hand_in(&mut game, &columns);
        prop_assert_eq!((game.play.solved, game.play.score, game.over()), (1, 0, true));
    }
}

#[test]
fn hints_and_seconds_lower_the_score() {
    let score = |hints, idle_ticks| {
        let mut game = start(Mode::Level, "2026-01-01");
        (0..hints).for_each(|_| game.step(&Input { hint: true, ..IDLE }));
        (0..idle_ticks).for_each(|_| game.step(&IDLE));
        let columns = game.solution.clone();
        hand_in(&mut game, &columns);
        game.play.score
    };
    assert_eq!([score(0, 0), score(1, 0), score(2, 0), score(3, 0)], [250, 150, 100, 100]);
    assert_eq!([score(0, 70), score(2, 2000)], [243, 10]);
}

#[test]
fn dailies_grow_from_monday_to_sunday() {
    // The week that holds a leap day.
    let week = ["02-26", "02-27", "02-28", "02-29", "03-01", "03-02", "03-03"];
    let sizes = week.map(|day| start(Mode::Daily, &format!("2024-{day}")).play.board.size);
    assert_eq!(sizes, [5, 6, 6, 7, 7, 8, 9]);
}
