//! What processes have used.

use std::os::windows::io::AsRawHandle;
use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
};

use super::owned;
use crate::sys::Usage;

impl Usage {
    pub fn of(process: u32) -> Option<Self> {
        let [mut started, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
        let mut memory = PROCESS_MEMORY_COUNTERS::default();
        // SAFETY: the handle is new, and each call writes only the structs that it is given.
        let is_known = unsafe {
            let owner = owned(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process)).ok()?;
            let (handle, size) = (owner.as_raw_handle(), size_of_val(&memory) as _);
            GetProcessTimes(handle, &mut started, &mut ended, &mut kernel, &mut user) != 0
                && K32GetProcessMemoryInfo(handle, &mut memory, size) != 0
        };
        is_known.then(|| Self {
            cpu: duration(kernel) + duration(user),
            resident_bytes: memory.WorkingSetSize as u64,
            // Only a listing of every thread on the machine tells whether one is waiting for a core.
            is_busy: false,
        })
    }
}

fn duration(time: FILETIME) -> Duration {
    let steps = u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos(steps) * 100
}
