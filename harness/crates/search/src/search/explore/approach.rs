//! A slope towards a feature's next step: how near a state is to those from which it has stepped before.

use std::collections::BTreeMap;

use super::features::FeatureId;
use super::statistics::Statistics;

/// As shares of a feature's range: how far it may have been from its anchor on average, and what a
/// constant is marked down by, since a few samples from one run agree on everything.
const MOST_SPREAD: f64 = 0.08;
const DOUBT_OF_CONSTANTS: f64 = 0.04;
const LEAST_CONTROL: f64 = 0.3;

/// The plain numbers of a state from which a feature that seldom moves did so.
pub type Precedent = BTreeMap<FeatureId, f64>;

/// A feature that the input moves, and where it is to be brought.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub feature: FeatureId,
    pub anchor: Anchor,
    pub range: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    Constant(f64),
    Feature(FeatureId),
}

/// What the precedents have in common.
pub fn terms(precedents: &[Precedent], usable: &[&Statistics]) -> Vec<Term> {
    let mean = |of: &dyn Fn(&Precedent) -> Option<f64>| {
        precedents.iter().map(of).sum::<Option<f64>>().map(|sum| sum / precedents.len() as f64)
    };
    let term = |own: &&Statistics| {
        let (feature, range) = (own.feature.id, own.range());
        let usual = mean(&|one| one.get(&feature).copied())?;
        let spread = mean(&|one| Some((one.get(&feature)? - usual).abs()))?;
        let is_alike = |other: &&&Statistics| {
            other.control() < own.control() && (range / 3.0..range * 3.0).contains(&other.range())
        };
        let others = usable.iter().filter(is_alike).filter_map(|other| {
            let id = other.feature.id;
            let gap = mean(&|one| Some((one.get(&feature)? - one.get(&id)?).abs()))?;
            Some((gap / range, Anchor::Feature(id)))
        });
        let constant = (spread / range + DOUBT_OF_CONSTANTS, Anchor::Constant(usual));
        let (spread, anchor) = others.chain([constant]).min_by(|a, b| a.0.total_cmp(&b.0))?;
        (spread < MOST_SPREAD).then_some(Term { feature, anchor, range })
    };
    let is_steered =
        |own: &&&Statistics| own.control() > LEAST_CONTROL && own.direction().is_none();
    usable.iter().filter(is_steered).filter_map(term).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::explore::features::{Feature, Measure};
    use crate::state::Path;

    fn feature(id: FeatureId, is_steered: bool) -> Statistics {
        let feature =
            Feature { id, path: Path::default(), measure: Measure::Total, is_nominal: false };
        let mut own = Statistics::new(feature);
        [0.0, 400.0].into_iter().for_each(|value| own.see(value));
        (own.counts.forks, own.counts.steered) = (100, if is_steered { 100 } else { 0 });
        own
    }

    #[test]
    fn only_what_the_precedents_share_becomes_a_term() {
        let [near, level, anywhere, target] = [1, 2, 3, 4];
        let all = [near, level, anywhere, target].map(|id| feature(id, id != target));
        let precedents = [[55.0, 3.0, 390.0, 50.0], [296.0, 5.0, 20.0, 300.0]]
            .map(|values| Precedent::from_iter((1..).zip(values)));
        let found = terms(&precedents, &all.each_ref());
        let found: Vec<_> = found.iter().map(|own| (own.feature, own.anchor)).collect();
        assert_eq!(found, [(near, Anchor::Feature(target)), (level, Anchor::Constant(4.0))]);
    }
}
