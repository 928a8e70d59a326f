//! All that the search has reached.
//!
//! Each gauge has a *ladder* of the levels reached, and each level the best spot known for it.

mod choice;
mod targets;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::climb::Goal;
use super::expedition::Find;
use super::gauges::GaugeId;
use super::habits::{Character, Habits};
use super::lookout::{Aim, Arrival, FULL_VITALITY, Feature, Price, SURVIVAL, Tally};
use super::trail::Spot;

/// The ladder of spots that reached new code, in the order of their discovery.
pub const CODE: GaugeId = 0;
/// Past this many features, new ones in the state are not kept, so memory stays flat.
const MOST_FEATURES: usize = 100_000;
/// A spot that has been tried this often gives way to any other at its level.
const STALE_TRIES: u32 = 3;

#[derive(Default)]
pub struct Atlas {
    /// For each counter, a bit for each `how_often` that has been seen.
    pub blocks: Vec<u8>,
    score: Option<GaugeId>,
    /// The entries of `must_reach` that no run has met, by their positions.
    targets: BTreeMap<u32, targets::Sought>,
    /// Of two spots at one level, the one with more of this left is the better.
    pub vital: Option<GaugeId>,
    prices: FxHashMap<Feature, Price>,
    ladders: BTreeMap<GaugeId, Ladder>,
    characters: FxHashMap<GaugeId, Character>,
    climbs: BTreeMap<Goal, Returns>,
    single_ticks: u64,
}

#[derive(Default)]
struct Ladder {
    rungs: BTreeMap<i32, Rung>,
    habits: Habits,
    is_grid: bool,
    /// How many steps and endings are known.
    events: u32,
    returns: Returns,
}

/// Recent expeditions and what they gained, with the older counting for less.
#[derive(Clone, Copy, Default)]
pub struct Returns {
    tries: f64,
    gains: f64,
}

impl Returns {
    pub fn add(&mut self, gain: f64) {
        const MEMORY: f64 = 0.85;
        (self.tries, self.gains) = (self.tries * MEMORY + 1.0, self.gains * MEMORY + gain);
    }

    pub fn expected(self) -> f64 {
        (self.gains + 0.3) / (self.tries + 1.0)
    }
}

struct Rung {
    spot: Spot,
    /// The climb that reached it, which may well work again from here.
    goal: Option<Goal>,
    tries: u32,
    /// What was left of the vital gauge.
    vitality: u32,
    /// Whether it has been handed out by `take_keepers`.
    is_kept: bool,
}

/// What a find added.
#[derive(Default)]
pub struct Worth {
    /// How much there is to be gained by comparing it on every runtime.
    pub novelty: f64,
    /// The tick by which all that is new in it has happened.
    pub last_tick: u32,
    /// What it did for the expedition's aim, from 0 to 1.
    pub gain: f64,
}

impl Atlas {
    /// `None` for a feature that is new.
    pub fn price_to_beat(&self, feature: Feature) -> Option<Price> {
        let is_full = self.prices.len() >= MOST_FEATURES && !matches!(feature, Feature::Target(_));
        let unbeatable = is_full.then_some(Price { untidiness: 0, tick: 0 });
        self.prices.get(&feature).copied().or(unbeatable)
    }

    pub fn blocks_reached(&self) -> u64 {
        self.blocks.iter().filter(|&&seen| seen != 0).count() as u64
    }

    pub fn features_reached(&self) -> u64 {
        self.prices.len() as u64
    }

    pub fn learn_habits(&mut self, tally: &Tally) {
        self.single_ticks += tally.single_ticks;
        tally
            .habits
            .iter()
            .for_each(|(gauge, habits)| self.ladders.entry(*gauge).or_default().habits.add(habits));
        tally.grids.iter().for_each(|gauge| self.ladders.entry(*gauge).or_default().is_grid = true);
        for (&gauge, ladder) in &self.ladders {
            self.characters.insert(gauge, ladder.habits.character(self.single_ticks));
        }
        let mut vital = self.ladders.iter().filter(|(_, ladder)| ladder.habits.is_vital());
        self.vital = vital.next().map(|(&gauge, _)| gauge);
    }

    #[inline]
    pub fn character(&self, gauge: GaugeId) -> Character {
        match self.characters.get(&gauge) {
            _ if gauge == CODE || gauge == SURVIVAL => Character::Progress,
            character => character.copied().unwrap_or(Character::Fixed),
        }
    }

    pub fn moves(&self, gauge: GaugeId) -> u64 {
        self.ladders.get(&gauge).map_or(0, |ladder| ladder.habits.moves())
    }

    pub fn rises(&self, gauge: GaugeId) -> bool {
        self.ladders.get(&gauge).is_none_or(|ladder| ladder.habits.rising_share() >= 0.5)
    }

    /// How much a gauge is likely to say about getting on in the game.
    fn promise(&self, gauge: GaugeId) -> f64 {
        match self.character(gauge) {
            Character::Noise => 0.0,
            Character::Fixed => 0.02,
            _ if self.sought_at(gauge).is_some() => 6.0,
            _ if gauge == CODE || self.ladders.get(&gauge).is_some_and(|ladder| ladder.is_grid) => {
                3.0
            }
            _ if gauge == SURVIVAL || Some(gauge) == self.score => 2.0,
            Character::Progress => 1.0,
            Character::Event => 0.25,
            Character::Restless => 0.05,
        }
    }

