//! Shares the time for exploring among expeditions: where each starts, and what it tries.
//!
//! Time is in rough nanoseconds worked out from counts, so plans are the same on every machine.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::atlas::{Atlas, Returns};
use super::climb::{Goal, Way};
use super::expedition::{Expedition, Log, Task};
use super::trail::{Before, Spot};
use crate::case::{Schema, generate};

/// What comparing a tick costs, by which exploring gets somewhat more time than comparing.
const ALLOWANCE_PER_TICK: f64 = 100e3;
const LEAST_ALLOWANCE_PER_CASE: f64 = 16e6;
const MOST_ALLOWANCE_PER_CASE: f64 = 190e6;
/// An expedition gets the time that the scout needs for one whole case, within these bounds.
const LEAST_BUDGET: f64 = 4e6;
const MOST_BUDGET: f64 = 60e6;

#[derive(Default)]
pub struct Planner {
    /// What is left of the last round's allowance. Less than nothing is a debt.
    balance: f64,
    /// The share of recent expeditions that reached nothing new.
    barrenness: f64,
    climbs: Returns,
    pushes: Returns,
    /// What an expedition has lately cost, by its goal.
    costs: BTreeMap<Option<Goal>, f64>,
    cost_per_tick: f64,
}

/// What the plans of one round draw on.
pub struct Survey<'a> {
    pub atlas: &'a mut Atlas,
    pub schema: &'a Schema,
    pub donors: Vec<Spot>,
    pub rng: &'a mut Rng,
}

impl Planner {
    /// The expeditions that go with a round of `cases` comparisons.
    pub fn plan(
        &mut self,
        mut survey: Survey<'_>,
        cases: u64,
        ticks_per_case: u64,
    ) -> Vec<Expedition> {
        let ticks = ticks_per_case as f64;
        let per_case =
            (ticks * ALLOWANCE_PER_TICK).clamp(LEAST_ALLOWANCE_PER_CASE, MOST_ALLOWANCE_PER_CASE);
        let allowance = cases as f64 * per_case * (1.25 - self.barrenness).min(1.0);
        self.balance = allowance + self.balance.clamp(-allowance / 2.0, 0.0);
        let budget = (ticks * self.cost_per_tick).clamp(LEAST_BUDGET, MOST_BUDGET);
        let climb_share =
            self.climbs.expected() / (self.climbs.expected() + self.pushes.expected());

        let (mut planned, mut total, mut climbing) = (Vec::new(), 0.0, 0.0);
        while total < self.balance || planned.len() < 2 {
            let climbs = climbing < total * climb_share.clamp(0.3, 0.6);
            let expedition = survey.expedition(climbs, budget as u64);
            let goal = expedition.goal();
            let usual = if goal.is_some_and(|goal| goal.way == Way::Tidy) { 8.0 } else { 1.0 };
            let cost = self.costs.get(&goal).map_or(usual * budget, |cost| cost.max(budget / 8.0));
            total += cost;
            climbing += if climbs { cost } else { 0.0 };
            planned.push((cost, expedition));
        }
        // The longest start first, so that the workers end together.
        planned.sort_by(|a, b| b.0.total_cmp(&a.0));
        planned.into_iter().map(|(_, expedition)| expedition).collect()
    }

    /// Takes in what an expedition cost, and the greatest novelty among its finds.
    pub fn account(&mut self, log: &Log, novelty: f64) {
        let cost = log.spent.nanoseconds as f64;
        self.balance -= cost;
        let usual = self.costs.entry(log.goal).or_insert(cost);
        *usual += (cost - *usual) / 4.0;
        self.cost_per_tick += (cost / (log.spent.ticks + 100) as f64 - self.cost_per_tick) / 8.0;
        self.barrenness += (f64::from(novelty == 0.0) - self.barrenness) / 32.0;
        let returns = if log.goal.is_some() { &mut self.climbs } else { &mut self.pushes };
        returns.add(novelty.min(1.0));
    }
}

impl Survey<'_> {
    fn expedition(&mut self, climbs: bool, budget_nanoseconds: u64) -> Expedition {
        let Self { atlas, schema, donors, rng } = self;
        let starts_afresh = rng.f64() < if climbs { 0.35 } else { 0.1 };
        let chosen = if starts_afresh { None } else { atlas.choose(rng) };
        let proven = chosen.as_ref().and_then(|(.., goal)| *goal);
        let onwards = chosen
            .as_ref()
            .and_then(|(_, aim, _)| atlas.goal_for(*aim))
            .filter(|_| rng.u8(..3) == 0);
        let goal = climbs
            .then(|| onwards.or(proven.filter(|_| rng.bool())).or_else(|| atlas.choose_goal(rng)));
        let goal = goal.flatten();
        let task =
            Task::Explore { seed: rng.u64(..), budget_nanoseconds, donors: donors.clone(), goal };
        let held = goal.filter(|goal| goal.way == Way::Hold);
        if let Some(spot) = held.and_then(|goal| atlas.summit(goal.gauge)) {
            return Expedition { from: Before::Spot(spot), aim: None, task };
        }
        // A grid that other play has left behind is past tidying.
        let is_usable = goal.is_none_or(|goal| goal.way != Way::Tidy) || goal == proven;
        let Some((spot, aim, _)) = chosen.filter(|_| is_usable) else {
            let setup =
                schema.setup.iter().map(|field| generate::setup_value(field, rng)).collect();
            return Expedition { from: Before::Setup(setup), aim: None, task };
        };
        // A spot may be doomed already, so some expeditions start a little before it.
        let earlier = *generate::pick(&[0, 0, 0, 0, 0, 2, 8, 32], rng);
        let from = Before::Spot(spot.rewound(rng.u32(..=earlier)));
        Expedition { from, aim: goal.is_none().then_some(aim), task }
    }
}
