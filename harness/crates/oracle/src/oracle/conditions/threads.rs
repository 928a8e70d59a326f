//! Tells a native game that the machine has another number of processors.

use super::{BaseRun, Change, Choices, Condition, Fit, change, numbered_option};
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::{About, Interposition, Lineup, Observer, Run, Source};
use fastrand::Rng;

#[derive(Debug)]
pub struct Threads;

impl Condition for Threads {
    fn name(&self) -> &'static str {
        "threads"
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn change(&self, lineup: &Lineup, choices: &Choices) -> Option<Change> {
        let threads = numbered_option(choices, "count")?.clamp(1, 64);
        Change::of_platform(
            lineup,
            Interposition { threads, ..Interposition::varying(Source::Threads) },
        )
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        change::fit(self, lineup, runtime, |built| {
            change::imports(
                built,
                &["sched_getaffinity", "nprocs", "sysconf", "hardware_concurrency", "omp_"],
            )
        })
    }

    fn yields_to_mismatch(&self) -> bool {
        true
    }

    fn choose(&self, _: &Schema, _: &Case, rng: &mut Rng) -> Choices {
        Choices {
            options: vec![format!("count={}", [1, 3, 7][rng.usize(..3)])],
            ..Choices::default()
        }
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        change::play(self, base, choices, observer)
    }

    fn describe(&self, choices: &Choices) -> String {
        format!(
            "when the number of processors is {}",
            numbered_option(choices, "count").unwrap_or(1).max(1)
        )
    }

    fn help(&self) -> &'static str {
        "split work into a fixed number of parts, and join the results in a fixed order"
    }
}
