//! Which runtimes a game is run on.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::admission::{Admitted, Candidate, admit};
use super::command::Program;
use super::cost::Workloads;
use super::engines::{self, Guest};
use super::native::Native;
use super::quickjs::QuickJs;
use super::variants::Variants;
use super::wasm::Wasm;
use super::{About, Runtime};
use crate::build::{Builder, Builds, BuiltCrates, Bundle, PLATFORMS, Wanted, found_targets};
use crate::error::{Error, Result, suggest};
use crate::event::{Event, Phase, RuntimeSummary, Skipped};
use crate::project::{Engine, ForeignTarget, Game, Project};
use crate::{interrupt, timings};

const QUICKJS: &str = "quickjs";
/// The wasm build inside a JavaScript engine is called this and then the engine's name.
const WASM_IN: &str = "wasm@";

/// Which of a game's runtimes to use.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Runtimes or engines by name. With none, all that the game has.
    pub names: Vec<String>,
    /// Whether to leave out engines that the project does not name.
    pub declared_only: bool,
    /// Whether the caller has a `native` of its own to add, so that none is built.
    pub has_native: bool,
    /// How long the runtimes may take to load the game.
    pub load_time: Option<Duration>,
}

/// A game, built and ready on each of its runtimes.
#[derive(Clone)]
pub struct Lineup {
    pub game: Game,
    pub builds: Builds,
    /// Never empty.
    pub runtimes: Vec<Arc<dyn Runtime>>,
    pub skipped: Vec<Skipped>,
    /// The runtimes whose engines were only found on PATH.
    optional: Vec<String>,
    pub variants: Arc<Variants>,
    /// How long the runtimes took to load the game.
    pub load_time: Duration,
    /// The size of an encoded state, early in a run.
    pub state_bytes: usize,
    pub(crate) workloads: Workloads,
}

impl Selection {
    fn takes(&self, name: &str) -> bool {
        self.names.is_empty() || self.names_exactly(name)
    }

    fn takes_script(&self, engine: &Engine, name: &str) -> bool {
        self.takes(name) || self.names_exactly(&engine.name)
    }

    fn names_exactly(&self, name: &str) -> bool {
        self.names.iter().any(|wanted| wanted == name)
    }

    /// The engines to try, each with whether it is required.
    fn engines(&self, game: &Game) -> Vec<(Engine, bool)> {
        let mut engines: Vec<(Engine, bool)> = match &game.engines {
            Some(declared) => declared.iter().map(|engine| (engine.clone(), true)).collect(),
            None if self.declared_only => vec![(Engine::plain(QUICKJS), true)],
            None if !self.names.is_empty() => Vec::new(),
            None => [Engine::plain(QUICKJS)]
                .into_iter()
                .chain(engines::on_path())
                .map(|found| (found, false))
                .collect(),
        };
        for name in self.names.iter().map(|name| engine_of(name)) {
            if is_engine_kind(name) && engines.iter().all(|(engine, _)| engine.name != name) {
                engines.push((Engine::plain(name), true));
            }
        }
        engines
    }

    /// The other platforms to try.
    fn targets(&self, game: &Game) -> Vec<ForeignTarget> {
        let mut targets = match &game.sources.targets {
            Some(declared) => {
                declared.iter().filter(|own| self.takes(own.name())).cloned().collect()
            }
            None if self.declared_only || !self.names.is_empty() => Vec::new(),
            None => found_targets(game),
        };
        let is_compiled = game.sources.rust.is_some() || game.sources.c.is_some();
        for triple in PLATFORMS
            .iter()
            .map(|own| own.triple)
            .filter(|own| is_compiled && self.names_exactly(own))
        {
            if targets.iter().all(|own| own.name() != triple) {
                targets.push(ForeignTarget { triple: triple.into(), ..ForeignTarget::default() });
            }
        }
        targets
    }

    fn requires_targets(&self, game: &Game) -> bool {
        game.sources.targets.is_some() || !self.names.is_empty()
    }

