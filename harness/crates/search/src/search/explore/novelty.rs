//! Watches an episode's states for cells that no run has reached: of single features, then of pairs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use samerun_sdk::digest::Mask;

use super::approach::Precedent;
use super::archive::{Archive, Arrival, Cell, Dimension, Quality};
use super::features::{FeatureReader, Measure, level};
use super::statistics::{Looks, Statistics};
use super::strategy::Objective;
use crate::state::Target;

/// A change between two looks this close is taken for one event.
const BRIEF_TICKS: f64 = 8.0;
/// A feature with more levels than this takes part in no pair.
const MOST_PAIRED_LEVELS: usize = 20;

#[derive(Clone, Copy)]
struct Role {
    is_watched: bool,
    /// How often it has changed, if that is seldom.
    rarity: Option<u64>,
    is_paired: bool,
    is_nominal: bool,
}

pub struct Watcher<'a> {
    pub reader: FeatureReader,
    /// Those since the caller last took them.
    pub arrivals: Vec<Arrival>,
    pub statistics: Vec<Statistics>,
    pub looks: Looks,
    /// The first of each kind.
    pub precedents: BTreeMap<Objective, Precedent>,
    pub resource: f32,
    /// What the state before the current one read as, and the start of the current run.
    before: Vec<f64>,
    at_start: Vec<f64>,
    /// What other runs from that start read as in their first ticks.
    siblings: Vec<Vec<f64>>,
    roles: Vec<Role>,
    resource_at: Option<usize>,
    known: Known<'a>,
    mask: &'a Mask,
    targets: Vec<(i32, &'a Target)>,
}

struct Known<'a> {
    archive: &'a Archive,
    /// The archive's cells that have been met, and this episode's own.
    met: FxHashMap<Cell, Quality>,
}

impl Known<'_> {
    #[inline]
    fn admits(&mut self, cell: Cell, quality: Quality, wants_better: bool) -> bool {
        let mut is_new = false;
        let known = self.met.entry(cell).or_insert_with(|| {
            let known = self.archive.quality(&cell);
            is_new = known.is_none();
            known.unwrap_or(quality)
        });
        let is_better = wants_better && quality > *known;
        if is_better {
            *known = quality;
        }
        is_new || is_better
    }
}

impl<'a> Watcher<'a> {
    pub fn new(archive: &'a Archive, mask: &'a Mask, targets: &'a [Target]) -> Self {
        let is_unmet = |(at, _): &(i32, _)| archive.quality(&(Dimension::Target, *at)).is_none();
        Self {
            reader: FeatureReader::new(),
            arrivals: Vec::new(),
            statistics: Vec::new(),
            looks: Looks::default(),
            precedents: BTreeMap::new(),
            resource: 0.0,
            before: Vec::new(),
            at_start: Vec::new(),
            siblings: Vec::new(),
            roles: Vec::new(),
            resource_at: None,
            known: Known { archive, met: FxHashMap::default() },
            mask,
            targets: (0..).zip(targets).filter(is_unmet).collect(),
        }
    }

    fn read(&mut self, state: &[u8], tick: u32) {
        self.reader.read(state, tick, self.mask);
        let archive = self.known.archive;
        for feature in &self.reader.features[self.roles.len()..] {
            let (id, known) = (feature.id, archive.statistics.get(&feature.id));
            let is_watched = !archive.passes_over(id) && !feature.measure.is_hash();
            let is_plain = matches!(feature.measure, Measure::Total | Measure::Filled);
            let known = known.filter(|own| is_watched && is_plain && own.varies());
            if archive.resource == Some(id) {
                self.resource_at = Some(self.roles.len());
            }
            self.roles.push(Role {
                is_watched,
                rarity: known.filter(|own| own.is_rare(archive.looks)).map(Statistics::changes),
                is_paired: known.is_some()
                    && archive.size(Dimension::Value(id)) <= MOST_PAIRED_LEVELS,
                is_nominal: feature.is_nominal,
            });
            self.statistics.push(Statistics::new(feature.clone()));
        }
        self.before.resize(self.roles.len(), f64::NAN);
        self.resource =
            self.resource_at.map_or(0.0, |at| self.reader.values[at].max(f64::MIN) as f32);
    }

    /// Takes in the state from which the next runs start.
    pub fn start_at(&mut self, state: &[u8], tick: u32, is_over: bool) {
        if tick == 0 {
            // A setup's choices, such as a mode, are cells too.
            self.before.clear();
            self.see(state, tick, is_over);
        } else {
            self.read(state, tick);
        }
        self.at_start.clone_from(&self.reader.values);
        self.siblings.clear();
        self.restart();
    }

