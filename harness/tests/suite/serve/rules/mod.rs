//! The eleven rules of docs/referee.md. Each test's name starts with its rule's number.

mod boards;
mod limits;
mod review;
mod runs;
