//! Where to go on from, and what to try there.

use fastrand::Rng;

use super::{Atlas, CODE, Ladder, Rung, STALE_TRIES};
use crate::search::guide::climb::{Goal, Way};
use crate::search::guide::gauges::GaugeId;
use crate::search::guide::habits::Character;
use crate::search::guide::lookout::{Aim, Feature, SURVIVAL};
use crate::search::guide::trail::Spot;

/// How many levels behind the furthest are usually gone on from.
const FRONT: usize = 16;
/// How much likelier than an ordinary gauge one of `must_reach` is climbed.
const SOUGHT_WEIGHT: f64 = 20.0;

impl Atlas {
    pub fn choose_goal(&self, rng: &mut Rng) -> Option<Goal> {
        let ladders = self.ladders.iter().filter(|(gauge, ladder)| {
            ![CODE, SURVIVAL].contains(gauge) && (ladder.is_grid || !ladder.habits.is_text)
        });
        let goals = ladders.flat_map(|(&gauge, ladder)| {
            let rising = ladder.habits.rising_share();
            let sought =
                self.sought_at(gauge).map(|target| target.rises().map_or(rising, f64::from));
            let (up, down, tidy) = match self.character(gauge) {
                _ if let Some(rising) = sought => {
                    (SOUGHT_WEIGHT * rising, SOUGHT_WEIGHT * (1.0 - rising), 0.0)
                }
                _ if ladder.is_grid => (0.0, 0.0, 6.0),
                Character::Event => (1.0, 0.2, 0.0),
                Character::Progress => (rising / 2.0, (1.0 - rising) / 2.0, 0.0),
                Character::Restless => (0.1, 0.05, 0.0),
                Character::Noise | Character::Fixed => (0.0, 0.0, 0.0),
            };
            let share = if ladder.habits.is_extreme { 0.2 } else { 1.0 };
            let hold = if self.is_flag(gauge, ladder) { 0.6 } else { 0.0 };
            [(Way::Up, up), (Way::Down, down), (Way::Tidy, tidy), (Way::Hold, hold)].map(
                |(way, weight)| {
                    let goal = Goal { gauge, way };
                    let returns = self.climbs.get(&goal).copied().unwrap_or_default();
                    (goal, share * weight * returns.expected().powi(2))
                },
            )
        });
        weighted(goals, rng)
    }

    /// The climb that goes on along a ladder of progress.
    pub fn goal_for(&self, Aim { gauge, upwards, .. }: Aim) -> Option<Goal> {
        let is_climbable = ![CODE, SURVIVAL].contains(&gauge)
            && (self.character(gauge) == Character::Progress || self.sought_at(gauge).is_some())
            && !self.ladders.get(&gauge)?.is_grid;
        is_climbable.then_some(Goal { gauge, way: if upwards { Way::Up } else { Way::Down } })
    }

    /// Whether a gauge stands for something that is seldom gained or lost.
    fn is_flag(&self, gauge: GaugeId, ladder: &Ladder) -> bool {
        const MOST_LEVELS: usize = 3;
        const FEWEST_TICKS_A_MOVE: u64 = 50;
        self.character(gauge) == Character::Event
            && (1..=MOST_LEVELS).contains(&ladder.rungs.len())
            && ladder.habits.moves() * FEWEST_TICKS_A_MOVE < self.single_ticks
    }

    /// The spot at a gauge's highest level.
    pub fn summit(&self, gauge: GaugeId) -> Option<Spot> {
        Some(self.ladders.get(&gauge)?.rungs.last_key_value()?.1.spot.clone())
    }

    /// A spot to go on from, what to push on there, and the climb that led to it.
    pub fn choose(&mut self, rng: &mut Rng) -> Option<(Spot, Aim, Option<Goal>)> {
        let ladders = self.ladders.iter().filter(|(_, ladder)| !ladder.rungs.is_empty());
        let gauge = weighted(
            ladders.map(|(&gauge, ladder)| {
                (gauge, self.promise(gauge) * ladder.returns.expected().powi(2))
            }),
            rng,
        )?;
        let sought = self.sought_at(gauge).and_then(|target| target.rises());
        let ladder = self.ladders.get_mut(&gauge)?;
        let upwards = sought.unwrap_or_else(|| {
            gauge == CODE
                || gauge == SURVIVAL
                || ladder.is_grid
                || rng.f64() < ladder.habits.rising_share()
        });
        let mut rungs: Vec<(&i32, &Rung)> = ladder.rungs.iter().collect();
        if upwards {
            rungs.reverse();
        }
        let is_anywhere = ladder.is_grid || ladder.habits.is_text || rng.u8(..8) == 0;
        // The furthest spots are often all but dead, so half the time the weaker are passed over.
        if !is_anywhere && gauge != CODE && rng.bool() {
            let healthiest = rungs.iter().take(4 * FRONT).map(|(_, rung)| rung.vitality).max()?;
            let least = healthiest / 2 + rng.u32(..=healthiest / 2);
            rungs.retain(|(_, rung)| rung.vitality >= least);
        }
        let weight = |behind: usize, rung: &Rung| {
            let nearness = if is_anywhere {
                1.0
            } else {
                f64::from(behind < FRONT) / ((1 + behind) * (1 + behind)) as f64
            };
            nearness / f64::from((1 + rung.tries).saturating_pow(2))
        };
        let level = weighted(
            rungs.iter().enumerate().map(|(behind, (level, rung))| (**level, weight(behind, rung))),
            rng,
        )?;
        let rung = ladder.rungs.get_mut(&level)?;
        rung.tries += 1;
        if rung.tries >= STALE_TRIES {
            self.prices
                .entry(Feature::Level(gauge, level))
                .and_modify(|price| price.tick = u32::MAX);
        }
        Some((rung.spot.clone(), Aim { gauge, level, upwards }, rung.goal))
    }
}

fn weighted<T>(choices: impl Iterator<Item = (T, f64)>, rng: &mut Rng) -> Option<T> {
    let choices: Vec<(T, f64)> = choices.filter(|(_, weight)| *weight > 0.0).collect();
    let mut left = rng.f64() * choices.iter().map(|(_, weight)| weight).sum::<f64>();
    let mut reached = choices.into_iter().filter(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    reached.next().map(|(choice, _)| choice)
}
