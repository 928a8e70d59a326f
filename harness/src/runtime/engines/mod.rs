//! The JavaScript engines that run outside this process.

mod table;

use std::path::PathBuf;
use std::sync::Arc;

use self::table::{KINDS, Kind};
use super::Runtime;
use crate::build::{Bundle, Module};
use crate::error::{Error, Result};
use crate::project::{Engine, Game, Project};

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
    let installed = |kind: &Kind| Installed {
        name: kind.name,
        found: kind.find().map(|program| (program.clone(), kind.version(&program))),
        how_to_get: kind.how_to_get,
    };
    KINDS.iter().map(installed).collect()
}

/// The engines that join in when a project names none.
pub fn on_path() -> Vec<Engine> {
    Vec::new()
}

/// Starts an engine as the runtime called `name`. A missing one is an error that says how to get it.
pub fn open(
    _project: &Project,
    _game: &Game,
    _engine: &Engine,
    name: String,
    _guest: Guest<'_>,
) -> Result<Arc<dyn Runtime>> {
    Err(Error::runtime(&name, "not built yet"))
}
