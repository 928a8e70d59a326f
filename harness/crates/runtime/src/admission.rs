//! A short trial run, which shows whether a runtime can run a game at all.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::timed::timed;
use super::{Failure, Report, Request, Run, Runtime, Watch};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::event::Skipped;
use crate::parallel;
use crate::project::{Game, Limits};

const TRIAL_TICKS: u32 = 2;
/// Enough for a heavy game to start. A hang is the search's to find, so the trial does not wait one out.
const TRIAL_TIME: Duration = Duration::from_secs(2);

pub struct Admitted {
    pub runtimes: Vec<Arc<dyn Runtime>>,
    /// The optional ones that cannot run the game.
    pub skipped: Vec<Skipped>,
    /// The size of an encoded state.
    pub state_bytes: usize,
}

pub struct Candidate {
    pub name: String,
    /// False for an engine that was only found on PATH.
    pub is_required: bool,
    pub runtime: Result<Arc<dyn Runtime>>,
}

pub fn admit(game: &Game, candidates: Vec<Candidate>) -> Result<Admitted> {
    for (position, Candidate { name, .. }) in candidates.iter().enumerate() {
        if candidates[..position].iter().any(|earlier| earlier.name == *name) {
            return Err(Error::Refused(format!("{} has two runtimes called `{name}`", game.name)));
        }
    }
    let limits = Limits {
        work: game.limits.work.min(Limits::default().work / 10),
        time: game.limits.time.min(TRIAL_TIME),
        ..game.limits
    };
    let case = Case::idle(&game.schema, TRIAL_TICKS.min(game.schema.ticks));
    let request = Request::new(Watch::last(Report::State), &game.rules, limits).whole(&case);
    let state_bytes = AtomicUsize::new(0);
    let trials = parallel::map(parallel::cores(), candidates, |candidate| {
        let tried = candidate.runtime.map(|runtime| timed(game, runtime)).and_then(|runtime| {
            let run = runtime.observe(&request, &mut |sight| {
                state_bytes.fetch_max(sight.bytes.len(), Relaxed);
            });
            Ok((run?, runtime))
        });
        (candidate.name, candidate.is_required, tried)
    });
    let passed = trials.iter().filter_map(|(.., tried)| tried.as_ref().ok());
    let passed = passed.filter(|(run, _)| run.stop.is_none());
    let sound: Vec<_> =
        passed.filter_map(|(_, runtime)| runtime.about().bundle().cloned()).collect();

    let (mut runtimes, mut skipped) = (Vec::new(), Vec::new());
    for (name, is_required, tried) in trials {
        match tried {
            Ok((run, runtime)) => {
                let runs_elsewhere = runtime
                    .about()
                    .bundle()
                    .is_some_and(|own| sound.iter().any(|other| Arc::ptr_eq(own, other)));
                match lacking(&run).filter(|_| runs_elsewhere && !is_required) {
                    Some(reason) => skipped.push(Skipped { name, reason }),
                    None => runtimes.push(runtime),
                }
            }
            Err(Error::Runtime { reason, .. }) if !is_required => {
                skipped.push(Skipped { name, reason })
            }
            Err(error) => return Err(error),
        }
    }
    Ok(Admitted { runtimes, skipped, state_bytes: state_bytes.into_inner() })
}

/// Why to skip an engine, if the game failed there for want of a global or a method.
fn lacking(run: &Run) -> Option<String> {
    let Failure { message, place, .. } = run.failure()?;
    let place = place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
    (message.starts_with("ReferenceError") || message.contains("not a function"))
        .then(|| format!("{place}this engine lacks something that another has: {message}"))
}
