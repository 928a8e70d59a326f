//! Turns a desync into a repro in the corpus.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::Verifier;
use super::judge::{Peer, Resimulation};
use crate::corpus::{CaseKind, StoredCase};
use crate::error::{Error, Result};
use crate::event::Kind;
use crate::oracle::{Experiment, Oracle, Signature};
use crate::project::Game;
use crate::runtime::{Lineup, renamed};

/// The repro of each fault so far, by game and version. One bug can spoil thousands of receipts, and
/// only the first is worth minimizing.
#[derive(Default)]
pub struct KnownDesyncs(Mutex<HashMap<DesyncKey, String>>);

type DesyncKey = (String, u32, Option<Signature>);

impl Verifier {
    /// Gives the repro's path, or `None` if the replay showed no desync.
    pub(super) fn keep_desync(&self, replayed: &Resimulation<'_>) -> Result<Option<String>> {
        let Some(peer) = &replayed.peer else { return Ok(None) };
        let game = &replayed.version.game;
        let (lineup, kind) = self.parties(replayed, peer)?;
        let oracle = Oracle::new(&lineup, kind);
        let experiment = Experiment::plain(replayed.case.clone());
        let (_, symptoms) = oracle.judge_fully(&experiment, None)?;
        let signature = symptoms.last().map(|symptom| symptom.signature());
        let key = (game.name.clone(), game.version, signature);
        let mut kept = self.desyncs.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(repro) = kept.get(&key) {
            return Ok(Some(repro.clone()));
        }
        let mut findings = crate::triage::minimize(&self.project, &oracle, &experiment)?;
        findings.sort_by_key(|finding| finding.allowed);
        let path = match findings.into_iter().find_map(|finding| finding.repro) {
            Some(repro) => self.project.root.join(repro),
            // The comparison is blind to it, as when `allow` covers the score, so it is kept whole.
            None => {
                let whole = StoredCase::plain(game, replayed.case.clone());
                CaseKind::Repros.store(&self.project, game, "desync", &whole)?
            }
        };
        let repro = self.project.relative(&self.set_aside_if_outdated(path, game)?);
        Ok(Some(kept.entry(key).or_insert(repro).clone()))
    }

    /// The runtimes that disagree, and what that is called.
    fn parties(&self, replayed: &Resimulation<'_>, peer: &Peer<'_>) -> Result<(Lineup, Kind)> {
        let authority = self.authority(replayed.version)?.clone();
        let mut lineup = peer.lineup.with_runtimes(vec![authority.clone(), peer.runtime.clone()]);
        lineup.game = replayed.version.game.clone();
        if !peer.is_unreleased {
            return Ok((lineup, Kind::Mismatch));
        }
        // If today's builds disagree among themselves, the release is not what is wrong.
        let twin = peer.lineup.runtime(&authority.about().name);
        if let Some(twin) = twin.filter(|twin| !Arc::ptr_eq(twin, peer.runtime)) {
            lineup.runtimes[0] = twin.clone();
            let experiment = Experiment::plain(replayed.case.clone());
            if Oracle::new(&lineup, Kind::Mismatch).judge(&experiment, None)?.symptom.is_some() {
                return Ok((lineup, Kind::Mismatch));
            }
        }
        let name = format!("release {} {}", lineup.game.version, authority.about().name);
        lineup.runtimes[0] = renamed(&authority, name);
        Ok((lineup, Kind::Drift))
    }

    /// A repro of an old version that today's declaration cannot read would stop every `check`.
    pub(super) fn set_aside_if_outdated(&self, path: PathBuf, game: &Game) -> Result<PathBuf> {
        if StoredCase::read(&path, "", |name| self.project.game(name)).is_ok() {
            return Ok(path);
        }
        let folder = path.with_file_name(format!("version-{}", game.version));
        let aside = folder.join(path.file_name().unwrap_or_default());
        let moved = fs::create_dir_all(&folder).and_then(|()| fs::rename(&path, &aside));
        moved.map_err(Error::file(&aside)).map(|()| aside)
    }
}
