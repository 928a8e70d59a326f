//! Gives a native game a process to itself, and notes whether it passed its stack when it dies.

use std::ffi::{c_char, c_int};
use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};
use std::{io, thread};

use libloading::os::windows::{LOAD_LIBRARY_SEARCH_SYSTEM32, Library};
use windows_sys::Win32::Foundation::{
    HANDLE_FLAG_PROTECT_FROM_CLOSE, STATUS_STACK_OVERFLOW, SetHandleInformation,
};
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode, SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

use crate::sys::{GAME_STACK_BYTES, fault};

const TO_STANDARD_ERROR: c_int = 1;

static NOTED: OnceLock<&'static AtomicU8> = OnceLock::new();

pub fn confine(noted: &'static AtomicU8) {
    NOTED.get_or_init(|| noted);
    // SAFETY: the handlers have the types that the system calls. With these, a crash opens no dialog.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        SetUnhandledExceptionFilter(Some(end_unhandled));
        AddVectoredExceptionHandler(1, Some(note_overflow));
    }
    for c in c_libraries() {
        // SAFETY: that is the function's type. Without it, a failed `assert` may open a dialog too.
        let _ = unsafe { c.get::<extern "C" fn(c_int) -> c_int>(c"_set_error_mode") }
            .map(|set| set(TO_STANDARD_ERROR));
    }
}

/// The two that a game may be linked to. They are never unloaded, so that they keep their settings.
fn c_libraries() -> impl Iterator<Item = ManuallyDrop<Library>> {
    // SAFETY: they are the system's own.
    let load = |name| unsafe { Library::load_with_flags(name, LOAD_LIBRARY_SEARCH_SYSTEM32) };
    ["msvcrt.dll", "ucrtbase.dll"].into_iter().flat_map(load).map(ManuallyDrop::new)
}

/// It comes before the search for a handler, which would walk the whole stack.
unsafe extern "system" fn note_overflow(exception: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system passes a valid record.
    let code = unsafe { (*(*exception).ExceptionRecord).ExceptionCode };
    if let (STATUS_STACK_OVERFLOW, Some(noted)) = (code, NOTED.get()) {
        noted.store(fault::STACK, Ordering::Relaxed);
        end_at_once(code as _);
    }
    EXCEPTION_CONTINUE_SEARCH
}

unsafe extern "system" fn end_unhandled(exception: *const EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system passes a valid record.
    end_at_once(unsafe { (*(*exception).ExceptionRecord).ExceptionCode } as _)
}

/// A game's destructors must not run outside any call.
fn end_at_once(status: u32) -> ! {
    // SAFETY: the calls take numbers alone.
    unsafe { TerminateProcess(GetCurrentProcess(), status) };
    std::process::abort()
}

/// Windows cannot fork, so `work` has this process, which ends with it.
///
/// # Safety
///
/// There is no condition here. The signature is that of the other systems.
pub unsafe fn run_isolated(work: impl FnOnce() -> io::Result<()> + Send) -> io::Result<i32> {
    thread::scope(|scope| {
        let game = thread::Builder::new().stack_size(GAME_STACK_BYTES).spawn_scoped(scope, work)?;
        end_at_once((!matches!(game.join(), Ok(Ok(())))).into())
    })
}

/// samerun watches the process's memory from outside.
pub fn data_bytes() -> u64 {
    0
}

pub fn limit_memory(_: u64) {}

pub fn take_standard_streams() -> io::Result<(File, File)> {
    const READ_AND_WRITE: c_int = 2;
    type Open = unsafe extern "C" fn(*const c_char, c_int, ...) -> c_int;
    type Redirect = unsafe extern "C" fn(c_int, c_int) -> c_int;
    let input = io::stdin().as_handle().try_clone_to_owned()?;
    let output = io::stdout().as_handle().try_clone_to_owned()?;
    let nowhere = File::options().read(true).write(true).open("NUL")?.into_raw_handle();
    // SAFETY: the handles are open, and the types are those of both C libraries' functions.
    unsafe {
        // Each C library would close them, and the second would close whatever had their numbers by then.
        for old in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle()] {
            SetHandleInformation(
                old,
                HANDLE_FLAG_PROTECT_FROM_CLOSE,
                HANDLE_FLAG_PROTECT_FROM_CLOSE,
            );
        }
        // A C library takes its streams when it is loaded, which may have been before this.
        for c in c_libraries() {
            let open = c.get::<Open>(c"_open").map_err(io::Error::other)?;
            let redirect = c.get::<Redirect>(c"_dup2").map_err(io::Error::other)?;
            let descriptor = open(c"NUL".as_ptr(), READ_AND_WRITE);
            redirect(descriptor, 0);
            redirect(descriptor, 1);
        }
        SetStdHandle(STD_INPUT_HANDLE, nowhere);
        SetStdHandle(STD_OUTPUT_HANDLE, nowhere);
    }
    Ok((input.into(), output.into()))
}
