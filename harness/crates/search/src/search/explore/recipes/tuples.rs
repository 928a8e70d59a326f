//! Draws the features that a strategy's cells are made of.

use super::{Draw, plainness, weight};
use crate::case::generate::pick;
use crate::search::explore::archive::Dimension;
use crate::search::explore::features::{FeatureId, Measure, TICK, feature_id};
use crate::search::explore::statistics::Statistics;
use crate::search::explore::strategy::{Method, Tuple};
use crate::state::{Path, Step};

/// A feature that seldom moves and has at most so many levels says which part of the game a state is in.
const MOST_CONTEXT_LEVELS: usize = 12;
const MOST_CONTEXT_FEATURES: usize = 6;
const MOST_PUZZLE_FEATURES: usize = 5;
const MOST_SINGLES: usize = 12;
/// The sizes of the tuples that go with the single features.
const TUPLE_SIZES: [usize; 6] = [2, 2, 3, 3, 4, 4];

impl<'a> Draw<'a> {
    /// Single features, and some pairs and larger tuples.
    pub(super) fn widening_tuples(&mut self, objective: Option<&'a Statistics>) -> Vec<Tuple> {
        let mut singles: Vec<&Statistics> = Vec::new();
        let saves_time = self.saves_time(objective);
        for _ in 0..MOST_SINGLES {
            let is_taken = |own: &Statistics| {
                own.is_only_ending()
                    || singles.iter().any(|other| other.feature.id == own.feature.id)
            };
            let more = self.choose(|own| {
                if is_taken(own)
                    || own.feature.measure.is_hash()
                    || saves_time && own.feature.id == TICK
                {
                    0.0
                } else {
                    plainness(own)
                }
            });
            singles.extend(more);
        }
        let single = |own: &&Statistics| {
            let range = own.range();
            let is_exact =
                own.feature.is_nominal || own.is_whole && range < 2000.0 && own.feature.id != TICK;
            vec![(own.feature.id, if is_exact { 1.0 } else { range / 64.0 })]
        };
        let mut tuples: Vec<Tuple> = singles.iter().map(single).collect();
        tuples.extend(TUPLE_SIZES.map(|size| self.tuple(Method::Width, objective, size)));
        tuples.iter_mut().for_each(|tuple| tuple.sort_by_key(|(id, _)| *id));
        tuples.sort_by(|a, b| a.iter().map(|own| own.0).cmp(b.iter().map(|own| own.0)));
        tuples.dedup_by(|a, b| a.iter().map(|own| own.0).eq(b.iter().map(|own| own.0)));
        tuples
    }

    /// The whole state, if it is a small puzzle's.
    pub(super) fn whole_state(&mut self) -> Option<Tuple> {
        let (archive, of_items) =
            (self.archive, *pick(&[Measure::Bag, Measure::Bag, Measure::Contents], self.rng));
        let whole = self.usable.iter().filter(|own| {
            let is_item = own.feature.path.0.contains(&Step::Any);
            own.feature.measure == if is_item { of_items } else { Measure::Total }
                && own.feature.id != TICK
                && !archive.is_counter(own)
        });
        let moving = whole.clone().filter(|own| !own.is_rare(archive.looks)).count();
        let is_discrete = self.usable.iter().all(|own| own.is_whole || own.feature.is_nominal);
        ((1..=MOST_PUZZLE_FEATURES).contains(&moving) && is_discrete)
            .then(|| whole.map(|own| (own.feature.id, 1.0)).collect())
    }

    /// An axis that sorts the contents of a list into a few bins, which gives a beam its breadth.
    pub(super) fn layouts(&mut self, list: &Statistics) -> Option<(FeatureId, f64)> {
        let is_within = |own: &&&Statistics| {
            own.feature.measure == Measure::Contents
                && own.feature.path.0.starts_with(&list.feature.path.0)
        };
        let bins = f64::from(*pick(&[6, 16], self.rng));
        self.usable.iter().find(is_within).map(|own| (own.feature.id, f64::from(u32::MAX) / bins))
    }

    /// Some features that seldom move, and those that have not moved yet.
    pub(super) fn context(&mut self) -> Tuple {
        let archive = self.archive;
        let is_context = |own: &&Statistics| {
            let is_few = archive.size(Dimension::Value(own.feature.id)) <= MOST_CONTEXT_LEVELS;
            own.is_rare(archive.looks)
                && own.feature.measure == Measure::Total
                && !own.is_noise()
                && (is_few || own.direction().is_some() && !archive.is_counter(own))
        };
        let (mut moved, still): (Vec<_>, Vec<_>) =
            archive.statistics.values().filter(is_context).partition(|own| own.changes() > 0);
        self.rng.shuffle(&mut moved);
        moved.sort_by_key(|own| own.direction().is_none());
        moved.truncate(self.rng.usize(2..=MOST_CONTEXT_FEATURES));
        moved
            .into_iter()
            .chain(still.into_iter().take(24))
            .map(|own| (own.feature.id, 1.0))
            .collect()
    }

