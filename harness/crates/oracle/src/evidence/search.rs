//! Looks for a change to one runtime under which it gives a log's numbers.
//!
//! Each condition first makes a few broad guesses. Where one of those changes the run at all, its finer guesses
//! are tried, and the best is extended from one checkpoint that differs to the next.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use rustc_hash::FxBuildHasher;

use super::Inquiry;
use super::log::Log;
use super::reading::Reading;
use crate::error::Result;
use crate::event::{Attempt, Event, Kind};
use crate::explain::tolerate;
use crate::oracle::{Choices, Clues, Condition, Fit, Oracle, Side, Variation, conditions};
use crate::runtime::{Runtime, Stop};
use crate::{interrupt, parallel};

/// How many guesses are played before any is looked at. It is fixed, so that `--jobs` changes no result.
const BATCH: usize = 8;
/// A round of guesses ends once so many have got past the checkpoint at issue.
const ENOUGH_ADVANCES: usize = 24;

/// A change under which a runtime agrees with more of a log than it does without.
#[derive(Clone)]
pub struct Lead {
    pub variation: Variation,
    /// How many checkpoints agree.
    pub agreed: usize,
    /// The bits of agreement that so many tries may have bought by luck.
    pub luck: f64,
}

pub struct Search<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub oracle: &'a Oracle<'a>,
    pub log: &'a Log,
    pub runtime: &'a dyn Runtime,
    /// The runtime's own, with no change.
    pub usual: &'a Reading,
}

/// The guesses of one condition so far.
struct Pursuit {
    condition: &'static dyn Condition,
    runs: u64,

    /// Hashes of the other runs that they gave.
    outcomes: HashSet<u64>,
    best: Option<Lead>,
    obstacle: Option<String>,
}

