//! `samerun serve`, as its clients see it. Each test starts its own referee on loopback.

mod described;
mod load;
mod operation;
mod page;
mod referee;
mod rules;
