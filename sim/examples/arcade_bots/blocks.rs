//! Tries every placement of a piece, and takes the one that leaves the tidiest stack.

use std::iter::repeat_n;

use samerun_sdk::Sim;
use samerun_sim::blocks::{Action, Blocks, COLUMNS, I_KIND, Input, ROWS, Setup};
use serde_json::json;

use crate::recording::{Declared, Recording};

/// Leaves room for one more placement within the declared 3,000 ticks.
const LAST_TICK: u32 = 2980;

/// Keeps the last column open, until one piece clears this many lines.
pub fn stack_until(seed: &str, lines: u32) -> Recording<Blocks> {
    let mut run = start(seed);
    while !run.game.over() && run.ticks < LAST_TICK {
        let before = run.game.lines;
        place_best(&mut run, true);
        if run.game.lines - before == lines {
            break;
        }
    }
    run
}

/// Clears lines as they come, until gravity is at its fastest.
pub fn marathon(seed: &str) -> Recording<Blocks> {
    let mut run = start(seed);
    while !run.game.over() && run.ticks < LAST_TICK && run.game.level < 10 {
        place_best(&mut run, false);
    }
    run
}

/// Holds the I, takes it back, stands it against the left wall and turns it there.
pub fn kick_held_piece(seed: &str) -> Recording<Blocks> {
    let mut run = start(seed);
    while run.game.piece.kind != I_KIND {
        perform(&mut run, [Action::Drop]);
    }
    perform(&mut run, [Action::Hold, Action::Drop, Action::Hold, Action::Cw]);
    perform(&mut run, repeat_n(Action::Left, 4).chain([Action::Cw]));
    while run.game.piece.kind == I_KIND && !run.game.over() {
        run.play(&Input { action: Action::None, soft: true });
    }
    run
}

fn start(seed: &str) -> Recording<Blocks> {
    let defaults = json!({ "action": "none", "soft": false });
    let declared = Declared { game: "blocks", defaults, pulse: "action" };
    Recording::start(declared, Setup { seed: seed.into() })
}

fn perform(run: &mut Recording<Blocks>, actions: impl IntoIterator<Item = Action>) {
    for action in actions {
        if !run.game.over() {
            run.play(&Input { action, soft: false });
        }
    }
}

fn place_best(run: &mut Recording<Blocks>, keep_well: bool) {
    let best = placements().into_iter().min_by_key(|actions| {
        let mut game = run.game.clone();
        for &action in actions {
            if !game.over() {
                game.step(&Input { action, soft: false });
            }
        }
        (game.over(), untidiness(&game, keep_well), actions.len())
    });
    perform(run, best.expect("there are placements to try"));
}

fn placements() -> Vec<Vec<Action>> {
    use Action::{Ccw, Cw, Drop, Hold, Left, Right};
    let mut all = Vec::new();
    for hold in [&[][..], &[Hold]] {
        for turn in [&[][..], &[Cw], &[Cw, Cw], &[Ccw]] {
            for (side, columns) in (0..=4).flat_map(|count| [(Left, count), (Right, count)]) {
                all.push([hold, turn, &vec![side; columns], &[Drop]].concat());
            }
        }
    }
    all
}

fn untidiness(game: &Blocks, keep_well: bool) -> usize {
    let column = |x: usize| game.board.iter().map(move |row| row[x]).skip_while(|&cell| cell == 0);
    let heights: Vec<usize> = (0..COLUMNS).map(|x| column(x).count()).collect();
    let holes = (0..COLUMNS).flat_map(column).filter(|&cell| cell == 0).count();
    let stacked = &heights[..COLUMNS - usize::from(keep_well)];
    let bumps: usize = stacked.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum();
    let in_well = if keep_well { heights[COLUMNS - 1] } else { 0 };
    let danger = heights.iter().map(|height| height.saturating_sub(ROWS / 2)).sum::<usize>();
    let bulk = if keep_well { 0 } else { heights.iter().sum() };
    12 * holes + 2 * bumps + 8 * in_well + 4 * danger + bulk
}
