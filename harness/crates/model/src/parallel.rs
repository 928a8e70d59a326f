//! Threads with room for a game's stack.

use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::interrupt::Deadline;
use crate::timings;

/// Well above what QuickJS and wasmtime are each allowed. Untouched stack costs no memory.
pub const STACK_BYTES: usize = 32 << 20;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Starts a thread that has this one's deadline and phase.
pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    let (deadline, phase) = (Deadline::current(), timings::current_phase());
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn_scoped(scope, move || {
            deadline.adopt();
            timings::in_phase(phase, work)
        })
        .expect("a thread can be started")
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `work` on a thread on which games may run, whatever the caller's stack.
pub fn with_game_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| join(spawn(scope, work)))
}

/// Applies `work` to the items on `jobs` threads. The results keep the items' order.
pub fn map<I: Send, T: Send>(jobs: usize, items: Vec<I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    let mut results = Vec::with_capacity(items.len());
    for_each(jobs, items, work, |result| results.push(result));
    results
}

/// [`map`], handing each result to `take` as soon as those before it are in.
pub fn for_each<I: Send, T: Send>(
    jobs: usize,
    items: Vec<I>,
    work: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T),
) {
    let threads = jobs.clamp(1, items.len().max(1));
    let queue = Mutex::new(items.into_iter().enumerate());
    let (send, done) = mpsc::channel();
    thread::scope(|scope| {
        let start = |send: mpsc::Sender<_>| {
            let (queue, work) = (&queue, &work);
            spawn(scope, move || {
                for (position, item) in std::iter::from_fn(|| queue.lock().ok()?.next()) {
                    let _ = send.send((position, work(item)));
                }
            })
        };
        let workers: Vec<_> = std::iter::repeat_n(send, threads).map(start).collect();
        let (mut early, mut next) = (BTreeMap::new(), 0);
        for (position, result) in done {
            early.insert(position, result);
            while let Some(result) = early.remove(&next) {
                take(result);
                next += 1;
            }
        }
        workers.into_iter().for_each(join);
    });
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use crate::error::Result;
    use crate::interrupt::{check, requested, time_left, within};

    #[test]
    fn a_deadline_stops_its_own_work_on_every_thread_and_no_other() {
        let until_stopped = |()| -> Result<()> {
            loop {
                check()?;
                std::thread::yield_now();
            }
        };
        let work = || super::map(2, vec![(), ()], until_stopped).remove(0);
        assert!(within(Some(Duration::from_millis(1)), work).unwrap().is_none());
        assert!(!requested() && time_left().is_none());
        assert_eq!(within(Some(Duration::MAX), || Ok(7)).unwrap(), Some(7));
    }
}
