//! The contract between a Rust game and samerun.
//!
//! Implement [`Sim`], name it in [`export!`], and samerun builds the crate for each runtime.
//!
//! ```
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Deserialize)]
//! struct Setup { seed: u32 }
//! #[derive(Deserialize)]
//! struct Input { push: bool }
//! #[derive(Serialize)]
//! struct Counter { total: u32 }
//!
//! impl samerun_sdk::Sim for Counter {
//!     type Setup = Setup;
//!     type Input = Input;
//!     fn init(setup: Setup) -> Self { Counter { total: setup.seed % 10 } }
//!     fn step(&mut self, input: &Input) { self.total += u32::from(input.push) }
//!     fn state(&self) -> impl Serialize { self }
//! }
//!
//! samerun_sdk::export!("counter" => Counter);
//! ```
#![warn(missing_docs)]

#[doc(hidden)]
pub mod abi;
pub mod digest;
pub mod ecs;
pub mod encoding;
#[cfg(feature = "ggrs")]
mod ggrs;
#[doc(hidden)]
pub mod input;
pub mod math;
#[doc(hidden)]
pub mod program;
mod random;
mod recorder;
mod shape;
mod sim;
mod snapshot;
#[cfg(feature = "sources")]
#[doc(hidden)]
pub mod sources;
mod synctest;
#[doc(hidden)]
pub mod trace;

pub use input::Input;
pub use random::Random;
pub use recorder::Recorder;
pub use samerun_derive::Input;
pub use shape::Shape;
pub use sim::Sim;
pub use snapshot::Snapshot;
pub use synctest::{SyncFailure, SyncTest, synctest};
#[doc(inline)]
pub use trace::trace;