    /// Fails for a name that no game has, which is a misspelling.
    pub fn check_names(&self, games: &[&Game]) -> Result<()> {
        let mut known: Vec<String> = ["native", "wasm", QUICKJS]
            .into_iter()
            .chain(engines::kinds())
            .chain(PLATFORMS.iter().map(|own| own.triple))
            .map(Into::into)
            .collect();
        for game in games {
            known.extend(game.sources.targets.iter().flatten().map(|own| own.name().into()));
            known.extend(game.sources.commands.iter().map(|(name, _)| name.clone()));
            for (engine, _) in self.engines(game) {
                known.extend(script_names(game, &engine.name));
                known.extend([format!("{WASM_IN}{}", engine.name), engine.name]);
            }
        }
        known.sort();
        known.dedup();
        self.names.iter().find(|name| !known.contains(name)).map_or(Ok(()), |name| {
            let advice = suggest(name, known.iter().map(String::as_str));
            Err(Error::Refused(format!("there is no runtime `{name}`; {advice}")))
        })
    }
}

/// Whether an error says that an engine lacks something, and not that the game is at fault.
pub fn is_lack(error: &Error) -> bool {
    matches!(error, Error::Runtime { reason, .. } if reason.contains("this engine cannot run the game"))
}

/// The names by which a game's runtimes can be asked for, installed or not.
pub fn runtime_names(game: &Game) -> Vec<String> {
    let (sources, mut names) = (&game.sources, Vec::new());
    let is_compiled = sources.rust.is_some() || sources.c.is_some();
    let has_wasm = is_compiled || sources.wasm.is_some();
    names.extend((is_compiled || sources.native.is_some()).then(|| "native".into()));
    names.extend(has_wasm.then(|| "wasm".into()));
    let declared = game.engines.iter().flatten().map(|engine| engine.name.as_str());
    for engine in declared.chain([QUICKJS]).chain(engines::kinds().map(|kind| -> &str { kind })) {
        let runs_wasm = has_wasm && engine != QUICKJS;
        names.extend((runs_wasm || !sources.js.is_empty()).then(|| engine.into()));
        names.extend(script_names(game, engine));
        names.extend(runs_wasm.then(|| format!("{WASM_IN}{engine}")));
    }
    names.extend(sources.targets.iter().flatten().map(|own| own.name().into()));
    names.extend(sources.commands.iter().map(|(name, _)| name.clone()));
    names.sort();
    names.dedup();
    names
}

fn is_engine_kind(name: &str) -> bool {
    name == QUICKJS || engines::kinds().any(|kind| kind == name)
}

fn engine_of(runtime: &str) -> &str {
    runtime.strip_prefix(WASM_IN).unwrap_or_else(|| runtime.split(':').next().unwrap_or(runtime))
}

/// One name for each JS file. Files with one stem are told apart by their folders.
fn script_names(game: &Game, engine: &str) -> Vec<String> {
    let files = &game.sources.js;
    let name = |file: &Path| {
        let parts: Vec<_> = file.iter().collect();
        let tail =
            |length: usize| parts[parts.len() - length..].iter().collect::<std::path::PathBuf>();
        let stems = (1..parts.len()).map(|length| tail(length).with_extension(""));
        let mut unique = stems.filter(|stem| {
            files.iter().filter(|other| other.with_extension("").ends_with(stem)).count() == 1
        });
        format!("{engine}:{}", crate::files::portable(&unique.next().unwrap_or_else(|| tail(1))))
    };
    if files.len() == 1 {
        vec![engine.into()]
    } else {
        files.iter().map(|file| name(file)).collect()
    }
}

