//! Learns to play a game, with no help from its author.
//!
//! A *scout* plays on the fastest runtime, instrumented for coverage. Whatever a run reaches for the
//! first time, in the code or in the state, goes into the *atlas* with the spot that reached it.
//! *Expeditions* return to promising spots and play on, as Go-Explore does, each pushing on one
//! number in the state, as IJON does, or *climbing* it by local search. The runs that reached the
//! most are then compared everywhere.

mod atlas;
mod climb;
mod cover;
mod expedition;
mod gauges;
mod habits;
mod lookout;
mod moves;
mod nudges;
mod planner;
mod scout;
mod trail;

use std::cmp::Reverse;

pub use cover::covering_set;
pub use expedition::{Expedition, Log};
use fastrand::Rng;
use rustc_hash::FxHashSet;

use self::atlas::Atlas;
use self::expedition::Task;
use self::planner::{Planner, Survey};
use self::scout::Scout;
use self::trail::{Before, Spot};
use crate::case::{Case, generate};
use crate::error::Result;
use crate::project::{Game, Limits, Project};
use crate::runtime::{Lineup, Start};
use crate::timings;

const MOST_WAITING: usize = 256;
const MOST_FAILURES: usize = 64;
/// Below this novelty, a run is not worth a comparison of its own.
const LEAST_NOVELTY: f64 = 0.04;

pub struct Guide<'a> {
    game: &'a Game,
    scout: Scout<'a>,
    atlas: Atlas,
    /// Runs that wait to be compared, the most novel last.
    waiting: Vec<Candidate>,
    failures_seen: FxHashSet<String>,
    planner: Planner,
    rounds: u32,
    rng: Rng,
}

struct Candidate {
    novelty: f64,
    /// Where the last of what is new in it happened.
    new_by: Spot,
    end: Spot,
}

impl<'a> Guide<'a> {
    pub fn new(project: &Project, lineup: &'a Lineup, start: Start, seed: u64) -> Self {
        let game = &lineup.game;
        let (atlas, scout) = (Atlas::of(game), Scout::choose(project, lineup, start));
        Self {
            game,
            scout,
            atlas,
            waiting: Vec::new(),
            failures_seen: FxHashSet::default(),
            planner: Planner::default(),
            rounds: 0,
            rng: Rng::with_seed(seed),
        }
    }

    /// Why it sees no code, if it sees none.
    pub fn blindness(&self) -> Option<&'static str> {
        if let Scout::Blind(remote) = &self.scout { Some(remote.reason) } else { None }
    }

    /// Blocks of code, and features of the state.
    pub fn reached(&self) -> (u64, u64) {
        (self.atlas.blocks_reached(), self.atlas.features_reached())
    }

    /// An expedition that learns what a known case reaches.
    pub fn follow(case: Case) -> Expedition {
        Expedition { from: Before::Setup(case.setup.clone()), aim: None, task: Task::Follow(case) }
    }

    /// The expeditions that go with a round of `cases` comparisons.
    pub fn plan(&mut self, cases: u64, ticks_per_case: u64) -> Vec<Expedition> {
        // What was found early is easy to reach, so other cases are likely to have compared it.
        self.rounds += 1;
        let fading = (f64::from(self.rounds) / f64::from(self.rounds + 1)).sqrt();
        self.waiting.iter_mut().for_each(|candidate| candidate.novelty *= fading);
        let donors =
            self.waiting.iter().rev().take(4).map(|candidate| candidate.new_by.clone()).collect();
        let survey = Survey {
            atlas: &mut self.atlas,
            schema: &self.game.schema,
            donors,
            rng: &mut self.rng,
        };
        self.planner.plan(survey, cases, ticks_per_case)
    }

    /// Many threads may do this at once.
    pub fn explore(&self, expedition: Expedition, limits: Limits) -> Result<Log> {
        let run = || expedition.run(&self.scout, self.game, limits, &self.atlas);
        match self.scout {
            Scout::Wasm { .. } => timings::timed(&self.game.name, "wasm", false, run),
            Scout::QuickJs(_) => timings::timed(&self.game.name, "quickjs", false, run),
            // Its runtime times itself.
            Scout::Blind(_) => run(),
        }
    }

    pub fn absorb(&mut self, mut log: Log) {
        self.atlas.learn_habits(&log.tally);
        let (mut gain, mut novelty) = (0f64, 0f64);
        for find in std::mem::take(&mut log.finds) {
            let worth = self.atlas.enter(&find, log.aim, log.goal);
            (gain, novelty) = (gain.max(worth.gain), novelty.max(worth.novelty));
            if worth.novelty >= LEAST_NOVELTY {
                let new_by = Spot { trail: find.end.trail.clone(), tick: worth.last_tick };
                self.enqueue(Candidate { novelty: worth.novelty, new_by, end: find.end });
            }
        }
        log.aim.into_iter().for_each(|aim| self.atlas.credit(aim, gain));
        if let Some(goal) = log.goal {
            let skill = f64::from(log.hard_won_steps.min(3)) / 6.0;
            self.atlas.credit_climb(goal, novelty.min(1.0).max(skill));
        }
        self.planner.account(&log, novelty);
        if let Some((end, _)) = log.failure.filter(|(_, how)| {
            self.failures_seen.len() < MOST_FAILURES && self.failures_seen.insert(how.clone())
        }) {
            self.enqueue(Candidate { novelty: f64::MAX, new_by: end.clone(), end });
        }
    }

    /// A run that goes through another's news takes its place, as comparing it compares both.
    fn enqueue(&mut self, mut candidate: Candidate) {
        self.waiting.retain(|earlier| {
            let is_passed = candidate.new_by.passes(&earlier.new_by);
            if is_passed {
                candidate.novelty = candidate.novelty.max(earlier.novelty);
            }
            !is_passed
        });
        let position = self.waiting.partition_point(|other| other.novelty <= candidate.novelty);
        self.waiting.insert(position, candidate);
        if self.waiting.len() > MOST_WAITING {
            self.waiting.remove(0);
        }
    }

    /// Whether a run waits that is well worth comparing.
    pub fn has_news(&self) -> bool {
        self.waiting.last().is_some_and(|candidate| candidate.novelty >= 0.5)
    }

    /// The most novel run that waits or else any promising one, with some more play after it.
    pub fn next_case(&mut self) -> Option<Case> {
        const TICKS_AFTER: u32 = 120;
        let schema = &self.game.schema;
        let (end, more) = match self.waiting.pop() {
            Some(candidate) => (candidate.end, TICKS_AFTER),
            None => (self.atlas.choose(&mut self.rng)?.0, TICKS_AFTER.max(schema.ticks / 4)),
        };
        Some(generate::played_on(schema, end.case(schema), more, &mut self.rng))
    }

    /// The cases worth keeping for a later search, of those that no earlier call gave.
    pub fn take_keepers(&mut self) -> Vec<Case> {
        let mut spots = self.atlas.take_keepers();
        spots.sort_by_key(|spot| Reverse(spot.tick));
        let mut keepers: Vec<Spot> = Vec::new();
        for spot in spots {
            if !keepers.iter().any(|kept| kept.passes(&spot)) {
                keepers.push(spot);
            }
        }
        keepers.iter().map(|spot| spot.case(&self.game.schema)).collect()
    }
}
