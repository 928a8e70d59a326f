//! States as values: reading them, naming places in them, and saying how they differ.

mod diff;
mod path;
mod target;
mod value;

pub use diff::{Difference, differences};
pub use path::{Path, Step};
pub use samerun_sdk::digest::Rules;
pub use target::Target;
pub use value::{State, Value};

/// The largest encoded state.
pub const MAX_STATE_BYTES: usize = 64 << 20;
