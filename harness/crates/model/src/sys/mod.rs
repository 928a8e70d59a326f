//! Everything that differs between operating systems. `windows` supplies the names that `unix` documents.

mod tool;
#[cfg(unix)]
mod unix;
mod usage;
#[cfg(windows)]
mod windows;

pub use tool::{output, output_within};
#[cfg(unix)]
pub use unix::*;
pub use usage::{ProcessGroup, Usage};
#[cfg(windows)]
pub use windows::*;

/// A native game's stack: what a program's first thread usually gets on Linux.
const GAME_STACK_BYTES: usize = 8 << 20;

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
