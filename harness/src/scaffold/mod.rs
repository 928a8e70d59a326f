//! What `init` writes: a small working project, or a start that fits the project that is there.

mod existing;
mod templates;
mod text;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

pub use existing::survey;
pub use templates::Template;

use crate::error::{Error, Result};

const GITIGNORE: &str = ".gitignore";

#[derive(Default)]
pub struct Plan {
    /// What is in the folder. A template has nothing to say of it.
    pub found: Option<Found>,
    /// Each file's path from the folder, and its text.
    files: Vec<(String, String)>,
    gitignore: &'static str,
    /// What the user must do before `samerun check`.
    pub steps: Vec<String>,
}

#[derive(serde::Serialize)]
pub struct Found {
    /// `page`, `package`, `crate` or `c`.
    kind: &'static str,
    pub description: String,
}

pub struct Written {
    /// Relative to the folder.
    pub files: Vec<String>,
    /// What a `.gitignore` that was there already, and was left alone, should also list.
    pub to_ignore: Vec<&'static str>,
}

/// Writes a plan's files into a folder. If one of them is there already, it writes none.
pub fn write(plan: &Plan, folder: &Path) -> Result<Written> {
    let mut files: Vec<(&str, &str)> =
        plan.files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let mut to_ignore = Vec::new();
    // Nearly every repository has one, so it is no reason to refuse.
    if exists(&folder.join(GITIGNORE)) {
        let own = fs::read_to_string(folder.join(GITIGNORE)).unwrap_or_default();
        let is_listed = |wanted: &str| {
            own.lines().any(|line| line.trim().trim_matches('/') == wanted.trim_matches('/'))
        };
        to_ignore.extend(plan.gitignore.lines().filter(|line| !is_listed(line)));
    } else {
        files.push((GITIGNORE, plan.gitignore));
    }
    refuse_obstacles(folder, &files, plan.found.is_some())?;
    for (count, (name, text)) in files.iter().enumerate() {
        create(&folder.join(name), text).inspect_err(|_| {
            files[..count].iter().for_each(|(name, _)| drop(fs::remove_file(folder.join(name))));
        })?;
    }
    Ok(Written { files: files.into_iter().map(|(name, _)| name.into()).collect(), to_ignore })
}

fn refuse_obstacles(folder: &Path, files: &[(&str, &str)], is_project: bool) -> Result<()> {
    let obstacle = |(name, _): &(&str, &str)| {
        let path = folder.join(name);
        let blocks = |part: &&Path| exists(part) && (**part == path || !part.is_dir());
        path.ancestors().find(blocks).map(PathBuf::from)
    };
    let mut obstacles: Vec<PathBuf> = files.iter().filter_map(obstacle).collect();
    obstacles.dedup();
    if obstacles.is_empty() {
        return Ok(());
    }
    let names: Vec<String> = obstacles.iter().take(3).map(|it| it.display().to_string()).collect();
    let more = if obstacles.len() > names.len() { " and more" } else { "" };
    let advice = match is_project {
        true => "to start again, move away what it wrote before",
        false => "give it a new folder, as in `samerun init determinism`",
    };
    Err(Error::Refused(format!(
        "`init` would overwrite {}{more}, so it wrote nothing; {advice}",
        names.join(", ")
    )))
}

/// Unlike `Path::exists`, it counts a link that leads nowhere.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Writes a whole file or none of it, and never over another.
fn create(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Opened by hand, as a temporary file would otherwise be readable by its owner alone.
        let mut file = tempfile::Builder::new()
            .prefix(".partial-")
            .make_in(folder, |path| File::create_new(path))?;
        file.as_file_mut().write_all(text.as_bytes())?;
        file.persist_noclobber(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(Error::file(path))
}
