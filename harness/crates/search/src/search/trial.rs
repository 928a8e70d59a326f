//! One case put to its runtimes, and then to its share of the conditions.

use fastrand::Rng;

use super::plan::{COSTLY_START_SECONDS, Plan, Tried};
use super::reach::{Measurer, Reached};
use super::schedule::{Players, Schedule};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::event::{Kind, Phase};
use crate::oracle::{Comparison, Experiment, Oracle, Symptom, Variation};
use crate::project::Limits;
use crate::runtime::{How, Run, Start};
use crate::timings;
use crate::triage::{Known, Past, Sighting, touched_fields};

/// The most new symptoms that one case is searched for behind its first.
const MOST_FOLLOWERS: usize = 8;

pub struct Trial {
    pub case: Case,
    pub players: Players,
    /// Whether it is kept from warm instances, even where they are trusted.
    pub is_fresh: bool,
    /// Conditions whose choices are given, as a repro's are.
    pub variations: Vec<Variation>,
    /// Positions in the plan, whose choices are drawn from `seed`.
    pub pairings: Vec<usize>,
    pub seed: u64,
}

/// What the trials of one round share.
pub struct Setting<'a> {
    /// With the game's own limits, and warm instances if they are trusted.
    pub oracle: Oracle<'a>,
    /// Lower than the game's where it is known to pass those.
    pub limits: Limits,
    pub plan: &'a Plan,
    pub schedule: &'a Schedule,
    pub known: Known,
    /// `None` for a case that is examined by itself, and not as part of a search.
    pub measurer: Option<&'a Measurer>,
}

#[derive(Default)]
pub struct Verdicts {
    /// The plain comparison's come first.
    pub sightings: Vec<Sighting>,
    /// How many ticks the runtimes were compared for.
    pub ticks: u32,
    /// The same for each runtime that played.
    pub played: Vec<(String, u32)>,
    pub inconclusive: bool,
    /// What is wrong with the move at which the comparison ended, if it ended at one.
    pub illegal_move: Option<String>,
    pub has_nan: bool,
    /// Whether two states of the run were compared and differ.
    pub state_changes: bool,
    pub tried: Vec<Tried>,
    pub reached: Reached,
    pub was_warm: bool,
    /// Whether warm instances showed something that fresh ones do not.
    pub warm_instances_differ: bool,
    /// Whether lowered limits stopped a run that the game's own let pass.
    pub limits_were_too_low: bool,
    /// Whether an interrupt or a deadline came after the runtimes were compared, and before the rest.
    pub is_partial: bool,
}

struct RunningTrial<'a> {
    trial: &'a Trial,
    setting: &'a Setting<'a>,
    /// For the trial's players and instances.
    oracle: Oracle<'a>,
    verdicts: Verdicts,
}

impl Trial {
    pub fn run(&self, setting: &Setting<'_>) -> Result<Verdicts> {
        let start = if self.is_fresh { Start::Fresh } else { setting.oracle.start };
        let mut players = self.players.whole.clone();
        if setting.limits != setting.oracle.limits {
            players = setting.schedule.with_counting(&players, self.case.ticks);
        }
        let oracle = setting.oracle.clone().starting(start).among(Some(players));
        let verdicts = Verdicts { was_warm: start == Start::Warm, ..Verdicts::default() };
        let mut running = RunningTrial { trial: self, setting, oracle, verdicts };
        let (plain, symptoms) = running.compare_runtimes()?;
        match running.follow_up(&plain, &symptoms) {
            Err(Error::Interrupted) => running.verdicts.is_partial = true,
            followed => followed?,
        }
        let RunningTrial { mut verdicts, oracle, .. } = running;
        verdicts
            .played
            .extend(oracle.only.into_iter().flatten().map(|name| (name, verdicts.ticks)));
        Ok(verdicts)
    }
}

impl<'a> RunningTrial<'a> {
    /// Judges cheaply. What is new is judged again on fresh instances, under the game's own limits.
    fn judge(
        &mut self,
        oracle: &Oracle<'a>,
        experiment: &Experiment,
        baseline: Option<&Run>,
    ) -> Result<(Comparison, Vec<Symptom>)> {
        let Setting { limits, known, schedule, .. } = self.setting;
        let (comparison, symptoms) =
            oracle.clone().within(*limits).judge_fully(experiment, baseline)?;
        let Some(new) =
            symptoms.iter().find(|symptom| !known.has(symptom) && !known.has_spread_to(symptom))
        else {
            return Ok((comparison, symptoms));
        };
        let is_at_limit =
            new.failure().is_some_and(|failure| matches!(failure.how, How::Hang | How::Memory));
        let players =
            oracle.only.as_ref().filter(|_| is_at_limit && experiment.variation.is_none());
        let players = players
            .map(|players| schedule.with_counting(players, experiment.case.ticks))
            .or(oracle.only.clone());
        let was_lowered = is_at_limit && *limits != oracle.limits;
        if oracle.start == Start::Fresh && !was_lowered && players == oracle.only {
            return Ok((comparison, symptoms));
        }
        let exact = oracle.thorough().starting(Start::Fresh).among(players);
        let (comparison, confirmed) = exact.judge_fully(experiment, None)?;
        if confirmed.len() < symptoms.len() {
            self.verdicts.limits_were_too_low |= was_lowered;
            self.verdicts.warm_instances_differ |= !was_lowered && oracle.start == Start::Warm;
        }
        Ok((comparison, confirmed))
    }

