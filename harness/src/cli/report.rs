//! `samerun report`.

use std::path::PathBuf;

use super::{CommonFlags, Status, print_error, session};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::project::Project;
use crate::report::{documents, print, printable};

#[derive(clap::Args)]
pub struct Args {
    /// JSON outcomes, or folders that hold them [default: the project's reports folder]
    #[arg(value_name = "FILE|DIR")]
    outcomes: Vec<PathBuf>,
    /// Where to write [default: the project's reports folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn run(mut args: Args, common: &CommonFlags) -> Result<Status> {
    // A job that only joins shards may have no checkout. Its page then quotes no source.
    let project =
        if common.config.is_some() { common.project()? } else { Project::discover_or_empty()? };
    if args.outcomes.is_empty() {
        let folder = project.reports_folder();
        if !folder.is_dir() {
            let advice = "run `samerun check` first, or name the outcomes to read";
            return Err(Error::Refused(format!("there is no {}; {advice}", folder.display())));
        }
        args.outcomes.push(folder);
    }
    let parts = documents::read(&args.outcomes)?;
    let is_joined = parts.len() > 1 || parts.iter().any(|part| part.outcome.shard.is_some());
    let names: Vec<String> =
        parts.iter().map(|part| project.relative(part.file.as_ref())).collect();
    let outcome = documents::join(parts);
    let folder = args.out.unwrap_or_else(|| project.reports_folder());
    let page = documents::write_into(&folder, &project, &outcome, is_joined)?;

    let terminal = session::terminal(common, &project);
    for game in &outcome.games {
        let own = outcome.findings.iter().filter(|finding| finding.game == game.name);
        terminal.show(&Event::GameFinished { game, findings: &own.cloned().collect::<Vec<_>>() });
    }
    if common.json {
        print(serde_json::json!(outcome));
    } else {
        print(printable(&format!("wrote {} from {}", project.relative(&page), names.join(", "))));
    }
    terminal.conclude(&outcome);
    if let Some(error) = outcome.error {
        print_error(&Error::Storage(error));
    }
    Ok(outcome.verdict.into())
}
