//! The frame around every command that ends in findings: events in, output and a status out.

use std::sync::Mutex;

use super::{CommonFlags, Status, print_error};
use crate::error::{Error, Result};
use crate::event::{Asked, Event, Listener, Outcome, Shard, Verdict};
use crate::project::Project;
use crate::report::{Terminal, Whereabouts, context, documents, print};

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
    let started = Some(context::started());
    let shard = if let Storing::Reports(shard) = filing { shard } else { None };
    let project = common.playable_project().inspect_err(|error| {
        // Otherwise the last run's reports would stand for this one.
        if let (Storing::Reports(_), Some(project)) =
            (filing, Project::unread(common.config.as_deref()))
        {
            let outcome = Outcome::new(Vec::new(), Vec::new(), Some(error.to_string()));
            let outcome = Outcome { started: started.clone(), shard, ..outcome };
            documents::write(&project, &outcome).unwrap_or_else(|failure| print_error(&failure));
        }
    })?;
    if common.timings {
        samerun_model::timings::enable();
    }
    let terminal = terminal(common, &project);
    let finished = Mutex::new((Vec::new(), Vec::new()));
    let result = work(&project, &|event| {
        let Event::GameFinished { game, findings } = event else { return terminal.show(&event) };
        let game = context::game(&project, asked.as_ref(), game);
        terminal.show(&Event::GameFinished { game: &game, findings });
        if let Ok(mut finished) = finished.lock() {
            finished.0.push(game);
            finished.1.extend(findings.iter().map(|found| context::finding(&project, found)));
        }
    });
    let (games, findings) = finished.into_inner().unwrap_or_default();
    let mut error = result.err();
    if matches!(error, Some(Error::Interrupted)) && findings.iter().any(|finding| !finding.allowed)
    {
        terminal.show(&Event::Warning("interrupted, so there may be more findings than these"));
        error = None;
    }
    let asked = asked.filter(|_| !games.is_empty());
    let outcome = Outcome::new(games, findings, error.as_ref().map(Error::to_string));
    let mut outcome = Outcome { started, ..outcome.of(asked, shard) };
    if let Storing::Reports(_) = filing
        && let (Err(failure), None) = (documents::write(&project, &outcome), &error)
    {
        (outcome.verdict, outcome.error) = (Verdict::Error, Some(failure.to_string()));
        error = Some(failure);
    }
    terminal.conclude(&outcome);
    if common.json {
        // Where nothing ran, what is printed is the error alone.
        outcome.started.take_if(|_| outcome.games.is_empty());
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
