//! The edit behind a drift in JavaScript: the one whose undoing cures the repro.

use std::sync::Arc;

use super::{Explanation, Facts};
use crate::build::Bundle;
use crate::build::diff::{Edit, edits};
use crate::error::{Error, Result};
use crate::event::{Cause, Class, Kind};
use crate::oracle::{Experiment, Oracle};
use crate::runtime::{Lineup, open_script};

const MOST_EDITS_TRIED: usize = 64;
const LONGEST_QUOTE: usize = 100;

/// The one edit that explains an open drift in any of the oracle's releases says more than any other cause.
pub fn explain(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    if facts.symptom.kind == Kind::Drift && facts.symptom.allowed_by.is_none() {
        let mut causes = facts
            .oracle
            .releases
            .iter()
            .map(|pair| curing_edit(facts.oracle, pair, facts.experiment));
        if let Some(cause) = causes.find_map(Result::transpose).transpose()? {
            found.causes = vec![cause];
        }
    }
    Ok(())
}

fn curing_edit(
    oracle: &Oracle<'_>,
    pair: &Lineup,
    experiment: &Experiment,
) -> Result<Option<Cause>> {
    let [today, frozen] = &pair.runtimes[..] else { return Ok(None) };
    let about = today.about();
    let (Some(new), Some(old), Some(engine)) =
        (about.bundle(), frozen.about().bundle(), &about.engine)
    else {
        return Ok(None);
    };
    let agrees = |lineup: &Lineup| {
        let oracle = Oracle {
            rules: oracle.rules.clone(),
            meter: oracle.meter,
            ..Oracle::new(lineup, oracle.disagreement)
        };
        let (comparison, symptoms) = oracle.without_invariant().judge_fully(experiment, None)?;
        Ok(!comparison.inconclusive && symptoms.iter().all(|symptom| symptom.allowed_by.is_some()))
    };
    if agrees(pair)? {
        return Ok(None);
    }
    let [old_lines, new_lines] = [old, new].map(|bundle| bundle.code.lines().collect::<Vec<_>>());
    let place = |edit: Edit| Some((new.place(edit.new.start as u32 + 1)?, edit));
    for (place, edit) in
        edits(&old_lines, &new_lines).into_iter().filter_map(place).take(MOST_EDITS_TRIED)
    {
        let (before, after) = (&new_lines[..edit.new.start], &new_lines[edit.new.end..]);
        let mut undone = Bundle::clone(new);
        undone.code = [before, &old_lines[edit.old.clone()], after].concat().join("\n");
        let undone =
            open_script(&pair.game, &pair.game.engine(engine), &about.name, &Arc::new(undone));
        match undone.and_then(|undone| agrees(&pair.with_runtimes(vec![undone, frozen.clone()]))) {
            Ok(true) => {
                return Ok(Some(Cause {
                    class: Class::ChangedCode,
                    file: Some(place.file),
                    line: Some(place.line),
                    message: describe(&old_lines[edit.old], edit.new.is_empty(), pair.game.version),
                    confirmed: true,
                    caller: None,
                }));
            }
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            // Half of a larger change may not even parse.
            Ok(false) | Err(_) => {}
        }
    }
    Ok(None)
}

fn describe(old: &[&str], is_deletion: bool, version: u32) -> String {
    // The linker leaves a semicolon in place of `export`.
    let text =
        old.iter().map(|line| line.trim().trim_start_matches(';')).collect::<Vec<_>>().join(" ");
    let mut quote: String = text.chars().take(LONGEST_QUOTE).collect();
    quote.extend((quote.len() < text.len()).then_some('…'));
    match old {
        [] => format!("code that version {version} did not have"),
        _ if is_deletion => format!("version {version} had `{quote}` before the line"),
        _ => format!("version {version} had `{quote}`"),
    }
}
