//! A game's native library, in a worker process that it cannot take samerun down with.

mod progress;
mod sanitizer;
mod shim;
mod spin;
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

use self::progress::{Heartbeat, activity};
use self::spin::RequestRate;
use self::wire::{Ending, NativeRequest, kind};
use super::host::{IdleWorkers, Lost, Process, Watchdog};
use super::{
    About, Capabilities, Code, How, Observer, Refusal, Request, Run, Runtime, Saved, Snapshot,
    Start, abi,
};
use crate::build::{Library, Shim};
use crate::error::{Error, Result};
use crate::event::Place;
use crate::files::MIB;
use crate::project::{Game, Limits, Project};
use crate::sys::{self, Shared, Usage, fault};
use crate::{Interposition, Source};

const NAME: &str = "native";
/// A worker refuses to serve any other version.
pub const WORKER_VERSION: &str = env!("CARGO_PKG_VERSION");
/// Ticks so slow that a leap takes longer gain nothing from leaping.
const MOST_LEAP_TIME: Duration = Duration::from_millis(250);
const SLEEP_ALLOWANCE: Duration = Duration::from_millis(100);
/// What a worker holds with no game in it, at most.
const WORKER_BYTES: u64 = 64 * MIB;

/// Names the shim to a worker that has it.
const SHIM_VARIABLE: &str = "SAMERUN_SHIM";
/// A sanitized build takes up to so many times the time and the memory.
const SANITIZER_FACTOR: u32 = 8;

static IS_OWN_WORKER: AtomicBool = AtomicBool::new(false);

/// Says that this program has the `__worker` command, as a user of the library does not.
pub fn work_in_own_program() {
    IS_OWN_WORKER.store(true, Relaxed);
}

pub struct Native {
    about: About,
    game: Game,
    program: PathBuf,
    library: Library,
    project: Project,
    shim: Option<Shim>,
    fresh: IdleWorkers<NativeWorker>,
    /// Kept apart, so that a fresh request neither meets a warm game nor costs it its process.
    warm: IdleWorkers<NativeWorker>,
}

struct NativeWorker {
    process: Process,
    progress: Shared<Heartbeat>,
    /// The limits of the earlier requests that the game's process has served, if it has.
    warmed_under: Option<Limits>,
    pace: RequestRate,
}

/// What came of one try at a request.
struct RequestResult {
    run: Result<Run>,
    /// Whether a try without leaps, in a fresh process, might end another way.
    is_doubtful: bool,
    /// The worker, if it can serve again.
    survivor: Option<NativeWorker>,
    /// What it printed, if it died.
    last_words: String,
}

impl Native {
    pub fn open(project: &Project, game: &Game, library: &Library) -> Result<Arc<dyn Runtime>> {
        Self::varied(project, game, library, None)
    }

    /// With the shim, it carries out a request's [`Interposition`], and always on a fresh instance.
    pub fn varied(
        project: &Project,
        game: &Game,
        library: &Library,
        shim: Option<Shim>,
    ) -> Result<Arc<dyn Runtime>> {
        let compiler = library.compiler.as_ref().map(|compiler| format!(", {compiler}"));
        let (cpu, system) = (env::consts::ARCH, env::consts::OS);
        let about = About {
            name: NAME.into(),
            engine: None,
            version: format!("{cpu} {system}{}", compiler.unwrap_or_default()),
            code: Code::Native,
            can: Capabilities { stay_warm: true, ..Capabilities::default() },
            execution: crate::Execution::Native,
        };
        Ok(Arc::new(Self {
            about,
            game: game.clone(),
            program: worker_program()?,
            library: library.clone(),
            project: project.clone(),
            shim,
            fresh: IdleWorkers::new(2),
            warm: IdleWorkers::new(1),
        }))
    }

    fn start(&self) -> Result<NativeWorker> {
        let start = || -> io::Result<NativeWorker> {
            let mut command = Command::new(&self.program);
            command.args(["__worker", WORKER_VERSION]);
            let progress = Shared::<Heartbeat>::with(&mut command)?;
            progress.status.store(-1, Relaxed);
            command
                .arg(&self.library.path)
                .current_dir(&self.project.root)
                .env("RUST_BACKTRACE", "0");
            if let Some(shim) = &self.shim {
                // The loader splits its list at spaces, which the project's own path may have.
                command
                    .env("LD_PRELOAD", format!("./{}", self.project.relative(&shim.library)))
                    .env(SHIM_VARIABLE, &shim.library);
            } else if let Some(sanitizer) = &self.library.sanitizer {
                command.env("LD_PRELOAD", sanitizer).envs(sanitizer::environment());
                // An older sanitizer cannot place its memory among a newer kernel's random addresses.
                sys::fix_addresses(&mut command);
            }
            Ok(NativeWorker {
                process: Process::spawn(command)?,
                progress,
                warmed_under: None,
                pace: RequestRate::default(),
            })
        };
        start().map_err(|error| {
            Error::runtime(NAME, format!("cannot start {}: {error}", self.program.display()))
        })
    }
}

