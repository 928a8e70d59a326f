//! The files in `reports/`.

use crate::error::Result;
use crate::event::Outcome;
use crate::project::Project;

/// Writes every report of an outcome.
pub fn write(project: &Project, outcome: &Outcome) -> Result<()> {
    Ok(())
}
