//! Ways in for this repository's own fuzz targets and benchmarks. No promise covers them.

pub mod parsers;

use crate::error::{Error, Result};
pub use crate::runtime::Start;
use crate::runtime::{Report, Request, Watch};
use crate::testing::{Case, Harness};

/// Digests a case's every state, or its last, on one runtime. Gives the ticks played.
pub fn replay(
    harness: &Harness,
    runtime: &str,
    case: &Case,
    every_tick: bool,
    start: Start,
) -> Result<u32> {
    let lineup = &harness.lineup;
    let runtime = lineup.runtime(runtime).ok_or_else(|| Error::runtime(runtime, "not declared"))?;
    let watch = Watch { every_tick, ..Watch::last(Report::Digest) };
    let request = Request::new(watch, &lineup.game.rules, lineup.game.limits).whole(&case.case);
    Ok(runtime.run(&Request { start, ..request })?.tick)
}
