//! The priority of one thread.

use std::os::windows::io::{AsRawHandle, OwnedHandle};

use windows_sys::Win32::System::Threading::{
    GetCurrentThreadId, OpenThread, SetThreadPriority, THREAD_PRIORITY_LOWEST,
    THREAD_SET_INFORMATION,
};

use super::owned;

pub struct Thread(Option<OwnedHandle>);

impl Thread {
    pub fn current() -> Self {
        // SAFETY: the calls take numbers alone, and the handle is new.
        Self(unsafe { owned(OpenThread(THREAD_SET_INFORMATION, 0, GetCurrentThreadId())) }.ok())
    }

    pub fn lower_priority(&self) {
        if let Some(thread) = &self.0 {
            // SAFETY: the handle is open.
            unsafe { SetThreadPriority(thread.as_raw_handle(), THREAD_PRIORITY_LOWEST) };
        }
    }
}
