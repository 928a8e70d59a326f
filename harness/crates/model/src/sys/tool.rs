//! Running a tool, such as a compiler.

use std::io::{self, Read};
use std::process::{Command, Output, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::Supervised;
use crate::error::{Error, Result};
use crate::interrupt;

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
