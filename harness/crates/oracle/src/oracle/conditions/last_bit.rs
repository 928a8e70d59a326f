//! Moves each result that is left approximate by its last bit, as another engine or C library might.
//!
//! It does not move a result by more than that, though some engines' `pow` is further out. To reproduce a
//! player's run, it also gives single calls other results, or takes them all from portable maths.

use fastrand::Rng;

use samerun_sdk::sources::PORTABLE_MATH;

use super::{BaseRun, Change, Choices, Clues, Condition, Exposes, Fit, change, unknown_option};
use crate::build::approximate_functions;
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::Kind;
use crate::oracle::maths_call::{self, MathsCall};
use crate::runtime::probes::Nudge;
use crate::runtime::{About, Code, Interposition, Lineup, Observer, Run, Source, World};

/// The members of `Math` that are the same in every engine. The constants are in capitals.
const EXACT: [&str; 14] = [
    "abs", "ceil", "clz32", "f16round", "floor", "fround", "imul", "max", "min", "random", "round",
    "sign", "sqrt", "trunc",
];

#[derive(Debug)]
pub struct LastBit;

impl Condition for LastBit {
    fn name(&self) -> &'static str {
        "last-bit"
    }

    fn kind(&self) -> Kind {
        Kind::Fragile
    }

    fn exposes(&self) -> Option<Exposes> {
        Some(Exposes::Calls)
    }

    fn change(&self, lineup: &Lineup, choices: &Choices) -> Option<Change> {
        if let Some(calls) = given_results(choices) {
            let answers = calls.iter().map(MathsCall::to_answer).collect();
            return Change::of_platform(
                lineup,
                Interposition { answers, ..Interposition::default() },
            );
        }
        let seed = match nudge(choices)? {
            Nudge::Portable => return None,
            Nudge::Up => 0,
            Nudge::Down => 1,
            Nudge::Alternate(seed) | Nudge::Mixed(seed) => u32::from(seed) + 2,
        };
        Change::of_platform(lineup, Interposition { seed, ..Interposition::varying(Source::Maths) })
    }

    fn fit(&self, lineup: &Lineup, runtime: &About) -> Fit {
        let is_approximate =
            |name: &String| name.starts_with("sincos") || approximate_functions().contains(name);
        match runtime.code {
            Code::Native => {
                change::fit(self, lineup, runtime, |built| built.imports.iter().any(is_approximate))
            }
            _ => Fit::of_script(runtime, may_be_approximate),
        }
    }

    fn yields_to_mismatch(&self) -> bool {
        true
    }

    /// Moving all results one way keeps ties, such as |cos| against |sin|, so the last two modes
    /// move them apart: by function, and by function and arguments.
    fn choose(&self, _: &Schema, _: &Case, rng: &mut Rng) -> Choices {
        let option = match rng.u8(..8) {
            0 => "up".into(),
            1 => "down".into(),
            2..5 => format!("alternate={}", rng.u8(..2)),
            _ => format!("mixed={}", rng.u16(..)),
        };
        Choices { options: vec![option], ..Choices::default() }
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        if let Code::Native = base.runtime.about().code {
            return change::play(self, base, choices, observer);
        }
        let world = self.world_of_script(&base.blank.world, choices)?;
        base.play_in(world, observer)
    }

    fn guesses(&self, clues: &Clues<'_>) -> Vec<Choices> {
        let portable = clues.runtime.about().bundle().map(|_| "portable");
        let options = portable.into_iter().chain(["up", "down", "alternate=0", "alternate=1"]);
        // Only these break a tie between two calls of one function, and each does so one time in four.
        let mixed = (0..16).map(|seed| format!("mixed={seed}"));
        options
            .map(String::from)
            .chain(mixed)
            .map(|option| Choices::default().with(option))
            .collect()
    }

    /// All calls of one function, and then one call of the window, two calls, a greater step, and an earlier call.
    fn refinements(&self, clues: &Clues<'_>, so_far: &Choices) -> Result<Vec<Vec<Choices>>> {
        const MOST_CALLS: usize = 500;
        const MOST_PAIRED: usize = 20;
        let world = match clues.runtime.about().bundle() {
            _ if so_far.options.is_empty() => World::default().reaching_powers(),
            _ if given_results(so_far).is_none() => return Ok(Vec::new()),
            Some(_) => self.world_of_script(&World::default(), so_far)?,
            None => World {
                interposition: self
                    .change(clues.oracle.lineup, so_far)
                    .and_then(|own| own.interposition.map(Box::new)),
                ..World::default()
            },
        };
        let [mut within, mut before] = maths_call::made(clues, &world)?;
        let given = given_results(so_far).unwrap_or_default();
        for calls in [&mut within, &mut before] {
            calls.retain(|call| given.iter().all(|own| !own.asks_as(call)));
            calls.truncate(MOST_CALLS);
        }
        let moved = |calls: &[MathsCall], steps: i8| -> Vec<String> {
            calls
                .iter()
                .flat_map(|call| [steps, -steps].map(|own| call.moved(own).to_string()))
                .collect()
        };
        let singly = |options: Vec<String>| {
            options.into_iter().map(|option| so_far.clone().with(option)).collect()
        };
        let few = moved(&within[..within.len().min(MOST_PAIRED)], 1);
        let pairs = (0..few.len()).flat_map(|a| ((a | 1) + 1..few.len()).map(move |b| (a, b)));
        let pairs = pairs.map(|(a, b)| so_far.clone().with(&few[a]).with(&few[b]));
        let is_first_of_script =
            so_far.options.is_empty() && clues.runtime.about().bundle().is_some();
        let functions = within.iter().filter(|_| is_first_of_script).flat_map(|call| {
            ["up", "down"]
                .map(|way| Choices::default().with(way).with(format!("only={}", call.function)))
        });
        Ok(vec![
            functions.collect(),
            singly(moved(&within, 1)),
            pairs.collect(),
            singly(moved(&within, 2)),
            singly(moved(&before, 1)),
        ])
    }

    fn describe(&self, choices: &Choices) -> String {
        match (given_results(choices).as_deref(), nudge(choices)) {
            (Some([call]), _) => format!("when {}", call.in_words()),
            (Some([call, rest @ ..]), _) => format!(
                "when {}, and {} more calls differ in their last bits",
                call.in_words(),
                rest.len()
            ),
            (_, Some(Nudge::Portable)) => "with another maths library".into(),
            _ => "when approximate maths results move by their last bit".into(),
        }
    }

    fn help(&self) -> &'static str {
        "engines round sin, pow, `**` and their kin differently; use a table, plain arithmetic or portable maths (`replay --portable-math` tries it)"
    }
}

