//! samerun: do the same seed and the same inputs give the same run everywhere?
#![allow(dead_code, unused_imports)]

mod build;
mod case;
mod child;
mod error;
mod event;
mod files;
mod instrument;
mod interrupt;
mod project;
mod runtime;
mod state;
mod syntax;

pub use error::{Error, Mistake, Result};
pub use project::Project;
