//! Decides whether a case shows a fault.
//!
//! An *experiment* is a case and perhaps a *condition*. Its *sides* are the runs that must agree:
//! every runtime, or one runtime with and without the condition. What goes wrong in one experiment
//! is a *symptom*; the search turns the many symptoms of one fault into a finding.

mod change;
mod clues;
mod compare;
pub mod conditions;
mod draws;
mod maths_call;
mod side;
mod symptom;

use std::borrow::Cow;

pub use change::Change;
pub use clues::Clues;
pub use compare::Comparison;
pub use conditions::{Choices, Condition, Fit};
pub use side::{Meter, Side};
pub use symptom::{Evidence, Signature, Symptom, group};

use crate::case::Case;
use crate::error::Result;
use crate::event::Kind;
use crate::project::{Allow, Limits};
use crate::runtime::{Hook, Lineup, Run, Start, World};
use crate::state::{Path, Rules};

#[derive(Clone, Debug)]
pub struct Experiment {
    pub case: Case,
    pub variation: Option<Variation>,
}

/// One condition on one runtime.
#[derive(Clone, Debug)]
pub struct Variation {
    pub condition: &'static dyn Condition,
    pub runtime: String,
    pub choices: Choices,
}

impl Experiment {
    pub fn plain(case: Case) -> Self {
        Self { case, variation: None }
    }
}

impl Variation {
    /// The variation that a lone runtime is compared with.
    pub fn of_itself(runtime: &str) -> Self {
        Self {
            condition: conditions::SELF_COMPARISON,
            runtime: runtime.into(),
            choices: Choices::default(),
        }
    }
}

#[derive(Clone)]
pub struct Oracle<'a> {
    pub lineup: &'a Lineup,
    /// What it is called when the lineup's runtimes disagree: `Mismatch`, or `Drift` where they are
    /// today's build and a frozen one.
    pub disagreement: Kind,
    pub rules: Cow<'a, Rules>,
    pub limits: Limits,
    /// The runtimes that take part in an experiment with no condition. `None` is all of them.
    pub only: Option<Vec<String>>,
    /// How often a repeat is tried, since a flaky game may agree with itself by luck.
    pub repeats: u32,
    /// What surrounds every side, before a condition makes its change.
    pub world: World,
    /// Whether the game's own rules are checked: its `invariant` hook and its `draws`.
    pub checks_invariant: bool,
    pub start: Start,
    /// For drift: each of today's changed builds beside its frozen one, in which an edit may be traced.
    pub releases: &'a [Lineup],
    /// Where the cost of what is played is added up, if anywhere.
    pub meter: Option<&'a Meter>,
}

impl<'a> Oracle<'a> {
    pub fn new(lineup: &'a Lineup, disagreement: Kind) -> Self {
        let (rules, limits) = (Cow::Borrowed(&lineup.game.rules), lineup.game.limits);
        Self {
            lineup,
            disagreement,
            rules,
            limits,
            only: None,
            repeats: 1,
            world: World::default(),
            checks_invariant: true,
            start: Start::Fresh,
            releases: &[],
            meter: None,
        }
    }

    /// For a runtime of today and then a frozen one. `releases` must not be empty.
    pub fn against_release(pair: &'a Lineup, releases: &'a [Lineup]) -> Self {
        Self { releases, ..Self::new(pair, Kind::Drift) }
    }

    pub fn starting(self, start: Start) -> Self {
        Self { start, ..self }
    }

