//! Trials of cases that come from files.

use super::plan::homes;
use super::trial::Trial;
use crate::corpus::StoredCase;
use crate::error::{Error, Result, suggest};
use crate::event::Kind;
use crate::oracle::{Choices, Fit, Variation, conditions};
use crate::runtime::Lineup;

/// The trial of a stored case under the condition that its file names, if any. `name` is the file's.
pub fn trial(lineup: &Lineup, name: &str, stored: &StoredCase) -> Result<Trial> {
    let mut trial =
        Trial { case: stored.case.clone(), variations: Vec::new(), pairings: Vec::new(), seed: 0 };
    let Some(note) = &stored.condition else { return Ok(trial) };
    let condition = conditions::named(&note.name).ok_or_else(|| {
        let advice = suggest(&note.name, conditions::ALL.iter().map(|condition| condition.name()));
        Error::Refused(format!("{name}: unknown condition `{}`; {advice}", note.name))
    })?;
    let runtimes = lineup
        .runtime(&note.runtime)
        .map_or_else(|| homes(lineup), |runtime| vec![runtime.about()]);
    let choices = Choices {
        ticks: note.ticks.clone(),
        options: note.options.clone(),
        other: note.other.clone(),
    };
    let runtimes =
        runtimes.into_iter().filter(|about| condition.fit(lineup, about) == Fit::Applies);
    trial.variations.extend(runtimes.map(|about| Variation {
        condition,
        runtime: about.name.clone(),
        choices: choices.clone(),
    }));
    Ok(trial)
}

/// The runtimes on which a repro was found that are not here, and without which a pass proves little.
pub fn absent_runtimes<'s>(lineup: &Lineup, stored: &'s StoredCase) -> Vec<&'s str> {
    // A crash that was met beside a frozen build shows without it.
    let is_drift = stored.finding.as_ref().is_some_and(|note| note.kind == Kind::Drift.to_string());
    let frozen = stored.version.map(|version| format!("@v{version}")).filter(|_| !is_drift);
    let is_needless = |name: &str| frozen.as_ref().is_some_and(|suffix| name.ends_with(suffix));
    stored
        .runtimes
        .iter()
        .map(|runtime| runtime.name.as_str())
        .filter(|name| lineup.runtime(name).is_none() && !is_needless(name))
        .collect()
}
