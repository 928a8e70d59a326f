//! Child processes that never outlive samerun. This is Unix-only code.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::interrupt;

/// A child in a process group of its own, all of which is killed on drop.
#[derive(Debug)]
pub struct Supervised {
    pub child: Child,
    _keeps_parent_thread: mpsc::Sender<()>,
}

impl Supervised {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        command.process_group(0);
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                die_with_parent();
                Ok(())
            });
        }
        let (send_child, receive_child) = mpsc::channel();
        let (keep, dropped) = mpsc::channel();
        // Linux ties a child to the thread that made it, so that thread must last as long.
        thread::Builder::new().spawn(move || {
            let _ = send_child.send(command.spawn());
            drop(command);
            let _ = dropped.recv();
        })?;
        let child = receive_child.recv().map_err(io::Error::other)??;
        Ok(Self { child, _keeps_parent_thread: keep })
    }

    /// Kills the child and whatever it started.
    pub fn kill(&self) {
        // SAFETY: a plain system call, aimed at the group that `spawn` made.
        unsafe { libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL) };
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

/// Has the system kill this process when its parent ends, even by `kill -9`. Only Linux can.
pub fn die_with_parent() {
    #[cfg(target_os = "linux")]
    // SAFETY: a plain system call with integer arguments.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
    }
}

/// Runs a tool to its end, or until Ctrl-C, and gives what it printed.
pub fn output(command: Command) -> Result<Output> {
    output_within(command, Duration::MAX)
}

/// [`output`], for a tool that is killed if it takes longer than `most`.
pub fn output_within(mut command: Command, most: Duration) -> Result<Output> {
    let started = Instant::now();
    let program = command.get_program().to_string_lossy().into_owned();
    let cannot_run = |error| Error::Build(format!("cannot run `{program}`: {error}"));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut tool = Supervised::spawn(command).map_err(cannot_run)?;
    let stdout = drain(tool.child.stdout.take());
    let stderr = drain(tool.child.stderr.take());
    let status = loop {
        interrupt::check()?;
        match tool.child.try_wait().map_err(cannot_run)? {
            Some(status) => break status,
            None if started.elapsed() > most => {
                return Err(cannot_run(io::ErrorKind::TimedOut.into()));
            }
            None => thread::sleep(Duration::from_millis(2)),
        }
    };
    drop(tool);
    let printed = |pipe: thread::JoinHandle<Vec<u8>>| pipe.join().unwrap_or_default();
    Ok(Output { status, stdout: printed(stdout), stderr: printed(stderr) })
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> thread::JoinHandle<Vec<u8>> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        bytes
    })
}
