//! The runtimes on which the search explores: the fastest of each build, with coverage where it can be had.

use std::sync::Arc;

use crate::build::Bundle;
use crate::case::Case;
use crate::error::Result;
use crate::project::{Game, Limits, Project};
use crate::runtime::{
    Execution, Lineup, Observer, QuickJs, Report, Request, Run, Runtime, Session, Start, Wasm,
    Watch,
};

/// A script that takes longer to load stays loaded from one episode to the next, and so is not counted.
const COSTLY_LOAD_SECONDS: f64 = 0.05;

pub struct Scout {
    pub runtime: Arc<dyn Runtime>,
    /// Whether it has sessions, with counters in its code.
    pub sees_code: bool,
    /// Whether runs from its snapshots have always been what a replay gives.
    pub trusts_snapshots: bool,
    pub costs: Costs,
}

/// In rough nanoseconds.
#[derive(Clone, Copy)]
pub struct Costs {
    pub session: f64,
    pub request: f64,
    pub run: f64,
    /// Beyond the work that a session counts.
    pub tick: f64,
    pub look: f64,
    pub state_byte: f64,
}

impl Scout {
    /// Never empty.
    pub fn all(project: &Project, lineup: &Lineup, start: Start) -> Vec<Self> {
        let (game, builds) = (&lineup.game, &lineup.builds);
        let wasm =
            builds.wasm.as_ref().and_then(|module| Wasm::covered(project, game, module).ok());
        let wasm = wasm
            .map(|own| Self::new(lineup, Arc::new(own), true, start))
            .filter(|own| own.can_play(game));
        let scripts =
            builds.bundles.iter().filter_map(|bundle| Self::of_script(lineup, bundle, start));
        let mut scouts: Vec<Self> = wasm.into_iter().chain(scripts).collect();
        if scouts.is_empty() {
            // Of a pair with a release, today's build is the one to explore.
            let first = &lineup.runtimes[0];
            let fastest = lineup.fastest_like(first.about(), game.schema.ticks).unwrap_or(first);
            scouts.push(Self::new(lineup, fastest.clone(), false, start));
        }
        scouts
    }

    fn of_script(lineup: &Lineup, bundle: &Arc<Bundle>, start: Start) -> Option<Self> {
        let runs_it = |own: &&Arc<dyn Runtime>| {
            own.about().bundle().is_some_and(|its| Arc::ptr_eq(its, bundle))
        };
        let mut engines = lineup.runtimes.iter().filter(runs_it);
        if let Some(engine) = engines.find(|own| own.about().execution == Execution::Jit) {
            let is_light = lineup.cost(engine.about()).fresh_start < COSTLY_LOAD_SECONDS;
            return Some(Self::new(lineup, engine.clone(), is_light, start));
        }
        let runtime = QuickJs::new(&lineup.game, "quickjs", "quickjs".into(), bundle).ok()?;
        Some(Self::new(lineup, Arc::new(runtime), true, start))
            .filter(|own| own.can_play(&lineup.game))
    }

    fn new(lineup: &Lineup, runtime: Arc<dyn Runtime>, sees_code: bool, start: Start) -> Self {
        let cost = lineup.cost(runtime.about());
        let (load, tick) = (1e9 * cost.fresh_start, 1e9 * cost.tick);
        let costs = match runtime.about().execution {
            Execution::Compiled if sees_code => Costs {
                session: 2e5,
                request: 2e3,
                run: 3e3,
                tick: 60.0,
                look: 400.0,
                state_byte: 2.0,
            },
            Execution::Interpreted if sees_code => Costs {
                session: 1e9 * cost.start,
                request: 2e3,
                run: 2e4,
                tick: 500.0,
                look: 1e3,
                state_byte: 8.0,
            },
            _ if sees_code => Costs {
                session: load + 1e6,
                request: 3e5,
                run: 2e4,
                tick: 400.0 + tick / 4.0,
                look: 2e3,
                state_byte: 14.0,
            },
            _ => {
                let request = 3e5 + if start == Start::Fresh { load } else { 0.0 };
                Costs {
                    session: 0.0,
                    request,
                    run: 2e4 + 1e9 * cost.start / 4.0,
                    tick: 400.0 + tick / 2.0,
                    look: 2e3,
                    state_byte: 14.0,
                }
            }
        };
        Self { runtime, sees_code, trusts_snapshots: sees_code, costs }
    }

    fn can_play(&self, game: &Game) -> bool {
        let idle = Case::idle(&game.schema, 0);
        let request =
            Request::new(Watch::last(Report::State), &game.rules, game.limits).whole(&idle);
        self.open(game.limits, Start::Fresh)
            .and_then(|mut session| session.observe(&request, &mut |_| {}))
            .is_ok()
    }

    pub fn open(&self, limits: Limits, start: Start) -> Result<Box<dyn Session + '_>> {
        let session = if self.sees_code { self.runtime.session(limits, start)? } else { None };
        Ok(session.unwrap_or_else(|| Box::new(Requests(self.runtime.as_ref(), start))))
    }
}

/// A runtime that keeps nothing from one request to the next.
struct Requests<'a>(&'a dyn Runtime, Start);

impl Session for Requests<'_> {
    fn observe(&mut self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        self.0.observe(&Request { start: self.1, ..request.clone() }, observer)
    }

    fn slots(&mut self) -> u32 {
        0
    }

    fn work(&self) -> Option<u64> {
        None
    }
}
