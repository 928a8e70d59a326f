//! Judges a stream of receipts on many threads, in order and in bounded memory.
//!
//! A worker takes its own next receipt and delivers its own verdict. Handing each from thread to
//! thread would cost a good part of a compiled game's replay.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::split::Splitter;
use super::{Judgement, Verdict, Verifier, receipt};
use crate::error::{Error, Result};
use crate::{interrupt, parallel};

/// The file name that stands for standard input.
pub const STANDARD_INPUT: &str = "-";
/// How far the workers may get past a receipt that is slow.
const MOST_WAITING: u64 = 4096;
const CHUNK_BYTES: usize = 256 << 10;
/// How often a wait looks for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(100);

/// Where a receipt starts.
#[derive(Clone, Copy)]
pub struct Origin {
    /// A position in the list of files.
    pub file: usize,
    pub line: u64,
}

/// Judgements that wait for an earlier one, by their place in the stream.
struct Outbox<F> {
    delivered: u64,
    waiting: BTreeMap<u64, (Origin, Judgement)>,
    take: F,
}

/// Gives `take` each receipt's judgement as soon as it and all before it are known.
pub fn judge_files(
    verifier: &Verifier,
    files: &[PathBuf],
    jobs: usize,
    take: impl FnMut(Origin, Judgement) + Send,
) -> Result<()> {
    let inbox = Mutex::new((0u64..).zip(receipts(files, receipt::most_bytes(&verifier.project))));
    let next = || inbox.lock().ok()?.next();
    let outbox = Mutex::new(Outbox { delivered: 0, waiting: BTreeMap::new(), take });
    let work = |_| {
        while let Some((place, receipt)) = next() {
            interrupt::check()?;
            let (origin, bytes) = receipt?;
            // The other workers would wait for ever for a verdict that a panic has lost.
            let judged = catch_unwind(AssertUnwindSafe(|| verifier.verify_here(&bytes)));
            let judgement = judged.unwrap_or_else(|_| Judgement {
                verdict: Verdict::Error,
                ..Judgement::unread("samerun panicked, which is a bug".into())
            });
            interrupt::check()?;
            outbox.lock().expect("printing does not panic").put(place, origin, judgement);
            while outbox.lock().is_ok_and(|outbox| outbox.delivered + MOST_WAITING < place) {
                interrupt::check()?;
                thread::sleep(PATIENCE);
            }
        }
        Ok(())
    };
    parallel::map(jobs, vec![(); jobs], work).into_iter().collect()
}

impl<F: FnMut(Origin, Judgement)> Outbox<F> {
    fn put(&mut self, place: u64, origin: Origin, judgement: Judgement) {
        self.waiting.insert(place, (origin, judgement));
        while let Some((origin, judgement)) = self.waiting.remove(&self.delivered) {
            (self.take)(origin, judgement);
            self.delivered += 1;
        }
    }
}

/// The text of each receipt in the files, up to and including the first error.
fn receipts(
    files: &[PathBuf],
    most_bytes: usize,
) -> impl Iterator<Item = Result<(Origin, Vec<u8>)>> {
    let of_file = move |(file, path): (usize, &PathBuf)| {
        let (path, mut splitter) = (path.clone(), Splitter::new(Feed::start(path), most_bytes));
        std::iter::from_fn(move || {
            let piece = splitter.next_piece().map_err(Error::file(&path)).transpose()?;
            Some(piece.map(|piece| (Origin { file, line: piece.line }, piece.bytes)))
        })
    };
    files.iter().enumerate().flat_map(of_file).scan(false, |has_failed, receipt| {
        (!std::mem::replace(has_failed, *has_failed || receipt.is_err())).then_some(receipt)
    })
}

/// A file that another thread reads, so that Ctrl-C can end the wait for a pipe.
struct Feed {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: io::Cursor<Vec<u8>>,
}

impl Feed {
    fn start(path: &Path) -> BufReader<Self> {
        let (sender, chunks) = mpsc::sync_channel(4);
        let path = path.to_owned();
        thread::spawn(move || {
            let pump = || {
                let input: Box<dyn Read> = match path == Path::new(STANDARD_INPUT) {
                    true => Box::new(io::stdin()),
                    false => Box::new(File::open(path)?),
                };
                let mut input = BufReader::with_capacity(CHUNK_BYTES, input);
                loop {
                    let chunk = input.fill_buf()?.to_vec();
                    input.consume(chunk.len());
                    if chunk.is_empty() || sender.send(Ok(chunk)).is_err() {
                        return Ok(());
                    }
                }
            };
            pump().or_else(|error| sender.send(Err(error)))
        });
        BufReader::with_capacity(CHUNK_BYTES, Self { chunks, current: io::Cursor::default() })
    }
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.fill_buf()?.is_empty() {
            match self.chunks.recv_timeout(PATIENCE) {
                Ok(chunk) => self.current = io::Cursor::new(chunk?),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => interrupt::check().map_err(io::Error::other)?,
            }
        }
        self.current.read(buffer)
    }
}
