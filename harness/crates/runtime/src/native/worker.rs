//! The inside of `samerun __worker`.
//!
//! It forks so that a game meets fresh statics and fresh hash seeds. The fork loads the library and
//! answers jobs, until one is not warm or does not end well. If it ends any other way, so does the
//! worker. Where there is no fork, the worker does that part itself, once.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use samerun_sdk::abi::{self, REPLY_HEADER};
use samerun_sdk::digest::digest;

use super::progress::{Heartbeat, activity};
use super::shim::LoadedShim;
use super::spin;
use super::wire::{self, Ended, Ending, NativeRequest, kind};
use crate::abi::{AbiInstance, Exports};
use crate::drive::unreadable_state;
use crate::error::Error;
use crate::sys::{self, Shared};
use crate::{Call, Hook, Refusal, Report, Request, Snapshot, drive};

struct Worker {
    progress: &'static Heartbeat,
    jobs: File,
    replies: File,
    /// The memory that is in use before any game is.
    own_bytes: u64,
}

/// Serves requests until a fork ends early, as it does when samerun hangs up.
///
/// # Safety
///
/// This must be a process of one thread that samerun started as a worker, with these arguments.
pub unsafe fn serve(library: &Path, handle: u64) -> io::Result<()> {
    // SAFETY: samerun made the handle for this.
    let progress: &'static Heartbeat =
        Box::leak(Box::new(unsafe { Shared::<Heartbeat>::inherit(handle) }?));
    let (jobs, replies) = sys::take_standard_streams()?;
    sys::confine(&progress.fault);
    let mut worker = Worker { progress, jobs, replies, own_bytes: sys::data_bytes() };
    loop {
        // SAFETY: this process has one thread.
        let status = unsafe { sys::run_isolated(|| worker.answer_jobs(library)) }?;
        if progress.has_retired.swap(0, Relaxed) == 0 {
            progress.status.store(status, Relaxed);
            return Ok(());
        }
    }
}

impl Worker {
    fn answer_jobs(&mut self, library: &Path) -> io::Result<()> {
        self.progress.process.store(std::process::id(), Relaxed);
        // The shim must have its settings before the library's constructors run.
        let has_shim = std::env::var_os(super::SHIM_VARIABLE).is_some();
        let exports = (!has_shim).then(|| NativeExports::load(library, self.progress, None));
        while self.answer(library, exports.clone())? {}
        Ok(())
    }

    /// Answers one job, and says whether this process stays for another.
    fn answer(
        &mut self,
        library: &Path,
        exports: Option<Result<NativeExports, String>>,
    ) -> io::Result<bool> {
        let mut header = [0; wire::HEADER_BYTES];
        self.jobs.read_exact(&mut header)?;
        let mut body = vec![0; wire::length(&header).unwrap_or_default() - header.len()];
        self.jobs.read_exact(&mut body)?;
        let mut job: NativeRequest<'_> = postcard::from_bytes(&body).map_err(io::Error::other)?;
        sys::limit_memory(self.own_bytes + job.most_memory_bytes(body.len()));
        let (is_warm, spins) = (job.is_warm, job.spins);
        let exports = exports.unwrap_or_else(|| {
            let settings = job.shim.take().ok_or("the job has no settings for the shim")?;
            // SAFETY: this fork has one thread until the game is loaded.
            let shim = unsafe { LoadedShim::start(settings, &job.environment, library) }?;
            LoadedShim::during(Some(shim), 0, true, || {
                NativeExports::load(library, self.progress, Some(shim))
            })
        });
        let ending = exports.and_then(|exports| self.carry_out(exports, job));
        self.send(kind::END, &[&serde_json::to_vec(&ending)?], &mut Vec::new());
        let stays = is_warm && wire::is_sound(&ending);
        self.progress.has_retired.store((!stays).into(), Relaxed);
        self.flush();
        let answered = self.progress.answered.fetch_add(1, Relaxed).wrapping_add(1);
        if stays && spins {
            spin::wait(spin::FOR_JOB, || self.progress.asked.load(Relaxed) > answered);
        }
        Ok(stays)
    }

