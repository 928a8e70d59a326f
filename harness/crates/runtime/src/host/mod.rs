//! Hosting a game in another process: a native worker, a JavaScript engine or a command.
//!
//! A *worker* is such a process, kept for many requests. It is *lost* when it ends, stalls or grows
//! too large, and is then killed and never used again.

mod process;
mod watchdog;

use std::collections::VecDeque;
use std::process::ExitStatus;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use process::{MARKER, Process};
pub use watchdog::Watchdog;

use super::{How, Refusal};
use crate::project::Limits;
use crate::sys::{self, Usage};

/// Why a worker gave no answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lost {
    Ended(ExitStatus),
    /// One call passed its time.
    Stalled,
    /// It passed its memory.
    Overgrown,
    /// Ctrl-C.
    Interrupted,
}

impl Lost {
    /// Whether something outside may have done it, so that only a second try can blame the game.
    pub fn is_from_outside(self) -> bool {
        matches!(self, Self::Ended(status) if sys::was_killed(status))
    }

    /// What it means when a call into the game was in flight.
    pub fn refusal(self, limits: Limits) -> Refusal {
        match self {
            Self::Stalled | Self::Interrupted => {
                Refusal::failed(How::Hang, "the call did not return within `limits.time`")
            }
            Self::Overgrown => Refusal::out_of_memory(limits),
            Self::Ended(_) => Refusal::failed(How::Crash, format!("the process {self}")),
        }
    }
}

/// Ends a sentence that starts with the process.
impl std::fmt::Display for Lost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Stalled => f.write_str("gave no answer in time"),
            Self::Overgrown => f.write_str("used too much memory"),
            Self::Interrupted => f.write_str("was interrupted"),
            Self::Ended(status) => f.write_str(&sys::describe_exit(*status)),
        }
    }
}

/// The workers of one runtime that are not in use.
pub struct IdleWorkers<W> {
    idle: Mutex<VecDeque<W>>,
    spread: usize,
}

impl<W> IdleWorkers<W> {
    /// Requests take turns on at least `spread` workers. With two, a repeat meets another address
    /// layout and another hash seed, as it would on another player's machine.
    pub fn new(spread: usize) -> Self {
        Self { idle: Mutex::default(), spread }
    }

    /// The worker that has waited longest, or `None` if the caller is to start one.
    pub fn take(&self) -> Option<W> {
        let mut idle = self.idle();
        if idle.len() < self.spread { None } else { idle.pop_front() }
    }

    pub fn put(&self, worker: W) {
        self.idle().push_back(worker);
    }

    fn idle(&self) -> MutexGuard<'_, VecDeque<W>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
