//! Today's runtimes, each beside the frozen one that is most like it.

use std::sync::Arc;

use super::play::ignoring;
use crate::build::Builds;
use crate::corpus::release::{self, Release};
use crate::error::Result;
use crate::event::Kind;
use crate::project::{Engine, Game, Project};
use crate::runtime::{self, About, Code, Lineup, Runtime, Selection};
use crate::state::Path;

const QUICKJS: &str = "quickjs";

fn renamed(runtime: &Arc<dyn Runtime>, suffix: &str) -> Arc<dyn Runtime> {
    runtime::renamed(runtime, format!("{}{suffix}", runtime.about().name))
}

/// One runtime for each frozen build, wasm first, with names like `wasm@v1`. JavaScript runs in
/// `engine`, else in QuickJS, unless the game declares only others.
pub fn frozen_runtimes(
    project: &Project,
    game: &Game,
    builds: &Builds,
    engine: Option<Engine>,
) -> Result<Vec<Arc<dyn Runtime>>> {
    let engine = engine.unwrap_or_else(|| {
        let declared = game.engines.as_deref().unwrap_or_default();
        let preferred = declared.iter().min_by_key(|engine| engine.kind != QUICKJS);
        preferred.cloned().unwrap_or_else(|| Engine::plain(QUICKJS))
    });
    let mut names = Vec::new();
    names.extend(builds.wasm.as_ref().map(|_| "wasm".to_owned()));
    names.extend(builds.bundles.first().map(|_| engine.name.clone()));
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let mut game = game.clone();
    game.engines = Some(vec![engine]);
    game.sources.commands.clear();
    let suffix = format!("@v{}", game.version);
    let selection = Selection { names, ..Selection::default() };
    let lineup = Lineup::from_builds(project, game, builds.clone(), &selection)?;
    Ok(lineup.runtimes.iter().map(|runtime| renamed(runtime, &suffix)).collect())
}

/// A runtime of today and a frozen one, which must agree under the frozen rules.
pub struct Pair {
    /// Today's runtime and then the frozen one, with today's build to guide a search.
    pub lineup: Lineup,
    /// Whether this pair stands for its build. `check` has compared the build's other runtimes with it.
    pub is_representative: bool,
    is_byte_identical: bool,
}

impl Pair {
    /// One for each of today's runtimes, or none where the release has no builds.
    pub fn all(project: &Project, today: &Lineup, release: &Release) -> Result<Vec<Self>> {
        let mut runtimes: Vec<&Arc<dyn Runtime>> = today.runtimes.iter().collect();
        runtimes.sort_by_key(|runtime| {
            (
                runtime.about().bundle().is_some(),
                today.preference(runtime.about(), today.game.schema.ticks),
            )
        });
        let engine = runtimes
            .iter()
            .find_map(|runtime| runtime.about().bundle().and(runtime.about().engine.as_ref()));
        let engine = engine.map(|name| today.game.engine(name));
        let frozen = frozen_runtimes(project, &release.game, &release.builds, engine)?;
        let mut pairs: Vec<Self> = Vec::new();
        for runtime in runtimes {
            let Some(frozen) = counterpart(today, runtime.about(), &frozen) else { break };
            let mut pair = Self::new(today, runtime, release, frozen)?;
            let is_first_of_build =
                !pairs.iter().any(|other| other.today().about().shares_build(runtime.about()));
            let can_be_frozen =
                matches!(runtime.about().code, Code::Wasm { .. } | Code::JavaScript(_));
            pair.is_representative = is_first_of_build && can_be_frozen;
            pairs.push(pair);
        }
        if pairs.iter().all(|pair| !pair.is_representative) {
            pairs.iter_mut().take(1).for_each(|pair| pair.is_representative = true);
        }
        Ok(pairs)
    }

    fn new(
        today: &Lineup,
        runtime: &Arc<dyn Runtime>,
        release: &Release,
        frozen: &Arc<dyn Runtime>,
    ) -> Result<Self> {
        let (own, other) = (runtime.about(), frozen.about());
        let builds = match &own.code {
            Code::JavaScript(bundle) => {
                Builds { bundles: vec![bundle.clone()], ..Builds::default() }
            }
            _ => Builds { bundles: Vec::new(), ..today.builds.clone() },
        };
        let comparable = release::as_frozen(&builds)?;
        let is_byte_identical =
            match (&own.code, &other.code, &comparable.wasm, &release.builds.wasm) {
                (Code::Wasm { .. }, Code::Wasm { .. }, Some(new), Some(old)) => {
                    new.bytes == old.bytes
                        && today.game.sources.export == release.game.sources.export
                }
                (Code::JavaScript(_), Code::JavaScript(old), ..) => {
                    comparable.bundles[0].code == old.code
                }
                _ => false,
            };
        let is_like = std::mem::discriminant(&own.code) == std::mem::discriminant(&other.code)
            && own.engine == other.engine;
        let allowed = today.game.allow.iter().chain(&release.game.allow);
        let unstable = allowed
            .filter(|entry| entry.kind == Kind::Flaky || entry.kind == Kind::Mismatch && !is_like);
        let unstable: Vec<Path> = unstable.filter_map(|entry| entry.path.clone()).collect();
        let mut game = today.game.clone();
        game.rules = ignoring(&release.game.rules, &unstable);
        (game.every_tick, game.draws) = (release.game.every_tick, None);
        let mut lineup = today.with_runtimes(vec![renamed(runtime, ""), frozen.clone()]);
        (lineup.game, lineup.builds) = (game, builds);

        Ok(Self { lineup, is_representative: false, is_byte_identical })
    }

    /// Whether it stands for a build that has changed.
    pub fn is_searched(&self) -> bool {
        self.is_representative && !self.is_byte_identical
    }

    pub fn today(&self) -> &dyn Runtime {
        self.lineup.runtimes[0].as_ref()
    }

    pub fn frozen(&self) -> &dyn Runtime {
        self.lineup.runtimes[1].as_ref()
    }

    /// The lineup, blind to more paths.
    pub fn ignoring(&self, paths: &[Path]) -> Lineup {
        let mut lineup = self.lineup.clone();
        lineup.game.rules = ignoring(&lineup.game.rules, paths);
        lineup
    }
}

/// For a bundle, the one from the same file or else in the same place. For all else, the first.
fn counterpart<'a>(
    today: &Lineup,
    runtime: &About,
    frozen: &'a [Arc<dyn Runtime>],
) -> Option<&'a Arc<dyn Runtime>> {
    let script = runtime.bundle().and_then(|bundle| {
        let scripts = || frozen.iter().filter(|old| old.about().bundle().is_some());
        let place = today.builds.bundles.iter().position(|other| Arc::ptr_eq(other, bundle))?;
        let same_file =
            scripts().find(|old| old.about().bundle().is_some_and(|old| old.entry == bundle.entry));
        same_file.or_else(|| scripts().nth(place)).or_else(|| scripts().next())
    });
    script.or(frozen.first())
}
