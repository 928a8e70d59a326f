//! Draws the recipes of new strategies, by what has paid in this game and by the author's hints.

mod tuples;

use std::collections::BTreeMap;

use fastrand::Rng;

use super::approach::{self, Anchor, Precedent};
use super::archive::{Archive, Dimension};
use super::features::{FeatureId, Measure, TICK, feature_id};
use super::inputs::weighted;
use super::statistics::Statistics;
use super::strategy::{Method, Objective, Recipe};
use super::trail::Spot;
use crate::case::Schema;
use crate::case::generate::{self, pick};
use crate::project::Game;
use crate::state::{Path, Step};

#[derive(Clone, Copy, Default)]
struct Payoff {
    reward: f64,
    trials: f64,
}

/// What each part of a recipe has earned.
#[derive(Default)]
pub struct Payoffs {
    objectives: BTreeMap<(Method, Objective), Payoff>,
    axes: BTreeMap<FeatureId, Payoff>,
}

fn weight<K: Ord>(payoffs: &BTreeMap<K, Payoff>, key: K) -> f64 {
    let Payoff { reward, trials } = payoffs.get(&key).copied().unwrap_or_default();
    (1.0 + 4.0 * reward) / (2.0 + trials)
}

impl Payoffs {
    pub fn add(&mut self, recipe: &Recipe, reward: f64, trials: f64) {
        let add = |own: &mut Payoff| {
            *own = Payoff { reward: 0.9 * own.reward + reward, trials: 0.9 * own.trials + trials }
        };
        recipe
            .objectives
            .iter()
            .take(1)
            .for_each(|own| add(self.objectives.entry((recipe.method, *own)).or_default()));
        recipe
            .tuples
            .iter()
            .take(1)
            .flatten()
            .for_each(|(id, _)| add(self.axes.entry(*id).or_default()));
    }
}

pub struct Draw<'a> {
    game: &'a Game,
    archive: &'a Archive,
    payoffs: &'a Payoffs,
    usable: Vec<&'a Statistics>,
    rng: &'a mut Rng,
}

/// Leaving inputs out lets the others build up what those would undo, or cut short.
fn some_slots(schema: &Schema, method: Method, rng: &mut Rng) -> Vec<u16> {
    let shares: &[f64] =
        if method != Method::Climb { &[0.0, 0.0, 0.0, 0.0, 0.3] } else { &[0.0, 0.0, 0.3, 0.6] };
    let (left_out, surely) = (*pick(shares, rng), rng.u16(..schema.slots().max(1)));
    let is_move = |slot: u16| schema.move_field() == Some(usize::from(slot) % schema.input.len());
    (0..schema.slots())
        .filter(|slot| *slot == surely || is_move(*slot) || rng.f64() >= left_out)
        .collect()
}

impl<'a> Draw<'a> {
    pub fn new(
        game: &'a Game,
        archive: &'a Archive,
        payoffs: &'a Payoffs,
        rng: &'a mut Rng,
    ) -> Self {
        let is_usable = |own: &&Statistics| {
            own.varies()
                && !own.is_noise()
                && (own.feature.id == TICK || !own.is_clock(archive.looks))
        };
        Self {
            game,
            archive,
            payoffs,
            usable: archive.statistics.values().filter(is_usable).collect(),
            rng,
        }
    }

    pub fn recipe(&mut self, method: Method) -> Recipe {
        let (mut objectives, mut axes) = (Vec::new(), Vec::new());
        if self.rng.u8(..3) > 0 {
            (objectives, axes) =
                (self.hinted_objectives(), self.hinted_axes(&self.game.explore.cells));
        }
        if objectives.is_empty()
            && (method != Method::Width || self.rng.u8(..5) < 2 || !self.has_score())
        {
            objectives.extend(self.objective(method));
        }
        if objectives.is_empty() && method == Method::Width {
            objectives.extend(self.archive.score.map(|feature| Objective { feature, is_up: true }));
        }
        let first = objectives.first().and_then(|own| self.archive.statistics.get(&own.feature));
        let precedents = objectives.first().and_then(|own| self.archive.precedents.get(own));
        let precedents = precedents.filter(|_| self.rng.u8(..3) > 0);
        let approach = precedents.map(|own| approach::terms(own, &self.usable)).unwrap_or_default();
        let mut tuples = Vec::from_iter((!axes.is_empty()).then_some(axes));
        let whole_state = (method == Method::Width).then(|| self.whole_state()).flatten();
        let lists_all_states = whole_state.is_some();
        match method {
            Method::Width => {
                tuples.extend(self.widening_tuples(first).into_iter().chain(whole_state))
            }
            _ if !tuples.is_empty() => {}
            Method::Climb => {
                let more = *pick(
                    if approach.is_empty() { &[0, 1, 1, 2, 2] } else { &[2, 2, 2, 3, 3] },
                    self.rng,
                );
                tuples.push(self.tuple(method, first, more));
            }
            Method::Beam => {
                let layouts = first.and_then(|objective| self.layouts(objective));
                let more = if layouts.is_some() { 0 } else { *pick(&[0, 1, 2, 2], self.rng) };
                tuples.push(self.tuple(method, first, more).into_iter().chain(layouts).collect());
            }
        }
        let context = if method == Method::Width { self.context() } else { Vec::new() };
        let greed = match method {
            _ if objectives.is_empty() => 0.0,
            Method::Width => *pick(&[0.3, 0.6, 0.8], self.rng),
            Method::Climb => 0.9,
            Method::Beam => 0.0,
        };
        if objectives.len() == 1 {
            objectives
                .extend(self.archive.resource.map(|feature| Objective { feature, is_up: true }));
        }
        Recipe {
            hurries: self.saves_time(first) && self.rng.u8(..3) > 0,
            breadth: tuples
                .first()
                .and_then(|own| own.first())
                .map_or(0, |axis| self.breadth(*axis)),
            method,
            tuples,
            lists_all_states,
            context,
            objectives,
            approach,
            restraint: first.filter(|_| self.rng.u8(..4) == 0).and_then(|own| self.restraint(own)),
            greed,
            slots: some_slots(&self.game.schema, method, self.rng),
        }
    }

