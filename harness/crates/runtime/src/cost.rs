//! What a game costs on each runtime.
//!
//! The game's work is counted, and multiplied by the usual speed of the runtime's kind. Nothing is
//! timed, so what is planned by cost is the same on every machine.

use std::sync::{Arc, Mutex, PoisonError};

use fastrand::Rng;

use crate::case::{Case, generate};
use crate::error::Result;
use crate::instrument::Flavour;
use crate::project::Limits;
use crate::{About, Lineup, Report, Request, Runtime, Watch};

/// How a runtime carries out a game's code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Execution {
    Native,
    /// wasmtime.
    Compiled,
    WasmInEngine,
    Jit,
    /// The same in a browser's frame, which really lays out and draws, and yields at every task.
    Rendered,
    Interpreted,
    /// A program that is spoken to at every call.
    Piped,
    /// Such a program under an emulator.
    Emulated,
}

/// In nanoseconds. A unit of work is an instruction of wasm, or a call or loop turn of JavaScript.
struct Speed {
    request: f64,
    tick: f64,
    work: f64,
    state_byte: f64,
    fresh_start: f64,
    code_byte: f64,
    /// A unit of work in code that no compiler has seen yet.
    cold_work: f64,
}

impl Execution {
    fn speed(self) -> Speed {
        let speed = |request, tick, work, state_byte, fresh_start, code_byte, cold_work| Speed {
            request,
            tick,
            work,
            state_byte,
            fresh_start,
            code_byte,
            cold_work,
        };
        match self {
            Self::Native => speed(1e5, 100.0, 0.1, 1.5, 8e5, 0.0, 0.1),
            Self::Compiled => speed(1e4, 100.0, 0.15, 2.0, 3e4, 0.0, 0.15),
            Self::WasmInEngine => speed(3e5, 500.0, 0.15, 4.0, 5e5, 0.0, 0.15),
            Self::Jit => speed(3e5, 300.0, 8.0, 8.0, 5e5, 50.0, 60.0),
            Self::Rendered => speed(5e7, 5e5, 8.0, 8.0, 1e7, 50.0, 60.0),
            Self::Interpreted => speed(0.0, 500.0, 120.0, 10.0, 5e5, 60.0, 120.0),
            Self::Piped => speed(2e5, 2e4, 1.0, 50.0, 0.0, 0.0, 1.0),
            Self::Emulated => speed(1e6, 6e4, 2.0, 300.0, 1.5e8, 0.0, 2.0),
        }
    }
}

/// What one build does, whatever runs it.
#[derive(Clone, Copy, Debug, Default)]
struct Workload {
    code_bytes: f64,
    load: f64,
    init: f64,
    tick: f64,
    /// False where no runtime can count its work.
    is_counted: bool,
}

/// The workloads that have been measured, each with a runtime of its build.
#[derive(Clone, Default)]
pub(crate) struct Workloads(Arc<Mutex<Vec<(About, Workload)>>>);

/// In rough seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// What a fresh instance adds to a run.
    pub fresh_start: f64,
    /// A run of no ticks, on a warm instance if the runtime has them.
    pub start: f64,
    /// A tick, with the reading of its state.
    pub tick: f64,
    /// False where the game's own work is unknown, and left out.
    pub is_counted: bool,
}

impl Cost {
    pub fn of(self, ticks: u32) -> f64 {
        self.start + self.tick * f64::from(ticks)
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self { is_counted: true, ..Self::default() }, |all, own| Self {
            fresh_start: all.fresh_start + own.fresh_start,
            start: all.start + own.start,
            tick: all.tick + own.tick,
            is_counted: all.is_counted && own.is_counted,
        })
    }
}

/// What samerun's own scripts add to a game with a DOM. A fresh context must also evaluate the library.
const LIGHT_DOM_LOAD_NS: f64 = 1e7;
const LIGHT_DOM_START_NS: f64 = 2e6;
const LIGHT_DOM_TICK_NS: f64 = 4e4;

/// Below this, an engine that counts work is preferred to a faster one, as its hangs are exact.
const NEGLIGIBLE_SECONDS: f64 = 0.01;

impl Lineup {
    /// The first call for a build plays a short case on it.
    pub fn cost(&self, runtime: &About) -> Cost {
        let (speed, workload) = (runtime.execution.speed(), self.workload(runtime));
        let state_bytes = if self.game.every_tick { self.state_bytes as f64 } else { 0.0 };
        let fresh = speed.fresh_start
            + workload.code_bytes * speed.code_byte
            + workload.load * speed.cold_work;
        let start = speed.request + workload.init * speed.work;
        let has_dom = runtime.bundle().is_some_and(|bundle| bundle.has_dom());
        let (start, dom_tick) = match runtime.execution {
            Execution::Interpreted if has_dom => (start + LIGHT_DOM_LOAD_NS, LIGHT_DOM_TICK_NS),
            _ if has_dom => (start + LIGHT_DOM_START_NS, LIGHT_DOM_TICK_NS / 2.0),
            _ => (start, 0.0),
        };
        let (fresh, start) =
            if runtime.can.stay_warm { (fresh, start) } else { (0.0, fresh + start) };
        Cost {
            fresh_start: fresh / 1e9,
            start: start / 1e9,
            tick: (speed.tick
                + dom_tick
                + workload.tick * speed.work
                + state_bytes * speed.state_byte)
                / 1e9,
            is_counted: workload.is_counted,
        }
    }

