//! Building, rewriting and linting games, and the cases and releases stored with them.

pub mod build;
pub mod corpus;
pub mod instrument;
pub mod lint;
pub mod outline;
pub mod syntax;

use samerun_model::{case, error, event, files, parallel, project, state, sys};
