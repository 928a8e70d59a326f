//! The hazards of a game with an adapter.

use std::path::Path;

use super::flow::{self, Leak};
use super::reader::Reader;
use super::rules::Rule;
use super::{Hazard, Linted};
use crate::error::Result;
use crate::project::{Game, Project};

pub fn hazards(
    project: &Project,
    game: &Game,
    entry: &Path,
    linted: &mut Linted,
) -> Result<Vec<Hazard>> {
    let mut reader = Reader::new(project, game, linted)?;
    let adapter = reader.file(entry)?;
    let (program, scans) = reader.finish()?;
    let reach = flow::of_adapter(&program, adapter, &flow::ignored_paths(game));
    if reach.is_none() {
        linted.unfollowed.extend(scans.first().map(|(_, scan)| scan.file.clone()));
    }
    let mut hazards = Vec::new();
    for (module, scan) in &scans {
        hazards.extend(scan.hazards(reach.as_ref()));
        let leaks = reach.iter().flat_map(|reach| &reach.leaks);
        for Leak { name, place } in leaks.filter(|leak| leak.place.module == *module) {
            let message = format!(
                "`{name}` lives outside the game and changes during play, so one run can affect the next"
            );
            hazards.push(scan.hazard(Rule::ModuleState, place.span, &message));
        }
    }
    Ok(hazards)
}
