//! One instance of a game that lasts over many requests, for exploring. Nothing in it gives a verdict.

use crate::case::Schema;
use crate::error::Result;
use crate::{Instance, Observer, Request, Run, drive};

/// Its requests may go on from the snapshots of earlier ones. After a failure it is of no more use.
pub trait Session {
    fn observe(&mut self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run>;
    /// How many snapshots it has room for.
    fn slots(&mut self) -> u32;
    /// What its game's own work has cost so far, in rough nanoseconds, if that is counted.
    fn work(&self) -> Option<u64>;
}

/// An instance in this process that can be explored on.
pub trait Explorable: Instance {
    fn slots(&mut self) -> u32;
    fn work(&self) -> u64;
}

pub struct InProcess<'a, I> {
    pub name: &'a str,
    pub schema: &'a Schema,
    pub instance: I,
}

impl<I: Explorable> Session for InProcess<'_, I> {
    fn observe(&mut self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        drive(self.name, &mut self.instance, self.schema, request, observer)
    }

    fn slots(&mut self) -> u32 {
        self.instance.slots()
    }

    fn work(&self) -> Option<u64> {
        Some(self.instance.work())
    }
}

/// The coverage counters that have been reported.
#[derive(Default)]
pub struct Reported {
    is_reported: Vec<bool>,
    count: usize,
}

impl Reported {
    /// Appends the position of each counter that is above zero for the first time.
    pub fn add_new(&mut self, counters: &[u8], out: &mut Vec<u8>) {
        // Counting is many times faster than looking for which.
        let of_chunk = |chunk: &[u8]| chunk.iter().map(|count| u8::from(*count > 0)).sum::<u8>();
        let count = counters.chunks(128).map(|chunk| usize::from(of_chunk(chunk))).sum();
        if std::mem::replace(&mut self.count, count) == count {
            return;
        }
        self.is_reported.resize(counters.len(), false);
        for ((position, count), is_reported) in (0u32..).zip(counters).zip(&mut self.is_reported) {
            if *count > 0 && !std::mem::replace(is_reported, true) {
                out.extend(position.to_le_bytes());
            }
        }
    }
}
