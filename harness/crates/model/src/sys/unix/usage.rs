//! What processes have used. Only Linux tells; elsewhere time is read from the wall clock.

use std::fs;
use std::time::{Duration, Instant};

use nix::unistd::{Pid, SysconfVar, getpgid, sysconf};

use crate::sys::Usage;

impl Usage {
    pub fn of(process: u32) -> Option<Self> {
        let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
        // The program's name comes in brackets, and may hold anything.
        let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields: Vec<&str> = after_name.split_ascii_whitespace().collect();
        let number = |position: usize| fields.get(position)?.parse::<u64>().ok();
        let ticks_a_second = sysconf(SysconfVar::CLK_TCK).ok()??;
        let page_bytes = sysconf(SysconfVar::PAGE_SIZE).ok()??;
        Some(Self {
            cpu: Duration::from_secs(number(11)? + number(12)?) / ticks_a_second.max(1) as u32,
            resident_bytes: number(21)? * page_bytes as u64,
            is_busy: matches!(*fields.first()?, "R" | "D"),
        })
    }
}

/// A process group, since a wrapper script or a browser does its work in other processes.
pub struct ProcessGroup {
    leader: u32,
    members: Vec<u32>,
    listed: Option<Instant>,
}

impl ProcessGroup {
    pub fn led_by(leader: u32) -> Self {
        Self { leader, members: Vec::new(), listed: None }
    }

    pub fn usage(&mut self) -> Option<Usage> {
        const LIST_LASTS: Duration = Duration::from_millis(100);
        if self.listed.is_none_or(|listed| listed.elapsed() > LIST_LASTS) {
            let entries = fs::read_dir("/proc").ok()?.flatten();
            let processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
            let leader = Pid::from_raw(self.leader as _);
            let is_member =
                |&process: &u32| getpgid(Some(Pid::from_raw(process as _))) == Ok(leader);
            self.members = processes.filter(is_member).collect();
            self.listed = Some(Instant::now());
        }
        self.members.iter().filter_map(|&member| Usage::of(member)).reduce(|sum, usage| Usage {
            cpu: sum.cpu + usage.cpu,
            resident_bytes: sum.resident_bytes + usage.resident_bytes,
            is_busy: sum.is_busy || usage.is_busy,
        })
    }
}
