//! Cases that share their beginnings, so that keeping thousands of long ones takes little memory.

use std::sync::Arc;

use crate::case::{Case, Change, FieldValue, Schema};

/// A stretch of play, and what came before it.
pub struct Trail {
    before: Before,
    /// Counted from its own start, at which every input rests.
    pub play: Case,
}

#[derive(Clone)]
pub enum Before {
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

impl Before {
    pub fn tick(&self) -> u32 {
        match self {
            Self::Setup(_) => 0,
            Self::Spot(spot) => spot.tick,
        }
    }

    pub fn case(&self, schema: &Schema) -> Case {
        match self {
            Self::Setup(setup) => Case { setup: setup.clone(), ticks: 0, tape: Vec::new() },
            Self::Spot(spot) => spot.case(schema),
        }
    }
}

impl Trail {
    pub fn new(before: Before, play: Case) -> Arc<Self> {
        Arc::new(Self { before, play })
    }

    pub fn start(&self) -> u32 {
        self.before.tick()
    }
}

impl Spot {
    /// This spot, and the spot at which each trail on the way to it was left.
    fn way_back(&self) -> impl Iterator<Item = &Spot> {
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

    /// Whether the run to this spot goes through the other.
    pub fn passes(&self, other: &Spot) -> bool {
        self.way_back()
            .any(|spot| Arc::ptr_eq(&spot.trail, &other.trail) && spot.tick >= other.tick)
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
