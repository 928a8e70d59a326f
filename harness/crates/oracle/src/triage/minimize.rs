//! From the first sight of a symptom to the smallest experiment that shows its fault.

use super::sighting::{Sighting, needs_ticks};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::oracle::{Experiment, Meter, Oracle};
use crate::runtime::Start;
use crate::shrink::{Tested, USUAL_BUDGET, shrink};

/// The tick in which the shrinker's budget is counted: one of a typical game in QuickJS.
const TYPICAL_TICK_SECONDS: f64 = 16e-6;
/// However heavy the game, the budget lasts for about this many tests.
const FEWEST_TESTS: u64 = 60;
/// A tape that shrinking leaves this long is taken for skilled play.
const FEWEST_SKILLED_ENTRIES: usize = 10;
const MOST_SHORTCUT_ROUNDS: usize = 3;

/// The smallest experiment that was seen to fail alike, under lean limits and perhaps on warm
/// instances. An interrupt gives the best so far.
pub fn shrunk(start: &Sighting, oracle: &Oracle<'_>, budget_ticks: u64) -> Result<Sighting> {
    let witnesses = start.symptom.witnesses(oracle.lineup);
    // Even a lean limit costs as much as a long run, and far more where it is waited for and ends a process.
    let counts_work = |name: &String| {
        oracle.lineup.runtime(name).is_some_and(|runtime| runtime.about().can.count_work)
    };
    let limit_cost = if witnesses.iter().all(counts_work) { 1000 } else { 10_000 };
    let cheap = start.cheap_oracle(oracle).among(Some(witnesses)).repeating(6);
    let mut symptom = start.symptom.clone();
    let experiment = shrink(
        &oracle.lineup.game.schema,
        start.experiment.clone(),
        budget_ticks,
        &mut symptom,
        &mut |candidate| {
            candidate.case =
                oracle.lineup.settled(candidate.case.clone(), cheap.start, cheap.limits)?;
            let meter = Meter::default();
            let comparison =
                Oracle { meter: Some(&meter), ..cheap.clone() }.judge(candidate, None)?;
            oracle.meter.inspect(|total| total.add(meter.seconds()));
            let symptom = comparison.symptom.filter(|symptom| start.is_like(symptom));
            let limit_cost =
                if symptom.is_some() && cheap.limits != oracle.limits { limit_cost } else { 0 };
            let played = comparison.runs.iter().map(|run| run.tick).max().unwrap_or_default();
            let as_typical = ((meter.seconds() / TYPICAL_TICK_SECONDS / 4.0) as u64)
                .min(budget_ticks / FEWEST_TESTS);
            Ok(Tested {
                shown: symptom.map(|symptom| (needs_ticks(oracle, candidate, &symptom), symptom)),
                ticks_played: limit_cost + played.max(as_typical as u32),
            })
        },
    )?;
    Ok(Sighting { experiment, symptom, past: start.past.clone() })
}

/// Takes shortcuts through a case that is still long, for as long as they pay. An interrupt gives the best so far.
pub fn shortened(
    mut best: Sighting,
    oracle: &Oracle<'_>,
    shortcuts: impl Fn(&Case) -> Result<Vec<Case>>,
) -> Result<Sighting> {
    let (lineup, cheap) = (
        oracle.lineup,
        best.cheap_oracle(oracle).among(Some(best.symptom.witnesses(oracle.lineup))),
    );
    let entries =
        |sighting: &Sighting| sighting.experiment.case.entries(&lineup.game.schema).count();
    let shorten = |best: &Sighting| {
        for mut case in shortcuts(&best.experiment.case)? {
            // The fault may show a little after the state that was aimed for.
            case.ticks = (case.ticks + 8).min(lineup.game.schema.ticks);
            let case = lineup.settled(case, cheap.start, cheap.limits)?;
            let shown = best.shown_by(&cheap, Experiment { case, ..best.experiment.clone() })?;
            if let Some(shown) =
                shown.map(|own| own.cut(oracle)).filter(|own| entries(own) < entries(best))
            {
                return shrunk(&shown, oracle, USUAL_BUDGET / 8).map(Some);
            }
        }
        Ok(None)
    };
    for _ in 0..MOST_SHORTCUT_ROUNDS {
        let before = entries(&best);
        if before < FEWEST_SKILLED_ENTRIES {
            break;
        }
        match shorten(&best) {
            Ok(Some(shorter)) => best = shorter,
            Ok(None) | Err(Error::Interrupted) => break,
            Err(error) => return Err(error),
        }
        if entries(&best) * 10 > before * 9 {
            break;
        }
    }
    Ok(best)
}

/// The same sighting on fresh instances under the game's own limits, if it shows there. All runtimes
/// are asked, to see who sides with whom, unless another fault then comes first.
pub fn confirmed(sighting: &Sighting, oracle: &Oracle<'_>) -> Result<Option<Sighting>> {
    let exact = oracle.focused_on(&sighting.symptom).thorough().starting(Start::Fresh);
    let all = sighting.symptom.failure().is_none().then(|| sighting.worth_asking(oracle));
    for asked in all.into_iter().chain([sighting.symptom.witnesses(oracle.lineup)]) {
        if let Some(shown) =
            sighting.shown_by(&exact.clone().among(Some(asked)), sighting.experiment.clone())?
        {
            return shown.on_fastest_engine(&exact).map(Some);
        }
    }
    Ok(None)
}
