//! The generators against `vectors.json`.

use samerun_sim::generators::{Lcg, Mulberry32, fnv1a, fnv1a_by_shifts, level_seed};
use serde_json::Value;

fn vectors(name: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../vectors.json")).unwrap();
    let rows = all[name].as_array().unwrap().clone();
    assert!(!rows.is_empty());
    rows
}

fn number(value: &Value) -> u32 {
    value.as_u64().unwrap().try_into().unwrap()
}

#[test]
fn both_spellings_of_fnv1a_match_the_vectors() {
    for row in vectors("fnv1a_utf16") {
        let text = row["text"].as_str().unwrap();
        assert_eq!(fnv1a(text), number(&row["hash"]), "{text}");
        assert_eq!(fnv1a_by_shifts(text), number(&row["hash"]), "{text}");
    }
}

#[test]
fn mulberry32_matches_the_vectors() {
    for row in vectors("mulberry32_u32") {
        let mut stream = Mulberry32::new(number(&row["seed"]));
        for draw in row["draws"].as_array().unwrap() {
            assert_eq!(stream.clone().next_f64() * 2f64.powi(32), f64::from(number(draw)));
            assert_eq!(stream.next_u32(), number(draw));
        }
    }
}

#[test]
fn the_lcg_matches_the_vectors() {
    for row in vectors("lcg") {
        let mut stream = Lcg::new(number(&row["seed"]));
        for draw in row["draws"].as_array().unwrap() {
            assert_eq!(stream.next_u32(), number(draw));
        }
    }
}

#[test]
fn a_text_that_hashes_to_zero_seeds_the_lcg_with_one() {
    assert_eq!(fnv1a("eSN.1"), 0);
    assert_eq!(Lcg::from_text("eSN.1"), Lcg::new(1));
    assert_eq!(Lcg::from_text("foobar"), Lcg::new(fnv1a("foobar")));
}

#[test]
fn level_seeds_wrap() {
    for row in vectors("level_seed") {
        assert_eq!(level_seed(number(&row["level"])), number(&row["wrapping_u32"]));
    }
}
