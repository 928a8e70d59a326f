//! The states of a known run, and how near another state is to them.

use rustc_hash::FxHashMap;

use crate::search::explore::features::{FeatureId, FeatureReader, Measure, TICK};
use crate::search::explore::statistics::{Looks, Statistics};

/// The greatest distance in each band. A distance of 1 is one feature wholly off.
pub const BANDS: [f32; 6] = [0.0, 0.04, 0.12, 0.35, 0.9, 2.5];
const MOST_FEATURES: usize = 64;

struct Scale {
    id: FeatureId,
    /// What a difference is multiplied by, and the most that it may then count for.
    factor: f32,
    cap: f32,
    /// Whether it is one that seldom moves, and moved as the run ended.
    marks_end: bool,
}

pub struct Waypoints {
    scales: Vec<Scale>,
    /// One for each tick.
    states: Vec<Vec<f32>>,
    /// The last tick with each state.
    exact: FxHashMap<Vec<u32>, usize>,
}

fn bits(state: &[f32]) -> Vec<u32> {
    state.iter().map(|value| value.to_bits()).collect()
}

/// What is absent must still equal itself.
fn present(value: Option<&f64>) -> f32 {
    value.filter(|own| !own.is_nan()).map_or(-1.0, |own| *own as f32)
}

impl Waypoints {
    /// `readings` are what the reader gave at each tick. Clocks and generators are left out, since a
    /// shorter way changes them.
    pub fn new(reader: &FeatureReader, readings: &[Vec<f64>]) -> Self {
        let looks = Looks { all: readings.len() as u64, endings: 0 };
        let mut scaled = Vec::new();
        for (at, feature) in reader.features.iter().enumerate() {
            let (mut own, mut travel, mut last_change) =
                (Statistics::new(feature.clone()), 0.0, 0.0);
            for pair in readings.windows(2) {
                let [from, to] = [0, 1].map(|side| f64::from(present(pair[side].get(at))));
                last_change = (to - from).abs();
                travel += last_change;
                own.see(from);
                own.see(to);
                own.see_change(to - from, false);
            }
            let is_counter = own.direction().is_some() && own.changes() * 10 > looks.all * 9;
            let is_derived =
                matches!(feature.measure, Measure::Least | Measure::Greatest | Measure::Bag);
            if feature.id == TICK || !own.varies() || own.is_noise() || is_counter || is_derived {
                continue;
            }
            let is_rare = own.changes() * 8 < looks.all;
            let (factor, cap) = match (feature.is_nominal, is_rare) {
                (true, _) => (1.0, 0.1),
                (false, true) => (own.changes() as f64 / travel, 1.0),
                (false, false) => (1.0 / (own.greatest - own.least), 1.0),
            };
            let marks_end = is_rare && last_change > 0.0 && own.direction().is_some();
            scaled.push((at, Scale { id: feature.id, factor: factor as f32, cap, marks_end }));
        }
        scaled.truncate(MOST_FEATURES);
        let state =
            |reading: &Vec<f64>| scaled.iter().map(|(at, _)| present(reading.get(*at))).collect();
        let states: Vec<Vec<f32>> = readings.iter().map(state).collect();
        let exact = states.iter().map(|state| bits(state)).zip(0..).collect();
        Self { scales: scaled.into_iter().map(|(_, scale)| scale).collect(), states, exact }
    }

    pub fn last(&self) -> usize {
        self.states.len() - 1
    }

    /// Where the reader has the features that count.
    pub fn positions(&self, reader: &FeatureReader) -> Vec<Option<usize>> {
        self.scales.iter().map(|scale| reader.position(scale.id)).collect()
    }

    /// The waypoint from `first` on that the state last read is nearest to, and the band of its distance.
    /// Only an exact match is looked for beyond `reach` ticks.
    pub fn nearest(
        &self,
        reader: &FeatureReader,
        positions: &[Option<usize>],
        first: usize,
        reach: usize,
    ) -> Option<(usize, usize)> {
        let state: Vec<f32> =
            positions.iter().map(|at| present(at.map(|at| &reader.values[at]))).collect();
        if let Some(at) = self.exact.get(&bits(&state)).filter(|at| **at >= first + reach) {
            return Some((*at, 0));
        }
        let distance = |at: usize| -> f32 {
            let pairs = self.scales.iter().zip(&self.states[at]).zip(&state);
            pairs.map(|((scale, a), b)| ((a - b).abs() * scale.factor).min(scale.cap)).sum()
        };
        let band = |distance: f32| BANDS.iter().position(|most| distance <= *most);
        let at_end = self.scales.iter().zip(&self.states[self.last()]).zip(&state);
        let mut marks = at_end.filter(|((scale, _), _)| scale.marks_end).peekable();
        let has_marks = marks.peek().is_some();
        if has_marks && marks.all(|((_, a), b)| a == b) {
            return Some((self.last(), band(distance(self.last())).unwrap_or(BANDS.len() - 1)));
        }
        let end = (first + reach).min(self.last() + usize::from(!has_marks));
        let (least, at) =
            (first..end).rev().map(|at| (distance(at), at)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((at, band(least)?))
    }
}
