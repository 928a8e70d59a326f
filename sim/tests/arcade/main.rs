//! Properties and archived play of `arena`, `snake` and `blocks`.

mod arena;
mod blocks;
mod play;
mod snake;
