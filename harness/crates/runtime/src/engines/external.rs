//! A game in a JavaScript engine that stays running and takes whole requests.
//!
//! A first pass reports in batches, which is fast but hides where a game dies or hangs. If the worker
//! is lost, a *careful* pass in a new one announces each call before it makes it. After a failure
//! of that sort the next few requests are careful from the start, since more are likely.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use super::browser::{self, Bridge, Context};
use super::order::{self, Keeping, Source};
use super::stage::{self, Stage};
use super::table::EngineKind;
use super::transcript::Transcript;
use crate::error::{Error, Result};
use crate::files::MIB;
use crate::host::{IdleWorkers, Lost, Process, Watchdog};
use crate::instrument::Flavour;
use crate::project::{Game, Limits};
use crate::{
    About, Hook, How, Observer, Refusal, Report, Request, Run, Runtime, Screen, Session, Snapshot,
    Start, World, skipping,
};

/// How long a first pass may be silent, until the game has shown that it needs longer.
const FIRST_PASS_TIME: Duration = Duration::from_millis(500);
const LOAD_TIME: Duration = Duration::from_secs(20);
const CAREFUL_AFTER_A_LOSS: u32 = 16;
/// A page passes its worker's lines on by HTTP, which takes a while.
const BROWSER_DELAY: Duration = Duration::from_millis(200);
/// A browser goes on starting, and growing, after its page is ready.
const BROWSER_START_BYTES: u64 = 256 * MIB;

pub struct External {
    about: About,
    game: Game,
    has_dom: bool,
    kind: &'static EngineKind,
    program: PathBuf,
    flags: Vec<String>,
    /// Probes change an engine's built-ins, so they have workers of their own.
    plain: IdleWorkers<EngineWorker>,
    probed: IdleWorkers<EngineWorker>,
    /// A worker holds one warm instance, so each flavour that stays warm has its own.
    warm: IdleWorkers<EngineWorker>,
    warm_with_lines: IdleWorkers<EngineWorker>,
    exploring: IdleWorkers<EngineWorker>,
    is_slow: AtomicBool,
    careful_turns: AtomicU32,
    stage: Stage,
}

struct EngineWorker {
    process: Process,
    /// What it held before it had a game.
    own_bytes: u64,
    bridge: Option<Bridge>,
}

impl EngineWorker {
    /// Whether earlier runs have left too little garbage to take the blame for its loss.
    fn is_light(&mut self) -> bool {
        const LITTLE_BYTES: u64 = 48 * MIB;
        self.process.usage().unwrap_or_default().resident_bytes < self.own_bytes + LITTLE_BYTES
    }
}

/// A worker that was lost, and what it had said by then.
struct Loss {
    lost: Lost,
    transcript: Transcript,
    worker: EngineWorker,
}

impl External {
    pub fn new(
        about: About,
        game: &Game,
        kind: &'static EngineKind,
        program: PathBuf,
        flags: &[String],
        stage: Stage,
    ) -> Self {
        Self {
            has_dom: about.bundle().is_some_and(|bundle| bundle.has_dom()),
            game: game.clone(),
            kind,
            program,
            flags: flags.into(),
            plain: IdleWorkers::new(1),
            probed: IdleWorkers::new(1),
            warm: IdleWorkers::new(1),
            warm_with_lines: IdleWorkers::new(1),
            exploring: IdleWorkers::new(1),
            // A browser pauses now and then, and is slow to replace.
            is_slow: AtomicBool::new(about.can.take_screenshots),
            careful_turns: AtomicU32::new(0),
            about,
            stage,
        }
    }

    /// The workers for a request, and whether they keep their instances.
    fn pool(&self, request: &Request<'_>) -> (&IdleWorkers<EngineWorker>, Keeping) {
        let flavour = request.world.flavour;
        let is_warm = request.start == Start::Warm
            && self.about.can.stay_warm
            && request.world == World { flavour, ..World::default() };
        match flavour {
            Flavour::Plain if is_warm => (&self.warm, Keeping::Instance),
            Flavour::OwnLines if is_warm => (&self.warm_with_lines, Keeping::Instance),
            _ if request.world.probes.is_some() => (&self.probed, Keeping::Nothing),
            _ => (&self.plain, Keeping::Nothing),
        }
    }

