//! Memory that samerun shares with a native worker, so that what a game was doing outlives it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU8, AtomicU32, AtomicU64};

use crate::Hook;
use crate::sys::Shareable;

const OUTBOX_BYTES: usize = 32 << 10;
const HOOKS: [Hook; 14] = [
    Hook::Init,
    Hook::Step,
    Hook::State,
    Hook::Save,
    Hook::Load,
    Hook::Render,
    Hook::Invariant,
    Hook::Draw,
    Hook::Moves,
    Hook::Bot,
    Hook::Checksum,
    Hook::Restore,
    Hook::Record,
    Hook::Import,
];

/// Any bytes are valid here, since a game with a wild pointer may write them.
#[repr(C)]
pub struct Heartbeat {
    /// The process that the game runs in.
    pub process: AtomicU32,
    /// Rises whenever the worker moves on.
    pub calls: AtomicU64,
    /// How many jobs have been sent, and how many of them answered.
    pub asked: AtomicU64,
    pub answered: AtomicU64,
    /// Not zero if the game's process has answered its last job, and so is meant to end.
    pub has_retired: AtomicU8,
    /// The [`exit_status`](crate::sys::exit_status) of a game's process that ended early, or -1.
    pub status: AtomicI32,
    /// What the game's last signal says: one of the constants of [`fault`](crate::sys::fault).
    pub fault: AtomicU8,
    /// One of the constants of [`activity`].
    pub activity: AtomicU8,
    hook: AtomicU8,
    tick: AtomicU32,
    outbox_length: AtomicU32,
    outbox: [AtomicU8; OUTBOX_BYTES],
}

// SAFETY: every field is atomic.
unsafe impl Shareable for Heartbeat {}

pub mod activity {
    /// Loading the library, or reading the request.
    pub const STARTING: u8 = 0;
    pub const CALLING: u8 = 1;
    /// Playing many ticks in one call.
    pub const LEAPING: u8 = 2;
    /// Digesting or sending, which is no work of the game's.
    pub const REPORTING: u8 = 3;
}

impl Heartbeat {
    /// Readies this for a request.
    pub fn clear(&self) {
        self.activity.store(activity::STARTING, Relaxed);
        self.outbox_length.store(0, Relaxed);
    }

    #[inline]
    pub fn begin(&self, activity: u8) {
        self.activity.store(activity, Relaxed);
        self.calls.store(self.calls.load(Relaxed).wrapping_add(1), Relaxed);
    }

    #[inline]
    pub fn enter(&self, hook: Hook, tick: u32) {
        self.hook.store(hook as u8, Relaxed);
        self.tick.store(tick, Relaxed);
        self.begin(activity::CALLING);
    }

    /// The last call into the game.
    pub fn call(&self) -> (Hook, u32) {
        let hook = HOOKS.into_iter().find(|&hook| hook as u8 == self.hook.load(Relaxed));
        (hook.unwrap_or(Hook::Step), self.tick.load(Relaxed))
    }

    /// Keeps a message that is yet to be sent, unless there is no room for it.
    #[inline]
    pub fn post(&self, message: &[u8]) -> bool {
        let start = self.outbox_length.load(Relaxed) as usize;
        let Some(room) = self.outbox.get(start..start + message.len()) else { return false };
        room.iter().zip(message).for_each(|(cell, &byte)| cell.store(byte, Relaxed));
        self.outbox_length.store((start + message.len()) as u32, Release);
        true
    }

    /// Takes the messages that are yet to be sent.
    pub fn collect(&self) -> Vec<u8> {
        let length = self.outbox_length.swap(0, Acquire) as usize;
        self.outbox.iter().take(length).map(|cell| cell.load(Relaxed)).collect()
    }
}
