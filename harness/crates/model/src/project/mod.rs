//! A project: `samerun.toml` and the games that it declares.

mod declaration;
mod derived;
mod fields;
mod game;
pub mod leaderboard;
mod syntax;
mod web;

use std::path::{Path, PathBuf};

pub use game::{
    Allow, CSources, Draws, Engine, ForeignTarget, Game, Glued, Hints, Limits, Placed, RustCrate,
    Sources, Surroundings,
};
pub use web::{Bundling, Control, Page};

use crate::error::{Error, Result, Source, suggest};
use crate::files::{self, MIB};

pub const FILE_NAME: &str = "samerun.toml";
const MAX_FILE_BYTES: u64 = MIB;

/// The games that one `samerun.toml` declares.
#[derive(Clone, Debug)]
pub struct Project {
    /// The absolute path of the folder that holds the file.
    #[doc(hidden)]
    pub root: PathBuf,
    #[doc(hidden)]
    pub games: Vec<Game>,
    /// The name of the file, where it is not the usual one.
    #[doc(hidden)]
    pub config: Option<String>,
}

fn file_at(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(FILE_NAME) } else { path.into() }
}

fn folder_of(file: &Path) -> Result<PathBuf> {
    let folder =
        file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    files::canonical(folder).map_err(Error::file(folder))
}

/// From the working folder.
fn nearest_file() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let levels = here.ancestors().position(|folder| folder.join(FILE_NAME).exists())?;
    Some(("../".repeat(levels) + FILE_NAME).into())
}

impl Project {
    /// Reads a `samerun.toml`, given the file or its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = file_at(path);
        let text = files::read_text(&file, MAX_FILE_BYTES)?;
        let root = folder_of(&file)?;
        let config = file
            .file_name()
            .filter(|name| *name != FILE_NAME)
            .map(|name| name.to_string_lossy().into_owned());
        Ok(Self {
            config,
            ..Self::parse(Source { name: &file.to_string_lossy(), text: &text }, root)?
        })
    }

    #[doc(hidden)]
    pub fn parse(source: Source<'_>, root: PathBuf) -> Result<Self> {
        Ok(Self { games: declaration::games(source, &root)?, root, config: None })
    }

    /// Loads the `samerun.toml` in the working folder, or the nearest above it.
    #[doc(hidden)]
    pub fn discover() -> Result<Self> {
        let project = Self::discover_or_empty()?;
        if project.games.is_empty() {
            return Err(Error::Refused(format!(
                "there is no {FILE_NAME} in {} or above it; name one with --config, or start one with `samerun init`",
                project.root.display()
            )));
        }
        Ok(project)
    }

    /// The same, but where there is no such file, a project of no games in the working folder.
    #[doc(hidden)]
    pub fn discover_or_empty() -> Result<Self> {
        let here = std::env::current_dir().map_err(Error::file(Path::new(".")))?;
        nearest_file().map_or(Ok(Self { root: here, games: Vec::new(), config: None }), Self::load)
    }

    /// A project of no games in the folder of the named or the nearest file, which is not read.
    #[doc(hidden)]
    pub fn unread(path: Option<&Path>) -> Option<Self> {
        let file = path.map(file_at).or_else(nearest_file).filter(|file| file.is_file())?;
        Some(Self { root: folder_of(&file).ok()?, games: Vec::new(), config: None })
    }

    #[doc(hidden)]
    pub fn game(&self, name: &str) -> Result<&Game> {
        self.games.iter().find(|game| game.name == name).ok_or_else(|| {
            let advice = suggest(name, self.games.iter().map(|game| game.name.as_str()));
            Error::Refused(format!("{FILE_NAME} declares no game `{name}`; {advice}"))
        })
    }

    /// The games with these names, or all of them for none.
    #[doc(hidden)]
    pub fn select(&self, names: &[String]) -> Result<Vec<&Game>> {
        names.iter().try_for_each(|name| self.game(name).map(drop))?;
        Ok(self
            .games
            .iter()
            .filter(|game| names.is_empty() || names.contains(&game.name))
            .collect())
    }

    #[doc(hidden)]
    pub fn cache_folder(&self) -> PathBuf {
        self.root.join(".samerun")
    }

    #[doc(hidden)]
    pub fn corpus_folder(&self, game: &str) -> PathBuf {
        self.root.join("corpus").join(files::safe_name(game))
    }

    #[doc(hidden)]
    pub fn reports_folder(&self) -> PathBuf {
        self.root.join("reports")
    }

    /// The project's folder as seen from another, ending in a slash, or nothing.
    #[doc(hidden)]
    pub fn folder_from(&self, other: &Path) -> String {
        let root = files::canonical(other).unwrap_or_default();
        let folder = Self { root, games: Vec::new(), config: None }.relative(&self.root);
        if folder.is_empty() || folder.ends_with('/') { folder } else { folder + "/" }
    }

    /// Whether a command in the working folder finds this project's folder with no `--config`.
    #[doc(hidden)]
    pub fn is_nearest(&self) -> bool {
        let here = files::canonical(".").unwrap_or_default();
        here.ancestors()
            .find(|folder| folder.join(FILE_NAME).exists())
            .is_none_or(|folder| folder == self.root)
            && here.starts_with(&self.root)
    }

    /// A path as output shows it: relative to the project wherever that is possible.
    #[doc(hidden)]
    pub fn relative(&self, path: &Path) -> String {
        let shared = self.root.ancestors().enumerate().find(|(_, folder)| path.starts_with(folder));
        let relative = shared.and_then(|(levels, folder)| {
            Some(Path::new(&"../".repeat(levels)).join(path.strip_prefix(folder).ok()?))
        });
        files::portable(relative.as_deref().unwrap_or(path))
    }
}
