//! Searching for faults, and holding a game to its releases.

pub mod gate;
pub mod search;

use samerun_build::{build, corpus, instrument};
use samerun_model::{case, error, event, files, interrupt, parallel, project, state, timings};
use samerun_oracle::{explain, oracle, triage};
use samerun_runtime as runtime;
use samerun_verify as verify;
