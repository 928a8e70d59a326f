//! Records the replays of a release that is being made.

use std::sync::Arc;

use super::Invocation;
use super::pair::frozen_runtimes;
use super::play::Player;
use super::shape::Shape;
use crate::build::{Builder, Builds, Wanted};
use crate::case::Case;
use crate::corpus::release::{self as releases, Draft, Replay};
use crate::error::{Error, Result};
use crate::runtime::{Lineup, Runtime};

/// Today's builds as a release keeps them, ready to record replays.
pub struct Recorder<'a> {
    pub builds: Builds,
    player: Player<'a>,
    /// The frozen ones and then today's others. The first records, and all must agree with it.
    runtimes: Vec<Arc<dyn Runtime>>,
    pub keeps_marks: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(context: &Invocation<'_>, today: &'a Lineup) -> Result<Self> {
        let (project, game) = (context.project, &today.game);
        // --runtime chooses what is checked, and never what is frozen.
        let builds = if context.selection.names.is_empty() {
            releases::as_frozen(&today.builds)?
        } else {
            let wanted = Wanted { native: false, wasm: true, js: true };
            releases::as_frozen(&Builder::new(project, context.listener).build(game, wanted)?)?
        };
        let mut runtimes = frozen_runtimes(project, game, &builds, None)?;
        let keeps_marks = runtimes.is_empty();
        let frozen: Vec<String> =
            runtimes.iter().map(|runtime| runtime.about().name.clone()).collect();
        let is_frozen = |name: &str| frozen.contains(&format!("{name}@v{}", game.version));
        runtimes.extend(
            today.runtimes.iter().filter(|runtime| !is_frozen(&runtime.about().name)).cloned(),
        );
        Ok(Self { builds, player: Player::new(game), runtimes, keeps_marks })
    }

    /// A case up to any allowed failure, and whether all runtimes agree on it.
    pub fn record(&self, case: Case) -> Result<Option<(Replay, bool)>> {
        let record = |case| self.player.record(self.runtimes[0].as_ref(), case, self.keeps_marks);
        let replay = match record(case.clone())? {
            Ok(replay) => Some(replay),
            Err(run) => {
                record(case.cut(run.failure().map_or(0, |failure| failure.tick.saturating_sub(1))))?
                    .ok()
            }
        };
        let Some(replay) = replay else { return Ok(None) };
        // A lone runtime is run again, since digests that it cannot repeat are worth nothing.
        for runtime in self.runtimes.iter().skip(usize::from(self.runtimes.len() > 1)) {
            if !self.player.reproduces(runtime.as_ref(), &replay)? {
                return Ok(Some((replay, false)));
            }
        }
        Ok(Some((replay, true)))
    }

    /// With no build to ask later, the manifest must say which fields the state had.
    pub fn describe_shape(&self, draft: &mut Draft, cases: &[Case]) -> Result<()> {
        if self.keeps_marks {
            draft.manifest.fields =
                Shape::survey(&self.player, self.runtimes[0].as_ref(), cases)?.paths();
        }
        Ok(())
    }

    pub fn disagreement(&self) -> Error {
        let names: Vec<&str> =
            self.runtimes.iter().map(|runtime| runtime.about().name.as_str()).collect();
        Error::Refused(format!(
            "{} gives other digests for one replay from run to run on {}, so nothing was archived; `samerun check --cases 2000` on every runtime may say why",
            self.player.game.name,
            names.join(", ")
        ))
    }
}
