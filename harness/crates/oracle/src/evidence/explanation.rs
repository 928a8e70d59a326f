//! From a log that some runtime differs from to what reproduces it, and on to an ordinary repro.

use std::sync::Arc;
use std::time::Duration;

use super::log::Log;
use super::others::{self, Others};
use super::reading::Reading;
use super::search::{Lead, Search};
use super::{Compared, Inquiry};
use crate::case::Case;
use crate::error::Result;
use crate::event::{Attempt, Finding, Kind};
use crate::explain::tolerate;
use crate::interrupt;
use crate::oracle::{Experiment, Oracle, Side};
use crate::runtime::{Code, Lineup, Runtime, Start, Stop};
use crate::triage::Triage;

/// Agreement counts as no accident where luck would give it less than once in 2 to this power.
const CONVINCING_BITS: f64 = 10.0;
const MINIMIZING_TIME: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Explanation {
    pub reproduction: Option<Reproduction>,
    pub tried: Vec<Attempt>,
}

pub struct Reproduction {
    /// Such as "on jsc".
    pub how: String,
    /// How many checkpoints agree.
    pub agreed: usize,
    pub is_beyond_chance: bool,
    /// What the same change shows with no log, minimized and explained.
    pub finding: Option<Finding>,
    /// For one that is no fault of the game's.
    pub help: Option<String>,
}

pub fn explain(inquiry: &Inquiry<'_>, compared: &Compared<'_>) -> Result<Explanation> {
    let mut tried = Vec::new();
    let reproduction = match by_runtime(inquiry, compared, &mut tried)? {
        Some(found) => Some(found),
        None => by_condition(inquiry, compared, &mut tried)?,
    };
    Ok(Explanation { reproduction, tried })
}

fn by_runtime(
    inquiry: &Inquiry<'_>,
    compared: &Compared<'_>,
    tried: &mut Vec<Attempt>,
) -> Result<Option<Reproduction>> {
    let (log, (dissenter, usual)) = (compared.log, compared.nearest_dissenter());
    let all = log.checkpoints.len();
    let attempt = |runtime: &Arc<dyn Runtime>, result| Attempt {
        side: runtime.about().name.clone(),
        runs: 1,
        result,
    };
    let found = |runtime: &Arc<dyn Runtime>, tried: &[Attempt], finding, help| {
        let is_beyond_chance = is_convincing(usual, log, all, (tried.len() as f64).log2());
        Ok(Some(Reproduction {
            how: format!("on {}", runtime.about().name),
            agreed: all,
            is_beyond_chance,
            finding,
            help,
        }))
    };
    let minimized_between = |lineup: &Lineup, other: &Arc<dyn Runtime>| {
        let own = lineup.runtime(&dissenter.about().name).unwrap_or(dissenter);
        let pair = lineup.with_runtimes(vec![own.clone(), other.clone()]);
        minimized(
            inquiry,
            &Oracle::new(&pair, Kind::Mismatch),
            Experiment::plain(inquiry.case.clone()),
        )
    };

    tried.extend(
        compared
            .sides
            .iter()
            .map(|(runtime, reading)| attempt(runtime, log.agreement(reading.agreed))),
    );
    let agreeing = compared.sides.iter().filter(|(_, reading)| reading.agreed == all);
    // Two engines that run one script can be compared call by call.
    if let Some((runtime, _)) =
        agreeing.min_by_key(|(own, _)| !own.about().shares_build(dissenter.about()))
    {
        return found(runtime, tried, minimized_between(inquiry.lineup, runtime)?, None);
    }

    let installed = if inquiry.tries_installed { others::installed(inquiry)? } else { None };
    let released =
        if inquiry.tries_releases { others::released(inquiry, tried)? } else { Vec::new() };
    for Others { lineup, case, is_released } in installed.into_iter().chain(released) {
        let oracle = Oracle::new(&lineup, Kind::Mismatch);
        for runtime in
            lineup.runtimes.iter().filter(|own| inquiry.lineup.runtime(&own.about().name).is_none())
        {
            let Some(reading) =
                tolerate(Reading::take(&oracle, Side::plain(runtime.as_ref()), &case, log, all))?
            else {
                continue;
            };
            tried.push(attempt(
                runtime,
                match reading.stop {
                    Some(Stop::Lacks(hook)) => format!("the game has no `{hook}`"),
                    _ => log.agreement(reading.agreed),
                },
            ));
            if reading.agreed < all {
                continue;
            } else if !is_released {
                return found(runtime, tried, minimized_between(&lineup, runtime)?, None);
            } else if lineup.game.version != inquiry.lineup.game.version {
                let help = format!("the player has version {} of the rules", lineup.game.version);
                return found(runtime, tried, None, Some(help));
            }
            let pair = inquiry.lineup.with_runtimes(vec![dissenter.clone(), runtime.clone()]);
            let oracle = Oracle::against_release(&pair, std::slice::from_ref(&pair));
            return found(
                runtime,
                tried,
                minimized(inquiry, &oracle, Experiment::plain(case))?,
                None,
            );
        }
    }
    Ok(None)
}

