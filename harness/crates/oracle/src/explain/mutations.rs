//! Finds the mutations of a script's rules that would make it agree with another side.
//!
//! It does not say that the script is the one that is wrong, and it cannot see a missing line.

use super::repair::{Impact, Repair, Subject};

use crate::error::Result;
use crate::runtime::probes::Substitution::{
    self, Absolute, Boundary, Constant, Dropped, Flipped, Negated, Opposite, Shifted,
};
use crate::runtime::probes::{Filter, Intervention};
use crate::state::State;

/// The search ends at this many repairs of each sort.
const ENOUGH_LASTING: usize = 2;
const ENOUGH_OF_ONE_TICK: usize = 4;
/// A test that ran many times in the tick is turned round only at its first and last few.
const TRIED_AT_EACH_END: u64 = 4;

pub fn repairs(subject: &Subject<'_>) -> Result<Vec<Repair>> {
    let mut repairs = in_every_tick(subject)?;
    repairs.extend(in_this_tick(subject)?);
    Ok(repairs)
}

fn in_every_tick(subject: &Subject<'_>) -> Result<Vec<Repair>> {
    subject.prober.begin();
    let mut repairs: Vec<Repair> = Vec::new();
    let made_by = |substitutions: &'static [Substitution]| {
        subject
            .interventions
            .iter()
            .filter(move |intervention| substitutions.contains(&intervention.substitution))
    };
    for intervention in
        made_by(&[Boundary, Absolute]).chain(made_by(&[Constant, Dropped, Opposite]))
    {
        if subject.prober.is_spent()
            || repairs.iter().filter(|repair| repair.is_complete).count() == ENOUGH_LASTING
        {
            break;
        }
        let filter = Filter::one(intervention);
        let filter = match intervention.substitution {
            Constant => solve(subject, intervention, filter)?,
            _ => (subject.impact(&filter)? == Impact::Repairs).then_some(filter),
        };
        if let Some(filter) = filter {
            repairs.extend(subject.lasting_repair(std::slice::from_ref(intervention), &filter)?);
        }
    }
    Ok(repairs)
}

fn in_this_tick(subject: &Subject<'_>) -> Result<Vec<Repair>> {
    subject.prober.begin();
    let is_tried = |intervention: &&Intervention| {
        intervention.count > 0 && matches!(intervention.substitution, Flipped | Negated | Shifted)
    };
    let mut interventions: Vec<&Intervention> =
        subject.interventions.iter().filter(is_tried).collect();
    interventions
        .sort_by_key(|intervention| (intervention.substitution == Negated, intervention.count));
    let mut repairs = Vec::new();
    for intervention in interventions {
        if subject.prober.is_spent() || repairs.len() == ENOUGH_OF_ONE_TICK {
            break;
        }
        let filter = Filter { from: subject.prober.focus, ..Filter::one(intervention) };
        let filter = match intervention.substitution {
            Shifted => solve(subject, intervention, filter)?,
            _ => turn_round(subject, intervention, filter)?,
        };
        repairs.extend(
            filter.map(|filter| subject.one_tick_repair(intervention, &filter)).transpose()?,
        );
    }
    Ok(repairs)
}

fn turn_round(
    subject: &Subject<'_>,
    test: &Intervention,
    filter: Filter,
) -> Result<Option<Filter>> {
    let is_near_end = |skip: &u64| *skip.min(&(test.count - 1 - skip)) < TRIED_AT_EACH_END;
    for skip in (0..test.count).rev().filter(is_near_end) {
        let once = Filter { skip, limit: Some(1), ..filter.clone() };
        if subject.impact(&once)? == Impact::Repairs {
            return Ok(Some(once));
        }
    }
    Ok(None)
}

/// Looks for an amount to add to a number: 1, -1, what changes its sign, or what would close the
/// gap if the field were in proportion to it.
fn solve(subject: &Subject<'_>, number: &Intervention, filter: Filter) -> Result<Option<Filter>> {
    let raised = subject.run(&filter)?.state;
    if subject.judge(raised.as_ref()) == Impact::Repairs {
        return Ok(Some(filter));
    }
    let field = |state: &State| state.at(subject.prober.path?).number();
    let proportional = || {
        let usual = field(&subject.usual)?;
        let amount = (field(subject.goal.state)? - usual) / (field(raised.as_ref()?)? - usual);
        format!("{amount:.8e}").parse::<f64>().ok().filter(|amount| amount.abs() > 1e-6)
    };
    let mut amounts = Vec::from_iter(proportional().filter(|amount| amount.is_finite()));
    if number.substitution == Constant {
        amounts.push(-1.0);
        // Only a number that is read at all can matter by its sign.
        let is_read = raised.as_ref() != Some(&subject.usual);
        amounts.extend(number.usual.parse::<f64>().ok().filter(|_| is_read).map(|own| -2.0 * own));
    }
    amounts.dedup();
    for amount in amounts.into_iter().filter(|&amount| amount != 0.0 && amount != 1.0) {
        let filter = Filter { amount, ..filter.clone() };
        if subject.impact(&filter)? == Impact::Repairs {
            return Ok(Some(filter));
        }
    }
    Ok(None)
}
