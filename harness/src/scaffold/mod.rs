//! Small working projects to start from.

mod templates;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

pub use templates::Template;

use crate::error::{Error, Result};

const GITIGNORE: &str = ".gitignore";

pub struct Written {
    /// Relative to the folder.
    pub files: Vec<&'static str>,
    /// What a `.gitignore` that was there already, and was left alone, should also list.
    pub to_ignore: Vec<&'static str>,
}

/// Writes a template into a folder. If one of its files is there already, it writes none.
pub fn write(template: Template, folder: &Path) -> Result<Written> {
    let mut files = template.files();
    let mut to_ignore = Vec::new();
    // Nearly every repository has one, so it is no reason to refuse.
    if exists(&folder.join(GITIGNORE)) {
        let own = fs::read_to_string(folder.join(GITIGNORE)).unwrap_or_default();
        let is_listed = |wanted: &str| {
            own.lines().any(|line| line.trim().trim_matches('/') == wanted.trim_matches('/'))
        };
        to_ignore.extend(template.gitignore().lines().filter(|line| !is_listed(line)));
    } else {
        files.push((GITIGNORE, template.gitignore()));
    }
    refuse_obstacles(folder, &files)?;
    for (count, (name, text)) in files.iter().enumerate() {
        create(&folder.join(name), text).inspect_err(|_| {
            files[..count].iter().for_each(|(name, _)| drop(fs::remove_file(folder.join(name))));
        })?;
    }
    Ok(Written { files: files.into_iter().map(|(name, _)| name).collect(), to_ignore })
}

fn refuse_obstacles(folder: &Path, files: &[(&str, &str)]) -> Result<()> {
    let obstacle = |(name, _): &(&str, &str)| {
        let path = folder.join(name);
        let blocks = |part: &&Path| exists(part) && (**part == path || !part.is_dir());
        path.ancestors().find(blocks).map(|part| part.display().to_string())
    };
    let mut obstacles: Vec<String> = files.iter().filter_map(obstacle).collect();
    obstacles.dedup();
    if obstacles.is_empty() {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "`init` would overwrite {}, so it wrote nothing; give it a new folder, as in `samerun init determinism`",
        obstacles.join(", ")
    )))
}

/// Unlike `Path::exists`, it counts a link that leads nowhere.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn create(path: &Path, text: &str) -> Result<()> {
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::create_new(path)?
            .write_all(text.as_bytes())
            .inspect_err(|_| drop(fs::remove_file(path)))
    };
    write().map_err(Error::file(path))
}
