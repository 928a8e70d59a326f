//! Watches one expedition's runs for what no run has reached before.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use samerun_sdk::digest::Mask;

use super::atlas::Atlas;
use super::gauges::{Aspect, GaugeId, Gauges, level};
use super::habits::{Character, Habits};

/// The gauge that counts ticks, which stands in for all of a game's clocks.
pub const SURVIVAL: GaugeId = 1;
/// What happens between two looks this close is taken for one event.
const BRIEF_TICKS: u32 = 16;
pub const FULL_VITALITY: u32 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Feature {
    /// A block of code ran, this roughly often in one tick.
    Block { counter: u32, how_often: u8 },
    /// A gauge has a level while the game goes on.
    Level(GaugeId, i32),
    /// A gauge moved by this much, in one tick or else in a few.
    Step { gauge: GaugeId, size: i32, in_one_tick: bool },
    /// A gauge moved to a level as the game ended.
    Ending(GaugeId, i32),
    /// A gauge of progress moved while another stood at a level, as a combo does at its cap.
    Meeting { moved: GaugeId, standing: GaugeId, level: i32 },
    /// The state meets the entry of `must_reach` at this position.
    Target(u32),
}

/// What one gauge read from a tick on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    pub tick: u32,
    pub value: f64,
    pub untidiness: u32,
}

/// Of two arrivals at one level, the lesser is the better to go on from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Price {
    /// A grid's own, or else how far the vital gauge falls short of `FULL_VITALITY`.
    pub untidiness: u32,
    pub tick: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub feature: Feature,
    pub price: Price,
}

/// What an expedition tries to push on.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    pub gauge: GaugeId,
    pub level: i32,
    pub upwards: bool,
}

impl Aim {
    pub fn is_passed_by(&self, gauge: GaugeId, level: i32) -> bool {
        gauge == self.gauge && if self.upwards { level > self.level } else { level < self.level }
    }
}

pub struct Lookout<'a> {
    pub aim: Option<Aim>,
    /// The gauge whose `readings` are kept.
    pub followed: Option<GaugeId>,
    /// At the start of the current run, and at each move since.
    pub readings: Vec<Reading>,
    /// Those of the current run, in order. The caller takes them.
    pub arrivals: Vec<Arrival>,
    /// The tick of the last state seen, and whether the game was over there.
    pub last_seen: (u32, bool),
    pub tally: Tally,
    mask: &'a Mask,
    gauges: Gauges,
    /// The vital gauge's last reading.
    vitality: u32,
    known: Known<'a>,
    /// For each counter, a bit for each `how_often` that has been seen.
    blocks: Vec<u8>,
}

/// What was seen of the gauges' habits.
#[derive(Default)]
pub struct Tally {
    pub habits: FxHashMap<GaugeId, Habits>,
    pub grids: Vec<GaugeId>,
    pub single_ticks: u64,
}

struct Known<'a> {
    atlas: &'a Atlas,
    own: FxHashMap<Feature, Price>,
}

impl Known<'_> {
    /// Whether an arrival is the first or, where that is wanted, better than the one known.
    fn admits(&mut self, arrival: Arrival, wants_better: bool) -> bool {
        let known = self
            .own
            .get(&arrival.feature)
            .copied()
            .or_else(|| self.atlas.price_to_beat(arrival.feature));
        let is_admitted = known.is_none_or(|price| wants_better && arrival.price < price);
        if is_admitted {
            self.own.insert(arrival.feature, arrival.price);
        }
        is_admitted
    }
}

impl<'a> Lookout<'a> {
    pub fn new(atlas: &'a Atlas, mask: &'a Mask) -> Self {
        Self {
            aim: None,
            followed: None,
            readings: Vec::new(),
            arrivals: Vec::new(),
            last_seen: (0, false),
            tally: Tally::default(),
            mask,
            gauges: Gauges::new(),
            vitality: 0,
            known: Known { atlas, own: FxHashMap::default() },
            blocks: atlas.blocks.clone(),
        }
    }

    /// Takes in the counters as they are on reaching `tick`. Call it before [`state`](Self::state).
    pub fn counters(&mut self, counters: &[u8], tick: u32, in_one_tick: bool) {
        const CHUNK: usize = 32;
        self.blocks.resize(self.blocks.len().max(counters.len()), 0);
        for (number, chunk) in counters.as_chunks::<CHUNK>().0.iter().enumerate() {
            if *chunk == [0; CHUNK] {
                continue;
            }
            let known = &self.blocks[number * CHUNK..][..CHUNK];
            // Counted without branches, as nearly every chunk holds nothing new.
            let is_new = |(&count, &known): (&u8, &u8)| u8::from((count > 0) & (known == 0));
            if !in_one_tick && chunk.iter().zip(known).map(is_new).sum::<u8>() == 0 {
                continue;
            }
            for (counter, &count) in (number * CHUNK..).zip(chunk).filter(|(_, count)| **count > 0)
            {
                let how_often = match count {
                    _ if !in_one_tick => 0,
                    ..=4 => count - 1,
                    5..=8 => 4,
                    9..=32 => 5,
                    _ => 6,
                };
                // The first bit also says that the block ran at all.
                let unseen = (1 << how_often | 1) & !self.blocks[counter];
                if unseen != 0 {
                    self.blocks[counter] |= unseen;
                    let arrival = |how_often| Arrival {
                        feature: Feature::Block { counter: counter as u32, how_often },
                        price: Price { untidiness: 0, tick },
                    };
                    self.arrivals.extend((0..7).filter(|bit| unseen >> bit & 1 == 1).map(arrival));
                }
            }
        }
    }

