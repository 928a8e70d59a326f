//! The archived replays show what their names say.

use samerun_sdk::Sim;
use samerun_sim::rogue::Rogue;
use samerun_sim::stars::{Mode, Stars};
use serde_json::{Value, json};

/// Every state of a replay. `next_input` makes each tick's input from the last one and the entries.
fn replay<G: Sim + Clone>(path: &str, mut next_input: impl FnMut(&[&Value]) -> Value) -> Vec<G> {
    let path = format!("{}/../corpus/{path}.json", env!("CARGO_MANIFEST_DIR"));
    let mut case: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    if let Some(code) = case["setup"]["code"].as_str() {
        case["setup"]["code"] = code.parse::<u64>().unwrap().into();
    }
    let tape = case["tape"].as_array().unwrap();
    let mut states = vec![G::init(serde_json::from_value(case["setup"].clone()).unwrap())];
    for tick in 0..case["ticks"].as_u64().unwrap() {
        let mut game = states.last().unwrap().clone();
        assert!(!game.over(), "the run is over at tick {tick}");
        let entries: Vec<&Value> = tape.iter().filter(|entry| entry["tick"] == tick).collect();
        game.step(&serde_json::from_value(next_input(&entries)).unwrap());
        game.invariant().unwrap();
        states.push(game);
    }
    assert!(states.last().unwrap().over());
    states
}

fn apply(entry: &Value, input: &mut Value) {
    input.as_object_mut().unwrap().extend(entry["input"].as_object().unwrap().clone());
}

fn rogue(name: &str) -> Vec<Rogue> {
    let mut held = vec![json!({ "walk": "none", "attack": false }); 2];
    replay(&format!("rogue/replays/{name}"), |entries| {
        for entry in entries {
            apply(entry, &mut held[entry["player"].as_u64().unwrap_or(0) as usize]);
        }
        json!(held)
    })
}

fn stars(name: &str) -> Stars {
    let pulses = |entries: &[&Value]| {
        let mut input = json!({ "tap": -1, "hint": false, "submit": false });
        entries.iter().for_each(|entry| apply(entry, &mut input));
        input
    };
    replay(&format!("stars/replays/{name}"), pulses).pop().unwrap()
}

#[test]
fn the_boss_dies_after_all_three_phases() {
    for (name, heroes) in [("dead-boss", 1), ("dead-boss-two-heroes", 2)] {
        let states = rogue(name);
        let mut phases: Vec<u32> =
            states.iter().filter_map(|game| Some(game.boss.as_ref()?.phase)).collect();
        phases.dedup();
        assert_eq!(phases, [1, 2, 3]);
        let end = states.last().unwrap();
        assert!(end.won && end.boss.is_none());
        assert_eq!(end.heroes.len(), heroes);
    }
}

#[test]
fn the_blitz_lasts_three_minutes_with_every_board_right() {
    let end = stars("solved-blitz").play;
    assert_eq!((end.mode, end.tick, end.mistakes), (Mode::Blitz, 1800, 0));
    assert!(end.solved >= 10 && end.score > 0);
}

#[test]
fn the_sunday_daily_is_solved() {
    let end = stars("solved-daily").play;
    // 8 × 81, plus 50 for using no hint, less 5 seconds.
    assert_eq!((end.mode, end.board.size, end.solved, end.score), (Mode::Daily, 9, 1, 693));
}

#[test]
fn the_ten_by_ten_is_solved_with_other_stars_than_its_own() {
    let Stars { play, solution } = stars("solved-ten-by-ten");
    assert_eq!((play.board.size, play.solved), (10, 1));
    assert_ne!(play.stars.into_iter().flatten().collect::<Vec<_>>(), solution);
}
