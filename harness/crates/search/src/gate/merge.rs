//! `corpus merge`: takes in what other corpora have and this one lacks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::repros::{self, RETIRED};
use crate::case::file::MAX_FILE_BYTES;
use crate::corpus::release::{self as releases, Draft, Manifest, Release};
use crate::corpus::{CaseKind, StoredCase};
use crate::error::{Error, Result};
use crate::event::{Event, Listener};
use crate::files;
use crate::project::{FILE_NAME, Game, Project};

/// What one game took in.
#[derive(Default, Serialize)]
pub struct Merged {
    pub name: String,
    pub cases: u64,
    pub releases: u64,
    pub archived_replays: u64,
    /// Cases that were here already, or whose finding was.
    pub duplicates: u64,
}

/// What is to be copied for one game.
struct Copies<'a> {
    game: &'a Game,
    /// From where to where.
    files: Vec<(PathBuf, PathBuf)>,
    releases: Vec<Release>,
    duplicates: u64,
}

/// Merges corpora, or the corpora of projects. Everything is checked before anything is written.
pub fn merge(
    project: &Project,
    folders: &[PathBuf],
    listener: Listener<'_>,
) -> Result<Vec<Merged>> {
    let corpora: Vec<PathBuf> =
        folders.iter().map(|folder| corpus_in(project, folder, listener)).collect::<Result<_>>()?;
    let lock = |game: &Game| releases::lock_for_writing(project, &game.name);
    let _locks: Vec<_> = project.games.iter().map(lock).collect::<Result<_>>()?;
    let plans: Vec<Copies<'_>> = project
        .games
        .iter()
        .map(|game| Copies::new(project, game, &corpora))
        .collect::<Result<_>>()?;
    plans.into_iter().map(|plan| plan.carry_out(project)).collect()
}

fn corpus_in(project: &Project, folder: &Path, listener: Listener<'_>) -> Result<PathBuf> {
    let folder = files::canonical(folder).map_err(Error::file(folder))?;
    let has_game = |corpus: &Path| {
        project.games.iter().any(|game| corpus.join(files::safe_name(&game.name)).is_dir())
    };
    // A shard that found nothing leaves a project with no corpus.
    let is_project = [FILE_NAME, "corpus", "reports"].iter().any(|name| folder.join(name).exists());
    let corpus = if is_project && (folder.join(FILE_NAME).exists() || !has_game(&folder)) {
        folder.join("corpus")
    } else {
        folder.clone()
    };
    if is_project && !corpus.exists() {
        return Ok(corpus);
    }
    let mut others = Vec::new();
    for entry in std::fs::read_dir(&corpus).map_err(Error::file(&corpus))? {
        let path = entry.map_err(Error::file(&corpus))?.path();
        if path.is_dir()
            && project.games.iter().all(|game| !path.ends_with(files::safe_name(&game.name)))
        {
            others.push(project.relative(&path));
        }
    }
    others.sort();
    if !others.is_empty() && !has_game(&corpus) {
        return Err(Error::Refused(format!(
            "{} is no corpus of this project's games; name a project, or the folder that holds one folder for each game",
            project.relative(&folder)
        )));
    }
    others.iter().for_each(|other| {
        listener(Event::Warning(&format!(
            "{other} is left out, since {FILE_NAME} declares no such game"
        )))
    });
    Ok(corpus)
}

impl<'a> Copies<'a> {
    fn new(project: &Project, game: &'a Game, corpora: &[PathBuf]) -> Result<Self> {
        let mut plan = Self { game, files: Vec::new(), releases: Vec::new(), duplicates: 0 };
        let folders: Vec<PathBuf> =
            corpora.iter().map(|corpus| corpus.join(files::safe_name(&game.name))).collect();
        for kind in CaseKind::ALL {
            plan.add_cases(project, kind, &folders)?;
        }
        for folder in &folders {
            for path in files::list(&folder.join(RETIRED), "json")? {
                let target = repros::retired_folder(project, game)
                    .join(path.file_name().unwrap_or_default());
                plan.add_retired(path, target);
            }
        }
        plan.add_releases(project, &folders)?;
        Ok(plan)
    }

