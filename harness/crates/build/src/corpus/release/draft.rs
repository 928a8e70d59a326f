//! Writing a release. The caller holds [`lock_for_writing`](super::lock_for_writing).

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::{self, Hash, ReplayFile};
use super::replays::MAX_LINE_BYTES;
use super::{Folder, Manifest, Release, Replay, builds, names_in, releases_folder, versions};
use crate::build::Builds;
use crate::error::{Error, Result};
use crate::files::{self, MIB};
use crate::project::{Game, Project};

const STAGING_PREFIX: &str = ".partial-";
/// A file of replays is closed at this size, which bounds memory and suits Git hosts.
const FILE_BYTES: u64 = 4 * MIB;

/// A new release, or a change to one. Nothing of it shows until it is committed.
pub struct Draft {
    pub manifest: Manifest,
    game: Game,
    folder: Folder,
    /// Beside the release, so that a rename moves its files.
    staging: tempfile::TempDir,
    /// The files of the release that this changes, if there is one.
    replaces: Option<Vec<String>>,
    known: HashSet<String>,
    pending: String,
    pending_count: u64,
}

impl Draft {
    /// The first release of a game's version. `builds` come from [`as_frozen`](super::as_frozen).
    pub fn new(project: &Project, game: &Game, builds: &Builds) -> Result<Self> {
        let mut earlier = versions(project, &game.name)?;
        earlier.retain(|&version| version < game.version);
        let mut draft = Self::begin(project, game, Manifest::new(project, game, earlier))?;
        for (name, bytes) in builds::files(builds, &mut draft.manifest) {
            draft.write(&name, &bytes)?;
        }
        Ok(draft)
    }

    /// Other builds of the same rules in place of a release's. Its replays must be added again.
    pub fn replacing(
        project: &Project,
        release: &Release,
        game: &Game,
        builds: &Builds,
    ) -> Result<Self> {
        let mut draft = Self::new(project, game, builds)?;
        draft.manifest.earlier.clone_from(&release.manifest.earlier);
        draft.manifest.accepted.clone_from(&release.manifest.accepted);
        draft.replaces = Some(release.manifest.file_names());
        Ok(draft)
    }

    /// A release of this project as it is, to take more replays.
    pub fn extending(project: &Project, release: &Release) -> Result<Self> {
        release.check_replay_files()?;
        let mut draft = Self::begin(project, &release.game, release.manifest.clone())?;
        draft.replaces = Some(release.manifest.file_names());
        for line in release.lines() {
            draft.known.insert(line?.parse(&release.game.schema)?.id);
        }
        Ok(draft)
    }

    /// Another corpus's release, to become this project's.
    pub fn copying(project: &Project, release: &Release) -> Result<Self> {
        let draft = Self::begin(project, &release.game, release.manifest.clone())?;
        for name in release.manifest.file_names() {
            draft.write(&name, &release.folder.read(&name)?)?;
        }
        Ok(draft)
    }

    fn begin(project: &Project, game: &Game, manifest: Manifest) -> Result<Self> {
        let releases = releases_folder(project, &game.name);
        fs::create_dir_all(&releases).map_err(Error::file(&releases))?;
        let prefix = format!("{STAGING_PREFIX}{}-", game.version);
        // Under the lock, these can only be what a killed run left.
        for name in names_in(&releases)?.iter().filter(|name| name.starts_with(&prefix)) {
            let _ = fs::remove_dir_all(releases.join(name));
        }
        let staging = tempfile::Builder::new().prefix(&prefix).tempdir_in(&releases);
        Ok(Self {
            manifest,
            game: game.clone(),
            folder: Folder::new(project, &releases, game.version),
            staging: staging.map_err(Error::file(&releases))?,
            replaces: None,
            known: HashSet::new(),
            pending: String::new(),
            pending_count: 0,
        })
    }

    pub fn has(&self, id: &str) -> bool {
        self.known.contains(id)
    }

    /// Adds a replay unless the release has it, and says whether it did.
    pub fn add(&mut self, replay: &Replay) -> Result<bool> {
        if !self.known.insert(replay.id.clone()) {
            return Ok(false);
        }
        let line = replay.line(&self.game);
        if line.len() as u64 >= MAX_LINE_BYTES {
            return Err(Error::Refused(format!(
                "a replay of {} ticks is past the archive's limit of {} MiB for one",
                replay.case.ticks,
                MAX_LINE_BYTES / MIB
            )));
        }
        self.pending.extend([&line, "\n"]);
        self.pending_count += 1;
        if self.pending.len() as u64 >= FILE_BYTES {
            self.close_file()?;
        }
        Ok(true)
    }

    /// Makes the next replay start a new file.
    pub fn close_file(&mut self) -> Result<()> {
        let (text, count) =
            (std::mem::take(&mut self.pending), std::mem::take(&mut self.pending_count));
        if count > 0 {
            let file = ReplayFile { sha256: Hash::of(text.as_bytes()), count };
            self.write(&file.file_name(), text.as_bytes())?;
            self.manifest.replays.push(file);
        }
        Ok(())
    }

    /// Makes it the release, and gives the number of replays that this has.
    pub fn commit(mut self) -> Result<u64> {
        self.close_file()?;
        if self.manifest.replays.is_empty() {
            return Err(Error::Refused(format!(
                "no case of {} runs for a tick without failing, so there is nothing to archive",
                self.game.name
            )));
        }
        self.write(manifest::FILE_NAME, self.manifest.text().as_bytes())?;
        let (staged, target) = (self.staged(), &self.folder.path);
        let Some(before) = &self.replaces else {
            sync(&staged)?;
            rename(&staged, target)?;
            return target.parent().map_or(Ok(()), sync).map(|()| self.manifest.replay_count());
        };
        for name in names_in(&staged)?.iter().filter(|name| *name != manifest::FILE_NAME) {
            rename(&staged.join(name), &target.join(name))?;
        }
        sync(target)?;
        rename(&staged.join(manifest::FILE_NAME), &target.join(manifest::FILE_NAME))?;
        sync(target)?;
        let kept = self.manifest.file_names();
        for name in before.iter().filter(|name| !kept.contains(name)) {
            // One that stays is harmless, and `gate` names it.
            let _ = fs::remove_file(target.join(name));
        }
        Ok(self.manifest.replay_count())
    }

    /// A folder inside the temporary one, which alone may have narrower permissions.
    fn staged(&self) -> PathBuf {
        self.staging.path().join("release")
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        files::write_atomic(&self.staged().join(name), bytes)
    }
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(Error::file(to))
}

fn sync(folder: &Path) -> Result<()> {
    crate::sys::sync_folder(folder).map_err(Error::file(folder))
}
