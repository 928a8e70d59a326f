//! Says why a minimized experiment fails.
//!
//! Most causes are shown by *substitution*: the case is played again with one thing changed, and
//! the difference comes or goes. Where nothing can be shown, nothing is said.

mod builds;
mod calls;
mod culprits;
mod cure;
mod forks;
mod frames;
mod growth;
mod hidden;
mod lab;
mod ports;
mod slips;
mod values;
mod ways;
mod writes;

use std::collections::HashSet;

pub use builds::is_of_builds;
pub use frames::frames;
pub use growth::growth;

use cure::Patient;
use lab::Lab;

use crate::error::Result;
use crate::event::{Cause, Class, Kind};
use crate::oracle::{Evidence, Experiment, Oracle, Side, Symptom};
use crate::runtime::{Code, Hook, World};
use crate::state::{Difference, State};

const PORTABLE_MATH: &str = include_str!("../../../../sdk/portable-math.js");

#[derive(Debug, Default)]
pub struct Explanation {
    /// Empty where nothing could be shown. Findings of one kind that share a confirmed cause's
    /// class and place are merged.
    pub causes: Vec<Cause>,
    /// How the values relate, such as "1 ulp apart".
    pub remark: Option<String>,
    pub help: Option<String>,
}

/// A side, and the state in which it ended.
#[derive(Clone, Copy)]
struct Witness<'a> {
    side: Side<'a>,
    state: &'a State,
}

pub fn explain(
    oracle: &Oracle<'_>,
    experiment: &Experiment,
    symptom: &Symptom,
) -> Result<Explanation> {
    let lab = Lab::new(oracle, &experiment.case, symptom);
    let side = |name: &String| named_side(oracle, experiment, name);
    let varied = oracle.sides(experiment).into_iter().find(|side| side.variation.is_some());
    let mut causes = varied.map_or(Ok(Vec::new()), |varied| of_condition(&lab, varied))?;
    let mut remark = None;
    match &symptom.evidence {
        Evidence::States { sides, states, differences } if !differences.is_empty() => {
            let witnesses: Vec<Witness<'_>> = sides
                .iter()
                .zip(states)
                .filter_map(|(name, state)| Some(Witness { side: side(name)?, state }))
                .collect();
            let mut pairs = disagreeing(&witnesses, &differences[0]);
            if symptom.kind == Kind::Drift {
                // A frozen build's lines are no longer those of the files.
                pairs.retain(|[own, _]| own.side.name() == sides[0]);
            }
            if varied.is_none() {
                causes = of_disagreement(&lab, &pairs)?;
            }
            remark = relate(&lab, &pairs, &differences[0], &mut causes)?;
        }
        Evidence::Rule { side: name, .. } => {
            if let Some(side) = side(name) {
                causes.extend(writes::last(&lab, lab.script_side(side), None)?);
            }
        }
        // A rule that only some runtimes break is broken by whatever makes them differ.
        Evidence::Failure { failure, .. }
            if failure.hook == Hook::Invariant && varied.is_none() =>
        {
            let unchecked = oracle.clone().without_invariant();
            let beneath = unchecked.judge(experiment, None)?.symptom;
            if let Some(beneath) = beneath.filter(|beneath| beneath.first_difference().is_some()) {
                return explain(&unchecked, experiment, &beneath);
            }
        }
        _ => {}
    }
    let mut seen = HashSet::new();
    causes.retain(|cause| seen.insert((cause.file.clone(), cause.line, cause.message.clone())));
    let help = causes.iter().find_map(|cause| ways::help(&cause.class)).map(Into::into);
    Ok(Explanation { causes, remark, help: help.filter(|_| varied.is_none()) })
}

/// The world in which JavaScript's approximate maths is replaced by the portable module.
pub fn portable_math_world() -> World {
    World::default().reaching_powers().probing("portable", PORTABLE_MATH)
}

fn named_side<'a>(oracle: &Oracle<'a>, experiment: &'a Experiment, name: &str) -> Option<Side<'a>> {
    let everyone = oracle.clone().among(None);
    everyone.sides(experiment).into_iter().find(|side| side.name() == name)
}

