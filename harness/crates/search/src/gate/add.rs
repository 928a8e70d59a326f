//! `release --add`: more replays for versions that are already released.

use std::collections::{BTreeMap, btree_map};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::entry::{Entry, entries};
use super::pair::frozen_runtimes;
use super::play::{Player, not_reproduced, score_text};
use super::{Invocation, archive, declared, stream};
use crate::build::Builder;
use crate::case::Case;
use crate::corpus::CaseKind;
use crate::corpus::release::{self as releases, Draft, Release, Replay};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::project::Game;
use crate::runtime::{Lineup, Runtime};
use crate::verify::Claim;

/// What one release took in.
#[derive(Default, Serialize)]
pub struct Added {
    pub game: String,
    pub version: u32,
    pub added: u64,
    pub duplicates: u64,
    /// Runs that fail or do not give their claimed score. Each is named in a warning.
    pub left_out: u64,
    pub total: u64,
}

/// A release, and the runtimes that record for it. All must agree with the first.
struct Destination {
    release: Release,
    runtimes: Vec<Arc<dyn Runtime>>,
}

type Key = (String, u32);
/// Gives the text of the case that one of a game's own replay files stands for.
type Import<'a> = &'a dyn Fn(&Path) -> Result<String>;

/// Archives each case or receipt under its own version. If any is malformed, none is archived.
/// With `import`, each file is one of the game's own replays.
pub fn add_replays(
    context: &Invocation<'_>,
    games: &[&Game],
    paths: &[PathBuf],
    import: Option<Import<'_>>,
) -> Result<Vec<Added>> {
    let project = context.project;
    let mut locks = Vec::new();
    for game in games {
        locks.push(releases::lock_for_writing(project, &game.name)?);
    }
    // The files are read once, since one may be a pipe, so a release is opened when first named.
    let mut drafts: BTreeMap<Key, (Draft, Added)> = BTreeMap::new();
    let mut targets: BTreeMap<Key, Arc<Destination>> = BTreeMap::new();
    let mut route = |entry: Result<Entry>| {
        let entry = entry?;
        let (game, version) = entry.destination(project, games)?;
        let key = (game.name.clone(), version);
        if !targets.contains_key(&key) {
            if !releases::versions(project, &game.name)?.contains(&version) {
                return Err(
                    entry.mistake(format!("version {version} of {} is not released", game.name))
                );
            }
            targets.insert(key.clone(), Arc::new(Destination::open(context, game, version)?));
        }
        Ok((targets[&key].clone(), entry))
    };
    let work = |(target, entry): (Arc<Destination>, Entry)| {
        let (case, claim) = entry.read(project, &target.release.game)?;
        Ok((target.record(&entry.place, case, claim)?, target))
    };
    let size = |(_, entry): &(Arc<Destination>, Entry)| entry.text.len();
    for path in paths {
        let mut is_empty = true;
        let imported = import
            .map(|import| Ok(Entry { place: path.display().to_string(), text: import(path)? }));
        let plain = imported.is_none().then(|| entries(path)).transpose()?;
        stream::for_each(
            context.options.jobs,
            imported.into_iter().chain(plain.into_iter().flatten()).map(&mut route),
            size,
            work,
            |(recorded, target)| {
                is_empty = false;
                let Game { name, version, .. } = &target.release.game;
                let (draft, added) = match drafts.entry((name.clone(), *version)) {
                    btree_map::Entry::Occupied(known) => known.into_mut(),
                    btree_map::Entry::Vacant(vacant) => {
                        let added =
                            Added { game: name.clone(), version: *version, ..Added::default() };
                        vacant.insert((Draft::extending(project, &target.release)?, added))
                    }
                };
                match recorded {
                    Ok(replay) if draft.add(&replay)? => added.added += 1,
                    Ok(_) => added.duplicates += 1,
                    Err(reason) => {
                        added.left_out += 1;
                        (context.listener)(Event::Warning(&reason));
                    }
                }
                Ok(())
            },
        )?;
        if is_empty {
            return Err(Error::Refused(format!("{} holds no case or receipt", path.display())));
        }
    }
    drafts
        .into_values()
        .map(|(draft, added)| Ok(Added { total: draft.commit()?, ..added }))
        .collect()
}

