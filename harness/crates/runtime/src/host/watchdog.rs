//! Decides when a worker has used too much time or memory.
//!
//! Time is processor time, so that a busy machine makes no false hang.

use std::time::{Duration, Instant};

use super::{Lost, Usage};
use crate::files::MIB;
use crate::project::Limits;

/// Past this many times its limit on the wall clock, a call is given up whatever the cause.
const WALL_FACTOR: u32 = 20;
const WALL_ALLOWANCE: Duration = Duration::from_secs(30);

pub struct Watchdog {
    /// What one call may take.
    pub time: Duration,
    /// How much longer it may sleep, since a runtime's own threads may be what it waits for.
    sleep_allowance: Duration,
    most_resident_bytes: u64,
    period: Duration,
    looked: Instant,
    cpu: Duration,
    /// `None` if there was progress since the last look.
    call: Option<Spent>,
}

/// What the call in flight has taken.
#[derive(Default)]
struct Spent {
    working: Duration,
    sleeping: Duration,
    wall: Duration,
}

impl Watchdog {
    pub fn new(time: Duration, sleep_allowance: Duration, most_resident_bytes: u64) -> Self {
        Self {
            time,
            sleep_allowance,
            most_resident_bytes,
            period: (time / 4).clamp(Duration::from_millis(5), Duration::from_millis(20)),
            looked: Instant::now(),
            cpu: Duration::ZERO,
            call: None,
        }
    }

    /// For an engine or an interpreter that held `own_bytes` before it had a game. Its compiler and
    /// its garbage collector take time and memory that are not the game's.
    pub fn for_interpreter(limits: Limits, own_bytes: u64) -> Self {
        const PAUSE: Duration = Duration::from_millis(30);
        const GARBAGE_BYTES: u64 = 128 * MIB;
        let most_bytes = own_bytes + limits.memory_bytes + GARBAGE_BYTES;
        Self::new(limits.time + PAUSE, Duration::from_secs(1), most_bytes)
    }

    /// For a worker that is starting, which no limit of a game's applies to.
    pub fn for_start() -> Self {
        Self::new(Duration::from_secs(20), Duration::ZERO, u64::MAX)
    }

    /// Notes that the worker has moved on to another call.
    pub fn feed(&mut self) {
        self.call = None;
    }

    /// How long it is until the next [`look`](Self::look).
    pub fn rest(&self) -> Duration {
        self.period.saturating_sub(self.looked.elapsed())
    }

    pub fn look(&mut self, usage: Option<Usage>) -> Result<(), Lost> {
        // A longer gap means that this process was held up too, as when a laptop sleeps.
        let passed = self.looked.elapsed().min(self.period * 5);
        self.looked = Instant::now();
        self.account(passed, usage)
    }

    fn account(&mut self, passed: Duration, usage: Option<Usage>) -> Result<(), Lost> {
        let usage =
            usage.unwrap_or(Usage { cpu: self.cpu + passed, resident_bytes: 0, is_busy: true });
        // The system counts in steps of 10 ms. More than that above the time that passed is the
        // work of helper threads, or of a process that has just been noticed.
        let worked = usage.cpu.saturating_sub(self.cpu).min(passed.max(Duration::from_millis(10)));
        self.cpu = usage.cpu;
        if usage.resident_bytes > self.most_resident_bytes {
            return Err(Lost::Overgrown);
        }
        let Some(call) = &mut self.call else {
            self.call = Some(Spent::default());
            return Ok(());
        };
        call.wall += passed;
        call.working += worked;
        if worked.is_zero() && !usage.is_busy {
            call.sleeping += passed;
        }
        let is_late = call.working.min(call.wall) > self.time
            || call.sleeping > self.time + self.sleep_allowance
            || call.wall > self.time * WALL_FACTOR + WALL_ALLOWANCE;
        if is_late { Err(Lost::Stalled) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOOK: Duration = Duration::from_millis(10);

    /// The look at which a call of at most 50 ms is given up, if it is within 1,000.
    fn given_up_at(cpu_ms_at: impl Fn(u64) -> u64, is_busy: bool, fed: bool) -> Option<u64> {
        let mut watchdog = Watchdog::new(LOOK * 5, LOOK * 10, u64::MAX);
        (0..1000).find(|&look| {
            if fed {
                watchdog.feed();
            }
            let cpu = Duration::from_millis(cpu_ms_at(look));
            watchdog.account(LOOK, Some(Usage { cpu, resident_bytes: 0, is_busy })).is_err()
        })
    }

    #[test]
    fn a_call_is_given_up_for_its_own_work_or_sleep_and_not_for_a_busy_machine() {
        assert_eq!(given_up_at(|look| look * 10, true, false), Some(6));
        assert_eq!(given_up_at(|look| look / 10 * 10, true, false), Some(60));
        assert_eq!(given_up_at(|_| 0, false, false), Some(16));
        assert_eq!(given_up_at(|_| 0, true, false), None);
        assert_eq!(given_up_at(|look| look * 10, true, true), None);
    }
}