impl Search<'_> {
    /// Gives the best lead. Each condition that is tried is added to `tried`. Builds take none of the time.
    pub fn run(&self, time_left: &mut Duration, tried: &mut Vec<Attempt>) -> Result<Option<Lead>> {
        let (lineup, about) = (self.oracle.lineup, self.runtime.about());
        let mut pursuits: Vec<Pursuit> = Vec::new();
        let is_done =
            |pursuits: &[Pursuit]| pursuits.iter().any(|own| self.is_whole(own.best.as_ref()));
        for condition in conditions::ALL.iter().copied().filter(|own| own.kind() != Kind::Crash) {
            let mut pursuit = Pursuit {
                condition,
                runs: 0,
                outcomes: HashSet::new(),
                best: None,
                obstacle: None,
            };
            if condition
                .change(lineup, &Choices::default())
                .is_some_and(|change| change.is_for(about))
            {
                conditions::prepare(&[condition], lineup, self.inquiry.listener)?;
            }
            match condition.fit(lineup, about) {
                Fit::Applies => self.within(time_left, 1, &mut pursuit, |pursuit| {
                    let guesses = condition.guesses(&self.clues(self.usual.agreed));
                    pursuit.best = self.round(pursuit, guesses, self.usual.agreed)?;
                    Ok(())
                })?,
                Fit::Unavailable(reason) => pursuit.obstacle = Some(reason),
                Fit::NothingToChange => {}
                Fit::Unsupported | Fit::OfOtherBuilds => continue,
            }
            pursuits.push(pursuit);
            if is_done(&pursuits) {
                break;
            }
        }
        let mut sensitive: Vec<usize> =
            (0..pursuits.len()).filter(|&at| !pursuits[at].outcomes.is_empty()).collect();
        sensitive.sort_by_key(|&at| pursuits[at].best.is_none());
        for (done, &at) in sensitive.iter().enumerate() {
            if !is_done(&pursuits) {
                self.within(
                    time_left,
                    (sensitive.len() - done) as u32,
                    &mut pursuits[at],
                    |pursuit| self.refine(pursuit),
                )?;
            }
        }
        tried.extend(pursuits.iter().map(|pursuit| self.attempt(pursuit)));
        let luck =
            (pursuits.iter().filter(|own| !own.outcomes.is_empty()).count().max(1) as f64).log2();
        let best =
            pursuits.into_iter().rev().filter_map(|own| own.best).max_by_key(|lead| lead.agreed);
        Ok(best.map(|lead| Lead { luck: lead.luck + luck, ..lead }))
    }

    fn is_whole(&self, lead: Option<&Lead>) -> bool {
        lead.is_some_and(|lead| lead.agreed == self.log.checkpoints.len())
    }

    /// Does some work in one of so many shares of the time that is left.
    fn within(
        &self,
        time_left: &mut Duration,
        shares: u32,
        pursuit: &mut Pursuit,
        work: impl FnOnce(&mut Pursuit) -> Result<()>,
    ) -> Result<()> {
        let (started, name) = (Instant::now(), pursuit.condition.name());
        (self.inquiry.listener)(Event::Working(&format!(
            "{}: trying {}+{name}",
            self.log.name,
            self.runtime.about().name
        )));
        if interrupt::within(Some(*time_left / shares), || work(pursuit))?.is_none() {
            pursuit.obstacle = Some("the time ran out; give it more with --time".into());
        }
        *time_left = time_left.saturating_sub(started.elapsed());
        Ok(())
    }

    /// For a side that agrees with so many checkpoints.
    fn clues(&self, agreed: usize) -> Clues<'_> {
        let Self { inquiry, oracle, runtime, log, .. } = *self;
        let end = log.checkpoints[agreed].tick;
        let window = log.last_tick_before(agreed).unwrap_or(0)..end;
        Clues { oracle, runtime, case: inquiry.case, window, earlier: &inquiry.earlier }
    }

    /// Extends the best guess of each round in turn, until one gives the whole log.
    fn refine(&self, pursuit: &mut Pursuit) -> Result<()> {
        for guesses in
            pursuit.condition.refinements(&self.clues(self.usual.agreed), &Choices::default())?
        {
            let mut next = self.round(pursuit, guesses, self.usual.agreed)?;
            while let Some(lead) = next {
                if pursuit.best.as_ref().is_none_or(|best| best.agreed < lead.agreed) {
                    pursuit.best = Some(lead.clone());
                }
                if self.is_whole(Some(&lead)) {
                    return Ok(());
                }
                next = self.extended(pursuit, &lead)?;
            }
        }
        Ok(())
    }

    fn extended(&self, pursuit: &mut Pursuit, lead: &Lead) -> Result<Option<Lead>> {
        for guesses in
            pursuit.condition.refinements(&self.clues(lead.agreed), &lead.variation.choices)?
        {
            if let Some(further) = self.round(pursuit, guesses, lead.agreed)? {
                return Ok(Some(Lead { luck: lead.luck + further.luck, ..further }));
            }
        }
        Ok(None)
    }

    /// The guess that gets furthest past the checkpoint at `position`, if any gets past it.
    fn round(
        &self,
        pursuit: &mut Pursuit,
        mut guesses: Vec<Choices>,
        position: usize,
    ) -> Result<Option<Lead>> {
        let mut seen = HashSet::new();
        guesses.retain(|choices| seen.insert(FxBuildHasher.hash_one(choices)));
        let (mut advances, condition) = (Vec::new(), pursuit.condition);
        for batch in guesses.chunks(BATCH) {
            let variations = batch.iter().map(|choices| Variation {
                condition,
                runtime: self.runtime.about().name.clone(),
                choices: choices.clone(),
            });
            let readings = parallel::map(self.inquiry.jobs, variations.collect(), |own| {
                (self.read(&own, position), own)
            });
            for (reading, variation) in readings {
                let reading = match reading? {
                    Ok(reading) => reading,
                    Err(obstacle) => {
                        pursuit.obstacle = Some(obstacle);
                        continue;
                    }
                };
                pursuit.runs += 1;
                if reading.values[..=position] != self.usual.values[..=position] {
                    pursuit.outcomes.insert(FxBuildHasher.hash_one(&reading.values[..=position]));
                }
                advances.extend((reading.agreed > position).then_some((reading.agreed, variation)));
            }
            if advances.len() >= ENOUGH_ADVANCES
                || advances.iter().any(|(agreed, _)| *agreed == self.log.checkpoints.len())
            {
                break;
            }
        }
        let luck = (pursuit.outcomes.len().max(1) as f64).log2();
        let best = advances.into_iter().rev().max_by_key(|(agreed, _)| *agreed);
        Ok(best.map(|(agreed, variation)| Lead { variation, agreed, luck }))
    }

    /// Plays up to the checkpoint at `position`, and then ever further while it agrees. The inner error says
    /// why the guess cannot be played.
    fn read(&self, variation: &Variation, position: usize) -> Result<Result<Reading, String>> {
        let (side, all) = (
            Side { runtime: self.runtime, variation: Some(variation) },
            self.log.checkpoints.len(),
        );
        let mut count = position + 1;
        loop {
            let Some(reading) =
                tolerate(Reading::take(self.oracle, side, self.inquiry.case, self.log, count))?
            else {
                return Ok(Err("the game breaks its contract under it".into()));
            };
            if let Some(Stop::Lacks(hook)) = reading.stop {
                return Ok(Err(format!("the game has no `{hook}`")));
            } else if reading.agreed < count || count == all {
                return Ok(Ok(reading));
            }
            count = all.min(2 * count + 8);
        }
    }

    fn attempt(&self, pursuit: &Pursuit) -> Attempt {
        let result = match (&pursuit.best, &pursuit.obstacle) {
            (Some(lead), _) => self.log.agreement(lead.agreed),
            (None, Some(obstacle)) if pursuit.outcomes.is_empty() => obstacle.clone(),
            (None, Some(obstacle)) => format!("changes the run, but {obstacle}"),
            (None, None) if pursuit.outcomes.is_empty() => "changes nothing".into(),
            (None, None) => "changes the run, but never into this one".into(),
        };
        Attempt {
            side: format!("{}+{}", self.runtime.about().name, pursuit.condition.name()),
            runs: pursuit.runs,
            result,
        }
    }
}