    /// The next state follows the start again.
    pub fn restart(&mut self) {
        self.before.clone_from(&self.at_start);
    }

    /// What differs between two runs from one state is what the input moves.
    fn compare_with_siblings(&mut self, tick: u32) {
        let values = &self.reader.values;
        if !self
            .at_start
            .first()
            .is_some_and(|start| (2.0..=4.0).contains(&(f64::from(tick) - start)))
        {
            return;
        }
        let Some(sibling) = self.siblings.iter().find(|own| own[0] == values[0]) else {
            return self.siblings.push(values.clone());
        };
        for ((own, a), b) in self.statistics.iter_mut().zip(sibling).zip(values) {
            own.counts.forks += 1;
            own.counts.steered += u64::from(a.to_bits() != b.to_bits());
        }
    }

    pub fn see(&mut self, state: &[u8], tick: u32, is_over: bool) {
        self.read(state, tick);
        self.compare_with_siblings(tick);
        let Self { reader, before, roles, known, arrivals, statistics, precedents, .. } = self;
        let quality = Quality { resource: self.resource, earliness: -(tick as i32) };
        let mut arrive = |cell: Cell, wants_better| {
            let is_by_time = matches!(cell.0, Dimension::Earliest(_));
            let quality =
                Quality { resource: if is_by_time { 0.0 } else { quality.resource }, ..quality };
            if known.admits(cell, quality, wants_better) {
                arrivals.push(Arrival { cell, tick, quality, is_over });
            }
        };
        for (position, _) in self.targets.iter().filter(|(_, target)| target.is_met_by(state)) {
            arrive((Dimension::Target, *position), false);
        }
        let level_of = |role: &Role, value: f64| match role.is_nominal {
            true => value as i32,
            false => level(value, 64.0, 16.0),
        };
        let (is_brief, mut rarest) =
            (f64::from(tick) - before[0] <= BRIEF_TICKS, None::<(u64, usize)>);
        self.looks.all += u64::from(tick > 0);
        self.looks.endings += u64::from(is_over);
        for (at, (&from, &to)) in before.iter().zip(&reader.values).enumerate() {
            if from == to || to.is_nan() {
                continue;
            }
            let (role, id) = (&roles[at], reader.features[at].id);
            if tick == 0 {
                statistics[at].see_start(to);
            }
            statistics[at].see(to);
            statistics[at].see_change(to - from, is_over);
            if !role.is_watched {
                continue;
            }
            let reached = level_of(role, to);
            if is_over {
                arrive((Dimension::Ending(id), level(reached.into(), 16.0, 4.0)), false);
            } else if from.is_nan() || reached != level_of(role, from) {
                arrive((Dimension::Value(id), reached), true);
                if role.rarity.is_some() && quality.resource != 0.0 {
                    arrive((Dimension::Earliest(id), reached), true);
                }
            }
            if is_brief && at > 0 && !role.is_nominal && (to - from).fract() == 0.0 {
                arrive((Dimension::Change(id), level(to - from, 8.0, 2.0)), false);
            }
            if is_brief && role.rarity.is_some() && !role.is_nominal && !from.is_nan() {
                precedents.entry(Objective { feature: id, is_up: to > from }).or_insert_with(
                    || {
                        let all = reader.features.iter().zip(&*before).skip(1);
                        let plain =
                            all.filter(|(own, value)| own.is_plain_number() && !value.is_nan());
                        plain.map(|(own, value)| (own.id, *value)).collect()
                    },
                );
            }
            if let Some(changes) =
                role.rarity.filter(|own| rarest.is_none_or(|(most, _)| *own < most))
            {
                rarest = Some((changes, at));
            }
        }
        if let Some((_, moved)) = rarest.filter(|_| is_brief) {
            let moved = reader.features[moved].id;
            for ((role, feature), value) in roles.iter().zip(&reader.features).zip(&*before) {
                if role.is_paired && !value.is_nan() && feature.id != moved {
                    arrive(
                        (Dimension::Pair { moved, other: feature.id }, level_of(role, *value)),
                        false,
                    );
                }
            }
        }
        before.copy_from_slice(&reader.values);
    }

    /// Takes in the blocks of code that a run has entered by `tick`, as a session lists them.
    pub fn see_code(&mut self, scout: usize, blocks: &[u8], tick: u32, is_over: bool) {
        let quality = Quality { resource: self.resource, earliness: -(tick as i32) };
        let cells = blocks
            .as_chunks()
            .0
            .iter()
            .map(|own| (Dimension::Code(scout), i32::from_le_bytes(*own)));
        let new = cells.filter(|cell| self.known.archive.quality(cell).is_none());
        self.arrivals.extend(new.map(|cell| Arrival { cell, tick, quality, is_over }));
    }
}
