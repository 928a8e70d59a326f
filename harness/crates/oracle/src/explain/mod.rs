//! Says why a minimized experiment fails.
//!
//! Most causes are shown by *substitution*: the case is played again with one thing changed, and
//! the difference comes or goes. Where nothing can be shown, nothing is said.

mod bisect;
mod builds;
mod calls;
mod compiled;
mod edits;
mod frames;
mod growth;
mod hidden;
mod mutations;
mod ports;
mod prober;
mod recording;
mod repair;
mod screenshots;
mod values;
mod wording;
mod writes;

use std::collections::HashSet;

pub use builds::is_of_builds;
pub use frames::frames;
pub use growth::growth;
pub use screenshots::screenshots;

use prober::Prober;
pub use prober::tolerate;
use samerun_sdk::sources::PORTABLE_MATH;

use crate::error::Result;
use crate::event::{Cause, Kind};
use crate::oracle::conditions::Exposes;
use crate::oracle::{Evidence, Experiment, Oracle, Side, Symptom};
use crate::runtime::{Hook, World};
use crate::state::State;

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
struct SideState<'a> {
    side: Side<'a>,
    state: &'a State,
}

/// What every explainer is given.
struct Facts<'a> {
    oracle: &'a Oracle<'a>,
    experiment: &'a Experiment,
    symptom: &'a Symptom,
    prober: Prober<'a>,
    /// The side under a condition, if there is one.
    varied: Option<Side<'a>>,
    /// Every ordered pair that differs in the first field, the best engine to trace first.
    pairs: Vec<[SideState<'a>; 2]>,
}

/// Adds what it can show to what the explainers before it have shown.
type Explainer = fn(&Facts<'_>, &mut Explanation) -> Result<()>;

/// Each does nothing for a symptom that is not its own.
const EXPLAINERS: &[Explainer] = &[
    beneath_invariant,
    calls::under_condition,
    calls::of_wasi,
    hidden::explain,
    recording::explain,
    calls::between_engines,
    calls::between_doms,
    ports::explain,
    compiled::explain,
    builds::explain,
    writes::of_broken_rule,
    writes::of_difference,
    edits::explain,
];

pub fn explain(
    oracle: &Oracle<'_>,
    experiment: &Experiment,
    symptom: &Symptom,
) -> Result<Explanation> {
    let facts = Facts {
        oracle,
        experiment,
        symptom,
        prober: Prober::new(oracle, &experiment.case, symptom),
        varied: oracle.sides(experiment).into_iter().find(|side| side.variation.is_some()),
        pairs: differing_pairs(oracle, experiment, symptom),
    };
    let mut found = Explanation::default();
    for explainer in EXPLAINERS {
        explainer(&facts, &mut found)?;
    }
    let mut seen = HashSet::new();
    found
        .causes
        .retain(|cause| seen.insert((cause.file.clone(), cause.line, cause.message.clone())));
    // A condition has help of its own.
    if facts.varied.is_none() && found.help.is_none() {
        found.help =
            found.causes.iter().find_map(|cause| wording::help(&cause.class)).map(Into::into);
    }
    Ok(found)
}

/// The world in which JavaScript's approximate maths is replaced by the portable module.
pub fn portable_math_world() -> World {
    World::default()
        .reaching_powers()
        .probing(|probes| probes.portable = Some(PORTABLE_MATH.into()))
}

fn named_side<'a>(oracle: &Oracle<'a>, experiment: &'a Experiment, name: &str) -> Option<Side<'a>> {
    let everyone = oracle.clone().among(None);
    everyone.sides(experiment).into_iter().find(|side| side.name() == name)
}

impl<'a> Facts<'a> {
    /// The side under a condition, and what that condition exposes.
    fn exposed(&self) -> Option<(Side<'a>, Exposes)> {
        self.varied.zip(self.varied?.variation?.condition.exposes())
    }

    /// The pairs, where they are of runtimes that disagree under no condition.
    fn disagreeing(&self) -> &[[SideState<'a>; 2]] {
        if self.varied.is_none() { &self.pairs } else { &[] }
    }
}

fn differing_pairs<'a>(
    oracle: &Oracle<'a>,
    experiment: &'a Experiment,
    symptom: &'a Symptom,
) -> Vec<[SideState<'a>; 2]> {
    let (Evidence::States { sides, states, .. }, Some(path)) = (&symptom.evidence, symptom.path())
    else {
        return Vec::new();
    };
    let ends: Vec<SideState<'a>> = sides
        .iter()
        .zip(states)
        .filter_map(|(name, state)| {
            Some(SideState { side: named_side(oracle, experiment, name)?, state })
        })
        .collect();
    let pairs = ends.iter().flat_map(|&own| ends.iter().map(move |&other| [own, other]));
    let mut pairs: Vec<_> = pairs.filter(|[a, b]| a.state.at(path) != b.state.at(path)).collect();
    pairs.sort_by_key(|pair| pair.map(|end| prober::rank(oracle, end.side, experiment.case.ticks)));
    if symptom.kind == Kind::Drift {
        // A frozen build's lines are no longer those of the files.
        pairs.retain(|[own, _]| own.side.name() == sides[0]);
    }
    pairs
}

/// A rule that only some runtimes break is broken by whatever makes them differ.
fn beneath_invariant(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let is_invariant =
        facts.symptom.failure().is_some_and(|failure| failure.hook == Hook::Invariant);
    if is_invariant && facts.varied.is_none() {
        let unchecked = facts.oracle.clone().without_invariant();
        let beneath = unchecked.judge(facts.experiment, None)?.symptom;
        if let Some(beneath) = beneath.filter(|beneath| beneath.first_difference().is_some()) {
            *found = explain(&unchecked, facts.experiment, &beneath)?;
        }
    }
    Ok(())
}
