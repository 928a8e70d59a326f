//! Says why a minimized experiment fails.

use crate::error::Result;
use crate::event::{Cause, Frame, Growth};
use crate::oracle::{Experiment, Oracle, Symptom};
use crate::runtime::World;

#[derive(Debug, Default)]
pub struct Explanation {
    /// Empty where nothing could be shown. Findings of one kind that share a confirmed cause's
    /// class and place are merged.
    pub causes: Vec<Cause>,
    /// How the values relate, such as "1 ulp apart".
    pub remark: Option<String>,
    pub help: Option<String>,
}

pub fn explain(
    oracle: &Oracle<'_>,
    experiment: &Experiment,
    symptom: &Symptom,
) -> Result<Explanation> {
    Ok(Explanation::default())
}

/// What becomes of a difference in an experiment that goes on after it.
pub fn growth(
    oracle: &Oracle<'_>,
    experiment: &Experiment,
    symptom: &Symptom,
) -> Result<Option<Growth>> {
    Ok(None)
}

/// Pictures of the ticks around a symptom, from each of the named sides.
pub fn frames(
    oracle: &Oracle<'_>,
    experiment: &Experiment,
    symptom: &Symptom,
    sides: &[String],
) -> Result<Vec<Frame>> {
    Ok(Vec::new())
}

/// The world in which JavaScript's approximate maths is replaced by the portable module.
pub fn portable_math_world() -> World {
    World::default()
}
