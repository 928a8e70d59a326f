//! Talking to a worker without ever blocking on it.

use std::io::{self, BufRead, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Lost, Usage, Watchdog};
use crate::interrupt;
use crate::state::MAX_STATE_BYTES;
use crate::sys::{self, ProcessGroup, Reader, Supervised, Writer};

/// Starts each line that is meant for samerun. All else that a worker prints is the game's.
pub const MARKER: &str = "@samerun ";
/// Leaves room for the largest state, spelled as text.
const MOST_LINE_BYTES: usize = 4 * MAX_STATE_BYTES;
const CHUNK_BYTES: usize = 64 << 10;
/// Enough for a sanitizer's report.
const KEPT_ERROR_BYTES: usize = 48 << 10;

pub struct Process {
    supervised: Supervised,
    group: ProcessGroup,
    /// Each is `None` once the worker has closed it.
    input: Option<Writer>,
    output: Option<Reader>,
    errors: Option<Reader>,
    unsent: Queue,
    received: Queue,
    /// How much of what is received is known to hold no line's end.
    searched: usize,
    last_errors: Vec<u8>,
    chunk: Vec<u8>,
}

#[derive(Default)]
struct Queue {
    bytes: Vec<u8>,
    taken: usize,
}

impl Queue {
    fn rest(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    fn push(&mut self, bytes: &[u8]) {
        if self.taken >= self.rest().len() {
            self.bytes.drain(..self.taken);
            self.taken = 0;
        }
        self.bytes.extend_from_slice(bytes);
    }

    fn take(&mut self, count: usize) -> &[u8] {
        self.taken += count;
        &self.bytes[self.taken - count..self.taken]
    }
}

impl Process {
    /// Starts a worker that talks on its standard input and output.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let ((its_input, input), (output, its_output)) = (io::pipe()?, io::pipe()?);
        command.stdin(its_input).stdout(its_output);
        Self::spawn_with(command, input, output)
    }

    /// Starts a worker that talks through these two pipes.
    pub fn spawn_with(
        mut command: Command,
        input: PipeWriter,
        output: PipeReader,
    ) -> io::Result<Self> {
        command.stderr(Stdio::piped());
        let mut supervised = Supervised::spawn(command)?;
        let errors = supervised.child.stderr.take().map(Reader::new).transpose()?;
        Ok(Self {
            group: ProcessGroup::default(),
            supervised,
            input: Some(Writer::new(input)?),
            output: Some(Reader::new(output)?),
            errors,
            unsent: Queue::default(),
            received: Queue::default(),
            searched: 0,
            last_errors: Vec::new(),
            chunk: vec![0; CHUNK_BYTES],
        })
    }

    /// Queues bytes, which go out while this waits.
    pub fn send(&mut self, bytes: &[u8]) {
        self.unsent.push(bytes);
    }

    pub fn received(&self) -> &[u8] {
        self.received.rest()
    }

    /// Takes the first `count` bytes of what is received.
    pub fn take(&mut self, count: usize) -> &[u8] {
        self.received.take(count)
    }

    /// The next line that has the marker, from after the marker.
    pub fn line(&mut self, watchdog: &mut Watchdog) -> Result<&[u8], Lost> {
        loop {
            if let Some(length) = self.find_line() {
                watchdog.feed();
                return Ok(self.take(length)[MARKER.len()..].trim_ascii_end());
            } else if self.searched > MOST_LINE_BYTES {
                return Err(Lost::Overgrown);
            }
            if watchdog.rest().is_zero() {
                watchdog.look(self.usage())?;
            }
            self.wait(watchdog.rest())?;
        }
    }

