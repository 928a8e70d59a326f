//! Sorts with another stable algorithm, which changes nothing unless a comparator is inconsistent.
//!
//! C's and C++'s unstable sorts get their items in reverse, which changes nothing but the order of ties.
//! It reaches neither Rust's sorts nor one that the game has written itself.

use fastrand::Rng;

use super::{BaseRun, Change, Choices, Clues, Condition, Exposes, Fit, change, unknown_option};
use crate::build::{Hooks, Variant};
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::Kind;
use crate::project::Game;
use crate::runtime::probes::SortAlgorithm;
use crate::runtime::{About, Code, Interposition, Lineup, Observer, Run, Source};

const REVERSED: &str = "reversed";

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

    fn change(&self, lineup: &Lineup, _: &Choices) -> Option<Change> {
        let mut change = Change::of_platform(lineup, Interposition::varying(Source::Sort))?;
        if change::is_cpp(lineup) && lineup.can_rebuild(false) {
            change.variant =
                Variant { purpose: "with other sorts", hooks: Hooks::Sorts, ..Variant::default() };
        }
        Some(change)
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        match runtime.code {
            Code::Native if lineup.game.sources.rust.is_none() => {
                change::fit(self, lineup, runtime, |built| {
                    change::imports(built, &["qsort", "samerun_reverses"])
                })
            }
            _ => Fit::of_script(runtime, |code| code.contains("sort") || code.contains("toSorted")),
        }
    }

    fn adapt(&self, choices: &mut Choices, _: &Game, runtime: &About) {
        if let Code::Native = runtime.code {
            choices.options = vec![REVERSED.into()];
        }
    }

    fn yields_to_mismatch(&self) -> bool {
        true
    }

    /// Insertion, which needs no option, is the least like QuickJS's own sort.
    fn choose(&self, _: &Schema, _: &Case, rng: &mut Rng) -> Choices {
        let options = Vec::from_iter((rng.u8(..4) == 0).then(|| "merge".into()));
        Choices { options, ..Choices::default() }
    }

    fn guesses(&self, clues: &Clues<'_>) -> Vec<Choices> {
        let mut both = vec![Choices::default(), Choices::default().with("merge")];
        both.iter_mut().for_each(|choices| {
            self.adapt(choices, &clues.oracle.lineup.game, clues.runtime.about())
        });
        both
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        if algorithm(choices) == REVERSED {
            return change::play(self, base, choices, observer);
        }
        let algorithm = match algorithm(choices) {
            "insertion" => SortAlgorithm::Insertion,
            "merge" => SortAlgorithm::Merge,
            option => return Err(unknown_option(self, option)),
        };
        let world = base.blank.world.clone().probing(|probes| probes.sort = Some(algorithm));
        base.play_in(world, observer)
    }

    fn describe(&self, choices: &Choices) -> String {
        match algorithm(choices) {
            REVERSED => "when an unstable sort leaves ties in another order".into(),
            other => format!("when lists are sorted by another stable algorithm ({other})"),
        }
    }

    fn help(&self) -> &'static str {
        "a comparator must give a negative number, zero or a positive number, the opposite when its arguments are swapped, and have no effects"
    }
}

fn algorithm(choices: &Choices) -> &str {
    choices.options.first().map_or("insertion", String::as_str)
}
