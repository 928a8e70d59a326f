//! The rules versions under which receipts are judged, and their runtimes.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Verifier;
use crate::build::{Builder, Builds};
use crate::case::Schema;
use crate::corpus::release::{self, Release};
use crate::error::{Error, Result};
use crate::event::Listener;
use crate::interrupt;
use crate::project::{Game, Project};
use crate::runtime::{Lineup, Runtime, Selection, is_lack};

/// Made once, whatever time one receipt has left. A failure is kept too, so that a broken build is not tried for every receipt.
struct Lazy<T>(OnceLock<Result<T, String>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Lazy<T> {
    fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let made = self
            .0
            .get_or_init(|| interrupt::without_deadline(make).map_err(|error| error.to_string()));
        made.as_ref().map_err(|message| Error::Refused(message.clone()))
    }
}

pub(super) struct Versions {
    by_game: BTreeMap<String, GameVersions>,
    /// Two games may share a build command.
    building: Mutex<()>,
}

struct GameVersions {
    released: Vec<u32>,
    /// The released versions and the current one.
    known: BTreeMap<u32, Lazy<Version>>,
}

/// One rules version of a game.
pub struct Version {
    pub game: Game,
    /// The release's builds. Without them, today's builds stand for the version.
    frozen: Option<Builds>,
    authority_name: String,
    authority: Lazy<Arc<dyn Runtime>>,
    peers: Lazy<Lineup>,
    today: Lazy<Lineup>,
}

/// Gives games their derived fields: from a release where there is one, so that a server needs no compiler.
pub(super) fn derive_fields(project: &mut Project, listener: Listener<'_>) -> Result<()> {
    for position in 0..project.games.len() {
        let game @ Game { name, version, .. } = &project.games[position];
        if !game.awaited_fields().is_empty() && release::versions(project, name)?.contains(version)
        {
            let released = Release::open(project, name, *version)?.game;
            project.games[position].derive_like(&released)?;
        }
    }
    crate::runtime::derive_fields(project, listener)
}

impl Versions {
    pub fn find(project: &Project) -> Result<Self> {
        let of_game = |game: &Game| {
            let released = release::versions(project, &game.name)?;
            let numbers = released.iter().chain([&game.version]);
            let known = numbers.map(|number| (*number, Lazy::default())).collect();
            Ok((game.name.clone(), GameVersions { released, known }))
        };
        let by_game = project.games.iter().map(of_game).collect::<Result<_>>()?;
        Ok(Self { by_game, building: Mutex::default() })
    }
}

impl Version {
    fn open(project: &Project, today: &Game, number: u32, is_released: bool) -> Result<Self> {
        let release = is_released.then(|| Release::open(project, &today.name, number));
        let (mut game, mut frozen) = match release.transpose()? {
            Some(release) => (release.game, Some(release.builds)),
            None => (today.clone(), None),
        };
        // A release keeps no native library and no command, so only today's can be the authority.
        let is_unkept = |name: &String| {
            name == "native" || today.sources.commands.iter().any(|(command, _)| command == name)
        };
        if game.authority.as_ref().is_some_and(is_unkept) && number != today.version {
            game.authority = None;
        }
        if game.authority.as_ref().is_some_and(is_unkept)
            || frozen
                .as_ref()
                .is_some_and(|builds| builds.wasm.is_none() && builds.bundles.is_empty())
        {
            frozen = None;
        }
        if frozen.is_none() && number == today.version {
            game = today.clone();
        }
        game.score = game.score.or_else(|| today.score.clone());
        let authority_name = game.authority.clone().unwrap_or_else(|| {
            let sources = &game.sources;
            let builds_wasm =
                sources.wasm.is_some() || sources.rust.is_some() || sources.c.is_some();
            match sources.commands.first() {
                _ if frozen.as_ref().map_or(builds_wasm, |builds| builds.wasm.is_some()) => "wasm",
                _ if !sources.js.is_empty() => "quickjs",
                Some((command, _)) if sources.native.is_none() => command,
                _ => "native",
            }
            .into()
        });
        Ok(Self {
            game,
            frozen,
            authority_name,
            authority: Lazy::default(),
            peers: Lazy::default(),
            today: Lazy::default(),
        })
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.frozen.is_some()
    }
}

