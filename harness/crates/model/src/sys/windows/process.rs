//! Child processes that never outlive samerun, and the ways in which they end.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::{io, ptr};

use windows_sys::Win32::Foundation::{
    HANDLE, NTSTATUS, STATUS_ACCESS_VIOLATION, STATUS_CONTROL_C_EXIT, STATUS_ILLEGAL_INSTRUCTION,
    STATUS_INTEGER_DIVIDE_BY_ZERO, STATUS_INTEGER_OVERFLOW, STATUS_STACK_BUFFER_OVERRUN,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

use super::owned;

/// What `abort` gives in the older C library. The newer one, and Rust, report a buffer overrun.
const ABORTED: i32 = 3;
const MOST_MEMBERS: usize = 256;

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The standard library keeps the first thread's handle to itself.
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// A child in a job of its own. The system kills the job when its handle closes, however that happens.
#[derive(Debug)]
pub struct Supervised {
    pub child: Child,
    job: OwnedHandle,
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room.
#[repr(C)]
struct Members {
    assigned: u32,
    listed: u32,
    processes: [usize; MOST_MEMBERS],
}

impl Supervised {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let job = new_job()?;
        // It must be in the job before it can start anything. Its own group keeps Ctrl-C from it.
        let child = command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
        let supervised = Self { child, job };
        let (job, process) = (supervised.job.as_raw_handle(), supervised.child.as_raw_handle());
        // SAFETY: both handles are open.
        if unsafe { AssignProcessToJobObject(job, process) == 0 || NtResumeProcess(process) < 0 } {
            return Err(io::Error::last_os_error());
        }
        Ok(supervised)
    }

    /// Kills the child and whatever it started.
    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), STATUS_CONTROL_C_EXIT as _) };
    }

    pub(in crate::sys) fn members(&self) -> Vec<u32> {
        let mut members = Members { assigned: 0, listed: 0, processes: [0; MOST_MEMBERS] };
        // SAFETY: the handle is open, and the call writes no more than the size that it is given.
        unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                JobObjectBasicProcessIdList,
                ptr::from_mut(&mut members).cast(),
                size_of::<Members>() as _,
                ptr::null_mut(),
            )
        };
        members.processes.iter().take(members.listed as _).map(|&process| process as _).collect()
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.kill();
        // It may never have joined the job.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn new_job() -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the job is new, and the second call reads only `limits`.
    unsafe {
        let job = owned(CreateJobObjectW(ptr::null(), ptr::null()))?;
        let is_set = SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            ptr::from_ref(&limits).cast(),
            size_of_val(&limits) as _,
        );
        if is_set == 0 { Err(io::Error::last_os_error()) } else { Ok(job) }
    }
}

/// Only sanitizers need it, and samerun uses none on Windows.
pub fn fix_addresses(_: &mut Command) {}

pub fn exit_status(number: i32) -> ExitStatus {
    ExitStatus::from_raw(number as _)
}

pub fn was_killed(status: ExitStatus) -> bool {
    status.code() == Some(STATUS_CONTROL_C_EXIT)
}

pub fn has_aborted(status: ExitStatus) -> bool {
    matches!(status.code(), Some(ABORTED | STATUS_STACK_BUFFER_OVERRUN))
}

pub fn describe_exit(status: ExitStatus) -> String {
    let code = status.code().unwrap_or_default();
    let what = match code {
        STATUS_ACCESS_VIOLATION => "had an access violation",
        STATUS_STACK_BUFFER_OVERRUN => "aborted",
        STATUS_INTEGER_DIVIDE_BY_ZERO | STATUS_INTEGER_OVERFLOW => "had an arithmetic fault",
        STATUS_ILLEGAL_INSTRUCTION => "met an illegal instruction",
        ABORTED => return "aborted, or exited with status 3".into(),
        0.. => return format!("exited with status {code}"),
        _ => "was ended",
    };
    format!("{what} ({code:#010X})")
}
