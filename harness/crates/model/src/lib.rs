//! Projects, cases, states and events: what every part of samerun speaks of.

pub mod case;
pub mod error;
pub mod event;
pub mod files;
pub mod interrupt;
pub mod parallel;
pub mod project;
pub mod state;
pub mod sys;
pub mod timings;