    /// Lower is better for playing a case of this length many times.
    pub fn preference(&self, runtime: &About, ticks: u32) -> (bool, u64) {
        let seconds = self.cost(runtime).of(ticks);
        (!runtime.can.count_work || seconds > NEGLIGIBLE_SECONDS, (seconds * 1e9) as u64)
    }

    pub fn fastest(&self, ticks: u32) -> &Arc<dyn Runtime> {
        let fastest =
            self.runtimes.iter().min_by_key(|runtime| self.preference(runtime.about(), ticks));
        fastest.unwrap_or(&self.runtimes[0])
    }

    /// The runtime to prefer of those that run the same build as this one.
    pub fn fastest_like<'a>(&'a self, runtime: &About, ticks: u32) -> Option<&'a Arc<dyn Runtime>> {
        let peers = self.runtimes.iter().filter(|peer| peer.about().shares_build(runtime));
        peers.min_by_key(|peer| self.preference(peer.about(), ticks))
    }

    /// The fastest runtime of each build, in the lineup's order.
    pub fn fastest_of_each_build(&self, ticks: u32) -> Vec<&Arc<dyn Runtime>> {
        let is_fastest = |runtime: &&Arc<dyn Runtime>| {
            self.fastest_like(runtime.about(), ticks)
                .is_some_and(|fastest| Arc::ptr_eq(fastest, runtime))
        };
        self.runtimes.iter().filter(is_fastest).collect()
    }

    fn workload(&self, runtime: &About) -> Workload {
        let mut known = self.workloads.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, workload)) = known.iter().find(|(other, _)| other.shares_build(runtime)) {
            return *workload;
        }
        // A failure here is the comparison's to report.
        let workload = self.measure(runtime).ok().flatten().unwrap_or_default();
        if !crate::interrupt::requested() {
            known.push((runtime.clone(), workload));
        }
        workload
    }

    fn measure(&self, runtime: &About) -> Result<Option<Workload>> {
        const WASM_TICKS: u32 = 32;
        let game = &self.game;
        let mut case = generate::case(&game.schema, &mut Rng::with_seed(0));
        let watch = Watch { every_tick: game.every_tick, ..Watch::last(Report::Digest) };
        let limits =
            Limits { work: game.limits.work.min(Limits::default().work / 10), ..game.limits };
        let request = |case| Request::new(watch, &game.rules, limits).whole(case);
        if let Some(bundle) = runtime.bundle() {
            let peers = self.runtimes.iter().filter(|peer| peer.about().shares_build(runtime));
            let Some(engine) = peers.min_by_key(|peer| peer.about().execution != Execution::Jit)
            else {
                return Ok(None);
            };
            // A state's size is known, and a large one would only make this slow.
            case =
                case.cut((20_000_000 / self.state_bytes.max(1)).clamp(2, u32::MAX as usize) as u32);
            let mut request = request(&case);
            (request.world.flavour, request.limits) = (Flavour::Counted, game.limits.for_probes());
            let run = engine.run(&request)?;
            let &[load, init, rest] = run.counters.as_chunks().0 else { return Ok(None) };
            let [load, init, rest] = [load, init, rest].map(f64::from_le_bytes);
            let (code_bytes, tick) =
                (bundle.logic().len() as f64, rest / f64::from(run.tick.max(1)));
            // Work inside a module of the script's own is out of sight.
            let is_counted = !bundle.mentions("WebAssembly");
            return Ok(Some(Workload { code_bytes, load, init, tick, is_counted }));
        }
        // A game's native build and its programs are taken to do the work of its wasm build.
        let fuelled =
            self.runtimes.iter().find(|other| other.about().execution == Execution::Compiled);
        let Some(fuelled) = fuelled else { return Ok(None) };
        let [none, some]: [Case; 2] = [0, WASM_TICKS].map(|ticks| case.cut(ticks));
        let (start, run) = (fuelled.run(&request(&none))?, fuelled.run(&request(&some))?);
        let tick = run.fuel.saturating_sub(start.fuel) as f64 / f64::from(run.tick.max(1));
        Ok(Some(Workload {
            init: start.fuel as f64,
            tick,
            is_counted: true,
            ..Workload::default()
        }))
    }
}
