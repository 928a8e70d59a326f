//! Turns the many symptoms of each fault into one finding, with one repro.
//!
//! A fault is stored and announced as soon as it is met, which runs nothing. [`Triage::refine`] then
//! shrinks and explains it, and may find that it is another fault seen a second way.

mod describe;
mod fault;
mod illustrate;
mod minimize;
mod refine;
mod sighting;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path as FilePath;

pub use describe::{drift_help, drift_id};
pub use fault::Met;
pub use sighting::{Past, Sighting, touched_fields};

use self::fault::{Fault, Repro};
use self::sighting::lean;
use crate::case::Case;
use crate::error::Result;
use crate::event::{Event, Finding, Kind, Listener};
use crate::oracle::{Experiment, Oracle, Signature, Symptom};
use crate::project::{Limits, Project};
use crate::runtime::How;
use crate::state::Path;

/// The hits of a mismatch at which its cause is checked again, in case one path hides two faults.
const RECHECKED_HITS: [u64; 3] = [2, 4, 8];

/// A symptom's signature, and whether it is allowed.
type Identity = (Signature, bool);
/// Faults are numbered in the order in which they are met.
type FaultId = usize;

/// Gives cases that may reach what one does with fewer inputs, the shortest first.
pub type Shortcuts = fn(&Project, &Oracle<'_>, &Case) -> Result<Vec<Case>>;

pub struct Triage<'a> {
    project: &'a Project,
    listener: Listener<'a>,
    /// Whether faults are shrunk and explained.
    pub shrinks: bool,
    pub shortcuts: Option<Shortcuts>,
    faults: BTreeMap<FaultId, Fault>,
    faults_met: usize,
    known: HashMap<Identity, FaultId>,
    suspects: Vec<Suspect>,
    /// Symptoms that followed a fault and had no cause of their own. Met first in a case, each is still new.
    spread: HashSet<Signature>,
    /// The limits that the game is known to pass, or `None` once lowering them has cut honest work short.
    passed_limits: Option<HashSet<How>>,
    /// In rough seconds.
    spent: f64,
    turns: usize,
}

/// A symptom that is taken for part of a known fault, unless it has a cause of its own.
struct Suspect {
    sighting: Sighting,
    of: FaultId,
    met: Met,
}