    fn report(&mut self, experiment: &Experiment, symptoms: &[Symptom]) {
        let sighting = |symptom: &Symptom| Sighting::new(experiment.clone(), symptom.clone());
        self.verdicts.sightings.extend(symptoms.iter().map(sighting));
    }

    fn compare_runtimes(&mut self) -> Result<(Comparison, Vec<Symptom>)> {
        let experiment = Experiment::plain(self.trial.case.clone());
        let (comparison, symptoms) = self.judge(&self.oracle.clone(), &experiment, None)?;
        self.report(&experiment, &symptoms);
        let verdicts = &mut self.verdicts;
        verdicts.ticks =
            symptoms.iter().map(|symptom| symptom.tick).fold(comparison.ticks, u32::max);
        verdicts.inconclusive = comparison.inconclusive;
        verdicts.illegal_move.clone_from(&comparison.illegal_move);
        verdicts.has_nan = comparison.runs.iter().any(|run| run.has_nan);
        verdicts.state_changes =
            matches!(two_states(&comparison)[..], [one, other] if one != other);
        Ok((comparison, symptoms))
    }

    fn follow_up(&mut self, plain: &Comparison, symptoms: &[Symptom]) -> Result<()> {
        let Setting { known, measurer, schedule, .. } = self.setting;
        let open = symptoms.iter().find(|symptom| symptom.allowed_by.is_none());
        if let Some(measurer) = measurer {
            if !symptoms.is_empty() {
                measurer.audit.effects.pass_over();
            }
            // On a heavy game, what follows would keep a new finding waiting.
            let is_heavy = schedule.regular.of(self.trial.case.ticks)
                + schedule.regular.fresh_start
                > COSTLY_START_SECONDS;
            if open.is_some_and(|open| is_heavy && !known.has(open)) {
                return Ok(());
            } else if let Some(open) = open.filter(|_| self.oracle.disagreement != Kind::Drift) {
                self.compare_past(open)?;
            }
            // A tick that hangs would be waited for again.
            let hangs =
                symptoms.iter().filter_map(Symptom::failure).any(|own| own.how == How::Hang);
            if let Some(ticks) = self.verdicts.ticks.checked_sub(hangs.into()) {
                self.verdicts.reached = measurer.measure(
                    &self.oracle.clone().within(self.setting.limits),
                    &self.trial.case.cut(ticks),
                    self.trial.is_fresh || self.trial.seed.is_multiple_of(4),
                )?;
            }
            if let Some(run) =
                plain.runs.first().filter(|_| symptoms.is_empty() && !plain.inconclusive)
            {
                let probe =
                    || measurer.audit.effects.probe(&self.oracle, &self.trial.case, &run.digests);
                timings::in_phase(Phase::Reach, probe)?;
            }
        }
        self.compare_partial_players(plain.ticks, open.is_none())?;
        timings::in_phase(Phase::Conditions, || self.try_conditions(plain, symptoms))
    }

    /// Compares the ticks and fields that a symptom does not touch.
    fn compare_past(&mut self, first: &Symptom) -> Result<()> {
        let known = &self.setting.known;
        let mut fields = touched_fields(first);
        if fields.is_empty() && first.kind != Kind::Invariant {
            return Ok(());
        }
        fields.extend(known.fields.iter().cloned());
        let (experiment, mut past) = (
            Experiment::plain(self.trial.case.clone()),
            Past { earlier: first.signature(), fields },
        );
        for _ in 0..MOST_FOLLOWERS {
            let (comparison, mut symptoms) =
                self.judge(&past.oracle(&self.oracle), &experiment, None)?;
            // With every field that changes left out, nothing is compared.
            if !matches!(two_states(&comparison)[..], [one, other] if one == other) {
                self.verdicts.ticks = self.verdicts.ticks.max(comparison.ticks);
            }
            let Some(symptom) = symptoms
                .pop()
                .filter(|symptom| symptom.allowed_by.is_none() && !known.has_spread_to(symptom))
            else {
                break;
            };
            let touched = touched_fields(&symptom);
            self.verdicts.sightings.push(Sighting {
                experiment: experiment.clone(),
                symptom,
                past: Some(past.clone()),
            });
            if touched.iter().all(|field| past.fields.contains(field)) {
                break;
            }
            past.fields.extend(touched);
        }
        Ok(())
    }

