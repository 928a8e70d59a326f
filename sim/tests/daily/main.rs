//! Properties and archived play of `rogue` and `stars`.

mod archive;
#[expect(dead_code, reason = "its `replay` reads tapes of one player and one pulse")]
#[path = "../arcade/play.rs"]
mod play;
mod rogue;
mod stars;

use proptest::prelude::*;

fn date() -> impl Strategy<Value = String> {
    (1970..2100, 1..=12, 1..=28)
        .prop_map(|(year, month, day)| format!("{year}-{month:02}-{day:02}"))
}
