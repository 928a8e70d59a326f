//! A fixed number of threads on which games run, behind a queue of fixed length.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};
use std::{io, thread};

use tokio::sync::{Semaphore, oneshot};

use super::api_error::{ApiError, ApiResult};
use crate::parallel::STACK_BYTES;

type Job = Box<dyn FnOnce() + Send>;

pub struct Pool {
    jobs: SyncSender<Job>,
    /// One for each job that is running or waiting.
    places: Arc<Semaphore>,
}

impl Pool {
    /// The threads end when the pool is dropped.
    pub fn start(threads: usize, queue: usize) -> io::Result<Self> {
        let (jobs, waiting) = mpsc::sync_channel::<Job>(threads + queue);
        let waiting = Arc::new(Mutex::new(waiting));
        for _ in 0..threads {
            let waiting = waiting.clone();
            let next = move || waiting.lock().ok()?.recv().ok();
            thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
                // A panic costs its own request, and not the thread.
                std::iter::from_fn(next).for_each(|job| drop(catch_unwind(AssertUnwindSafe(job))));
            })?;
        }
        Ok(Self { jobs, places: Arc::new(Semaphore::new(threads + queue)) })
    }

    /// Refuses at once if the queue is full.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let place = self.places.clone().try_acquire_owned();
        let place =
            place.map_err(|_| ApiError::busy("too many runs are waiting; send it again"))?;
        let (answer, answered) = oneshot::channel();
        let job = move || {
            let result = work();
            drop(place);
            let _ = answer.send(result);
        };
        self.jobs.try_send(Box::new(job)).map_err(ApiError::internal)?;
        answered.await.map_err(|_| ApiError::internal("a worker panicked"))?
    }
}
