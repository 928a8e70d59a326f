//! Turns a run's events and outcome into output for people and programs.

pub mod context;
pub mod documents;
mod finding;
mod progress;
mod terminal;
mod worth;

use samerun_build::syntax;
use samerun_model::{case, error, event, files, project, sys};

pub use finding::{Whereabouts, render};
pub use terminal::Terminal;

/// How the user starts samerun. The npm package's launcher says when that is through npx.
pub fn own_command() -> &'static str {
    if std::env::var_os("SAMERUN_FROM_NPM").is_some() { "npx samerun" } else { "samerun" }
}

/// Users' text with its control characters spelled out, so that it cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let steers = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// The same for a name, which must not start a line that reads as samerun's own.
fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// At most `most` characters of a text.
fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// Line numbers in order, with each run of them as one range.
fn line_ranges(lines: &[u32], dash: char) -> Vec<String> {
    let range = |lines: &[u32]| match lines {
        [first, .., last] => format!("{first}{dash}{last}"),
        _ => lines[0].to_string(),
    };
    lines.chunk_by(|a, b| a.saturating_add(1) == *b).map(range).collect()
}

/// Prints a line on standard output. A closed pipe is no error: the reader has what it wanted.
pub fn print(line: impl std::fmt::Display) {
    use std::io::Write;
    let _ = writeln!(anstream::stdout(), "{line}");
}

/// Prints a line on standard error.
pub fn print_aside(line: impl std::fmt::Display) {
    use std::io::Write;
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// A number with thousands separators, and a noun that agrees with it.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// What fails an outcome, in a few words.
fn failures(outcome: &event::Outcome) -> String {
    let open = outcome.findings.iter().filter(|finding| !finding.allowed).count() as u64;
    match (open, outcome.denied_warnings().len() as u64) {
        (_, 0) => count(open, "finding"),
        (0, denied) => count(denied, "warning"),
        (_, denied) => format!("{} and {}", count(open, "finding"), count(denied, "warning")),
    }
}
