//! One sight of a symptom, and the experiments that show it better.

use std::time::Duration;

use crate::error::Result;
use crate::event::Kind;
use crate::oracle::{Evidence, Experiment, Fit, Oracle, Signature, Symptom, Variation, conditions};
use crate::project::Limits;
use crate::runtime::{Hook, How};
use crate::state::{Path, Step};

/// A runtime that takes longer than this for a repro is not asked whom it sides with.
const MOST_SECONDS_TO_ASK: f64 = 2.0;

/// An experiment, and what it shows.
#[derive(Clone)]
pub struct Sighting {
    pub experiment: Experiment,
    pub symptom: Symptom,
    /// `Some` if it shows only to a comparison that goes on past an earlier symptom.
    pub past: Option<Past>,
}

/// What a comparison leaves out to go on past a symptom: the game's own rules, and these fields.
#[derive(Clone)]
pub struct Past {
    pub earlier: Signature,
    pub fields: Vec<Path>,
}

impl Past {
    pub fn oracle<'a>(&self, oracle: &Oracle<'a>) -> Oracle<'a> {
        oracle.clone().without_invariant().ignoring(&self.fields)
    }
}

/// The patterns of the fields that differ, as far as a comparison can leave them out.
pub fn touched_fields(symptom: &Symptom) -> Vec<Path> {
    let Evidence::States { differences, .. } = &symptom.evidence else { return Vec::new() };
    let patterns = differences.iter().map(|difference| &difference.pattern);
    let is_part =
        |path: &&Path| **path != Path::over() && path.0.iter().any(|step| *step != Step::Any);
    patterns.filter(is_part).cloned().collect()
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
        How::Crash | How::Stack | How::Illegal => limits,
    }
}

impl Sighting {
    pub fn new(experiment: Experiment, symptom: Symptom) -> Self {
        Self { experiment, symptom, past: None }
    }

    /// The oracle that shows this symptom first, under limits that make it cheap.
    pub fn cheap_oracle<'a>(&self, oracle: &Oracle<'a>) -> Oracle<'a> {
        let limits = self
            .symptom
            .failure()
            .map_or(oracle.limits, |failure| lean(oracle.limits, failure.how));
        oracle.focused_on(&self.symptom).within(limits)
    }

    /// The runtimes that show it, and all others that can play it soon enough.
    pub fn worth_asking(&self, oracle: &Oracle<'_>) -> Vec<String> {
        let (lineup, ticks) = (oracle.lineup, needs_ticks(oracle, &self.experiment, &self.symptom));
        let witnesses = self.symptom.witnesses(lineup);
        let runtimes = lineup.runtimes.iter().map(|runtime| runtime.about());
        let asked = runtimes.filter(|about| {
            witnesses.contains(&about.name) || lineup.cost(about).of(ticks) <= MOST_SECONDS_TO_ASK
        });
        asked.map(|about| about.name.clone()).collect()
    }

    /// What another experiment shows, if it is this symptom again.
    pub fn shown_by(&self, oracle: &Oracle<'_>, experiment: Experiment) -> Result<Option<Self>> {
        let symptom =
            oracle.judge(&experiment, None)?.symptom.filter(|symptom| self.is_like(symptom));
        Ok(symptom.map(|symptom| Self { experiment, symptom, past: self.past.clone() }))
    }

    pub fn is_like(&self, symptom: &Symptom) -> bool {
        symptom.signature() == self.symptom.signature()
            && symptom.allowed_by == self.symptom.allowed_by
    }

    /// A symptom of one runtime, on the fastest engine that shows it too.
    pub fn on_fastest_engine(self, oracle: &Oracle<'_>) -> Result<Self> {
        let (lineup, mut experiment) = (oracle.lineup, self.experiment.clone());
        let name = match (&experiment.variation, &self.symptom.evidence) {
            (Some(variation), _) => &variation.runtime,
            // Only an engine that counts work finds a limit cheaply.
            (None, Evidence::Failure { side, failure }) if failure.how == How::Crash => side,
            _ => return Ok(self),
        };
        let fastest = lineup
            .runtime(name)
            .and_then(|own| lineup.fastest_like(own.about(), experiment.case.ticks));
        let Some(fastest) =
            fastest.map(|fastest| fastest.about().name.clone()).filter(|fastest| fastest != name)
        else {
            return Ok(self);
        };
        experiment
            .variation
            .iter_mut()
            .for_each(|variation| variation.runtime.clone_from(&fastest));
        let oracle = oracle.focused_on(&self.symptom).among(Some(vec![fastest]));
        Ok(self.shown_by(&oracle, experiment)?.unwrap_or(self))
    }

    /// The same experiment under the condition that best names its fault.
    pub fn cross_checked(self, oracle: &Oracle<'_>) -> Result<Self> {
        let Evidence::States { sides, differences, .. } = &self.symptom.evidence else {
            return Ok(self);
        };
        if self.symptom.allowed_by.is_some() {
            return Ok(self);
        }
        let (kind, runtimes) = match &self.experiment.variation {
            Some(variation) => (variation.condition.kind(), vec![variation.runtime.clone()]),
            None => {
                // A build that varies from run to run may have sided with another by chance.
                let mut asked = self.symptom.witnesses(oracle.lineup);
                for leader in oracle.lineup.fastest_of_each_build(self.symptom.tick) {
                    let name = &leader.about().name;
                    if sides.contains(name) && !asked.contains(name) {
                        asked.push(name.clone());
                    }
                }
                (Kind::Mismatch, asked)
            }
        };
        let is_alike = |symptom: &Symptom| {
            symptom
                .first_difference()
                .is_some_and(|first| differences.iter().any(|own| own.pattern == first.pattern))
        };
        for &condition in
            conditions::ALL.iter().filter(|condition| condition.outranks().contains(&kind))
        {
            if self
                .experiment
                .variation
                .as_ref()
                .is_some_and(|own| own.condition.name() == condition.name())
            {
                break;
            }
            let by_chance = condition.shows_by_chance();
            let case = if by_chance {
                self.cut(oracle).experiment.case
            } else {
                self.experiment.case.clone()
            };
            for runtime in runtimes.iter().filter_map(|name| oracle.lineup.runtime(name)) {
                let Some(choices) = condition.cross_check(&case, runtime.about()) else { continue };
                if condition.fit(oracle.lineup, runtime.about()) != Fit::Applies {
                    continue;
                }
                let variation =
                    Variation { condition, runtime: runtime.about().name.clone(), choices };
                let experiment = Experiment { case: case.clone(), variation: Some(variation) };
                let shown =
                    oracle.masking(condition.kind()).repeating(8).judge(&experiment, None)?.symptom;
                if let Some(symptom) =
                    shown.filter(|symptom| condition.taints_all_runs() || is_alike(symptom))
                {
                    return Ok(Self { experiment, symptom, past: self.past });
                }
            }
        }
        Ok(self)
    }

    /// The same, ending where the symptom shows.
    pub fn cut(&self, oracle: &Oracle<'_>) -> Self {
        let mut cut = self.clone();
        cut.experiment.case =
            self.experiment.case.cut(needs_ticks(oracle, &self.experiment, &self.symptom));
        cut
    }
}

pub fn needs_ticks(oracle: &Oracle<'_>, experiment: &Experiment, symptom: &Symptom) -> u32 {
    let ticks = match symptom.failure() {
        _ if symptom.needs_later_ticks => experiment.case.ticks,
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