fn of_condition(lab: &Lab<'_>, varied: Side<'_>) -> Result<Vec<Cause>> {
    let Some(variation) = varied.variation else { return Ok(Vec::new()) };
    match (variation.condition.kind(), &varied.runtime.about().code) {
        (Kind::Ambient | Kind::Fragile, Code::JavaScript(_)) => calls::of_condition(lab, varied),
        (Kind::Leak | Kind::Restore | Kind::Render, Code::JavaScript(_)) => {
            hidden::causes(lab, varied, variation)
        }
        (Kind::Ambient, _) => calls::of_system(lab, varied, variation),
        _ => Ok(Vec::new()),
    }
}

/// Every ordered pair that differs in the first field. Those led by the best engine to trace come first.
fn disagreeing<'a>(witnesses: &[Witness<'a>], first: &Difference) -> Vec<[Witness<'a>; 2]> {
    let pairs = witnesses.iter().flat_map(|&own| witnesses.iter().map(move |&other| [own, other]));
    let mut pairs: Vec<_> =
        pairs.filter(|[a, b]| a.state.at(&first.path) != b.state.at(&first.path)).collect();
    pairs.sort_by_key(|pair| pair.map(|witness| lab::rank(witness.side.runtime.about())));
    pairs
}

fn of_disagreement(lab: &Lab<'_>, pairs: &[[Witness<'_>; 2]]) -> Result<Vec<Cause>> {
    let is_one_source = lab.oracle.disagreement == Kind::Mismatch;
    let mut causes = if is_one_source { builds::causes(lab, pairs) } else { Vec::new() };
    let is_one_script = |[a, b]: &&[Witness<'_>; 2]| lab::share_script(a.side, b.side);
    if let Some(&[own, other]) = pairs.iter().find(is_one_script) {
        causes.splice(..0, calls::of_engines(lab, own, other)?);
        return Ok(causes);
    }
    let mut patients: Vec<Patient<'_>> = Vec::new();
    for &[own, other] in pairs {
        if patients.iter().all(|known| !lab::share_script(known.side, own.side)) {
            patients.extend(Patient::admit(lab, own.side, other)?);
        }
    }
    // Where one source's two builds differ, no line of a port is to blame for more than sharing a fault.
    let builds_differ = pairs.iter().any(builds::is_native_and_wasm);
    let mut cures = Vec::new();
    for patient in &patients {
        cures.extend(ports::cures(patient, |way| {
            !builds_differ || way.class == Class::MathLibrary
        })?);
    }
    let mut suspects = Vec::new();
    if !builds_differ && cures.iter().all(|cure| !cure.is_complete) {
        for patient in &patients {
            suspects.extend(calls::of_port(lab, patient.side, &patient.usual)?);
            if cures.is_empty() {
                suspects.extend(ports::suspects(patient)?);
            }
        }
        // Text beyond ASCII is too weak a sign to end the search.
        if suspects.iter().all(|suspect| suspect.class == Class::Text) {
            for patient in &patients {
                cures.extend(slips::cures(patient)?);
            }
        }
    }
    Ok([suspects, cure::best(cures), causes].concat())
}

/// Classifies the two values, and adds the last write where no better line is known.
fn relate(
    lab: &Lab<'_>,
    pairs: &[[Witness<'_>; 2]],
    first: &Difference,
    causes: &mut Vec<Cause>,
) -> Result<Option<String>> {
    let Some(&[own, other]) = pairs.first() else { return Ok(None) };
    let mut relation = values::relate(own, other, &first.path);
    if causes.iter().any(|cause| cause.class != Class::Rule) {
        return Ok(relation.map(|relation| relation.words));
    }
    if relation.as_ref().is_none_or(|relation| relation.class.is_none()) {
        relation = writes::draws_ahead(lab, own, other)?.or(relation);
    }
    let mut writers: Vec<Witness<'_>> = Vec::new();
    if !pairs.iter().any(builds::is_native_and_wasm) {
        for &[own, _] in pairs {
            if writers.iter().all(|known| !lab::share_script(known.side, own.side)) {
                writers.push(own);
            }
        }
    }
    let mut written = Vec::new();
    for writer in writers {
        written.extend(writes::last(lab, writer.side, Some(writer.state))?);
    }
    if let Some(values::Relation { class: Some(class), words }) = &relation {
        if written.is_empty() {
            written.push(Cause { message: format!("the values are {words}"), ..Cause::default() });
        }
        written.iter_mut().for_each(|cause| cause.class = class.clone());
    }
    causes.splice(..0, written);
    Ok(relation.map(|relation| relation.words))
}
