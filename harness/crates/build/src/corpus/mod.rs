//! The cases that a project keeps under `corpus/GAME/`.

mod cover;
pub mod release;
mod stored;

use std::path::PathBuf;

pub use cover::smallest_cover;
pub use stored::{ConditionNote, FindingNote, StoredCase};

use crate::case::Case;
use crate::error::Result;
use crate::event::{Event, Listener};
use crate::files;
use crate::project::{Game, Project};

/// What a stored case is for. Each kind has a folder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CaseKind {
    /// Minimized findings, which stay as regression tests.
    Repros,
    /// Play that people or bots recorded.
    Replays,
    /// What `fuzz` has learned.
    Learned,
}

impl CaseKind {
    pub const ALL: [Self; 3] = [Self::Repros, Self::Replays, Self::Learned];

    pub fn name(self) -> &'static str {
        match self {
            Self::Repros => "repros",
            Self::Replays => "replays",
            Self::Learned => "learned",
        }
    }

    pub fn folder(self, project: &Project, game: &Game) -> PathBuf {
        project.corpus_folder(&game.name).join(self.name())
    }

    pub fn paths(self, project: &Project, game: &Game) -> Result<Vec<PathBuf>> {
        files::list(&self.folder(project, game), "json")
    }

    /// Every case in the folder. One that cannot be read is an error.
    pub fn read(self, project: &Project, game: &Game) -> Result<Vec<(PathBuf, StoredCase)>> {
        let read = |path: PathBuf| {
            Ok((path.clone(), StoredCase::read(&path, &project.relative(&path), |_| Ok(game))?))
        };
        self.paths(project, game)?.into_iter().map(read).collect()
    }

    /// The cases that today's declaration can read. One warning tells of the others.
    pub fn read_usable(
        self,
        project: &Project,
        game: &Game,
        listener: Listener<'_>,
    ) -> Result<Vec<(PathBuf, Case)>> {
        let (mut cases, mut errors) = (Vec::new(), Vec::new());
        for path in self.paths(project, game)? {
            match StoredCase::read(&path, &project.relative(&path), |_| Ok(game)) {
                Ok(stored) => cases.push((path, stored.case)),
                Err(error) => errors.push(error),
            }
        }
        if let Some(first) = errors.first() {
            let folder = project.relative(&self.folder(project, game));
            listener(Event::Warning(&format!(
                "{} of the cases in {folder} cannot be read, and are left as they are: {first}",
                errors.len()
            )));
        }
        Ok(cases)
    }

    /// Stores a case under a name made of `label` and its contents, so that it replaces no other.
    pub fn store(
        self,
        project: &Project,
        game: &Game,
        label: &str,
        stored: &StoredCase,
    ) -> Result<PathBuf> {
        let words =
            label.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = words.map(|word| format!("{}-", word.to_lowercase())).collect::<String>();
        name.truncate(48);
        let digits = if self == Self::Repros { 6 } else { 16 };
        let path = self
            .folder(project, game)
            .join(format!("{name}{}.json", &stored.fingerprint(game)[..digits]));
        files::write_atomic(&path, stored.text(game).as_bytes())?;
        Ok(path)
    }
}
