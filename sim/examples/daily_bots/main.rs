//! Records the archived play of `rogue` and `stars` into `corpus/GAME/replays/`.

mod rogue;
mod stars;
mod tape;

fn main() -> std::io::Result<()> {
    rogue::kill_boss(1).write("rogue", "dead-boss")?;
    rogue::kill_boss(2).write("rogue", "dead-boss-two-heroes")?;
    stars::solve("blitz", 0).write("stars", "solved-blitz")?;
    stars::solve("daily", 0).write("stars", "solved-daily")?;
    stars::solve("level", 3_393_269).write("stars", "solved-ten-by-ten")
}