fn by_condition(
    inquiry: &Inquiry<'_>,
    compared: &Compared<'_>,
    tried: &mut Vec<Attempt>,
) -> Result<Option<Reproduction>> {
    let (log, oracle) =
        (compared.log, Oracle::new(inquiry.lineup, Kind::Mismatch).without_invariant());
    let mut time_left = inquiry.time;
    let mut best: Option<(Lead, &Reading)> = None;
    for (runtime, usual) in subjects(inquiry, compared) {
        let search = Search { inquiry, oracle: &oracle, log, runtime: runtime.as_ref(), usual };
        let lead = search
            .run(&mut time_left, tried)?
            .filter(|lead| best.as_ref().is_none_or(|(known, _)| known.agreed < lead.agreed));
        best = lead.map(|lead| (lead, usual)).or(best);
        if best.as_ref().is_some_and(|(lead, _)| lead.agreed == log.checkpoints.len()) {
            break;
        }
    }
    let Some((Lead { mut variation, agreed, luck }, usual)) = best else { return Ok(None) };
    let is_beyond_chance = is_convincing(usual, log, agreed, luck);
    if !is_beyond_chance && agreed < log.checkpoints.len() {
        return Ok(None);
    }
    if let Some(open) = variation.choices.other.take_if(|other| other.is_open()) {
        variation.choices.other =
            Some(inquiry.lineup.settled(open, Start::Fresh, oracle.limits)?);
    }
    let how =
        format!("on {} {}", variation.runtime, variation.condition.describe(&variation.choices));

    let case: Case = inquiry.case.cut(log.checkpoints[agreed - 1].tick);
    let finding = minimized(inquiry, &oracle, Experiment { case, variation: Some(variation) })?;
    Ok(Some(Reproduction { how, agreed, is_beyond_chance, finding, help: None }))
}

/// The runtimes to try conditions on: of those that agree furthest, the quickest of each that plays in its own
/// way. Scripts come first, since they need no other builds.
fn subjects<'c>(
    inquiry: &Inquiry<'_>,
    compared: &'c Compared<'_>,
) -> Vec<(&'c Arc<dyn Runtime>, &'c Reading)> {
    let furthest = compared.nearest_dissenter().1.agreed;
    let mut subjects: Vec<_> = compared
        .sides
        .iter()
        .filter(|(_, own)| own.agreed == furthest)
        .map(|(runtime, own)| (*runtime, own))
        .collect();
    subjects.sort_by_key(|(runtime, _)| {
        let (about, cost) = (runtime.about(), inquiry.lineup.cost(runtime.about()));
        let seconds = cost.fresh_start + cost.of(compared.log.checkpoints[furthest].tick);
        (about.bundle().is_none(), !matches!(about.code, Code::Native), (seconds * 1e9) as u64)
    });
    let mut distinct: Vec<(&Arc<dyn Runtime>, &Reading)> = Vec::new();
    for (runtime, own) in subjects {
        if !distinct.iter().any(|(known, theirs)| {
            known.about().shares_build(runtime.about()) && theirs.values == own.values
        }) {
            distinct.push((runtime, own));
        }
    }
    distinct
}

fn is_convincing(usual: &Reading, log: &Log, agreed: usize, luck: f64) -> bool {
    usual.surprise(log, agreed) - luck >= CONVINCING_BITS
}

/// `None` where the states do not show what the log's checksums do.
fn minimized(
    inquiry: &Inquiry<'_>,
    oracle: &Oracle<'_>,
    experiment: Experiment,
) -> Result<Option<Finding>> {
    let (mut triage, oracle) =
        (Triage::new(inquiry.project, &|_| {}), oracle.clone().without_invariant());
    triage.examine(&oracle, &experiment, 1)?;
    if interrupt::within(Some(MINIMIZING_TIME), || triage.refine(&oracle, f64::INFINITY))?.is_none()
    {
        triage.conclude()?;
    }
    Ok(triage.findings().into_iter().next())
}
