//! A small set of cases that covers as much as many.

use std::collections::{BTreeMap, BTreeSet};

use super::Guide;
use super::atlas::Atlas;
use super::habits::Character;
use super::lookout::Feature;
use super::scout::Scout;
use crate::case::Case;
use crate::corpus::smallest_cover;
use crate::error::Result;
use crate::parallel;
use crate::project::{Game, Project};
use crate::runtime::{Lineup, Start};

/// The positions of a smallest set of the cases that reaches all the code that they all reach, in the
/// wasm build and in each JavaScript file, and gets as far on every measure of progress.
pub fn covering_set(
    project: &Project,
    lineup: &Lineup,
    cases: &[Case],
    jobs: usize,
) -> Result<Vec<usize>> {
    let first = Scout::choose(project, lineup, Start::Fresh);
    let others = Scout::javascript(lineup).skip(usize::from(matches!(first, Scout::QuickJs(_))));
    let mut covered: Vec<BTreeSet<(usize, Feature)>> = vec![BTreeSet::new(); cases.len()];
    for (number, scout) in [first].into_iter().chain(others).enumerate() {
        for (all, features) in covered.iter_mut().zip(features(&scout, &lineup.game, cases, jobs)?)
        {
            let is_wanted =
                |feature: &Feature| number == 0 || matches!(feature, Feature::Block { .. });
            all.extend(features.into_iter().filter(is_wanted).map(|feature| (number, feature)));
        }
    }
    let ticks: Vec<u32> = cases.iter().map(|case| case.ticks).collect();
    Ok(smallest_cover(&covered, &ticks))
}

/// For each case, its blocks and those of its levels that are the furthest that any case reached.
fn features(
    scout: &Scout<'_>,
    game: &Game,
    cases: &[Case],
    jobs: usize,
) -> Result<Vec<Vec<Feature>>> {
    let blank = Atlas::default();
    let logs = parallel::map(jobs, cases.iter().collect(), |case| {
        Guide::follow(case.clone()).run(scout, game, game.limits, &blank)
    });
    let logs = logs.into_iter().collect::<Result<Vec<_>>>()?;
    let mut atlas = Atlas::default();
    logs.iter().for_each(|log| atlas.learn_habits(&log.tally));
    let reached = |log: &super::Log| {
        log.finds.iter().flat_map(|find| &find.arrivals).map(|arrival| arrival.feature).collect()
    };
    let mut reached: Vec<Vec<Feature>> = logs.iter().map(reached).collect();
    // Where no code is seen, the state is all that tells cases apart.
    let counts = |character| {
        character == Character::Progress
            || matches!(scout, Scout::Blind(_)) && character == Character::Event
    };
    let mut furthest = BTreeMap::new();
    for feature in reached.iter().flatten() {
        if let Feature::Level(gauge, level) = *feature
            && counts(atlas.character(gauge))
        {
            let known = furthest.entry(gauge).or_insert(level);
            *known = if atlas.rises(gauge) { level.max(*known) } else { level.min(*known) };
        }
    }
    for features in &mut reached {
        features.retain(|feature| match feature {
            Feature::Block { .. } => true,
            Feature::Level(gauge, level) => furthest.get(gauge) == Some(level),
            Feature::Step { .. }
            | Feature::Ending(..)
            | Feature::Meeting { .. }
            | Feature::Target(_) => false,
        });
    }
    Ok(reached)
}
