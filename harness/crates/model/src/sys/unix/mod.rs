//! Linux, and as far as they can, the other Unixes.

mod confine;
mod pipe;
mod process;
mod shared;
mod thread;
mod usage;

use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

pub use confine::{confine, data_bytes, limit_memory};
pub use pipe::{Pipe, take_standard_streams, unblocked, wait_for_pipes};
pub use process::{
    Supervised, describe_exit, exit_status, fix_addresses, has_aborted, run_in_fork, was_killed,
};
pub use shared::Shared;
use signal_hook::consts::{SIGINT, SIGTERM};
pub use thread::Thread;
pub use usage::ProcessGroup;

/// The variable that names a program's folder for temporary files.
pub const TEMP_VARIABLE: &str = "TMPDIR";
/// Whether the shim that stands in for parts of the C library can be built and loaded.
pub const HAS_SHIM: bool =
    cfg!(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"));
/// What makes a linker refuse a library with undefined symbols.
pub const NO_UNDEFINED: Option<&str> =
    if cfg!(target_os = "linux") { Some("-Wl,--no-undefined") } else { None };

pub fn shell(command_line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command_line]);
    shell
}

/// A folder for temporary files, short enough for the sockets that a program makes below it.
pub fn folder_for_sockets() -> PathBuf {
    const LONGEST: usize = 32;
    Some(std::env::temp_dir())
        .filter(|own| own.as_os_str().len() <= LONGEST)
        .unwrap_or("/tmp".into())
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755))
}

pub fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

/// Makes a folder that only its owner can enter.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Calls `handler` at each Ctrl-C or SIGTERM. It leaves a hangup alone, so that `nohup` works.
pub fn on_stop_request(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| handler())).map(drop)
}
