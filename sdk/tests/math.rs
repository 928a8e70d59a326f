//! Pins the portable maths to the vectors that the JavaScript module also passes.

use samerun_sdk::math;

fn number(hex: &str) -> f64 {
    f64::from_bits(u64::from_str_radix(hex, 16).expect("a bit pattern"))
}

#[test]
fn every_vector_is_reproduced_bit_for_bit() {
    let file: serde_json::Value = serde_json::from_str(include_str!("math-vectors.json")).unwrap();
    assert_eq!(file["format"], 1);
    let vectors = file["vectors"].as_array().unwrap();
    assert!(vectors.len() > 300);
    for vector in vectors {
        let words: Vec<&str> = vector.as_str().unwrap().split(' ').collect();
        let numbers: Vec<f64> = words[1..].iter().map(|hex| number(hex)).collect();
        let (actual, expected) = match (words[0], numbers.as_slice()) {
            ("sin", &[x, result]) => (math::sin(x), result),
            ("cos", &[x, result]) => (math::cos(x), result),
            ("tan", &[x, result]) => (math::tan(x), result),
            ("exp", &[x, result]) => (math::exp(x), result),
            ("log", &[x, result]) => (math::log(x), result),
            ("atan2", &[y, x, result]) => (math::atan2(y, x), result),
            ("pow", &[x, y, result]) => (math::pow(x, y), result),
            ("hypot", &[x, y, result]) => (math::hypot(x, y), result),
            _ => panic!("unreadable vector {vector}"),
        };
        let same = actual.to_bits() == expected.to_bits() || (actual.is_nan() && expected.is_nan());
        assert!(same, "{vector} gave {:016x}", actual.to_bits());
    }
}
