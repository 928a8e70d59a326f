//! Releases: rules versions, frozen under `corpus/GAME/releases/VERSION/`.
//!
//! A release is a manifest and the files that it lists, each named after its hash. Files are
//! written first and the manifest last, so a release changes in one step or not at all.

mod builds;
mod declaration;
mod draft;
mod manifest;
mod replays;
mod stored_field;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub use builds::as_frozen;
pub use declaration::declared_paths;
pub use draft::Draft;
pub use manifest::Manifest;
pub use replays::{Line, Replay, Trace};

use crate::build::Builds;
use crate::error::{Error, Result};
use crate::event::Kind;
use crate::files;
use crate::project::{Game, Project};
use crate::state::Rules;

/// One rules version as it was frozen. Nothing in it depends on today's source files.
#[derive(Clone, Debug)]
pub struct Release {
    /// The frozen declaration. `sources.js` has one path for each bundle, which only names it.
    pub game: Game,
    /// Empty for a game that had neither wasm nor JavaScript.
    pub builds: Builds,
    pub manifest: Manifest,
    folder: Folder,
}

/// A release's folder, and what messages call it.
#[derive(Clone, Debug)]
struct Folder {
    path: PathBuf,
    name: String,
}

fn releases_folder(project: &Project, game: &str) -> PathBuf {
    project.corpus_folder(game).join("releases")
}

/// The released versions of a game, oldest first. A damaged release is among them.
pub fn versions(project: &Project, game: &str) -> Result<Vec<u32>> {
    versions_in(&releases_folder(project, game))
}

/// [`versions`], for the `releases` folder of any corpus.
pub fn versions_in(releases: &Path) -> Result<Vec<u32>> {
    let version = |name: &String| name.parse().ok().filter(|n: &u32| n.to_string() == *name);
    let mut versions: Vec<u32> = names_in(releases)?.iter().filter_map(version).collect();
    versions.sort_unstable();
    Ok(versions)
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(Error::file(folder))?,
    };
    let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    names.collect::<io::Result<_>>().map_err(Error::file(folder))
}

/// Every release of a game, oldest first, with all files checked and no version missing.
pub fn open_all(project: &Project, game: &str) -> Result<Vec<Release>> {
    let (folder, versions) = (releases_folder(project, game), versions(project, game)?);
    let open = |&version: &u32| {
        let release = Release::open(project, game, version)?;
        release.check_replay_files()?;
        for earlier in release.manifest.earlier.iter().filter(|known| !versions.contains(known)) {
            if !folder.join(format!("{earlier}.withdrawn")).exists() {
                let name = project.relative(&folder.join(earlier.to_string()));
                return Err(Error::Storage(format!(
                    "{name} is missing, though version {version} was released after it; restore it, or create the file {name}.withdrawn if it is gone on purpose"
                )));
            }
        }
        Ok(release)
    };
    versions.iter().map(open).collect()
}

/// Waits until nobody else reads or writes a game's releases. Dropping the file frees them.
pub fn lock_for_writing(project: &Project, game: &str) -> Result<File> {
    files::lock(&lock_path(project, game))
}

/// Waits until nobody writes a game's releases. Many may read at once.
pub fn lock_for_reading(project: &Project, game: &str) -> Result<File> {
    files::lock_shared(&lock_path(project, game))
}

fn lock_path(project: &Project, game: &str) -> PathBuf {
    project.cache_folder().join("locks").join(format!("releases-{}", files::safe_name(game)))
}

/// The rules under which a game's replays are archived. What it allows to differ between runs or
/// runtimes is left out, or no two would give the same digests.
pub fn digest_rules(game: &Game) -> Rules {
    let mut rules = game.rules.clone();
    let unstable =
        game.allow.iter().filter(|entry| matches!(entry.kind, Kind::Mismatch | Kind::Flaky));
    for path in unstable.filter_map(|entry| entry.path.as_ref()) {
        path.with_steps(|steps| rules.mask.ignore(steps));
    }
    rules
}

impl Release {
    /// Reads a release's declaration and builds, and checks them against their hashes.
    pub fn open(project: &Project, game: &str, version: u32) -> Result<Self> {
        Self::open_in(project, &releases_folder(project, game), game, version)
    }

    /// [`open`](Self::open), for the `releases` folder of any corpus.
    pub fn open_in(project: &Project, releases: &Path, game: &str, version: u32) -> Result<Self> {
        let folder = Folder::new(project, releases, version);
        let manifest = Manifest::read(&folder)?;
        if (manifest.game.as_str(), manifest.version) != (game, version) {
            let (game, version) = (&manifest.game, manifest.version);
            return Err(folder.damaged(
                manifest::FILE_NAME,
                format!("belongs to version {version} of `{game}`"),
            ));
        }
        let builds = builds::read(&folder, &manifest)?;
        let game = manifest.declaration.thaw(project, game, version, manifest.surroundings);
        let mut game = game.map_err(|problem| folder.damaged(manifest::FILE_NAME, problem))?;
        game.sources.js =
            builds.bundles.iter().map(|bundle| project.root.join(&bundle.entry)).collect();
        game.sources.wasm = manifest.wasm.as_ref().map(|wasm| folder.path.join(wasm.file_name()));
        Ok(Self { game, builds, manifest, folder })
    }

    /// Whether there is no build to run, but only what the replays gave.
    pub fn is_digests_only(&self) -> bool {
        self.builds.wasm.is_none() && self.builds.bundles.is_empty()
    }

    /// The folder, relative to the project.
    pub fn name(&self) -> &str {
        &self.folder.name
    }

    /// Files in the folder that are no part of the release.
    pub fn strays(&self) -> Result<Vec<String>> {
        let listed = self.manifest.file_names();
        let mut names = names_in(&self.folder.path)?;
        names.retain(|name| {
            !name.starts_with('.') && name != manifest::FILE_NAME && !listed.contains(name)
        });
        names.sort();
        Ok(names)
    }
}

impl Folder {
    fn new(project: &Project, releases: &Path, version: u32) -> Self {
        let path = releases.join(version.to_string());
        Self { name: project.relative(&path), path }
    }

    /// `problem` continues a sentence about the file.
    fn damaged(&self, file: &str, problem: impl std::fmt::Display) -> Error {
        Error::Storage(format!(
            "the archive is damaged: {}/{file} {problem}; restore it from version control",
            self.name
        ))
    }

    fn unreadable(&self, file: &str, error: &io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::NotFound => self.damaged(file, "is missing"),
            _ => self.damaged(file, format!("cannot be read ({error})")),
        }
    }

    fn read(&self, file: &str) -> Result<Vec<u8>> {
        let bytes =
            fs::read(self.path.join(file)).map_err(|error| self.unreadable(file, &error))?;
        if bytes.is_empty() { Err(self.damaged(file, "is empty")) } else { Ok(bytes) }
    }

    /// Git may rewrite line ends on checkout, so text is read and hashed without carriage returns.
    fn read_text(&self, file: &str) -> Result<String> {
        let text =
            String::from_utf8(self.read(file)?).map_err(|_| self.damaged(file, "is not UTF-8"))?;
        Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }

    fn check_hash(&self, file: &str, found: &str, listed: &manifest::Hash) -> Result<()> {
        if found == listed.as_str() {
            Ok(())
        } else {
            Err(self.damaged(file, "does not match its hash"))
        }
    }
}
