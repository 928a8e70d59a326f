//! Records the archived play of `arena`, `snake` and `blocks` into `corpus/GAME/replays/`.

mod arena;
mod blocks;
mod recording;
mod snake;

use std::path::Path;

use samerun_sim::arena::Twist;

fn main() -> std::io::Result<()> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus");
    arena::full_run(1, Twist::None).write(&corpus, "full-run")?;
    arena::full_run(2, Twist::Wind).write(&corpus, "full-run-in-wind")?;
    arena::full_run(3, Twist::Ice).write(&corpus, "full-run-on-ice")?;
    snake::grow_to(40).write(&corpus, "long-snake")?;
    snake::fill_board("full").write(&corpus, "full-board")?;
    blocks::stack_until("four", 4).write(&corpus, "four-line-clear")?;
    blocks::marathon("marathon").write(&corpus, "marathon")?;
    blocks::kick_held_piece("kick").write(&corpus, "wall-kick")
}
