//! The faults found so far: many symptoms become one finding, with one repro.

mod describe;
mod reduce;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use self::describe::confirmed;
pub use self::reduce::Sighting;
use self::reduce::lean;
use crate::corpus::{ConditionNote, FindingNote, Shelf, StoredCase};
use crate::error::{Error, Result};
use crate::event::{Cause, Event, Finding, Kind, Listener, Size};
use crate::explain::{Explanation, explain, is_of_builds};
use crate::oracle::{Condition, Experiment, Oracle, Signature, Variation};
use crate::project::{Game, Limits, Project};
use crate::shrink::USUAL_BUDGET;

/// Past this many findings, the rest get less shrinking, so that a hopeless port still checks quickly.
const FULLY_SHRUNK: usize = 6;
/// The hits of a mismatch at which its cause is checked again, in case one path hides two faults.
const RECHECKED_HITS: [u64; 3] = [2, 4, 8];

pub struct Ledger<'a> {
    project: &'a Project,
    pub oracle: Oracle<'a>,
    listener: Listener<'a>,
    faults: Vec<Fault>,
    /// The fault behind each signature, for allowed symptoms and for others.
    known: HashMap<(Signature, bool), usize>,
    /// The game's limits, lowered wherever it is already known to pass them.
    pub lean_limits: Limits,
    /// Whether findings are minimized and explained.
    pub shrinks: bool,
}

struct Fault {
    finding: Finding,
    condition: Option<&'static dyn Condition>,
    key: String,
    allowed_by: Option<usize>,
    /// The repro, if this run wrote it.
    written: Option<PathBuf>,
    /// Whether a finding of another kind has turned out to be the same fault.
    is_outranked: bool,
}

/// Where a symptom was met.
#[derive(Clone, Copy)]
pub enum Origin<'p> {
    /// In the search, after this many cases and seconds.
    Search { cases: u64, seconds: f64 },
    /// In a case file that is reported as it is.
    File(&'p Path),
}

