//! A game in any language, as a program that speaks the line protocol of `docs/protocol.md`.

mod instance;
mod reply;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

pub use instance::{spelled_input, spelled_setup};
pub use reply::{Reply, parse_reply};

use self::instance::CommandInstance;
use super::host::{IdleWorkers, Lost, MARKER, Process, Watchdog};
use super::{
    About, Capabilities, Code, Execution, Hook, Observer, Request, Run, Runtime, Start, drive,
};
use crate::build::Foreign;
use crate::error::{Error, Result};
use crate::project::{Game, Limits, Project};

const PROTOCOL: u32 = 1;
/// A process has one hash seed, and two seeds may happen to agree, so processes are replaced.
const RUNS_A_PROCESS: u32 = 100;

/// An emulator is up to so many times slower than the processor.
const EMULATION_FACTOR: u32 = 10;

pub struct Program {
    about: About,
    game: Game,
    arguments: Vec<String>,
    folder: PathBuf,
    environment: Vec<(&'static str, OsString)>,
    pool: IdleWorkers<CommandWorker>,
    /// Those that have played and were not reset.
    warm: IdleWorkers<CommandWorker>,
}

struct CommandWorker {
    process: Process,
    /// What it held before it had a game.
    own_bytes: u64,
    runs: u32,
    /// The optional requests that it has named in its `hello`.
    hooks: Vec<Hook>,
}

#[derive(Deserialize)]
struct Hello {
    protocol: u32,
    version: Option<String>,
    /// Names that this samerun does not know are passed over.
    #[serde(default)]
    hooks: Vec<serde_json::Value>,
}

impl Program {
    pub fn open(
        project: &Project,
        game: &Game,
        name: &str,
        arguments: &[String],
    ) -> Result<Arc<dyn Runtime>> {
        let about = About {
            name: name.into(),
            engine: None,
            version: arguments.join(" "),
            code: Code::Command,
            can: Capabilities::default(),
            execution: Execution::Piped,
        };
        let mut program = Self::new(project, game, about, arguments.into());
        let (worker, hello) = program.start()?;
        program.about.version = hello.version.unwrap_or(program.about.version);
        program.pool.put(worker);
        Ok(Arc::new(program))
    }

    pub fn foreign(project: &Project, game: &Game, foreign: &Foreign) -> Result<Arc<dyn Runtime>> {
        let about = About {
            name: foreign.target.name().into(),
            engine: None,
            version: foreign.version.clone(),
            code: Code::Foreign,
            can: Capabilities { stay_warm: true, ..Capabilities::default() },
            execution: Execution::Emulated,
        };
        let program = Self::new(project, game, about, foreign.arguments(&foreign.path));
        Ok(Arc::new(Self { environment: foreign.environment().into(), ..program }))
    }

    fn new(project: &Project, game: &Game, about: About, arguments: Vec<String>) -> Self {
        let (game, folder, environment) = (game.clone(), project.root.clone(), Vec::new());
        Self {
            about,
            game,
            arguments,
            folder,
            environment,
            pool: IdleWorkers::new(2),
            warm: IdleWorkers::new(1),
        }
    }

    fn stays_warm(&self, request: &Request<'_>) -> bool {
        self.about.can.stay_warm && request.start == Start::Warm
    }

    fn start(&self) -> Result<(CommandWorker, Hello)> {
        let refuse = |reason: String| Error::runtime(&self.about.name, reason);
        let program = &self.arguments[0];
        // On Windows, `Command` alone finds no `npx.cmd`.
        let found = which::which_in(program, std::env::var_os("PATH"), &self.folder);
        let mut command = Command::new(found.unwrap_or_else(|_| match program.contains('/') {
            true => self.folder.join(program),
            false => program.into(),
        }));
        command.args(&self.arguments[1..]).current_dir(&self.folder).envs(self.environment.clone());
        let mut process = Process::spawn(command)
            .map_err(|error| refuse(format!("cannot run `{program}`: {error}")))?;
        let Game { sources, tick_rate, .. } = &self.game;
        let hello = json!({ "protocol": PROTOCOL, "game": sources.export, "tick_rate": tick_rate });
        process.send(format!("hello {hello}\n").as_bytes());
        let line = match process.line(&mut Watchdog::for_start()) {
            Ok(line) => line,
            Err(Lost::Interrupted) => return Err(Error::Interrupted),
            Err(lost) => {
                let advice = format!("a reply starts with `{MARKER}`, and must be flushed");
                let who = format!("`{program}` did not answer `hello` ({advice}): it");
                return Err(refuse(process.obituary(&who, lost)));
            }
        };
        let hello = match parse_reply(line) {
            Ok(Reply::Failed { message, place, .. }) => {
                let place = place.map(|place| format!("{place}: ")).unwrap_or_default();
                return Err(refuse(format!("{place}the game fails while loading: {message}")));
            }
            Ok(Reply::Unfit(reason)) => return Err(refuse(reason)),
            _ => serde_json::from_slice::<Hello>(reply::split_word(line).1).ok(),
        };
        let hello = hello.filter(|hello| hello.protocol == PROTOCOL).ok_or_else(|| {
            let (wanted, given) = (json!({ "protocol": PROTOCOL }), instance::excerpt(line));
            refuse(format!("the reply to `hello` must be `ok {wanted}`, and is `{given}`"))
        })?;
        let own_bytes = process.usage().unwrap_or_default().resident_bytes;
        let hooks = hello.hooks.iter().filter_map(|name| Hook::deserialize(name).ok()).collect();
        Ok((CommandWorker { process, own_bytes, runs: 0, hooks }, hello))
    }

    /// Gives the run, and whether something outside may have ended it.
    fn attempt(
        &self,
        mut worker: CommandWorker,
        request: &Request<'_>,
        observer: Observer<'_>,
    ) -> (Result<Run>, bool) {
        let schema = &self.game.schema;
        let factor = if self.about.execution == Execution::Emulated { EMULATION_FACTOR } else { 1 };
        let limits = Limits { time: request.limits.time.saturating_mul(factor), ..request.limits };
        let mut instance = CommandInstance::new(&mut worker, schema, limits);
        let run = drive(&self.about.name, &mut instance, schema, request, observer);
        let is_doubtful = instance.lost.is_some_and(Lost::is_from_outside);
        if self.stays_warm(request)
            && run.as_ref().is_ok_and(|run| run.failure().is_none())
            && instance.drop_foreseen().is_ok()
        {
            self.warm.put(worker);
            return (run, is_doubtful);
        }
        let is_reset = run.is_ok() && instance.reset();
        worker.runs += 1;
        if is_reset && worker.runs < RUNS_A_PROCESS {
            self.pool.put(worker);
        }
        (run, is_doubtful)
    }
}

impl Runtime for Program {
    fn about(&self) -> &About {
        &self.about
    }

    fn observe(&self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        let start = || self.start().map(|(worker, _)| worker);
        let (pool, mut seen) = (if self.stays_warm(request) { &self.warm } else { &self.pool }, 0);
        let (run, is_doubtful) =
            self.attempt(pool.take().map_or_else(start, Ok)?, request, &mut |sight| {
                seen += 1;
                observer(sight);
            });
        if is_doubtful {
            return self.attempt(start()?, request, &mut super::skipping(seen, observer)).0;
        }
        run
    }
}
