//! Holds a case to what other machines wrote down of it, and looks for what reproduces their numbers.
//!
//! A *log* is such a file. Each of its *checkpoints* is a checksum, a digest or a state at one tick.

mod checksum;
mod explanation;
mod finding;
mod log;
mod others;
mod reading;
mod search;
pub mod trace;

use std::sync::Arc;
use std::time::Duration;

pub use log::Log;

use self::explanation::Explanation;
use self::reading::Reading;
use crate::case::Case;
use crate::error::{Error, Result};
use crate::event::{Event, Finding, Kind, Listener};
use crate::oracle::{Oracle, Side};
use crate::parallel;
use crate::project::Project;
use crate::runtime::{Lineup, Report, Runtime, Stop};

/// How long guesses are tried for one log, unless the user says.
pub const USUAL_TIME: Duration = Duration::from_secs(35);

pub struct Inquiry<'a> {
    pub project: &'a Project,
    pub lineup: &'a Lineup,
    pub case: &'a Case,
    /// Runs that the player may have played before this one, the likeliest first.
    pub earlier: Vec<Case>,
    /// Whether to try engines and platforms that the project does not name.
    pub tries_installed: bool,
    pub tries_releases: bool,
    pub time: Duration,
    pub jobs: usize,
    pub listener: Listener<'a>,
}

pub struct Examined {
    /// One for each log that some runtime differs from, or for several that are alike.
    pub findings: Vec<Finding>,
    /// Whom each log agrees with.
    pub notes: Vec<String>,
}

/// A log, and what each runtime that can be held to it gives.
struct Compared<'a> {
    log: &'a Log,
    /// Never empty.
    sides: Vec<(&'a Arc<dyn Runtime>, Reading)>,
}

impl Inquiry<'_> {
    /// Each log must have a checkpoint.
    pub fn examine(&self, mut logs: Vec<Log>) -> Result<Examined> {
        let oracle = Oracle::new(self.lineup, Kind::Mismatch);
        for log in logs.iter_mut().filter(|log| !log.has_fields.is_empty()) {
            let (side, mut state) = (Side::plain(self.lineup.fastest(0).as_ref()), Vec::new());
            reading::watch(&oracle, side, self.case, Report::State, &[0], |_, sight| {
                state.clone_from(&sight.bytes)
            })?;
            log.narrow_to_its_fields(&state)?;
        }
        logs.iter()
            .flat_map(|log| &log.warnings)
            .for_each(|warning| (self.listener)(Event::Warning(warning)));
        let all = logs.iter().map(|log| self.compare(&oracle, log)).collect::<Result<Vec<_>>>()?;

        let mut findings: Vec<Finding> = Vec::new();
        for compared in all.iter().filter(|own| !own.is_agreed()) {
            let tick = compared.log.checkpoints[compared.nearest_dissenter().1.agreed].tick;
            let sides_with_earlier = findings.iter().any(|known| {
                let file = known.detail.evidence.as_ref().map(|own| &own.file);
                let group = known
                    .groups
                    .iter()
                    .find(|group| file.is_some_and(|file| group.runtimes.contains(file)));
                known.tick == tick
                    && group.is_some_and(|group| group.runtimes.contains(&compared.log.name))
            });
            if sides_with_earlier {
                continue;
            }
            let shift = self.shift(&oracle, compared)?;
            let explanation = if shift.is_some() {
                Explanation::default()
            } else {
                explanation::explain(self, compared)?
            };
            let mut finding = finding::finding(self, compared, &all, explanation)?;
            if let Some(way) = shift {
                finding.detail.help = Some(format!(
                    "the file agrees if its ticks are all one {way}. Tick 0 is the state after `init`, before any step"
                ));
            }
            findings.push(finding);
        }
        Ok(Examined { findings, notes: all.iter().filter_map(Compared::note).collect() })
    }

    fn compare<'c>(&'c self, oracle: &Oracle<'_>, log: &'c Log) -> Result<Compared<'c>> {
        let read = |runtime: &'c Arc<dyn Runtime>| {
            Ok((
                runtime,
                Reading::take(
                    oracle,
                    Side::plain(runtime.as_ref()),
                    self.case,
                    log,
                    log.checkpoints.len(),
                )?,
            ))
        };
        let readings = parallel::map(self.jobs, self.lineup.runtimes.iter().collect(), read);
        let (lacking, sides): (Vec<_>, Vec<_>) = readings
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .partition(|(_, own)| matches!(own.stop, Some(Stop::Lacks(_))));
        if sides.is_empty() {
            return Err(Error::Refused(format!(
                "{} has checksums, and {} has no `checksum` hook to compare them with",
                log.name, self.lineup.game.name
            )));
        } else if !lacking.is_empty() {
            let names: Vec<&str> =
                lacking.iter().map(|(runtime, _)| runtime.about().name.as_str()).collect();
            (self.listener)(Event::Warning(&format!(
                "{} is not compared with {}, for want of a `checksum` hook",
                log.name,
                names.join(", ")
            )));
        }
        Ok(Compared { log, sides })
    }

    /// Which way a log's ticks must move by one to agree, where it counts them in another way.
    fn shift(&self, oracle: &Oracle<'_>, compared: &Compared<'_>) -> Result<Option<&'static str>> {
        const FEWEST_CHECKPOINTS: usize = 3;
        for (step, way) in [(1, "higher"), (-1, "lower")] {
            let mut shifted = compared.log.clone();
            shifted.checkpoints.retain_mut(|own| {
                own.tick
                    .checked_add_signed(step)
                    .filter(|tick| *tick <= self.case.ticks)
                    .map(|tick| own.tick = tick)
                    .is_some()
            });
            let (count, (runtime, usual)) =
                (shifted.checkpoints.len(), compared.nearest_dissenter());
            let misses = (0..compared.log.checkpoints.len())
                .filter(|&at| !usual.agrees(compared.log, at))
                .count();
            if misses >= FEWEST_CHECKPOINTS
                && Reading::take(oracle, Side::plain(runtime.as_ref()), self.case, &shifted, count)?
                    .agreed
                    == count
            {
                return Ok(Some(way));
            }
        }
        Ok(None)
    }
}