    /// Each is compared with the fastest runtime of its build, as far as the others agreed.
    fn compare_partial_players(&mut self, agreed_ticks: u32, is_sound: bool) -> Result<()> {
        let lineup = self.oracle.lineup;
        for (name, ticks) in
            self.trial.players.partial.iter().filter(|_| is_sound || agreed_ticks > 0)
        {
            let peer = lineup
                .runtime(name)
                .and_then(|own| lineup.fastest_like(own.about(), lineup.game.schema.ticks));
            let pair =
                peer.iter().map(|peer| peer.about().name.clone()).chain([name.clone()]).collect();
            let experiment = Experiment::plain(self.trial.case.cut(agreed_ticks.min(*ticks)));
            if !self.oracle.only.iter().flatten().any(|whole| whole == name) {
                let (comparison, symptoms) =
                    self.judge(&self.oracle.clone().among(Some(pair)), &experiment, None)?;
                self.report(&experiment, &symptoms);
                self.verdicts.played.push((name.clone(), comparison.ticks));
            }
        }
        Ok(())
    }

    /// A condition is tried only as far as nothing else is wrong, so that a fault has one kind. Once a
    /// mismatch is known for what it is, it stops only the conditions that would show it again.
    fn try_conditions(&mut self, plain: &Comparison, symptoms: &[Symptom]) -> Result<()> {
        let (Trial { case, variations, pairings, seed, .. }, Setting { plan, known, .. }) =
            (self.trial, self.setting);
        let is_clean = symptoms.is_empty() && !plain.inconclusive;
        let has_sound_part = is_clean
            || plain.ticks > 0
            || symptoms
                .iter()
                .all(|symptom| symptom.allowed_by.is_some() && symptom.failure().is_none());
        let each_is_sound = matches!(symptoms, [only] if only.kind == Kind::Mismatch && known.has(only))
            && !known.doubts_repeats
            && plain.runs.iter().all(|run| run.stop.is_none());
        let sound = has_sound_part.then(|| case.cut(plain.ticks));
        let mut rng = Rng::with_seed(*seed);
        let mut experiments = Vec::new();
        for variation in variations {
            experiments.extend(
                sound
                    .clone()
                    .map(|case| (None, Experiment { case, variation: Some(variation.clone()) })),
            );
        }
        for &at in pairings {
            let pairing = &plan.pairings[at];
            let goes_on = each_is_sound && !pairing.condition().yields_to_mismatch();
            let case = if goes_on { Some(case.cut(plain.runs[0].tick)) } else { sound.clone() };
            if let Some(case) = case {
                let oracle = self.oracle.clone().within(self.setting.limits);
                experiments.push((Some(at), pairing.experiment(&oracle, case, &mut rng)?));
            }
        }
        let players = self.oracle.only.clone().unwrap_or_default();
        for (pairing, experiment) in experiments {
            let runtime = experiment.variation.as_ref().map(|variation| &variation.runtime);
            let mut runs = players.iter().zip(&plain.runs).filter(|(_, run)| {
                run.tick == experiment.case.ticks && plain.runs.len() == players.len()
            });
            let baseline = runs
                .find(|(name, _)| (is_clean || each_is_sound) && Some(*name) == runtime)
                .map(|(_, run)| run);
            // A flaky game's repro must not pass by luck.
            let oracle =
                if pairing.is_none() { self.oracle.thorough() } else { self.oracle.clone() };
            let (varied, symptoms) = self.judge(&oracle, &experiment, baseline)?;
            let has_passed = symptoms.is_empty();
            self.verdicts.tried.extend(pairing.map(|pairing| Tried {
                pairing,
                lacks: varied.lacks,
                has_passed,
            }));
            if pairing.is_none_or(|at| plan.pairings[at].is_reported) {
                self.verdicts.inconclusive |= varied.inconclusive;
                self.report(&experiment, &symptoms);
            }
        }
        Ok(())
    }
}

/// The digests of the first state, and of the first that differs from it or else the second.
fn two_states(comparison: &Comparison) -> Vec<u64> {
    let mut runs = comparison.runs.iter().map(|run| &run.digests[..]);
    let Some([first, later @ ..]) = runs.find(|digests| !digests.is_empty()) else {
        return Vec::new();
    };
    [first]
        .into_iter()
        .chain(later.iter().find(|digest| *digest != first).or(later.first()))
        .copied()
        .collect()
}
