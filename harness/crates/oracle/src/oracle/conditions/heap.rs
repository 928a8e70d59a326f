//! Gives a native game its memory at addresses in no order, with patterns in fresh and in freed blocks.

use super::{BaseRun, Change, Choices, Condition, Fit, change, numbered_option};
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::{About, Interposition, Lineup, Observer, Run, Source};
use fastrand::Rng;

#[derive(Debug)]
pub struct Heap;

impl Condition for Heap {
    fn name(&self) -> &'static str {
        "heap"
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn change(&self, lineup: &Lineup, choices: &Choices) -> Option<Change> {
        Change::of_platform(
            lineup,
            Interposition {
                seed: numbered_option(choices, "seed")?,
                ..Interposition::varying(Source::Heap)
            },
        )
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        change::fit(self, lineup, runtime, |_| true)
    }

    fn yields_to_mismatch(&self) -> bool {
        true
    }

    /// Each other change moves the addresses too.
    fn outranks(&self) -> &'static [Kind] {
        &[Kind::Leak, Kind::Restore, Kind::Render, Kind::Fragile, Kind::Ambient]
    }

    fn taints_all_runs(&self) -> bool {
        true
    }

    fn cross_check(&self, _: &Case, _: &About) -> Option<Choices> {
        Some(Choices::default())
    }

    fn choose(&self, _: &Schema, _: &Case, rng: &mut Rng) -> Choices {
        Choices { options: vec![format!("seed={}", rng.u8(..))], ..Choices::default() }
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        change::play(self, base, choices, observer)
    }

    fn describe(&self, _: &Choices) -> String {
        "when its memory lies at other addresses, and starts and ends with other contents".into()
    }

    fn help(&self) -> &'static str {
        "order and hash by an id and never by an address, set memory before reading it, and do not use it once it is freed"
    }
}
