//! Which runtimes play which cases, and how long a case may be.
//!
//! The fastest runtime of each build plays every case. Any other that is far slower than the fastest
//! of all is *sampled*: it earns credit with every case, and plays one when it can pay for it. All
//! costs are counted, so a schedule always repeats.

use crate::runtime::{Code, Cost, Lineup};

/// A runtime is sampled if a case takes it so many times as long as the fastest, and so many seconds.
const FAR_SLOWER: f64 = 3.0;
const NEGLIGIBLE_SECONDS: f64 = 0.01;
/// What the sampled runtimes may cost together, as a share of what the others cost.
const SAMPLED_SHARE: f64 = 0.5;
/// What another platform may cost for each case, however little the others do.
const FOREIGN_SECONDS: f64 = 0.02;
/// An ordinary case needs this many times its cost in credit, which keeps some for a novel one.
const RESERVE: f64 = 1.5;
/// What the first case may cost. Each of the next may cost twice as much as the last.
const FIRST_CASE_SECONDS: f64 = 0.25;
const FEWEST_TICKS: u32 = 8;
/// What a tick is taken to cost where nothing counts it.
const UNCOUNTED_TICK_SECONDS: f64 = 5e-4;
/// Up to this cost, a sampled runtime also plays out of turn where it is of special use.
const AFFORDABLE_SECONDS: f64 = 1.0;

#[derive(Default)]
pub struct Schedule {
    /// In the lineup's order.
    runtimes: Vec<Scheduled>,
    /// What a case costs on the runtimes that play every one.
    pub regular: Cost,
    /// What the cases so far have cost there.
    planned_seconds: f64,
}

struct Scheduled {
    name: String,
    cost: Cost,
    counts_work: bool,
    /// `Some` if it is sampled.
    share: Option<f64>,
    /// In seconds. `None` until it has had a case.
    credit: Option<f64>,
}

/// The runtimes that play one case.
#[derive(Clone, Default)]
pub struct Players {
    pub whole: Vec<String>,
    /// Those that play only so many ticks of it.
    pub partial: Vec<(String, u32)>,
}

impl Players {
    pub fn all(lineup: &Lineup) -> Self {
        let whole = lineup.runtimes.iter().map(|runtime| runtime.about().name.clone()).collect();
        Self { whole, partial: Vec::new() }
    }
}

impl Schedule {
    pub fn new(lineup: &Lineup) -> Self {
        Self::sampling(lineup, FAR_SLOWER)
    }

    /// The schedule in which no runtime is sampled.
    pub fn everyone(lineup: &Lineup) -> Self {
        Self::sampling(lineup, f64::INFINITY)
    }

    fn sampling(lineup: &Lineup, times_slower: f64) -> Self {
        let ticks = lineup.game.schema.ticks;
        let abouts = || lineup.runtimes.iter().map(|runtime| runtime.about());
        let least =
            abouts().map(|about| lineup.cost(about).of(ticks)).fold(f64::INFINITY, f64::min);
        let leaders = lineup.fastest_of_each_build(ticks);
        let mut runtimes = Vec::new();
        for about in abouts() {
            let cost = lineup.cost(about);
            let leads = leaders.iter().any(|leader| leader.about().name == about.name);
            let is_sampled =
                !leads && cost.of(ticks) > NEGLIGIBLE_SECONDS.max(times_slower * least);
            runtimes.push(Scheduled {
                name: about.name.clone(),
                cost,
                counts_work: about.can.count_work,
                share: is_sampled.then_some(0.0),
                credit: None,
            });
        }
        let regular: Cost = runtimes
            .iter()
            .filter(|runtime| runtime.share.is_none())
            .map(|runtime| runtime.cost)
            .sum();
        let sampled = runtimes.iter().filter(|runtime| runtime.share.is_some()).count();
        let seconds_each = SAMPLED_SHARE * regular.of(ticks) / sampled as f64;
        for (Scheduled { cost, share, .. }, about) in runtimes.iter_mut().zip(abouts()) {
            let least = if let Code::Foreign = about.code { FOREIGN_SECONDS } else { 0.0 };
            *share = share.map(|_| (seconds_each.max(least) / cost.of(ticks)).min(SAMPLED_SHARE));
        }
        Self { runtimes, regular, planned_seconds: 0.0 }
    }

    /// Whether most cases are played by one runtime alone.
    pub fn has_lone_regular(&self) -> bool {
        self.runtimes.iter().filter(|runtime| runtime.share.is_none()).count() == 1
    }

    /// The share of the play that a sampled runtime is given.
    pub fn share(&self, name: &str) -> Option<f64> {
        self.runtimes.iter().find(|runtime| runtime.name == name)?.share
    }

    /// The most ticks that the case with this number may have. The first cases of a heavy game are
    /// short, so that a short search still compares something.
    pub fn longest(&self, number: u64) -> u32 {
        let least = if self.regular.is_counted { 0.0 } else { UNCOUNTED_TICK_SECONDS };
        ticks_within(early_seconds(number), self.regular.tick.max(least))
    }

    /// Chooses who plays the next case.
    pub fn players(&mut self, number: u64, ticks: u32, is_novel: bool) -> Players {
        let regular = self.regular.of(ticks);
        let allowance = early_seconds(number).min(FIRST_CASE_SECONDS + self.planned_seconds / 4.0);
        self.planned_seconds += regular;
        let mut players = Players::default();
        for Scheduled { name, cost, share, credit, .. } in &mut self.runtimes {
            let Some(share) = *share else {
                players.whole.push(name.clone());
                continue;
            };
            let own_ticks = ticks.min(ticks_within(allowance, cost.tick));
            let price = cost.of(own_ticks);
            let earned = credit.map(|credit| credit + share * cost.of(ticks));
            let plays =
                earned.is_none_or(|earned| earned >= if is_novel { 0.0 } else { RESERVE * price });
            *credit = Some(earned.unwrap_or_default() - if plays { price } else { 0.0 });
            if plays && own_ticks == ticks {
                players.whole.push(name.clone());
            } else if plays {
                players.partial.push((name.clone(), own_ticks));
            }
        }
        players
    }

    /// Every runtime that can play a case of this length soon enough.
    pub fn affordable(&self, ticks: u32) -> Players {
        let able = self.runtimes.iter().filter(|runtime| {
            runtime.share.is_none() || runtime.cost.of(ticks) <= AFFORDABLE_SECONDS
        });
        Players { whole: able.map(|runtime| runtime.name.clone()).collect(), partial: Vec::new() }
    }

    /// The same runtimes and those that count work, which find a hang sooner and more exactly.
    pub fn with_counting(&self, names: &[String], ticks: u32) -> Vec<String> {
        let joins = |runtime: &Scheduled| {
            runtime.counts_work && runtime.cost.of(ticks) <= AFFORDABLE_SECONDS
        };
        let all =
            self.runtimes.iter().filter(|runtime| names.contains(&runtime.name) || joins(runtime));
        all.map(|runtime| runtime.name.clone()).collect()
    }
}

fn early_seconds(number: u64) -> f64 {
    FIRST_CASE_SECONDS * f64::from(1u32 << number.min(31))
}

fn ticks_within(seconds: f64, tick_seconds: f64) -> u32 {
    ((seconds / tick_seconds) as u32).max(FEWEST_TICKS)
}
