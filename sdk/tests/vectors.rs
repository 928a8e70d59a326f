//! The encoding and the digest, against the vectors that the JavaScript side passes too.

use std::collections::BTreeMap;

use samerun_sdk::digest::{self, Rules};
use samerun_sdk::encoding::encode;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Vectors {
    digest_version: u32,
    vectors: Vec<Vector>,
    malformed: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Vector {
    name: String,
    over: bool,
    signed_zero: bool,
    ignore: Vec<Vec<Option<String>>>,
    unordered: Vec<Vec<Option<String>>>,
    encodings: Vec<String>,
    digest: String,
    has_nan: bool,
}

fn vectors() -> Vectors {
    serde_json::from_str(include_str!("vectors.json")).unwrap()
}

fn bytes(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

fn steps(path: &[Option<String>]) -> Vec<Option<&str>> {
    path.iter().map(Option::as_deref).collect()
}

#[test]
fn every_encoding_of_a_value_has_its_digest() {
    assert_eq!(vectors().digest_version, digest::VERSION);
    for vector in vectors().vectors {
        let mut rules = Rules { signed_zero: vector.signed_zero, ..Rules::default() };
        vector.ignore.iter().for_each(|path| rules.mask.ignore(&steps(path)));
        vector.unordered.iter().for_each(|path| rules.mask.unorder(&steps(path)));
        for encoding in &vector.encodings {
            let digest = digest::digest(&bytes(encoding), vector.over, &rules).unwrap();
            assert_eq!(format!("{:016x}", digest.value), vector.digest, "{}", vector.name);
            assert_eq!(digest.has_nan, vector.has_nan, "{}", vector.name);
        }
    }
}

#[test]
fn malformed_bytes_have_no_digest() {
    for encoding in vectors().malformed {
        assert!(digest::digest(&bytes(&encoding), false, &Rules::default()).is_err(), "{encoding}");
    }
}

#[track_caller]
fn encodes_as(name: &str, value: impl Serialize) {
    let vector = vectors().vectors.into_iter().find(|vector| vector.name == name).unwrap();
    let mut encoded = Vec::new();
    encode(&value, &mut encoded).unwrap();
    assert!(vector.encodings.iter().any(|hex| bytes(hex) == encoded), "{name}: {encoded:02x?}");
}

#[test]
fn rust_values_have_the_encodings_of_the_vectors() {
    #[derive(Serialize)]
    struct Point {
        x: u8,
        y: f32,
        z: Option<u8>,
    }
    #[derive(Serialize)]
    enum Move {
        Idle,
        Walk(u8),
        Jump { height: u8 },
    }

    encodes_as("null", None::<u8>);
    encodes_as("null", ());
    encodes_as("false", false);
    encodes_as("true", Some(true));
    encodes_as("signed zeros", [-0.0, 0.0]);
    encodes_as("five", 5u64);
    encodes_as("edges of 32 bits", (-1, i32::MIN, 1u32 << 31, u32::MAX));
    encodes_as("exact past 53 bits", (1u64 << 53, i64::MIN, 1u128 << 100));
    encodes_as("inexact past 53 bits", ((1u64 << 53) + 1, -(1i64 << 53) - 1, u64::MAX, i128::MAX));
    encodes_as("floats", [0.1, 5e-324, f64::MAX, f64::INFINITY, f64::NEG_INFINITY]);
    encodes_as("a widened f32", [0.1f32]);
    encodes_as("nan", f64::from_bits(0xfff8_0000_0000_0001));
    encodes_as("empty text", "");
    encodes_as("text of every width", "aé€😀");
    encodes_as("empty list", Vec::<u8>::new());
    encodes_as("sequence", vec![1u8, 2, 255]);
    encodes_as("record", Point { x: 1, y: 2.5, z: None });
    encodes_as("integer keys", BTreeMap::from([(7, true), (-1, false)]));
    encodes_as("enums", [Move::Idle, Move::Walk(3), Move::Jump { height: 2 }]);
}
