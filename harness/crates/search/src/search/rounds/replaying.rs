//! The start of every search: the stored repros and the recorded play.

use std::path::{Path, PathBuf};

use super::intake::{CaseSource, Passing};
use super::{FILES_AT_ONCE, Job, Search};
use crate::corpus::{CaseKind, StoredCase};
use crate::error::Result;
use crate::event::{Kind, Phase};
use crate::interrupt;
use crate::search::stored;

impl Search<'_, '_> {
    /// Replays the repros, and then the recorded play for at most half of the time that is left.
    pub(super) fn replay_stored(&mut self) -> Result<()> {
        self.replay_all(CaseKind::Repros)?;
        self.has_replayed_repros = true;
        let (before, time) =
            (self.intake.tally.summary.replayed, interrupt::time_left().map(|left| left / 2));
        if self.intake.oracle.disagreement != Kind::Drift
            && interrupt::within(time, || self.replay_all(CaseKind::Replays))?.is_none()
        {
            let all = self.own_paths(CaseKind::Replays)?.len();
            let summary = &mut self.intake.tally.summary;
            summary.notes.push(format!("the time allowed for only {} of the {all} recorded replays; with --cases, all are played", summary.replayed - before));
        }
        Ok(())
    }

    pub(super) fn read(&self, path: &Path) -> Result<StoredCase> {
        StoredCase::read(path, &self.intake.results.project.relative(path), |_| {
            Ok(&self.lineup.game)
        })
    }

    fn own_paths(&self, kind: CaseKind) -> Result<Vec<PathBuf>> {
        let paths = kind.paths(self.intake.results.project, &self.lineup.game)?;
        Ok((0..)
            .zip(paths)
            .filter(|(position, _)| self.owns(*position))
            .map(|(_, path)| path)
            .collect())
    }

    fn replay_all(&mut self, kind: CaseKind) -> Result<()> {
        for paths in self.own_paths(kind)?.chunks(FILES_AT_ONCE) {
            self.intake.announce(Phase::Replaying);
            let jobs = paths.iter().filter_map(|path| self.job(kind, path).transpose());
            self.work(jobs.collect::<Result<_>>()?)?;
        }
        Ok(())
    }

    fn job(&self, kind: CaseKind, path: &Path) -> Result<Option<Job>> {
        let (file, name) = (self.read(path)?, self.intake.results.project.relative(path));
        // Drift shows only against a release, and a release only shows drift.
        let is_drift =
            file.finding.as_ref().is_some_and(|finding| finding.kind == Kind::Drift.to_string());
        let seeks_drift = self.intake.oracle.disagreement == Kind::Drift;
        if seeks_drift && !(is_drift && file.version == Some(self.lineup.game.version)) {
            return Ok(None);
        }
        let mut trial = stored::trial(self.lineup, &name, &file)?;
        if kind == CaseKind::Replays {
            // Recorded play reaches places that the search may not, so every condition is tried on it.
            (trial.pairings, trial.players) =
                (self.plan.all(), self.schedule.affordable(file.case.ticks));
            return Ok(Some(Job::Compare(trial, CaseSource::Recording(path.into()))));
        }
        trial.pairings = self.plan.essential();
        let passing = match &stored::absent_runtimes(self.lineup, &file)[..] {
            _ if is_drift != seeks_drift => Passing::Expected,
            [] => Passing::Fixed,
            absent => Passing::Doubtful(format!(
                "{name} passes, but was found with {}, which did not run",
                absent.join(", ")
            )),
        };
        let is_unfinished =
            is_drift == seeks_drift && file.finding.is_some_and(|finding| finding.unfinished);
        Ok(Some(Job::Compare(
            trial,
            CaseSource::Repro { path: path.into(), is_unfinished, passing },
        )))
    }
}
