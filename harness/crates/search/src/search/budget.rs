//! Shares one `--time` among the searches of a command.

use std::time::{Duration, Instant};

/// How far past its time a command may go for a first case, without which it would have compared nothing.
pub const GRACE: Duration = Duration::from_millis(1500);

/// When some work must end, if it must.
#[derive(Clone, Copy)]
pub struct Budget(Option<Instant>);

impl Budget {
    pub fn starting_now(time: Option<Duration>) -> Self {
        Self(time.and_then(|time| Instant::now().checked_add(time)))
    }

    /// The next of `parts` equal parts of what is left. What it leaves unused goes to the rest.
    pub fn share(self, parts: usize) -> Self {
        Self::starting_now(self.time().map(|left| left / parts.max(1) as u32))
    }

    pub fn time(self) -> Option<Duration> {
        self.0.map(|end| end.saturating_duration_since(Instant::now()))
    }
}
