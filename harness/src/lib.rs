//! samerun: do the same seed and the same inputs give the same run everywhere?

mod build;
mod case;
mod child;
#[doc(hidden)]
pub mod cli;
mod corpus;
mod error;
mod event;
mod explain;
mod files;
mod gate;
mod instrument;
mod interrupt;
mod lint;
mod oracle;
mod parallel;
mod project;
mod report;
mod runtime;
mod scaffold;
mod search;
#[cfg(feature = "serve")]
mod serve;
mod shrink;
mod state;
mod syntax;
pub mod testing;
#[doc(hidden)]
pub mod unstable;
pub mod verify;

pub use error::{Error, Mistake, Result};
pub use project::Project;
