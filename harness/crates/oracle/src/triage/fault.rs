//! One fault: the best experiment known to show it, its causes and its stored repro.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::describe::{self, confirmed};
use super::illustrate::Illustration;
use super::sighting::{Sighting, touched_fields};
use crate::corpus::{CaseKind, ConditionNote, FindingNote, StoredCase};
use crate::error::{Error, Result};
use crate::event::{Cause, Class, Kind, RuntimeSummary, Size};
use crate::explain::{Explanation, is_of_builds};
use crate::oracle::{Condition, Oracle, Variation};
use crate::project::{Game, Project};
use crate::state::Path;

pub struct Fault {
    pub game: Game,
    pub runtimes: Vec<RuntimeSummary>,
    pub sighting: Sighting,
    pub explanation: Explanation,
    pub illustration: Illustration,
    pub repro: Option<Repro>,
    /// `None` for a case file that is reported as it is.
    pub met: Option<Met>,
    pub first_size: Size,
    pub hits: u64,
    pub shrink_seconds: f64,
    /// Fields that came to differ after it, and have no cause of their own.
    pub spreads_to: BTreeSet<Path>,
    /// Whether it has had its turn to be shrunk and explained.
    pub has_had_turn: bool,
    pub is_finished: bool,
}

/// How much searching came before a symptom.
#[derive(Clone, Copy, Default)]
pub struct Met {
    pub cases: u64,
    pub seconds: f64,
}

pub struct Repro {
    pub path: PathBuf,
    /// Whether a better repro may take its place.
    pub is_replaceable: bool,
}

impl Fault {
    pub fn new(
        oracle: &Oracle<'_>,
        sighting: &Sighting,
        met: Option<Met>,
        repro: Option<Repro>,
    ) -> Self {
        let (game, case) = (&oracle.lineup.game, &sighting.experiment.case);
        Self {
            game: game.clone(),
            runtimes: oracle.lineup.summaries(),
            first_size: Size { ticks: case.ticks, changes: case.entries(&game.schema).count() },
            sighting: sighting.clone(),
            explanation: Explanation::default(),
            illustration: Illustration::default(),
            repro,
            met,
            hits: 1,
            shrink_seconds: 0.0,
            spreads_to: BTreeSet::new(),
            has_had_turn: false,
            is_finished: false,
        }
    }

    pub fn kind(&self) -> Kind {
        self.sighting.symptom.kind
    }

    pub fn allowed_by(&self) -> Option<usize> {
        self.sighting.symptom.allowed_by
    }

    pub fn causes(&self) -> &[Cause] {
        &self.explanation.causes
    }

    pub fn is_explained(&self) -> bool {
        confirmed(self.causes()).next().is_some()
    }

    pub fn condition(&self) -> Option<&'static dyn Condition> {
        self.sighting.experiment.variation.as_ref().map(|variation| variation.condition)
    }

    /// The fields that a comparison must leave out to go on past it.
    pub fn fields(&self) -> impl Iterator<Item = Path> {
        touched_fields(&self.sighting.symptom).into_iter().chain(self.spreads_to.iter().cloned())
    }

    /// Whether one of its confirmed causes is on a line with one of these.
    pub fn shares_line(&self, causes: &[Cause]) -> bool {
        confirmed(self.causes()).any(|(file, line, _)| {
            confirmed(causes).any(|other| (other.0, other.1) == (file, line))
        })
    }

    /// Whether it has one of these causes, of a sighting of its own kind.
    pub fn shares_cause(&self, sighting: &Sighting, causes: &[Cause]) -> bool {
        let is_alike = self.kind() == sighting.symptom.kind
            && self.allowed_by() == sighting.symptom.allowed_by;
        // A game has one recorder, whose losses show in whichever field they first reach.
        let is_of_recorder =
            |causes: &[Cause]| causes.iter().any(|cause| cause.class == Class::LostInRecording);
        is_alike
            && (is_of_recorder(self.causes()) && is_of_recorder(causes)
                || confirmed(self.causes()).any(|own| confirmed(causes).any(|cause| cause == own))
                || self.shares_cause_of_builds(causes))
    }

    /// Builds may part at several lines, of which each case confirms another.
    fn shares_cause_of_builds(&self, causes: &[Cause]) -> bool {
        let is_same = |a: &Cause, b: &Cause| {
            a == b || a.line.is_some() && (&a.class, &a.file, a.line) == (&b.class, &b.file, b.line)
        };
        causes
            .iter()
            .any(|cause| is_of_builds(cause) && self.causes().iter().any(|own| is_same(own, cause)))
    }

    /// Whether the other is this same fault, seen under a kind that says less about it.
    pub fn outranks(&self, other: &Self) -> bool {
        let ranks_higher = match (self.condition(), other.condition()) {
            (Some(own), _) => own.outranks().contains(&other.kind()),
            (None, Some(theirs)) => self.kind() == Kind::Mismatch && theirs.yields_to_mismatch(),
            (None, None) => false,
        };
        let [own_key, other_key] =
            [self, other].map(|fault| fault.sighting.symptom.signature().key);
        let is_same = self.shares_line(other.causes())
            || other.shares_cause_of_builds(self.causes())
            || own_key == other_key && !(self.is_explained() && other.is_explained());
        // What rests on addresses changes with anything, and leaves other conditions no cause to find.
        let absorbs = self.causes().iter().any(|own| own.confirmed && own.class == Class::Heap)
            && other.condition().is_some()
            && other.causes().is_empty()
            && other.sighting.symptom.failure().is_none();
        (ranks_higher && is_same || absorbs)
            && self.allowed_by().is_none()
            && other.allowed_by().is_none()
    }

    /// Stores what is known by now. The earlier repro is removed only once the new one is written.
    pub fn store(&mut self, project: &Project) -> Result<()> {
        if self.met.is_none() {
            return Ok(());
        }
        let (game, finding) = (&self.game, describe::finding(project, self));
        let condition = self.sighting.experiment.variation.clone().map(
            |Variation { condition, runtime, choices }| ConditionNote {
                name: condition.name().into(),
                runtime,
                ticks: choices.ticks,
                options: choices.options,
                other: choices.other,
            },
        );
        let stored = StoredCase {
            finding: Some(FindingNote::of(&finding)),
            condition,
            runtimes: finding.detail.runtimes,
            ..StoredCase::plain(game, self.sighting.experiment.case.clone())
        };
        let label = finding.path.unwrap_or_else(|| finding.kind.to_string());
        let existing = CaseKind::Repros.paths(project, game)?;
        let path = CaseKind::Repros.store(project, game, &label, &stored)?;
        if self.repro.as_ref().is_none_or(|repro| repro.path != path) {
            self.remove_repro()?;
            self.repro = Some(Repro { is_replaceable: !existing.contains(&path), path });
        }
        Ok(())
    }

    pub fn remove_repro(&mut self) -> Result<()> {
        let Some(Repro { path, is_replaceable: true }) = self.repro.take() else { return Ok(()) };
        match std::fs::remove_file(&path) {
            // Another shard may have met the same case.
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(Error::file(&path)(error))
            }
            _ => Ok(()),
        }
    }
}
