//! `samerun serve`, as its clients see it. Each test starts its own referee on loopback.
#![cfg(feature = "serve")]

#[path = "../common/mod.rs"]
mod common;
mod described;
mod load;
mod operation;
mod page;
mod referee;
mod rules;
