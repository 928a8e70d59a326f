//! Finds the small changes to a script's rules that would make it agree with another side.
//!
//! It does not say that the script is the one that is wrong, and it cannot see a missing line.

use super::cure::{Cure, Effect, Patient};
use super::forks::{Fork, Taking};
use crate::error::Result;
use crate::state::State;

/// The search ends at this many cures of each sort.
const ENOUGH_LASTING: usize = 2;
const ENOUGH_PASSING: usize = 4;
/// A test that ran many times in the tick is turned round only at its first and last few.
const TRIED_AT_EACH_END: u64 = 4;

pub fn cures(patient: &Patient<'_>) -> Result<Vec<Cure>> {
    let mut cures = in_every_tick(patient)?;
    cures.extend(in_this_tick(patient)?);
    Ok(cures)
}

fn in_every_tick(patient: &Patient<'_>) -> Result<Vec<Cure>> {
    patient.lab.begin();
    let mut cures: Vec<Cure> = Vec::new();
    let of_ways = |ways: &'static [&str]| {
        patient.forks.iter().filter(move |fork| ways.contains(&fork.way.as_str()))
    };
    for fork in
        of_ways(&["boundary", "absolute"]).chain(of_ways(&["constant", "dropped", "opposite"]))
    {
        if patient.lab.is_spent()
            || cures.iter().filter(|cure| cure.is_complete).count() == ENOUGH_LASTING
        {
            break;
        }
        let taking = Taking::one(fork);
        let taking = match fork.way.as_str() {
            "constant" => solve(patient, fork, taking)?,
            _ => (patient.effect(&taking)? == Effect::Mends).then_some(taking),
        };
        if let Some(taking) = taking {
            cures.extend(patient.lasting_cure(std::slice::from_ref(fork), &taking)?);
        }
    }
    Ok(cures)
}

fn in_this_tick(patient: &Patient<'_>) -> Result<Vec<Cure>> {
    patient.lab.begin();
    let is_tried = |fork: &&Fork| {
        fork.count > 0 && matches!(fork.way.as_str(), "flipped" | "negated" | "shifted")
    };
    let mut forks: Vec<&Fork> = patient.forks.iter().filter(is_tried).collect();
    forks.sort_by_key(|fork| (fork.way == "negated", fork.count));
    let mut cures = Vec::new();
    for fork in forks {
        if patient.lab.is_spent() || cures.len() == ENOUGH_PASSING {
            break;
        }
        let taking = Taking { from: patient.lab.focus, ..Taking::one(fork) };
        let taking = match fork.way.as_str() {
            "shifted" => solve(patient, fork, taking)?,
            _ => turn_round(patient, fork, taking)?,
        };
        cures.extend(taking.map(|taking| patient.passing_cure(fork, &taking)).transpose()?);
    }
    Ok(cures)
}

fn turn_round(patient: &Patient<'_>, test: &Fork, taking: Taking) -> Result<Option<Taking>> {
    let is_near_end = |skip: &u64| *skip.min(&(test.count - 1 - skip)) < TRIED_AT_EACH_END;
    for skip in (0..test.count).rev().filter(is_near_end) {
        let once = Taking { skip, limit: Some(1), ..taking.clone() };
        if patient.effect(&once)? == Effect::Mends {
            return Ok(Some(once));
        }
    }
    Ok(None)
}

/// Looks for an amount to add to a number: 1, -1, what changes its sign, or what would close the
/// gap if the field were in proportion to it.
fn solve(patient: &Patient<'_>, number: &Fork, taking: Taking) -> Result<Option<Taking>> {
    let raised = patient.look(&taking)?.state;
    if patient.judge(raised.as_ref()) == Effect::Mends {
        return Ok(Some(taking));
    }
    let field = |state: &State| state.at(patient.lab.path?).number();
    let proportional = || {
        let usual = field(&patient.usual)?;
        let amount = (field(patient.goal.state)? - usual) / (field(raised.as_ref()?)? - usual);
        format!("{amount:.8e}").parse::<f64>().ok().filter(|amount| amount.abs() > 1e-6)
    };
    let mut amounts = Vec::from_iter(proportional().filter(|amount| amount.is_finite()));
    if number.way == "constant" {
        amounts.push(-1.0);
        // Only a number that is read at all can matter by its sign.
        let is_read = raised.as_ref() != Some(&patient.usual);
        amounts.extend(number.usual.parse::<f64>().ok().filter(|_| is_read).map(|own| -2.0 * own));
    }
    amounts.dedup();
    for amount in amounts.into_iter().filter(|&amount| amount != 0.0 && amount != 1.0) {
        let taking = Taking { amount, ..taking.clone() };
        if patient.effect(&taking)? == Effect::Mends {
            return Ok(Some(taking));
        }
    }
    Ok(None)
}
