//! Sorts with another stable algorithm, which changes nothing unless a comparator is inconsistent.
//!
//! It does not reach a sort that the game has written itself.

use fastrand::Rng;

use super::{BaseRun, Choices, Condition, Exposes, Fit, unknown_option};
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::probes::SortAlgorithm;
use crate::runtime::{About, Lineup, Observer, Run};

#[derive(Debug)]
pub struct Sort;

impl Condition for Sort {
    fn name(&self) -> &'static str {
        "sort"
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn exposes(&self) -> Option<Exposes> {
        Some(Exposes::Calls)
    }

    fn fit(&self, _: &Lineup, runtime: &About) -> Fit {
        Fit::of_script(runtime, |code| code.contains("sort") || code.contains("toSorted"))
    }

    fn yields_to_mismatch(&self) -> bool {
        true
    }

    /// Insertion, which needs no option, is the least like QuickJS's own sort.
    fn choose(&self, _: &Schema, _: &Case, rng: &mut Rng) -> Choices {
        let options = Vec::from_iter((rng.u8(..4) == 0).then(|| "merge".into()));
        Choices { options, ..Choices::default() }
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        let algorithm = match algorithm(choices) {
            "insertion" => SortAlgorithm::Insertion,
            "merge" => SortAlgorithm::Merge,
            option => return Err(unknown_option(self, option)),
        };
        let world = base.blank.world.clone().probing(|probes| probes.sort = Some(algorithm));
        base.play_in(world, observer)
    }

    fn describe(&self, choices: &Choices) -> String {
        format!("when lists are sorted by another stable algorithm ({})", algorithm(choices))
    }

    fn help(&self) -> &'static str {
        "a comparator must give a negative number, zero or a positive number, the opposite when its arguments are swapped, and have no effects"
    }
}

fn algorithm(choices: &Choices) -> &str {
    choices.options.first().map_or("insertion", String::as_str)
}
