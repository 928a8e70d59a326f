//! Everything that differs between operating systems. A port supplies the names that `unix` does.

mod tool;
#[cfg(unix)]
mod unix;

use std::time::Duration;

pub use tool::{output, output_within};
#[cfg(unix)]
pub use unix::*;

/// What a process or a [`ProcessGroup`] has used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub cpu: Duration,
    pub resident_bytes: u64,
    /// Whether it is running, or waiting for a core or a disk.
    pub is_busy: bool,
}

/// Which limit a confined process had passed when it died. Zero is none.
pub mod fault {
    pub const STACK: u8 = 1;
    pub const MEMORY: u8 = 2;
}

/// A type that can be in [`Shared`] memory.
///
/// # Safety
///
/// It must be made of atomic integers alone, since another process may write any bytes at any time.
pub unsafe trait Shareable: Sync {}
