//! Comparing runs, and turning what differs into minimized, explained faults.

pub mod evidence;
pub mod explain;
pub mod oracle;
pub mod shrink;
pub mod triage;

use samerun_build::{build, corpus, instrument};
use samerun_model::{case, error, event, files, interrupt, parallel, project, state, timings};
use samerun_runtime as runtime;
