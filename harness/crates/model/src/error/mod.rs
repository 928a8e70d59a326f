//! Why samerun could not do its job. A fault in a game is never one of these: it is a finding.

mod wording;

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// The result of anything in samerun that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why samerun could not do its job. On the command line, each of these is exit status 2.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mistake at a place in a user's file.
    #[error("{0}")]
    Mistake(Box<Mistake>),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A game could not be built.
    #[error("{0}")]
    Build(String),
    /// A runtime is missing or broken, or the game breaks its contract there.
    #[error("{runtime}: {reason}")]
    Runtime {
        /// The runtime's name.
        runtime: String,
        /// What went wrong.
        reason: String,
    },
    /// What was asked for makes no sense for this project, or would compare nothing.
    #[error("{0}")]
    Refused(String),
    /// Something that samerun stored is missing or damaged.
    #[error("{0}")]
    Storage(String),
    /// Ctrl-C.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// For `map_err`: names the file that an I/O error is about.
    #[doc(hidden)]
    pub fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.into(), source }
    }

    #[doc(hidden)]
    pub fn runtime(runtime: &str, reason: impl ToString) -> Self {
        Self::Runtime { runtime: runtime.into(), reason: reason.to_string() }
    }
}

/// A mistake in a user's file, with the line that holds it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mistake {
    /// The file, as the user would name it.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted in characters from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    line_text: String,
    span_in_line: Range<usize>,
}

impl Mistake {
    #[doc(hidden)]
    pub fn saying(self, message: impl ToString) -> Error {
        Error::Mistake(Box::new(Self { message: abridged(message.to_string()), ..self }))
    }
}

impl std::fmt::Display for Mistake {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const LONGEST_LINE_SHOWN: usize = 2000;
        let Self { file, line, column, message, .. } = self;
        if self.line_text.len() > LONGEST_LINE_SHOWN {
            return write!(f, "{message}\n --> {file}:{line}:{column}");
        }
        let snippet = Snippet::source(self.line_text.as_str())
            .path(file.as_str())
            .line_start(*line)
            .annotation(AnnotationKind::Primary.span(self.span_in_line.clone()));
        let report = [Level::ERROR.no_name().primary_title(message.as_str()).element(snippet)];
        f.write_str(&Renderer::plain().render(&report))
    }
}

/// A user's file, to point into.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Source<'_> {
    /// The error for a mistake in these bytes of the text.
    pub fn mistake(&self, span: Range<usize>, message: impl ToString) -> Error {
        self.place(span).saying(message)
    }

    /// These bytes of the text, for a mistake that may be found in them later.
    pub fn place(&self, span: Range<usize>) -> Mistake {
        let start = self.text.floor_char_boundary(span.start);
        let (before, after) = self.text.split_at(start);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = start + after.find(['\r', '\n']).unwrap_or(after.len());
        let end = self.text.ceil_char_boundary(span.end.clamp(start, line_end));
        Mistake {
            file: self.name.into(),
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            message: String::new(),
            line_text: self.text[line_start..line_end].into(),
            span_in_line: start - line_start..end - line_start,
        }
    }

    /// The error for a mistake in `part`, which is a slice of the text.
    pub fn mistake_in(&self, part: &str, message: impl ToString) -> Error {
        self.mistake(self.span_of(part), message)
    }

    /// The error for what a JSON or TOML reader said about these bytes, in a user's words.
    pub fn unreadable(&self, span: Range<usize>, said: &str) -> Error {
        let rest = &self.text[self.text.floor_char_boundary(span.start)..];
        let marked = &rest[..rest.ceil_char_boundary(span.len().max(1))];
        let message = wording::without_type_names(said);
        if self.text.trim_start().starts_with("```") {
            return self.mistake(span, "this is a Markdown fence; delete it and the closing one");
        }
        match wording::stray_character(marked).filter(|_| !wording::is_about_type(said)) {
            Some(advice) => self.mistake(span, format!("{message}; {advice}")),
            None => self.mistake(span, message),
        }
    }

    /// Reads `part`, a slice of the text, as JSON.
    pub fn json<'a, T: serde::Deserialize<'a>>(&self, part: &'a str) -> Result<T> {
        serde_json::from_str(part).map_err(|error| self.json_mistake(part, &error))
    }

    /// The error for what serde said of `part`.
    pub(crate) fn json_mistake(&self, part: &str, error: &serde_json::Error) -> Error {
        let line = part.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(part);
        let start = line.floor_char_boundary(error.column().saturating_sub(1));
        let span = self.span_of(&line[start..line.ceil_char_boundary(start + 1)]);
        let text = error.to_string();
        let said = text.rsplit_once(" at line ").map_or(text.as_str(), |(head, _)| head);
        match wording::json_habit(&line[start..], said) {
            _ if part.trim().is_empty() => self.mistake(span, "expected JSON, and it is empty"),
            Some(advice) if error.is_syntax() => self.mistake(span, format!("{said}; {advice}")),
            _ => self.unreadable(span, said),
        }
    }

    fn span_of(&self, part: &str) -> Range<usize> {
        let start = (part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize);
        start..start + part.len()
    }
}

/// A message quotes the file, in which a name may be megabytes long.
fn abridged(message: String) -> String {
    const KEPT_AT_EACH_END: usize = 400;
    if message.len() <= 3 * KEPT_AT_EACH_END {
        return message;
    }
    let start = &message[..message.floor_char_boundary(KEPT_AT_EACH_END)];
    let end = &message[message.ceil_char_boundary(message.len() - KEPT_AT_EACH_END)..];
    format!("{start} … {end}")
}

/// The end of a message about an unknown name: the nearest known one, and all of them.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let remoteness = |other: &&&str| {
        let distance = spelling_distance(name, other);
        let is_cut_short = name.len() > 2 && other.starts_with(name);
        if is_cut_short { distance.min(2) } else { distance }
    };
    match known.iter().min_by_key(remoteness) {
        None => "there are none".into(),
        Some(nearest) if known.len() == 1 => format!("did you mean `{nearest}`?"),
        Some(nearest) => format!("did you mean `{nearest}`? (known: {})", known.join(", ")),
    }
}

/// How many slips of the hand lie between two names, whatever their case.
pub fn spelling_distance(one: &str, other: &str) -> usize {
    // The work is the product of the lengths.
    let start = |name: &str| name[..name.floor_char_boundary(100)].to_lowercase();
    strsim::damerau_levenshtein(&start(one), &start(other))
}
