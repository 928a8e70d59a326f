//! Learns to play a game, with no help from its author.
//!
//! Each state is read as *features*. The *archive* keeps the best run to every *cell*: a block of code,
//! a level of one feature, or a pair of them. A *strategy* is a small archive of its own, over a few
//! features and with an *objective*. It returns to its cells and plays on, as Go-Explore does. The
//! *scheduler* draws strategies, and gives their *episodes* to those that pay. The runs that were the
//! most novel are then compared everywhere.

mod approach;
mod archive;
mod batch;
mod cover;
mod episode;
mod features;
mod inputs;
mod novelty;
mod recipes;
mod scheduler;
mod scout;
mod shortcuts;
mod statistics;
mod strategy;
mod sweep;
mod trail;

use std::cmp::Reverse;
use std::time::Duration;

pub use cover::covering_set;
pub use episode::{Episode, Log};
use fastrand::Rng;
use rustc_hash::FxHashSet;
pub use shortcuts::shortcuts;

use self::archive::Archive;
use self::episode::Task;
use self::scheduler::Scheduler;
use self::scout::Scout;
use self::trail::Spot;
use crate::case::{Case, generate};
use crate::error::Result;
use crate::project::{Game, Limits, Project};
use crate::runtime::{Lineup, Start};
use crate::timings;

const MOST_WAITING: usize = 256;
const MOST_FAILURES: usize = 64;
/// Below this novelty, a run is not worth a comparison of its own.
const LEAST_NOVELTY: f64 = 0.02;
/// In nanoseconds: what comparing a tick costs, by which exploring gets somewhat more time than comparing.
const ALLOWANCE_PER_TICK: f64 = 100e3;
const LEAST_ALLOWANCE_PER_CASE: f64 = 16e6;
const MOST_ALLOWANCE_PER_CASE: f64 = 190e6;
/// In a search that goes by time, exploring gets up to so many times what all else takes.
const MOST_TIMES_THE_REST: f64 = 5.0;
/// From this novelty on, a run is well worth comparing.
const NEWS: f64 = 0.05;
/// And from this on, exploring waits for it.
const URGENT_NEWS: f64 = 0.15;
const SHORTEST_ROUND: f64 = 250e6;
const EPISODE_NANOSECONDS: f64 = 12e6;

pub struct Explorer<'a> {
    game: &'a Game,
    scouts: Vec<Scout>,
    /// For each scout, the nanoseconds and the ticks of its episodes.
    spent: Vec<(f64, u64)>,
    archive: Archive,
    scheduler: Scheduler,
    /// Runs that wait to be compared, the most novel last.
    waiting: Vec<Candidate>,
    failures_seen: FxHashSet<String>,
    /// The share of recent episodes that reached nothing new.
    barrenness: f64,
    /// The same of the last few.
    recent_barrenness: f64,
    /// What is left of the last round's allowance. Less than nothing is a debt.
    balance: f64,
    rounds: u32,
    elapsed: Duration,
    /// What all but exploring had taken when the last round was planned.
    rest_seconds: f64,
    rng: Rng,
}

struct Candidate {
    novelty: f64,
    /// Where the last of what is new in it happened.
    new_by: Spot,
    end: Spot,
}

impl<'a> Explorer<'a> {
    pub fn new(project: &Project, lineup: &'a Lineup, start: Start, seed: u64) -> Self {
        let scouts = Scout::all(project, lineup, start);
        Self {
            game: &lineup.game,
            spent: vec![(1.0, 1); scouts.len()],
            scouts,
            archive: Archive::of(&lineup.game),
            scheduler: Scheduler::default(),
            waiting: Vec::new(),
            failures_seen: FxHashSet::default(),
            barrenness: 0.0,
            recent_barrenness: 0.0,
            balance: 0.0,
            rounds: 0,
            elapsed: Duration::ZERO,
            rest_seconds: 0.0,
            rng: Rng::with_seed(seed),
        }
    }

