//! The runtimes that a player may have had and a lineup lacks: more engines and platforms, and released versions.

use super::Inquiry;
use crate::build::Builder;
use crate::case::Case;
use crate::case::file::{self, Document};
use crate::corpus::release::{self, Release};
use crate::error::{Result, Source};
use crate::event::Attempt;
use crate::explain::tolerate;
use crate::runtime::{Lineup, Selection, renamed};

/// Some runtimes, and the case as their version reads it.
pub struct Others {
    pub lineup: Lineup,
    pub case: Case,
    pub is_released: bool,
}

/// The lineup's builds on every engine that is installed here, and on every platform if samerun compiles them.
pub fn installed(inquiry: &Inquiry<'_>) -> Result<Option<Others>> {
    let (known, mut game) = (inquiry.lineup, inquiry.lineup.game.clone());
    game.engines = None;
    let names_targets = game.sources.targets.take().is_some();
    let lineup = match names_targets && known.can_rebuild(false) {
        true => Lineup::assemble(
            &mut Builder::new(inquiry.project, inquiry.listener),
            &game,
            &Selection::default(),
        ),
        false if known.builds.bundles.is_empty() => return Ok(None),
        false => {
            Lineup::from_builds(inquiry.project, game, known.builds.clone(), &Selection::default())
        }
    };
    Ok(tolerate(lineup)?.map(|lineup| Others {
        lineup,
        case: inquiry.case.clone(),
        is_released: false,
    }))
}

/// The newest first. One that cannot play the case is added to `tried`.
pub fn released(inquiry: &Inquiry<'_>, tried: &mut Vec<Attempt>) -> Result<Vec<Others>> {
    let (project, today) = (inquiry.project, &inquiry.lineup.game);
    let text = file::write(&today.name, &today.schema, inquiry.case, &serde_json::Map::new());
    let open = |version: u32| {
        let Release { mut game, builds, .. } = Release::open(project, &today.name, version)?;
        let case =
            Document::parse(Source { name: "the case", text: &text }, &text)?.case(&game.schema)?;
        game.sources.commands.clear();
        let mut lineup = Lineup::from_builds(project, game, builds, &Selection::default())?;
        for runtime in &mut lineup.runtimes {
            *runtime = renamed(runtime, format!("{}@v{version}", runtime.about().name));
        }
        Ok(Others { lineup, case, is_released: true })
    };
    let mut all = Vec::new();
    for version in release::versions(project, &today.name)?.into_iter().rev() {
        match tolerate(open(version))? {
            Some(others) => all.push(others),
            None => tried.push(Attempt {
                side: format!("version {version}"),
                runs: 0,
                result: "cannot play this case".into(),
            }),
        }
    }
    Ok(all)
}