    pub fn enter(&mut self, find: &Find, aim: Option<Aim>, goal: Option<Goal>) -> Worth {
        let mut worth = Worth::default();
        let mut new_code_at = None;
        for arrival in &find.arrivals {
            let spot = Spot { trail: find.end.trail.clone(), tick: arrival.price.tick };
            let (novelty, gain) = match arrival.feature {
                Feature::Block { counter, how_often } => {
                    let counter = counter as usize;
                    self.blocks.resize(self.blocks.len().max(counter + 1), 0);
                    if self.blocks[counter] >> how_often & 1 == 1 {
                        continue;
                    }
                    self.blocks[counter] |= 1 << how_often;
                    new_code_at = Some(spot);
                    if how_often == 0 { (4.0, 1.0) } else { (2.0, 0.5) }
                }
                Feature::Level(gauge, level) => {
                    let vitality = FULL_VITALITY.saturating_sub(arrival.price.untidiness);
                    let rung = Rung { spot, goal, tries: 0, vitality, is_kept: false };
                    self.enter_level(gauge, level, arrival, rung, aim)
                }
                Feature::Meeting { moved, standing, level } => {
                    if self.prices.insert(arrival.feature, arrival.price).is_some() {
                        continue;
                    }
                    (self.meeting_novelty(moved, standing, level), 0.0)
                }
                Feature::Step { gauge, .. } | Feature::Ending(gauge, _)
                    if !self.prices.contains_key(&arrival.feature) =>
                {
                    self.prices.insert(arrival.feature, arrival.price);
                    let promise = self.promise(gauge).min(1.0);
                    let ladder = self.ladders.entry(gauge).or_default();
                    ladder.events += 1;
                    (promise * 8.0 / f64::from(ladder.events + 4), 0.0)
                }
                Feature::Target(position) if self.targets.remove(&position).is_some() => {
                    (targets::NOVELTY, 1.0)
                }
                Feature::Step { .. } | Feature::Ending(..) | Feature::Target(_) => continue,
            };
            if novelty > 0.0 {
                worth.novelty = worth.novelty.max(novelty) + novelty.min(worth.novelty) / 16.0;
                worth.last_tick = arrival.price.tick;
            }
            worth.gain = worth.gain.max(gain);
        }
        if let Some(spot) = new_code_at {
            let rungs = &mut self.ladders.entry(CODE).or_default().rungs;
            // There is no going on from the end of a game.
            let tries =
                if find.is_over && spot.tick == find.end.tick { 2 * STALE_TRIES } else { 0 };
            rungs.insert(
                rungs.len() as i32,
                Rung { spot, goal, tries, vitality: 0, is_kept: false },
            );
        }
        worth
    }

    /// Slips gather where a rare event meets a gauge at either end of its range.
    fn meeting_novelty(&self, moved: GaugeId, standing: GaugeId, level: i32) -> f64 {
        const RARE_MOVES: u64 = 300;
        let rungs = self.ladders.get(&standing).map(|ladder| &ladder.rungs);
        let is_highest = rungs.is_none_or(|rungs| rungs.range(level + 1..).next().is_none());
        match (level == 0 || is_highest, self.moves(moved) < RARE_MOVES) {
            (true, true) => 1.5,
            (true, false) => 0.6,
            (false, _) => 0.05,
        }
    }

    /// Gives the arrival's novelty and gain.
    fn enter_level(
        &mut self,
        gauge: GaugeId,
        level: i32,
        arrival: &Arrival,
        new: Rung,
        aim: Option<Aim>,
    ) -> (f64, f64) {
        let (promise, rises) = (self.promise(gauge).min(1.0), self.rises(gauge));
        let is_aimed_at = f64::from(aim.is_some_and(|aim| aim.is_passed_by(gauge, level)));
        if promise == 0.0
            || self.prices.get(&arrival.feature).is_some_and(|known| *known <= arrival.price)
        {
            return (0.0, 0.0);
        }
        let known = self.prices.insert(arrival.feature, arrival.price);
        let is_healthier = known.is_some_and(|known| arrival.price.untidiness < known.untidiness);
        let ladder = self.ladders.entry(gauge).or_default();
        let rungs = &mut ladder.rungs;
        if let Some(rung) = rungs.get_mut(&level) {
            *rung = Rung { tries: rung.tries / 2, is_kept: rung.is_kept, ..new };
            return (0.0, is_aimed_at * if ladder.is_grid || is_healthier { 0.6 } else { 0.15 });
        }
        let is_furthest =
            if rises { rungs.range(level..).next() } else { rungs.range(..level).next() }.is_none();
        rungs.insert(level, new);
        (promise * (4.0 / (rungs.len() + 3) as f64 + f64::from(is_furthest)), is_aimed_at)
    }

    pub fn credit(&mut self, aim: Aim, gain: f64) {
        self.ladders.entry(aim.gauge).or_default().returns.add(gain);
    }

    pub fn credit_climb(&mut self, goal: Goal, gain: f64) {
        self.climbs.entry(goal).or_default().add(gain);
    }

    /// The spots worth keeping for a later search that have not been handed out before: those that
    /// reached new code, and the furthest on each ladder of progress.
    pub fn take_keepers(&mut self) -> Vec<Spot> {
        let progress: Vec<(GaugeId, bool)> = self
            .ladders
            .keys()
            .filter(|&&gauge| self.character(gauge) == Character::Progress)
            .map(|&gauge| (gauge, self.rises(gauge)))
            .collect();
        let mut keepers = Vec::new();
        for (gauge, rises) in progress {
            let rungs = self.ladders.entry(gauge).or_default().rungs.values_mut();
            let skipped = if gauge == CODE || !rises { 0 } else { rungs.len().saturating_sub(1) };
            for rung in rungs.skip(skipped).take(if gauge == CODE { usize::MAX } else { 1 }) {
                if !std::mem::replace(&mut rung.is_kept, true) {
                    keepers.push(rung.spot.clone());
                }
            }
        }
        keepers
    }
}
