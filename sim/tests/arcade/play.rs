//! What the three games' tests share.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestCaseResult};
use samerun_sdk::{Sim, encoding};
use serde_json::Value;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// The state with every float's bits.
fn snapshot(game: &impl Sim) -> Vec<u8> {
    let mut bytes = vec![game.over().into()];
    encoding::encode(&game.state(), &mut bytes).unwrap();
    bytes
}

/// Plays the inputs twice, each for its number of ticks. Before each input, the second game is
/// disturbed.
pub fn stays_in_step<G: Sim<Setup: Clone>>(
    setup: G::Setup,
    inputs: &[(G::Input, u32)],
    disturb: impl Fn(&mut G),
) -> TestCaseResult {
    let (mut calm, mut disturbed) = (G::init(setup.clone()), G::init(setup));
    for (input, ticks) in inputs {
        disturb(&mut disturbed);
        for _ in 0..*ticks {
            if calm.over() {
                break;
            }
            calm.step(input);
            disturbed.step(input);
            prop_assert_eq!(calm.invariant(), Ok(()));
        }
        prop_assert_eq!(snapshot(&calm), snapshot(&disturbed));
    }
    Ok(())
}

pub fn reload<G: Sim>(game: &mut G) {
    *game = G::load(&game.save().unwrap()).unwrap();
}

/// Every state of a case in `corpus/GAME/replays/`.
pub fn replay<G: Sim + Clone>(game: &str, name: &str, defaults: Value, pulse: &str) -> Vec<G> {
    let path = format!("{}/../corpus/{game}/replays/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let case: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let mut tape = case["tape"].as_array().unwrap().iter().peekable();
    let mut game = G::init(serde_json::from_value(case["setup"].clone()).unwrap());
    let mut states = vec![game.clone()];
    let mut input = defaults.clone();
    for tick in 0..case["ticks"].as_u64().unwrap() {
        assert!(!game.over(), "{name} is over at tick {tick}");
        if let Some(entry) = tape.next_if(|entry| entry["tick"] == tick) {
            input.as_object_mut().unwrap().extend(entry["input"].as_object().unwrap().clone());
        }
        game.step(&serde_json::from_value(input.clone()).unwrap());
        input[pulse] = defaults[pulse].clone();
        game.invariant().unwrap();
        states.push(game.clone());
    }
    states
}
