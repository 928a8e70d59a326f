//! Code whose every line knows where it comes from, and the source maps that tell.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use oxc_sourcemap::{SourceMap, Token};
use oxc_span::{GetSpan, SourceType};

use crate::error::{Error, Result, Source};
use crate::event::Place;
use crate::files::{self, MIB};
use crate::project::Project;
use crate::syntax;

const MARKER: &str = "//# sourceMappingURL=";
const MOST_MAP_BYTES: u64 = 256 * MIB;

#[derive(Clone, Debug, Default)]
pub struct Mapped {
    /// Whole lines, each with its line break.
    pub text: String,
    /// Where each line comes from.
    pub places: Vec<Option<Place>>,
}

impl Mapped {
    /// Text that stands in a file from `first_line` on.
    pub fn of_file(file: &str, first_line: u32, text: String) -> Self {
        let lines = (first_line..).take(text.lines().count());
        Self { places: lines.map(|line| Some(Place { file: file.into(), line })).collect(), text }
    }

    /// Adds lines that are samerun's own.
    pub fn push(&mut self, text: &str) {
        self.push_placed(text, &[]);
    }

    /// Adds text, and a line break after it.
    pub fn push_placed(&mut self, text: &str, places: &[Option<Place>]) {
        self.text.extend([text, "\n"]);
        let lines = 0..=text.matches('\n').count();
        self.places.extend(lines.map(|at| places.get(at).cloned().flatten()));
    }
}

/// What a bundler printed, with its map inline and its sources named from the project's folder.
pub fn of_bundler(project: &Project, printed: &str) -> Result<Mapped, String> {
    let (code, url) = printed.rsplit_once(MARKER).ok_or("it is missing")?;
    let json = inline(url.trim_end())?;
    let map = SourceMap::from_json_string(&json).map_err(|error| error.to_string())?;
    let files = sources(project, &project.root, &map);
    Ok(one_place_a_line(code, &map, &files, |_, before| may_end_a_line(before)))
}

/// A file's text by the map that it names. `None` if there is none, or none of its sources is here.
pub fn follow(project: &Project, path: &Path, text: &str) -> Result<Option<Mapped>> {
    let last_line = text.trim_end().rsplit('\n').next().unwrap_or_default();
    let Some(url) = last_line.strip_prefix(MARKER) else { return Ok(None) };
    let name = project.relative(path);
    let unusable = |cause: String| {
        Error::Build(format!("{name} names a source map that cannot be read: {cause}"))
    };
    let is_inline = url.starts_with("data:");
    let beside =
        if is_inline { path.into() } else { path.with_file_name(&*syntax::split_url(url).0) };
    // Libraries are often copied without their maps.
    if !beside.is_file() {
        return Ok(None);
    }
    let json = match is_inline {
        true => inline(url).map_err(unusable)?,
        false => files::read_text(&beside, MOST_MAP_BYTES)?,
    };
    let map = SourceMap::from_json_string(&json).map_err(|error| unusable(error.to_string()))?;
    let folder = beside.with_file_name(map.get_source_root().unwrap_or_default());
    let files = sources(project, &folder, &map);
    if files.iter().all(Option::is_none) {
        return Ok(None);
    }
    // The map may be stale, so a line is broken only where the code itself allows.
    let code = &text[..text.trim_end().len() - last_line.len()];
    let starts = syntax::analyse(
        Source { name: &name, text: code },
        SourceType::unambiguous(),
        |semantic| {
            let kinds = || semantic.nodes().iter().map(|node| node.kind());
            let all: HashSet<u32> = kinds().map(|kind| kind.span().start).collect();
            let statements = kinds().filter(|kind| kind.is_statement());
            Ok((all, statements.map(|kind| kind.span().start).collect::<HashSet<u32>>()))
        },
    );
    // Whoever parses the file next says what is wrong with it.
    let Ok((nodes, statements)) = starts else { return Ok(None) };
    Ok(Some(one_place_a_line(code, &map, &files, |offset, before| {
        statements.contains(&offset) || nodes.contains(&offset) && may_end_a_line(before)
    })))
}