    /// Takes in the state from which a run goes on, which is no move of any gauge.
    pub fn resume(&mut self, state: &[u8], tick: u32, over: bool) {
        let Self { gauges, known, arrivals, .. } = self;
        let mut reading = self.readings.last().copied().unwrap_or_default();
        gauges.read(state, self.mask, |movement| {
            if known.atlas.vital == Some(movement.gauge) {
                self.vitality = movement.to as u32;
            }
            if self.followed == Some(movement.gauge) {
                (reading.value, reading.untidiness) = (movement.to, movement.untidiness);
            }
            let arrival = Arrival {
                feature: Feature::Level(movement.gauge, level(movement.to, 8.0, 1.0).clamp(-8, 8)),
                price: Price { untidiness: movement.untidiness, tick },
            };
            // A setup's small choices, such as a mode, are places to go on from.
            if tick == 0 && !over && movement.to.abs() <= 8.0 && known.admits(arrival, false) {
                arrivals.push(arrival);
            }
        });
        self.readings.clear();
        self.readings.push(Reading { tick, ..reading });
        self.last_seen = (tick, over);
    }

    pub fn state(&mut self, state: &[u8], tick: u32, over: bool) {
        let Self { gauges, known, arrivals, tally, aim, .. } = self;
        let in_one_tick = self.last_seen.0 + 1 == tick;
        let is_brief = tick <= self.last_seen.0 + BRIEF_TICKS;
        tally.single_ticks += u64::from(in_one_tick);
        let atlas = known.atlas;
        let mut arrive = |feature, untidiness, wants_better| {
            let arrival = Arrival { feature, price: Price { untidiness, tick } };
            if known.admits(arrival, wants_better) {
                arrivals.push(arrival);
            }
        };
        for (position, _) in atlas.unmet_targets().filter(|(_, target)| target.is_met_by(state)) {
            arrive(Feature::Target(position), 0, false);
        }
        let (mut rarest, weakness) = (None, FULL_VITALITY.saturating_sub(self.vitality));
        gauges.read(state, self.mask, |movement| {
            let gauge = movement.gauge;
            if self.followed == Some(gauge) {
                let (value, untidiness) = (movement.to, movement.untidiness);
                self.readings.push(Reading { tick, value, untidiness });
            }
            if atlas.vital == Some(gauge) {
                self.vitality = movement.to as u32;
            }
            let habits = tally.habits.entry(gauge).or_default();
            habits.note(&movement, tick, in_one_tick);
            if movement.aspect == Aspect::Total && movement.from > 0.0 && movement.to <= 0.0 {
                habits.note_zero(over);
            }
            let character = atlas.character(gauge);
            let is_progress = character == Character::Progress && atlas.vital.is_some();
            match character {
                Character::Noise => return,
                Character::Progress => {
                    rarest = rarest.max(Some((Reverse(atlas.moves(gauge)), gauge)))
                }
                _ => {}
            }
            let is_grid = movement.aspect == Aspect::Packed;
            if is_grid && !tally.grids.contains(&gauge) {
                tally.grids.push(gauge);
            }
            let is_whole = movement.to.fract() == 0.0;
            let reached = if is_whole {
                level(movement.to, 64.0, 16.0)
            } else {
                level(movement.to - movement.to % 4.0, 64.0, 16.0)
            };
            if over {
                arrive(Feature::Ending(gauge, level(movement.to, 32.0, 2.0)), 0, false);
            } else {
                let is_aimed_at = aim.is_some_and(|aim| aim.is_passed_by(gauge, reached));
                let untidiness = if is_grid { movement.untidiness } else { weakness };
                arrive(
                    Feature::Level(gauge, reached),
                    untidiness,
                    is_aimed_at || is_grid || is_progress,
                );
            }
            if is_brief && is_whole && !movement.is_text && movement.from.is_finite() {
                let size = level(movement.to - movement.from, 8.0, 2.0);
                arrive(Feature::Step { gauge, size, in_one_tick }, 0, false);
            }
        });
        if let Some((_, moved)) = rarest.filter(|_| is_brief) {
            for (standing, level) in gauges.standing() {
                if matches!(atlas.character(standing), Character::Event | Character::Progress) {
                    arrive(Feature::Meeting { moved, standing, level }, 0, false);
                }
            }
        }
        let lasted = level(tick.into(), 1.0, 16.0);
        if !over && lasted != level(self.last_seen.0.into(), 1.0, 16.0) {
            arrive(
                Feature::Level(SURVIVAL, lasted),
                weakness,
                aim.is_some_and(|aim| aim.gauge == SURVIVAL),
            );
        }
        self.last_seen = (tick, over);
    }
}
