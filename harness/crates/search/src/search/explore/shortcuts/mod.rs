//! Looks for a way to a run's last state that takes fewer inputs.
//!
//! Deleting from skilled play only loses the game. So this sweeps along the run, and keeps the cheapest way
//! to each of its states and to states near them. From those it tries other play, or rejoins the run.

mod waypoints;

use fastrand::Rng;

use self::waypoints::{BANDS, Waypoints};
use super::batch::{Batch, Snapshots};
use super::features::FeatureReader;
use super::scout::Scout;
use super::trail::{Spot, Trail};
use crate::case::generate::{self, pick};
use crate::case::{Case, Change, Schema};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::oracle::Oracle;
use crate::project::{Game, Project};
use crate::runtime::{Report, Request, Session, Snapshot, Watch};

/// In rough nanoseconds: for each entry of the tape, and in all.
const BUDGET_PER_ENTRY: f64 = 40e6;
const MOST_BUDGET: f64 = 2.5e9;
const RUNS_PER_BATCH: usize = 48;
const LONGEST_RUN: u32 = 96;
/// What finding the nearest waypoint costs, in rough nanoseconds.
const MATCHING_COST: f64 = 1200.0;

#[derive(Clone)]
struct Way {
    spot: Spot,
    entries: usize,
    is_over: bool,
}

struct Sweep<'a> {
    game: &'a Game,
    known: &'a Case,
    scout: &'a Scout,
    request: Request<'a>,
    session: Box<dyn Session + 'a>,
    snapshots: Snapshots,
    reader: FeatureReader,
    /// For each waypoint and band.
    ways: Vec<[Option<Way>; BANDS.len()]>,
    spent: f64,
    rng: Rng,
}

/// Cases that may show what this one does with fewer entries, the shortest first.
pub fn shortcuts(project: &Project, oracle: &Oracle<'_>, known: &Case) -> Result<Vec<Case>> {
    let (game, schema) = (&oracle.lineup.game, &oracle.lineup.game.schema);
    let scouts = Scout::all(project, oracle.lineup, oracle.start);
    let Some(scout) = scouts.iter().find(|scout| scout.sees_code) else { return Ok(Vec::new()) };
    let mut session = scout.open(oracle.limits, oracle.start)?;
    let mut sweep = Sweep {
        game,
        known,
        scout,
        request: Request::new(Watch::last(Report::State), &game.rules, oracle.limits),
        snapshots: Snapshots::new(session.slots()),
        session,
        reader: FeatureReader::new(),
        ways: Vec::new(),
        spent: 0.0,
        rng: Rng::with_seed(0),
    };
    let entries = known.entries(schema).count();
    // A game that fails on the way has left what was found before.
    if let Err(Error::Interrupted) = sweep.run((entries as f64 * BUDGET_PER_ENTRY).min(MOST_BUDGET))
    {
        return Err(Error::Interrupted);
    }
    let mut ways: Vec<Way> = sweep.ways.pop().into_iter().flatten().flatten().collect();
    ways.retain(|way| way.entries < entries);
    ways.sort_by_key(|way| (way.entries, way.spot.tick));
    Ok(ways.iter().map(|way| way.spot.case(schema)).collect())
}

/// The inputs that are held after so many ticks of a case, as changes at tick 0.
fn held(schema: &Schema, case: &Case, ticks: u32) -> Vec<Change> {
    let before = case.tape[..case.changes_before(ticks)].iter();
    let tape = before
        .filter(|change| !schema.field(change.slot).pulse)
        .map(|change| Change { tick: 0, ..change.clone() });
    let mut case = Case { setup: Vec::new(), ticks: 1, tape: tape.collect() };
    case.tidy(schema);
    case.tape
}

fn held_at(schema: &Schema, spot: &Spot) -> Vec<Change> {
    let stretch = spot.way_back().find(|own| own.tick > own.trail.start());
    stretch.map_or_else(Vec::new, |own| held(schema, &own.trail.play, own.tick - own.trail.start()))
}

