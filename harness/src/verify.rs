//! Re-simulates receipts, and tells a cheat from a desync.
//!
//! A *receipt* is a case that a player submits, with its rules version and a claimed score. The
//! *authority* is the runtime whose score counts. Only when it does not give the claim are the
//! *peers*, that version's other runtimes, and then the other versions asked.
//!
//! ```
//! use samerun::Project;
//! use samerun::verify::{Verdict, Verifier};
//! # let folder = tempfile::tempdir()?;
//! # let config = folder.path().join("samerun.toml");
//! # std::fs::write(&config, "[game.clicker]\njs = 'game.js'\nscore = 'score'\ninput.press = 'bool'")?;
//! # std::fs::write(folder.path().join("game.js"), "export const init = () => ({ score: 0 });
//! #     export function step(game, { press }) { game.score += press; }")?;
//!
//! // A game that scores a point for each tick in which `press` is held.
//! let verifier = Verifier::new(Project::load(config)?)?;
//! let judgement = verifier.verify(
//!     r#"{ "format": 1, "game": "clicker", "version": 1, "setup": { "seed": 7 }, "ticks": 10,
//!          "tape": [[4, true]], "claimed_score": 9000 }"#,
//! );
//! assert_eq!(judgement.verdict, Verdict::Rejected);
//! assert_eq!(judgement.score, 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use samerun_verify::{Judgement, Verdict, Verifier};
