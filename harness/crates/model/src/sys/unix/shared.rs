//! Memory that is shared with a child process.

use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::ops::Deref;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use memmap2::MmapRaw;
use nix::fcntl::{FcntlArg, FdFlag, fcntl};

use crate::sys::Shareable;

pub struct Shared<T>(MmapRaw, PhantomData<T>);

impl<T: Shareable> Shared<T> {
    /// A `T` of zeros. It gives `command` one more argument, for [`inherit`](Self::inherit).
    pub fn with(command: &mut Command) -> io::Result<Self> {
        // Writes to a file on a disk would each cost a slow page fault.
        #[cfg(target_os = "linux")]
        let file = {
            use nix::sys::memfd::{MFdFlags, memfd_create};
            File::from(memfd_create(c"samerun", MFdFlags::MFD_CLOEXEC)?)
        };
        #[cfg(not(target_os = "linux"))]
        let file = tempfile::tempfile()?;
        file.set_len(size_of::<T>() as u64)?;
        let shared = Self::map(&file)?;
        command.arg(file.as_raw_fd().to_string());
        let keep_open = move || Ok(fcntl(&file, FcntlArg::F_SETFD(FdFlag::empty())).map(drop)?);
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe { command.pre_exec(keep_open) };
        Ok(shared)
    }

    /// # Safety
    ///
    /// `handle` must be the argument that [`with`](Self::with) gave this process, used only once.
    pub unsafe fn inherit(handle: u64) -> io::Result<Self> {
        // SAFETY: the descriptor is then open, and has no other owner.
        Self::map(&unsafe { File::from_raw_fd(handle as _) })
    }

    fn map(file: &File) -> io::Result<Self> {
        Ok(Self(memmap2::MmapOptions::new().len(size_of::<T>()).map_raw(file)?, PhantomData))
    }
}

impl<T: Shareable> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the mapping starts a page and is as large as a `T`, for which any bytes are valid.
        unsafe { &*self.0.as_ptr().cast() }
    }
}
