//! The reference games. Each follows its page in `rules/`, as does its JavaScript port in `js/`.

pub mod arena;
pub mod blocks;
pub mod generators;
pub mod rogue;
mod saving;
pub mod snake;
pub mod stars;

samerun_sdk::export!(
    "arena" => arena::Arena,
    "blocks" => blocks::Blocks,
    "rogue" => rogue::Rogue,
    "snake" => snake::Snake,
    "stars" => stars::Stars,
);
