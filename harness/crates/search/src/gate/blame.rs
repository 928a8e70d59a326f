//! The edit behind a drift in JavaScript: the one whose undoing cures the repro.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::json;

use super::pair::frozen_runtimes;
use super::repros;
use crate::build::{Builds, Bundle};
use crate::error::{Error, Result};
use crate::event::{Cause, Class, Finding, Kind};
use crate::oracle::{Experiment, Oracle};
use crate::project::Project;
use crate::runtime::Lineup;

const MOST_EDITS_TRIED: usize = 64;
const LONGEST_QUOTE: usize = 100;

/// Old lines, and the new ones in their place.
#[derive(Debug, PartialEq)]
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

/// Gives an open drift its cause, and that cause's identity, if one edit explains it in one of
/// `pairs`. Each of these is a runtime of today beside a frozen one.
pub fn blame(project: &Project, pairs: &[Lineup], finding: &mut Finding) -> Result<()> {
    if finding.kind != Kind::Drift || finding.allowed {
        return Ok(());
    }
    for pair in pairs {
        if let Some(cause) = curing_edit(project, pair, finding)? {
            finding.id = repros::drift_id(&pair.game, &json!([cause.file, cause.line]).to_string());
            finding.causes = vec![cause];
            break;
        }
    }
    Ok(())
}

fn curing_edit(project: &Project, pair: &Lineup, finding: &Finding) -> Result<Option<Cause>> {
    let [today, frozen] = &pair.runtimes[..] else { return Ok(None) };
    let (Some(new), Some(old), Some(case)) =
        (today.about().bundle(), frozen.about().bundle(), repros::case_of(&pair.game, finding))
    else {
        return Ok(None);
    };
    let experiment = Experiment::plain(case);
    let agrees = |lineup: &Lineup| {
        let (comparison, symptoms) =
            Oracle::new(lineup, Kind::Drift).judge_fully(&experiment, None)?;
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
        let builds = Builds { bundles: vec![Arc::new(undone)], ..Builds::default() };
        let cures = frozen_runtimes(project, &pair.game, &builds, None).and_then(|mut runtimes| {
            runtimes.push(frozen.clone());
            agrees(&Lineup { runtimes, ..pair.clone() })
        });
        match cures {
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

/// A patience diff: lines that occur once on each side are matched, and the gaps are trimmed.
fn edits(old: &[&str], new: &[&str]) -> Vec<Edit> {
    let (mut edits, mut next) = (Vec::new(), (0, 0));
    for (old_end, new_end) in anchors(old, new).into_iter().chain([(old.len(), new.len())]) {
        let (was, is) = (&old[next.0..old_end], &new[next.1..new_end]);
        let head = was.iter().zip(is).take_while(|(a, b)| a == b).count();
        let tail = was[head..]
            .iter()
            .rev()
            .zip(is[head..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        if was != is {
            edits.push(Edit {
                old: next.0 + head..old_end - tail,
                new: next.1 + head..new_end - tail,
            });
        }
        next = (old_end + 1, new_end + 1);
    }
    edits
}

/// The longest chain of unique lines that are in the same order on both sides.
fn anchors(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let mut places: HashMap<&str, [Vec<usize>; 2]> = HashMap::new();
    for (side, lines) in [old, new].into_iter().enumerate() {
        for (at, line) in lines.iter().enumerate() {
            places.entry(line).or_default()[side].push(at);
        }
    }
    let unique = places.values().filter(|sides| sides.iter().all(|side| side.len() == 1));
    let mut pairs: Vec<(usize, usize)> = unique.map(|[old, new]| (old[0], new[0])).collect();
    pairs.sort_unstable();
    // `ends[n]` is the pair that ends the best chain of n + 1.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (at, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].1 < pair.1);
        previous.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let chain = std::iter::successors(ends.last().copied(), |&at| previous[at]);
    let mut chain: Vec<(usize, usize)> = chain.map(|at| pairs[at]).collect();
    chain.reverse();
    chain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_insertions_and_deletions_are_told_apart() {
        let [old, new] =
            ["a } b } c d e", "a } B } c new d"].map(|text| text.split(' ').collect::<Vec<_>>());
        let expected =
            [(2..3, 2..3), (5..5, 5..6), (6..7, 7..7)].map(|(old, new)| Edit { old, new });
        assert_eq!(edits(&old, &new), expected);
    }
}
