//! A runtime under another name, which tells a release's build from today's.

use std::sync::Arc;

use super::{About, Observer, Request, Run, Runtime, Session};
use crate::error::Result;
use crate::project::Limits;

struct Renamed {
    about: About,
    runtime: Arc<dyn Runtime>,
}

/// The result calls no `invariant` hook, which is no part of a version's rules.
pub fn renamed(runtime: &Arc<dyn Runtime>, name: String) -> Arc<dyn Runtime> {
    Arc::new(Renamed { about: About { name, ..runtime.about().clone() }, runtime: runtime.clone() })
}

impl Runtime for Renamed {
    fn about(&self) -> &About {
        &self.about
    }

    fn observe(&self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        let mut request = request.clone();
        request.watch.invariant = false;
        self.runtime.observe(&request, observer)
    }

    fn session(
        &self,
        limits: Limits,
        start: crate::Start,
    ) -> Result<Option<Box<dyn Session + '_>>> {
        self.runtime.session(limits, start)
    }
}
