//! From the first sight of a symptom to the smallest experiment that shows its fault.

use std::time::Duration;

use crate::error::Result;
use crate::event::Kind;
use crate::oracle::{Evidence, Experiment, Oracle, Symptom, Variation, conditions};
use crate::project::Limits;
use crate::runtime::{Hook, How};
use crate::shrink::{Tested, shrink};

/// An experiment, and what it shows.
#[derive(Clone)]
pub struct Sighting {
    pub experiment: Experiment,
    pub symptom: Symptom,
}

/// Limits under which a known hang or memory bomb is cheap to meet again.
pub fn lean(limits: Limits, how: How) -> Limits {
    let usual = Limits::default();
    match how {
        How::Hang => Limits {
            work: limits.work.min(usual.work / 400),
            time: limits.time.min(Duration::from_millis(40)),
            ..limits
        },
        How::Memory => {
            Limits { memory_bytes: limits.memory_bytes.min(usual.memory_bytes / 32), ..limits }
        }
        How::Crash | How::Stack => limits,
    }
}

impl Sighting {
    /// The oracle that shows this symptom first, under limits that make it cheap.
    pub fn cheap_oracle<'a>(&self, oracle: &Oracle<'a>) -> Oracle<'a> {
        let limits = self
            .symptom
            .failure()
            .map_or(oracle.limits, |failure| lean(oracle.limits, failure.how));
        oracle.focused_on(&self.symptom).within(limits)
    }

    /// The same experiment under the condition that best names its fault.
    pub fn cross_checked(self, oracle: &Oracle<'_>) -> Result<Self> {
        let Evidence::States { differences, .. } = &self.symptom.evidence else { return Ok(self) };
        if self.symptom.allowed_by.is_some() {
            return Ok(self);
        }
        let (kind, runtimes) = match &self.experiment.variation {
            Some(variation) => (variation.condition.kind(), vec![variation.runtime.clone()]),
            None => (Kind::Mismatch, self.symptom.witnesses()),
        };
        let is_alike = |symptom: &Symptom| {
            symptom
                .first_difference()
                .is_some_and(|first| differences.iter().any(|own| own.pattern == first.pattern))
        };
        for &condition in
            conditions::ALL.iter().filter(|condition| condition.outranks().contains(&kind))
        {
            let by_chance = condition.shows_by_chance();
            let case = if by_chance {
                self.cut(oracle).experiment.case
            } else {
                self.experiment.case.clone()
            };
            for runtime in runtimes.iter().filter_map(|name| oracle.lineup.runtime(name)) {
                let Some(choices) = condition.cross_check(&case, runtime.about()) else { continue };
                let variation =
                    Variation { condition, runtime: runtime.about().name.clone(), choices };
                let experiment = Experiment { case: case.clone(), variation: Some(variation) };
                let shown =
                    oracle.masking(condition.kind()).repeating(8).judge(&experiment, None)?.symptom;
                if let Some(symptom) = shown.filter(|symptom| by_chance || is_alike(symptom)) {
                    return Ok(Self { experiment, symptom });
                }
            }
        }
        Ok(self)
    }

    fn needs_ticks(&self, oracle: &Oracle<'_>) -> u32 {
        needs_ticks(oracle, &self.experiment, &self.symptom)
    }

    /// The same, ending where the symptom shows.
    pub fn cut(&self, oracle: &Oracle<'_>) -> Self {
        let case = self.experiment.case.cut(self.needs_ticks(oracle));
        Self {
            experiment: Experiment { case, ..self.experiment.clone() },
            symptom: self.symptom.clone(),
        }
    }

    /// The smallest experiment found that fails alike under the game's own limits, and whether lean
    /// limits were seen to tell the same.
    pub fn minimized(&self, oracle: &Oracle<'_>, budget_ticks: u64) -> Result<(Self, bool)> {
        let signature = self.symptom.signature();
        let only = Some(self.symptom.witnesses());
        let cheap = self.cheap_oracle(oracle).among(only.clone()).repeating(6);
        let start = self.cut(oracle);
        let experiment = shrink(
            &oracle.lineup.game.schema,
            start.experiment.clone(),
            budget_ticks,
            &mut |candidate| {
                let comparison = cheap.judge(candidate, None)?;
                let symptom = comparison.symptom.filter(|symptom| {
                    symptom.signature() == signature
                        && symptom.allowed_by == self.symptom.allowed_by
                });
                let needs_ticks =
                    symptom.as_ref().map(|symptom| needs_ticks(oracle, candidate, symptom));
                // Reaching a limit, even a lean one, costs as much as a long run.
                let limit_cost =
                    if symptom.is_some() && cheap.limits != oracle.limits { 1000 } else { 0 };
                Ok(Tested {
                    needs_ticks,
                    ticks_played: limit_cost
                        + comparison.runs.iter().map(|run| run.tick).max().unwrap_or_default(),
                })
            },
        )?;
        // All runtimes are asked, to see who sides with whom, unless another fault then comes first.
        let askings = if self.symptom.failure().is_some() { vec![only] } else { vec![None, only] };
        for only in askings {
            let asked = oracle.focused_on(&self.symptom).thorough().among(only);
            if let Some(symptom) = asked
                .judge(&experiment, None)?
                .symptom
                .filter(|symptom| symptom.signature() == signature)
            {
                return Ok((Self { experiment, symptom }, true));
            }
        }
        Ok((start, false))
    }
}

fn needs_ticks(oracle: &Oracle<'_>, experiment: &Experiment, symptom: &Symptom) -> u32 {
    let ticks = match symptom.failure() {
        // A condition saves only where play follows.
        Some(failure) => failure.tick + u32::from(matches!(failure.hook, Hook::Save | Hook::Load)),
        None if oracle.lineup.game.every_tick
            || matches!(symptom.evidence, Evidence::Rule { .. }) =>
        {
            symptom.tick
        }
        None => experiment.case.ticks,
    };
    ticks.min(experiment.case.ticks)
}
