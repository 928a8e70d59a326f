//! Judges a stream of receipts on many threads, in order and in bounded memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use super::split::Splitter;
use super::{Judgement, Verifier, receipt};
use crate::error::{Error, Result};
use crate::{interrupt, parallel};

/// The file name that stands for standard input.
pub const STANDARD_INPUT: &str = "-";
/// How far the workers may get past a receipt that is slow.
const MOST_WAITING: usize = 4096;

/// Where a receipt starts.
#[derive(Clone, Copy)]
pub struct Origin {
    /// A position in the list of files.
    pub file: usize,
    pub line: u64,
}

struct Job {
    bytes: Vec<u8>,
    answer: SyncSender<Judgement>,
}

type Awaited = Result<(Origin, Receiver<Judgement>)>;

/// Gives `take` each receipt's judgement as soon as it and all before it are known.
pub fn judge_files(
    verifier: &Verifier,
    files: &[PathBuf],
    jobs: usize,
    mut take: impl FnMut(Origin, Judgement),
) -> Result<()> {
    let (send_job, queue) = mpsc::sync_channel::<Job>(4 * jobs);
    let (send_awaited, awaited) = mpsc::sync_channel::<Awaited>(MOST_WAITING);
    let (files, most_bytes) = (files.to_vec(), receipt::most_bytes(&verifier.project));
    // Never joined, because at Ctrl-C it may be waiting for standard input.
    thread::spawn(move || {
        if let Err(error) = read(&files, most_bytes, &send_job, &send_awaited) {
            let _ = send_awaited.send(Err(error));
        }
    });
    let queue = Mutex::new(queue);
    let next_job = || receive(&*queue.lock().ok()?).ok()?;
    thread::scope(|scope| {
        for _ in 0..jobs {
            parallel::spawn(scope, || {
                while let Some(job) = next_job() {
                    let _ = job.answer.send(verifier.verify_here(&job.bytes));
                }
            });
        }
        // Dropped before the workers are waited for, which stops the reader and so stops them.
        let awaited = awaited;
        while let Some(next) = receive(&awaited)? {
            let (origin, answer) = next?;
            let judgement = receive(&answer)?.expect("a worker answers every job that it takes");
            interrupt::check()?;
            take(origin, judgement);
        }
        Ok(())
    })
}

fn read(
    files: &[PathBuf],
    most_bytes: usize,
    jobs: &SyncSender<Job>,
    awaited: &SyncSender<Awaited>,
) -> Result<()> {
    for (file, path) in files.iter().enumerate() {
        let mut splitter = Splitter::new(open(path).map_err(Error::file(path))?, most_bytes);
        while let Some(piece) = splitter.next_piece().map_err(Error::file(path))? {
            let (answer, answered) = mpsc::sync_channel(1);
            let origin = Origin { file, line: piece.line };
            awaited.send(Ok((origin, answered))).map_err(|_| Error::Interrupted)?;
            jobs.send(Job { bytes: piece.bytes, answer }).map_err(|_| Error::Interrupted)?;
        }
    }
    Ok(())
}

fn open(path: &Path) -> io::Result<Box<dyn BufRead>> {
    const BUFFER_BYTES: usize = 256 << 10;
    Ok(match path == Path::new(STANDARD_INPUT) {
        true => Box::new(BufReader::with_capacity(BUFFER_BYTES, io::stdin())),
        false => Box::new(BufReader::with_capacity(BUFFER_BYTES, File::open(path)?)),
    })
}

/// Waits for a message, the channel's end, or Ctrl-C.
fn receive<T>(channel: &Receiver<T>) -> Result<Option<T>> {
    loop {
        interrupt::check()?;
        match channel.recv_timeout(Duration::from_millis(100)) {
            Ok(message) => return Ok(Some(message)),
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}
