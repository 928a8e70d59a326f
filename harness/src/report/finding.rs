//! A finding as a terminal shows it: what, where, why, and what to type next.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{count, printable};
use crate::event::{Cause, Finding};

const BAD: Style = AnsiColor::Red.on_default().bold();
const ACCEPTED: Style = AnsiColor::Yellow.on_default().bold();
const LABEL: Style = AnsiColor::Cyan.on_default();
const LABEL_WIDTH: usize = 17;
const OTHER_FIELDS_SHOWN: usize = 6;

/// `project` is the project's folder as the user would name it from here, ending in a slash.
pub fn render(finding: &Finding, project: &str) -> String {
    let detail = &finding.detail;
    let (style, prefix) = if finding.allowed { (ACCEPTED, "allowed ") } else { (BAD, "") };
    let subject = finding.path.as_deref().unwrap_or(&finding.message);
    let mut text = format!(
        "{style}{prefix}{}{style:#} in {} at tick {}: {}",
        finding.kind,
        printable(&finding.game),
        finding.tick,
        printable(subject)
    );
    let mut row = |label: &str, value: &str| {
        let value = printable(value).replace('\n', &format!("\n{}", " ".repeat(LABEL_WIDTH + 3)));
        let _ = write!(text, "\n  {LABEL}{:LABEL_WIDTH$}{LABEL:#} {value}", printable(label));
    };
    let growth = detail.growth.as_ref().map(|growth| growth.summary.as_str());
    let remarks: Vec<&str> = detail.remark.as_deref().into_iter().chain(growth).collect();
    for (position, group) in finding.groups.iter().enumerate() {
        let is_last = position + 1 == finding.groups.len();
        let remarks = if is_last && !remarks.is_empty() {
            format!("   ({})", remarks.join("; "))
        } else {
            String::new()
        };
        row(&group.runtimes.join(", "), &format!("{}{remarks}", group.value));
    }
    for field in detail.fields.iter().skip(1).take(OTHER_FIELDS_SHOWN) {
        let sides: Vec<String> = field
            .groups
            .iter()
            .map(|group| format!("{} in {}", group.value, group.runtimes.join(", ")))
            .collect();
        row("also", &format!("{}: {}", field.path, sides.join("; ")));
    }
    if let Some(more @ 1..) = detail.fields.len().checked_sub(OTHER_FIELDS_SHOWN + 1) {
        row("also", &format!("{} (--json lists them)", count(more as u64, "more field")));
    }
    if finding.path.is_some() {
        row("what", &finding.message);
    }
    finding.causes.iter().for_each(|cause| row("cause", &describe(cause)));
    if finding.causes.is_empty() {
        row("cause", "unknown");
    }
    detail.reason.iter().for_each(|reason| row("allowed because", reason));
    detail.help.iter().for_each(|help| row("help", help));
    if let Some(before) = detail.shrunk_from {
        let ticks = detail.case["ticks"].as_u64().unwrap_or_default();
        let size = |ticks, changes: usize| {
            format!("{} and {}", count(ticks, "tick"), count(changes as u64, "input"))
        };
        row(
            "shrunk",
            &format!(
                "{} to {}",
                size(before.ticks.into(), before.changes),
                size(ticks, finding.changes)
            ),
        );
    }
    if let Some(repro) = &finding.repro {
        let path = if repro.starts_with('/') { repro.clone() } else { format!("{project}{repro}") };
        let config = if project.split('/').all(|part| matches!(part, "" | "..")) {
            String::new()
        } else {
            format!(" --config {}", quoted(&format!("{project}samerun.toml")))
        };
        row("replay", &format!("samerun replay {}{config}", quoted(&path)));
    }
    text
}

fn describe(cause: &Cause) -> String {
    let place = match (&cause.file, cause.line) {
        (Some(file), Some(line)) => format!(" at {file}:{line}"),
        (Some(file), None) => format!(" in {file}"),
        _ => String::new(),
    };
    let caller =
        cause.caller.as_ref().map(|caller| format!(", called from {caller}")).unwrap_or_default();
    format!("{}{place}{caller}", cause.message)
}

/// A word that a POSIX shell reads back unchanged.
fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "/._-%".contains(c)) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
