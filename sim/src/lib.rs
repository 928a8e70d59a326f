//! The reference games. Each follows its page in `rules/`, as does its JavaScript port in `js/`.

pub mod generators;
pub mod rogue;
pub mod stars;
