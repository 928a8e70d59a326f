//! samerun: do the same seed and the same inputs give the same run everywhere?

#[doc(hidden)]
pub mod cli;
mod scaffold;
pub mod testing;
#[doc(hidden)]
pub mod unstable;
pub mod verify;

pub use error::{Error, Mistake, Result};
pub use project::Project;
use samerun_build::{build, corpus, lint};
use samerun_model::{case, error, event, files, interrupt, parallel, project, state};
use samerun_oracle::{evidence, explain, oracle, triage};
#[cfg(feature = "serve")]
use samerun_referee as serve;
use samerun_report as report;
use samerun_runtime as runtime;
use samerun_search::{gate, search};