    /// Drops what comes before a marker, and gives the length of its line if that is whole.
    fn find_line(&mut self) -> Option<usize> {
        let through = |mut bytes: &[u8], end: u8| bytes.skip_until(end).unwrap_or_default();
        loop {
            let rest = self.received.rest();
            if rest.starts_with(MARKER.as_bytes()) {
                break;
            } else if MARKER.as_bytes().starts_with(rest) {
                return None;
            }
            self.take(through(&rest[1..], MARKER.as_bytes()[0]).max(1));
        }
        let rest = self.received.rest();
        self.searched += through(&rest[self.searched..], b'\n');
        (rest[self.searched - 1] == b'\n').then(|| std::mem::take(&mut self.searched))
    }

    /// Sends and receives what it can, waiting no longer than `most` for the worker.
    pub fn wait(&mut self, most: Duration) -> Result<(), Lost> {
        if interrupt::requested() {
            return Err(Lost::Interrupted);
        }
        self.write();
        let writer = self.input.as_ref().filter(|_| !self.unsent.rest().is_empty());
        // With its output closed, the worker is about to end.
        let most = if self.output.is_some() { most } else { Duration::ZERO };
        let readers = [self.output.as_mut(), self.errors.as_mut()];
        let [has_output, has_errors] = sys::wait_for_pipes(readers, writer, most);
        if has_errors {
            self.read_errors();
        }
        if has_output && self.read_output() {
            return Ok(());
        }
        match self.supervised.child.try_wait() {
            Ok(Some(status)) if !self.read_last_output() => {
                self.read_last_errors();
                Err(Lost::Ended(status))
            }
            _ => Ok(()),
        }
    }

    /// Kills the worker, and receives what it had already sent.
    pub fn stop(&mut self) {
        self.supervised.kill();
        while self.read_last_output() {}
    }

    pub fn usage(&mut self) -> Option<Usage> {
        self.group.usage(&self.supervised)
    }

    /// The end of what the worker has printed on its standard error.
    pub fn last_errors(&self) -> String {
        String::from_utf8_lossy(&self.last_errors).trim().into()
    }

    pub fn forget_errors(&mut self) {
        self.last_errors.clear();
    }

    /// What went wrong with a worker that no game can be blamed for, with its last words.
    pub fn obituary(&self, who: &str, lost: Lost) -> String {
        const LINES_SHOWN: usize = 12;
        let errors = self.last_errors();
        let lines: Vec<&str> = errors.lines().collect();
        let shown = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
        format!("{who} {lost}\n{shown}").trim_end().into()
    }

    /// Sends what it can without waiting.
    pub fn write(&mut self) {
        let (Some(input), false) = (&mut self.input, self.unsent.rest().is_empty()) else { return };
        match input.write(self.unsent.rest()) {
            Ok(count) => self.unsent.taken += count,
            Err(error) if is_passing(&error) => {}
            Err(_) => self.input = None,
        }
    }

    fn read_output(&mut self) -> bool {
        let bytes = read(&mut self.output, &mut self.chunk);
        self.received.push(bytes);
        !bytes.is_empty()
    }

    fn read_errors(&mut self) -> bool {
        let bytes = read(&mut self.errors, &mut self.chunk);
        self.last_errors.extend_from_slice(bytes);
        self.last_errors.drain(..self.last_errors.len().saturating_sub(KEPT_ERROR_BYTES));
        !bytes.is_empty()
    }

    fn read_last_output(&mut self) -> bool {
        self.output.iter_mut().for_each(Reader::catch_up);
        self.read_output()
    }

    fn read_last_errors(&mut self) {
        // What the worker started may go on printing.
        self.supervised.kill();
        loop {
            self.errors.iter_mut().for_each(Reader::catch_up);
            if !self.read_errors() {
                break;
            }
        }
    }
}

fn read<'a>(pipe: &mut Option<Reader>, chunk: &'a mut [u8]) -> &'a [u8] {
    match pipe.as_mut().map(|pipe| pipe.read(chunk)) {
        Some(Ok(count @ 1..)) => return &chunk[..count],
        Some(Err(error)) if is_passing(&error) => {}
        _ => *pipe = None,
    }
    &[]
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
