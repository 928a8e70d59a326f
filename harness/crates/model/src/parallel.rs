//! Threads with room for a game's stack.

use std::sync::Mutex;
use std::thread::{self, Scope, ScopedJoinHandle};

/// Well above what QuickJS and wasmtime are each allowed. Untouched stack costs no memory.
pub const STACK_BYTES: usize = 32 << 20;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn_scoped(scope, work)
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
    let threads = jobs.clamp(1, items.len().max(1));
    let queue = Mutex::new(items.into_iter().enumerate());
    let take = || queue.lock().ok()?.next();
    let worker = || {
        std::iter::from_fn(take).map(|(position, item)| (position, work(item))).collect::<Vec<_>>()
    };
    let mut results: Vec<(usize, T)> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| spawn(scope, worker)).collect();
        workers.into_iter().flat_map(join).collect()
    });
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
