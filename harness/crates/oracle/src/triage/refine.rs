//! Shrinks and explains the faults that have been met, within a share of the budget.

use std::time::Instant;

use super::describe::confirmed;
use super::illustrate::illustrate;
use super::minimize::{self, shrunk};
use super::sighting::{Sighting, touched_fields};
use super::{FaultId, Origin, Suspect, Triage, identity};
use crate::error::Result;
use crate::event::{Cause, Event, Phase};
use crate::explain::{Explanation, explain};
use crate::oracle::{Meter, Oracle};
use crate::runtime::Start;
use crate::shrink::USUAL_BUDGET;
use crate::{interrupt, timings};

/// So many faults get their turn whatever it costs, and the shrinker's whole budget.
const FIRST_TURNS: usize = 6;
/// In rough seconds: what the others get, besides as much again as half of the search.
const LEAST_ALLOWANCE: f64 = 3.0;
/// What a turn takes besides its runs.
const TURN_SECONDS: f64 = 0.02;
/// A difference below this share of its values is taken for an earlier one that is spreading.
const TRACE: f64 = 1e-6;

impl Triage<'_> {
    /// Gives each new fault its turn. `searched` is the cost of the search so far, in rough seconds.
    /// Under a deadline each step gets a part of the time that is left, and the fault keeps the best
    /// that was known when a step is cut short.
    pub fn refine(&mut self, oracle: &Oracle<'_>, searched: f64) -> Result<()> {
        loop {
            interrupt::check()?;
            let has_allowance = self.spent < LEAST_ALLOWANCE + searched / 2.0;
            let waiting =
                self.faults.iter().find(|(_, fault)| !fault.has_had_turn).map(|(id, _)| *id);
            let meter = Meter::default();
            let oracle = Oracle { meter: Some(&meter), ..oracle.clone() };
            match waiting {
                Some(id) if has_allowance || self.turns < FIRST_TURNS => {
                    let taken = self.take_turn(&oracle, id);
                    self.turns += 1;
                    self.settle(id)?;
                    taken?;
                }
                Some(id) => self.settle(id)?,
                None if self.suspects.is_empty() => return Ok(()),
                None => {
                    let suspect = self.suspects.remove(0);
                    self.question(&oracle, suspect, has_allowance)?;
                }
            }
            self.spent += meter.seconds() + if meter.seconds() > 0.0 { TURN_SECONDS } else { 0.0 };
        }
    }

    /// Ends a search that had no time to refine everything. It runs nothing.
    pub fn conclude(&mut self) -> Result<()> {
        self.suspects.clear();
        let waiting: Vec<FaultId> = self
            .faults
            .iter()
            .filter(|(_, fault)| !fault.has_had_turn)
            .map(|(id, _)| *id)
            .collect();
        waiting.into_iter().try_for_each(|id| self.settle(id))
    }

    /// One step, in a part of the time that is left. Shrinking leaves more, as a cause is worth more.
    fn step<T>(
        &self,
        oracle: &Oracle<'_>,
        phase: Phase,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        (self.listener)(Event::Phase { game: &oracle.lineup.game.name, phase });
        let share = if phase == Phase::Shrinking { 0.5 } else { 0.8 };
        timings::in_phase(phase, || {
            interrupt::within(interrupt::time_left().map(|left| left.mul_f64(share)), work)
        })
    }

    fn explanation(&self, oracle: &Oracle<'_>, sighting: &Sighting) -> Result<Option<Explanation>> {
        let Sighting { experiment, symptom, .. } = sighting.cut(oracle);
        let cheap = sighting.cheap_oracle(oracle).starting(Start::Fresh);
        if self.shrinks {
            self.step(oracle, Phase::Explaining, || explain(&cheap, &experiment, &symptom))
        } else {
            Ok(None)
        }
    }

    fn sharing_cause(&self, id: FaultId, sighting: &Sighting, causes: &[Cause]) -> Option<FaultId> {
        let mut others = self.faults.iter().filter(|(other, _)| **other != id);
        others.find(|(_, fault)| fault.shares_cause(sighting, causes)).map(|(other, _)| *other)
    }

    fn take_turn(&mut self, oracle: &Oracle<'_>, id: FaultId) -> Result<()> {
        let first = self.faults[&id].sighting.clone();
        let oracle =
            &first.past.as_ref().map_or_else(|| oracle.clone(), |past| past.oracle(oracle));
        let fresh = &oracle.clone().starting(Start::Fresh);
        let checked =
            self.step(oracle, Phase::Explaining, || first.clone().cross_checked(fresh))?;
        let mut sighting = checked.unwrap_or_else(|| first.clone());
        if identity(&sighting.symptom) != identity(&first.symptom) {
            let known = *self.known.entry(identity(&sighting.symptom)).or_insert(id);
            if known != id {
                return self.merge(id, known);
            }
            self.fault(id).sighting = sighting.clone();
        }
        // Explaining is cheaper than shrinking, and may show that this is nothing new.
        if self
            .faults
            .values()
            .any(|fault| fault.kind() == sighting.symptom.kind && fault.is_explained())
            && let Some(early) = self.explanation(oracle, &sighting)?
            && let Some(known) = self.sharing_cause(id, &sighting, &early.causes)
        {
            return self.merge(id, known);
        }
        let mut is_finished = true;
        if self.faults[&id].met.is_some() {
            let started = Instant::now();
            is_finished = self.shrink(oracle, id)?;
            let project = self.project;
            let fault = self.fault(id);
            fault.shrink_seconds = started.elapsed().as_secs_f64();
            fault.store(project)?;
            sighting = fault.sighting.clone();
        }
        let explanation = self.explanation(oracle, &sighting)?;
        is_finished &= explanation.is_some();
        let explanation = explanation.unwrap_or_default();
        if let Some(known) = self.sharing_cause(id, &sighting, &explanation.causes) {
            return self.merge(id, known);
        }
        let fault = self.fault(id);
        (fault.explanation, fault.is_finished) = (explanation, is_finished);
        let illustration = self.step(oracle, Phase::Explaining, || illustrate(fresh, &sighting))?;
        self.fault(id).illustration = illustration.unwrap_or_default();
        Ok(())
    }

    /// Says whether it came to its own end.
    fn shrink(&mut self, oracle: &Oracle<'_>, id: FaultId) -> Result<bool> {
        let budget_ticks = match self.turns {
            _ if !self.shrinks => 0,
            ..FIRST_TURNS => USUAL_BUDGET,
            _ => USUAL_BUDGET / 16,
        };
        let start = self.faults[&id].sighting.cut(oracle);
        let (project, shortcuts) =
            (self.project, self.shortcuts.filter(|_| budget_ticks == USUAL_BUDGET));
        let shrinking = || {
            let start = start.clone().on_fastest_engine(oracle)?;
            let mut small = shrunk(&start, oracle, budget_ticks)?;
            if let Some(shortcuts) = shortcuts {
                small =
                    minimize::shortened(small, oracle, |case| shortcuts(project, oracle, case))?;
            }
            Ok((small, !interrupt::requested()))
        };
        let Some((small, is_finished)) = self.step(oracle, Phase::Shrinking, shrinking)? else {
            return Ok(false);
        };
        let is_lean = small.cheap_oracle(oracle).limits != oracle.limits;
        // What was seen under the game's own limits on fresh instances needs no second look to be kept.
        if oracle.start == Start::Fresh && !is_lean {
            self.fault(id).sighting = small.clone();
        }
        match self.step(oracle, Phase::Shrinking, || minimize::confirmed(&small, oracle))? {
            Some(Some(confirmed)) => self.fault(id).sighting = confirmed,
            Some(None) if oracle.start == Start::Warm => {
                return self.shrink(&oracle.clone().starting(Start::Fresh), id);
            }
            Some(None) => {
                self.fault(id).sighting = start;
                self.passed_limits.take_if(|_| is_lean);
            }
            None => return Ok(false),
        }
        Ok(is_finished)
    }

    /// Ends a fault's turn: stores it, unless it is another under a kind that says less.
    fn settle(&mut self, id: FaultId) -> Result<()> {
        let Some(own) = self.faults.get(&id) else { return Ok(()) };
        let settled = || self.faults.iter().filter(|(_, fault)| fault.has_had_turn);
        if let Some((&higher, _)) = settled().find(|(_, fault)| fault.outranks(own)) {
            return self.merge(id, higher);
        }
        let lower: Vec<FaultId> =
            settled().filter(|(_, fault)| own.outranks(fault)).map(|(id, _)| *id).collect();
        let project = self.project;
        let fault = self.fault(id);
        fault.has_had_turn = true;
        fault.store(project)?;
        lower.into_iter().try_for_each(|lower| self.merge(lower, id))
    }

    /// Makes a suspect a fault of its own, if it has a cause that no fault has.
    fn question(
        &mut self,
        oracle: &Oracle<'_>,
        suspect: Suspect,
        has_allowance: bool,
    ) -> Result<()> {
        let Suspect { sighting, of, met } = suspect;
        let (is_worth_it, oracle) = match &sighting.past {
            Some(_)
                if self.known.contains_key(&identity(&sighting.symptom))
                    || self.spread.contains(&sighting.symptom.signature()) =>
            {
                return Ok(());
            }
            Some(past) => (!is_trace(&sighting), past.oracle(oracle)),
            None => (self.faults[&of].is_explained(), oracle.clone()),
        };
        let explanation =
            if is_worth_it && has_allowance { self.explanation(&oracle, &sighting)? } else { None };
        let causes = explanation.unwrap_or_default().causes;
        let is_known = |fault: &super::Fault| match sighting.past {
            Some(_) => fault.shares_line(&causes),
            // At one path, one class of cause on many lines is usually one mistake.
            None => confirmed(&causes)
                .any(|(.., class)| fault.causes().iter().any(|own| own.class.to_string() == class)),
        };
        if confirmed(&causes).next().is_some() && !self.faults.values().any(is_known) {
            self.add(&oracle, &sighting, Origin::Search(met))
        } else {
            if sighting.past.is_some() {
                self.fault(of).spreads_to.extend(touched_fields(&sighting.symptom));
                self.spread.insert(sighting.symptom.signature());
            }
            Ok(())
        }
    }
}

fn is_trace(sighting: &Sighting) -> bool {
    let values = sighting.symptom.first_difference().map_or(&[][..], |first| &first.values);
    let numbers: Option<Vec<f64>> = values.iter().map(|value| value.number()).collect();
    numbers.is_some_and(|numbers| {
        numbers
            .iter()
            .all(|number| (number - numbers[0]).abs() < (TRACE * number.abs().max(1.0)).min(0.5))
    })
}
