//! The files in `reports/`: one outcome as JSON, JUnit XML, Markdown and a web page.

mod github;
mod join;
mod junit;
mod markdown;
mod page;
mod stored;

use std::path::{Path, PathBuf};

pub use join::join;
pub use stored::read;

use crate::error::Result;
use crate::event::{Finding, Outcome, Verdict};
use crate::project::Project;
use crate::{clipped, context, files};

/// Writes every report of a run's outcome.
pub fn write(project: &Project, outcome: &Outcome) -> Result<()> {
    write_into(&project.reports_folder(), project, outcome, false).map(drop)
}

/// Writes every report into `folder`, and gives the page's path.
pub fn write_into(
    folder: &Path,
    project: &Project,
    outcome: &Outcome,
    is_joined: bool,
) -> Result<PathBuf> {
    let [json, xml, summary, html] = match outcome.shard {
        None => [stored::WHOLE_RUN, "junit.xml", "summary.md", "report.html"].map(String::from),
        Some(shard) => ["json", "junit.xml", "summary.md", "html"]
            .map(|ending| format!("shard-{}-of-{}.{ending}", shard.index, shard.count)),
    };
    let save = |name: &str, text: &str| files::write_output(&folder.join(name), text.as_bytes());
    let started = outcome.started.clone().unwrap_or_else(context::started);
    let markdown = markdown::render(outcome, &started);
    save(&json, &stored::render(outcome, is_joined))?;
    save(&xml, &junit::render(outcome)?)?;
    save(&summary, &markdown)?;
    save(&html, &page::render(project, outcome, &started)?)?;
    github::publish(project, outcome, &markdown);
    Ok(folder.join(html))
}

/// The verdict in a few words.
fn headline(outcome: &Outcome) -> String {
    let allowed = outcome.findings.iter().filter(|finding| finding.allowed).count();
    let open = match outcome.verdict {
        Verdict::Error => return "The run could not finish".into(),
        Verdict::Pass => "No findings".into(),
        Verdict::Fail => crate::failures(outcome),
    };
    if allowed > 0 { format!("{open}, and {allowed} allowed") } else { open }
}

/// A finding as the terminal shows it, without colours. Its first line is its title.
fn plain_text(finding: &Finding) -> String {
    anstream::adapter::strip_str(&super::finding::render(finding, &crate::Whereabouts::default()))
        .to_string()
}
