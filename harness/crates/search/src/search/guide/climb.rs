//! Local search on one gauge.
//!
//! The atlas rewards only what no run has reached, so it is blind to progress that was once made
//! elsewhere: the second puzzle, or a tidy board late in a game. A climber goes by its own run alone.

use fastrand::Rng;

use super::gauges::GaugeId;
use super::lookout::Reading;
use super::nudges::Nudger;
use super::scout::Looks;
use super::trail::Spot;
use crate::case::generate::pick;
use crate::case::{Case, Schema};

/// A step up that took this many runs shows that the gauge needs skill.
const HARD_WON_RUNS: u32 = 8;
/// Runs after which a climb is given up: with no new record, and with no move of the gauge at all.
const PATIENCE_RUNS: u32 = 800;
const FEWEST_RUNS: u32 = 60;
const FEWEST_TICKS: f64 = 1000.0;
/// A grid that has become this much untidier than it once was is given up.
const MOST_CLUTTER: u32 = 40;
/// What the return to the base costs, in ticks.
const RUN_COST: f64 = 4.0;
/// A longer run spends too much of the game's time to be taken for no gain.
const LONGEST_DRIFT: u32 = 12;
/// Twice the longest gap between looks, so that half of such a stretch is known to have been held.
const SHORTEST_HOLD: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Goal {
    pub gauge: GaugeId,
    pub way: Way,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    Up,
    Down,
    /// Keep a grid tidy as it changes.
    Tidy,
    /// Play on without losing what the gauge stands for, such as a shield or a key.
    Hold,
}

pub struct Climber {
    way: Way,
    nudger: Nudger,
    /// For a grid: how much untidiness it puts up with to keep one cell filled.
    hoarding: f64,
    /// How often it takes a step that leaves the gauge as it is.
    drift: f64,
    runs_per_step: u32,
    /// For ordinary play and for nudges: the ticks spent, and the runs in which the gauge moved.
    yields: [(f64, f64); 2],
    is_nudging: bool,
    looks: Looks,
    /// The best move from the current base.
    best: Option<(f64, Spot)>,
    runs_at_base: u32,
    record: f64,
    runs_since_record: u32,
    has_moved: bool,
    least_untidiness: u32,
    is_cluttered: bool,
    pub hard_won_steps: u32,
}

impl Climber {
    pub fn new(way: Way, schema: &Schema, rng: &mut Rng) -> Self {
        Self {
            way,
            nudger: Nudger::new(schema, rng),
            hoarding: *pick(&[0.0, 3.0], rng),
            drift: *pick(&[0.0, 0.3, 1.0, 1.0], rng),
            runs_per_step: *pick(if way == Way::Tidy { &[100, 200] } else { &[30, 80] }, rng),
            yields: [(1.0, 0.1); 2],
            is_nudging: false,
            looks: Looks::Last,
            best: None,
            runs_at_base: 0,
            record: f64::NEG_INFINITY,
            runs_since_record: 0,
            has_moved: false,
            least_untidiness: u32::MAX,
            is_cluttered: false,
            hard_won_steps: 0,
        }
    }

    /// How many expeditions' time it may take. A climb that gets somewhere is given more.
    pub fn budgets(&self) -> u32 {
        let patience = if self.has_moved { PATIENCE_RUNS } else { FEWEST_RUNS };
        match self.way {
            Way::Hold if self.runs_at_base > FEWEST_RUNS => 0,
            Way::Hold => 5,
            // Many nudges pass in no time, and ordinary play is owed its chance too.
            Way::Up if !self.has_moved && self.yields[0].0 < FEWEST_TICKS => 1,
            _ if self.is_cluttered || self.runs_since_record > patience => 0,
            Way::Tidy => (4 + 2 * self.hard_won_steps).min(24),
            Way::Up | Way::Down => (1 + self.hard_won_steps).min(6),
        }
    }

