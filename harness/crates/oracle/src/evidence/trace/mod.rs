//! Traces: one machine's digests of many cases, in a file that needs no project to be read.

mod compare;
mod write;

use serde::Deserialize;
use serde_json::value::RawValue;

pub use compare::compare;
pub use write::{END, write};

use crate::case::Case;
use crate::case::file::{self, Object};
use crate::error::{Error, Result, Source};
use crate::files;
use crate::project::Game;

const FORMAT: u32 = 1;

/// One case's part of a trace.
struct Traced<'a> {
    game: String,
    version: u32,
    /// What wrote it.
    machine: String,
    about: CaseLine<'a>,
    /// The lines that follow the case's own.
    lines: &'a str,
}

#[derive(Deserialize)]
struct CaseLine<'a> {
    case: String,
    id: String,
    #[serde(borrow)]
    file: &'a RawValue,
}

fn id_of(game: &Game, case: &Case) -> String {
    let mut case = case.clone();
    case.tidy(&game.schema);
    files::sha256(file::write(&game.name, &game.schema, &case, &serde_json::Map::new()).as_bytes())
        [..16]
        .into()
}

pub(super) fn is_trace(text: &str) -> bool {
    let first = text.trim_start().lines().next().unwrap_or_default();
    first.starts_with("{\"format\":") && first.contains(",\"trace\":")
}

/// The lines of a trace that are about one case.
pub(super) fn lines_of<'a>(source: Source<'a>, game: &Game, case: &Case) -> Result<&'a str> {
    let id = id_of(game, case);
    let found = read(source)?.into_iter().find(|own| own.about.id == id);
    found.map(|own| own.lines).ok_or_else(|| {
        Error::Refused(format!("{} is a trace, and this case is not in it", source.name))
    })
}

fn read(source: Source<'_>) -> Result<Vec<Traced<'_>>> {
    let text = source.text.trim();
    if !is_trace(text) {
        return Err(source.mistake_in(text, "this is not a trace, as `samerun trace` writes it"));
    } else if !text.ends_with(END) {
        return Err(Error::Refused(format!(
            "{} is cut short: its last line is not `{END}`",
            source.name
        )));
    }
    let (mut cases, mut header, mut start, mut at) =
        (Vec::<Traced<'_>>::new(), (String::new(), 0, String::new()), None, 0);
    for line in text.split_inclusive('\n') {
        at += line.len();
        if line.starts_with("{\"format\":") {
            let object = Object::parse(source, line)?;
            object.require_format(FORMAT)?;
            (header, start) = (
                (
                    object.required("game")?,
                    object.count("version", u32::MAX)?,
                    object.required("trace")?,
                ),
                None,
            );
        } else if line.starts_with("{\"case\":") {
            let (game, version, machine) = header.clone();
            cases.push(Traced {
                game,
                version,
                machine,
                about: source.json(line)?,
                lines: &text[at..at],
            });
            start = Some(at);
        } else if let (Some(start), Some(last), false) =
            (start, cases.last_mut(), line.starts_with(END))
        {
            last.lines = &text[start..at];
        }
    }
    Ok(cases)
}