    pub fn sees_code(&self) -> bool {
        self.scouts.iter().any(|scout| scout.sees_code)
    }

    /// Blocks of code, and cells of the state.
    pub fn reached(&self) -> (u64, u64) {
        self.archive.reached()
    }

    /// An episode that learns what a known case reaches.
    pub fn follow(case: Case) -> Episode {
        Episode { scout: 0, task: Task::Follow(case) }
    }

    /// The episodes that go with a round of comparisons. `worked` is for a search that has a time and no
    /// count of cases, and so is there to go deep: what all of its workers have spent so far.
    pub fn plan(
        &mut self,
        cases: u64,
        ticks_per_case: u64,
        worked: Option<Duration>,
    ) -> Vec<Episode> {
        // What was found early is easy to reach, so other cases are likely to have compared it.
        self.rounds += 1;
        let fading = f64::from(self.rounds) / f64::from(self.rounds + 1);
        self.waiting.iter_mut().for_each(|candidate| candidate.novelty *= fading);
        let so_far: f64 = self.spent.iter().map(|own| own.0).sum();
        let allowance = match worked {
            Some(worked) => {
                let (own, rest) =
                    (self.elapsed.as_secs_f64(), worked.saturating_sub(self.elapsed).as_secs_f64());
                let rest = rest - std::mem::replace(&mut self.rest_seconds, rest);
                // News that is not compared is of no use.
                let backlog = self
                    .waiting
                    .iter()
                    .filter(|candidate| candidate.novelty >= URGENT_NEWS)
                    .count();
                let times = MOST_TIMES_THE_REST / (1.0 + backlog as f64 / cases as f64);
                let owed = times.max(0.5) * rest.max(0.0) * (so_far + 1e8) / (own + 0.1);
                // What is found waits for the next round, so early rounds are short.
                let longest = SHORTEST_ROUND + so_far / 8.0;
                owed.clamp(SHORTEST_ROUND, 3.0 * longest)
            }
            None => {
                let per_case = (ticks_per_case as f64 * ALLOWANCE_PER_TICK)
                    .clamp(LEAST_ALLOWANCE_PER_CASE, MOST_ALLOWANCE_PER_CASE);
                cases as f64 * per_case * (1.25 - self.barrenness).min(1.0)
            }
        };
        self.balance = allowance + self.balance.clamp(-allowance / 2.0, 0.0);
        let (mut episodes, mut planned) =
            (Vec::new(), self.spent.iter().map(|own| own.0).collect::<Vec<_>>());
        let mut left = self.balance;
        // Until some states have been read, there is nothing to draw a recipe from.
        while left > 0.0 && !self.archive.statistics.is_empty() || episodes.len() < 2 {
            // Each build gets time in step with its speed, so a slow port takes little.
            let speed = |at: usize| self.spent[at].1 as f64 / self.spent[at].0;
            let scout = (0..planned.len())
                .min_by(|a, b| (planned[*a] / speed(*a)).total_cmp(&(planned[*b] / speed(*b))));
            let scout = scout.unwrap_or_default();
            let costs = self.scouts[scout].costs;
            let nanoseconds = (EPISODE_NANOSECONDS + 2.0 * costs.session + 20.0 * costs.request)
                .min(MOST_ALLOWANCE_PER_CASE);
            let (tracked, nanoseconds) = self.scheduler.next(
                self.game,
                &self.archive,
                nanoseconds,
                allowance * 0.7,
                &mut self.rng,
            );
            let tracked = tracked.into();
            episodes.push(Episode {
                scout,
                task: Task::Explore { tracked, seed: self.rng.u64(..), nanoseconds },
            });
            planned[scout] += nanoseconds;
            left -= nanoseconds;
        }
        episodes
    }

