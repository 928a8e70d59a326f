//! The stand-in clock as data, which WASI reads here and JavaScript in `js/clock.js`.

use serde::Serialize;

use crate::{Screen, World};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Clock {
    pub wall_start_ms: i64,
    pub monotonic_start_ms: f64,
    tick_rate: f64,
    /// How many ticks' time passes in one, and by how many ticks a reading may be late.
    pace: f64,
    jitter: f64,
    /// The clock creeps on within a call, so that a loop that waits for it ends.
    pub reads_per_ms: u32,
}

impl Clock {
    pub fn new(shift_ms: i64, tick_rate: f64) -> Self {
        // A shift alone would hide a game that steps by the time that has passed.
        let (pace, jitter, reads_per_ms) =
            if shift_ms == 0 { (1.0, 0.0, 64) } else { (1.5, 1.0, 1) };
        let wall_start_ms = World::START_MS + shift_ms;
        let monotonic_start_ms = (shift_ms.unsigned_abs() % 1_000_003) as f64 / 8.0;
        Self { wall_start_ms, monotonic_start_ms, tick_rate, pace, jitter, reads_per_ms }
    }

    /// A page's frames are even, and its monotonic clock starts as it loads. Each frame comes a hair
    /// late, so that rounding never leaves a game of fixed steps just short of one.
    pub fn of_page(shift_ms: i64, tick_rate: f64, screen: &Screen) -> Self {
        let frame_rate = screen.frame_rate.filter(|_| !screen.splits_ticks).unwrap_or(tick_rate);
        Self {
            wall_start_ms: World::START_MS + shift_ms,
            pace: tick_rate / frame_rate,
            ..Self::new(0, tick_rate * (1.0 - 1e-9))
        }
    }

    /// The time since the start that a tick begins at.
    pub fn due_ms(&self, tick: u32) -> f64 {
        let late = self.jitter * f64::from(tick.wrapping_mul(0x9e37_79b1) >> 24) / 256.0;
        (f64::from(tick) * self.pace + late) * 1000.0 / self.tick_rate
    }
}
