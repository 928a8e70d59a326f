//! Drift findings that no search made, and the repros of drift.

use std::fs;
use std::path::{Path as FilePath, PathBuf};

use serde::Deserialize;

use crate::case::Case;
use crate::case::file::{self, Document, MAX_FILE_BYTES};
use crate::corpus::{CaseKind, FindingNote, StoredCase};
use crate::error::{Error, Result, Source};
use crate::event::{Detail, Finding, Kind};
use crate::files;
use crate::project::{Game, Project};
use crate::triage::{drift_help, drift_id};

pub const RETIRED: &str = "retired";

/// A finding with no groups, causes or repro yet. `key` tells it from the game's other drift.
pub fn drift(game: &Game, key: &str, tick: u32, message: String) -> Finding {
    Finding {
        game: game.name.clone(),
        kind: Kind::Drift,
        tick,
        path: None,
        groups: Vec::new(),
        causes: Vec::new(),
        repro: None,
        changes: 0,
        allowed: false,
        id: drift_id(game, key),
        message,
        detail: Detail { help: Some(drift_help(game)), hits: 1, ..Detail::default() },
    }
}

/// Stores a case as a finding's repro.
pub fn attach(project: &Project, game: &Game, finding: &mut Finding, case: Case) -> Result<()> {
    finding.changes = case.entries(&game.schema).count();
    finding.detail.case = file::to_json(&game.name, &game.schema, &case);
    let mut stored = StoredCase::plain(game, case);
    stored.runtimes.clone_from(&finding.detail.runtimes);
    stored.finding = Some(FindingNote::of(finding));
    let path = CaseKind::Repros.store(
        project,
        game,
        finding.path.as_deref().unwrap_or("drift"),
        &stored,
    )?;
    finding.detail.config.clone_from(&project.config);
    finding.repro = Some(project.relative(&path));
    Ok(())
}

/// The version that a file is a drift repro of. This needs no schema, which a bump may have changed.
pub fn drifted_version(path: &FilePath) -> Option<u32> {
    #[derive(Deserialize)]
    struct Notes {
        version: u32,
        finding: FindingNote,
    }
    // A file that cannot be read is left for the search to report.
    let notes: Notes = serde_json::from_str(&files::read_text(path, MAX_FILE_BYTES).ok()?).ok()?;
    (notes.finding.kind == Kind::Drift.to_string()).then_some(notes.version)
}

pub fn retired_folder(project: &Project, game: &Game) -> PathBuf {
    project.corpus_folder(&game.name).join(RETIRED)
}

/// Where a repro belongs if it shows the drift of an earlier version.
pub fn retirement(project: &Project, game: &Game, path: &FilePath) -> Option<PathBuf> {
    let version = drifted_version(path).filter(|&version| version < game.version)?;
    let name = format!("v{version}-{}", path.file_name()?.to_string_lossy());
    Some(retired_folder(project, game).join(name))
}

/// Moves the drift repros of earlier versions out of the way, and counts them.
pub fn retire(project: &Project, game: &Game) -> Result<u64> {
    let (folder, mut moved) = (retired_folder(project, game), 0);
    for path in CaseKind::Repros.paths(project, game)? {
        let Some(target) = retirement(project, game, &path) else { continue };
        fs::create_dir_all(&folder).map_err(Error::file(&folder))?;
        match fs::rename(&path, target) {
            // Another shard was quicker.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
            renamed => moved += renamed.map(|()| 1).map_err(Error::file(&path))?,
        }
    }
    Ok(moved)
}

/// A finding's repro, as a case.
pub fn case_of(game: &Game, finding: &Finding) -> Option<Case> {
    let text = finding.detail.case.to_string();
    Document::parse(Source { name: "", text: &text }, &text).ok()?.case(&game.schema).ok()
}
