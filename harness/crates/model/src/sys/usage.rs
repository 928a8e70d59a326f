//! What processes have used.

use std::time::{Duration, Instant};

use super::Supervised;

/// What a process or a [`ProcessGroup`] has used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub cpu: Duration,
    pub resident_bytes: u64,
    /// Whether it is known to be running, or waiting for a core or a disk.
    pub is_busy: bool,
}

/// A child and all that it started, since a wrapper script or a browser does its work in other processes.
#[derive(Default)]
pub struct ProcessGroup {
    members: Vec<u32>,
    listed: Option<Instant>,
}

impl ProcessGroup {
    pub fn usage(&mut self, leader: &Supervised) -> Option<Usage> {
        const LIST_LASTS: Duration = Duration::from_millis(100);
        if self.listed.is_none_or(|listed| listed.elapsed() > LIST_LASTS) {
            self.members = leader.members();
            self.listed = Some(Instant::now());
        }
        self.members.iter().filter_map(|&member| Usage::of(member)).reduce(|sum, usage| Usage {
            cpu: sum.cpu + usage.cpu,
            resident_bytes: sum.resident_bytes + usage.resident_bytes,
            is_busy: sum.is_busy || usage.is_busy,
        })
    }
}
