//! Re-simulates receipts, and tells a cheat from a desync.
//!
//! A *receipt* is a case that a player submits, with its rules version and a claimed score. The
//! *authority* is the runtime whose score counts. Only when it does not give the claim are the
//! *peers*, that version's other runtimes, and then the other versions asked.
//!
//! [`Verifier::verify`] does it all. The referee checks its own rules between the steps, so it takes
//! them one by one: [`Receipt::parse`], [`Verifier::admit`], [`Verifier::resimulate`] and, for a
//! desync, [`Verifier::repro_of`]. Those are hidden from the `samerun` package's documentation.

mod desync;
mod judge;
mod judgement;
mod receipt;
mod split;
mod stream;
mod versions;
mod why;

use samerun_build::{build, corpus};
use samerun_model::{case, error, event, files, interrupt, parallel, project, state};
use samerun_oracle::{evidence, oracle, triage};
use samerun_runtime as runtime;

pub use judge::Resimulation;
pub use judgement::{Judgement, Verdict};
pub use receipt::{Claim, Receipt, reason};
pub use split::{Piece, Splitter};
pub use stream::{STANDARD_INPUT, judge_files};
pub use why::Why;

use self::desync::KnownDesyncs;
use self::versions::Versions;
use crate::error::Result;
use crate::event::Event;
use crate::project::Project;
use crate::runtime::Selection;

/// Judges the receipts of one project's games. Many threads may share one.
///
/// A version's runtimes are started when a receipt first needs them, and are then kept.
pub struct Verifier {
    #[doc(hidden)]
    pub project: Project,
    versions: Versions,
    /// The peers that were asked for by name. With none, those that the project declares.
    peers: Vec<String>,
    listener: Box<dyn Fn(Event<'_>) + Send + Sync>,
    desyncs: KnownDesyncs,
    /// `Some` if each failed claim is looked into, which takes up to a minute.
    #[doc(hidden)]
    pub why: Option<Why>,
}

impl Verifier {
    /// Finds the project's releases. It builds and runs nothing yet.
    pub fn new(project: Project) -> Result<Self> {
        Self::with(project, Vec::new(), |_| {})
    }

    #[doc(hidden)]
    pub fn with(
        mut project: Project,
        peers: Vec<String>,
        listener: impl Fn(Event<'_>) + Send + Sync + 'static,
    ) -> Result<Self> {
        let selection = Selection { names: peers, declared_only: true, ..Selection::default() };
        selection.check_names(&project.select(&[])?)?;
        parallel::with_game_stack(|| versions::derive_fields(&mut project, &listener))?;
        Ok(Self {
            versions: Versions::find(&project)?,
            project,
            peers: selection.names,
            listener: Box::new(listener),
            desyncs: KnownDesyncs::default(),
            why: None,
        })
    }

    /// Judges one receipt's JSON text. A desync is minimized into the project's corpus.
    pub fn verify(&self, receipt: impl AsRef<[u8]>) -> Judgement {
        let receipt = receipt.as_ref();
        parallel::with_game_stack(|| self.verify_here(receipt))
    }

    /// Minimizes a receipt that was a desync, whether or not its transcript hash holds.
    #[doc(hidden)]
    pub fn repro_of(&self, bytes: &[u8]) -> Result<String, String> {
        let receipt = Receipt::parse(&self.project, bytes)?;
        let replayed = self.admit_and_resimulate(&receipt).map_err(|judgement| judgement.reason)?;
        let repro = self.keep_desync(&replayed).map_err(|error| error.to_string())?;
        repro.ok_or_else(|| format!("it is now {}", replayed.judgement.verdict))
    }

    /// [`verify`](Self::verify), on a thread that has room for a game's stack.
    fn verify_here(&self, bytes: &[u8]) -> Judgement {
        let receipt = match Receipt::parse(&self.project, bytes) {
            Ok(receipt) => receipt,
            Err(reason) => return Judgement::unread(reason),
        };
        if let Err(reason) = receipt.transcript_holds().and_then(require_transcript) {
            return Judgement::of(&receipt, Verdict::Invalid, reason);
        }
        let mut replayed = match self.admit_and_resimulate(&receipt) {
            Ok(replayed) => replayed,
            Err(judgement) => return *judgement,
        };
        let kept = self.keep_desync(&replayed);
        let looked = self.why.as_ref().map(|why| self.look_into(why, &receipt, &mut replayed));
        let mut judgement = replayed.judgement;
        if let Some(Err(error)) = looked {
            judgement.reason += &format!("; it could not be looked into: {error}");
        }
        if receipt.game.receipts.must_finish
            && judgement.verdict == Verdict::Verified
            && judgement.finished != Some(true)
        {
            judgement.verdict = Verdict::Rejected;
            judgement.reason +=
                ", but the run stops before the game is over, and it must be played to the end";
        }
        match kept {
            Ok(repro) => judgement.repro = repro.or(judgement.repro),
            Err(error) => judgement.reason += &format!("; its repro could not be stored: {error}"),
        }
        judgement
    }
}

fn require_transcript(holds: bool) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| "`transcript_sha256` is not the hash of the tape".into())
}
