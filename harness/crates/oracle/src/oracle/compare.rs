//! Runs an experiment's sides and finds the first thing that goes wrong.
//!
//! It does not say which side is right: a majority proves nothing.

use super::{Evidence, Experiment, Oracle, Side, Symptom};
use crate::case::Case;
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::{Failure, Hook, How, Run, Stop};
use crate::state::{self, State};

/// The most differing fields that a symptom keeps.
const MOST_DIFFERENCES: usize = 50;
/// How often the states behind differing digests are fetched before the game is called flaky.
const FETCH_ATTEMPTS: usize = 12;

#[derive(Debug, Default)]
pub struct Comparison {
    pub symptom: Option<Symptom>,
    /// How many ticks all sides played alike.
    pub ticks: u32,
    /// One for each side. Those after a failure may have been cut short.
    pub runs: Vec<Run>,
    /// Whether a side reached a ceiling of its own engine, so that the rest went uncompared.
    pub inconclusive: bool,
    /// What is wrong with the move at which the comparison ended, if it did. That is no fault of the game's.
    pub illegal_move: Option<String>,
    /// The hook for want of which the condition could not run.
    pub lacks: Option<Hook>,
}

pub fn compare(
    oracle: &Oracle<'_>,
    experiment: &Experiment,
    baseline: Option<&Run>,
) -> Result<Comparison> {
    let (sides, case) = (oracle.sides(experiment), &experiment.case);
    let runs = run_sides(oracle, &sides, case, baseline)?;
    let lacks = runs.iter().find_map(|run| match run.stop {
        Some(Stop::Lacks(hook)) => Some(hook),
        _ => None,
    });
    let failures =
        || sides.iter().zip(&runs).filter_map(|(side, run)| Some((side, run.failure()?)));
    let has_outrun =
        |failure: &Failure| runs.iter().any(|run| run.tick >= failure.tick && run.stop.is_none());
    let is_ceiling = |failure: &Failure| failure.how == How::Stack && has_outrun(failure);
    let failure = failures()
        .filter(|(_, failure)| !is_ceiling(failure))
        .min_by_key(|(_, failure)| failure.tick);
    let inconclusive = failures().any(|(_, failure)| is_ceiling(failure));

    if let Some((side, illegal)) = failure.filter(|(_, failure)| failure.how == How::Illegal) {
        // The state before it has each side's moves.
        let before = Experiment { case: case.cut(illegal.tick - 1), ..experiment.clone() };
        let agreed = compare(oracle, &before, None)?;
        if agreed.symptom.is_some() {
            return Ok(agreed);
        } else if side.variation.is_none() {
            return Ok(Comparison { illegal_move: Some(illegal.message.clone()), ..agreed });
        }
    }
    let mut ticks = runs.iter().map(|run| run.tick).min().unwrap_or_default();
    let symptom = if lacks.is_some() {
        None
    } else if let Some(tick) = first_disagreement(&runs, oracle.lineup.game.every_tick) {
        let kind = experiment
            .variation
            .as_ref()
            .map_or(oracle.disagreement, |variation| variation.condition.kind());
        let shown = if oracle.lineup.game.every_tick { case.cut(tick) } else { case.clone() };
        ticks = if oracle.lineup.game.every_tick { tick.saturating_sub(1) } else { 0 };
        let looks_ahead = experiment
            .variation
            .as_ref()
            .is_some_and(|variation| variation.condition.looks_ahead());
        let of_cut = fetch_states(&sides, kind, tick, |side| {
            Ok(side.last_state(oracle, &shown, &oracle.world)?.0)
        })?;
        Some(if looks_ahead && of_cut.first_difference().is_none() {
            Symptom {
                needs_later_ticks: true,
                ..fetch_states(&sides, kind, tick, |side| side.state_at(oracle, case, tick))?
            }
        } else {
            of_cut
        })
    } else if let Some((side, failure)) = failure {
        ticks = failure.tick.saturating_sub(1);
        let evidence = Evidence::Failure { side: side.name(), failure: failure.clone() };
        Some(Symptom::new(kind_of_failure(side, failure), failure.tick, evidence))
    } else {
        None
    };
    Ok(Comparison { symptom, ticks, runs, inconclusive, illegal_move: None, lacks })
}

/// Sides that count work go first, so that the others need not be waited for where the game hangs.
fn run_sides(
    oracle: &Oracle<'_>,
    sides: &[Side<'_>],
    case: &Case,
    baseline: Option<&Run>,
) -> Result<Vec<Run>> {
    let mut order: Vec<usize> = (0..sides.len()).collect();
    order.sort_by_key(|&side| !sides[side].runtime.about().can.count_work);
    let mut runs = vec![Run::default(); sides.len()];
    let mut shortened: Option<Case> = None;
    for side in order {
        let run = match baseline.filter(|_| side == 0) {
            Some(run) => run.clone(),
            None => sides[side].play(
                oracle,
                shortened.as_ref().unwrap_or(case),
                oracle.watch(),
                &oracle.world,
                &mut |_| {},
            )?,
        };
        let failed_at =
            run.failure().filter(|failure| failure.how != How::Stack).map(|failure| failure.tick);
        runs[side] = run;
        match failed_at {
            Some(tick) if tick > 0 && oracle.lineup.game.every_tick => {
                shortened = Some(case.cut(tick - 1))
            }
            Some(_) => break,
            None => {}
        }
    }
    Ok(runs)
}

fn first_disagreement(runs: &[Run], every_tick: bool) -> Option<u32> {
    let longest = runs.iter().max_by_key(|run| run.digests.len())?;
    let differs =
        |run: &Run| run.digests.iter().zip(&longest.digests).position(|(own, other)| own != other);
    let position = runs.iter().filter_map(differs).min()?;
    if every_tick {
        Some(position as u32)
    } else {
        runs.iter().filter(|run| run.stop.is_none()).map(|run| run.tick).min()
    }
}

/// Digests only say that states differ, so the sides are run again for the states themselves.
fn fetch_states(
    sides: &[Side<'_>],
    kind: Kind,
    tick: u32,
    state_of: impl Fn(&Side<'_>) -> Result<Option<State>>,
) -> Result<Symptom> {
    for _ in 0..FETCH_ATTEMPTS {
        let (mut names, mut states) = (Vec::new(), Vec::new());
        for side in sides {
            if let Some(state) = state_of(side)? {
                names.push(side.name());
                states.push(state);
            }
        }
        let differences =
            state::differences(&states.iter().collect::<Vec<&State>>(), MOST_DIFFERENCES);
        if !differences.is_empty() {
            return Ok(Symptom::new(
                kind,
                tick,
                Evidence::States { sides: names, states, differences },
            ));
        }
    }
    let sides = sides.iter().map(Side::name).collect();
    Ok(Symptom::new(
        Kind::Flaky,
        tick,
        Evidence::States { sides, states: Vec::new(), differences: Vec::new() },
    ))
}

/// A failure that comes only with a condition is of that condition's kind.
fn kind_of_failure(side: &Side<'_>, failure: &Failure) -> Kind {
    match (side.variation, failure.how, failure.hook) {
        (_, How::Hang, _) => Kind::Hang,
        (Some(variation), ..) => variation.condition.kind(),
        (None, How::Crash, Hook::Invariant) => Kind::Invariant,
        (None, ..) => Kind::Crash,
    }
}