    fn carry_out(&mut self, exports: NativeExports, job: NativeRequest<'_>) -> Ending {
        let shim = exports.shim;
        let mut instance =
            AbiInstance::new(exports, &job.export, &job.schema).map_err(Refusal::at_start)?;
        instance.leaps = job.leaps;
        let mut request = Request::new(job.watch, &job.rules, job.limits);
        (request.cases, request.operations) = (job.cases.into(), job.operations.into());
        // Digests are made here and not by `drive`, so that they are in shared memory if the game dies.
        let wants_digests = request.watch.report == Report::Digest;
        if wants_digests {
            request.watch.report = Report::State;
        }
        let (mut message, mut unreadable) = (Vec::new(), None);
        let mut observer = |Snapshot { tick, over, bytes }: Snapshot<'_>| {
            self.progress.begin(activity::REPORTING);
            if !wants_digests {
                let parts = [&tick.to_le_bytes()[..], &[over.into()], bytes];
                return self.send(kind::SIGHT, &parts, &mut message);
            }
            match digest(bytes, over, &request.rules) {
                Ok(digest) => {
                    let parts = [&digest.value.to_le_bytes()[..], &[digest.has_nan.into()]];
                    self.send(kind::DIGEST, &parts, &mut message);
                }
                Err(error) => drop(unreadable.get_or_insert(unreadable_state(tick, &error))),
            }
        };
        let run = drive("native", &mut instance, &job.schema, &request, &mut observer);
        self.progress.begin(activity::REPORTING);
        let run = run.map_err(|error| match error {
            Error::Runtime { reason, .. } => reason,
            error => error.to_string(),
        })?;
        if let Some(saved) = run.saved {
            self.send(kind::SAVED, &[&saved.tick.to_le_bytes(), &saved.bytes], &mut message);
        }
        if let Some(shim) = shim {
            self.send(kind::TRACE, &[shim.records()], &mut message);
        }
        let failed_in_leap = instance.failed_in_leap;
        unreadable.map_or(Ok(Ended { tick: run.tick, stop: run.stop, failed_in_leap }), Err)
    }

    fn send(&mut self, kind: u8, parts: &[&[u8]], message: &mut Vec<u8>) {
        message.clear();
        wire::write(message, kind, parts);
        if !self.progress.post(message) {
            self.flush();
            if !self.progress.post(message) {
                self.write(message);
            }
        }
    }

    fn flush(&mut self) {
        self.write(&self.progress.collect());
    }

    fn write(&mut self, bytes: &[u8]) {
        if self.replies.write_all(bytes).is_err() {
            std::process::exit(1);
        }
    }
}

#[derive(Clone)]
struct NativeExports {
    progress: &'static Heartbeat,
    shim: Option<LoadedShim>,
    tick: u32,
    version: unsafe extern "C" fn() -> u32,
    argument: unsafe extern "C" fn(u32) -> *mut u8,
    call: unsafe extern "C" fn(u32) -> *const u8,
}

impl NativeExports {
    fn load(
        path: &Path,
        progress: &'static Heartbeat,
        shim: Option<LoadedShim>,
    ) -> Result<Self, String> {
        let cause = |error: libloading::Error| {
            std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string)
        };
        let lacking = |error| {
            format!(
                "the library does not export samerun's ABI ({}); is `export!` or `samerun.h` in it?",
                cause(error)
            )
        };
        // SAFETY: the library is the user's own, in a process that exists to run it. The types are
        // those of `docs/abi.md`, and the library is never unloaded.
        unsafe {
            let library = libloading::Library::new(path)
                .map_err(|error| format!("cannot load the library: {}", cause(error)))?;
            let library = Box::leak(Box::new(library));
            Ok(Self {
                progress,
                shim,
                tick: 0,
                version: *library.get(c"samerun_abi").map_err(lacking)?,
                argument: *library.get(c"samerun_argument").map_err(lacking)?,
                call: *library.get(c"samerun_call").map_err(lacking)?,
            })
        }
    }
}

impl Exports for NativeExports {
    fn version(&mut self) -> Call<u32> {
        // SAFETY: the ABI's function, which takes nothing.
        Ok(unsafe { (self.version)() })
    }

    fn set_argument(&mut self, bytes: &[u8]) -> Call<()> {
        // SAFETY: the ABI promises room for as many bytes as were asked for.
        unsafe {
            let room = (self.argument)(bytes.len() as u32);
            if !bytes.is_empty() {
                room.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            }
        }
        Ok(())
    }

    #[inline]
    fn call(&mut self, operation: u32) -> Call<(u32, &[u8])> {
        // SAFETY: the ABI promises a header and that many bytes, which last until the next call.
        // That call needs `self`, which the result borrows.
        unsafe {
            let plays = matches!(operation, abi::operation::INIT | abi::operation::PLAY);
            let reply = LoadedShim::during(self.shim, self.tick, plays, || (self.call)(operation));
            if reply.is_null() {
                return Err(Refusal::Unfit("`samerun_call` returns a null pointer".into()));
            }
            let [status, length] = reply.cast::<[u32; 2]>().read_unaligned().map(u32::from_le);
            Ok((status, std::slice::from_raw_parts(reply.add(REPLY_HEADER), length as usize)))
        }
    }

    #[inline]
    fn enter(&mut self, hook: Hook, tick: u32) {
        self.tick = tick;
        self.progress.enter(hook, tick);
    }

    fn enter_leap(&mut self) {
        self.progress.begin(activity::LEAPING);
    }
}
