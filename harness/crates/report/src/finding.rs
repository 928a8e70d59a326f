//! A finding as a terminal shows it: what, where, why, and what to type next.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{count, one_line, own_command, printable};
use crate::event::{Attempt, Cause, Finding, Kind};
use crate::project::{FILE_NAME, Project};
use crate::sys::quoted;

const BAD: Style = AnsiColor::Red.on_default().bold();
const ACCEPTED: Style = AnsiColor::Yellow.on_default().bold();
const LABEL: Style = AnsiColor::Cyan.on_default();
const LABEL_WIDTH: usize = 17;
const WIDEST_LABEL: usize = 44;
const OTHER_FIELDS_SHOWN: usize = 4;

/// A finding in one line.
pub fn title(finding: &Finding) -> String {
    let (style, prefix) = if finding.allowed { (ACCEPTED, "allowed ") } else { (BAD, "") };
    let subject = finding.path.as_deref().unwrap_or(&finding.message);
    format!(
        "{style}{prefix}{}{style:#} in {} at tick {}: {}",
        finding.kind,
        one_line(&finding.game),
        finding.tick,
        one_line(subject.lines().next().unwrap_or_default())
    )
}

/// Where a project is, seen from the folder in which a printed command will be typed.
#[derive(Default)]
pub struct Whereabouts {
    /// It ends in a slash, or is empty.
    folder: String,
    is_elsewhere: bool,
}

impl Whereabouts {
    pub fn from_here(project: &Project) -> Self {
        Self { folder: project.folder_from(".".as_ref()), is_elsewhere: !project.is_nearest() }
    }

    pub fn from_anywhere(project: &Project) -> Self {
        Self { folder: format!("{}/", crate::files::portable(&project.root)), is_elsewhere: true }
    }

    /// `config` is the project's file, where it has not the usual name.
    pub fn replay_command(&self, repro: &str, config: Option<&str>) -> String {
        let folder = &self.folder;
        let path = if std::path::Path::new(repro).has_root() {
            repro.into()
        } else {
            format!("{folder}{repro}")
        };
        let config = config.or(self.is_elsewhere.then_some(FILE_NAME));
        let flag = config.map(|name| format!(" --config {}", quoted(&format!("{folder}{name}"))));
        format!("{} replay {}{}", own_command(), quoted(&path), flag.unwrap_or_default())
    }
}

pub fn render(finding: &Finding, project: &Whereabouts) -> String {
    let mut text = title(finding);
    let rows = rows(finding, project);
    let widths = rows.iter().map(|(label, _)| label.chars().count() + 2);
    let width = widths.filter(|width| *width <= WIDEST_LABEL).fold(LABEL_WIDTH, usize::max);
    let next_line = format!("\n{}", " ".repeat(width + 3));
    for (label, value) in rows {
        // Values stay under one another, where the eye can compare them.
        let gap = if label.chars().count() > width { &next_line } else { " " };
        let value = printable(&value).replace('\n', &next_line);
        let _ = write!(text, "\n  {LABEL}{label:width$}{LABEL:#}{gap}{value}");
    }
    text
}

fn rows(finding: &Finding, project: &Whereabouts) -> Vec<(String, String)> {
    let detail = &finding.detail;
    let mut rows = Vec::new();
    let mut row = |label: &str, value: &str| rows.push((one_line(label), value.to_owned()));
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
        let values: Vec<&str> = field.groups.iter().map(|group| group.value.as_str()).collect();
        let own_sides = field.groups.iter().map(|group| &group.runtimes);
        let is_split_alike = own_sides.eq(finding.groups.iter().map(|group| &group.runtimes));
        let sides = if is_split_alike { values.join(" against ") } else { sides.join("; ") };
        row("also", &format!("{}: {sides}", field.path));
    }
    if let Some(more @ 1..) = detail.fields.len().checked_sub(OTHER_FIELDS_SHOWN + 1) {
        row("also", &format!("{} (--json lists them)", count(more as u64, "more field")));
    }
    if !detail.spreads_to.is_empty() {
        let shown = &detail.spreads_to[..detail.spreads_to.len().min(OTHER_FIELDS_SHOWN)];
        let more = if shown.len() < detail.spreads_to.len() {
            ", and more (--json lists them)"
        } else {
            ""
        };
        row("spreads to", &format!("{}{more}", shown.join(", ")));
    }
    if let Some(evidence) = &detail.evidence {
        let agreed = evidence
            .last_agreeing_tick
            .map_or("no tick agrees".into(), |tick| format!("tick {tick} is the last that agrees"));
        row(
            "window",
            &format!(
                "{agreed}, and tick {} is the first that does not",
                evidence.first_differing_tick
            ),
        );
        evidence.reproduced.iter().for_each(|how| row("reproduced", how));
        if !evidence.confirmed {
            attempts(&evidence.tried).iter().for_each(|line| row("tried", line));
        }
    }
    // Of a mismatch, the values and the cause say it all.
    if finding.path.is_some() && finding.kind != Kind::Mismatch {
        row("what", &finding.message);
    }
    finding.causes.iter().for_each(|cause| row("cause", &describe(cause)));
    if finding.causes.is_empty() {
        row("cause", if detail.unfinished { "not looked for yet" } else { "unknown" });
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
    if detail.unfinished {
        row("unfinished", "the next check goes on shrinking and explaining it");
    }
    if let Some(repro) = &finding.repro {
        row("replay", &project.replay_command(repro, detail.config.as_deref()));
    }
    rows
}

/// One line for each result, naming the sides that had it.
fn attempts(tried: &[Attempt]) -> Vec<String> {
    let mut results: Vec<(&str, Vec<String>)> = Vec::new();
    for Attempt { side, runs, result } in tried {
        let side =
            if *runs > 1 { format!("{side} ({})", count(*runs, "run")) } else { side.clone() };
        match results.iter_mut().find(|(known, _)| known == result) {
            Some((_, sides)) => sides.push(side),
            None => results.push((result, vec![side])),
        }
    }
    results.into_iter().map(|(result, sides)| format!("{}: {result}", sides.join(", "))).collect()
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