impl Native {
    fn job<'a>(&'a self, request: &'a Request<'a>, start: Start, leaps: bool) -> NativeRequest<'a> {
        let mut job = NativeRequest::new(&self.game, request, start, leaps);
        if self.library.sanitizer.is_some() {
            let Limits { time, memory_bytes, .. } = &mut job.limits;
            (*time, *memory_bytes) = (
                time.saturating_mul(SANITIZER_FACTOR),
                memory_bytes.saturating_mul(SANITIZER_FACTOR.into()),
            );
            job.leaps = false;
        }
        let Some(shim) = &self.shim else { return job };
        let usual = Interposition::default();
        let wanted = request.world.interposition.as_deref().unwrap_or(&usual);
        (job.shim, job.leaps, job.is_warm) =
            (Some(wanted.words(self.game.tick_rate)), false, false);
        // What the game starts is none of the shim's business.
        let mut set = vec![("LD_PRELOAD", String::new())];
        set.extend(wanted.zone.clone().map(|zone| ("TZ", zone)));
        if wanted.varied.contains(&Source::Locale) {
            set.extend([
                ("LOCPATH", shim.locales.to_string_lossy().into()),
                ("LC_NUMERIC", Shim::LOCALE.into()),
                ("LC_ALL", String::new()),
                ("LANG", "C".into()),
            ]);
        }
        job.environment = set.into_iter().map(|(name, value)| (name.into(), value)).collect();
        job
    }

    /// Puts a sanitizer's report in place of the abort that followed it. [`Run::probed`] gets its causes.
    fn read_report(&self, run: &mut Run, printed: &str) {
        let Some(crate::Stop::Failed(failure)) =
            run.stop.as_mut().filter(|_| self.library.sanitizer.is_some())
        else {
            return;
        };
        let Some(causes) = sanitizer::read(&self.project, &self.library.path, printed) else {
            return;
        };
        let own = &causes[0];
        let place = own.file.clone().zip(own.line).map(|(file, line)| Place { file, line });
        (failure.how, failure.message, failure.place) = (How::Crash, own.message.clone(), place);
        run.probed = serde_json::to_value(causes).ok();
    }
}

impl Runtime for Native {
    fn about(&self) -> &About {
        &self.about
    }

    fn observe(&self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        let pool = if request.start == Start::Warm { &self.warm } else { &self.fresh };
        let fits =
            |worker: &NativeWorker| worker.warmed_under.is_none_or(|old| old == request.limits);
        let worker = pool.take().filter(fits).map_or_else(|| self.start(), Ok)?;
        let mut seen = 0;
        let job = self.job(request, request.start, true);
        let mut attempt = worker.attempt(job, &mut |sight| {
            seen += 1;
            observer(sight);
        });
        if attempt.is_doubtful {
            // Nothing outside is in doubt if the game panicked, and a start costs more than a run.
            let failure = attempt.run.as_ref().ok().and_then(Run::failure);
            let has_panicked = failure.is_some_and(|failure| failure.place.is_some());
            let idle = attempt.survivor.or_else(|| has_panicked.then(|| self.fresh.take())?);
            let job = self.job(request, Start::Fresh, false);
            let worker = idle.map_or_else(|| self.start(), Ok)?;
            attempt = worker.attempt(job, &mut super::skipping(seen, observer));
        }
        // Where a worker serves only one game, the next is started before it is needed.
        let next = || (!sys::CAN_FORK && attempt.run.is_ok()).then(|| self.start().ok())?;
        if let Some(worker) = attempt.survivor.or_else(next) {
            pool.put(worker);
        }
        attempt.run.iter_mut().for_each(|run| self.read_report(run, &attempt.last_words));
        attempt.run
    }
}