impl Lineup {
    /// Builds a game and starts its runtimes.
    pub fn assemble(builder: &mut Builder<'_>, game: &Game, selection: &Selection) -> Result<Self> {
        let engines = selection.engines(game);
        let wanted = Wanted {
            native: selection.takes("native") && !selection.has_native,
            wasm: selection.takes("wasm")
                || engines.iter().any(|(engine, _)| takes_wasm_in(selection, game, engine)),
            js: engines.iter().any(|(engine, _)| {
                script_names(game, &engine.name)
                    .iter()
                    .any(|name| selection.takes_script(engine, name))
            }),
        };
        (builder.listener)(Event::Working(&format!("{}: building", game.name)));
        let (mut builds, mut unbuilt) = (builder.build(game, wanted)?, Vec::new());
        for target in selection.targets(game) {
            match builder.foreign(game, &target) {
                Err(Error::Build(reason)) if !selection.requires_targets(game) => {
                    unbuilt.push(Skipped {
                        name: target.name().into(),
                        reason: crate::variants::brief(&reason),
                    });
                }
                built => builds.foreign.push(built?),
            }
        }
        (builder.listener)(Event::Phase { game: &game.name, phase: Phase::Loading });
        let mut lineup = Self::from_builds(builder.project, game.clone(), builds, selection)?;
        lineup.variants = Variants::new(builder.project, builder.crates.clone());
        lineup.skipped.extend(unbuilt);
        Ok(lineup)
    }

    /// Starts the runtimes of builds that are at hand, such as a release's.
    ///
    /// `game.sources.js` must have one path for each bundle. They only name the runtimes.
    pub fn from_builds(
        project: &Project,
        game: Game,
        builds: Builds,
        selection: &Selection,
    ) -> Result<Self> {
        let candidates = candidates(project, &game, &builds, selection)?;
        let optional =
            candidates.iter().filter(|own| !own.is_required).map(|own| own.name.clone()).collect();
        let started = Instant::now();
        let load = || timings::in_phase(Phase::Loading, || admit(&game, candidates));
        let Admitted { runtimes, skipped, state_bytes } = interrupt::within(selection.load_time, load)?.ok_or_else(|| {
Error::Refused(format!("nothing was compared for {}: the time ran out while it loaded; give it more with --time", game.name))
})?;
        let lineup = Self {
            game,
            builds,
            runtimes,
            skipped,
            optional,
            variants: Variants::new(project, BuiltCrates::default()),
            load_time: started.elapsed(),
            state_bytes,
            workloads: Workloads::default(),
        };
        if selection.names.is_empty() {
            lineup.builds.bundles.iter().try_for_each(|own| lineup.require_some_engine(own))?;
        }
        if lineup.runtimes.is_empty() {
            return Err(Error::Refused(format!(
                "{} has none of the runtimes asked for, so nothing can be compared",
                lineup.game.name
            )));
        }
        Ok(lineup)
    }

    /// The same game on other runtimes.
    pub fn with_runtimes(&self, runtimes: Vec<Arc<dyn Runtime>>) -> Self {
        Self { runtimes, skipped: Vec::new(), ..self.clone() }
    }

    /// The lineup to go on with, if an error says that an optional engine lacks what the game needs.
    pub fn without_unfit(&self, error: &Error) -> Option<Self> {
        let Error::Runtime { runtime: name, reason } = error else { return None };
        let mut rest = self.clone();
        rest.runtimes.retain(|runtime| runtime.about().name != *name);
        rest.skipped.push(Skipped { name: name.clone(), reason: reason.clone() });
        let bundle = self.runtime(name)?.about().bundle()?;
        (is_lack(error) && self.optional.contains(name) && rest.require_some_engine(bundle).is_ok())
            .then_some(rest)
    }

    /// Optional engines may be skipped, but a JS file that none of them ran has not been tested.
    fn require_some_engine(&self, bundle: &Arc<Bundle>) -> Result<()> {
        if self
            .runtimes
            .iter()
            .any(|runtime| runtime.about().bundle().is_some_and(|own| Arc::ptr_eq(own, bundle)))
        {
            return Ok(());
        }
        let is_own = |skipped: &&Skipped| skipped.reason.contains(&bundle.entry);
        let has_own = self.skipped.iter().any(|skipped| is_own(&skipped));
        let mut reasons: Vec<(&str, Vec<&str>)> = Vec::new();
        for Skipped { name, reason } in self
            .skipped
            .iter()
            .filter(|own| self.builds.bundles.len() == 1 || !has_own || is_own(own))
        {
            match reasons.iter_mut().find(|(known, _)| known == reason) {
                Some((_, names)) => names.push(name),
                None => reasons.push((reason, vec![name])),
            }
        }
        let lines: Vec<String> = reasons
            .iter()
            .map(|(reason, names)| format!("{}: {reason}", names.join(", ")))
            .collect();
        Err(Error::Refused(match &lines[..] {
            [] => format!(
                "`engines` of {} is empty, so nothing runs {}",
                self.game.name, bundle.entry
            ),
            [only] => only.clone(),
            _ => format!("no engine can run {}\n{}", bundle.entry, lines.join("\n")),
        }))
    }

