//! Cases that share their beginnings, so that keeping thousands of long ones takes little memory.

use std::sync::Arc;

use crate::case::{Case, Change, FieldValue, Schema};

/// A stretch of play, and what came before it.
pub struct Trail {
    before: Before,
    /// Counted from its own start, at which every input rests.
    pub play: Case,
}

enum Before {
    Setup(Vec<FieldValue>),
    Spot(Spot),
}

/// A moment of a run.
#[derive(Clone)]
pub struct Spot {
    pub trail: Arc<Trail>,
    /// Counted from the start of the run.
    pub tick: u32,
}

impl Trail {
    pub fn after(spot: Spot, play: Case) -> Arc<Self> {
        Arc::new(Self { before: Before::Spot(spot), play })
    }

    pub fn start(&self) -> u32 {
        if let Before::Spot(spot) = &self.before { spot.tick } else { 0 }
    }
}

/// A chain may be longer than the stack is deep.
impl Drop for Trail {
    fn drop(&mut self) {
        let take =
            |trail: &mut Self| std::mem::replace(&mut trail.before, Before::Setup(Vec::new()));
        let mut before = take(self);
        while let Before::Spot(spot) = before {
            let Some(mut trail) = Arc::into_inner(spot.trail) else { break };
            before = take(&mut trail);
        }
    }
}

impl Spot {
    /// State 0 of a setup.
    pub fn start(setup: Vec<FieldValue>) -> Self {
        let play = Case { setup: Vec::new(), ticks: 0, tape: Vec::new() };
        Self { trail: Arc::new(Trail { before: Before::Setup(setup), play }), tick: 0 }
    }

    /// This spot, and the spot at which each trail on the way to it was left.
    pub fn way_back(&self) -> impl Iterator<Item = &Spot> {
        std::iter::successors(Some(self), |spot| match &spot.trail.before {
            Before::Spot(earlier) => Some(earlier),
            Before::Setup(_) => None,
        })
    }

    /// The moment `ticks` earlier in the same run.
    pub fn rewound(&self, ticks: u32) -> Self {
        let tick = self.tick.saturating_sub(ticks);
        let holder = self.way_back().find(|spot| spot.trail.start() <= tick).unwrap_or(self);
        Self { trail: holder.trail.clone(), tick }
    }

    /// Whether a run goes through this spot, given its [`way_back`](Self::way_back).
    pub fn lies_on(&self, way: &[&Spot]) -> bool {
        let later = &way[..way.partition_point(|spot| spot.tick >= self.tick)];
        later.iter().rev().take(3).any(|spot| Arc::ptr_eq(&spot.trail, &self.trail))
    }

    /// The case that ends here.
    pub fn case(&self, schema: &Schema) -> Case {
        let mut case = Case { setup: Vec::new(), ticks: self.tick, tape: Vec::new() };
        for Spot { trail, tick: end } in self.way_back().collect::<Vec<_>>().into_iter().rev() {
            if let Before::Setup(setup) = &trail.before {
                case.setup.clone_from(setup);
            }
            let start = trail.start();
            let resting = (0..).zip(schema.resting_input()).map(|(slot, value)| Change {
                tick: start,
                slot,
                value,
            });
            let played = &trail.play.tape[..trail.play.changes_before(end - start)];
            case.tape.extend(resting.chain(
                played.iter().map(|change| Change { tick: start + change.tick, ..change.clone() }),
            ));
        }
        case.tidy(schema);
        case
    }
}
