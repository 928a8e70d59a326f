//! Allows so many events in any window of time. A token bucket would let twice that through.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;

/// Past this many live keys, newcomers wait. That bounds memory.
const MOST_KEYS: usize = 500_000;
const SWEEP_EVERY_MS: i64 = 10_000;

pub struct Limiter<K>(Mutex<Counts<K>>);

struct Counts<K> {
    /// When each recent event stops counting, in milliseconds.
    expiries: HashMap<K, VecDeque<i64>>,
    last_sweep: i64,
}

impl<K> Default for Limiter<K> {
    fn default() -> Self {
        Self(Mutex::new(Counts { expiries: HashMap::new(), last_sweep: 0 }))
    }
}

impl<K: Eq + Hash> Limiter<K> {
    /// Counts an event, or says how long to wait.
    pub fn admit(
        &self,
        key: K,
        most: u32,
        window: Duration,
        now: Timestamp,
    ) -> Result<(), Duration> {
        let now = now.as_millisecond();
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if (now - counts.last_sweep).abs() >= SWEEP_EVERY_MS {
            counts.expiries.retain(|_, events| events.back().is_some_and(|last| *last > now));
            counts.last_sweep = now;
        }
        if counts.expiries.len() >= MOST_KEYS && !counts.expiries.contains_key(&key) {
            return Err(window);
        }
        let events = counts.expiries.entry(key).or_default();
        while events.pop_front_if(|expiry| *expiry <= now).is_some() {}
        match events.len().checked_sub(most as usize) {
            Some(excess) => Err(Duration::from_millis(events[excess].abs_diff(now))),
            None => {
                events.push_back(now + window.as_millis() as i64);
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_slides_and_idle_keys_are_forgotten() {
        let limiter = Limiter::default();
        let admit = |key, second| {
            limiter.admit(key, 2, Duration::from_secs(60), Timestamp::from_second(second).unwrap())
        };
        assert_eq!([admit('a', 0), admit('a', 50), admit('b', 50)], [Ok(()); 3]);
        assert_eq!(admit('a', 59), Err(Duration::from_secs(1)));
        assert_eq!([admit('a', 60), admit('a', 61)], [Ok(()), Err(Duration::from_secs(49))]);
        assert_eq!(admit('c', 500), Ok(()));
        assert_eq!(limiter.0.lock().unwrap().expiries.len(), 1);
    }
}