    /// The next run: a nudge or `ordinary` play, whichever has lately moved the gauge for less.
    pub fn play(
        &mut self,
        schema: &Schema,
        rng: &mut Rng,
        ordinary: impl FnOnce(&mut Rng) -> (Case, Looks),
    ) -> (Case, Looks) {
        if self.way == Way::Hold {
            return ordinary(rng);
        }
        let [(played, play_rate), (nudged, nudge_rate)] =
            self.yields.map(|(ticks, moves)| (ticks, moves / ticks));
        let share = (nudge_rate / (nudge_rate + play_rate)).clamp(0.1, 0.9);
        self.is_nudging = schema.slots() > 0 && nudged < share * (nudged + played);
        let (mut play, looks) = if self.is_nudging {
            let looks = if self.nudger.knows_triggers() { Looks::Last } else { Looks::Every(1) };
            (self.nudger.nudge(schema, self.way == Way::Tidy, rng), looks)
        } else {
            let (mut play, looks) = ordinary(rng);
            play.tape.retain(|change| self.nudger.owns(change));
            (play, looks)
        };
        play.tidy(schema);
        self.looks = looks;
        (play, looks)
    }

    fn merit(&self, reading: &Reading, base: &Reading) -> f64 {
        match self.way {
            Way::Up | Way::Hold => reading.value,
            Way::Down => -reading.value,
            Way::Tidy => {
                self.hoarding * (reading.value - base.value).min(0.0)
                    - f64::from(reading.untidiness)
            }
        }
    }

    /// Takes in a run that can be gone on from up to `end`, and gives the spot to move the base to.
    /// `readings` are the gauge's at the base, and at each of its moves.
    pub fn consider(&mut self, end: Spot, readings: &[Reading], rng: &mut Rng) -> Option<Spot> {
        let (base, moves) = readings.split_first()?;
        if self.way == Way::Hold {
            let held = moves.first().map_or(end.tick, |lost| lost.tick.min(end.tick)) - base.tick;
            // Halfway, since the end of the stretch may be doomed, and after a few tries from each base.
            let moves_on = held >= SHORTEST_HOLD && rng.u8(..4) == 0;
            self.runs_at_base = if moves_on { 0 } else { self.runs_at_base + 1 };
            return moves_on.then(|| Spot { tick: base.tick + held / 2, ..end });
        }
        self.learn(&end, base, moves);
        if !end.trail.play.tape.iter().all(|change| self.nudger.owns(change)) {
            return None;
        }
        let is_tidying = self.way == Way::Tidy;
        let moves = &moves[..moves.partition_point(|reading| reading.tick <= end.tick)];
        for reading in moves.iter().take(if is_tidying { 1 } else { usize::MAX }) {
            let merit = self.merit(reading, base);
            if self.best.as_ref().is_none_or(|(best, _)| merit > *best) {
                self.best = Some((merit, Spot { trail: end.trail.clone(), tick: reading.tick }));
            }
        }
        let standing = self.merit(base, base);
        let has_risen = !is_tidying && self.best.as_ref().is_some_and(|(best, _)| *best > standing);
        let is_level =
            end.tick > base.tick && moves.last().is_none_or(|last| last.value == base.value);
        let drifts = !is_tidying && end.tick - base.tick <= LONGEST_DRIFT && rng.f64() < self.drift;
        let is_stuck = self.runs_at_base >= self.runs_per_step;
        let (merit, spot) = if has_risen || is_stuck && self.best.is_some() {
            self.best.take()?
        } else if is_level && (is_stuck || drifts) {
            (standing, end)
        } else {
            return None;
        };
        if merit > self.record || is_tidying && self.has_moved {
            self.hard_won_steps += u32::from(self.runs_since_record >= HARD_WON_RUNS);
            (self.record, self.runs_since_record) = (merit, 0);
        }
        // Drifting alone never leaves a plateau that has no way up, so it does not restart the count.
        if !drifts || merit != standing || is_stuck {
            self.runs_at_base = 0;
        }
        self.best = None;
        Some(spot)
    }

    fn learn(&mut self, end: &Spot, base: &Reading, moves: &[Reading]) {
        self.runs_at_base += 1;
        self.runs_since_record += 1;
        self.has_moved |= !moves.is_empty();
        self.least_untidiness = self.least_untidiness.min(base.untidiness);
        self.is_cluttered = base.untidiness > self.least_untidiness + MOST_CLUTTER;
        let (ticks, moved) = &mut self.yields[usize::from(self.is_nudging)];
        *ticks += RUN_COST + f64::from(end.tick - base.tick);
        *moved += f64::from(!moves.is_empty());
        for ticks in moves.iter().map(|reading| reading.tick - base.tick) {
            if ticks == 1 || self.looks.includes(ticks - 1) {
                self.nudger.learn(&end.trail.play, ticks - 1);
            }
        }
    }
}
