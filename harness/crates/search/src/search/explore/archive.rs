//! What the search has reached: each cell, with the best run to it.

use std::collections::BTreeMap;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::approach::Precedent;
use super::features::{FeatureId, Measure, TICK, feature_id};
use super::statistics::{Looks, Statistics};
use super::strategy::Objective;
use super::trail::Spot;
use crate::case::generate::pick;
use crate::project::Game;

/// Past these, nothing more is taken in, which keeps memory flat.
const MOST_CELLS: usize = 60_000;
const MOST_OF_A_DIMENSION: usize = 2_000;
const MOST_NOMINAL_VALUES: usize = 48;
/// A tally with more levels than this can be run up at will.
const MOST_TELLING_LEVELS: usize = 80;
const MOST_PRECEDENTS: usize = 8;
const MOST_KEEPERS: usize = 2_000;
/// Enough for a run that meets an entry of `must_reach` to be compared next.
const TARGET_NOVELTY: f64 = 1e6;

/// A kind of cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Dimension {
    /// The blocks of code of the scout with this number.
    Code(usize),
    /// The levels of a feature while the game goes on.
    Value(FeatureId),
    /// The same for one that seldom moves, with the earliest run and not the richest.
    Earliest(FeatureId),
    /// The levels to which a feature moved as the game ended.
    Ending(FeatureId),
    /// How far a feature moved at once.
    Change(FeatureId),
    /// The level of one feature as another, which seldom moves, did.
    Pair { moved: FeatureId, other: FeatureId },
    /// The entries of `must_reach`.
    Target,
}

pub type Cell = (Dimension, i32);

/// Of two arrivals at one cell, the greater is the better to go on from: the richer, then the earlier.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Quality {
    pub resource: f32,
    pub earliness: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub cell: Cell,
    pub tick: u32,
    pub quality: Quality,
    pub is_over: bool,
}

struct Elite {
    spot: Spot,
    quality: Quality,
    is_over: bool,
}

#[derive(Default)]
struct Levels {
    /// In the order in which they were reached.
    reached: Vec<i32>,
    least: i32,
    greatest: i32,
    /// How many cells the archive had when each of those was reached.
    reached_at: [usize; 2],
}

#[derive(Default)]
pub struct Archive {
    elites: FxHashMap<Cell, Elite>,
    dimensions: BTreeMap<Dimension, Levels>,
    /// Cells that were hard to reach, the latest last.
    frontier: Vec<Cell>,
    /// Those of them that have not been stored.
    keepers: FxHashSet<Cell>,
    pub statistics: BTreeMap<FeatureId, Statistics>,
    pub looks: Looks,
    /// For each way in which a feature seldom moves, the latest states from which it did.
    pub precedents: BTreeMap<Objective, Vec<Precedent>>,
    pub score: Option<FeatureId>,
    /// The feature whose running out ends the game, if one does.
    pub resource: Option<FeatureId>,
}

impl Archive {
    pub fn of(game: &Game) -> Self {
        Self { score: Some(feature_id(&game.score_path(), Measure::Total)), ..Self::default() }
    }

    /// Blocks of code, and other cells.
    pub fn reached(&self) -> (u64, u64) {
        let code = self.dimensions.range(Dimension::Code(0)..Dimension::Value(0));
        let blocks: usize = code.map(|(_, levels)| levels.reached.len()).sum();
        (blocks as u64, (self.elites.len() - blocks) as u64)
    }

    pub fn quality(&self, cell: &Cell) -> Option<Quality> {
        self.elites.get(cell).map(|elite| elite.quality)
    }

    pub fn size(&self, dimension: Dimension) -> usize {
        self.dimensions.get(&dimension).map_or(0, |levels| levels.reached.len())
    }

    /// Whether a feature's record in this direction is among the archive's later cells.
    pub fn is_advancing(&self, id: FeatureId, is_up: bool) -> bool {
        let levels = self.dimensions.get(&Dimension::Value(id));
        levels.is_some_and(|own| own.reached_at[usize::from(is_up)] * 10 > self.elites.len() * 8)
    }

    /// Whether a feature mostly counts time or effort, which any play adds to.
    pub fn is_counter(&self, own: &Statistics) -> bool {
        let is_run_up = self.size(Dimension::Value(own.feature.id)) > MOST_TELLING_LEVELS;
        own.direction().is_some()
            && (is_run_up || !own.is_rare(self.looks))
            && Some(own.feature.id) != self.score
    }

    /// What a new cell is worth to the strategy that reached it, from 0 to 1.
    pub fn reward(&self, (dimension, level): Cell, objective: Option<FeatureId>) -> f64 {
        let (Dimension::Value(id) | Dimension::Change(id)) = dimension else {
            return f64::from(matches!(dimension, Dimension::Code(_) | Dimension::Target));
        };
        let (Some(own), Some(levels)) = (self.statistics.get(&id), self.dimensions.get(&dimension))
        else {
            return 0.0;
        };
        let is_telling =
            Some(id) == self.score || own.direction().is_some() && !self.is_counter(own);
        match (dimension, is_telling) {
            _ if own.feature.is_nominal || level != levels.least && level != levels.greatest => 0.0,
            // A score that rises without end says less with each step.
            (Dimension::Value(_), true) => 0.8 * (10.0 / (levels.reached.len() as f64).max(10.0)),
            (Dimension::Value(_), false) if objective == Some(id) && !self.is_counter(own) => {
                if own.is_whole { 0.5 } else { 0.2 }
            }
            (Dimension::Change(_), true) => 0.5,
            _ => 0.0,
        }
    }

