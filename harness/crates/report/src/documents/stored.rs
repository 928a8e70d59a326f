//! Outcomes as JSON files, and which of a folder's files make up one run.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::case::file::Object;
use crate::error::{Error, Result, Source};
use crate::event::{OUTCOME_FORMAT, Outcome};
use crate::files::{self, MIB};

pub const WHOLE_RUN: &str = "report.json";
const MAX_FILE_BYTES: u64 = 256 * MIB;
/// CI services unpack each job's files into a folder of its own.
const FOLDER_LEVELS: usize = 3;

/// An outcome, and the file that it came from.
pub struct Part {
    pub file: String,
    pub outcome: Outcome,
}

pub fn render(outcome: &Outcome, is_joined: bool) -> String {
    #[derive(Serialize)]
    struct StoredOutcome<'a> {
        #[serde(flatten)]
        outcome: &'a Outcome,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        joined: bool,
    }
    let written = StoredOutcome { outcome, joined: is_joined };
    serde_json::to_string(&written).expect("an outcome has only text for keys") + "\n"
}

/// Reads the named files, and the outcomes in the named folders.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for path in paths {
        let found = if path.is_dir() { in_folder(path)? } else { vec![path.clone()] };
        for path in found {
            parts.push(Part { outcome: read_file(&path)?, file: path.display().to_string() });
        }
    }
    Ok(parts)
}

fn read_file(path: &Path) -> Result<Outcome> {
    let text = files::read_text(path, MAX_FILE_BYTES)?;
    let source = Source { name: &path.to_string_lossy(), text: &text };
    let object = Object::parse(source, &text)?;
    if object.get("verdict").is_none() {
        let message = "this is no outcome of `check`, `fuzz` or `gate`: it has no `verdict`";
        return Err(source.mistake(0..0, message));
    }
    object.require_format(OUTCOME_FORMAT)?;
    let outcome: Outcome = source.json(&text)?;
    if outcome.shard.is_some_and(|shard| !(1..=shard.count).contains(&shard.index)) {
        let message = "a shard's `index` must be from 1 to its `count`";
        return Err(source.mistake_in(object.require("shard")?, message));
    }
    Ok(outcome)
}

/// A folder's shards, unless a whole run came after them. With neither, all of its JSON files.
fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut named = Vec::new();
    collect(folder, FOLDER_LEVELS, &mut named)?;
    let (wholes, shards): (Vec<_>, Vec<_>) =
        named.into_iter().partition(|path| path.ends_with(WHOLE_RUN));
    let own = folder.join(WHOLE_RUN);
    let is_latest_run = wholes.contains(&own)
        && shards
            .iter()
            .chain(&wholes)
            .all(|other| *other == own || written(other) < written(&own))
        && !is_joined(&own);
    let found = if is_latest_run {
        vec![own]
    } else if !shards.is_empty() {
        shards
    } else if wholes.len() > 1 {
        wholes.into_iter().filter(|path| *path != own).collect()
    } else if wholes.is_empty() {
        files::list(folder, "json")?
    } else {
        wholes
    };
    if found.is_empty() {
        return Err(Error::Refused(format!(
            "{} holds no outcome; `samerun check`, `fuzz` and `gate` each write one",
            folder.display()
        )));
    }
    Ok(found)
}

fn collect(folder: &Path, levels: usize, found: &mut Vec<PathBuf>) -> Result<()> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.map_err(Error::file(folder))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if levels > 0 {
                collect(&entry.path(), levels - 1, found)?;
            }
        } else if name == WHOLE_RUN || name.starts_with("shard-") && name.ends_with(".json") {
            found.push(entry.path());
        }
    }
    Ok(())
}

fn written(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

/// Whether `report` made this file from others. It must not then hide that one of them is gone.
fn is_joined(path: &Path) -> bool {
    #[derive(Deserialize)]
    struct JoinedFlag {
        joined: bool,
    }
    files::read_text(path, MAX_FILE_BYTES)
        .is_ok_and(|text| serde_json::from_str(&text).is_ok_and(|mark: JoinedFlag| mark.joined))
}
