//! What given cases cover: a small set that covers as much, and the lines that none reaches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use super::Guide;
use super::atlas::Atlas;
use super::habits::Character;
use super::lookout::Feature;
use super::scout::Scout;
use crate::build::Bundle;
use crate::case::Case;
use crate::corpus::smallest_cover;
use crate::error::Result;
use crate::event::Unreached;
use crate::instrument::{Flavour, js_coverage};
use crate::parallel;
use crate::project::{Game, Limits, Project};
use crate::runtime::{Instance, Lineup, Report, Request, Runtime, Watch, World, drive};

/// The positions of a smallest set of the cases that reaches all the code that they all reach, in the
/// wasm build and in each JavaScript file, and gets as far on every measure of progress.
pub fn covering_set(
    project: &Project,
    lineup: &Lineup,
    cases: &[Case],
    jobs: usize,
) -> Result<Vec<usize>> {
    let first = Scout::choose(project, lineup);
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
            Feature::Step { .. } | Feature::Ending(..) | Feature::Meeting { .. } => false,
        });
    }
    Ok(reached)
}

/// The lines of a game's own JavaScript that no case has reached yet.
pub struct LineCoverage<'a> {
    game: &'a Game,
    files: Vec<File<'a>>,
}

struct File<'a> {
    scout: Scout<'a>,
    bundle: Arc<Bundle>,
    /// The lines of the bundle behind each counter that has not risen.
    unreached: Mutex<BTreeMap<usize, Vec<u32>>>,
}

impl<'a> LineCoverage<'a> {
    pub fn new(lineup: &'a Lineup) -> Result<Self> {
        let mut files = Vec::new();
        for scout in Scout::javascript(lineup) {
            let Scout::QuickJs(runtime) = &scout else { continue };
            let Some(bundle) = runtime.about().bundle().cloned() else { continue };
            let is_own = |line: &u32| bundle.place(*line).is_some_and(|place| !place.is_library());
            let blocks = js_coverage::blocks(&bundle.code)?.into_iter().enumerate();
            let unreached =
                Mutex::new(blocks.filter(|(_, lines)| lines.iter().any(is_own)).collect());
            files.push(File { scout, bundle, unreached });
        }
        Ok(Self { game: &lineup.game, files })
    }

    /// Plays a case, and calls each of the game's hooks at its end.
    pub fn add(&self, case: &Case, limits: Limits) -> Result<()> {
        for File { scout, unreached, .. } in &self.files {
            let Scout::QuickJs(runtime) = scout else { continue };
            if unreached.lock().is_ok_and(|unreached| unreached.is_empty()) {
                continue;
            }
            let world = World { flavour: Flavour::Covered, ..World::default() };
            let mut instance = runtime.instantiate(&self.game.rules, limits, &world)?;
            let request =
                Request::new(Watch::last(Report::State), &self.game.rules, limits).whole(case);
            if drive("quickjs", &mut instance, &self.game.schema, &request, &mut |_| {})?
                .stop
                .is_none()
            {
                // A hook that is missing or fails is the comparison's to report.
                let _ = (instance.invariant(), instance.render(), instance.draw().is_ok());
                let _ = instance.save().and_then(|saved| instance.load(&saved));
            }
            if let Ok(mut unreached) = unreached.lock() {
                instance.with_counters(|counters| {
                    unreached.retain(|&counter, _| counters[counter] == 0)
                });
            }
        }
        Ok(())
    }

    pub fn unreached(self) -> Vec<Unreached> {
        let mut by_file: BTreeMap<String, BTreeSet<u32>> = BTreeMap::new();
        for File { bundle, unreached, .. } in self.files {
            let lines = unreached.into_inner().unwrap_or_default().into_values().flatten();
            for place in
                lines.filter_map(|line| bundle.place(line)).filter(|place| !place.is_library())
            {
                by_file.entry(place.file).or_default().insert(place.line);
            }
        }
        by_file
            .into_iter()
            .map(|(file, lines)| Unreached { file, lines: lines.into_iter().collect() })
            .collect()
    }
}
