use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use samerun_sdk::Sim;
use samerun_sim::arena::{Arena, DIRECTIONS, Input, Point, RUN_TICKS, Setup, Twist};
use serde_json::json;

use crate::play::{reload, replay, seeded, stays_in_step};

fn setup() -> impl Strategy<Value = Setup> {
    (any::<u32>(), select(&[Twist::None, Twist::Wind, Twist::Ice]))
        .prop_map(|(seed, twist)| Setup { seed, twist })
}

fn inputs() -> impl Strategy<Value = Vec<(Input, u32)>> {
    let input = (-1i8..64, any::<bool>()).prop_map(|(dir, dash)| Input { dir, dash });
    vec((input, 1u32..120), 1..60)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_run_is_the_same_again_and_when_rendered(setup in setup(), inputs in inputs()) {
        stays_in_step(setup, &inputs, Arena::render)?;
    }

    #[test]
    fn a_loaded_save_continues_bit_for_bit(setup in setup(), inputs in inputs()) {
        stays_in_step::<Arena>(setup, &inputs, reload)?;
    }
}

#[test]
fn the_directions_go_evenly_round_the_unit_circle() {
    for index in 0..DIRECTIONS {
        let (y, x) = (f64::from(index) * std::f64::consts::TAU / 64.0).sin_cos();
        assert!(Point::direction(index).offset_to(Point { x, y }).length() < 1e-14, "{index}");
    }
}

#[test]
fn a_damaged_save_is_refused() {
    assert!(Arena::load(b"{\"tick\":").unwrap_err().contains("damaged"));
}

#[test]
fn the_invariant_notices_a_player_off_the_field() {
    let mut game = Arena::init(Setup { seed: 0, twist: Twist::None });
    game.player.x = -1.0;
    assert!(game.invariant().is_err());
}

#[test]
fn the_archived_full_runs_survive_to_the_end() {
    let runs = [
        ("full-run", Twist::None),
        ("full-run-in-wind", Twist::Wind),
        ("full-run-on-ice", Twist::Ice),
    ];
    for (name, twist) in runs {
        let states = replay::<Arena>("arena", name, json!({ "dir": -1, "dash": false }), "dash");
        let last = states.last().unwrap();
        assert_eq!((last.tick, last.twist), (RUN_TICKS, twist));
        assert!(last.over() && last.lives > 0, "{name}");
        assert!(states.iter().any(|state| state.combo == 8), "{name}");
        assert!(states.iter().any(|state| state.player.shield), "{name}");
        assert!(states.iter().any(|state| state.player.magnet > 0), "{name}");
    }
}
