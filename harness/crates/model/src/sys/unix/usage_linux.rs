//! What processes have used. Where there is no /proc, time is read from the wall clock.

use std::fs;
use std::time::Duration;

use nix::sys::resource::Resource;
use nix::unistd::{Pid, SysconfVar, getpgid, sysconf};

use super::confine::lower;
use crate::sys::{Supervised, Usage};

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

impl Supervised {
    /// The processes in the child's group.
    pub(in crate::sys) fn members(&self) -> Vec<u32> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let leader = Pid::from_raw(self.child.id() as _);
        let is_member = |&process: &u32| getpgid(Some(Pid::from_raw(process as _))) == Ok(leader);
        processes.filter(is_member).collect()
    }
}

/// The memory that this process has asked for so far, where the system tells.
pub fn data_bytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kib = status.lines().find_map(|line| line.strip_prefix("VmData:")?.strip_suffix("kB"));
    kib.and_then(|kib| kib.trim().parse::<u64>().ok()).unwrap_or_default() << 10
}

pub fn limit_memory(bytes: u64) {
    lower(Resource::RLIMIT_DATA, bytes);
}
