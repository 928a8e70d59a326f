//! One piece of exploration: return to a promising spot, try many continuations, and follow any that
//! gets further.

use fastrand::Rng;

use super::atlas::{Atlas, CODE};
use super::climb::{Climber, Goal};
use super::lookout::{Aim, Arrival, Feature, Lookout, Tally};
use super::moves::Moves;
use super::scout::{Camp, Looks, Scout, Spent};
use super::trail::{Before, Spot, Trail};
use crate::case::generate::pick;
use crate::case::{Case, FieldValue, Schema};
use crate::error::Result;
use crate::interrupt;
use crate::project::{Game, Limits};
use crate::runtime::{Call, Refusal};

const RUN_LENGTHS: [u32; 6] = [4, 10, 24, 60, 150, 400];
/// Runs in a row that end at once, after which the base is taken for a dead end.
const DEAD_END_RUNS: u32 = 40;

#[derive(Clone)]
pub struct Expedition {
    pub from: Before,
    pub aim: Option<Aim>,
    pub task: Task,
}

#[derive(Clone)]
pub enum Task {
    Explore {
        seed: u64,
        budget_nanoseconds: u64,
        donors: Vec<Spot>,
        /// With one, the base follows a climber in place of the aim.
        goal: Option<Goal>,
    },
    /// Play this and nothing else.
    Follow(Case),
}

/// A run that reached something.
pub struct Find {
    /// Where it ended.
    pub end: Spot,
    pub is_over: bool,
    pub arrivals: Vec<Arrival>,
}

#[derive(Default)]
pub struct Log {
    pub aim: Option<Aim>,
    pub goal: Option<Goal>,
    pub hard_won_steps: u32,
    pub finds: Vec<Find>,
    /// A run in which the game failed, and how. It ends the expedition.
    pub failure: Option<(Spot, String)>,
    pub tally: Tally,
    pub spent: Spent,
}

impl Expedition {
    pub fn goal(&self) -> Option<Goal> {
        if let Task::Explore { goal, .. } = self.task { goal } else { None }
    }

    pub fn run(self, scout: &Scout<'_>, game: &Game, limits: Limits, atlas: &Atlas) -> Result<Log> {
        let (mut camp, goal) = (scout.camp(game, limits)?, self.goal());
        let schema = &game.schema;
        let mut party = Party {
            camp: camp.as_mut(),
            lookout: Lookout::new(atlas, &game.rules.mask),
            schema,
            attempt: Spot {
                trail: Trail::new(self.from.clone(), Case::idle(schema, 0)),
                tick: self.from.tick(),
            },
            base: self.from,
            finds: Vec::new(),
            climber: None,
        };
        (party.lookout.aim, party.lookout.followed) = (self.aim, goal.map(|goal| goal.gauge));
        let ended = party.carry_out(self.task);
        interrupt::check()?;
        let failure = match ended {
            Ok(()) | Err(Refusal::Absent) => None,
            Err(Refusal::Failed { place: Some(place), .. }) => Some(place.to_string()),
            Err(Refusal::Failed { message, .. } | Refusal::Unfit(message)) => {
                Some(message.replace(char::is_numeric, ""))
            }
        };
        let Party { finds, lookout, attempt, climber, .. } = party;
        Ok(Log {
            aim: self.aim,
            goal,
            hard_won_steps: climber.map_or(0, |climber| climber.hard_won_steps),
            finds,
            failure: failure.map(|how| (attempt, how)),
            tally: lookout.tally,
            spent: camp.spent(),
        })
    }
}

struct Party<'a> {
    camp: &'a mut dyn Camp,
    lookout: Lookout<'a>,
    schema: &'a Schema,
    base: Before,
    /// The end of the run in progress.
    attempt: Spot,
    finds: Vec<Find>,
    climber: Option<Climber>,
}

