//! What the shim is to change and record while a compiled game runs. `c/shim.h` in the build crate is the other side.

use serde::{Deserialize, Serialize};

use crate::World;

/// Something that a platform gives a game, and another may give otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    Maths,
    Fused,
    Sort,
    Clock,
    Random,
    Zone,
    Locale,
    Directory,
    Threads,
    Heap,
    Sign,
}

impl Source {
    pub(crate) const ALL: [Self; 11] = {
        use Source::*;
        [Maths, Fused, Sort, Clock, Random, Zone, Locale, Directory, Threads, Heap, Sign]
    };
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interposition {
    pub varied: Vec<Source>,
    pub seed: u32,
    pub threads: u32,
    pub clock_shift_ms: i64,
    /// As `TZ` takes it.
    pub zone: Option<String>,
    /// Whether the clock and randomness are the same in every run, where they are not varied.
    pub holds_still: bool,
    /// The calls to change, by [`Event::site`](crate::trace::Event::site). `None` is all of them.
    pub sites: Option<Vec<u64>>,
    /// Results to give in place of the maths library's.
    pub answers: Vec<Answer>,
    /// The calls to record in [`Run::counters`](crate::Run::counters).
    pub recorded: Vec<Source>,
    pub records_steps: bool,
    pub first_recorded_tick: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub function: String,
    pub arguments: [f64; 2],
    pub result: f64,
}

impl Interposition {
    pub fn varying(source: Source) -> Self {
        Self { varied: vec![source], ..Self::default() }
    }

    /// The shim's `Settings`, then the sites and then the answers.
    pub(crate) fn words(&self, tick_rate: f64) -> Vec<u64> {
        const STEPS: u64 = 0b111 << 16;
        let mask = |sources: &[Source]| sources.iter().fold(0, |mask, own| mask | 1 << *own as u64);
        let sites = self.sites.as_deref().unwrap_or_default();
        let mut words = vec![
            mask(&self.varied),
            mask(&self.recorded) | if self.records_steps { STEPS } else { 0 },
            self.first_recorded_tick.into(),
            self.holds_still.into(),
            self.seed.into(),
            self.threads.into(),
            World::START_MS as u64,
            self.clock_shift_ms as u64,
            (1e6 / tick_rate) as u64,
            self.sites.is_some().into(),
            sites.len() as u64,
            self.answers.len() as u64,
        ];
        words.extend(sites);
        for Answer { function, arguments: [a, b], result } in &self.answers {
            words.extend(
                name_words(function).into_iter().chain([a, b, result].map(|own| own.to_bits())),
            );
        }
        words
    }
}

pub(crate) fn name_words(name: &str) -> [u64; 2] {
    let mut bytes = [0; 16];
    bytes.iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte);
    let both = u128::from_le_bytes(bytes);
    [both as u64, (both >> 64) as u64]
}
