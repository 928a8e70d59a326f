//! The JavaScript engines that run outside this process.

use std::sync::Arc;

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
    [].into_iter()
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
