//! A game that walks through the rows of `vectors.json`.

// Included by path, since linking samerun-sim would bring a second `export!`.
#[path = "../../../src/generators.rs"]
pub mod generators;

use generators::{Lcg, Mulberry32, fnv1a, fnv1a_by_shifts, level_seed};
use samerun_sdk::Sim;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Vectors {
    fnv1a_utf16: Vec<Text>,
    mulberry32_u32: Vec<Stream>,
    lcg: Vec<Stream>,
    level_seed: Vec<Level>,
}

#[derive(Deserialize)]
struct Text {
    text: String,
    hash: u32,
}

#[derive(Deserialize)]
struct Stream {
    seed: u32,
    draws: Vec<u32>,
}

#[derive(Deserialize)]
struct Level {
    level: u32,
    wrapping_u32: u32,
}

#[derive(Serialize)]
struct Row {
    name: String,
    outputs: Vec<u32>,
    expected: Vec<u32>,
}

fn rows() -> Vec<Row> {
    let vectors: Vectors = serde_json::from_str(include_str!("../../../vectors.json")).unwrap();
    let mut rows = Vec::new();
    let mut add = |name, outputs, expected| rows.push(Row { name, outputs, expected });
    for Text { text, hash } in vectors.fnv1a_utf16 {
        add(format!("fnv1a {text}"), vec![fnv1a(&text), fnv1a_by_shifts(&text)], vec![hash; 2]);
    }
    for Stream { seed, draws } in vectors.mulberry32_u32 {
        let mut rng = Mulberry32::new(seed);
        add(format!("mulberry32 {seed}"), draws.iter().map(|_| rng.next_u32()).collect(), draws);
    }
    for Stream { seed, draws } in vectors.lcg {
        let mut rng = Lcg::new(seed);
        add(format!("lcg {seed}"), draws.iter().map(|_| rng.next_u32()).collect(), draws);
    }
    for Level { level, wrapping_u32 } in vectors.level_seed {
        add(format!("level {level}"), vec![level_seed(level)], vec![wrapping_u32]);
    }
    rows
}

struct Walk {
    rows: Vec<Row>,
    at: usize,
}

#[derive(Deserialize)]
struct Input {
    reverse: bool,
}

impl Sim for Walk {
    type Setup = IgnoredAny;
    type Input = Input;

    fn init(_: IgnoredAny) -> Self {
        Self { rows: rows(), at: 0 }
    }

    fn step(&mut self, input: &Input) {
        let count = self.rows.len();
        self.at = (self.at + if input.reverse { count - 1 } else { 1 }) % count;
    }

    fn state(&self) -> impl Serialize {
        &self.rows[self.at]
    }

    /// Checks every row, so that no tape can miss one.
    fn invariant(&self) -> Result<(), String> {
        match self.rows.iter().find(|row| row.outputs != row.expected) {
            Some(row) => Err(format!("{} gives {:?}", row.name, row.outputs)),
            None => Ok(()),
        }
    }
}

samerun_sdk::export!("generators" => Walk);
