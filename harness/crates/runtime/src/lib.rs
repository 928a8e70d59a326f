//! Runtimes: one build of a game in one engine, behind one trait.

mod abi;
mod admission;
mod choose;
mod clock;
mod command;
mod cost;
mod derived;
mod drive;
mod engines;
mod host;
mod import;
mod interposition;
mod javascript;
mod last_state;
mod lineup;
mod linked;
mod moves;
mod native;
mod own_memory;
mod preludes;
pub mod probes;
mod quickjs;
mod renamed;
mod request;
mod session;
mod settle;
mod timed;
pub mod trace;
mod variants;
#[cfg(test)]
mod vectors;
mod wasm;
mod world;

use samerun_build::{build, instrument};
use samerun_model::{case, error, event, files, interrupt, parallel, project, state, sys, timings};

pub use command::{Reply, parse_reply, spelled_input, spelled_setup};
pub use cost::{Cost, Execution};
pub use derived::derive_fields;
pub use drive::{Call, Instance, Refusal, drive};
pub use engines::survey;
pub use import::{Imported, import};
pub use interposition::{Answer, Interposition, Source};
pub use last_state::read_last_state;
pub use lineup::{Lineup, Selection, is_lack, open_script, runtime_names};
pub use linked::Linked;
pub use native::{WORKER_VERSION, serve as serve_native, work_in_own_program};
pub use quickjs::QuickJs;
pub use renamed::renamed;
pub use request::{
    Failure, Hook, How, Observer, Operation, Report, Request, Run, Saved, Snapshot, Start, Stop,
    Watch,
};
pub use session::Session;
pub use settle::settle;
pub use variants::{Counted, Rebuilt};
pub use wasm::Wasm;
pub use world::{Screen, World};

use std::sync::Arc;

use crate::build::Bundle;
use crate::error::Result;

/// One build of a game in one engine. Many threads may run requests on it at once.
pub trait Runtime: Send + Sync {
    fn about(&self) -> &About;

    /// Carries out a request, on a fresh instance unless its [`Start`] allows a warm one.
    ///
    /// Whatever the game does wrong is in the [`Run`]. An error means that the engine is broken or
    /// cannot run the game, that the game breaks its contract, or Ctrl-C. The observer sees each
    /// state or picture once, in order.
    fn observe(&self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run>;

    /// [`observe`](Self::observe), for a request that reports only digests.
    fn run(&self, request: &Request<'_>) -> Result<Run> {
        self.observe(request, &mut |_| {})
    }

    /// An instance to explore on, with coverage counters and snapshots, if the runtime has those.
    fn session(
        &self,
        _limits: project::Limits,
        _start: Start,
    ) -> Result<Option<Box<dyn Session + '_>>> {
        Ok(None)
    }
}

#[derive(Clone, Debug)]
pub struct About {
    /// Such as `wasm`, `node:client` or `wasm@node`.
    pub name: String,
    /// The engine's name in the project, if the runtime is in a JavaScript engine.
    pub engine: Option<String>,
    pub version: String,
    pub code: Code,
    pub can: Capabilities,
    pub execution: Execution,
}

/// What a runtime can do beyond carrying out a request.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    /// It counts a game's work, which makes a hang cheap and exact.
    pub count_work: bool,
    /// It keeps the machine's clock, threads and addresses from a game, so that every run repeats.
    pub isolate: bool,
    /// It gives a game the clock and the random stream of the request's [`World`].
    pub vary_world: bool,
    /// Its stack traces have every frame, those of tail calls too.
    pub trace_tail_calls: bool,
    /// It keeps an instance from one warm request to the next.
    pub stay_warm: bool,
    /// It is a real browser with a page in it.
    pub take_screenshots: bool,
}

/// What a runtime runs.
#[derive(Clone, Debug)]
pub enum Code {
    Native,
    /// The native build's sources, as a program for another platform.
    Foreign,
    Wasm {
        uses_wasi: bool,
    },
    JavaScript(Arc<Bundle>),
    Command,
}

impl About {
    /// Whether both run one build, each in its own engine or on its own platform.
    pub fn shares_build(&self, other: &Self) -> bool {
        match (&self.code, &other.code) {
            (Code::JavaScript(own), Code::JavaScript(other)) => Arc::ptr_eq(own, other),
            (Code::Wasm { .. }, Code::Wasm { .. }) => true,
            (Code::Native | Code::Foreign, Code::Foreign) | (Code::Foreign, Code::Native) => true,
            _ => self.name == other.name,
        }
    }

    pub fn bundle(&self) -> Option<&Arc<Bundle>> {
        match &self.code {
            Code::JavaScript(bundle) => Some(bundle),
            _ => None,
        }
    }
}

/// For a second attempt at a request: passes on only what the first attempt did not.
fn skipping(mut seen: usize, observer: Observer<'_>) -> impl FnMut(Snapshot<'_>) {
    move |sight| match seen.checked_sub(1) {
        Some(left) => seen = left,
        None => observer(sight),
    }
}