/// The entries that a tape gains by so many ticks of play from a spot.
fn added_entries(schema: &Schema, from: &Spot, play: &Case, ticks: u32) -> usize {
    let (first, later) =
        play.tape[..play.changes_before(ticks)].split_at(play.changes_before(ticks.min(1)));
    let is_entry =
        |a: &Change, b: &Change| a.tick == b.tick && schema.player(a.slot) == schema.player(b.slot);
    usize::from(ticks > 0 && first != held_at(schema, from)) + later.chunk_by(is_entry).count()
}

impl Sweep<'_> {
    fn run(&mut self, budget: f64) -> Result<()> {
        let Some(waypoints) = self.follow()? else { return Ok(()) };
        let mut front = 0;
        while front < waypoints.last() {
            interrupt::check()?;
            // The front keeps step with the budget.
            let spent = self.spent + self.session.work().unwrap_or_default() as f64;
            let next = (spent / budget * waypoints.last() as f64) as usize;
            let (first, last) = (front.min(next.saturating_sub(3)), next.min(waypoints.last() - 1));
            let runs = self.choose_runs(first, last);
            if !self.play(&waypoints, runs)? {
                break;
            }
            front = next;
        }
        // The ways near the end get a last chance to arrive.
        for _ in 0..4 {
            let runs = self.choose_runs(waypoints.last().saturating_sub(16), waypoints.last() - 1);
            self.play(&waypoints, runs)?;
        }
        Ok(())
    }

    /// Plays the known run, which is the first way to each of its states.
    fn follow(&mut self) -> Result<Option<Waypoints>> {
        let (schema, start) = (&self.game.schema, Spot::start(self.known.setup.clone()));
        let (mut batch, mut readings) =
            (Batch { request: self.request.clone(), schema, replayed: 0 }, Vec::new());
        batch.go_to(&start, &mut Snapshots::new(0));
        batch.roam(&self.known.cut(0), 0, 1);
        batch.roam(self.known, 0, 1);
        let request = batch.request;
        self.session.observe(&request, &mut |sight| {
            if sight.tick != Snapshot::END_OF_ROAM {
                self.reader.read(sight.bytes, sight.tick, &self.game.rules.mask);
                readings.push(self.reader.values.clone());
            }
        })?;
        let trail = Trail::after(start.clone(), self.known.clone());
        for tick in 0..readings.len() as u32 {
            let (entries, spot) = (
                added_entries(schema, &start, self.known, tick),
                Spot { trail: trail.clone(), tick },
            );
            let mut bands: [Option<Way>; BANDS.len()] = Default::default();
            bands[0] = Some(Way { spot, entries, is_over: false });
            self.ways.push(bands);
        }
        Ok((readings.len() > 1).then(|| Waypoints::new(&self.reader, &readings)))
    }

    /// Runs from the ways to these waypoints, but for those that a nearer way is as cheap as.
    fn choose_runs(&mut self, first: usize, last: usize) -> Vec<(usize, Way, Case)> {
        let mut open = Vec::new();
        for (at, bands) in self.ways.iter().enumerate().take(last + 1).skip(first) {
            let mut fewest = usize::MAX;
            for way in bands
                .iter()
                .flatten()
                .filter(|way| !way.is_over && way.spot.tick < self.game.schema.ticks)
            {
                open.extend((way.entries < fewest).then(|| (at, way.clone())));
                fewest = fewest.min(way.entries);
            }
        }
        let mut runs = Vec::new();
        while runs.len() < RUNS_PER_BATCH && !open.is_empty() {
            let (at, way) = pick(&open, &mut self.rng).clone();
            let play = self.draw_play(at as u32, &way.spot);
            runs.push((at, way, play));
        }
        runs
    }

    /// The known run's own play from about this tick on, a little changed, or else a few inputs.
    fn draw_play(&mut self, tick: u32, from: &Spot) -> Case {
        let Self { known, rng, .. } = self;
        let schema = &self.game.schema;
        let ticks = (*pick(&[2, 6, 16, 40, LONGEST_RUN], rng)).min(schema.ticks - from.tick);
        let mut play = Case { setup: Vec::new(), ticks, tape: held_at(schema, from) };
        let changes = if rng.u8(..5) < 2 {
            let start = tick + *pick(&[0, 0, 0, 1, 2, 4], rng);
            let later =
                &known.tape[known.changes_before(start)..known.changes_before(start + ticks)];
            let mut own: Vec<Change> = later
                .iter()
                .map(|change| Change { tick: change.tick - start, ..change.clone() })
                .collect();
            if rng.bool() {
                play.tape = held(schema, known, start);
            }
            let dropped = rng.usize(..=own.len().min(3));
            own.drain(..dropped);
            play.tape.extend(own);
            0
        } else {
            *pick(&[0, 1, 1, 1, 2, 3], rng)
        };
        let mut at = 0;
        for _ in 0..changes {
            // What the known run chooses is likely to be of use.
            let near = &known.tape[known.changes_before(tick.saturating_sub(16))
                ..known.changes_before(tick + 2 * LONGEST_RUN)];
            for _ in 0..*pick(&[1, 1, 1, 2], rng) {
                let slot = rng.u16(..schema.slots());
                play.tape.push(match rng.choice(near).filter(|_| rng.bool()) {
                    Some(change) => Change { tick: at, ..change.clone() },
                    None => Change {
                        tick: at,
                        slot,
                        value: generate::input_value(schema.field(slot), rng),
                    },
                });
            }
            at += if rng.bool() { 1 } else { rng.u32(1..=ticks.div_ceil(2)) };
        }
        play.tidy(schema);
        play
    }

    /// Says whether the session is still of use.
    fn play(&mut self, waypoints: &Waypoints, runs: Vec<(usize, Way, Case)>) -> Result<bool> {
        let (game, costs) = (self.game, self.scout.costs);
        let mut batch = Batch { request: self.request.clone(), schema: &game.schema, replayed: 0 };
        for (_, way, play) in &runs {
            batch.go_to(&way.spot, &mut self.snapshots);
            batch.roam(play, way.spot.tick, 1);
        }
        self.spent +=
            costs.request + batch.replayed as f64 * costs.tick + runs.len() as f64 * costs.run;
        let Self { session, reader, ways, spent, .. } = self;
        let (mut runs, mut trail) = (runs.iter().peekable(), None);
        let (mut positions, mut features, mut reached) = (Vec::new(), 0, None);
        let run = session.observe(&batch.request, &mut |sight| {
            if sight.tick == Snapshot::END_OF_ROAM {
                (trail, reached) = (None, None);
                runs.next();
                return;
            }
            let Some((start, from, play)) = runs.peek() else { return };
            *spent += costs.tick
                + costs.look
                + MATCHING_COST
                + sight.bytes.len() as f64 * costs.state_byte;
            reader.read(sight.bytes, sight.tick, &game.rules.mask);
            if std::mem::replace(&mut features, reader.features.len()) < features {
                positions = waypoints.positions(reader);
            }
            let first = reached.unwrap_or(*start).saturating_sub(2).max(*start);
            let Some((at, band)) =
                waypoints.nearest(reader, &positions, first, LONGEST_RUN as usize)
            else {
                return;
            };
            reached = Some(at.min(first + 6));
            if sight.over && at < waypoints.last() {
                return;
            }
            let entries = from.entries
                + added_entries(&game.schema, &from.spot, play, sight.tick - from.spot.tick);
            let known = &mut ways[at][band];
            if known
                .as_ref()
                .is_none_or(|known| (entries, sight.tick) < (known.entries, known.spot.tick))
            {
                let trail = trail
                    .get_or_insert_with(|| Trail::after(from.spot.clone(), play.clone()))
                    .clone();
                *known = Some(Way {
                    spot: Spot { trail, tick: sight.tick },
                    entries,
                    is_over: sight.over,
                });
            }
        })?;
        Ok(run.stop.is_none())
    }
}