impl LastBit {
    fn world_of_script(&self, usual: &World, choices: &Choices) -> Result<World> {
        let world = usual.clone().reaching_powers();
        if let Some(calls) = given_results(choices) {
            return Ok(world.probing(|probes| {
                probes.maths_results = Some(calls.iter().map(MathsCall::to_record).collect())
            }));
        }
        let nudge = nudge(choices).ok_or_else(|| unknown_option(self, &choices.options[0]))?;
        Ok(world.probing(|probes| {
            probes.nudge = Some(nudge);
            probes.nudged_function = choices.option("only").map(Into::into);
            probes.offer_portable = (nudge == Nudge::Portable).then(|| PORTABLE_MATH.into());
        }))
    }
}

/// The options, if they are all such as `sin(0.5)=0.479425538604203`.
fn given_results(choices: &Choices) -> Option<Vec<MathsCall>> {
    let calls: Option<Vec<MathsCall>> =
        choices.options.iter().map(|option| MathsCall::parse(option)).collect();
    calls.filter(|calls| !calls.is_empty())
}

fn nudge(choices: &Choices) -> Option<Nudge> {
    let option = choices
        .options
        .iter()
        .find(|option| !option.starts_with("only="))
        .map_or("up", String::as_str);
    let (mode, seed) = option.split_once('=').unwrap_or((option, "0"));
    Some(match (mode, seed.parse().ok()?) {
        ("up", _) => Nudge::Up,
        ("down", _) => Nudge::Down,
        ("portable", _) => Nudge::Portable,
        ("alternate", seed) => Nudge::Alternate(seed),
        ("mixed", seed) => Nudge::Mixed(seed),
        _ => return None,
    })
}

/// False only where the text shows that no approximate function is used.
fn may_be_approximate(code: &str) -> bool {
    let is_power =
        |(at, _): (usize, &str)| !code[..at].ends_with('/') || code[..at].ends_with("*/");
    let is_approximate = |(at, word): (usize, &str)| {
        let Some(member) = code[at + word.len()..].strip_prefix('.') else { return true };
        let name = member.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        !EXACT.contains(&name) && !name.starts_with(char::is_uppercase)
    };
    let has_odd_radix = |(at, word): (usize, &str)| {
        ![")", "2)", "4)", "8)", "10)", "16)", "32)"]
            .iter()
            .any(|exact| code[at + word.len()..].starts_with(exact))
    };
    code.match_indices(".toString(").any(has_odd_radix)
        || code.match_indices("**").any(is_power)
        || code.match_indices("Math").any(is_approximate)
}

#[cfg(test)]
mod tests {
    use super::may_be_approximate;

    #[test]
    fn only_code_that_is_plainly_exact_is_skipped() {
        for code in [
            "Math.sin(x)",
            "const { cos } = Math;",
            "x **= 2",
            "x /* y */** 2",
            "Math[f]",
            "x.toString(36)",
        ] {
            assert!(may_be_approximate(code), "{code}");
        }
        assert!(!may_be_approximate(
            "/** Doc. */ Math.sqrt(Math.PI * Math.imul(a, b)).toString(16)"
        ));
    }
}
