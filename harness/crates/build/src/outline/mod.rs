//! Guesses at a page's state and controls from the text of its scripts, for `init` to write down.

mod keys;
mod pointer;
mod state;
mod values;

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use oxc_span::SourceType;

pub use self::pointer::{Pointer, selector_of_id};
use crate::error::Source;
use crate::lint::code::{LintedFile, request};
use crate::syntax;

#[derive(Debug, Default)]
pub struct Outline {
    /// The members of an object literal that holds the state, such as `score`.
    pub state: Vec<String>,
    /// As `KeyboardEvent` codes.
    pub keys: Vec<String>,
    pub pointer: Pointer,
    pub uses_math_random: bool,
    /// The scripts that could not be parsed.
    pub unread: Vec<PathBuf>,
}

/// Reads a page's scripts, each with its file, and the files that they import. `folder` holds them.
pub fn outline(folder: &Path, scripts: Vec<(PathBuf, String)>) -> Outline {
    let mut outline = Outline::default();
    let (mut values, mut keys) = (values::Values::default(), keys::Keys::default());
    let mut seen: HashSet<PathBuf> =
        scripts.iter().flat_map(|it| crate::files::canonical(&it.0)).collect();
    let mut pending = VecDeque::from(scripts);
    while let Some((path, text)) = pending.pop_front() {
        if syntax::looks_like_library(path.strip_prefix(folder).unwrap_or(&path), &text) {
            continue;
        }
        let typed = SourceType::from_path(&path).ok().filter(|it| it.is_typescript());
        let language = typed.unwrap_or(SourceType::unambiguous().with_jsx(true));
        let source = Source { name: &path.to_string_lossy(), text: &text };
        let imports = syntax::analyse(source, language, |semantic| {
            let code = LintedFile::new(semantic);
            values.read(&code);
            keys.read(&code);
            outline.pointer.read(&code);
            outline.uses_math_random |=
                code.nodes().any(|node| code.global(node).as_deref() == Some("Math.random"));
            let requests = code.nodes().filter_map(|node| request(code.kind(node)));
            let own = requests.filter(|(specifier, _)| syntax::is_relative(specifier));
            Ok(Vec::from_iter(own.filter_map(|(specifier, _)| syntax::resolve(&path, specifier))))
        });
        let Ok(imports) = imports else {
            outline.unread.push(path);
            continue;
        };
        for import in imports.into_iter().filter(|it| SourceType::from_path(it).is_ok()) {
            if crate::files::canonical(&import).is_ok_and(|file| seen.insert(file)) {
                match syntax::read(&import) {
                    Ok(text) => pending.push_back((import, text)),
                    Err(_) => outline.unread.push(import),
                }
            }
        }
    }
    Outline { state: state::members(&values), keys: keys.codes(), ..outline }
}