    /// Many threads may do this at once.
    pub fn explore(&self, episode: Episode, limits: Limits, start: Start) -> Result<Log> {
        let scout = &self.scouts[episode.scout];
        let run = || episode.run(scout, self.game, limits, start, &self.archive);
        // A runtime with no sessions times its own requests.
        if scout.sees_code {
            timings::timed(&self.game.name, &scout.runtime.about().name, false, run)
        } else {
            run()
        }
    }

    pub fn absorb(&mut self, log: Log) {
        self.balance -= log.nanoseconds;
        self.elapsed += log.elapsed;
        self.spent[log.scout].0 += log.nanoseconds;
        self.spent[log.scout].1 += log.ticks;
        if log.snapshots_mislead {
            self.scouts[log.scout].trusts_snapshots = false;
            return;
        }
        self.archive.learn(log.statistics, log.looks);
        self.archive.add_precedents(log.precedents);
        let objective = log.tracked.as_ref().and_then(|own| own.strategy.recipe.objectives.first());
        let (objective, mut reward) = (objective.map(|own| own.feature), 0f64);
        for find in log.finds {
            let (mut novelty, mut tick) = (0f64, 0);
            for arrival in &find.arrivals {
                let own = self.archive.enter(arrival, &find.end);
                tick = if own >= LEAST_NOVELTY { arrival.tick } else { tick };
                novelty = novelty.max(own);
                if own > 0.0 {
                    reward = reward.max(self.archive.reward(arrival.cell, objective));
                }
            }
            if novelty >= LEAST_NOVELTY {
                self.enqueue(Candidate {
                    novelty,
                    new_by: Spot { trail: find.end.trail.clone(), tick },
                    end: find.end,
                });
            }
        }
        if let Some(tracked) = log.tracked {
            // What comes while rewards are plentiful would have come to any strategy.
            let (is_barren, reward) = (reward == 0.0, reward * self.recent_barrenness.max(0.2));
            self.recent_barrenness += (f64::from(is_barren) - self.recent_barrenness) / 3.0;
            self.scheduler.give_back(*tracked, reward, log.is_active, log.is_advancing);
            self.barrenness += (f64::from(is_barren) - self.barrenness) / 32.0;
        }
        let is_new = |(_, how): &(_, String)| {
            self.failures_seen.len() < MOST_FAILURES && self.failures_seen.insert(how.clone())
        };
        for end in log.failure.filter(is_new).into_iter().flat_map(|(spots, _)| spots) {
            self.enqueue(Candidate { novelty: f64::MAX, new_by: end.clone(), end });
        }
    }

    /// A run that goes through another's news takes its place, as comparing it compares both.
    fn enqueue(&mut self, mut candidate: Candidate) {
        let way: Vec<&Spot> = candidate.new_by.way_back().collect();
        self.waiting.retain(|earlier| {
            let is_passed = earlier.new_by.lies_on(&way);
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
        self.waiting.last().is_some_and(|candidate| candidate.novelty >= NEWS)
    }

    /// The most novel run that waits or else any promising one, with some more play after it.
    pub fn next_case(&mut self) -> Option<Case> {
        const TICKS_AFTER: u32 = 120;
        let schema = &self.game.schema;
        let (end, more) = match self.waiting.pop() {
            Some(candidate) => (candidate.end, TICKS_AFTER),
            None => {
                (self.archive.promising(false, &mut self.rng)?, TICKS_AFTER.max(schema.ticks / 4))
            }
        };
        Some(generate::played_on(schema, end.case(schema), more, &mut self.rng))
    }

    /// The cases worth keeping for a later search, of those that no earlier call gave.
    pub fn take_keepers(&mut self) -> Vec<Case> {
        let mut spots = self.archive.take_keepers();
        spots.sort_by_key(|spot| Reverse(spot.tick));
        let mut ways: Vec<Vec<&Spot>> = Vec::new();
        for spot in &spots {
            if !ways.iter().any(|way| spot.lies_on(way)) {
                ways.push(spot.way_back().collect());
            }
        }
        ways.iter().map(|way| way[0].case(&self.game.schema)).collect()
    }
}
