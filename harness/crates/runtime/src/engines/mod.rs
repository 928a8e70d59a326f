//! The JavaScript engines that run outside this process.

mod browser;
mod external;
mod order;
mod stage;
mod table;
mod transcript;

use std::path::PathBuf;
use std::sync::Arc;

use wasmparser::{Parser, Payload};

use self::external::External;
use self::stage::Stage;
use self::table::{EngineKind, KINDS};
use super::{About, Capabilities, Code, Execution, Runtime};
use crate::build::{Bundle, Module};
use crate::error::{Error, Result};
use crate::preludes::Setting;
use crate::project::{Engine, Game};

/// What an engine is to run.
#[derive(Clone, Copy)]
pub enum Guest<'a> {
    JavaScript(&'a Arc<Bundle>),
    Wasm(&'a Module),
}

/// The kinds of engine that a project may name, besides `quickjs`.
pub fn kinds() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|kind| kind.name)
}

/// One kind of engine, and whether this machine has it.
#[derive(Clone, Debug)]
pub struct Installed {
    pub name: &'static str,
    /// Its program and its version.
    pub found: Option<(PathBuf, String)>,
    pub how_to_get: &'static str,
}

/// Every engine that runs outside this process.
pub fn survey() -> Vec<Installed> {
    let installed = |kind: &EngineKind| Installed {
        name: kind.name,
        found: kind.find().map(|program| (program.clone(), kind.version(&program))),
        how_to_get: kind.how_to_get,
    };
    KINDS.iter().map(installed).collect()
}

/// The engines that join in when a project names none.
pub fn on_path() -> Vec<Engine> {
    let found = KINDS.iter().filter(|kind| kind.browser.is_none() && kind.find().is_some());
    found.map(|kind| Engine::plain(kind.name)).collect()
}

/// Readies an engine as the runtime called `name`. A missing one is an error that says how to get it.
pub fn open(
    game: &Game,
    engine: &Engine,
    name: String,
    guest: Guest<'_>,
) -> Result<Arc<dyn Runtime>> {
    let refuse = |reason: String| Error::runtime(&name, reason);
    let kind =
        EngineKind::named(&engine.kind).ok_or_else(|| refuse("there is no such engine".into()))?;
    let program = match &engine.program {
        Some(named) => which::which(named)
            .map_err(|_| refuse(format!("`path` names no program: {}", named.display())))?,
        None => kind.find().ok_or_else(|| {
            refuse(format!("{} is not on PATH; to get it: {}", kind.name, kind.how_to_get))
        })?,
    };
    // The engine runs in another folder.
    let program = std::path::absolute(&program).map_err(Error::file(&program))?;
    let bundle = match guest {
        Guest::JavaScript(bundle) => Some(&**bundle),
        Guest::Wasm(_) => None,
    };
    // The worker's own scripts read the clock for WASI, and decode text.
    let has = |word: &str| {
        ["Date", "TextDecoder"].contains(&word) || bundle.is_some_and(|own| own.mentions(word))
    };
    let setting = bundle.map_or(Setting::Bare, |own| Setting::of(own, kind.browser.is_some()));
    let stage = Stage::new(kind, crate::preludes::needed(has, game.surroundings, setting))?;
    let code = match guest {
        Guest::JavaScript(bundle) => Code::JavaScript(bundle.clone()),
        Guest::Wasm(module) => {
            stage.write(stage::MODULE, &crate::own_memory::rewrite(&module.bytes))?;
            Code::Wasm { uses_wasi: imports_wasi(&module.bytes) }
        }
    };
    let version = [&[kind.version(&program)], engine.flags.as_slice()].concat().join(" ");
    let is_script = bundle.is_some();
    let can = Capabilities {
        vary_world: is_script,
        trace_tail_calls: !kind.drops_tail_calls,
        // A worker for warm instances would be one more browser to start.
        stay_warm: is_script && setting != Setting::RealDom,
        take_screenshots: setting == Setting::RealDom,
        ..Capabilities::default()
    };
    let execution = match setting {
        _ if !is_script => Execution::WasmInEngine,
        Setting::RealDom => Execution::Rendered,
        _ => Execution::Jit,
    };
    let about = About { name, engine: Some(engine.name.clone()), version, code, can, execution };
    Ok(Arc::new(External::new(about, game, kind, program, &engine.flags, stage)))
}

fn imports_wasi(module: &[u8]) -> bool {
    Parser::new(0).parse_all(module).flatten().any(|payload| match payload {
        Payload::ImportSection(imports) => {
            imports.into_imports().flatten().any(|import| import.module == "wasi_snapshot_preview1")
        }
        _ => false,
    })
}
