//! What is known of a run on another machine, for a condition to guess from.

use std::ops::Range;

use fastrand::Rng;

use super::{Choices, Condition, Oracle};
use crate::case::{Case, Schema};
use crate::runtime::Runtime;

#[derive(Clone)]
pub struct Clues<'a> {
    pub oracle: &'a Oracle<'a>,
    pub runtime: &'a dyn Runtime,
    pub case: &'a Case,
    /// From the last tick that is known to agree, or 0, to the first that is known to differ.
    pub window: Range<u32>,
    /// Runs that the player may have played before this one, the likeliest first.
    pub earlier: &'a [Case],
}

impl Clues<'_> {
    pub fn schema(&self) -> &Schema {
        &self.oracle.lineup.game.schema
    }

    /// The condition's own random choices for the case up to the window's end.
    pub fn draws(&self, condition: &(impl Condition + ?Sized), count: usize) -> Vec<Choices> {
        let (case, mut rng) = (self.case.cut(self.window.end), Rng::with_seed(0));
        let draw = |_| {
            let mut choices = condition.choose(self.schema(), &case, &mut rng);
            condition.adapt(&mut choices, &self.oracle.lineup.game, self.runtime.about());
            choices
        };
        (0..count).map(draw).collect()
    }

    /// The last ticks of the window, and as many before it, each the latest first. What goes wrong unseen
    /// before the window may show only in it.
    pub fn suspect_ticks(&self) -> [Vec<u32>; 2] {
        const MOST: usize = 300;
        let start = self.window.start.max(self.window.end.saturating_sub(MOST as u32));
        [start..self.window.end, 0..start].map(|ticks| ticks.rev().take(MOST).collect())
    }
}