impl NativeWorker {
    fn attempt(mut self, mut job: NativeRequest<'_>, observer: Observer<'_>) -> RequestResult {
        let mut run = Run::default();
        let mut pace = std::mem::take(&mut self.pace);
        let ending = pace.time(|spinning_pays| {
            job.spins = job.is_warm && spinning_pays;
            self.exchange(&job, &mut run, observer)
        });
        self.pace = pace;
        // What earlier requests left behind may be to blame for whatever goes wrong in this one.
        let was_warm = self.warmed_under.is_some();
        match ending {
            Ok(ending) => {
                let is_sound = wire::is_sound(&ending);
                self.warmed_under = (job.is_warm && is_sound).then_some(job.limits);
                let failed_in_leap = ending.as_ref().is_ok_and(|ended| ended.failed_in_leap);
                let run = ending
                    .map(|ended| Run { tick: ended.tick, stop: ended.stop, ..run })
                    .map_err(|reason| Error::runtime(NAME, reason));
                let lives_on = sys::CAN_FORK || self.warmed_under.is_some();
                let survivor = (run.is_ok() && lives_on).then_some(self);
                RequestResult {
                    run,
                    is_doubtful: failed_in_leap || was_warm && !is_sound,
                    survivor,
                    last_words: String::new(),
                }
            }
            Err(Lost::Interrupted) => RequestResult {
                run: Err(Error::Interrupted),
                is_doubtful: false,
                survivor: None,
                last_words: String::new(),
            },
            Err(lost) => {
                let attempt = self.diagnose(lost, run, job.limits, observer);
                RequestResult { is_doubtful: attempt.is_doubtful || was_warm, ..attempt }
            }
        }
    }

    fn exchange(
        &mut self,
        job: &NativeRequest<'_>,
        run: &mut Run,
        observer: Observer<'_>,
    ) -> Result<Ending, Lost> {
        let Self { process, progress, .. } = self;
        let time = job.limits.time;
        progress.clear();
        process.forget_errors();
        let message = job.encode();
        process.send(&message);
        process.write();
        let earlier = progress.asked.fetch_add(1, Relaxed);
        if job.spins {
            spin::wait(spin::FOR_ANSWER, || progress.answered.load(Relaxed) > earlier);
        }
        let most_bytes = match sys::LIMITS_MEMORY {
            true => u64::MAX,
            false => WORKER_BYTES + job.most_memory_bytes(message.len()),
        };
        let mut watchdog = Watchdog::new(time, SLEEP_ALLOWANCE, most_bytes);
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
    ) -> RequestResult {
        // Read first, as a stalled game might move on in the moment before it is killed.
        let (activity, (hook, tick)) = (self.progress.activity.load(Relaxed), self.progress.call());
        self.process.stop();
        let lost = match self.progress.status.load(Relaxed) {
            -1 => lost,
            status => Lost::Ended(sys::exit_status(status)),
        };
        let is_doubtful = lost.is_from_outside() || activity != activity::CALLING;
        let has_passed_memory =
            self.progress.fault.load(Relaxed) == fault::MEMORY || lost == Lost::Overgrown;
        if activity == activity::STARTING || activity == activity::REPORTING && !has_passed_memory {
            let when = if activity == activity::STARTING { "loading" } else { "reading" };
            let who = format!("while {when} the game, the worker");
            let error = Error::runtime(NAME, self.process.obituary(&who, lost));
            return RequestResult {
                run: Err(error),
                is_doubtful,
                survivor: None,
                last_words: String::new(),
            };
        }
        let unread = [self.process.received(), &self.progress.collect()].concat();
        let mut unread = unread.as_slice();
        while let Some(message) = whole_message(unread).and_then(|end| unread.split_off(..end)) {
            take_in(message, &mut run, observer);
        }
        let run = run.cut_short(NAME, hook, tick, self.refusal(lost, limits));
        RequestResult { run, is_doubtful, survivor: None, last_words: self.process.last_errors() }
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
            _ => match failed_assertion(&errors).filter(|_| has_aborted) {
                Some(message) => {
                    Refusal::failed(How::Crash, message.trim_start_matches("samerun: "))
                }
                None => lost.refusal(limits),
            },
        }
    }
}

/// What `assert` printed last. MinGW's takes several lines.
fn failed_assertion(errors: &str) -> Option<String> {
    const MOST_LINES: usize = 4;
    let lines: Vec<&str> = errors.lines().filter(|line| !line.is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(MOST_LINES)..];
    let start = last.iter().rposition(|line| line.to_lowercase().contains("assertion"))?;
    let said = last[start..].iter().filter(|line| !line.starts_with("Program: "));
    Some(said.copied().collect::<Vec<_>>().join(" "))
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
                observer(Snapshot { tick: u32::from_le_bytes(tick), over: over != 0, bytes: body });
            }
            kind::TRACE => run.counters = body.into(),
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
