//! Keeps a native game to its stack and memory, and notes which of them it passed when it dies.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};
use std::{io, mem, ptr};

use nix::libc;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::sys::{GAME_STACK_BYTES, fault};

/// How far past the stack's end one large frame may reach.
const STACK_OVERSHOOT_BYTES: usize = 64 << 20;
const HANDLER_STACK_BYTES: usize = 64 << 10;

/// Where to note a fault, and an address near the top of the stack.
static WATCHED: OnceLock<(&'static AtomicU8, usize)> = OnceLock::new();

/// Confines this process and its forks. One that dies leaves its [`fault`] in `noted`.
pub fn confine(noted: &'static AtomicU8) {
    let on_stack = 0u8;
    WATCHED.get_or_init(|| (noted, ptr::from_ref(&on_stack) as usize));
    lower(Resource::RLIMIT_CORE, 0);
    lower(Resource::RLIMIT_STACK, GAME_STACK_BYTES as u64);
    let handler_stack = libc::stack_t {
        ss_sp: vec![0u8; HANDLER_STACK_BYTES].leak().as_mut_ptr().cast(),
        ss_size: HANDLER_STACK_BYTES,
        ss_flags: 0,
    };
    // SAFETY: the handler's stack is never freed, and zeros are a valid `sigaction`.
    unsafe {
        libc::sigaltstack(&handler_stack, ptr::null_mut());
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = note_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT] {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

pub(super) fn lower(resource: Resource, most: u64) {
    let _ =
        getrlimit(resource).and_then(|(_, hard)| setrlimit(resource, hard.min(most as _), hard));
}

extern "C" fn note_fault(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // Rust and C++ abort when memory is refused, and C goes on to use a null pointer.
    let was_refused_memory = io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
    if let Some(&(noted, stack_top)) = WATCHED.get() {
        // SAFETY: with `SA_SIGINFO`, the system passes a valid `siginfo_t`.
        let depth = stack_top.wrapping_sub(unsafe { (*info).si_addr() } as usize);
        let is_past_stack =
            signal != libc::SIGABRT && depth < GAME_STACK_BYTES + STACK_OVERSHOOT_BYTES;
        let fault = match (is_past_stack, was_refused_memory) {
            (true, _) => fault::STACK,
            (_, true) => fault::MEMORY,
            _ => 0,
        };
        noted.store(fault, Ordering::Relaxed);
    }
    // SAFETY: `raise` is safe in a handler. This one is reset, so the signal ends the process.
    unsafe { libc::raise(signal) };
}