    /// The same oracle, blind to more paths.
    pub fn ignoring<'p>(mut self, paths: impl IntoIterator<Item = &'p Path>) -> Self {
        for path in paths {
            path.with_steps(|steps| self.rules.to_mut().mask.ignore(steps));
        }
        self
    }

    /// The same oracle, but so thorough that luck will not hide a flaky game.
    pub fn thorough(&self) -> Self {
        self.clone().repeating(24)
    }

    pub fn repeating(self, repeats: u32) -> Self {
        Self { repeats, ..self }
    }

    pub fn within(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub fn among(self, only: Option<Vec<String>>) -> Self {
        Self { only, ..self }
    }

    pub fn without_invariant(self) -> Self {
        Self { checks_invariant: false, ..self }
    }

    /// The same oracle, blind to the paths that `allow` accepts for this kind.
    pub fn masking(&self, kind: Kind) -> Self {
        let allowed = self.lineup.game.allow.iter().filter(|entry| entry.kind == kind);
        self.clone().ignoring(allowed.filter_map(|entry| entry.path.as_ref()))
    }

    /// The oracle under which a symptom is the first thing that its experiment shows.
    pub fn focused_on(&self, symptom: &Symptom) -> Self {
        let hides =
            |entry: &Allow| entry.kind == Kind::Invariant && symptom.kind != Kind::Invariant;
        match symptom.allowed_by {
            Some(_) => self.clone(),
            None if self.lineup.game.allow.iter().any(hides) => {
                self.masking(symptom.kind).without_invariant()
            }
            None => self.masking(symptom.kind),
        }
    }

    pub fn sides<'e>(&self, experiment: &'e Experiment) -> Vec<Side<'e>>
    where
        'a: 'e,
    {
        let runtimes = self.lineup.runtimes.iter().map(|runtime| Side::plain(runtime.as_ref()));
        match &experiment.variation {
            Some(variation) => {
                let chosen = runtimes.filter(|side| side.runtime.about().name == variation.runtime);
                chosen
                    .flat_map(|plain| [plain, Side { variation: Some(variation), ..plain }])
                    .collect()
            }
            None => runtimes
                .filter(|side| self.only.as_ref().is_none_or(|only| only.contains(&side.name())))
                .collect(),
        }
    }

    /// Runs an experiment's sides and compares them. `baseline` is the first side's run, if the
    /// caller has it.
    pub fn judge(&self, experiment: &Experiment, baseline: Option<&Run>) -> Result<Comparison> {
        let condition = experiment.variation.as_ref().map(|variation| variation.condition);
        let mut comparison = compare::compare(self, experiment, baseline)?;
        if condition.is_some_and(|condition| condition.shows_by_chance()) {
            for _ in 1..self.repeats {
                if comparison.symptom.is_none() {
                    comparison = compare::compare(self, experiment, comparison.runs.first())?;
                }
            }
        } else if condition.is_none() && self.checks_invariant {
            let agreed = experiment.case.cut(comparison.ticks);
            if let Some(symptom) = draws::check(self, &agreed)? {
                comparison.symptom = Some(symptom);
            }
        }
        if let Some(symptom) = &mut comparison.symptom {
            let allowance = |symptom: &Symptom| {
                self.lineup.game.allow.iter().position(|entry| symptom.is_accepted_by(entry))
            };
            symptom.allowed_by = allowance(symptom);
            if self.is_change_of_rules(experiment, symptom)? {
                symptom.kind = Kind::Drift;
                symptom.allowed_by = allowance(symptom);
            }
        }
        Ok(comparison)
    }

    /// Whether today's build and the frozen one part by a failure. One that today's build alone has
    /// stays a failure, since no bump would cure it, unless it is allowed and so would pass unseen.
    /// An `invariant` hook is no rule of play.
    fn is_change_of_rules(&self, experiment: &Experiment, symptom: &Symptom) -> Result<bool> {
        let (Evidence::Failure { side, failure }, [today, frozen]) =
            (&symptom.evidence, &self.lineup.runtimes[..])
        else {
            return Ok(false);
        };
        let is_allowed = symptom.allowed_by.is_some();
        let other = match *side == frozen.about().name {
            _ if self.disagreement != Kind::Drift
                || is_allowed && symptom.kind == Kind::Invariant =>
            {
                return Ok(false);
            }
            true => today,
            false if is_allowed => frozen,
            false => return Ok(false),
        };
        let case = experiment.case.cut(failure.tick);
        let run = Side::plain(other.as_ref()).play(
            self,
            &case,
            self.watch(),
            &self.world,
            &mut |_| {},
        )?;
        Ok(run.failure().is_none_or(|own| is_allowed && own.hook == Hook::Invariant))
    }

    /// [`judge`](Self::judge), and then any symptom that an allowed one hides.
    pub fn judge_fully(
        &self,
        experiment: &Experiment,
        baseline: Option<&Run>,
    ) -> Result<(Comparison, Vec<Symptom>)> {
        let mut comparison = self.judge(experiment, baseline)?;
        let mut symptoms = Vec::from_iter(comparison.symptom.take());
        let past = match symptoms.first().filter(|symptom| symptom.allowed_by.is_some()) {
            Some(allowed) if allowed.kind == Kind::Invariant => {
                Some(self.clone().without_invariant())
            }
            Some(allowed) if allowed.path().is_some() => Some(self.masking(allowed.kind)),
            _ => None,
        };
        if let Some(past) = past {
            let masked = past.judge(experiment, None)?;
            comparison.ticks = masked.ticks;
            symptoms.extend(masked.symptom.filter(|symptom| symptom.allowed_by.is_none()));
        }
        Ok((comparison, symptoms))
    }
}