    fn start(&self, request: &Request<'_>) -> Result<EngineWorker> {
        let refuse = |reason: String| Error::runtime(&self.about.name, reason);
        let mut command = Command::new(&self.program);
        command.args(self.kind.arguments).args(&self.flags).current_dir(self.stage.path());
        command.envs([("TZ", "UTC"), ("LC_ALL", "en_US.UTF-8"), ("LANGUAGE", "en_US")]);
        command.envs([("NO_COLOR", "1"), ("DENO_NO_UPDATE_CHECK", "1"), ("DO_NOT_TRACK", "1")]);
        // A game reaches no network, and loading certificates makes node three times as slow to start.
        command.env_remove("NODE_EXTRA_CA_CERTS");
        let started = if let Some(browser) = self.kind.browser {
            let context = match (self.has_dom, request.watch.report) {
                (false, _) => Context::Worker,
                (true, Report::Screenshot) => {
                    Context::Screenshot(request.world.screen.size.unwrap_or(Screen::USUAL_SIZE))
                }
                (true, _) => Context::Frame,
            };
            browser::spawn(browser, command, self.stage.path(), context)
                .map(|(process, bridge)| (process, Some(bridge)))
        } else {
            command.arg(stage::MAIN);
            Process::spawn(command).map(|process| (process, None))
        };
        let program = self.program.display();
        let (mut process, bridge) =
            started.map_err(|error| refuse(format!("cannot run {program}: {error}")))?;
        process.send(self.stage.greeting(request.world.probes.is_some()).as_bytes());
        match process.line(&mut Watchdog::for_start()) {
            Ok(b"ready") => {}
            Ok(line) => {
                let line = String::from_utf8_lossy(line);
                return Err(refuse(format!("{program} cannot run samerun's scripts: {line}")));
            }
            Err(Lost::Interrupted) => return Err(Error::Interrupted),
            Err(lost) => {
                let who = format!("{program} did not start as {}: it", self.kind.name);
                return Err(refuse(process.obituary(&who, lost)));
            }
        }
        let still_to_come = if bridge.is_some() { BROWSER_START_BYTES } else { 0 };
        let own_bytes = process.usage().unwrap_or_default().resident_bytes + still_to_come;
        Ok(EngineWorker { process, own_bytes, bridge })
    }

    fn pass(
        &self,
        mut worker: EngineWorker,
        request: &Request<'_>,
        (pool, keeping): (&IdleWorkers<EngineWorker>, Keeping),
        careful: bool,
        observer: Observer<'_>,
    ) -> Result<Result<Run, Box<Loss>>> {
        let script =
            self.about.bundle().map(|bundle| self.stage.script(bundle, request.world.flavour));
        let script = script.transpose()?;
        let source = script.as_deref().map_or(Source::Module(stage::MODULE), |file| {
            Source::Script { file, has_dom: self.has_dom }
        });
        worker.process.forget_errors();
        worker.process.send(order::line(&self.game, request, &source, careful, keeping).as_bytes());
        let mut watchdog = Watchdog::for_interpreter(request.limits, worker.own_bytes);
        let delay = if self.kind.browser.is_some() { BROWSER_DELAY } else { Duration::ZERO };
        let for_a_call = watchdog.time + delay;
        let mut transcript = Transcript::default();
        loop {
            watchdog.time = match transcript.call {
                Some(_) => for_a_call,
                // Loading is no call into the game, so a lowered limit does not apply to it.
                None if careful || !transcript.is_loaded => for_a_call.max(LOAD_TIME),
                None if !transcript.has_begun => for_a_call,
                None if self.is_slow.load(Relaxed) => for_a_call.max(FIRST_PASS_TIME),
                None => for_a_call.min(FIRST_PASS_TIME),
            };
            let line = match worker.process.line(&mut watchdog) {
                Ok(line) => line,
                Err(Lost::Interrupted) => return Err(Error::Interrupted),
                Err(lost) => return Ok(Err(Box::new(Loss { lost, transcript, worker }))),
            };
            if let Some(ending) =
                transcript.read(&self.about, &self.game.schema, request, line, observer)?
            {
                if request.watch.report == Report::Screenshot {
                    let png = self.photograph(worker)?;
                    observer(Snapshot { tick: ending.tick, over: false, bytes: &png });
                } else if ending.is_clean {
                    pool.put(worker);
                }
                return transcript.finish(&self.about, request.limits, ending).map(Ok);
            }
        }
    }

