use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use samerun_sdk::Sim;
use samerun_sim::generators::{Mulberry32, fnv1a};
use samerun_sim::rogue::{Cell, Enemy, Keys, Kind, Layout, Rogue, Setup, Walk};

use crate::date;
use crate::play::{reload, seeded, stays_in_step};

fn setup() -> impl Strategy<Value = Setup> {
    (date(), ".{0,8}").prop_map(|(date, crew)| Setup { date, crew })
}

fn inputs() -> impl Strategy<Value = Vec<(Vec<Keys>, u32)>> {
    let walk = select(&[Walk::None, Walk::Up, Walk::Right, Walk::Down, Walk::Left]);
    let keys = (walk, prop::bool::weighted(0.8)).prop_map(|(walk, attack)| Keys { walk, attack });
    vec((vec(keys, 2), 1u32..16), 1..100)
}

fn inner_cell() -> impl Strategy<Value = Cell> {
    (1..12, 1..8).prop_map(|(x, y)| Cell { x, y })
}

fn grunt(at: Cell) -> Enemy {
    Enemy { kind: Kind::Grunt, at, health: 1, heading: 0 }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_run_is_the_same_again(setup in setup(), inputs in inputs()) {
        stays_in_step::<Rogue>(setup, &inputs, |_| ())?;
    }

    #[test]
    fn a_loaded_save_continues_the_run(setup in setup(), inputs in inputs()) {
        stays_in_step::<Rogue>(setup, &inputs, reload)?;
    }

    #[test]
    fn the_stream_moves_three_times_a_tick_whatever_is_played(setup in setup(), inputs in inputs()) {
        let mut untouched = Mulberry32::new(fnv1a(&setup.date));
        let mut game = Rogue::init(setup);
        for keys in inputs.iter().flat_map(|(keys, ticks)| std::iter::repeat_n(keys, *ticks as usize)) {
            for _ in 0..3 {
                untouched.next_u32();
            }
            prop_assert_eq!(&game.rng.stream, &untouched);
            prop_assert_eq!(game.rng.draws, 3 + 3 * game.tick);
            game.step(keys);
        }
    }

    #[test]
    fn no_free_cell_is_nearer_than_the_spawn_or_as_near_with_a_lower_index(
        setup in setup(),
        crowd in vec(inner_cell(), 0..60),
        point in inner_cell(),
    ) {
        let mut game = Rogue::init(setup);
        game.enemies.extend(crowd.into_iter().chain([point]).map(grunt));
        let rank = |Cell { x, y }| ((x - point.x).pow(2) + (y - point.y).pow(2), 13 * y + x);
        let spawn = game.spawn_cell(point);
        prop_assert!(game.is_free(spawn));
        prop_assert!(Cell::all().filter(|&cell| game.is_free(cell)).all(|cell| rank(cell) >= rank(spawn)));
    }
}

#[test]
fn newcomers_fill_the_ties_around_a_point_in_index_order() {
    let mut game = Rogue::init(Setup { date: "2026-01-01".into(), crew: String::new() });
    game.layouts[0] = Layout(0);
    game.heroes.clear();
    let point = Cell { x: 6, y: 4 };
    let sides = [(0, -1), (-1, 0), (1, 0), (0, 1)];
    let corners = [(-1, -1), (1, -1), (-1, 1), (1, 1)];
    for offset in [(0, 0)].into_iter().chain(sides).chain(corners) {
        let at = game.spawn_cell(point);
        assert_eq!(at, point.shifted(offset));
        game.enemies.push(grunt(at));
    }
}

#[test]
fn the_invariant_sees_two_in_one_cell() {
    let mut game = Rogue::init(Setup { date: "2026-01-01".into(), crew: String::new() });
    game.enemies.push(grunt(game.heroes[0].at));
    assert!(game.invariant().is_err());
}
