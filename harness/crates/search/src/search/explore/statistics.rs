//! How each feature behaves, which tells progress and resources from noise.

use super::features::Feature;

/// Changes after which a feature's behaviour is taken as known.
const ENOUGH: f64 = 24.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub rises: u64,
    pub falls: u64,
    /// Changes by more than any game counts in.
    pub leaps: u64,
    /// How often two runs from one state were compared a moment later, and how often it differed then.
    pub forks: u64,
    pub steered: u64,
    /// Changes by more than a step or two.
    pub large_changes: u64,
    /// Changes in the look that saw the game end.
    pub fatal_falls: u64,
    pub fatal_rises: u64,
}

#[derive(Clone, Debug)]
pub struct Statistics {
    pub feature: Feature,
    pub counts: Counts,
    pub least: f64,
    pub greatest: f64,
    pub is_whole: bool,
    /// Its least and greatest value at tick 0.
    at_start: [f64; 2],
}

/// How many looks followed another, and how many of those saw the game end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Looks {
    pub all: u64,
    pub endings: u64,
}

impl Statistics {
    pub fn new(feature: Feature) -> Self {
        Self {
            feature,
            counts: Counts::default(),
            least: f64::MAX,
            greatest: f64::MIN,
            is_whole: true,
            at_start: [f64::MAX, f64::MIN],
        }
    }

    #[inline]
    pub fn see(&mut self, value: f64) {
        self.least = if value < self.least { value } else { self.least };
        self.greatest = if value > self.greatest { value } else { self.greatest };
        self.is_whole &= value == f64::from(value as i32);
    }

    pub fn see_start(&mut self, value: f64) {
        self.at_start = [self.at_start[0].min(value), self.at_start[1].max(value)];
    }

    /// Whether the setup decides where it starts, as with the layout of a level.
    pub fn is_dealt(&self) -> bool {
        self.at_start[0] < self.at_start[1]
    }

    #[inline]
    pub fn see_change(&mut self, by: f64, is_over: bool) {
        self.counts.rises += u64::from(by > 0.0);
        self.counts.falls += u64::from(by < 0.0);
        self.counts.large_changes += u64::from(by.abs() > 4.0);
        self.counts.leaps += u64::from(by.abs() > 1e7);
        self.counts.fatal_falls += u64::from(by < 0.0 && is_over);
        self.counts.fatal_rises += u64::from(by > 0.0 && is_over);
    }

    pub fn add(&mut self, other: &Self) {
        let (own, more) = (&mut self.counts, other.counts);
        own.rises += more.rises;
        own.falls += more.falls;
        own.leaps += more.leaps;
        own.forks += more.forks;
        own.steered += more.steered;
        own.large_changes += more.large_changes;
        own.fatal_falls += more.fatal_falls;
        own.fatal_rises += more.fatal_rises;
        self.least = self.least.min(other.least);
        self.greatest = self.greatest.max(other.greatest);
        self.is_whole &= other.is_whole;
        self.at_start =
            [self.at_start[0].min(other.at_start[0]), self.at_start[1].max(other.at_start[1])];
    }

    pub fn changes(&self) -> u64 {
        self.counts.rises + self.counts.falls
    }

    /// From near 0 to 1: how directly the player's input moves it.
    pub fn control(&self) -> f64 {
        ((self.counts.steered as f64 + 1.0) / (self.counts.forks as f64 + 4.0) * 4.0)
            .clamp(0.05, 1.0)
    }

    pub fn range(&self) -> f64 {
        self.greatest - self.least
    }

    pub fn varies(&self) -> bool {
        self.greatest > self.least && self.changes() > 0
    }

    /// Whether it has never changed but as the game ended.
    pub fn is_only_ending(&self) -> bool {
        self.changes() == self.counts.fatal_falls + self.counts.fatal_rises
    }

    /// A generator's state or a hash.
    pub fn is_noise(&self) -> bool {
        !self.feature.is_nominal && self.counts.leaps * 2 > self.changes()
    }

    /// Whether it moves one way in every look, as a counter of ticks does.
    pub fn is_clock(&self, looks: Looks) -> bool {
        self.counts.rises.max(self.counts.falls) as f64 > 0.97 * looks.all as f64 + ENOUGH
    }

    pub fn is_rare(&self, looks: Looks) -> bool {
        self.changes() * 16 < looks.all
    }

    /// Whether it only ever moves one way, and if so whether that is up.
    pub fn direction(&self) -> Option<bool> {
        let Counts { rises, falls, .. } = self.counts;
        // What is dealt anew now and then may have moved one way by chance.
        let is_chance = self.is_dealt() && self.counts.large_changes * 2 > self.changes();
        (rises.min(falls) * 50 < rises.max(falls) && !is_chance).then_some(rises > falls)
    }

    /// How much more likely it is to fall as a game ends than at other times, as health is.
    pub fn fatality(&self, looks: Looks) -> f64 {
        let Counts { rises, falls, fatal_falls, .. } = self.counts;
        let is_spent = !self.feature.is_nominal
            && self.least <= 0.0
            && self.at_start[0] > 0.0
            && falls > 2 * fatal_falls
            && rises * 16 < looks.all;
        let at_end = fatal_falls as f64 / (looks.endings as f64 + ENOUGH);
        if is_spent { at_end - falls as f64 / (looks.all as f64 + ENOUGH) } else { 0.0 }
    }
}
