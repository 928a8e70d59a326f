//! A wasm module with a bare step loop, against which the benchmarks measure samerun's replay.

mod run;

use std::sync::LazyLock;

use run::{RECORDINGS, Run};

static RUNS: LazyLock<[Option<Run>; 3]> =
    LazyLock::new(|| RECORDINGS.map(|(_, text)| Run::read(text)));

// No other symbol of the module has this name.
#[unsafe(no_mangle)]
extern "C" fn bare_play(recording: usize) -> u32 {
    RUNS[recording].as_ref().map_or(0, Run::play)
}
