//! A small set of cases that covers as much as many.

use std::collections::{BTreeMap, BTreeSet};

use super::archive::{Archive, Cell, Dimension};
use super::episode::{Episode, Log, Task};
use super::features::TICK;
use super::scout::Scout;
use crate::case::Case;
use crate::corpus::smallest_cover;
use crate::error::Result;
use crate::parallel;
use crate::project::Project;
use crate::runtime::{Lineup, Start};

/// The positions of a smallest set of the cases that reaches all the code that they all reach, in the
/// wasm build and in each JavaScript file, and gets as far on every measure of progress.
pub fn covering_set(
    project: &Project,
    lineup: &Lineup,
    cases: &[Case],
    jobs: usize,
) -> Result<Vec<usize>> {
    let (game, blank, mut learned) = (&lineup.game, Archive::default(), Archive::default());
    let scouts = Scout::all(project, lineup, Start::Fresh);
    let mut covered = vec![BTreeSet::<Cell>::new(); cases.len()];
    for (number, scout) in scouts.iter().enumerate() {
        let logs = parallel::map(jobs, cases.iter().collect(), |case| {
            Episode { scout: number, task: Task::Follow(case.clone()) }.run(
                scout,
                game,
                game.limits,
                Start::Fresh,
                &blank,
            )
        });
        for (cells, log) in covered.iter_mut().zip(logs) {
            let Log { finds, statistics, looks, .. } = log?;
            cells.extend(finds.iter().flat_map(|find| &find.arrivals).map(|arrival| arrival.cell));
            learned.learn(statistics, looks);
        }
    }
    // Where no code is seen, the state is all that tells cases apart.
    let is_blind = scouts.iter().all(|scout| !scout.sees_code);
    let mut furthest = BTreeMap::new();
    for &(dimension, level) in covered.iter().flatten() {
        let Dimension::Value(id) = dimension else { continue };
        let own = &learned.statistics[&id];
        let is_up = own
            .direction()
            .or((is_blind && own.varies() && own.is_rare(learned.looks)).then_some(true));
        if let Some(is_up) =
            is_up.filter(|_| id == TICK || !own.feature.is_nominal && !learned.passes_over(id))
        {
            let known = furthest.entry(dimension).or_insert(level);
            *known = if is_up { level.max(*known) } else { level.min(*known) };
        }
    }
    for cells in &mut covered {
        cells.retain(|(dimension, level)| {
            matches!(dimension, Dimension::Code(_)) || furthest.get(dimension) == Some(level)
        });
    }
    let ticks: Vec<u32> = cases.iter().map(|case| case.ticks).collect();
    Ok(smallest_cover(&covered, &ticks))
}
