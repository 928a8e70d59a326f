//! A game's native library, in a worker process that it cannot take samerun down with.

mod progress;
mod wire;
mod worker;

use std::env;
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub use worker::serve;

use self::progress::{Progress, activity};
use self::wire::{Ending, Job, kind};
use super::host::{Lost, Pool, Process, Watchdog};
use super::{
    About, Capabilities, Code, How, Observer, Refusal, Request, Run, Runtime, Saved, Sight, abi,
};
use crate::build::Library;
use crate::error::{Error, Result};
use crate::project::{Game, Limits, Project};
use crate::sys::{self, Shared, Usage, fault};

const NAME: &str = "native";
/// A worker refuses to serve any other version.
pub const WORKER_VERSION: &str = env!("CARGO_PKG_VERSION");
/// Ticks so slow that a leap takes longer gain nothing from leaping.
const MOST_LEAP_TIME: Duration = Duration::from_millis(250);
const SLEEP_ALLOWANCE: Duration = Duration::from_millis(100);

static IS_OWN_WORKER: AtomicBool = AtomicBool::new(false);

/// Says that this program has the `__worker` command, as a user of the library does not.
pub fn work_in_own_program() {
    IS_OWN_WORKER.store(true, Relaxed);
}

pub struct Native {
    about: About,
    game: Game,
    program: PathBuf,
    library: PathBuf,
    folder: PathBuf,
    pool: Pool<Worker>,
}

struct Worker {
    process: Process,
    progress: Shared<Progress>,
}

/// What came of one try at a request.
struct Attempt {
    run: Result<Run>,
    /// Whether a try without leaps, in a new worker, might end another way.
    is_doubtful: bool,
}

impl Native {
    pub fn open(project: &Project, game: &Game, library: &Library) -> Result<Arc<dyn Runtime>> {
        let compiler = library.compiler.as_ref().map(|compiler| format!(", {compiler}"));
        let (cpu, system) = (env::consts::ARCH, env::consts::OS);
        let about = About {
            name: NAME.into(),
            engine: None,
            version: format!("{cpu} {system}{}", compiler.unwrap_or_default()),
            code: Code::Native,
            can: Capabilities::default(),
        };
        Ok(Arc::new(Self {
            about,
            game: game.clone(),
            program: worker_program()?,
            library: library.path.clone(),
            folder: project.root.clone(),
            pool: Pool::new(2),
        }))
    }

    fn start(&self) -> Result<Worker> {
        let start = || -> io::Result<Worker> {
            let mut command = Command::new(&self.program);
            command.args(["__worker", WORKER_VERSION]);
            let progress = Shared::<Progress>::with(&mut command)?;
            progress.status.store(-1, Relaxed);
            command.arg(&self.library).current_dir(&self.folder).env("RUST_BACKTRACE", "0");
            Ok(Worker { process: Process::spawn(command)?, progress })
        };
        start().map_err(|error| {
            Error::runtime(NAME, format!("cannot start {}: {error}", self.program.display()))
        })
    }

    fn attempt(
        &self,
        mut worker: Worker,
        request: &Request<'_>,
        leaps: bool,
        observer: Observer<'_>,
    ) -> Attempt {
        let job = Job::new(&self.game, request, leaps);
        let mut run = Run::default();
        match worker.exchange(&job, &mut run, observer) {
            Ok(Ok(ended)) => {
                self.pool.put(worker);
                let run = Run { tick: ended.tick, stop: ended.stop, ..run };
                Attempt { run: Ok(run), is_doubtful: ended.failed_in_leap }
            }
            Ok(Err(reason)) => {
                Attempt { run: Err(Error::runtime(NAME, reason)), is_doubtful: false }
            }
            Err(Lost::Interrupted) => Attempt { run: Err(Error::Interrupted), is_doubtful: false },
            Err(lost) => worker.diagnose(lost, run, request.limits, observer),
        }
    }
}

impl Runtime for Native {
    fn about(&self) -> &About {
        &self.about
    }

    fn observe(&self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        let worker = self.pool.take().map_or_else(|| self.start(), Ok)?;
        let mut seen = 0;
        let first = self.attempt(worker, request, true, &mut |sight| {
            seen += 1;
            observer(sight);
        });
        if !first.is_doubtful {
            return first.run;
        }
        // A game that only panicked left its worker sound, and starting one costs more than a run.
        let has_panicked = |run: &Run| run.failure().is_some_and(|failure| failure.place.is_some());
        let idle = first.run.is_ok_and(|run| has_panicked(&run)).then(|| self.pool.take());
        let worker = idle.flatten().map_or_else(|| self.start(), Ok)?;
        self.attempt(worker, request, false, &mut super::skipping(seen, observer)).run
    }
}