    fn restraint(&mut self, objective: &Statistics) -> Option<(FeatureId, f64)> {
        let archive = self.archive;
        let tally = self.choose(|own| {
            let is_apart =
                ![Some(objective.feature.id), archive.score].contains(&Some(own.feature.id));
            let is_tally = own.feature.is_plain_number()
                && own.direction().is_some()
                && !archive.is_counter(own);
            if is_apart && is_tally && !own.is_dealt() && !own.is_only_ending() {
                own.control()
            } else {
                0.0
            }
        })?;
        Some((tally.feature.id, if tally.direction()? { tally.least } else { tally.greatest }))
    }

    /// What each level of an axis gets, of the runs that one sweep along it may take.
    fn breadth(&mut self, (id, step): (FeatureId, f64)) -> u32 {
        let levels = match self.archive.statistics.get(&id) {
            Some(own) if id == TICK => own.range() / step,
            _ => self.archive.size(Dimension::Value(id)) as f64,
        };
        (*pick(&[10e3, 30e3, 40e3], self.rng) / levels.max(1.0)).clamp(24.0, 2000.0) as u32
    }

    /// Whether surviving is no feat, so that time is only something to save.
    fn lasts_to_the_end(&self) -> bool {
        let ticks = self.archive.statistics.get(&TICK);
        ticks.is_some_and(|own| own.greatest + 1.0 >= self.game.schema.ticks.into())
    }

    /// What comes and goes may have to be held on to until its moment.
    fn saves_time(&self, objective: Option<&Statistics>) -> bool {
        let is_fleeting = |own: &Statistics| {
            own.varies() && own.direction().is_none() && Some(own.feature.id) != self.archive.score
        };
        self.lasts_to_the_end() && !objective.is_some_and(is_fleeting)
    }

    fn has_score(&self) -> bool {
        self.usable.iter().any(|own| Some(own.feature.id) == self.archive.score)
    }

