//! Moves each result that is left approximate by its last bit, as another engine or C library might.
//!
//! It does not move a result by more than that, though some engines' `pow` is further out.

use fastrand::Rng;

use super::{BaseRun, Change, Choices, Condition, Exposes, Fit, change, unknown_option};
use crate::build::approximate_functions;
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::probes::Nudge;
use crate::runtime::{About, Code, Interposition, Lineup, Observer, Run, Source};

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
        let seed = match nudge(choices)? {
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
        let nudge = nudge(choices).ok_or_else(|| unknown_option(self, &choices.options[0]))?;
        let world = base.blank.world.clone().reaching_powers();
        base.play_in(world.probing(|probes| probes.nudge = Some(nudge)), observer)
    }

    fn describe(&self, _: &Choices) -> String {
        "when approximate maths results move by their last bit".into()
    }

    fn help(&self) -> &'static str {
        "engines round sin, pow, `**` and their kin differently; use a table, plain arithmetic or portable maths (`replay --portable-math` tries it)"
    }
}

fn nudge(choices: &Choices) -> Option<Nudge> {
    let option = choices.options.first().map_or("up", String::as_str);
    let (mode, seed) = option.split_once('=').unwrap_or((option, "0"));
    Some(match (mode, seed.parse().ok()?) {
        ("up", _) => Nudge::Up,
        ("down", _) => Nudge::Down,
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
