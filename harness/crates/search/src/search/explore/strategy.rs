//! One way to explore: cells made of tuples of features, an objective, and the best run to each cell.
//!
//! Its cells start empty, so it also rewards progress that was once made elsewhere, as in a second level.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::approach::{Anchor, Term};
use super::features::{FeatureId, FeatureReader};
use super::inputs::Style;
use super::sweep::Sweep;
use super::trail::Spot;
use crate::case::generate::pick;

const MOST_CELLS: usize = 150_000;
/// A cell that so many runs have left for nothing may be doomed, and yields to an arrival as good.
const STALE_VISITS: u32 = 6;
/// The steps in which nearness counts. Within one, the earlier run is the better.
const NEARNESS_STEPS: f64 = 128.0;
/// Added before a cast, which then rounds down on both sides of zero.
const OFFSET: f64 = (1u64 << 36) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Objective {
    pub feature: FeatureId,
    pub is_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// Visit every level of single features, and then of pairs and larger tuples, in each part of the game.
    Width,
    /// Push one feature, by any way round that a few others allow.
    Climb,
    /// Go through the levels of a feature that only grows, and from each play on the runs that are best on another.
    Beam,
}

/// Features, each with the width of its steps.
pub type Tuple = Vec<(FeatureId, f64)>;

#[derive(Clone, Debug)]
pub struct Recipe {
    pub method: Method,
    /// Each has cells of its own.
    pub tuples: Vec<Tuple>,
    /// Whether one of those is the whole state.
    pub lists_all_states: bool,
    /// The features that say which part of the game a state is in. They are part of every tuple.
    pub context: Tuple,
    /// The first says which cells to go on from. All say which run to a cell is the best.
    pub objectives: Vec<Objective>,
    /// Of two states that are level on the first objective, the nearer to these is the better.
    pub approach: Vec<Term>,
    /// A tally that is to stay where it starts, as in a run with no hit taken.
    pub restraint: Option<(FeatureId, f64)>,
    /// The share of the choices that go by the first objective, and not to the least visited.
    pub greed: f64,
    /// Whether a run that is ahead of the pace may count for more than one that has got further.
    pub hurries: bool,
    /// For a beam: the runs that each layer gets.
    pub breadth: u32,
    /// The input slots that it plays.
    pub slots: Vec<u16>,
}

/// The objectives' values, and then earliness.
pub type Merit = [f32; 3];

#[derive(Clone, Copy)]
pub struct Place {
    tuple: usize,
    cell: u64,
    /// The level of the tuple's first feature.
    layer: i64,
    merit: Merit,
}

#[derive(Clone)]
struct Elite {
    place: Place,
    spot: Spot,
    /// Since one last paid.
    visits: u32,
    /// Whether the game has ended in a run from it.
    leads_to_end: bool,
}

#[derive(Clone)]
pub struct Strategy {
    pub recipe: Recipe,
    pub root: Spot,
    pub style: Style,
    elites: Vec<Elite>,
    by_cell: FxHashMap<u64, u32>,
    /// For each tuple, its elites in the order in which they were added or bettered.
    recent: Vec<Vec<u32>>,
    /// The best value of the first objective.
    pub record: f32,
    /// The first merit with a value, and the record's.
    pace: Option<[Merit; 2]>,
    pub improvements: u64,
    /// Whether it has had more cells than it keeps.
    pub has_overflowed: bool,
    pub sweep: Option<Sweep>,
}

/// Where a recipe's features lie among a reader's.
#[derive(Default)]
pub struct Positions {
    known_features: usize,
    /// The context's come last.
    tuples: Vec<Vec<(Option<usize>, f64)>>,
    objectives: Vec<Option<usize>>,
    /// Each term's feature, and any that it is anchored to.
    approach: Vec<[Option<usize>; 2]>,
    restraint: Option<usize>,
}

impl Strategy {
    pub fn new(recipe: Recipe, root: Spot, style: Style) -> Self {
        let (elites, by_cell) = Default::default();
        let recent = vec![Vec::new(); recipe.tuples.len()];
        let sweep = (recipe.method == Method::Beam).then(|| Sweep::new(recipe.breadth));
        Self {
            sweep,
            recipe,
            root,
            style,
            elites,
            by_cell,
            recent,
            record: f32::MIN,
            pace: None,
            improvements: 0,
            has_overflowed: false,
        }
    }

