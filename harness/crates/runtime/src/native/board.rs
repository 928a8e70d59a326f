//! Memory that samerun shares with a native worker, so that what a game was doing outlives it.

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU8, AtomicU32, AtomicU64};

use crate::Hook;

const OUTBOX_BYTES: usize = 32 << 10;
const HOOKS: [Hook; 8] = [
    Hook::Init,
    Hook::Step,
    Hook::State,
    Hook::Save,
    Hook::Load,
    Hook::Render,
    Hook::Invariant,
    Hook::Draw,
];

/// Any bytes are a valid board, since a game with a wild pointer may write on it.
#[repr(C)]
pub struct Board {
    /// The process that the game runs in.
    pub process: AtomicU32,
    /// Rises whenever the worker moves on.
    pub calls: AtomicU64,
    /// How many requests were carried out to their end.
    pub finished: AtomicU64,
    /// The wait status of a game's process that ended early, or -1.
    pub status: AtomicI32,
    /// What the game's last signal says: one of the constants of [`fault`].
    pub fault: AtomicU8,
    /// One of the constants of [`activity`].
    pub activity: AtomicU8,
    hook: AtomicU8,
    tick: AtomicU32,
    outbox_length: AtomicU32,
    outbox: [AtomicU8; OUTBOX_BYTES],
}

pub mod fault {
    pub const OTHER: u8 = 0;
    pub const STACK: u8 = 1;
    pub const MEMORY: u8 = 2;
}

pub mod activity {
    /// Loading the library, or reading the request.
    pub const STARTING: u8 = 0;
    pub const CALLING: u8 = 1;
    /// Playing many ticks in one call.
    pub const LEAPING: u8 = 2;
    /// Digesting or sending, which is no work of the game's.
    pub const REPORTING: u8 = 3;
}

impl Board {
    /// Readies the board for a request.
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

pub struct Mapping(NonNull<Board>);

// SAFETY: a board is made of atomics, and the mapping belongs to no thread.
unsafe impl Send for Mapping {}

impl Mapping {
    /// A new board, and the file through which a worker can map it.
    pub fn create() -> io::Result<(Self, File)> {
        let file = unnamed_file()?;
        file.set_len(size_of::<Board>() as u64)?;
        let mapping = Self::of(std::os::fd::AsFd::as_fd(&file))?;
        mapping.status.store(-1, Relaxed);
        Ok((mapping, file))
    }

    pub fn of(file: BorrowedFd<'_>) -> io::Result<Self> {
        let (access, size) = (libc::PROT_READ | libc::PROT_WRITE, size_of::<Board>());
        // SAFETY: this asks for a new mapping, and so touches no memory that is in use.
        let address = unsafe {
            libc::mmap(ptr::null_mut(), size, access, libc::MAP_SHARED, file.as_raw_fd(), 0)
        };
        let board = NonNull::new(address.cast()).filter(|_| address != libc::MAP_FAILED);
        board.map(Self).ok_or_else(io::Error::last_os_error)
    }
}

impl Deref for Mapping {
    type Target = Board;

    fn deref(&self) -> &Board {
        // SAFETY: the mapping is aligned, as large as a board, and lasts until `drop`.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `of` made, and nothing borrows it any more.
        unsafe { libc::munmap(self.0.as_ptr().cast(), size_of::<Board>()) };
    }
}

/// Writes to a file on a disk would each cost a slow page fault.
#[cfg(target_os = "linux")]
fn unnamed_file() -> io::Result<File> {
    use std::os::fd::FromRawFd;
    // SAFETY: the name ends in a zero byte, and the new descriptor has no other owner.
    unsafe {
        match libc::memfd_create(c"samerun".as_ptr(), libc::MFD_CLOEXEC) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(File::from_raw_fd(descriptor)),
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn unnamed_file() -> io::Result<File> {
    tempfile::tempfile()
}
