//! The start of every search: the stored repros and the recorded play.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{Done, FILES_AT_ONCE, Job, Search};
use crate::corpus::{Shelf, StoredCase};
use crate::error::Result;
use crate::event::Kind;
use crate::search::stored;
use crate::triage::Origin;

impl Search<'_> {
    /// Replays the repros and the recorded play.
    pub fn replay_stored(&mut self) -> Result<()> {
        let is_drift = self.ledger.oracle.disagreement == Kind::Drift;
        for &shelf in if is_drift { &[Shelf::Repros][..] } else { &[Shelf::Repros, Shelf::Replays] }
        {
            let mut paths = shelf.paths(self.project, &self.lineup.game)?;
            let mut positions = 0..;
            paths.retain(|_| positions.next().is_some_and(|position| self.owns(position)));
            for paths in paths.chunks(FILES_AT_ONCE) {
                if !(self.options.fail_fast && self.has_failed()) {
                    self.timed(|search, started| search.replay_files(shelf, paths, started))?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn read(&self, path: &Path) -> Result<StoredCase> {
        StoredCase::read(path, &self.project.relative(path), |_| Ok(&self.lineup.game))
    }

    fn replay_files(&mut self, shelf: Shelf, paths: &[PathBuf], started: Instant) -> Result<()> {
        let (mut files, mut jobs) = (Vec::new(), Vec::new());
        for path in paths {
            let (file, name) = (self.read(path)?, self.project.relative(path));
            // Drift shows only against a release, and a release only shows drift.
            let is_drift = file
                .finding
                .as_ref()
                .is_some_and(|finding| finding.kind == Kind::Drift.to_string());
            if self.ledger.oracle.disagreement == Kind::Drift
                && !(is_drift && file.version == Some(self.lineup.game.version))
            {
                continue;
            }
            let mut trial = stored::trial(self.lineup, &name, &file)?;
            // Recorded play reaches places that the search may not, so every condition is tried on it.
            trial.pairings =
                self.plan.for_case(if shelf == Shelf::Replays { 0 } else { u64::MAX }, 0);
            jobs.push(Job::Compare(trial));
            files.push((path, name, file, is_drift));
        }
        let limits = self.ledger.lean_limits;
        for ((path, name, file, is_drift), done) in
            files.into_iter().zip(self.work(jobs, limits, None)?)
        {
            let Done::Compared(_, verdicts) = done else { continue };
            self.tally.summary.replayed += 1;
            let origin = if shelf == Shelf::Repros {
                Origin::File(path)
            } else {
                Origin::Search {
                    cases: 0,
                    seconds: self.seconds() + started.elapsed().as_secs_f64(),
                }
            };
            if shelf == Shelf::Repros
                && verdicts.symptoms.is_empty()
                && is_drift == (self.ledger.oracle.disagreement == Kind::Drift)
            {
                match &stored::absent_runtimes(self.lineup, &file)[..] {
                    [] => self.tally.summary.fixed += 1,
                    absent => self.tally.summary.notes.push(format!(
                        "{name} passes, but was found with {}, which did not run",
                        absent.join(", ")
                    )),
                }
            }
            self.take_in(verdicts, limits, origin)?;
        }
        Ok(())
    }
}
