//! Linux and macOS.

mod confine;
mod pipe;
mod process;
mod shared;
mod thread;
#[cfg_attr(target_os = "macos", path = "usage_macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "usage_linux.rs")]
mod usage;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use confine::confine;
pub use pipe::{Reader, Writer, take_standard_streams, wait_for_pipes};
pub use process::{
    Supervised, describe_exit, exit_status, fix_addresses, has_aborted, run_isolated, was_killed,
};
pub use shared::Shared;
use signal_hook::consts::{SIGINT, SIGTERM};
pub use thread::Thread;
pub use usage::{data_bytes, limit_memory};

/// The variable that names a program's folder for temporary files.
pub const TEMP_VARIABLE: &str = "TMPDIR";
/// Whether the shim that stands in for parts of the C library can be built and loaded.
pub const HAS_SHIM: bool =
    cfg!(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"));
pub const CAN_FORK: bool = true;
/// Whether [`limit_memory`] has any effect.
pub const LIMITS_MEMORY: bool = cfg!(target_os = "linux");
/// Whether Debian's cross compilers and emulators can be had.
pub const HAS_EMULATORS: bool = cfg!(target_os = "linux");
/// Whether a browser's program is only a launcher, which ends at once and prints no version.
pub const BROWSERS_DETACH: bool = false;
/// Programs that have an engine's name and are something else.
pub const NOT_ENGINES: &[&str] = &[];
/// For compiling a game's library. Were its symbols visible, its own `step` or `index` would lose to the C library's.
pub const LIBRARY_FLAGS: &[&str] = &["-fPIC", "-fvisibility=hidden"];
/// For linking it, after `-shared`.
pub const LIBRARY_LINK_FLAGS: &[&str] = &["-lm"];
/// What makes a linker refuse a library with undefined symbols.
pub const NO_UNDEFINED: Option<&str> =
    if cfg!(target_os = "linux") { Some("-Wl,--no-undefined") } else { None };

pub fn shell(command_line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command_line]);
    shell
}

/// A word that the user's shell reads back unchanged.
pub fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "/._-%".contains(c)) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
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

/// Opens a file so that its times can be set.
pub fn open_to_touch(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Puts a folder's entries on the disk, so that a power cut keeps the order of renames.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Calls `handler` at each Ctrl-C or SIGTERM. It leaves a hangup alone, so that `nohup` works.
pub fn on_stop_request(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| handler())).map(drop)
}