    /// Whether it may come to have every state that a setup leads to.
    pub fn is_exhaustive(&self) -> bool {
        self.recipe.lists_all_states && self.root.tick == 0 && !self.has_overflowed
    }

    pub fn size(&self) -> usize {
        self.elites.len()
    }

    /// Hands over the cells that the state last read is new to, or is the best run to.
    #[inline]
    pub fn place(
        &self,
        reader: &FeatureReader,
        positions: &mut Positions,
        mut wanted: impl FnMut(Place),
    ) {
        let Recipe { tuples, context, objectives, approach, restraint, .. } = &self.recipe;
        if positions.known_features < reader.features.len() {
            let placed = |tuple: &Tuple| {
                tuple.iter().map(|(id, step)| (reader.position(*id), 1.0 / step)).collect()
            };
            *positions = Positions {
                known_features: reader.features.len(),
                tuples: tuples.iter().chain([context]).map(placed).collect(),
                objectives: objectives.iter().map(|own| reader.position(own.feature)).collect(),
                restraint: restraint.and_then(|(id, _)| reader.position(id)),
                approach: approach
                    .iter()
                    .map(|own| {
                        let anchor = if let Anchor::Feature(id) = own.anchor {
                            reader.position(id)
                        } else {
                            None
                        };
                        [reader.position(own.feature), anchor]
                    })
                    .collect(),
            };
        }
        let value = |at: &Option<usize>| at.map_or(f64::NAN, |at| reader.values[at]);
        if restraint.is_some_and(|(_, start)| value(&positions.restraint) != start) {
            return;
        }
        let mix = |cell: u64, (at, per_step): &(Option<usize>, f64)| {
            (cell.rotate_left(29) ^ (value(at) * per_step + OFFSET) as i64 as u64)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let mut merit = [0.0, 0.0, -reader.values[0] as f32];
        for ((merit, objective), at) in merit.iter_mut().zip(objectives).zip(&positions.objectives)
        {
            *merit = ((if objective.is_up { value(at) } else { -value(at) }) as f32).max(f32::MIN);
        }
        if !approach.is_empty() {
            let gaps = approach.iter().zip(&positions.approach).map(|(term, [own, anchor])| {
                let anchor =
                    if let Anchor::Constant(own) = term.anchor { own } else { value(anchor) };
                ((value(own) - anchor).abs() / term.range).min(1.0)
            });
            let distance = gaps.sum::<f64>() / approach.len() as f64;
            merit[0] -=
                ((distance.sqrt() * NEARNESS_STEPS).floor() / (NEARNESS_STEPS + 1.0)) as f32;
        }
        let part = positions.tuples[tuples.len()].iter().fold(0, mix);
        for (tuple, axes) in positions.tuples[..tuples.len()].iter().enumerate() {
            let cell = axes.iter().fold(part.wrapping_add((tuple as u64) << 20), mix);
            let layer =
                axes.first().map_or(0, |(at, per_step)| (value(at) * per_step + OFFSET) as i64);
            let place = Place { tuple, cell: cell ^ cell >> 32, layer, merit };
            if self.wants(place) {
                wanted(place);
            }
        }
    }

    #[inline]
    fn wants(&self, Place { cell, merit, .. }: Place) -> bool {
        self.by_cell.get(&cell).map(|at| &self.elites[*at as usize]).is_none_or(|known| {
            let is_doomed = known.leads_to_end && known.visits >= STALE_VISITS;
            merit > known.place.merit || is_doomed && merit[0] >= known.place.merit[0]
        })
    }

    /// Takes in an arrival, and gives how much it is worth to the way of playing that made it.
    pub fn enter(&mut self, place: Place, spot: Spot) -> f64 {
        if !self.wants(place) {
            return 0.0;
        }
        let at = *self.by_cell.entry(place.cell).or_insert(self.elites.len() as u32);
        let (elite, value) =
            (Elite { place, spot, visits: 0, leads_to_end: false }, place.merit[0]);
        let has_gained = match self.elites.get_mut(at as usize) {
            Some(known) => {
                let [old_value, _, earliness] = std::mem::replace(known, elite).place.merit;
                // A much shorter way is passed on to the cells beyond.
                value > old_value || place.merit[2] > 0.9 * earliness + 2.0
            }
            None => {
                self.elites.push(elite);
                self.sweep.iter_mut().for_each(|own| own.add(place.layer, at));
                true
            }
        };
        let recent = &mut self.recent[place.tuple];
        if recent.len() > 2 * MOST_CELLS {
            recent.drain(..MOST_CELLS);
        }
        recent.extend(has_gained.then_some(at));
        self.improvements += u64::from(has_gained);
        let record = self.record;
        if value > record {
            self.record = value;
            self.pace = Some([self.pace.map_or(place.merit, |[first, _]| first), place.merit]);
        }
        if self.sweep.as_ref().and_then(Sweep::next_layer).is_some_and(|next| place.layer > next) {
            // A run through many layers is soon bettered in each.
            0.0
        } else if value > record {
            4.0
        } else {
            f64::from(has_gained) / f64::sqrt(1.0 + recent.len() as f64 / 200.0)
        }
    }

    /// An elite to go on from, with its position: the winner of a tournament among recent ones or all.
    pub fn choose(&mut self, runs: u32, rng: &mut Rng) -> (Option<usize>, Spot) {
        if let Some(sweep) = &mut self.sweep {
            let layer = sweep.elites_for(runs);
            let rivals = (0..*pick(&[1, 2, 4], rng))
                .filter_map(|_| rng.choice(layer))
                .map(|at| *at as usize);
            let merit = |at: &usize| self.elites[*at].place.merit[0];
            let best = rivals.max_by(|a, b| merit(a).total_cmp(&merit(b)));
            return (best, best.map_or(&self.root, |at| &self.elites[at].spot).clone());
        }
        let is_greedy = rng.f64() < self.recipe.greed;
        let window = *pick(&[4, 16, 64, 512, usize::MAX, usize::MAX], rng);
        let draw = |rng: &mut Rng| {
            let recent = pick(&self.recent, rng);
            rng.choice(&recent[recent.len().saturating_sub(window)..]).map(|at| *at as usize)
        };
        // A cell counts for less the more there are like it.
        let wear = |own: &Elite| {
            u64::from(own.visits + 1).pow(2) * self.recent[own.place.tuple].len().isqrt() as u64
        };
        let pace = self.pace.filter(|_| self.recipe.hurries && rng.bool());
        let per_tick = pace
            .map_or(0.0, |[first, last]| (last[0] - first[0]) / (first[2] - last[2]).max(1.0))
            * 2.0
            * rng.f32();
        let lead = |own: &Elite| own.place.merit[0] + per_tick * own.place.merit[2];
        let Some(mut best) = draw(rng) else { return (None, self.root.clone()) };
        for _ in 0..*pick(if is_greedy { &[3, 8, 24, 96] } else { &[1, 3, 8, 24] }, rng) {
            let at = draw(rng).unwrap_or(best);
            let (rival, holder) = (&self.elites[at], &self.elites[best]);
            let wins = match is_greedy && rival.place.merit[0] != holder.place.merit[0] {
                true => lead(rival) > lead(holder) && rng.u32(..rival.visits + 8) < 8,
                false => wear(rival) < wear(holder),
            };
            best = if wins { at } else { best };
        }
        let elite = &mut self.elites[best];
        elite.visits += runs;
        // A cell that leads nowhere may have been doomed a little earlier.
        let is_doomed = elite.leads_to_end && elite.visits > STALE_VISITS && rng.u8(..3) == 0;
        let back = if is_doomed { *pick(&[1, 2, 4, 8, 16, 32], rng) } else { 0 };
        (Some(best), elite.spot.rewound(back))
    }

    /// Once it is full, drops the older half of its largest tuple's cells. Positions change.
    pub fn make_room(&mut self) {
        if self.elites.len() < MOST_CELLS {
            return;
        } else if let Some(sweep) = &mut self.sweep {
            sweep.is_done = true;
            return;
        }
        let most = self.recent.iter().map(Vec::len).max().unwrap_or_default() / 2;
        let old = std::mem::take(&mut self.elites);
        self.by_cell.clear();
        for recent in &mut self.recent {
            for at in std::mem::take(recent).into_iter().rev().take(most) {
                let elite = &old[at as usize];
                self.by_cell.entry(elite.place.cell).or_insert_with(|| {
                    recent.push(self.elites.len() as u32);
                    self.elites.push(elite.clone());
                    self.elites.len() as u32 - 1
                });
            }
            recent.reverse();
        }
        self.has_overflowed = true;
    }

    pub fn note_ending(&mut self, from: usize) {
        self.elites[from].leads_to_end = true;
    }

    pub fn note_payoff(&mut self, from: usize) {
        self.elites[from].visits /= 2;
    }
}
