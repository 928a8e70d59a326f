//! Seeds and random streams. A stream serializes, so that it saves with its game.

use serde::{Deserialize, Serialize};

const FNV_OFFSET_BASIS: u32 = 2_166_136_261;
const FNV_PRIME: u32 = 16_777_619;

/// FNV-1a over UTF-16 code units, which is what JavaScript's `charCodeAt` gives.
pub fn fnv1a(text: &str) -> u32 {
    text.encode_utf16()
        .fold(FNV_OFFSET_BASIS, |hash, unit| (hash ^ u32::from(unit)).wrapping_mul(FNV_PRIME))
}

/// [`fnv1a`] with the multiplication spelled as shifts and adds.
pub fn fnv1a_by_shifts(text: &str) -> u32 {
    text.encode_utf16().fold(FNV_OFFSET_BASIS, |hash, unit| {
        let mixed = hash ^ u32::from(unit);
        [1, 4, 7, 8, 24].iter().fold(mixed, |sum, shift| sum.wrapping_add(mixed << shift))
    })
}

/// The seed of a numbered level.
pub fn level_seed(level: u32) -> u32 {
    level.wrapping_mul(2_654_435_761).wrapping_add(88_172_645)
}

/// The mulberry32 stream. It serializes as `{ "state": n }`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mulberry32 {
    pub state: u32,
}

impl Mulberry32 {
    pub fn new(seed: u32) -> Self {
        Self { state: seed }
    }

    pub fn next_u32(&mut self) -> u32 {
        self.state = self.state.wrapping_add(0x6D2B_79F5);
        let mut t = self.state;
        t = (t ^ (t >> 15)).wrapping_mul(t | 1);
        t ^= t.wrapping_add((t ^ (t >> 7)).wrapping_mul(t | 61));
        t ^ (t >> 14)
    }

    /// A draw in [0, 1).
    pub fn next_f64(&mut self) -> f64 {
        f64::from(self.next_u32()) / 4_294_967_296.0
    }
}

/// A linear congruential stream. It serializes as a bare number.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Lcg {
    pub state: u32,
}

impl Lcg {
    pub fn new(state: u32) -> Self {
        Self { state }
    }

    /// Seeds the stream with the text's hash, or with 1 where that is 0.
    pub fn from_text(text: &str) -> Self {
        Self::new(fnv1a(text).max(1))
    }

    pub fn next_u32(&mut self) -> u32 {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.state
    }
}