fn inline(url: &str) -> Result<String, String> {
    let (kind, contents) = url.split_once(',').unwrap_or_default();
    let bytes = match kind.ends_with("base64") {
        true => BASE64_STANDARD.decode(contents).map_err(|error| error.to_string())?,
        false => percent_encoding::percent_decode_str(contents).collect(),
    };
    String::from_utf8(bytes).map_err(|error| error.to_string())
}

/// Each source's name in the project. A package's own map may name files on its author's machine.
fn sources(project: &Project, folder: &Path, map: &SourceMap<'_>) -> Vec<Option<String>> {
    let find = |source: &str| {
        let source = percent_encoding::percent_decode_str(source).decode_utf8_lossy();
        // Such as `webpack://game/./src/a.js`, which counts from the package's folder.
        let candidates: Vec<PathBuf> = match source.split_once("://") {
            // On Windows, a drive follows the slash.
            Some(("file", path)) => {
                let from_drive =
                    Some(path.trim_start_matches('/')).filter(|own| Path::new(own).is_absolute());
                vec![from_drive.unwrap_or(path).into()]
            }
            Some((_, named)) => {
                let path = named.split_once('/').map_or(named, |(_, path)| path);
                folder.ancestors().map(|above| above.join(path)).collect()
            }
            None => vec![folder.join(&*source)],
        };
        let found = candidates.iter().find(|path| path.is_file());
        let path = found.or(candidates.first().filter(|_| files::is_library(&source)))?;
        Some(project.relative(&files::normalized(path)))
    };
    map.get_sources().map(|source| find(source.unwrap_or_default())).collect()
}

/// Breaks up the lines that a bundler has joined, so that a line alone tells the place: engines
/// disagree on columns, and instrumenting moves them. `may_break` takes an offset and the code before it.
fn one_place_a_line(
    code: &str,
    map: &SourceMap<'_>,
    files: &[Option<String>],
    may_break: impl Fn(u32, &str) -> bool,
) -> Mapped {
    let place = |token: &Token| {
        let file = files.get(token.get_source_id()? as usize)?.clone()?;
        Some(Place { file, line: token.get_src_line().saturating_add(1) })
    };
    let origin = |token: &Token| (token.get_source_id(), token.get_src_line());
    let mut output = Mapped::default();
    let mut tokens = map.get_tokens().peekable();
    for (number, line) in (0..).zip(code.lines()) {
        let mut on_line =
            std::iter::from_fn(|| tokens.next_if(|next| next.get_dst_line() == number));
        let line_offset = line.as_ptr() as usize - code.as_ptr() as usize;
        // Columns count UTF-16 units.
        let offsets: Option<Vec<usize>> = (!line.is_ascii())
            .then(|| line.char_indices().flat_map(|(at, own)| vec![at; own.len_utf16()]).collect());
        // esbuild starts an indented line with a filler, which repeats the mapping before it.
        let indent = line.len() - line.trim_start().len();
        let (mut start, mut current) = (0, on_line.next());
        for token in on_line {
            let column = token.get_dst_col() as usize;
            let at = offsets.as_ref().map_or(Some(column), |own| own.get(column).copied());
            let Some(at) = at else { continue };
            if at <= indent {
                current = Some(token);
            } else if current.as_ref().map(origin) != Some(origin(&token))
                && line.get(start..at).is_some_and(|own| may_break((line_offset + at) as u32, own))
            {
                output.push_placed(&line[start..at], &[current.as_ref().and_then(place)]);
                (start, current) = (at, Some(token));
            }
        }
        output.push_placed(&line[start..], &[current.as_ref().and_then(place)]);
    }
    output
}

/// After punctuation, a line break never ends a statement early.
fn may_end_a_line(code: &str) -> bool {
    code.trim_end().ends_with(|last| ",.;:?([{=<>+-*/%&|^".contains(last))
}
