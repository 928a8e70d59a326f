//! A game's other builds, each made when it is first asked for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::admission::{Candidate, admit};
use crate::build::{Builder, BuiltCrates, Hooks, Module, Shim, Symbols, Variant};
use crate::error::{Error, Result};
use crate::event::Listener;
use crate::instrument::line_map::LineMap;
use crate::instrument::{wasm_coverage, wasm_signs};
use crate::native::Native;
use crate::project::{Game, Project};
use crate::{Lineup, Runtime, Wasm};

pub struct Variants {
    pub project: Project,
    crates: BuiltCrates,
    /// An error is why the build cannot be had.
    made: Mutex<HashMap<Variant, Result<Arc<Rebuilt>, String>>>,
    counted: OnceLock<Option<Arc<Counted>>>,
}

pub struct Rebuilt {
    /// A native one takes an [`Interposition`](crate::Interposition).
    pub runtime: Arc<dyn Runtime>,
    /// The library or module that a trace's offsets are in.
    binary: Arc<[u8]>,
    pub wasm: Option<Arc<Wasm>>,
    /// What a native library takes from others.
    pub imports: Vec<String>,
    /// False where the build's hooks found nothing to hook.
    pub has_effect: bool,
}

/// The wasm build with counters, and the lines that they stand for.
pub struct Counted {
    pub runtime: Arc<dyn Runtime>,
    pub map: LineMap,
}

impl Rebuilt {
    pub fn symbols<'a>(&'a self, project: &'a Project) -> Symbols<'a> {
        Symbols::new(project, &self.binary)
    }
}

impl Variants {
    pub fn new(project: &Project, crates: BuiltCrates) -> Arc<Self> {
        Arc::new(Self {
            project: project.clone(),
            crates,
            made: Mutex::default(),
            counted: OnceLock::new(),
        })
    }

    fn builder<'a>(&'a self, listener: Listener<'a>) -> Builder<'a> {
        let mut builder = Builder::new(&self.project, listener);
        builder.crates = self.crates.clone();
        builder
    }

    fn make(&self, game: &Game, variant: &Variant, listener: Listener<'_>) -> Result<Rebuilt> {
        let (project, mut builder) = (&self.project, self.builder(listener));
        let missing = || Error::Build("the game has no such build".into());
        if variant.is_wasm {
            let plain = builder.wasm(game, variant)?.ok_or_else(missing)?;
            let hooked = (variant.hooks == Hooks::Signs)
                .then(|| wasm_signs::instrument(&plain.bytes))
                .transpose()?;
            let has_effect = hooked.as_ref().is_none_or(|own| own.sites > 0);
            let (bytes, offsets) = hooked
                .filter(|_| has_effect)
                .map(|own| (Arc::from(own.bytes), own.original_offsets))
                .unzip();
            let module = Module { bytes: bytes.unwrap_or(plain.bytes.clone()), compiler: None };
            let wasm = Arc::new(Wasm::compile(project, game, "wasm", &module)?.moved_from(offsets));
            return Ok(Rebuilt {
                runtime: wasm.clone(),
                binary: plain.bytes,
                wasm: Some(wasm),
                imports: Vec::new(),
                has_effect,
            });
        }
        let library = builder.native(game, variant)?.ok_or_else(missing)?;
        let binary: Arc<[u8]> =
            std::fs::read(&library.path).map_err(Error::file(&library.path))?.into();
        let imports =
            Symbols::new(project, &binary).imports().iter().map(|&name| name.into()).collect();
        let is_plain = *variant == Variant::default();
        let shim = (library.sanitizer.is_none()
            && (is_plain || variant.needs_shim() || variant.detail != Default::default()))
        .then(|| Shim::build(project));
        let runtime = Native::varied(project, game, &library, shim.transpose()?);
        let admitted =
            admit(game, vec![Candidate { name: "native".into(), is_required: true, runtime }])?;
        let runtime = admitted.runtimes.into_iter().next().ok_or_else(missing)?;
        Ok(Rebuilt { runtime, binary, wasm: None, imports, has_effect: true })
    }
}

impl Lineup {
    /// Whether samerun compiles the game itself, and so can do that in other ways.
    pub fn can_rebuild(&self, is_wasm: bool) -> bool {
        let sources = &self.game.sources;
        let (is_named, is_built) = match is_wasm {
            true => (sources.wasm.is_some(), self.builds.wasm.is_some()),
            false => (sources.native.is_some(), self.builds.native.is_some()),
        };
        is_built && !is_named && (sources.rust.is_some() || sources.c.is_some())
    }

    /// The inner error says why the build cannot be had on this machine.
    pub fn rebuilt(
        &self,
        variant: &Variant,
        listener: Listener<'_>,
    ) -> Result<Result<Arc<Rebuilt>, String>> {
        let mut made = self.variants.made.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = made.get(variant) {
            return Ok(known.clone());
        }
        let own = match self.variants.make(&self.game, variant, listener) {
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            made => made.map(Arc::new).map_err(|error| brief(&error.to_string())),
        };
        Ok(made.entry(variant.clone()).or_insert(own).clone())
    }

    /// `None` for a game whose scripts tell how far play got, and where no module with lines can be had.
    pub fn counted(&self, listener: Listener<'_>) -> Option<Arc<Counted>> {
        let count = || {
            let (project, game) = (&self.variants.project, &self.game);
            let variant = Variant::wasm().telling(crate::build::Detail::Lines);
            let module = self.variants.builder(listener).wasm(game, &variant).ok()??;
            let map = LineMap::of_module(project, &module.bytes)?;
            let covered = wasm_coverage::instrument(&module.bytes).ok()?;
            let runtime = Wasm::with_counters(project, game, covered).ok()?;
            Some(Arc::new(Counted { runtime: Arc::new(runtime), map }))
        };
        let is_wanted = self.can_rebuild(true)
            && self.game.sources.js.len() == usize::from(self.game.sources.glued.is_some());
        is_wanted.then(|| self.variants.counted.get_or_init(count).clone())?
    }
}

/// A failed build's first line, and the first of its errors.
pub(crate) fn brief(printed: &str) -> String {
    let mut lines = printed.lines();
    let first = lines.next().unwrap_or_default();
    lines
        .find(|line| line.contains("error") || line.contains("cannot find"))
        .map_or(first.into(), |cause| format!("{first}: {}", cause.trim()))
}
