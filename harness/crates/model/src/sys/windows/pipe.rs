//! Pipes to and from other processes. Windows cannot wait for several, so each has a thread.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

const CHUNK_BYTES: usize = 64 << 10;
/// A child that prints while nobody reads is held up after this many.
const MOST_CHUNKS: usize = 16;

pub struct Reader {
    chunks: Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
    has_ended: bool,
    waiter: Arc<Mutex<Thread>>,
}

impl Reader {
    pub fn new(mut end: impl Read + Send + 'static) -> io::Result<Self> {
        let (send, chunks) = mpsc::sync_channel(MOST_CHUNKS);
        let waiter = Arc::new(Mutex::new(thread::current()));
        let to_wake = waiter.clone();
        let wake = move || to_wake.lock().unwrap_or_else(PoisonError::into_inner).unpark();
        thread::Builder::new().spawn(move || {
            let mut chunk = vec![0; CHUNK_BYTES];
            while let Ok(count @ 1..) = end.read(&mut chunk)
                && send.send(chunk[..count].to_vec()).is_ok()
            {
                wake();
            }
            drop(send);
            wake();
        })?;
        Ok(Self { chunks, unread: VecDeque::new(), has_ended: false, waiter })
    }

    /// What a process wrote before it ended may still be on its way through the thread.
    pub fn catch_up(&mut self) {
        // The pipe stays open if anything else holds its other end.
        const MOST: Duration = Duration::from_millis(500);
        if self.unread.is_empty() {
            self.unread = self.chunks.recv_timeout(MOST).unwrap_or_default().into();
        }
    }

    fn is_ready(&mut self) -> bool {
        if self.unread.is_empty() {
            match self.chunks.try_recv() {
                Ok(chunk) => self.unread = chunk.into(),
                Err(error) => self.has_ended = error == TryRecvError::Disconnected,
            }
        }
        !self.unread.is_empty() || self.has_ended
    }
}

impl Read for Reader {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        if self.is_ready() { self.unread.read(room) } else { Err(ErrorKind::WouldBlock.into()) }
    }
}

/// It takes everything at once, so it is never waited for.
pub struct Writer(Sender<Vec<u8>>);

impl Writer {
    pub fn new(mut end: impl Write + Send + 'static) -> io::Result<Self> {
        let (send, chunks) = mpsc::channel::<Vec<u8>>();
        thread::Builder::new()
            .spawn(move || chunks.iter().try_for_each(|chunk| end.write_all(&chunk)))?;
        Ok(Self(send))
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.into()).map(|()| bytes.len()).map_err(|_| ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn wait_for_pipes(
    mut readers: [Option<&mut Reader>; 2],
    _: Option<&Writer>,
    most: Duration,
) -> [bool; 2] {
    for reader in readers.iter().flatten() {
        *reader.waiter.lock().unwrap_or_else(PoisonError::into_inner) = thread::current();
    }
    if !readers.iter_mut().flatten().any(|reader| reader.is_ready()) {
        thread::park_timeout(most.max(Duration::from_millis(1)));
    }
    readers.map(|reader| reader.is_some_and(Reader::is_ready))
}
