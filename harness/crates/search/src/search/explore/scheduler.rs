//! Chooses which strategies get the time: those that pay, their like from other starts, and new ones.

use fastrand::Rng;

use super::archive::Archive;
use super::inputs::{Style, weighted};
use super::recipes::{Draw, Payoffs};
use super::strategy::{Method, Recipe, Strategy};
use crate::project::Game;

const MOST_WAITING: usize = 8;
const MOST_WAITING_CELLS: usize = 300_000;
const MOST_PROVEN: usize = 12;
/// The share of each method's time that goes to strategies in their first two episodes.
const NEW_SHARE: f64 = 0.35;
/// What its method earns by an episode that gets on with listing all states.
const LISTING_REWARD: f64 = 0.6;
const MOST_STRETCH: f64 = 24.0;
/// Each method's share of the time, before what it earns.
const METHODS: [(Method, f64); 3] =
    [(Method::Width, 0.48), (Method::Climb, 0.32), (Method::Beam, 0.2)];

/// A strategy, and how it has fared.
#[derive(Clone)]
pub struct Tracked {
    pub strategy: Strategy,
    /// Its recent reward for each episode.
    promise: f64,
    /// How many times the shortest its next episode lasts.
    stretch: f64,
    episodes: u32,
    barren_episodes: u32,
    record: f32,
    improvements: u64,
}

impl Tracked {
    /// How much it deserves to go on.
    fn claim(&self) -> f64 {
        let own = self.promise.powi(2) + 0.002;
        if self.strategy.sweep.is_some() {
            // Half a sweep is of little use.
            1.0
        } else if self.strategy.is_exhaustive() && self.barren_episodes == 0 {
            // Several that list the same states would each get only part of the way.
            own * f64::from(1 + self.episodes).powi(3)
        } else {
            own
        }
    }
}

#[derive(Default)]
pub struct Scheduler {
    waiting: Vec<Tracked>,
    /// The latest recipes that reached something that was hard to reach.
    proven: Vec<Recipe>,
    payoffs: Payoffs,
    style: Style,
    /// For each method, its recent time over its share, and its recent reward.
    served: [f64; 3],
    earnings: [f64; 3],
    /// For each method, how far new strategies are ahead of their share.
    new_lead: [f64; 3],
}

impl Scheduler {
    /// The strategy for the next episode, which is to be given back, and that episode's length. One that
    /// keeps paying gets many times the `shortest`.
    pub fn next(
        &mut self,
        game: &Game,
        archive: &Archive,
        shortest: f64,
        longest: f64,
        rng: &mut Rng,
    ) -> (Tracked, f64) {
        let turn = (0..METHODS.len())
            .min_by(|a, b| self.served[*a].total_cmp(&self.served[*b]))
            .unwrap_or_default();
        let (method, share) = METHODS[turn];
        let tracked = self.choose(game, archive, method, self.new_lead[turn] < 0.0, rng);
        let length = (shortest * tracked.stretch).min(longest).max(shortest);
        self.served[turn] += length / (share * (0.2 + self.earnings[turn]));
        let lead = self.new_lead[turn] + length * (f64::from(tracked.episodes < 2) - NEW_SHARE);
        self.new_lead[turn] = lead.min(8.0 * shortest);
        (tracked, length)
    }

    fn choose(
        &mut self,
        game: &Game,
        archive: &Archive,
        method: Method,
        wants_new: bool,
        rng: &mut Rng,
    ) -> Tracked {
        let claim =
            |own: &Tracked| if own.strategy.recipe.method == method { own.claim() } else { 0.0 };
        if let Some(at) = weighted(self.waiting.iter().map(claim), rng)
            .filter(|_| !wants_new || method == Method::Beam)
        {
            return self.waiting.remove(at);
        }
        let proven: Vec<&Recipe> = self.proven.iter().filter(|own| own.method == method).collect();
        let proven = rng.choice(proven).filter(|_| rng.u8(..3) == 0).cloned();
        let mut draw = Draw::new(game, archive, &self.payoffs, rng);
        let recipe = proven.unwrap_or_else(|| draw.recipe(method));
        let (root, mut style) = (draw.root(&recipe), self.style.clone());
        style.fade(0.01);
        let strategy = Strategy::new(recipe, root, style);
        Tracked {
            strategy,
            promise: 0.0,
            stretch: match method {
                Method::Width => 2.0,
                Method::Climb => 1.0,
                // A sweep ends by itself.
                Method::Beam => MOST_STRETCH,
            },
            episodes: 0,
            barren_episodes: 0,
            record: f32::MIN,
            improvements: 0,
        }
    }

