//! Work on any number of replays, on all cores and in flat memory.

use crate::error::Result;
use crate::event::Shard;
use crate::{interrupt, parallel};

const ITEMS_PER_JOB: usize = 128;
const BATCH_BYTES: usize = 8 << 20;

/// Applies `work` to the items a batch at a time, and hands the results to `take` in order.
pub fn for_each<I: Send, T: Send>(
    jobs: usize,
    mut items: impl Iterator<Item = Result<I>>,
    bytes_of: impl Fn(&I) -> usize,
    work: impl Fn(I) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    loop {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < jobs * ITEMS_PER_JOB && (bytes < BATCH_BYTES || batch.len() < jobs) {
            let Some(item) = items.next().transpose()? else { break };
            bytes += bytes_of(&item);
            batch.push(item);
        }
        if batch.is_empty() {
            return Ok(());
        }
        let results =
            parallel::map(jobs, batch, |item| interrupt::check().and_then(|()| work(item)));
        results.into_iter().try_for_each(|result| take(result?))?;
    }
}

/// The items that belong to a shard, and every error.
pub fn share<T>(
    shard: Option<Shard>,
    items: impl Iterator<Item = Result<T>>,
) -> impl Iterator<Item = Result<T>> {
    let owned = move |position, item: &Result<T>| {
        item.is_err() || shard.is_none_or(|shard| shard.owns(position))
    };
    (0..).zip(items).filter(move |(position, item)| owned(*position, item)).map(|(_, item)| item)
}
