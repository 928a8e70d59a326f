//! What processes have used, from libproc.

use std::time::Duration;
use std::{mem, ptr};

use mach2::mach_time::{mach_timebase_info, mach_timebase_info_data_t};
use nix::libc;

use crate::sys::{Supervised, Usage};

impl Usage {
    pub fn of(process: u32) -> Option<Self> {
        let size = size_of::<libc::proc_taskinfo>() as libc::c_int;
        let mut timebase = mach_timebase_info_data_t { numer: 1, denom: 1 };
        // SAFETY: zeros are a valid `proc_taskinfo`, and each call writes only the struct that it is given.
        let task = unsafe {
            let mut task: libc::proc_taskinfo = mem::zeroed();
            let room = ptr::from_mut(&mut task).cast();
            mach_timebase_info(&mut timebase);
            let written = libc::proc_pidinfo(process as _, libc::PROC_PIDTASKINFO, 0, room, size);
            (written == size).then_some(task)?
        };
        // Only on Intel is the unit a nanosecond.
        let units = Duration::from_nanos(task.pti_total_user + task.pti_total_system);
        Some(Self {
            cpu: units * timebase.numer / timebase.denom.max(1),
            resident_bytes: task.pti_resident_size,
            is_busy: task.pti_numrunning > 0,
        })
    }
}

impl Supervised {
    pub(in crate::sys) fn members(&self) -> Vec<u32> {
        let mut processes: [libc::pid_t; 256] = [0; 256];
        let (room, size) = (processes.as_mut_ptr().cast(), size_of_val(&processes));
        // SAFETY: the call writes no more than `size` bytes.
        unsafe { libc::proc_listpgrppids(self.child.id() as _, room, size as _) };
        processes.into_iter().filter(|&process| process > 0).map(|process| process as _).collect()
    }
}

/// macOS holds no process to a limit on its memory, so none is set.
pub fn data_bytes() -> u64 {
    0
}

pub fn limit_memory(_: u64) {}