    /// Whether a feature's values say nothing of how far play has got.
    pub fn passes_over(&self, id: FeatureId) -> bool {
        self.statistics.get(&id).is_some_and(|own| {
            own.is_noise()
                || id != TICK && own.is_clock(self.looks)
                || own.feature.is_nominal && self.size(Dimension::Value(id)) >= MOST_NOMINAL_VALUES
        })
    }

    pub fn learn(&mut self, statistics: Vec<Statistics>, looks: Looks) {
        self.looks.all += looks.all;
        self.looks.endings += looks.endings;
        for more in statistics {
            self.statistics.entry(more.feature.id).and_modify(|own| own.add(&more)).or_insert(more);
        }
        let fatalities = self.statistics.iter().map(|(id, own)| (own.fatality(self.looks), *id));
        let most =
            fatalities.filter(|(fatality, _)| *fatality > 0.4).max_by(|a, b| a.0.total_cmp(&b.0));
        self.resource = most.map(|(_, id)| id);
    }

    pub fn add_precedents(&mut self, more: BTreeMap<Objective, Precedent>) {
        for (step, precedent) in more {
            let known = self.precedents.entry(step).or_default();
            known.drain(..usize::from(known.len() == MOST_PRECEDENTS));
            known.push(precedent);
        }
    }

    /// Takes in an arrival, and gives how novel it is. A cell counts for less the more there are like it.
    pub fn enter(&mut self, arrival: &Arrival, end: &Spot) -> f64 {
        let Arrival { cell: cell @ (dimension, level), tick, quality, is_over } = *arrival;
        let elite = Elite { spot: Spot { trail: end.trail.clone(), tick }, quality, is_over };
        if let Some(known) = self.elites.get_mut(&cell) {
            if quality > known.quality {
                *known = elite;
            }
            return 0.0;
        }
        let feature = match dimension {
            Dimension::Value(id)
            | Dimension::Earliest(id)
            | Dimension::Ending(id)
            | Dimension::Change(id) => Some(id),
            Dimension::Pair { other, .. } => Some(other),
            Dimension::Code(_) | Dimension::Target => None,
        };
        let size = self.size(dimension);
        let is_full = size >= MOST_OF_A_DIMENSION || self.elites.len() >= MOST_CELLS;
        if feature.is_some_and(|id| is_full || self.passes_over(id)) {
            return 0.0;
        }
        let statistics = feature.and_then(|id| self.statistics.get(&id));
        let levels = self.dimensions.entry(dimension).or_default();
        let is_record = size == 0 || !(levels.least..=levels.greatest).contains(&level);
        let is_ordered = statistics.is_some_and(|own| !own.feature.is_nominal);
        let rarity = 1.0 / (1 + size) as f64;
        let novelty = match dimension {
            Dimension::Target => TARGET_NOVELTY,
            Dimension::Code(_) => 1.0,
            Dimension::Earliest(_) => 0.0,
            Dimension::Value(_) if is_record && is_ordered => rarity.sqrt(),
            Dimension::Pair { .. } => rarity * if is_record { 0.3 } else { 0.1 },
            _ => rarity,
        };
        if is_record {
            levels.reached_at[usize::from(level > levels.greatest)] = self.elites.len();
        }
        (levels.least, levels.greatest) = match size {
            0 => (level, level),
            _ => (levels.least.min(level), levels.greatest.max(level)),
        };
        levels.reached.push(level);
        self.elites.insert(cell, elite);
        if novelty >= 0.1 && self.keepers.len() < MOST_KEEPERS {
            self.keepers.insert(cell);
        }
        self.frontier.extend((novelty >= 0.05 && !is_over).then_some(cell));
        novelty
    }

    /// The run to a feature's greatest or least level, or to one near it.
    pub fn extreme(
        &self,
        id: FeatureId,
        is_up: bool,
        hurries: bool,
        rng: &mut Rng,
    ) -> Option<Spot> {
        let mut levels = self.dimensions.get(&Dimension::Value(id))?.reached.clone();
        levels.sort_unstable_by_key(|level| if is_up { -level } else { *level });
        let near = levels.len().min(*pick(&[1, 1, 2, 4, 12], rng));
        Some(self.elite((Dimension::Value(id), *pick(&levels[..near], rng)), hurries).spot.clone())
    }

    fn elite(&self, cell: Cell, hurries: bool) -> &Elite {
        let earliest = match cell {
            (Dimension::Value(id), level) if hurries => {
                self.elites.get(&(Dimension::Earliest(id), level))
            }
            _ => None,
        };
        earliest.unwrap_or(&self.elites[&cell])
    }

    /// A run to a cell that was hard to reach, and most likely to a recent one.
    pub fn promising(&self, hurries: bool, rng: &mut Rng) -> Option<Spot> {
        let recent = self.frontier.len().min(*pick(&[4, 16, 64, 256, usize::MAX], rng));
        let recent =
            Some(&self.frontier[self.frontier.len() - recent..]).filter(|own| !own.is_empty())?;
        Some(self.elite(*pick(recent, rng), hurries))
            .filter(|elite| !elite.is_over)
            .map(|elite| elite.spot.clone())
    }

    /// The runs worth keeping for a later search, of those that no earlier call gave.
    pub fn take_keepers(&mut self) -> Vec<Spot> {
        let mut cells: Vec<Cell> = self.keepers.drain().collect();
        cells.sort_unstable();
        cells.iter().map(|cell| self.elites[cell].spot.clone()).collect()
    }
}