impl Party<'_> {
    fn carry_out(&mut self, task: Task) -> Call<()> {
        let case = self.base.case(self.schema);
        let held = last_input(self.schema, &case);
        self.camp.pitch(case, &mut self.lookout)?;
        match task {
            Task::Follow(play) => self.roam(play, Looks::Every(1)).map(drop),
            Task::Explore { seed, budget_nanoseconds, donors, goal } => {
                // A base that is dear to reach is worth staying at for longer.
                let budget = budget_nanoseconds
                    .max(3 * self.camp.spent().nanoseconds)
                    .min(8 * budget_nanoseconds);
                let rng = &mut Rng::with_seed(seed);
                self.climber = goal.map(|goal| Climber::new(goal.way, self.schema, rng));
                self.explore(&Moves { schema: self.schema, donors: &donors }, held, budget, rng)
            }
        }
    }

    fn explore(
        &mut self,
        moves: &Moves<'_>,
        mut held: Vec<FieldValue>,
        budget_nanoseconds: u64,
        rng: &mut Rng,
    ) -> Call<()> {
        let looks = Looks::Every(*pick(&[1, 3, 6, 12], rng));
        let longest = rng.usize(2..=RUN_LENGTHS.len());
        let mut quick_deaths = 0;
        loop {
            let ticks_left = self.schema.ticks.saturating_sub(self.base.tick());
            let ticks = (*pick(&RUN_LENGTHS[..longest], rng)).max(self.camp.ticks_to_return() / 8);
            let recent = if let Before::Spot(spot) = &self.base { Some(spot) } else { None };
            let ordinary =
                |rng: &mut Rng| (moves.next(ticks.min(ticks_left), &held, recent, rng), looks);
            let (play, looks) = match &mut self.climber {
                Some(climber) => climber.play(self.schema, rng, ordinary),
                None => ordinary(rng),
            };
            let play = if play.ticks > ticks_left { play.cut(ticks_left) } else { play };
            let mut step_forward = self.roam(play, looks)?;
            let (last_tick, is_over) = self.lookout.last_seen;
            quick_deaths =
                if is_over && last_tick <= self.base.tick() + 1 { quick_deaths + 1 } else { 0 };
            if let Some(climber) = &mut self.climber {
                let tick = last_tick.saturating_sub(is_over.into()).max(self.base.tick());
                let end = Spot { trail: self.attempt.trail.clone(), tick };
                step_forward = climber.consider(end, &self.lookout.readings, rng);
            }
            if let Some(spot) = step_forward {
                let play = spot.trail.play.cut(spot.tick - self.base.tick());
                held = last_input(self.schema, &play);
                self.camp.advance(&play)?;
                self.base = Before::Spot(spot);
            }
            let budgets = self.climber.as_ref().map_or(1, Climber::budgets);
            if self.camp.spent().nanoseconds >= budget_nanoseconds * u64::from(budgets)
                || ticks_left == 0
                || quick_deaths >= DEAD_END_RUNS
                || interrupt::requested()
            {
                return Ok(());
            }
        }
    }

    /// Plays on from the base, and gives the spot to move the base to, if there is one.
    fn roam(&mut self, play: Case, looks: Looks) -> Call<Option<Spot>> {
        let trail = Trail::new(self.base.clone(), play);
        self.attempt = Spot { tick: trail.start() + trail.play.ticks, trail: trail.clone() };
        let roamed = self.camp.roam(&trail.play, looks, &mut self.lookout);
        let (arrivals, (last_tick, is_over)) =
            (std::mem::take(&mut self.lookout.arrivals), self.lookout.last_seen);
        roamed?;
        let mut forward = None;
        for arrival in arrivals.iter().filter(|arrival| {
            arrival.price.tick > trail.start() && !(is_over && arrival.price.tick == last_tick)
        }) {
            match (&mut self.lookout.aim, arrival.feature) {
                (Some(aim), Feature::Level(gauge, level)) if aim.is_passed_by(gauge, level) => {
                    aim.level = level
                }
                (None | Some(Aim { gauge: CODE, .. }), Feature::Block { .. }) => {}
                _ => continue,
            }
            forward = Some(Spot { trail: trail.clone(), tick: arrival.price.tick });
        }
        if !arrivals.is_empty() {
            self.finds.push(Find {
                end: Spot { tick: last_tick.max(trail.start()), trail },
                is_over,
                arrivals,
            });
        }
        Ok(forward)
    }
}

fn last_input(schema: &Schema, case: &Case) -> Vec<FieldValue> {
    let mut last = case.stretches(schema, case.ticks.saturating_sub(1)..case.ticks);
    last.advance().map_or_else(|| schema.resting_input(), |(input, _)| input.to_vec())
}
