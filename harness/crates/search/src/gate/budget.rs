//! Shares one `--time` among the searches of a command.

use std::time::{Duration, Instant};

/// A search that got no time would compare nothing.
const SHORTEST_SEARCH: Duration = Duration::from_millis(100);

/// When some work must end, if it must.
#[derive(Clone, Copy)]
pub struct Budget(Option<Instant>);

impl Budget {
    pub fn starting_now(time: Option<Duration>) -> Self {
        Self(time.and_then(|time| Instant::now().checked_add(time)))
    }

    /// The next of `parts` equal parts of what is left. What it leaves unused goes to the rest.
    pub fn share(self, parts: usize) -> Self {
        let left = self.0.map(|end| end.saturating_duration_since(Instant::now()));
        Self::starting_now(left.map(|left| left / parts.max(1) as u32))
    }

    pub fn time(self) -> Option<Duration> {
        self.0.map(|end| end.saturating_duration_since(Instant::now()).max(SHORTEST_SEARCH))
    }
}
