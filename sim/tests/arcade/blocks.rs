use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use samerun_sim::blocks::Action::{self, Ccw, Cw, Drop, Hold, Left, Right};
use samerun_sim::blocks::{Blocks, COLUMNS, I_KIND, Input, Setup};
use serde_json::json;

use crate::play::{reload, replay, seeded, stays_in_step};

fn setup() -> impl Strategy<Value = Setup> {
    ".{0,12}".prop_map(|seed| Setup { seed })
}

fn inputs() -> impl Strategy<Value = Vec<(Input, u32)>> {
    let action = select(&[Action::None, Left, Right, Cw, Ccw, Drop, Hold]);
    let input = (action, any::<bool>()).prop_map(|(action, soft)| Input { action, soft });
    vec((input, 1u32..4), 1..120)
}

fn archived(name: &str) -> Vec<Blocks> {
    replay("blocks", name, json!({ "action": "none", "soft": false }), "action")
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_run_is_the_same_again(setup in setup(), inputs in inputs()) {
        stays_in_step::<Blocks>(setup, &inputs, |_| ())?;
    }

    #[test]
    fn a_loaded_save_continues_the_run(setup in setup(), inputs in inputs()) {
        stays_in_step::<Blocks>(setup, &inputs, reload)?;
    }
}

#[test]
fn the_archived_four_line_clear_takes_four_rows_off_the_board() {
    let filled = |game: &Blocks| game.board.iter().flatten().filter(|&&cell| cell != 0).count();
    let states = archived("four-line-clear");
    let [.., before, after] = &states[..] else { panic!("the replay is too short") };
    assert_eq!(after.lines - before.lines, 4);
    assert_eq!(filled(after), filled(before) + 4 - 4 * COLUMNS);
    assert!(after.score - before.score >= 800);
}

#[test]
fn the_archived_wall_kick_moves_a_held_piece_two_columns_off_the_wall() {
    assert!(archived("wall-kick").array_windows().any(|[before, after]| {
        let (from, to) = (before.piece, after.piece);
        !before.can_hold
            && from.kind == I_KIND
            && (from.rotation, from.x) == (1, -2)
            && (to.rotation, to.x) == (2, 0)
    }));
}

#[test]
fn the_archived_marathon_reaches_level_ten() {
    assert_eq!(archived("marathon").last().unwrap().level, 10);
}