/// Where a symptom was met.
#[derive(Clone, Copy)]
pub enum Origin<'p> {
    Search(Met),
    /// In a case file that is reported as it is.
    File(&'p FilePath),
    /// In a repro that an earlier run had no time to finish.
    Unfinished(&'p FilePath),
}

/// What workers need to know of the faults so far.
#[derive(Default)]
pub struct Known {
    identities: HashSet<Identity>,
    spread: HashSet<Signature>,
    /// The fields that the open faults of the plain comparison touch.
    pub fields: BTreeSet<Path>,
    /// Whether one runtime may give two runs for one case.
    pub doubts_repeats: bool,
}

impl Known {
    pub fn has_spread_to(&self, symptom: &Symptom) -> bool {
        self.spread.contains(&symptom.signature())
    }

    pub fn has(&self, symptom: &Symptom) -> bool {
        self.identities.contains(&identity(symptom))
    }
}

impl<'a> Triage<'a> {
    pub fn new(project: &'a Project, listener: Listener<'a>) -> Self {
        Self {
            project,
            listener,
            shrinks: true,
            shortcuts: None,
            faults: BTreeMap::new(),
            faults_met: 0,
            known: HashMap::new(),
            suspects: Vec::new(),
            spread: HashSet::new(),
            passed_limits: Some(HashSet::new()),
            spent: 0.0,
            turns: 0,
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.faults.values().map(|fault| describe::finding(self.project, fault)).collect()
    }

    pub fn count(&self) -> usize {
        self.faults.len()
    }

    /// Whether some fault is not allowed.
    pub fn has_open(&self) -> bool {
        self.faults.values().any(|fault| fault.allowed_by().is_none())
    }

    pub fn is_allowance_used(&self, entry: usize) -> bool {
        self.faults.values().any(|fault| fault.allowed_by() == Some(entry))
    }

    /// Whether something may outlive a run, so that an instance cannot be used twice.
    pub fn doubts_warm_instances(&self) -> bool {
        let doubts = |fault: &Fault| {
            fault.kind() == Kind::Flaky
                || fault.condition().is_some_and(|condition| condition.vouches_for_warm_instances())
        };
        self.faults.values().any(doubts)
    }

    /// How many cases have shown a hang that is not allowed.
    pub fn open_hangs(&self) -> u64 {
        let hangs = self
            .faults
            .values()
            .filter(|fault| fault.kind() == Kind::Hang && fault.allowed_by().is_none());
        hangs.map(|fault| fault.hits).sum()
    }

    pub fn known(&self) -> Known {
        let plain = self
            .faults
            .values()
            .filter(|fault| fault.condition().is_none() && fault.allowed_by().is_none());
        Known {
            identities: self.known.keys().cloned().collect(),
            spread: self.spread.clone(),
            fields: plain.flat_map(Fault::fields).collect(),
            doubts_repeats: self.doubts_warm_instances(),
        }
    }

    /// The game's limits, lowered wherever it is already known to pass them.
    pub fn lean_limits(&self, limits: Limits) -> Limits {
        self.passed_limits.iter().flatten().fold(limits, |limits, how| lean(limits, *how))
    }

    /// Notes that the lean limits have cut honest work short.
    pub fn restore_limits(&mut self) {
        self.passed_limits = None;
    }

    /// Takes in a symptom that is known, or was seen on fresh instances under the game's own limits.
    pub fn enter(
        &mut self,
        oracle: &Oracle<'_>,
        sighting: Sighting,
        origin: Origin<'_>,
    ) -> Result<()> {
        let met = if let Origin::Search(met) = origin { met } else { Met::default() };
        // One entry of `allow` accepts one finding, however many paths it covers.
        let allowed_by = sighting.symptom.allowed_by;
        let allowed = self
            .faults
            .iter()
            .find(|(_, fault)| allowed_by.is_some() && fault.allowed_by() == allowed_by);
        let known =
            self.known.get(&identity(&sighting.symptom)).or(allowed.map(|(id, _)| id)).copied();
        let follows = sighting.past.as_ref().filter(|_| sighting.symptom.failure().is_none());
        let earlier =
            follows.and_then(|past| self.known.get(&(past.earlier.clone(), false))).copied();
        match (known, earlier) {
            (Some(_), Some(_)) => {}
            (None, Some(of)) => self.suspects.push(Suspect { sighting, of, met }),
            (Some(id), None) => {
                self.known.insert(identity(&sighting.symptom), id);
                let fault = self.fault(id);
                fault.hits += 1;
                if fault.kind() == Kind::Mismatch && RECHECKED_HITS.contains(&fault.hits) {
                    self.suspects.push(Suspect { sighting, of: id, met });
                }
            }
            (None, None) => self.add(oracle, &sighting, origin)?,
        }
        Ok(())
    }

    /// Takes in whatever one experiment shows, as if it had been met `hits` times. Says if that is anything.
    pub fn examine(
        &mut self,
        oracle: &Oracle<'_>,
        experiment: &Experiment,
        hits: u64,
    ) -> Result<bool> {
        let symptoms = oracle.judge_fully(experiment, None)?.1;
        for symptom in &symptoms {
            self.enter(
                oracle,
                Sighting::new(experiment.clone(), symptom.clone()),
                Origin::Search(Met::default()),
            )?;
            self.fault(self.known[&identity(symptom)]).hits += hits - 1;
        }
        Ok(!symptoms.is_empty())
    }

    /// Forgets every drift with its repro, as when it turns out to be a change of shape.
    pub fn forget_drift(&mut self) -> Result<()> {
        for (_, mut fault) in self.faults.extract_if(.., |_, fault| fault.kind() == Kind::Drift) {
            fault.remove_repro()?;
        }
        self.known.retain(|_, id| self.faults.contains_key(id));
        self.suspects.clear();
        Ok(())
    }

    fn fault(&mut self, id: FaultId) -> &mut Fault {
        self.faults.get_mut(&id).expect("a fault's number is replaced wherever it is merged")
    }

    fn add(&mut self, oracle: &Oracle<'_>, sighting: &Sighting, origin: Origin<'_>) -> Result<()> {
        let repro =
            |path: &FilePath, is_replaceable| Some(Repro { path: path.into(), is_replaceable });
        let mut fault = match origin {
            Origin::Search(met) => Fault::new(oracle, sighting, Some(met), None),
            Origin::File(path) => Fault::new(oracle, sighting, None, repro(path, false)),
            Origin::Unfinished(path) => {
                Fault::new(oracle, sighting, Some(Met::default()), repro(path, true))
            }
        };
        if fault.met.is_some() {
            fault.sighting = sighting.cut(oracle);
        }
        fault.store(self.project)?;
        (self.listener)(Event::Found(&describe::finding(self.project, &fault)));
        if let (Some(passed), Some(failure)) = (&mut self.passed_limits, sighting.symptom.failure())
        {
            passed.insert(failure.how);
        }
        self.known.entry(identity(&sighting.symptom)).or_insert(self.faults_met);
        self.faults.insert(self.faults_met, fault);
        self.faults_met += 1;
        Ok(())
    }

    /// Makes a fault part of another, and removes its repro.
    fn merge(&mut self, id: FaultId, into: FaultId) -> Result<()> {
        let Some(mut merged) = self.faults.remove(&id) else { return Ok(()) };
        let references =
            self.known.values_mut().chain(self.suspects.iter_mut().map(|suspect| &mut suspect.of));
        references.filter(|known| **known == id).for_each(|known| *known = into);
        let fault = self.fault(into);
        fault.hits += merged.hits;
        if merged.condition().is_none() {
            let own: Vec<Path> = fault.fields().collect();
            fault.spreads_to.extend(merged.fields().filter(|field| !own.contains(field)));
        }
        // Two faults may shrink to one case.
        merged
            .repro
            .take_if(|repro| fault.repro.as_ref().is_some_and(|kept| kept.path == repro.path));
        merged.remove_repro()
    }
}

fn identity(symptom: &Symptom) -> Identity {
    (symptom.signature(), symptom.allowed_by.is_some())
}

/// Minimizes, explains and stores whatever one experiment shows.
pub fn minimize(
    project: &Project,
    oracle: &Oracle<'_>,
    experiment: &Experiment,
) -> Result<Vec<Finding>> {
    let mut triage = Triage::new(project, &|_| {});
    triage.examine(oracle, experiment, 1)?;
    triage.refine(oracle, f64::INFINITY)?;
    Ok(triage.findings())
}