impl<'a> Ledger<'a> {
    pub fn new(project: &'a Project, oracle: Oracle<'a>, listener: Listener<'a>) -> Self {
        Self {
            project,
            lean_limits: oracle.limits,
            shrinks: true,
            oracle,
            listener,
            faults: Vec::new(),
            known: HashMap::new(),
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.faults.iter().filter(|fault| !fault.is_outranked).map(|fault| &fault.finding)
    }

    pub fn is_allowance_used(&self, entry: usize) -> bool {
        self.faults.iter().any(|fault| fault.allowed_by == Some(entry))
    }

    fn known_fault(&self, sighting: &Sighting) -> Option<usize> {
        self.known.get(&identity(sighting)).copied()
    }

    /// Takes in a symptom that was met under `limits`.
    pub fn enter(
        &mut self,
        mut sighting: Sighting,
        limits: Limits,
        origin: Origin<'_>,
    ) -> Result<()> {
        if limits != self.oracle.limits
            && sighting.symptom.failure().is_some()
            && self.known_fault(&sighting).is_none()
        {
            let Some(symptom) = self
                .oracle
                .focused_on(&sighting.symptom)
                .judge(&sighting.experiment, None)?
                .symptom
            else {
                // Honest work was cut short, so the lean limits are too lean for this game.
                self.lean_limits = self.oracle.limits;
                return Ok(());
            };
            sighting.symptom = symptom;
        }
        let first_identity = identity(&sighting);
        let fault = match self.known_fault(&sighting) {
            Some(fault) if !self.hides_another(fault, &sighting)? => self.hit(fault),
            Some(_) => self.investigate(sighting, origin)?,
            None => {
                let sighting = sighting.cross_checked(&self.oracle)?;
                match self.known_fault(&sighting) {
                    Some(fault) => self.hit(fault),
                    None => self.investigate(sighting, origin)?,
                }
            }
        };
        self.known.entry(first_identity).or_insert(fault);
        Ok(())
    }

    fn hit(&mut self, fault: usize) -> usize {
        self.faults[fault].finding.detail.hits += 1;
        fault
    }

    fn causes(&self, sighting: &Sighting) -> Result<Explanation> {
        if !self.shrinks {
            return Ok(Explanation::default());
        }
        let Sighting { experiment, symptom } = sighting.cut(&self.oracle);
        explain(&sighting.cheap_oracle(&self.oracle), &experiment, &symptom)
    }

    /// Whether a symptom at a known path has a cause of a class that no finding has.
    fn hides_another(&self, fault: usize, sighting: &Sighting) -> Result<bool> {
        let known = &self.faults[fault].finding;
        if known.kind != Kind::Mismatch
            || !RECHECKED_HITS.contains(&(known.detail.hits + 1))
            || confirmed(&known.causes).next().is_none()
        {
            return Ok(false);
        }
        let causes = self.causes(sighting)?.causes;
        let is_known = |class: &str| {
            self.findings()
                .flat_map(|finding| &finding.causes)
                .any(|cause| cause.class.to_string() == class)
        };
        Ok(confirmed(&causes).next().is_some()
            && confirmed(&causes).all(|(.., class)| !is_known(&class)))
    }

    /// The finding of this sighting's kind that has one of these confirmed causes.
    fn sharing_cause(&self, sighting: &Sighting, causes: &[Cause]) -> Option<usize> {
        self.faults.iter().position(|fault| {
            let is_alike = fault.finding.kind == sighting.symptom.kind
                && fault.allowed_by == sighting.symptom.allowed_by;
            let known = &fault.finding.causes;
            let shares_line =
                confirmed(known).any(|own| confirmed(causes).any(|cause| cause == own));
            is_alike
                && (shares_line
                    || causes.iter().any(|cause| is_of_builds(cause) && known.contains(cause)))
        })
    }

    fn investigate(&mut self, first: Sighting, origin: Origin<'_>) -> Result<usize> {
        let game = &self.oracle.lineup.game;
        let has_explained_peer = self.findings().any(|finding| {
            finding.kind == first.symptom.kind && confirmed(&finding.causes).next().is_some()
        });
        if has_explained_peer
            && let Some(fault) = self.sharing_cause(&first, &self.causes(&first)?.causes)
        {
            return Ok(self.hit(fault));
        }
        let started = Instant::now();
        let (sighting, is_lean_safe) = match origin {
            Origin::File(_) => (first.clone(), true),
            Origin::Search { .. } => {
                (self.listener)(Event::Working(&format!(
                    "minimizing a {} in {}",
                    first.symptom.kind, game.name
                )));
                let budget_ticks = match self.faults.len() {
                    _ if !self.shrinks => 0,
                    ..FULLY_SHRUNK => USUAL_BUDGET,
                    _ => USUAL_BUDGET / 16,
                };
                first.minimized(&self.oracle, budget_ticks)?
            }
        };
        let shrink_seconds = started.elapsed().as_secs_f64();
        if let Some(failure) = sighting.symptom.failure().filter(|_| is_lean_safe) {
            self.lean_limits = lean(self.lean_limits, failure.how);
        }
        let explanation = self.causes(&sighting)?;
        let fault = match self.sharing_cause(&sighting, &explanation.causes) {
            Some(fault) => self.hit(fault),
            None => {
                let mut finding = describe::finding(&self.oracle, &sighting, explanation)?;
                self.place_panics(&mut finding);
                match origin {
                    Origin::File(path) => finding.repro = Some(self.project.relative(path)),
                    Origin::Search { cases, seconds } => {
                        let case = &first.experiment.case;
                        finding.detail.shrunk_from = Some(Size {
                            ticks: case.ticks,
                            changes: case.entries(&game.schema).count(),
                        });
                        (finding.detail.found_after_cases, finding.detail.found_after_seconds) =
                            (cases, seconds);
                        finding.detail.shrink_seconds = shrink_seconds;
                    }
                }
                self.add(finding, &sighting)?
            }
        };
        self.known.entry(identity(&sighting)).or_insert(fault);
        Ok(fault)
    }

    /// A Rust panic names its file from the crate's workspace, and a cause does from the project.
    fn place_panics(&self, finding: &mut Finding) {
        let Some(rust) = &self.oracle.lineup.game.sources.rust else { return };
        let files = finding.causes.iter_mut().filter_map(|cause| cause.file.as_mut());
        for file in files.filter(|file| file.ends_with(".rs")) {
            let mut paths = rust.folder.ancestors().map(|folder| folder.join(&*file));
            if let Some(path) = paths.find(|path| path.is_file()) {
                *file = self.project.relative(&path);
            }
        }
    }

    fn add(&mut self, finding: Finding, sighting: &Sighting) -> Result<usize> {
        let game = &self.oracle.lineup.game;
        let (key, allowed_by) = (sighting.symptom.signature().key, sighting.symptom.allowed_by);
        // One entry of `allow` accepts one finding, however many paths it covers.
        if let Some(fault) = self
            .faults
            .iter()
            .position(|fault| allowed_by.is_some() && fault.allowed_by == allowed_by)
        {
            return Ok(self.hit(fault));
        }
        let condition = sighting.experiment.variation.as_ref().map(|variation| variation.condition);
        let mut new =
            Fault { finding, condition, key, allowed_by, written: None, is_outranked: false };
        if let Some(fault) = self.faults.iter().position(|known| known.outranks(&new)) {
            return Ok(self.hit(fault));
        }
        if new.finding.repro.is_none() {
            let label = new.finding.path.clone().unwrap_or_else(|| new.finding.kind.to_string());
            let existing = Shelf::Repros.paths(self.project, game)?;
            let path = Shelf::Repros.store(
                self.project,
                game,
                &label,
                &repro(game, &new.finding, &sighting.experiment),
            )?;
            new.finding.repro = Some(self.project.relative(&path));
            new.written = Some(path).filter(|path| !existing.contains(path));
        }
        for known in self.faults.iter_mut().filter(|known| new.outranks(known)) {
            known.is_outranked = true;
            known
                .written
                .take()
                .map(|path| std::fs::remove_file(&path).map_err(Error::file(&path)))
                .transpose()?;
        }
        self.faults.push(new);
        Ok(self.faults.len() - 1)
    }
}

impl Fault {
    /// Whether the other is this same fault, seen under a kind that says less about it.
    fn outranks(&self, other: &Self) -> bool {
        let (own, theirs) = (confirmed(&self.finding.causes), confirmed(&other.finding.causes));
        let shares_line = own
            .clone()
            .any(|(file, line, _)| theirs.clone().any(|cause| (cause.0, cause.1) == (file, line)));
        let is_unexplained = own.clone().next().is_none() || theirs.clone().next().is_none();
        let is_same_fault = shares_line || self.key == other.key && is_unexplained;
        let ranks_higher = match (self.condition, other.condition) {
            (Some(own), _) => own.outranks().contains(&other.finding.kind),
            (None, Some(theirs)) => {
                self.finding.kind == Kind::Mismatch && theirs.yields_to_mismatch()
            }
            (None, None) => false,
        };
        ranks_higher && is_same_fault && self.allowed_by.is_none() && other.allowed_by.is_none()
    }
}

fn identity(sighting: &Sighting) -> (Signature, bool) {
    (sighting.symptom.signature(), sighting.symptom.allowed_by.is_some())
}

fn repro(game: &Game, finding: &Finding, experiment: &Experiment) -> StoredCase {
    let condition =
        experiment.variation.clone().map(|Variation { condition, runtime, choices }| {
            ConditionNote {
                name: condition.name().into(),
                runtime,
                ticks: choices.ticks,
                options: choices.options,
                other: choices.other,
            }
        });
    let note = FindingNote {
        id: finding.id.clone(),
        kind: finding.kind.to_string(),
        tick: finding.tick,
        path: finding.path.clone(),
        message: finding.message.clone(),
    };
    StoredCase {
        finding: Some(note),
        condition,
        runtimes: finding.detail.runtimes.clone(),
        ..StoredCase::plain(game, experiment.case.clone())
    }
}

/// Minimizes, explains and stores whatever one experiment shows.
pub fn minimize(
    project: &Project,
    oracle: &Oracle<'_>,
    experiment: &Experiment,
) -> Result<Vec<Finding>> {
    let mut ledger = Ledger::new(project, oracle.clone(), &|_| {});
    for symptom in oracle.judge_fully(experiment, None)?.1 {
        let sighting = Sighting { experiment: experiment.clone(), symptom };
        ledger.enter(sighting, oracle.limits, Origin::Search { cases: 0, seconds: 0.0 })?;
    }
    Ok(ledger.findings().cloned().collect())
}