    fn add_cases(&mut self, project: &Project, kind: CaseKind, folders: &[PathBuf]) -> Result<()> {
        let (game, own) = (self.game, kind.folder(project, self.game));
        let (mut known, mut taken) = (HashSet::new(), HashSet::new());
        let others = folders.iter().map(|folder| (folder.join(kind.name()), false));
        for (folder, is_own) in [(own.clone(), true)].into_iter().chain(others) {
            for path in files::list(&folder, "json")? {
                let mut target = own.join(path.file_name().unwrap_or_default());
                if let Some(retired) =
                    repros::retirement(project, game, &path).filter(|_| kind == CaseKind::Repros)
                {
                    if is_own {
                        taken.insert(target);
                    } else {
                        self.add_retired(path, retired);
                    }
                    continue;
                }
                let stored = StoredCase::read(&path, &project.relative(&path), |_| Ok(game))?;
                let fingerprint = stored.fingerprint(game);
                let finding = stored.finding.filter(|finding| !finding.id.is_empty());
                let keys: Vec<String> = finding
                    .map(|finding| finding.id)
                    .into_iter()
                    .chain([fingerprint.clone()])
                    .collect();
                if !is_own && keys.iter().any(|key| known.contains(key)) {
                    self.duplicates += 1;
                    continue;
                }
                known.extend(keys);
                if !taken.insert(target.clone()) {
                    target = own.join(format!("{}.json", &fingerprint[..32]));
                }
                self.files.extend((!is_own).then_some((path, target)));
            }
        }
        Ok(())
    }

    fn add_retired(&mut self, path: PathBuf, target: PathBuf) {
        if target.exists() || self.files.iter().any(|(_, planned)| *planned == target) {
            self.duplicates += 1;
        } else {
            self.files.push((path, target));
        }
    }

    fn add_releases(&mut self, project: &Project, folders: &[PathBuf]) -> Result<()> {
        let name = &self.game.name;
        let describe = |release: &Release| {
            (release.game.version, release.manifest.clone(), release.name().to_owned())
        };
        let mut known: Vec<(u32, Manifest, String)> =
            releases::open_all(project, name)?.iter().map(describe).collect();
        for folder in folders.iter().map(|folder| folder.join("releases")) {
            for version in releases::versions_in(&folder)? {
                let release = Release::open_in(project, &folder, name, version)?;
                release.check_replay_files()?;
                let rival = known.iter().find(|(known, manifest, _)| {
                    *known == version && !manifest.has_same_rules(&release.manifest)
                });
                if let Some((_, _, rival)) = rival {
                    return Err(Error::Refused(format!(
                        "{} and {rival} are different releases of version {version} of {name}; nothing was merged",
                        release.name()
                    )));
                }
                known.push(describe(&release));
                self.releases.push(release);
            }
        }
        // No moment shows a version without those before it.
        self.releases.sort_by_key(|release| release.game.version);
        Ok(())
    }

    fn carry_out(self, project: &Project) -> Result<Merged> {
        let name = &self.game.name;
        let mut merged =
            Merged { name: name.clone(), duplicates: self.duplicates, ..Merged::default() };
        for (from, to) in &self.files {
            files::write_atomic(to, files::read_text(from, MAX_FILE_BYTES)?.as_bytes())?;
            merged.cases += 1;
        }
        for other in &self.releases {
            if !releases::versions(project, name)?.contains(&other.game.version) {
                merged.archived_replays += Draft::copying(project, other)?.commit()?;
                merged.releases += 1;
                continue;
            }
            let own = Release::open(project, name, other.game.version)?;
            if !own.manifest.has_replay_files_of(&other.manifest) {
                let mut draft = Draft::extending(project, &own)?;
                for line in other.lines() {
                    merged.archived_replays +=
                        u64::from(draft.add(&line?.parse(&own.game.schema)?)?);
                }
                draft.commit()?;
            }
        }
        Ok(merged)
    }
}
