//! Child processes that never outlive samerun, and the ways in which they end.

use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::{io, thread};

use nix::libc;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// A child in a process group of its own, all of which is killed on drop.
#[derive(Debug)]
pub struct Supervised {
    pub child: Child,
    _watcher: Watcher,
    _keeps_parent_thread: mpsc::Sender<()>,
}

impl Supervised {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        // The child itself tells the watcher its group, so it is never unwatched.
        let (heard, told) = io::pipe()?;
        let mut watcher = Command::new("/bin/sh");
        watcher.args(["-c", "read group && { read end; kill -KILL -$group; }"]).process_group(0);
        let watcher = watcher.stdin(heard).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
        let mut telling = watcher.is_some().then(|| told.try_clone()).transpose()?;
        let watcher = Watcher { shell: watcher, _pipe: told };
        let prepare = move || {
            telling.iter_mut().try_for_each(|pipe| writeln!(pipe, "{}", std::process::id()))?;
            die_with_parent()
        };
        command.process_group(0);
        // SAFETY: the closure makes system calls and allocates nothing, as it must between fork and exec.
        unsafe { command.pre_exec(prepare) };
        let (send_child, receive_child) = mpsc::channel();
        let (keep, dropped) = mpsc::channel();
        // Linux ties a child to the thread that made it, so that thread must last as long.
        thread::Builder::new().spawn(move || {
            let _ = send_child.send(command.spawn());
            drop(command);
            let _ = dropped.recv();
        })?;
        let child = receive_child.recv().map_err(io::Error::other)??;
        Ok(Self { child, _watcher: watcher, _keeps_parent_thread: keep })
    }

    /// Kills the child and whatever it started.
    pub fn kill(&self) {
        let _ = killpg(Pid::from_raw(self.child.id() as _), Signal::SIGKILL);
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

/// A shell that kills a group once a pipe from this process closes, as it does after `kill -9`.
#[derive(Debug)]
struct Watcher {
    shell: Option<Child>,
    _pipe: io::PipeWriter,
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.shell.as_mut().map(|shell| shell.kill().and_then(|()| shell.wait()));
    }
}

/// Makes a program start at the same addresses every time, where the system allows that.
pub fn fix_addresses(command: &mut Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call.
    unsafe {
        command.pre_exec(|| {
            libc::personality(libc::ADDR_NO_RANDOMIZE as _);
            Ok(())
        })
    };
    let _ = command;
}

/// Has the system kill this process when its parent ends, even by `kill -9`. Only Linux can.
fn die_with_parent() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_pdeathsig(Signal::SIGKILL);
    Ok(())
}

/// Runs `work` in a copy of this process, and gives a number for [`exit_status`] when that ends.
/// Without [`CAN_FORK`](super::CAN_FORK), this process ends with it.
///
/// # Safety
///
/// This process must have only one thread.
pub unsafe fn run_isolated(work: impl FnOnce() -> io::Result<()> + Send) -> io::Result<i32> {
    let mut status = 0;
    // SAFETY: the fork of one thread may do anything. `_exit` keeps a game's destructors from
    // running outside any call.
    unsafe {
        match libc::fork() {
            -1 => return Err(io::Error::last_os_error()),
            0 => libc::_exit(die_with_parent().and_then(|()| work()).is_err().into()),
            fork => libc::waitpid(fork, &mut status, 0),
        };
    }
    Ok(status)
}

pub fn exit_status(number: i32) -> ExitStatus {
    ExitStatus::from_raw(number)
}

/// Whether the process ended in a way that others cause.
pub fn was_killed(status: ExitStatus) -> bool {
    matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP))
}

pub fn has_aborted(status: ExitStatus) -> bool {
    status.signal() == Some(libc::SIGABRT)
}

/// Ends a sentence that starts with the process.
pub fn describe_exit(status: ExitStatus) -> String {
    match status.signal() {
        None => format!("exited with status {}", status.code().unwrap_or_default()),
        Some(libc::SIGSEGV) => "had a segmentation fault (SIGSEGV)".into(),
        Some(libc::SIGABRT) => "aborted (SIGABRT)".into(),
        Some(libc::SIGFPE) => "had an arithmetic fault (SIGFPE)".into(),
        Some(signal) => format!("was ended by {}", exit_status(signal)),
    }
}
