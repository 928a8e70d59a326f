//! Reading users' files and writing ours.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::sys;

pub const MIB: u64 = 1 << 20;

/// Reads UTF-8 text of at most `most_bytes`, without its byte-order mark.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String> {
    let refuse = |cause: String| Error::file(path)(io::Error::other(cause));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(most_bytes + 1).read_to_end(&mut bytes))
        .map_err(Error::file(path))?;
    if bytes.len() as u64 > most_bytes {
        return Err(refuse(format!("larger than the limit of {} MiB", most_bytes / MIB)));
    }
    let mut text = String::from_utf8(bytes).map_err(|error| {
        let readable = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = readable.split(|&byte| byte == b'\n').count();
        refuse(format!("line {line} is not UTF-8; save the file with the UTF-8 encoding"))
    })?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

/// The absolute path with no links in it. On Windows it lacks the `\\?\` that compilers and globs cannot read.
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// A path as samerun shows and stores it, with `/` on every system.
pub fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The same path without `.` and `..`, whatever links are in it.
pub fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part != std::path::Component::ParentDir || !plain.pop() {
            plain.push(part);
        }
    }
    plain
}

/// Writes a whole file or none of it, making its folder if need be.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, File::sync_all)
}

/// The same without waiting for the disk, for output that a run can make again after a power cut.
pub fn write_output(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, |_| Ok(()))
}

fn replace(path: &Path, bytes: &[u8], settle: fn(&File) -> io::Result<()>) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Opened by hand, as a temporary file would otherwise be readable by its owner alone.
        let mut file = tempfile::Builder::new()
            .prefix(".partial-")
            .make_in(folder, |path| File::create_new(path))?;
        file.as_file_mut().write_all(bytes)?;
        settle(file.as_file())?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(Error::file(path))
}

/// The files in a folder that have this extension, by name. A missing folder has none.
pub fn list(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(Error::file(folder))?,
    };
    let paths: io::Result<Vec<PathBuf>> = entries.map(|entry| Ok(entry?.path())).collect();
    let mut paths = paths.map_err(Error::file(folder))?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    Ok(paths)
}

/// A user's text as one harmless part of a path. Different texts give different names.
pub fn safe_name(text: &str) -> String {
    use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    const LONGEST: usize = 120;
    let name = utf8_percent_encode(text, ESCAPED).to_string();
    if name.len() <= LONGEST {
        name
    } else {
        format!("{}~{}", &name[..LONGEST], &sha256(text.as_bytes())[..16])
    }
}

/// SHA-256, in hex.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Waits until this process alone holds the lock file at `path`. Dropping the file frees it.
pub fn lock(path: &Path) -> Result<File> {
    wait_for_lock(path, File::try_lock)
}

/// The same for a lock that many may hold at once, while nobody holds it alone.
pub fn lock_shared(path: &Path) -> Result<File> {
    wait_for_lock(path, File::try_lock_shared)
}

fn wait_for_lock(path: &Path, try_lock: fn(&File) -> Result<(), fs::TryLockError>) -> Result<File> {
    let open = || {
        fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        File::options().create(true).read(true).append(true).open(path)
    };
    let file = open().map_err(Error::file(path))?;
    loop {
        match try_lock(&file) {
            Ok(()) => return Ok(file),
            Err(fs::TryLockError::Error(error)) => return Err(Error::file(path)(error)),
            Err(fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
        }
        crate::interrupt::check()?;
    }
}

/// Makes a file in a cache folder unless it is there, and clears out what has long gone unused.
pub fn cached<E: From<Error>>(
    path: &Path,
    make: impl FnOnce() -> Result<Vec<u8>, E>,
) -> Result<(), E> {
    const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
    if let Ok(file) = sys::open_to_touch(path) {
        let _ = file.set_modified(SystemTime::now());
        return Ok(());
    }
    // Another thread may have made it meanwhile, and Windows replaces no library that is loaded.
    write_atomic(path, &make()?).or_else(|error| path.is_file().then_some(()).ok_or(error))?;
    for entry in path.parent().into_iter().flat_map(fs::read_dir).flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|at| at.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

/// Whether a file belongs to an installed package or to samerun, and not to the user.
pub fn is_library(file: &str) -> bool {
    file.split('/').any(|part| part == "node_modules" || part == ".samerun")
}