impl Worker {
    fn exchange(
        &mut self,
        job: &Job<'_>,
        run: &mut Run,
        observer: Observer<'_>,
    ) -> Result<Ending, Lost> {
        let Self { process, progress } = self;
        let time = job.limits.time;
        progress.clear();
        process.forget_errors();
        process.send(&job.encode());
        // The system holds the game to its memory.
        let mut watchdog = Watchdog::new(time, SLEEP_ALLOWANCE, u64::MAX);
        let mut calls = progress.calls.load(Relaxed);
        loop {
            process.wait(watchdog.rest())?;
            while let Some(length) = whole_message(process.received()) {
                if let Some(ending) = take_in(process.take(length), run, observer) {
                    return Ok(ending);
                }
            }
            if watchdog.rest().is_zero() {
                if std::mem::replace(&mut calls, progress.calls.load(Relaxed)) != calls {
                    watchdog.feed();
                }
                watchdog.time = match progress.activity.load(Relaxed) {
                    activity::CALLING => time,
                    activity::LEAPING => time.min(MOST_LEAP_TIME),
                    _ => time.max(Limits::default().time),
                };
                watchdog.look(Usage::of(progress.process.load(Relaxed)))?;
            }
        }
    }

    /// Reads from shared memory what the game was doing, and the reports that it had not yet sent.
    fn diagnose(
        mut self,
        lost: Lost,
        mut run: Run,
        limits: Limits,
        observer: Observer<'_>,
    ) -> Attempt {
        // Read first, as a stalled game might move on in the moment before it is killed.
        let (activity, (hook, tick)) = (self.progress.activity.load(Relaxed), self.progress.call());
        self.process.stop();
        let lost = match self.progress.status.load(Relaxed) {
            -1 => lost,
            status => Lost::Ended(sys::exit_status(status)),
        };
        let is_doubtful = lost.is_from_outside() || activity != activity::CALLING;
        let has_passed_memory = self.progress.fault.load(Relaxed) == fault::MEMORY;
        if activity == activity::STARTING || activity == activity::REPORTING && !has_passed_memory {
            let when = if activity == activity::STARTING { "loading" } else { "reading" };
            let who = format!("while {when} the game, the worker");
            let error = Error::runtime(NAME, self.process.obituary(&who, lost));
            return Attempt { run: Err(error), is_doubtful };
        }
        let unread = [self.process.received(), &self.progress.collect()].concat();
        let mut unread = unread.as_slice();
        while let Some(message) = whole_message(unread).and_then(|end| unread.split_off(..end)) {
            take_in(message, &mut run, observer);
        }
        Attempt { run: run.cut_short(NAME, hook, tick, self.refusal(lost, limits)), is_doubtful }
    }

    fn refusal(&self, lost: Lost, limits: Limits) -> Refusal {
        let errors = self.process.last_errors();
        let has_aborted = matches!(lost, Lost::Ended(status) if sys::has_aborted(status));
        match (self.progress.fault.load(Relaxed), errors.find("panicked at ")) {
            (fault::STACK, _) => Refusal::failed(How::Stack, "the stack overflowed"),
            (fault::MEMORY, _) => Refusal::out_of_memory(limits),
            // A build with `panic = "abort"` can only print its reason.
            (_, Some(start)) if has_aborted => {
                abi::crash(&errors[start..].lines().take(2).collect::<Vec<_>>().join(" "))
            }
            _ => match errors.lines().next_back() {
                Some(line) if has_aborted && line.to_lowercase().contains("assertion") => {
                    Refusal::failed(How::Crash, line.trim_start_matches("samerun: "))
                }
                _ => lost.refusal(limits),
            },
        }
    }
}

fn whole_message(bytes: &[u8]) -> Option<usize> {
    wire::length(bytes).filter(|&length| length <= bytes.len())
}

/// Adds a message to the run, and gives the ending if it is that.
fn take_in(message: &[u8], run: &mut Run, observer: Observer<'_>) -> Option<Ending> {
    let mut body = &message[wire::HEADER_BYTES..];
    let mut read = || {
        match message[0] {
            kind::DIGEST => {
                run.digests.push(u64::from_le_bytes(wire::take(&mut body)?));
                run.has_nan |= body == [1];
            }
            kind::SIGHT => {
                let (tick, [over]) = (wire::take(&mut body)?, wire::take(&mut body)?);
                observer(Sight { tick: u32::from_le_bytes(tick), over: over != 0, bytes: body });
            }
            kind::SAVED => {
                let tick = u32::from_le_bytes(wire::take(&mut body)?);
                run.saved = Some(Saved { tick, bytes: body.into() });
            }
            _ => return serde_json::from_slice(body).ok().map(Some),
        }
        Some(None)
    };
    read().unwrap_or_else(|| Some(Err("the game has overwritten its worker's memory".into())))
}

/// The `samerun` program, which is not this one where samerun is a library in a user's test.
fn worker_program() -> Result<PathBuf> {
    if let Some(named) = env::var_os("SAMERUN_BIN").filter(|named| !named.is_empty()) {
        return which::which(&named).map_err(|_| {
            Error::runtime(NAME, format!("SAMERUN_BIN names no program: {}", named.display()))
        });
    }
    let own = env::current_exe().ok().filter(|_| IS_OWN_WORKER.load(Relaxed));
    own.or_else(|| which::which("samerun").ok()).ok_or_else(|| {
        let advice = "put it on PATH, or name it in SAMERUN_BIN";
        Error::runtime(NAME, format!("native code runs inside the `samerun` program; {advice}"))
    })
}
