//! A runtime whose requests `--timings` accounts for.

use std::sync::Arc;

use crate::error::Result;
use crate::project::{Game, Limits};
use crate::{About, Observer, Request, Run, Runtime, Session, Start, timings};

struct Timed {
    game: String,
    runtime: Arc<dyn Runtime>,
}

pub fn timed(game: &Game, runtime: Arc<dyn Runtime>) -> Arc<dyn Runtime> {
    Arc::new(Timed { game: game.name.clone(), runtime })
}

impl Runtime for Timed {
    fn about(&self) -> &About {
        self.runtime.about()
    }

    fn observe(&self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        let About { name, can, .. } = self.about();
        let is_warm = can.stay_warm && request.start == Start::Warm;
        timings::timed(&self.game, name, is_warm, || self.runtime.observe(request, observer))
    }

    fn session(&self, limits: Limits, start: Start) -> Result<Option<Box<dyn Session + '_>>> {
        self.runtime.session(limits, start)
    }
}
