//! Finds the expressions of a script that another language, or another library, works out differently.

use super::culprits::take_group;
use super::cure::{Cure, Effect, Patient};
use super::forks::{Fork, Taking};
use super::values;
use super::ways::{PORTS, Way};
use crate::error::Result;
use crate::event::Cause;

/// More sites than this of one way are tried together before they are tried alone.
const FEW_SITES: usize = 12;
/// A value may pass several sites of which any would do.
const MOST_ALTERNATIVES: usize = 2;

pub fn cures(patient: &Patient<'_>, wanted: impl Fn(&Way) -> bool) -> Result<Vec<Cure>> {
    let ways: Vec<&Way> = PORTS.iter().filter(|way| wanted(way)).collect();
    let cures = search(patient, &ways)?;
    // What went wrong may have lain unseen since an earlier tick.
    match cures.is_empty().then(|| patient.without_shortcut()).transpose()?.flatten() {
        Some(whole) => search(&whole, &ways),
        None => Ok(cures),
    }
}

fn search(patient: &Patient<'_>, ways: &[&Way]) -> Result<Vec<Cure>> {
    patient.lab.begin();
    let mut cures = Vec::new();
    // Those that change the state, and do not mend all of it.
    let mut partial: Vec<(Fork, Effect)> = Vec::new();
    for way in ways {
        let mut forks = of_way(patient, way.name);
        let mut alternatives = 0;
        for fork in forks.iter().take(if way.name == "narrow" { FEW_SITES } else { usize::MAX }) {
            if patient.lab.is_spent() || alternatives == MOST_ALTERNATIVES {
                break;
            }
            match patient.effect(&Taking::one(fork))? {
                Effect::Mends => {
                    alternatives += 1;
                    cures.extend(cure(patient, std::slice::from_ref(fork))?);
                }
                Effect::Fails | Effect::None => {}
                effect => partial.push((fork.clone(), effect)),
            }
        }
        if alternatives == 0 && forks.len() > 1 && !patient.lab.is_spent() {
            let mends = |some: &[Fork]| Ok(patient.effect(&Taking::only(some))? == Effect::Mends);
            cures.extend(cure(patient, &take_group(&mut forks, mends)?)?);
        }
        if cures.iter().any(|cure| cure.is_complete) {
            return Ok(cures);
        }
    }
    if cures.is_empty() { several_at_once(patient, &partial) } else { Ok(cures) }
}

fn of_way(patient: &Patient<'_>, way: &str) -> Vec<Fork> {
    patient.forks.iter().filter(|fork| fork.way == way).cloned().collect()
}

fn cure(patient: &Patient<'_>, forks: &[Fork]) -> Result<Option<Cure>> {
    if forks.is_empty() { Ok(None) } else { patient.lasting_cure(forks, &Taking::only(forks)) }
}

/// Two faults of different kinds in one tick or, failing that, one that mends the field at issue.
fn several_at_once(patient: &Patient<'_>, partial: &[(Fork, Effect)]) -> Result<Vec<Cure>> {
    let likeliest = &partial[..partial.len().min(FEW_SITES)];
    for (position, (second, _)) in likeliest.iter().enumerate() {
        for (first, _) in &likeliest[..position] {
            let pair = [first.clone(), second.clone()];
            if !patient.lab.is_spent()
                && patient.effect(&Taking::only(&pair))? == Effect::Mends
                && let Some(cure) = cure(patient, &pair)?
            {
                return Ok(vec![cure]);
            }
        }
    }
    let mut menders = partial.iter().filter(|(_, effect)| *effect == Effect::MendsField);
    let first = menders.next().map(|(fork, _)| cure(patient, std::slice::from_ref(fork)));
    Ok(Vec::from_iter(first.transpose()?.flatten()))
}

/// Calls on which the field rests, and which differ between languages in ways that cannot be
/// imitated: approximate maths, where the values are close, and text beyond ASCII.
pub fn suspects(patient: &Patient<'_>) -> Result<Vec<Cause>> {
    let lab = patient.lab;
    lab.begin();
    let is_close = lab.path.is_some_and(|path| {
        values::are_close(&patient.usual.at(path), &patient.goal.state.at(path))
    });
    let ways: &[&str] = if is_close { &["ulp-up", "ulp-down"] } else { &["utf-8"] };
    let mut causes: Vec<Cause> = Vec::new();
    let mut sites = Vec::new();
    for fork in ways.iter().flat_map(|way| of_way(patient, way)) {
        if lab.is_spent() || sites.len() > MOST_ALTERNATIVES || sites.contains(&fork.site) {
            continue;
        }
        let state = patient.look(&Taking::one(&fork))?.state;
        if state.is_some() && !lab.agree(state.as_ref(), Some(&patient.usual)) {
            sites.push(fork.site);
            let mut cause = patient.cause(&fork, &Taking::one(&fork))?;
            if is_close {
                cause.message = format!(
                    "the field rests on the last bit of {}, which is {}",
                    fork.call(),
                    fork.usual
                );
            }
            causes.push(cause);
        }
    }
    Ok(causes)
}