impl<'a> Compared<'a> {
    fn is_agreed(&self) -> bool {
        self.sides.iter().all(|(_, own)| own.agreed == self.log.checkpoints.len())
    }

    /// Of the runtimes that differ from the log, the one that does so last. There must be one.
    fn nearest_dissenter(&self) -> (&'a Arc<dyn Runtime>, &Reading) {
        let dissenters =
            self.sides.iter().filter(|(_, own)| own.agreed < self.log.checkpoints.len());
        let shares_with_agreeing = |runtime: &Arc<dyn Runtime>| {
            self.sides.iter().any(|(other, own)| {
                own.agreed == self.log.checkpoints.len()
                    && other.about().shares_build(runtime.about())
            })
        };
        let nearest = dissenters
            .rev()
            .max_by_key(|(runtime, own)| (own.agreed, shares_with_agreeing(runtime)));
        nearest.map(|(runtime, own)| (*runtime, own)).expect("some runtime differs")
    }

    /// Whether the log agrees with a runtime up to a checkpoint at `tick` or after it.
    fn follows(&self, runtime: &str, tick: u32) -> bool {
        let own = self.sides.iter().find(|(own, _)| own.about().name == runtime);
        own.is_some_and(|(_, reading)| {
            self.log.checkpoints[..reading.agreed].last().is_some_and(|last| last.tick >= tick)
        })
    }

    fn note(&self) -> Option<String> {
        let (count, last) = (self.log.checkpoints.len(), self.log.checkpoints.last()?.tick);
        let agreeing: Vec<&str> = self
            .sides
            .iter()
            .filter(|(_, own)| own.agreed == count)
            .map(|(own, _)| own.about().name.as_str())
            .collect();
        (!agreeing.is_empty()).then(|| {
            format!(
                "{} agrees with {} at every checkpoint: {count}, up to tick {last}",
                self.log.name,
                agreeing.join(", ")
            )
        })
    }
}
