//! Waiting without sleeping, for a stream of warm requests.
//!
//! Waking a sleeping core takes a good part of a small game's whole run, and a request does it twice.
//! So while short requests follow each other closely and a core is spare, neither side sleeps.

use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

/// The longest that samerun spins for an answer, and a worker for its next job.
pub const FOR_ANSWER: Duration = Duration::from_micros(600);
pub const FOR_JOB: Duration = Duration::from_micros(60);

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
static IN_FLIGHT: AtomicUsize = AtomicUsize::new(0);

/// Spins until `is_ready`, or for `most`.
pub fn wait(most: Duration, is_ready: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_ready() && started.elapsed() < most {
        thread::yield_now();
    }
}

/// How one worker's requests have been coming.
#[derive(Default)]
pub struct RequestRate {
    /// When the last one ended, if it was short.
    ended: Option<Instant>,
}

impl RequestRate {
    /// Times an exchange, and tells it whether spinning is likely to pay.
    pub fn time<T>(&mut self, exchange: impl FnOnce(bool) -> T) -> T {
        let started = Instant::now();
        let has_spare_core = 2 * (IN_FLIGHT.fetch_add(1, Relaxed) + 1) <= *CORES;
        let follows_closely = self.ended.is_some_and(|ended| started - ended < FOR_JOB);
        let result = exchange(has_spare_core && follows_closely);
        IN_FLIGHT.fetch_sub(1, Relaxed);
        self.ended = Some(Instant::now()).filter(|&ended| ended - started < FOR_ANSWER);
        result
    }
}
