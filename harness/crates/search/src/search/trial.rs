//! One case put to every runtime, and then to its share of the conditions.

use fastrand::Rng;

use super::plan::Plan;
use crate::case::Case;
use crate::error::Result;
use crate::oracle::{Experiment, Oracle, Symptom, Variation};
use crate::runtime::Hook;

pub struct Trial {
    pub case: Case,
    /// Conditions whose choices are given, as a repro's are.
    pub variations: Vec<Variation>,
    /// Positions in the plan, whose choices are drawn from `seed`.
    pub pairings: Vec<usize>,
    pub seed: u64,
}

#[derive(Default)]
pub struct Verdicts {
    /// The plain comparison's come first.
    pub symptoms: Vec<(Experiment, Symptom)>,
    /// How many ticks the runtimes were compared for.
    pub ticks: u32,
    pub inconclusive: bool,
    pub has_nan: bool,
    /// The digests of the first state, and of the first that differs from it or else the last.
    pub states: Vec<u64>,
    /// The pairings that ran, each with the hook for want of which it could not.
    pub pairings: Vec<(usize, Option<Hook>)>,
}

impl Trial {
    pub fn run(&self, oracle: &Oracle<'_>, plan: &Plan) -> Result<Verdicts> {
        let lineup = oracle.lineup;
        let plain = Experiment::plain(self.case.clone());
        let (comparison, symptoms) = oracle.judge_fully(&plain, None)?;
        let digests = comparison
            .runs
            .iter()
            .map(|run| &run.digests[..])
            .find(|digests| !digests.is_empty())
            .unwrap_or_default();
        let mut verdicts = Verdicts {
            ticks: symptoms.iter().map(|symptom| symptom.tick).fold(comparison.ticks, u32::max),
            inconclusive: comparison.inconclusive,
            has_nan: comparison.runs.iter().any(|run| run.has_nan),
            states: digests
                .first()
                .into_iter()
                .chain(
                    digests.iter().skip(1).find(|digest| **digest != digests[0]).or(digests.get(1)),
                )
                .copied()
                .collect(),
            ..Verdicts::default()
        };
        let is_clean = symptoms.is_empty() && !comparison.inconclusive;
        // A condition is tried only as far as nothing else is wrong, so that a fault has one kind.
        let has_sound_part = is_clean
            || comparison.ticks > 0
            || symptoms
                .iter()
                .all(|symptom| symptom.allowed_by.is_some() && symptom.failure().is_none());
        verdicts.symptoms.extend(symptoms.into_iter().map(|symptom| (plain.clone(), symptom)));
        if !has_sound_part {
            return Ok(verdicts);
        }
        let sound = self.case.cut(comparison.ticks);
        let mut rng = Rng::with_seed(self.seed);
        let given = self.variations.iter().map(|variation| {
            (None, Experiment { case: sound.clone(), variation: Some(variation.clone()) })
        });
        let planned = self
            .pairings
            .iter()
            .map(|&at| (Some(at), plan.pairings[at].experiment(lineup, sound.clone(), &mut rng)));
        for (pairing, experiment) in given.chain(planned) {
            let runtime = experiment.variation.as_ref().map(|variation| &variation.runtime);
            let mut runs = oracle.sides(&plain).into_iter().zip(&comparison.runs);
            let baseline = runs
                .find(|(side, _)| is_clean && Some(&side.name()) == runtime)
                .map(|(_, run)| run);
            // A flaky game's repro must not pass by luck.
            let oracle = if pairing.is_none() { &oracle.thorough() } else { oracle };
            let (varied, symptoms) = oracle.judge_fully(&experiment, baseline)?;
            verdicts.inconclusive |= varied.inconclusive;
            verdicts.pairings.extend(pairing.map(|pairing| (pairing, varied.lacks)));
            verdicts
                .symptoms
                .extend(symptoms.into_iter().map(|symptom| (experiment.clone(), symptom)));
        }
        Ok(verdicts)
    }
}
