//! The frame around every command that ends in findings: events in, output and a status out.

use std::sync::Mutex;

use super::{CommonFlags, Status, print_error};
use crate::error::{Error, Result};
use crate::event::{Asked, Event, Listener, Outcome, Shard, Verdict};
use crate::project::Project;
use crate::report::{Terminal, Whereabouts, documents, print};

/// Whether an outcome goes to `reports/` too.
#[derive(Clone, Copy)]
pub enum Storing {
    Reports(Option<Shard>),
    Nothing,
}

/// A terminal for the events of a command on this project.
pub fn terminal(common: &CommonFlags, project: &Project) -> Terminal {
    Terminal::new(!common.json, Whereabouts::from_here(project))
}

/// Runs `work`, which sends `GameFinished` for each game, and prints the outcome.
pub fn run(
    common: &CommonFlags,
    filing: Storing,
    asked: Option<Asked>,
    work: impl FnOnce(&Project, Listener<'_>) -> Result<()>,
) -> Result<Status> {
    let project = common.playable_project()?;
    if common.timings {
        samerun_model::timings::enable();
    }
    let terminal = terminal(common, &project);
    let finished = Mutex::new((Vec::new(), Vec::new()));
    let result = work(&project, &|event| {
        terminal.show(&event);
        if let (Event::GameFinished { game, findings }, Ok(mut finished)) = (event, finished.lock())
        {
            finished.0.push(game.clone());
            finished.1.extend_from_slice(findings);
        }
    });
    let (games, findings) = finished.into_inner().unwrap_or_default();
    let mut error = result.err();
    if matches!(error, Some(Error::Interrupted)) && findings.iter().any(|finding| !finding.allowed)
    {
        terminal.show(&Event::Warning("interrupted, so there may be more findings than these"));
        error = None;
    }
    let shard = if let Storing::Reports(shard) = filing { shard } else { None };
    // Where nothing ran, the outcome is the error alone.
    let asked = asked.filter(|_| !games.is_empty());
    let mut outcome =
        Outcome::new(games, findings, error.as_ref().map(Error::to_string)).of(asked, shard);
    if let Storing::Reports(_) = filing
        && let (Err(failure), None) = (documents::write(&project, &outcome), &error)
    {
        (outcome.verdict, outcome.error) = (Verdict::Error, Some(failure.to_string()));
        error = Some(failure);
    }
    terminal.conclude(&outcome);
    if common.json {
        print(serde_json::json!(outcome));
    }
    error.iter().for_each(print_error);
    Ok(outcome.verdict.into())
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Clean,
            Verdict::Fail => Self::Findings,
            Verdict::Error => Self::Failed,
        }
    }
}
