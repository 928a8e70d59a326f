//! One call of an approximate function with its result, as a repro, a script's probes and the shim each spell it.

use std::collections::HashSet;
use std::fmt;

use super::{Clues, Side};
use crate::build::Variant;
use crate::error::Result;
use crate::runtime::probes::ProbeReport;
use crate::runtime::trace::{Trace, What};
use crate::runtime::{Answer, Interposition, Report, Source, Watch, World};

#[derive(Clone)]
pub struct MathsCall {
    pub function: String,
    arguments: Vec<f64>,
    result: f64,
}

impl MathsCall {
    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let (function, rest) = text.split_once('(')?;
        let (arguments, result) = rest.split_once(")=")?;
        let arguments = arguments.split(',').map(|own| own.parse().ok()).collect::<Option<_>>()?;
        Some(Self { function: function.into(), arguments, result: result.parse().ok()? })
    }

    fn question(&self) -> String {
        let arguments: Vec<String> = self.arguments.iter().map(|own| format!("{own:?}")).collect();
        format!("{}({})", self.function, arguments.join(","))
    }

    pub fn asks_as(&self, other: &Self) -> bool {
        self.function == other.function
            && self
                .arguments
                .iter()
                .map(|own| own.to_bits())
                .eq(other.arguments.iter().map(|own| own.to_bits()))
    }

    pub fn in_words(&self) -> String {
        format!("{} gives {:?}", self.question(), self.result)
    }

    /// The same call, with a result that is so many floats further from zero.
    pub fn moved(&self, steps: i8) -> Self {
        let result = match self.function.ends_with('f') && self.function != "erf" {
            true => {
                f32::from_bits((self.result as f32).to_bits().wrapping_add_signed(steps.into()))
                    .into()
            }
            false => f64::from_bits(self.result.to_bits().wrapping_add_signed(steps.into())),
        };
        Self { result, ..self.clone() }
    }

    pub fn to_answer(&self) -> Answer {
        let arguments = [0, 1].map(|at| self.arguments.get(at).copied().unwrap_or_default());
        Answer { function: self.function.clone(), arguments, result: self.result }
    }

    /// As `js/maths.js` records it: each number is its two signed words.
    pub fn to_record(&self) -> (String, String) {
        let words = |number: &f64| {
            format!("{}:{}", (number.to_bits() >> 32) as i32, number.to_bits() as i32)
        };
        let arguments: Vec<String> = self.arguments.iter().map(words).collect();
        (format!("{} {}", self.function, arguments.join(",")), words(&self.result))
    }

    fn from_record((key, result): (String, String)) -> Option<Self> {
        let number = |words: &str| {
            let (high, low) = words.split_once(':')?;
            let word = |text: &str| text.parse::<i32>().ok().map(|own| u64::from(own as u32));
            Some(f64::from_bits(word(high)? << 32 | word(low)?))
        };
        let (function, arguments) = key.split_once(' ')?;
        Some(Self {
            function: function.into(),
            arguments: arguments.split(',').map(number).collect::<Option<_>>()?,
            result: number(&result)?,
        })
    }
}

impl fmt::Display for MathsCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={:?}", self.question(), self.result)
    }
}

/// The distinct calls that are first made in the clues' window, and those that are made before it.
pub fn made(clues: &Clues<'_>, world: &World) -> Result<[Vec<MathsCall>; 2]> {
    let before = match clues.window.start {
        0 => Vec::new(),
        start => made_by(clues, world, start)?,
    };
    let mut seen = HashSet::new();
    let [before, within] = [before, made_by(clues, world, clues.window.end)?].map(|mut calls| {
        calls.retain(|call| call.result.is_normal() && seen.insert(call.question()));
        calls
    });
    Ok([within, before])
}

fn made_by(clues: &Clues<'_>, world: &World, tick: u32) -> Result<Vec<MathsCall>> {
    let (oracle, case) = (clues.oracle, clues.case.cut(tick));
    let play = |runtime, world: &World| {
        Side::plain(runtime).play(oracle, &case, Watch::last(Report::Digest), world, &mut |_| {})
    };
    if clues.runtime.about().bundle().is_some() {
        let run = play(clues.runtime, &world.clone().probing(|probes| probes.record_maths = true))?;
        let recorded =
            ProbeReport::of(&clues.runtime.about().name, &run)?.maths.unwrap_or_default();
        return Ok(recorded.into_iter().filter_map(MathsCall::from_record).collect());
    }
    let Ok(built) = oracle.lineup.rebuilt(&Variant::default(), &|_| {})? else {
        return Ok(Vec::new());
    };
    let given = world.interposition.as_deref().cloned().unwrap_or_default();
    let interposition = Some(Interposition { recorded: vec![Source::Maths], ..given }.into());
    let run = play(built.runtime.as_ref(), &World { interposition, ..World::default() })?;
    let calls = Trace::read(&run.counters).events.into_iter().rev().filter_map(|event| {
        let What::Call { function, arguments, result, .. } = event.what else { return None };
        let count = if ["atan2", "pow", "hypot"].iter().any(|name| function.starts_with(name)) {
            2
        } else {
            1
        };
        Some(MathsCall { function, arguments: arguments[..count].into(), result })
    });
    Ok(calls.collect())
}
