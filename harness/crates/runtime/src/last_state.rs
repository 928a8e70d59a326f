//! Playing a run and reading the state in which it ends.

use samerun_sdk::encoding;

use crate::error::{Error, Result};
use crate::{Observer, Run};

/// Reads the last state that `play` reports, given its bytes and whether the game is over. A run
/// that stops early has none. Errors name `runtime`.
pub fn read_last_state<T>(
    runtime: &str,
    play: impl FnOnce(Observer<'_>) -> Result<Run>,
    read: impl FnOnce(&[u8], bool) -> Result<T, encoding::Error>,
) -> Result<(Option<T>, Run)> {
    let mut last: Option<(Vec<u8>, bool)> = None;
    let run = play(&mut |sight| {
        let (bytes, over) = last.get_or_insert_default();
        sight.bytes.clone_into(bytes);
        *over = sight.over;
    })?;
    let state = last.filter(|_| run.stop.is_none()).map(|(bytes, over)| read(&bytes, over));
    let unreadable = |error| Error::runtime(runtime, format!("the state cannot be read: {error}"));
    Ok((state.transpose().map_err(unreadable)?, run))
}
