//! The edits since a release that no comparison with it has exercised, so that a pass says nothing of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::pair::Pair;
use super::{Invocation, reshape, stream};
use crate::build::Bundle;
use crate::corpus::release::{Line, Release};
use crate::error::Result;
use crate::event::{GameSummary, Kind, Place, Unexercised};
use crate::instrument::edited::{Exercise, exercises};
use crate::oracle::Oracle;
use crate::runtime::Lineup;
use crate::search::Results;

const READERS_NAMED: usize = 3;

/// Adds what the archive's replays reach to the results, and then what is left to the summary.
pub fn find(
    context: &Invocation<'_>,
    results: &mut Results<'_>,
    today: &Lineup,
    release: &Release,
    pairs: &[Pair],
    summary: &mut GameSummary,
) -> Result<()> {
    let mut edits: Vec<(&Bundle, Exercise)> = Vec::new();
    for pair in pairs.iter().filter(|pair| pair.is_searched()) {
        match (pair.today().about().bundle(), pair.frozen().about().bundle()) {
            (Some(new), Some(old)) => edits.extend(exercises(old, new)?.into_iter().map(|edit| (&**new, edit))),
            _ => summary.notes.push(format!("{} has changed since the release, and which of its edits ran is known only for JavaScript", pair.today().about().name)),
        }
    }
    let has_run = |results: &Results<'_>, (bundle, edit): &(&Bundle, Exercise)| {
        results.reached_against_release.has_run(bundle, edit.counter) == Some(true)
    };
    // The replays that `release` chose reach the most. The rest are played only while they could add something.
    let kind = if edits.is_empty() { Kind::Mismatch } else { Kind::Drift };
    let (oracle, measurer) = (Oracle::new(today, kind), results.measurer.clone());
    let (chosen, is_settled) =
        (reshape::sample(release.first_lines()).count(), AtomicBool::new(false));
    let lines = release
        .lines()
        .enumerate()
        .take_while(|(position, _)| *position < chosen || !is_settled.load(Relaxed));
    let lines = stream::share(context.options.shard, lines.map(|(_, line)| line));
    let measure =
        |line: Line| measurer.measure(&oracle, &line.parse(&release.game.schema)?.case, true);
    stream::for_each(
        context.options.jobs,
        lines,
        |line| line.text.len(),
        measure,
        |reached| {
            results.add_reach(&reached, true);
            is_settled.store(
                !measurer.has_unmet_targets() && edits.iter().all(|edit| has_run(results, edit)),
                Relaxed,
            );
            Ok(())
        },
    )?;
    edits.retain(|edit| !has_run(results, edit));
    summary.unexercised = describe(edits.iter().map(|(_, edit)| edit), release.game.version);
    Ok(())
}

/// One warning for each stretch of changed lines, and one for each changed constant.
fn describe<'a>(edits: impl Iterator<Item = &'a Exercise>, version: u32) -> Vec<Unexercised> {
    let (mut changed, mut constants) = (BTreeSet::new(), BTreeMap::<_, BTreeSet<&Place>>::new());
    for Exercise { constant, place, .. } in edits {
        match constant {
            Some(constant) => constants.entry(constant).or_default().insert(place),
            None => changed.insert(place),
        };
    }
    constants.retain(|(place, _), _| !changed.contains(place));
    let warning = |place: &Place, message| Unexercised {
        file: place.file.clone(),
        line: place.line,
        message,
    };
    let changed = Vec::from_iter(changed);
    let stretches = changed.chunk_by(|a, b| a.file == b.file && a.line + 1 == b.line).map(|stretch| {
        let what = match stretch {
            [_, .., last] => format!("the code from here to line {}", last.line),
            _ => "this line".into(),
        };
        warning(stretch[0], format!("{what} has changed since version {version}, and no compared case ran the change"))
    });
    let constants = constants.into_iter().map(|((place, name), readers)| {
        let named: Vec<String> = readers.iter().take(READERS_NAMED).map(ToString::to_string).collect();
        let more = if readers.len() > READERS_NAMED { format!(" and {} more", readers.len() - READERS_NAMED) } else { String::new() };
        warning(place, format!("`{name}` has changed since version {version}, and no compared case ran the code that reads it at {}{more}", named.join(", ")))
    });
    stretches.chain(constants).collect()
}
