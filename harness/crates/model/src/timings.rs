//! Where the time goes, for `--timings`.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use crate::event::{Phase, Timing};

/// By game, phase and runtime.
type Table = BTreeMap<(String, Phase, String), Timing>;

static TABLE: OnceLock<Mutex<Table>> = OnceLock::new();

thread_local! {
static PHASE: Cell<Phase> = const { Cell::new(Phase::Comparing) };
}

pub fn enable() {
    TABLE.get_or_init(Mutex::default);
}

pub fn current_phase() -> Phase {
    PHASE.get()
}

/// Runs `work`, putting down to `phase` what it times.
pub fn in_phase<T>(phase: Phase, work: impl FnOnce() -> T) -> T {
    let outer = PHASE.replace(phase);
    let result = work();
    PHASE.set(outer);
    result
}

/// Runs `work`, and adds its time to a runtime's.
pub fn timed<T>(game: &str, runtime: &str, is_warm: bool, work: impl FnOnce() -> T) -> T {
    let Some(table) = TABLE.get() else { return work() };
    let started = Instant::now();
    let result = work();
    let (seconds, phase) = (started.elapsed().as_secs_f64(), PHASE.get());
    let mut table = table.lock().unwrap_or_else(PoisonError::into_inner);
    let blank = Timing { phase, runtime: runtime.into(), seconds: 0.0, warm_seconds: 0.0, runs: 0 };
    let timing = table.entry((game.into(), phase, runtime.into())).or_insert(blank);
    timing.seconds += seconds;
    timing.warm_seconds += if is_warm { seconds } else { 0.0 };
    timing.runs += 1;
    result
}

/// What has been timed of a game, in the order of the phases.
pub fn of(game: &str) -> Vec<Timing> {
    let Some(table) = TABLE.get() else { return Vec::new() };
    let table = table.lock().unwrap_or_else(PoisonError::into_inner);
    let own = table.iter().filter(|((name, ..), _)| name == game);
    own.map(|(_, timing)| timing.clone()).collect()
}