    pub fn runtime(&self, name: &str) -> Option<&Arc<dyn Runtime>> {
        self.runtimes.iter().find(|runtime| runtime.about().name == name)
    }

    pub fn summaries(&self) -> Vec<RuntimeSummary> {
        let summary = |About { name, version, .. }: &About| RuntimeSummary {
            name: name.clone(),
            version: version.clone(),
            ..RuntimeSummary::default()
        };
        self.runtimes.iter().map(|runtime| summary(runtime.about())).collect()
    }
}

/// A bundle in an engine, as the runtime called `name`.
pub fn open_script(
    game: &Game,
    engine: &Engine,
    name: &str,
    bundle: &Arc<Bundle>,
) -> Result<Arc<dyn Runtime>> {
    match engine.kind.as_str() {
        QUICKJS => QuickJs::open(game, engine, name.into(), bundle),
        _ => engines::open(game, engine, name.into(), Guest::JavaScript(bundle)),
    }
}

/// The runtimes that a selection asks for, in the order in which they are shown.
fn candidates(
    project: &Project,
    game: &Game,
    builds: &Builds,
    selection: &Selection,
) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    let mut add = |name: &str, is_required, runtime| {
        candidates.push(Candidate { name: name.into(), is_required, runtime });
    };
    if let Some(library) = builds.native.as_ref().filter(|_| selection.takes("native")) {
        add("native", true, Native::open(project, game, library));
    }
    if let Some(module) = builds.wasm.as_ref().filter(|_| selection.takes("wasm")) {
        add("wasm", true, Wasm::open(project, game, "wasm", module));
    }
    let engines = selection.engines(game);
    for (engine, is_required) in &engines {
        if !is_engine_kind(&engine.kind) {
            let advice = suggest(&engine.kind, [QUICKJS].into_iter().chain(engines::kinds()));
            return Err(Error::Refused(format!(
                "`engines` of {}: unknown engine `{}`; {advice}",
                game.name, engine.kind
            )));
        }
        for (name, bundle) in script_names(game, &engine.name).iter().zip(&builds.bundles) {
            if selection.takes_script(engine, name) {
                add(name, *is_required, open_script(game, engine, name, bundle));
            }
        }
    }
    for (engine, is_required) in &engines {
        if let Some(module) =
            builds.wasm.as_ref().filter(|_| takes_wasm_in(selection, game, engine))
        {
            let name = format!("{WASM_IN}{}", engine.name);
            add(
                &name,
                *is_required,
                engines::open(game, engine, name.clone(), Guest::Wasm(module)),
            );
        }
    }
    for foreign in builds.foreign.iter().filter(|own| selection.takes(own.target.name())) {
        add(
            foreign.target.name(),
            selection.requires_targets(game),
            Program::foreign(project, game, foreign),
        );
    }
    for (name, arguments) in game.sources.commands.iter().filter(|(name, _)| selection.takes(name))
    {
        add(name, true, Program::open(project, game, name, arguments));
    }
    Ok(candidates)
}

/// Wasm computes alike everywhere, so an engine that was only found on PATH is spared it. An engine's
/// name selects its wasm runtime only for a game that has no JavaScript.
fn takes_wasm_in(selection: &Selection, game: &Game, engine: &Engine) -> bool {
    let is_declared = game.engines.is_some() && selection.names.is_empty();
    let by_name = selection.names_exactly(&format!("{WASM_IN}{}", engine.name));
    let by_engine = game.sources.js.is_empty() && selection.names_exactly(&engine.name);
    engine.kind != QUICKJS && (is_declared || by_name || by_engine)
}
