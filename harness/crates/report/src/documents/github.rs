//! What GitHub Actions shows: the job's summary, and annotations on lines of code.

use std::env;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::{clipped, plain_text};
use crate::event::{Finding, GameSummary, Outcome, Place};
use crate::files::{self, is_library};
use crate::project::Project;
use crate::{print_aside, printable};

const LONGEST_MESSAGE: usize = 4000;

/// Does nothing outside GitHub Actions. A summary that cannot be added changes no verdict.
pub fn publish(project: &Project, outcome: &Outcome, summary: &str) {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    if let Some(path) = variable("GITHUB_STEP_SUMMARY") {
        let file = File::options().create(true).append(true).open(&path);
        if let Err(error) = file.and_then(|mut file| file.write_all(summary.as_bytes())) {
            let path = printable(&path.to_string_lossy());
            print_aside(format!("warning: cannot add the job summary to {path}: {error}"));
        }
    }
    if variable("GITHUB_ACTIONS").is_some_and(|value| value != "false") {
        // An annotation's path starts at the repository, in which the project may be a folder.
        let workspace = variable("GITHUB_WORKSPACE").and_then(|w| files::canonical(w).ok());
        let folder = workspace.and_then(|workspace| project.root.strip_prefix(workspace).ok());
        for finding in &outcome.findings {
            print_aside(annotation(finding, folder.unwrap_or(Path::new(""))));
        }
        for warning in outcome.games.iter().flat_map(GameSummary::all_warnings) {
            let place = warning.place.map(|Place { file, line }| {
                let file = folder.unwrap_or(Path::new("")).join(file);
                format!("file={},line={line},", property(&files::portable(&file)))
            });
            let (title, text) = (property(&warning.kind), message(&warning.message));
            print_aside(format!("::warning {}title={title}::{text}", place.unwrap_or_default()));
        }
        if let Some(error) = &outcome.error {
            print_aside(format!("::error title=samerun could not finish::{}", message(error)));
        }
    }
}

fn annotation(finding: &Finding, folder: &Path) -> String {
    let own_place = finding.causes.iter().find_map(|cause| match (&cause.caller, &cause.file) {
        (Some(caller), _) => Some((&caller.file, Some(caller.line))),
        (None, Some(file)) if !is_library(file) => Some((file, cause.line)),
        _ => None,
    });
    let mut properties = String::new();
    if let Some((file, line)) = own_place {
        properties += &format!("file={},", property(&files::portable(&folder.join(file))));
        properties.extend(line.map(|line| format!("line={line},")));
    }
    let text = plain_text(finding);
    let (title, rows) = text.split_once('\n').unwrap_or((&text, ""));
    let level = if finding.allowed { "notice" } else { "error" };
    format!("::{level} {properties}title={}::{}", property(title), message(rows))
}

fn message(text: &str) -> String {
    printable(&clipped(text, LONGEST_MESSAGE)).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