    fn choose(&mut self, prior: impl Fn(&Statistics) -> f64) -> Option<&'a Statistics> {
        let weights: Vec<f64> = self.usable.iter().map(|own| prior(own)).collect();
        weighted(weights.into_iter(), self.rng).map(|at| self.usable[at])
    }

    fn objective(&mut self, method: Method) -> Option<Objective> {
        let (archive, payoffs) = (self.archive, self.payoffs);
        let lasts_to_the_end = self.lasts_to_the_end();
        // What steps when the player comes near something can be gone after.
        let is_sought = |precedents: &Vec<Precedent>| {
            approach::terms(precedents, &self.usable)
                .iter()
                .any(|own| matches!(own.anchor, Anchor::Feature(_)))
        };
        let sought: Vec<Objective> =
            archive.precedents.iter().filter(|own| is_sought(own.1)).map(|own| *own.0).collect();
        let odds = |own: &Statistics, is_up: bool| {
            let (id, is_rare) = (own.feature.id, own.is_rare(archive.looks));
            let is_score = is_up && Some(id) == archive.score;
            let prior = match (method, own.direction()) {
                _ if own.feature.is_nominal || own.is_only_ending() && !is_score => 0.0,
                (_, Some(way)) if way != is_up => 0.0,
                _ if !is_up && Some(id) == archive.resource => 0.0,
                (Method::Climb, _) if id == TICK => {
                    if lasts_to_the_end {
                        0.0
                    } else {
                        6.0
                    }
                }
                (Method::Climb, _) if archive.is_counter(own) => 0.3,
                _ if archive.is_counter(own) => 0.0,
                (Method::Beam, Some(_)) => {
                    if is_score {
                        3.0
                    } else {
                        0.3
                    }
                }
                _ if is_score => 10.0,
                // A tally that is worn down, such as an opponent's health.
                (_, Some(false)) => 8.0,
                (_, Some(_)) => 4.0 * (0.25 + f64::from(archive.is_advancing(id, is_up))).min(1.0),
                (Method::Width, None) => {
                    // The harder it is to come by, the more there is to learn from keeping it.
                    let scarcity =
                        (archive.looks.all / own.changes().max(1)).isqrt().min(200) as f64 / 10.0;
                    if is_up && is_rare && own.least == 0.0 && !own.is_dealt() {
                        scarcity
                    } else {
                        0.0
                    }
                }
                // Order is what random play never brings about.
                (Method::Beam, None) if own.feature.measure == Measure::Edges => {
                    if is_up {
                        0.0
                    } else {
                        24.0
                    }
                }
                (Method::Beam, None) => 0.05,
                _ if is_rare && own.is_dealt() => 0.1,
                _ if archive.is_advancing(id, is_up) => 4.0,
                _ if !own.is_whole => 0.15,
                // What rests at zero and builds up is a tally, and no place or direction.
                _ if own.least == 0.0 && is_up && !own.is_dealt() => {
                    if is_rare {
                        4.0
                    } else {
                        2.0
                    }
                }
                _ => (if is_rare { 1.0 } else { 0.3 }) * if is_up { 1.0 } else { 0.5 },
            };
            let prior =
                prior * if sought.contains(&Objective { feature: id, is_up }) { 4.0 } else { 1.0 };
            prior
                * plainness(own)
                * weight(&payoffs.objectives, (method, Objective { feature: id, is_up }))
        };
        let own = self.choose(|own| odds(own, true) + odds(own, false))?;
        let is_up = self.rng.f64() * (odds(own, true) + odds(own, false)) < odds(own, true);
        Some(Objective { feature: own.feature.id, is_up })
    }

    /// What `explore` names, and the entries of `must_reach` that are not met.
    fn hinted_objectives(&mut self) -> Vec<Objective> {
        let of =
            |path: &Path, is_up| Objective { feature: feature_id(path, Measure::Total), is_up };
        let hints = &self.game.explore;
        let mut all: Vec<Objective> = hints.maximize.iter().map(|path| of(path, true)).collect();
        all.extend(hints.minimize.iter().map(|path| of(path, false)));
        for (at, target) in (0..).zip(&self.game.must_reach) {
            if self.archive.quality(&(Dimension::Target, at)).is_none() && self.rng.bool() {
                let path = target.list().unwrap_or_else(|| target.path.clone());
                all.push(of(&path, target.rises().unwrap_or_else(|| self.rng.bool())));
            }
        }
        self.rng.shuffle(&mut all);
        all.truncate(2);
        all
    }

    /// Where a strategy starts.
    pub fn root(&mut self, recipe: &Recipe) -> Spot {
        let Self { game, archive, rng, .. } = self;
        let objective = recipe.objectives.first().filter(|_| recipe.greed > 0.0);
        let hurries = recipe.hurries && rng.bool();
        let extreme = objective
            .filter(|_| rng.u8(..5) < 2)
            .and_then(|own| archive.extreme(own.feature, own.is_up, hurries, rng));
        let known = extreme.or_else(|| {
            (rng.u8(..3) > u8::from(recipe.method == Method::Beam))
                .then(|| archive.promising(hurries, rng))
                .flatten()
        });
        // Where time is short, a late start is seldom worth it.
        let ticks = game.schema.ticks;
        let latest = if recipe.hurries { rng.u32(ticks / 3..=ticks) } else { ticks };
        match known
            .filter(|spot| recipe.restraint.is_none() && spot.tick < latest.min(ticks - ticks / 16))
        {
            // A spot may be doomed already, so some strategies start a little before it.
            Some(spot) => spot.rewound(*pick(&[0, 0, 0, 2, 8, 32, 128], rng)),
            None => Spot::start(
                game.schema.setup.iter().map(|field| generate::setup_value(field, rng)).collect(),
            ),
        }
    }
}

/// A list gives several features, which together should weigh little more than one value.
fn plainness(own: &Statistics) -> f64 {
    let steps = &own.feature.path.0;
    let is_in_item = steps.contains(&Step::Any) && steps.last() != Some(&Step::Any);
    let of_measure =
        if matches!(own.feature.measure, Measure::Least | Measure::Greatest) { 0.3 } else { 1.0 };
    of_measure * if is_in_item { 0.25 } else { 1.0 }
}
