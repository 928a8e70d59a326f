//! `samerun __worker`: the process in which native games run. Only samerun starts it.

use std::path::PathBuf;

use super::Status;
use crate::error::{Error, Result};
use crate::runtime::{WORKER_VERSION, serve_native};

#[derive(clap::Args)]
pub struct Args {
    /// The version of the samerun that asks
    caller: String,
    /// The handle of the memory that it shares
    handle: u64,
    library: PathBuf,
}

pub(super) fn run(Args { caller, handle, library }: Args) -> Result<Status> {
    if caller != WORKER_VERSION {
        return Err(Error::Refused(format!(
            "this is samerun {WORKER_VERSION}, and cannot work for {caller}; install that version, or name it in SAMERUN_BIN"
        )));
    }
    // SAFETY: `main` comes here before it starts a thread, and only samerun gives this command.
    unsafe { serve_native(&library, handle) }.map_err(Error::file(&library))?;
    Ok(Status::Clean)
}
