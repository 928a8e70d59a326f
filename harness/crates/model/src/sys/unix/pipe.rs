//! Pipes to and from other processes.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, poll};
use nix::unistd::{dup2_stdin, dup2_stdout};

/// The reading end of a pipe, which gives `WouldBlock` in place of waiting.
pub struct Reader(File);

impl Reader {
    pub fn new(end: impl Into<OwnedFd>) -> io::Result<Self> {
        unblocked(end).map(Self)
    }

    /// Makes the next read find what a process wrote before it ended, as here it always does.
    pub fn catch_up(&mut self) {}
}

impl Read for Reader {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.0.read(room)
    }
}

/// The writing end, likewise.
pub struct Writer(File);

impl Writer {
    pub fn new(end: impl Into<OwnedFd>) -> io::Result<Self> {
        unblocked(end).map(Self)
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn unblocked(end: impl Into<OwnedFd>) -> io::Result<File> {
    let end = end.into();
    fcntl(&end, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    Ok(end.into())
}

/// Waits until one of the pipes is ready or `most` has passed, and says which `readers` are ready.
pub fn wait_for_pipes(
    readers: [Option<&mut Reader>; 2],
    writer: Option<&Writer>,
    most: Duration,
) -> [bool; 2] {
    let reads = readers.iter().flatten().map(|pipe| PollFd::new(pipe.0.as_fd(), PollFlags::POLLIN));
    let write = writer.map(|pipe| PollFd::new(pipe.0.as_fd(), PollFlags::POLLOUT));
    let mut entries: Vec<_> = reads.chain(write).collect();
    let _ = poll(&mut entries, u16::try_from(most.as_millis() + 1).unwrap_or(u16::MAX));
    let mut ready = entries.iter().map(|entry| entry.any() != Some(false));
    readers.each_ref().map(|pipe| pipe.is_some() && ready.next() == Some(true))
}

/// This process's standard input and output, which lead nowhere for any other code from now on.
pub fn take_standard_streams() -> io::Result<(File, File)> {
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    let nowhere = File::options().read(true).write(true).open("/dev/null")?;
    dup2_stdin(&nowhere).and_then(|()| dup2_stdout(&nowhere))?;
    Ok((input.into(), output.into()))
}