    /// The browser takes its screenshot once the page has stopped, and then ends.
    fn photograph(&self, mut worker: EngineWorker) -> Result<Vec<u8>> {
        let refuse = |reason: String| Error::runtime(&self.about.name, reason);
        let bridge = worker.bridge.as_ref().ok_or_else(|| refuse("it has no screen".into()))?;
        bridge.finish_loading();
        if worker.process.line(&mut Watchdog::for_start()) == Err(Lost::Interrupted) {
            return Err(Error::Interrupted);
        }
        bridge.screenshot().map_err(|error| refuse(format!("it took no screenshot: {error}")))
    }

    /// What it means that a careful pass lost its worker.
    fn judge(&self, Loss { lost, transcript, worker }: Loss, limits: Limits) -> Result<Run> {
        self.careful_turns.store(CAREFUL_AFTER_A_LOSS, Relaxed);
        let errors = worker.process.last_errors().to_lowercase();
        let has_exited = matches!(lost, Lost::Ended(status) if status.success());
        let refusal = match transcript.call {
            // An engine exits once it has nothing left to wait for.
            None | Some((Hook::Init | Hook::Load, _)) if has_exited => {
                Refusal::failed(How::Hang, "a promise is awaited that nothing will settle")
            }
            _ if errors.contains("out of memory") && lost != Lost::Stalled => {
                Refusal::out_of_memory(limits)
            }
            _ => lost.refusal(limits),
        };
        match transcript.call {
            Some((hook, tick)) => transcript.run.cut_short(&self.about.name, hook, tick, refusal),
            None => Err(Error::runtime(&self.about.name, refusal.at_start())),
        }
    }
}

impl Runtime for External {
    fn about(&self) -> &About {
        &self.about
    }

    fn observe(&self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        let idle =
            (request.watch.report != Report::Screenshot).then(|| self.pool(request).0.take());
        let mut worker = idle.flatten().map_or_else(|| self.start(request), Ok)?;
        let take_turn = |turns: u32| turns.checked_sub(1);
        let careful = self.careful_turns.fetch_update(Relaxed, Relaxed, take_turn).is_ok();
        let is_light = careful && worker.is_light();
        let (lost, seen) =
            match self.pass(worker, request, self.pool(request), careful, observer)? {
                Ok(run) => return Ok(run),
                Err(loss) if is_light && !loss.lost.is_from_outside() => {
                    return self.judge(*loss, request.limits);
                }
                Err(loss) => (loss.lost, loss.transcript.sights),
            };
        match self.pass(
            self.start(request)?,
            request,
            self.pool(request),
            true,
            &mut skipping(seen, observer),
        )? {
            Ok(run) => {
                self.is_slow.fetch_or(lost == Lost::Stalled, Relaxed);
                Ok(run)
            }
            Err(loss) => self.judge(*loss, request.limits),
        }
    }

    fn session(&self, _: Limits, start: Start) -> Result<Option<Box<dyn Session + '_>>> {
        let worker = IdleWorkers::new(1);
        self.exploring.take().into_iter().for_each(|idle| worker.put(idle));
        let keeping = if start == Start::Warm { Keeping::Recounted } else { Keeping::FromNow };
        Ok(Some(Box::new(EngineSession { engine: self, worker, keeping })))
    }
}

struct EngineSession<'a> {
    engine: &'a External,
    /// Its one worker, between requests.
    worker: IdleWorkers<EngineWorker>,
    keeping: Keeping,
}

impl Session for EngineSession<'_> {
    fn observe(&mut self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        let (engine, mut request) = (self.engine, request.clone());
        request.world.flavour = Flavour::Covered;
        let worker = self.worker.take().map_or_else(|| engine.start(&request), Ok)?;
        let keeping = std::mem::replace(&mut self.keeping, Keeping::Instance);
        let passed = engine.pass(worker, &request, (&self.worker, keeping), false, observer)?;
        passed.map_err(|loss| {
            Error::runtime(&engine.about.name, format!("the process {}", loss.lost))
        })
    }

    fn slots(&mut self) -> u32 {
        crate::javascript::SNAPSHOT_SLOTS
    }

    fn work(&self) -> Option<u64> {
        None
    }
}

impl Drop for EngineSession<'_> {
    fn drop(&mut self) {
        self.worker.take().into_iter().for_each(|worker| self.engine.exploring.put(worker));
    }
}
