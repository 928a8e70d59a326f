//! Shares the processors among players' submissions.
//!
//! A player has one job running at a time, so their others wait behind everybody's first. A job that
//! is not done soon gives up its core to the next, and goes on at a low priority.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use tokio::sync::{Semaphore, oneshot};

use super::api_error::{ApiError, ApiResult};
use crate::parallel::STACK_BYTES;
use crate::sys;

/// How long a job keeps its core to itself.
const FIRST_TURN: Duration = Duration::from_millis(100);
/// For each core. It bounds the memory that games can take at once.
const LONG_JOBS: usize = 4;

pub struct Pool {
    cores: Arc<Semaphore>,
    long_jobs: Arc<Semaphore>,
    /// One for each job that is running or waiting.
    places: Arc<Semaphore>,
    /// How many places are kept for players who have no other.
    reserved: usize,
    /// A semaphore of one for each player who has a job.
    players: Mutex<HashMap<String, Weak<Semaphore>>>,
}

impl Pool {
    pub fn new(cores: usize, queue: usize) -> Self {
        Self {
            cores: Semaphore::new(cores).into(),
            long_jobs: Semaphore::new(LONG_JOBS * cores).into(),
            places: Semaphore::new(cores + queue).into(),
            reserved: queue.div_ceil(8),
            players: Mutex::default(),
        }
    }

    fn turn_of(&self, player: &str) -> Arc<Semaphore> {
        let mut players = self.players.lock().unwrap_or_else(PoisonError::into_inner);
        players.retain(|_, turn| turn.strong_count() > 0);
        let turn =
            players.get(player).and_then(Weak::upgrade).unwrap_or_else(|| Semaphore::new(1).into());
        players.insert(player.into(), Arc::downgrade(&turn));
        turn
    }

    /// Refuses at once if the queue is full. Work that has begun ends even if its request does not wait.
    pub async fn run<T: Send + 'static>(
        &self,
        player: &str,
        work: impl FnOnce() -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let turn = self.turn_of(player);
        let may_wait =
            Arc::strong_count(&turn) == 1 || self.places.available_permits() > self.reserved;
        let place = self.places.clone().try_acquire_owned().ok().filter(|_| may_wait);
        let place =
            place.ok_or_else(|| ApiError::busy("too many runs are waiting; send it again"))?;
        let turn = turn.acquire_owned().await.map_err(ApiError::internal)?;
        let core = self.cores.clone().acquire_owned().await.map_err(ApiError::internal)?;

        let ((started, has_started), (answer, mut answered)) =
            (oneshot::channel(), oneshot::channel());
        let job = move || {
            let _ = started.send(sys::Thread::current());
            let _ = answer.send(work());
        };
        thread::Builder::new().stack_size(STACK_BYTES).spawn(job).map_err(ApiError::internal)?;
        let long_jobs = self.long_jobs.clone();
        let overseer = tokio::spawn(async move {
            let _held = (place, turn);
            let step_aside = async move {
                tokio::time::sleep(FIRST_TURN).await;
                let _long_job = long_jobs.acquire().await;
                has_started.await.iter().for_each(sys::Thread::lower_priority);
                drop(core);
                std::future::pending().await
            };
            tokio::select! {
                biased;
                result = &mut answered => result,
                never = step_aside => never,
            }
        });
        overseer
            .await
            .map_err(ApiError::internal)?
            .map_err(|_| ApiError::internal("a worker panicked"))?
    }
}
