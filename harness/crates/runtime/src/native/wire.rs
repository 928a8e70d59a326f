//! The messages between samerun and a native worker, which is the same version of the same program.
//!
//! A message is a kind, a `u32` length and a body. Jobs, digests and states are not sent as JSON,
//! which would cost more than a small game's ticks.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::case::{Case, Schema};
use crate::files::MIB;
use crate::project::{Game, Limits};
use crate::state::Rules;
use crate::{Operation, Request, Start, Stop, Watch};

pub const HEADER_BYTES: usize = 5;

pub mod kind {
    /// To the worker: a [`NativeRequest`](super::Job).
    pub const JOB: u8 = 1;
    /// A `u64`, and whether the state had a NaN.
    pub const DIGEST: u8 = 2;
    /// A `u32` tick, whether the game is over, and a state or a picture.
    pub const SIGHT: u8 = 3;
    /// A `u32` tick and a save.
    pub const SAVED: u8 = 4;
    /// An [`Ending`](super::Ending).
    pub const END: u8 = 5;
    /// What the shim recorded.
    pub const TRACE: u8 = 6;
}

/// A request, with what there is of its world for native code.
#[derive(Serialize, Deserialize)]
pub struct NativeRequest<'a> {
    pub export: Cow<'a, str>,
    pub schema: Cow<'a, Schema>,
    pub leaps: bool,
    /// Whether the game's process stays for another job, if this one ends well.
    pub is_warm: bool,
    /// Whether both sides [`spin`](super::spin) before they sleep.
    pub spins: bool,
    pub cases: Cow<'a, [Cow<'a, Case>]>,
    pub operations: Cow<'a, [Operation]>,
    pub watch: Watch,
    pub rules: Cow<'a, Rules>,
    pub limits: Limits,
    /// The shim's settings, in a worker that has it.
    pub shim: Option<Vec<u64>>,
    /// Set before the game is loaded. An empty value removes a variable.
    pub environment: Vec<(String, String)>,
}

impl<'a> NativeRequest<'a> {
    pub fn new(game: &'a Game, request: &'a Request<'a>, start: Start, leaps: bool) -> Self {
        Self {
            export: Cow::Borrowed(&game.sources.export),
            schema: Cow::Borrowed(&game.schema),
            leaps,
            is_warm: start == Start::Warm,
            spins: false,
            cases: Cow::Borrowed(&request.cases),
            operations: Cow::Borrowed(&request.operations),
            watch: request.watch,
            rules: Cow::Borrowed(&request.rules),
            limits: request.limits,
            shim: None,
            environment: Vec::new(),
        }
    }

    /// What the game and this request may take, when its message is so long.
    pub fn most_memory_bytes(&self, message_bytes: usize) -> u64 {
        // A change takes far more room in a tape than in a message.
        let changes: usize = self.cases.iter().map(|case| case.tape.len()).sum();
        let for_the_shim = if self.shim.is_some() { 128 * MIB } else { 0 };
        4 * (message_bytes + 16 * changes) as u64 + MIB + self.limits.memory_bytes + for_the_shim
    }

    /// The whole message.
    pub fn encode(&self) -> Vec<u8> {
        let mut message = Vec::new();
        write(&mut message, kind::JOB, &[&postcard::to_stdvec(self).expect("it is plain data")]);
        message
    }
}

/// An error is the reason why the game cannot be run.
pub type Ending = Result<Ended, String>;

#[derive(Serialize, Deserialize)]
pub struct Ended {
    pub tick: u32,
    pub stop: Option<Stop>,
    pub failed_in_leap: bool,
}

/// Whether the process that gave this ending is fit for another warm job.
pub fn is_sound(ending: &Ending) -> bool {
    ending.as_ref().is_ok_and(|ended| !matches!(ended.stop, Some(Stop::Failed(_))))
}

pub fn write(out: &mut Vec<u8>, kind: u8, parts: &[&[u8]]) {
    out.push(kind);
    out.extend((parts.iter().map(|part| part.len()).sum::<usize>() as u32).to_le_bytes());
    parts.iter().for_each(|part| out.extend_from_slice(part));
}

/// The length of the message that these bytes start, header included.
pub fn length(bytes: &[u8]) -> Option<usize> {
    Some(HEADER_BYTES + u32::from_le_bytes(*bytes.get(1..)?.first_chunk()?) as usize)
}

pub fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
