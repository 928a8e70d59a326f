//! Has the game record a run in its own way, imports that recording, and plays the result.

use super::{BaseRun, Choices, Condition, Effort, Exposes};
use crate::case::{Case, Schema};
use crate::error::Result;
use crate::event::Kind;
use crate::runtime::{Observer, Operation, Report, Request, Run, Runtime, Stop, Watch, import};

#[derive(Debug)]
pub struct Playback;

impl Condition for Playback {
    fn name(&self) -> &'static str {
        "playback"
    }

    fn kind(&self) -> Kind {
        Kind::Restore
    }

    fn exposes(&self) -> Option<Exposes> {
        Some(Exposes::Recording)
    }

    fn looks_ahead(&self) -> bool {
        true
    }

    fn effort(&self, ticks: u32, _: &Choices) -> Effort {
        Effort { fresh_starts: 3, ticks: ticks.saturating_mul(2) }
    }

    /// `import` comes first, since a game without it may mean something else by `record`.
    fn needs(&self) -> &'static [Operation] {
        const NEEDS: &[Operation] = &[Operation::Import(Vec::new()), Operation::Record];
        NEEDS
    }

    fn play(&self, base: BaseRun<'_>, _: &Choices, observer: Observer<'_>) -> Result<Run> {
        match played_back(base.runtime, &base.lineup.game.schema, &base.blank, base.case)? {
            Ok(case) => base.runtime.observe(&base.blank.clone().whole(&case), observer),
            Err(run) => Ok(run),
        }
    }

    fn describe(&self, _: &Choices) -> String {
        "when its own recording is imported and played back".into()
    }

    fn help(&self) -> &'static str {
        "record each input exactly as `step` gets it, or round it before `step` does"
    }
}

/// The case that a game's own recording of `case` stands for. The inner error is a run that has stopped.
pub fn played_back(
    runtime: &dyn Runtime,
    schema: &Schema,
    blank: &Request<'_>,
    case: &Case,
) -> Result<Result<Case, Run>> {
    let live = Request { watch: Watch::last(Report::State), ..blank.clone() }.start(case);
    let mut recording = Vec::new();
    let request = live.play_unwatched(case, case.ticks).then(Operation::Record);
    let run = runtime.observe(&request, &mut |sight| recording = sight.bytes.into())?;
    if run.stop.is_some() {
        return Ok(Err(run));
    }
    Ok(match import(runtime, schema, blank.clone(), recording)? {
        // A recording need not say how long the run went on after its last input.
        Ok(imported) => Ok(Case { ticks: case.ticks, ..imported.case.cut(case.ticks) }),
        Err(mut stop) => {
            if let Stop::Failed(failure) = &mut stop {
                failure.tick = run.tick;
            }
            Err(Run { stop: Some(stop), ..run })
        }
    })
}
