//! Ctrl-C and deadlines. Work that takes time polls [`check`], so that everything unwinds and cleans up.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{LazyLock, Once};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

static REQUESTED: AtomicBool = AtomicBool::new(false);
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
/// Milliseconds since the epoch, kept by a thread, since the system's clock costs more than a tick.
static COARSE_NOW: AtomicU64 = AtomicU64::new(0);

thread_local! {
static DEADLINE: Cell<Deadline> = const { Cell::new(Deadline(u64::MAX)) };
}

/// When the work of a thread must stop, in milliseconds since the epoch.
#[derive(Clone, Copy)]
pub struct Deadline(u64);

impl Deadline {
    pub fn current() -> Self {
        DEADLINE.get()
    }

    /// Makes it this thread's.
    pub fn adopt(self) {
        DEADLINE.set(self);
    }
}

fn now() -> u64 {
    EPOCH.elapsed().as_millis() as u64
}

fn keep_coarse_time() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        std::thread::spawn(|| {
            loop {
                COARSE_NOW.store(now(), Ordering::Relaxed);
                std::thread::sleep(Duration::from_millis(10));
            }
        });
    });
}

/// Runs `work` for at most `time`. `None` means that this limit cut it short; Ctrl-C or an earlier
/// deadline of the caller's is an error as usual.
pub fn within<T>(time: Option<Duration>, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    let outer = Deadline::current();
    if let Some(time) = time {
        keep_coarse_time();
        let milliseconds = u64::try_from(time.as_millis()).unwrap_or(u64::MAX);
        Deadline(now().saturating_add(milliseconds).min(outer.0)).adopt();
    }
    let result = work();
    outer.adopt();
    match result {
        Err(Error::Interrupted) if !requested() => Ok(None),
        result => result.map(Some),
    }
}

/// Runs `work` to its end, or until Ctrl-C.
pub fn without_deadline<T>(work: impl FnOnce() -> T) -> T {
    let outer = DEADLINE.replace(Deadline(u64::MAX));
    let result = work();
    outer.adopt();
    result
}

/// The time until this thread's deadline, if it has one.
pub fn time_left() -> Option<Duration> {
    let Deadline(end) = Deadline::current();
    (end != u64::MAX).then(|| Duration::from_millis(end.saturating_sub(now())))
}

/// Makes the first Ctrl-C or SIGTERM ask for a stop, and a second end the process.
pub fn listen() -> Result<()> {
    // One Ctrl-C comes from the terminal, and again from each launcher that passes it on.
    const SAME_PRESS: Duration = Duration::from_millis(300);
    let mut first = None;
    ctrlc::set_handler(move || {
        REQUESTED.store(true, Ordering::Relaxed);
        if first.get_or_insert_with(Instant::now).elapsed() > SAME_PRESS {
            std::process::exit(2);
        }
    })
    .map_err(|error| Error::Refused(format!("cannot listen for Ctrl-C: {error}")))
}

/// Whether the user has asked for a stop.
pub fn by_user() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Whether the work of this thread must stop.
#[inline]
pub fn requested() -> bool {
    by_user() || COARSE_NOW.load(Ordering::Relaxed) >= Deadline::current().0
}

pub fn check() -> Result<()> {
    if requested() { Err(Error::Interrupted) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn until_stopped() -> Result<()> {
        loop {
            check()?;
            std::thread::yield_now();
        }
    }

    #[test]
    fn an_inner_limit_cannot_outlast_an_outer_one() {
        let inner = || within(Some(Duration::MAX), until_stopped);
        assert!(within(Some(Duration::from_millis(1)), inner).unwrap().is_none());
    }
}