    /// What the method starts a tuple with, and `count` more features.
    pub(super) fn tuple(
        &mut self,
        method: Method,
        objective: Option<&'a Statistics>,
        count: usize,
    ) -> Tuple {
        let (archive, payoffs) = (self.archive, self.payoffs);
        let mut chosen: Vec<&Statistics> = Vec::new();
        let is_near = |own: &Statistics, other: Option<&Statistics>| {
            other.is_some_and(|other| other.feature.path.0.first() == own.feature.path.0.first())
        };
        let is_discrete = |own: &Statistics| {
            let total = archive.statistics.get(&feature_id(&own.feature.path, Measure::Total));
            total.is_none_or(|total| total.is_whole)
        };
        let is_objective =
            |own: &Statistics| objective.is_some_and(|other| other.feature.id == own.feature.id);
        match method {
            Method::Width => {}
            Method::Climb => chosen.extend(objective),
            Method::Beam => {
                chosen.extend(self.choose(|own| match own.feature.measure {
                    _ if is_objective(own) || own.feature.is_nominal || own.is_only_ending() => 0.0,
                    Measure::Filled if is_near(own, objective) => 24.0,
                    _ if own.feature.id == TICK => 2.0,
                    _ => f64::from(own.direction().is_some()) * plainness(own),
                }));
            }
        }
        for _ in 0..count {
            let more = self.choose(|own| {
                let prior = match own.feature.measure {
                    _ if own.is_only_ending()
                        || chosen.iter().any(|other| other.feature.id == own.feature.id) =>
                    {
                        0.0
                    }
                    _ if method == Method::Beam
                        && (is_objective(own) || own.feature.measure.is_hash()) =>
                    {
                        0.0
                    }

                    _ if method == Method::Width && own.feature.measure.is_hash() => 0.0,
                    _ if own.feature.measure.is_hash() && !is_discrete(own) => 0.0,
                    _ if method == Method::Width
                        && own.is_rare(archive.looks)
                        && own.direction().is_some() =>
                    {
                        0.0
                    }
                    _ if archive.is_counter(own) && method != Method::Climb => 0.0,
                    _ if own.feature.id == TICK => 1.5,
                    _ if archive.is_counter(own) => 0.2,
                    Measure::Contents | Measure::Bag => 2.0,
                    Measure::Total if !own.feature.path.0.contains(&Step::Any) => {
                        if own.is_rare(archive.looks) { 0.3 } else { 1.5 }
                    }
                    Measure::Total => 0.6,
                    _ => 0.3 * plainness(own),
                };
                // What lies together in the state is likely to belong together.
                let nearness = match chosen.last() {
                    Some(last)
                        if last.feature.path == own.feature.path
                            && last.feature.measure.is_hash() =>
                    {
                        0.0
                    }
                    last if is_near(own, last.copied()) => 2.0,
                    _ => 1.0,
                };
                let control = if own.feature.id == TICK { 0.5 } else { own.control() };
                prior * nearness * control * weight(&payoffs.axes, own.feature.id)
            });
            chosen.extend(more);
        }
        let levels = [200.0, 200.0, 32.0, 16.0, 10.0][chosen.len().min(4)];
        chosen.iter().map(|own| (own.feature.id, self.step(own, levels))).collect()
    }

    /// The width of a feature's steps, for about so many of them.
    fn step(&mut self, own: &Statistics, levels: f64) -> f64 {
        let range = own.range();
        let step = match own.feature.id {
            TICK => *pick(&[1.0, 4.0, 16.0], self.rng),
            // A whole number may be a place on a board, where neighbours in number are not alike.
            _ if own.feature.is_nominal
                || own.feature.measure == Measure::Filled && range <= levels
                || own.is_whole && range < 30.0 * levels && self.rng.bool() =>
            {
                1.0
            }
            _ => range / levels * *pick(&[0.5, 1.0, 2.0], self.rng),
        };
        if own.is_whole { step.floor().max(1.0) } else { step }
    }

    pub(super) fn hinted_axes(&mut self, paths: &[Path]) -> Tuple {
        let is_under = |own: &Statistics, path: &Path| {
            let start = Path(own.feature.path.0.iter().take(path.0.len()).cloned().collect());
            feature_id(&start, Measure::Total) == feature_id(path, Measure::Total)
        };
        let is_repeated = |own: &Statistics| own.feature.path.0.contains(&Step::Any);
        let is_hinted = |own: &&Statistics| {
            own.feature.measure == if is_repeated(own) { Measure::Contents } else { Measure::Total }
                && paths.iter().any(|path| is_under(own, path))
        };
        let hinted: Vec<&'a Statistics> =
            self.archive.statistics.values().filter(is_hinted).collect();
        let step = |own: &Statistics| {
            if own.is_whole || !own.varies() { 1.0 } else { self.step(own, 48.0) }
        };
        hinted.iter().map(|own| own.feature.id).zip(hinted.iter().copied().map(step)).collect()
    }
}
