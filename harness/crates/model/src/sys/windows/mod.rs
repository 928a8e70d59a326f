//! Windows.

mod confine;
mod pipe;
mod process;
mod shared;
mod thread;
mod usage;

use std::fs::{self, File};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use confine::{confine, data_bytes, limit_memory, run_isolated, take_standard_streams};
pub use pipe::{Reader, Writer, wait_for_pipes};
pub use process::{Supervised, describe_exit, exit_status, fix_addresses, has_aborted, was_killed};
pub use shared::Shared;
pub use thread::Thread;
use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::Storage::FileSystem::FILE_WRITE_ATTRIBUTES;

pub const TEMP_VARIABLE: &str = "TMP";
pub const HAS_SHIM: bool = false;
pub const CAN_FORK: bool = false;
pub const LIMITS_MEMORY: bool = false;
pub const HAS_EMULATORS: bool = false;
pub const BROWSERS_DETACH: bool = true;
/// .NET's compiler of JScript.
pub const NOT_ENGINES: &[&str] = &["jsc"];
pub const LIBRARY_FLAGS: &[&str] = &[];
/// The worker would not find MinGW's own libraries.
pub const LIBRARY_LINK_FLAGS: &[&str] = &["-static"];
pub const NO_UNDEFINED: Option<&str> = None;

pub fn shell(command_line: &str) -> Command {
    let mut shell = Command::new("cmd");
    // With `/s`, cmd takes off the outer quotes and leaves the rest as it is written.
    shell.args(["/d", "/s", "/c"]).raw_arg(format!("\"{command_line}\""));
    shell
}

/// Double quotes are the only ones that both cmd and PowerShell read. Each expands its own variables
/// inside them, so those get PowerShell's single quotes.
pub fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "/\\:._-".contains(c)) {
        word.into()
    } else if word.contains(['$', '`', '"', '“', '”', '„']) {
        let is_quote = |c: char| ['\'', '‘', '’', '‚', '‛'].contains(&c);
        let doubled = word.chars().flat_map(|c| std::iter::repeat_n(c, 1 + is_quote(c) as usize));
        format!("'{}'", doubled.collect::<String>())
    } else {
        format!("\"{word}\"")
    }
}

pub fn folder_for_sockets() -> PathBuf {
    std::env::temp_dir()
}

pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn is_root() -> bool {
    false
}

/// The folder takes its parent's access list, which under a user's profile is that user's alone.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// A loaded library cannot be opened for writing, but its times can be set.
pub fn open_to_touch(path: &Path) -> io::Result<File> {
    File::options().access_mode(FILE_WRITE_ATTRIBUTES).open(path)
}

/// NTFS journals its renames in order.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn on_stop_request(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    ctrlc::set_handler(handler).map_err(io::Error::other)
}

/// # Safety
///
/// `handle` must be what a call has just made, or null if that failed.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and has no other owner.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