impl Verifier {
    /// In rising order.
    #[doc(hidden)]
    pub fn released(&self, game: &Game) -> &[u32] {
        &self.versions.by_game[&game.name].released
    }

    /// `None` if the version is neither released nor current.
    pub(super) fn version(&self, game: &Game, number: u32) -> Result<Option<&Version>> {
        let GameVersions { released, known } = &self.versions.by_game[&game.name];
        let open = || Version::open(&self.project, game, number, released.contains(&number));
        known.get(&number).map(|version| version.get(open)).transpose()
    }

    /// Starts now whatever a receipt of this version may need.
    #[doc(hidden)]
    pub fn prepare(&self, game: &Game, number: u32) -> Result<()> {
        self.version(game, number)?.map_or(Ok(()), |version| {
            self.authority(version)?;
            self.peers(version)?;
            self.todays_builds(version).map(drop)
        })
    }

    /// That of the current version's release, where there is one, since that is what judges a run.
    #[doc(hidden)]
    pub fn current_schema(&self, game: &Game) -> Result<&Schema> {
        Ok(&self.version(game, game.version)?.expect("the current version is known").game.schema)
    }

    pub(super) fn known_versions(&self, game: &Game) -> impl Iterator<Item = &u32> {
        self.versions.by_game[&game.name].known.keys()
    }

    pub(super) fn authority<'a>(&self, version: &'a Version) -> Result<&'a Arc<dyn Runtime>> {
        version.authority.get(|| {
            let game = &version.game;
            let start = |name: &String| {
                let selection = Selection { names: vec![name.clone()], declared_only: true, ..Selection::default() };
                selection.check_names(&[game]).map_err(|error| Error::Refused(format!("`authority` of {}: {error}", game.name)))?;
                Ok(self.start(version, &selection)?.runtimes.remove(0))
            };
            match start(&version.authority_name) {
                Err(error) if is_lack(&error) && game.authority.is_none() => {
                    let declared = game.engines.iter().flatten().map(|engine| &engine.name);
                    let mut others = declared.chain(&self.peers).filter(|name| **name != version.authority_name);
                    others.next().map_or_else(|| Err(Error::Refused(format!("{error}; name an engine that can with `authority`, `engines` or --runtime"))), start)
                }
                started => started,
            }
        })
    }

    /// The version's runtimes, the authority's twin among them.
    pub(super) fn peers<'a>(&self, version: &'a Version) -> Result<&'a Lineup> {
        version.peers.get(|| self.start(version, &self.peer_selection(version)?))
    }

    /// Today's builds, if this is the current version and they are not its peers already.
    pub(super) fn todays_builds<'a>(&self, version: &'a Version) -> Result<Option<&'a Lineup>> {
        let today = self.project.game(&version.game.name)?;
        let build = || self.build(today, &self.peer_selection(version)?);
        let applies = version.is_frozen() && today.version == version.game.version;
        applies.then(|| version.today.get(build)).transpose()
    }

    /// An engine that only happens to be installed must not make a verdict differ between machines.
    fn peer_selection(&self, version: &Version) -> Result<Selection> {
        let mut names = self.peers.clone();
        if !names.is_empty() {
            names.push(self.authority(version)?.about().name.clone());
        }
        Ok(Selection { names, declared_only: true, ..Selection::default() })
    }

    fn start(&self, version: &Version, selection: &Selection) -> Result<Lineup> {
        let game = &version.game;
        match &version.frozen {
            Some(builds) => {
                Lineup::from_builds(&self.project, game.clone(), builds.clone(), selection)
            }
            None if game.version == self.project.game(&game.name)?.version => {
                self.build(game, selection)
            }
            None => Err(Error::Refused(format!(
                "release {} of {} has no wasm or JavaScript build, so its runs cannot be replayed",
                game.version, game.name
            ))),
        }
    }

    fn build(&self, game: &Game, selection: &Selection) -> Result<Lineup> {
        let _alone = self.versions.building.lock().unwrap_or_else(PoisonError::into_inner);
        Lineup::assemble(&mut Builder::new(&self.project, &*self.listener), game, selection)
    }
}
