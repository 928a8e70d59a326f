//! Plays a failing case again under probes, and counts what that costs.

use std::cell::Cell;
use std::sync::Arc;

use crate::case::Case;
use crate::error::{Error, Result};
use crate::event::{Cause, Class, Place};
use crate::instrument::{Flavour, SITES_PER_LINE};
use crate::oracle::{Oracle, Side, Symptom};
use crate::runtime::probes::ProbeReport;
use crate::runtime::{About, Run, Start, World};
use crate::state::{Path, State};

// Costs are in calls of a probe, and never in seconds, so that every machine finds the same causes.
const COST_OF_RUN: u64 = 2000;
const COST_OF_TICK: u64 = 30;
/// For a heavy game: of each rough second that `Lineup::cost` counts.
const COST_OF_SECOND: f64 = 4e5;
/// What one search may spend before it settles for what it has.
const ALLOWANCE: u64 = 4_000_000;
/// However heavy the game, the allowance lasts for this many runs, apart from the probes' own work.
const FEWEST_RUNS: u64 = 16;

#[derive(Clone)]
pub struct Prober<'a> {
    pub oracle: Oracle<'a>,
    pub case: &'a Case,
    /// The first field that differs, if the symptom is a difference.
    pub path: Option<&'a Path>,
    /// The tick whose step made the symptom, or 0 where that is not known.
    pub focus: u32,
    pub spent: Cell<u64>,
}

/// How a run under probes ended.
#[derive(Default)]
pub struct Observation {
    /// `None` where the game failed.
    pub state: Option<State>,
    pub report: ProbeReport,
}

impl<'a> Prober<'a> {
    pub fn new(oracle: &Oracle<'a>, case: &'a Case, symptom: &'a Symptom) -> Self {
        let focus = if oracle.lineup.game.every_tick { symptom.tick.saturating_sub(1) } else { 0 };
        let oracle = oracle.clone().within(oracle.limits.for_probes());
        Self { oracle, case, path: symptom.path(), focus, spent: Cell::new(0) }
    }

    pub fn world(&self, flavour: Flavour) -> World {
        World { flavour, ..self.oracle.world.clone() }
    }

    pub fn run(&self, side: Side<'_>, world: &World) -> Result<Observation> {
        let Some((state, run)) = tolerate(side.last_state(&self.oracle, self.case, world))? else {
            return Ok(Observation::default());
        };
        Ok(Observation { state, report: self.account(side, &run, run.tick)? })
    }

    /// Reads a run's report, and adds its cost to what is spent.
    pub fn account(&self, side: Side<'_>, run: &Run, ticks: u32) -> Result<ProbeReport> {
        let report = ProbeReport::of(&side.name(), run)?;
        let heavy = (side.cost(self.oracle.lineup, ticks, Start::Fresh) * COST_OF_SECOND) as u64;
        let cost = (COST_OF_RUN + u64::from(ticks) * COST_OF_TICK)
            .max(heavy.min(ALLOWANCE / FEWEST_RUNS))
            + report.work;
        self.spent.set(self.spent.get() + cost);
        Ok(report)
    }

    /// Starts a search, with a fresh allowance.
    pub fn begin(&self) {
        self.spent.set(0);
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get() > ALLOWANCE
    }

    /// Whether two runs ended alike in the field at issue.
    pub fn agree(&self, a: Option<&State>, b: Option<&State>) -> bool {
        match (a, b, self.path) {
            (Some(a), Some(b), Some(path)) => a.at(path) == b.at(path),
            _ => a.is_some() == b.is_some(),
        }
    }

    /// The side itself or, where it runs no JavaScript, one that does.
    pub fn script_side(&self, side: Side<'a>) -> Side<'a> {
        let sides = self.oracle.lineup.runtimes.iter().map(|runtime| Side::plain(runtime.as_ref()));
        let best = [side]
            .into_iter()
            .chain(sides)
            .min_by_key(|side| rank(&self.oracle, *side, self.case.ticks));
        best.unwrap_or(side)
    }
}

/// A game that has been tampered with may break its contract, which says nothing of the real one.
pub fn tolerate<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Interrupted) => Err(Error::Interrupted),
        result => Ok(result.ok()),
    }
}

/// Lower is better to trace: a script, on an engine that is cheap for it. JavaScriptCore drops the
/// frames of tail calls.
pub fn rank(oracle: &Oracle<'_>, side: Side<'_>, ticks: u32) -> (bool, bool, bool, bool) {
    const SLOW_SECONDS: f64 = 0.1;
    let about = side.runtime.about();
    let cost = |about: &About| {
        let cost = oracle.lineup.cost(about);
        cost.of(ticks) + cost.fresh_start
    };
    let fastest =
        oracle.lineup.fastest_like(about, ticks).map_or(0.0, |fastest| cost(fastest.about()));
    (
        about.bundle().is_none(),
        cost(about) > SLOW_SECONDS.max(2.0 * fastest),
        !about.can.count_work,
        !about.can.trace_tail_calls,
    )
}

/// Whether a script only passes calls on to a wasm module, so that none of its lines is to blame.
pub fn is_glue(side: Side<'_>) -> bool {
    side.runtime.about().bundle().is_some_and(|own| own.entry.starts_with(".samerun/"))
}

pub fn share_script(a: Side<'_>, b: Side<'_>) -> bool {
    let bundles = a.runtime.about().bundle().zip(b.runtime.about().bundle());
    bundles.is_some_and(|(a, b)| Arc::ptr_eq(a, b))
}

pub fn place(side: Side<'_>, site: u64) -> Option<Place> {
    side.runtime.about().bundle()?.place(u32::try_from(site / SITES_PER_LINE).ok()?)
}

pub fn frames(side: Side<'_>, stack: &str) -> Vec<Place> {
    side.runtime.about().bundle().map(|bundle| bundle.frames(stack).collect()).unwrap_or_default()
}

/// A confirmed cause at a place. `frames` are those of the call that got there.
pub fn cause(class: Class, message: String, place: Option<Place>, frames: &[Place]) -> Cause {
    let is_library = |place: &Place| {
        place.is_library() || samerun_build::syntax::looks_like_library(place.file.as_ref(), "")
    };
    let caller = frames.iter().find(|frame| !is_library(frame));
    Cause {
        class,
        caller: caller.filter(|_| place.as_ref().is_some_and(is_library)).cloned(),
        line: place.as_ref().map(|place| place.line),
        file: place.map(|place| place.file),
        message,
        confirmed: true,
    }
}