/// Archives what is new in `corpus/GAME/replays/`, and counts it. The caller holds the lock, and
/// has seen that today's builds keep the release's rules.
pub fn add_recorded_play(
    context: &Invocation<'_>,
    today: &Lineup,
    release: &Release,
) -> Result<u64> {
    let (project, mut release) = (context.project, release.clone());
    release.game.schema = today.game.schema.clone();
    let mut draft = Draft::extending(project, &release)?;
    let mut recorded = CaseKind::Replays.read(project, &release.game)?;
    recorded.retain_mut(|(_, stored)| {
        stored.case.tidy(&release.game.schema);
        !draft.has(&Replay::id_of(&release.game, &stored.case))
    });
    let mut runtimes = frozen_runtimes(project, &release.game, &release.builds, None)?;
    if runtimes.is_empty() {
        runtimes.clone_from(&today.runtimes);
    }
    let (target, mut added) = (Destination { release, runtimes }, 0);
    for (path, stored) in recorded {
        match target.record(&project.relative(&path), stored.case, None)? {
            Ok(replay) => added += u64::from(draft.add(&replay)?),
            Err(reason) => (context.listener)(Event::Warning(&reason)),
        }
    }
    if added > 0 {
        draft.commit()?;
    }
    Ok(added)
}

impl Destination {
    fn open(context: &Invocation<'_>, today: &Game, version: u32) -> Result<Self> {
        let (project, name) = (context.project, &today.name);
        let release = Release::open(project, name, version)?;
        release.check_replay_files()?;
        if !release.is_digests_only() {
            let runtimes = frozen_runtimes(project, &release.game, &release.builds, None)?;
            let player = Player::new(&release.game);
            for line in release.lines().take(1) {
                let replay = line?.parse(&release.game.schema)?;
                if !player.reproduces(runtimes[0].as_ref(), &replay)? {
                    return Err(not_reproduced(&release, runtimes[0].as_ref(), &replay));
                }
            }
            return Ok(Self { release, runtimes });
        }
        let refuse = || {
            Error::Refused(format!(
                "version {version} of {name} is archived as digests only, so only a build that still keeps its rules can add to it; see `samerun gate`"
            ))
        };
        if version != today.version || !declared::rule_changes(&release.game, today).is_empty() {
            return Err(refuse());
        }
        let mut release = release;
        release.game.schema = today.schema.clone();
        let lineup = Lineup::assemble(
            &mut Builder::new(project, context.listener),
            today,
            &context.selection,
        )?;
        match archive::replay(context, &lineup, &release, &[], &[])?.changed {
            0 => Ok(Self { release, runtimes: lineup.runtimes }),
            _ => Err(refuse()),
        }
    }

    /// The replay, or why it is left out.
    fn record(
        &self,
        place: &str,
        case: Case,
        claim: Option<Claim>,
    ) -> Result<Result<Replay, String>> {
        let player = Player::new(&self.release.game);
        let left_out = |reason: String| Ok(Err(format!("{place} is left out: {reason}")));
        let first = self.runtimes[0].as_ref();
        let replay = match player.record(first, case, self.release.is_digests_only())? {
            Ok(replay) => replay,
            Err(run) => {
                let why = run
                    .failure()
                    .map(|failure| format!(" at tick {}: {}", failure.tick, failure.message));
                return left_out(format!("the game fails{}", why.unwrap_or_default()));
            }
        };
        if let Some(claim) = claim
            && !player.exact_score(first, &replay.case)?.is_some_and(|score| claim.is(&score))
        {
            return left_out(format!(
                "it claims {claim} and scores {}; `samerun verify` says why",
                score_text(replay.score)
            ));
        }
        for runtime in &self.runtimes[1..] {
            if !player.reproduces(runtime.as_ref(), &replay)? {
                return left_out(format!(
                    "{} and {} disagree on it",
                    first.about().name,
                    runtime.about().name
                ));
            }
        }
        Ok(Ok(replay))
    }
}
