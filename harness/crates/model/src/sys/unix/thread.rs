//! The priority of one thread. Only Linux has that.

/// A thread of this process.
pub struct Thread(#[cfg(target_os = "linux")] nix::unistd::Pid);

impl Thread {
    pub fn current() -> Self {
        Self(
            #[cfg(target_os = "linux")]
            nix::unistd::gettid(),
        )
    }

    /// Lets every other thread have the processor first. It cannot be undone.
    pub fn lower_priority(&self) {
        // SAFETY: the call takes numbers alone.
        #[cfg(target_os = "linux")]
        unsafe {
            nix::libc::setpriority(nix::libc::PRIO_PROCESS, self.0.as_raw() as _, 19)
        };
    }
}