    /// `reward` is from 0 to 1, for what its episode added to the archive. `is_active` is whether its own
    /// cells still got better at the end, and `is_advancing` whether it set a record late in it.
    pub fn give_back(
        &mut self,
        mut own: Tracked,
        reward: f64,
        is_active: bool,
        is_advancing: bool,
    ) {
        let is_listing = own.strategy.is_exhaustive() && is_active;
        let Strategy { recipe, record, style, improvements, has_overflowed, sweep, .. } =
            &mut own.strategy;
        if recipe.tuples.iter().all(Vec::is_empty) {
            return;
        }
        self.payoffs.add(recipe, reward, if sweep.is_some() { 1.0 } else { own.stretch.sqrt() });
        let turn =
            METHODS.iter().position(|(method, _)| *method == recipe.method).unwrap_or_default();
        self.earnings[turn] += (reward.max(if is_listing { LISTING_REWARD } else { 0.0 })
            - self.earnings[turn])
            / 12.0;
        if reward >= 0.4 {
            self.proven.drain(..usize::from(self.proven.len() == MOST_PROVEN));
            self.proven.push(recipe.clone());
        }
        self.style.fade(0.97);
        self.style.add(style);
        style.fade(0.7);
        let has_record = std::mem::replace(&mut own.record, *record) < *record
            && (is_advancing || own.episodes > 0)
            && recipe.greed > 0.0;
        // Cells that have no end grow ever more slowly beside their number.
        let least_growth = match recipe.method {
            Method::Width if is_listing => 1.005,
            Method::Width if !*has_overflowed => 1.03,
            _ => 1.25,
        };
        let before = std::mem::replace(&mut own.improvements, *improvements);
        let is_sweeping = sweep.is_some() && is_active && own.episodes < 8;
        let has_grown = is_sweeping
            || sweep.is_none() && is_active && *improvements as f64 > before as f64 * least_growth;
        let is_over = sweep.is_some() && !is_active;
        let progress = if has_record {
            0.2
        } else if has_grown {
            0.05
        } else {
            0.0
        };
        let has_paid = has_record
            || reward > 0.0
            || has_grown
                && (recipe.method != Method::Climb
                    || recipe.hurries && recipe.tuples[0].len() == 1);
        own.promise += (reward + progress - own.promise) / f64::from(own.episodes + 1).min(4.0);
        let is_widening = has_grown && recipe.method != Method::Climb;
        let factor = if reward > 0.0 && is_active {
            3.0
        } else if is_widening || has_record && is_advancing {
            1.5
        } else {
            0.5
        };
        own.stretch = (own.stretch * factor).clamp(1.0, MOST_STRETCH);
        own.episodes += 1;
        own.barren_episodes = if has_paid { 0 } else { own.barren_episodes + 1 };
        if !is_over && 2 * own.barren_episodes <= own.episodes.min(16) {
            self.waiting.push(own);
        }
        let cells =
            |waiting: &[Tracked]| waiting.iter().map(|own| own.strategy.size()).sum::<usize>();
        while self.waiting.len() > MOST_WAITING || cells(&self.waiting) > MOST_WAITING_CELLS {
            let claim = |at: &usize| self.waiting[*at].claim();
            let least = (0..self.waiting.len()).min_by(|a, b| claim(a).total_cmp(&claim(b)));
            self.waiting.remove(least.unwrap_or_default());
        }
    }
}
