//! The entries of `must_reach`, as things to aim for.

use super::Atlas;
use crate::project::Game;
use crate::search::guide::gauges::{Aspect, GaugeId, gauge_at};
use crate::state::Target;

/// Enough for a run that meets a target to be compared next.
pub const NOVELTY: f64 = 1e6;

pub struct Sought {
    pub target: Target,
    gauges: Vec<GaugeId>,
}

impl Atlas {
    pub fn of(game: &Game) -> Self {
        let sought = |target: &Target| {
            let length = target.list().map(|list| gauge_at(&list, Aspect::Filled));
            Sought {
                target: target.clone(),
                gauges: length.into_iter().chain([gauge_at(&target.path, Aspect::Total)]).collect(),
            }
        };
        let score = game.score.as_ref().map(|path| gauge_at(path, Aspect::Total));
        Self {
            score,
            targets: (0..).zip(game.must_reach.iter().map(sought)).collect(),
            ..Self::default()
        }
    }

    pub fn unmet_targets(&self) -> impl Iterator<Item = (u32, &Target)> {
        self.targets.iter().map(|(position, sought)| (*position, &sought.target))
    }

    /// An unmet target that this gauge measures.
    pub(super) fn sought_at(&self, gauge: GaugeId) -> Option<&Target> {
        self.targets
            .values()
            .find(|sought| sought.gauges.contains(&gauge))
            .map(|sought| &sought.target)
    }
}
