//! Reading JavaScript and TypeScript, and editing it as text so that every line stays in place.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::path::{Path, PathBuf};

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_semantic::{Semantic, SemanticBuilder};
use oxc_span::{GetSpan, SourceType, Span};

use crate::error::{Error, Result, Source};
use crate::files::{self, MIB};

pub const MAX_SOURCE_BYTES: u64 = 64 * MIB;
/// Comes before the name of a classic script's global function, in a bundle.
pub const GLOBAL_FUNCTION: &str = "__samerun$global$";
const MAX_NESTING: usize = 5000;

/// Reads a source file. Line ends become `\n`, which no program can tell and every engine counts alike.
pub fn read(path: &Path) -> Result<String> {
    Ok(files::read_text(path, MAX_SOURCE_BYTES)?.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Parses a text and gives `inspect` its tree and scopes; `semantic.nodes()` lists every node.
pub fn analyse<T: Send>(
    source: Source<'_>,
    language: SourceType,
    inspect: impl FnOnce(&Semantic<'_>) -> Result<T> + Send,
) -> Result<T> {
    let work = || {
        let allocator = Allocator::default();
        let parsed = Parser::new(&allocator, source.text, language).parse();
        let mut nesting = Nesting::default();
        nesting.visit_program(&parsed.program);
        if let Some(span) = nesting.too_deep {
            let message = format!("code is nested deeper than the limit of {MAX_NESTING} levels");
            return Err(source.mistake(range(span), message));
        }
        let builder = SemanticBuilder::new().with_check_syntax_error(true).with_build_nodes(true);
        let checked = builder.build(&parsed.program);
        if let Some(error) = parsed.diagnostics.errors().chain(checked.diagnostics.errors()).next()
        {
            // Earlier labels give context, such as the first of two declarations.
            let label = error.labels.iter().max_by_key(|label| (label.primary(), label.offset()));
            let (start, length) = label.map_or((0, 0), |label| (label.offset(), label.len()));
            return Err(source.mistake(range(Span::sized(start, length)), &error.message));
        }
        inspect(&checked.semantic)
    };
    // The parser recurses, at worst once a byte, before nesting can be measured.
    let stack_bytes = (64 * MIB as usize + source.text.len() * 4096).min(1024 * MIB as usize);
    std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(stack_bytes).spawn_scoped(scope, work);
        let parser = parser.map_err(Error::file(Path::new(source.name)))?;
        parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Applies to a script, such as a bundle, the edits that `plan` asks for.
pub fn rewrite(code: &str, plan: impl FnOnce(&Semantic<'_>, &mut Edits) + Send) -> Result<String> {
    analyse(Source { name: "the bundle", text: code }, SourceType::script(), |semantic| {
        let mut edits = Edits::default();
        plan(semantic, &mut edits);
        Ok(edits.apply(code))
    })
}

pub fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

#[derive(Default)]
struct Nesting {
    depth: usize,
    too_deep: Option<Span>,
}

impl<'a> Visit<'a> for Nesting {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            self.too_deep.get_or_insert(node.span());
        }
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.depth -= 1;
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        if self.too_deep.is_none() {
            walk::walk_expression(self, expression);
        }
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if self.too_deep.is_none() {
            walk::walk_statement(self, statement);
        }
    }
}

/// Changes to a text. Make an outer node's before those of the nodes in it, and add no line break.
#[derive(Clone, Debug, Default)]
pub struct Edits(Vec<(Span, Order, String)>);

/// The order of edits at one offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Closing(Reverse<usize>),
    Opening(usize),
    Replacing,
}

impl Edits {
    /// Adds text in front of whatever starts at `offset`.
    pub fn insert(&mut self, offset: u32, text: impl Into<String>) {
        self.0.push((Span::empty(offset), Order::Opening(self.0.len()), text.into()));
    }

    /// Adds text behind whatever ends at `offset`.
    pub fn append(&mut self, offset: u32, text: impl Into<String>) {
        self.0.push((Span::empty(offset), Order::Closing(Reverse(self.0.len())), text.into()));
    }

    pub fn wrap(&mut self, span: Span, before: impl Into<String>, after: impl Into<String>) {
        self.insert(span.start, before);
        self.append(span.end, after);
    }

    /// Replaces a span, keeping its line breaks after the new text. Edits inside it are dropped.
    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, Order::Replacing, text.into()));
    }

    pub fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(span, order, _)| (span.start, *order, Reverse(span.end)));
        let mut edited = String::with_capacity(text.len());
        let mut copied = 0;
        for (span, _, new) in &self.0 {
            let span = range(*span);
            if span.start >= copied {
                edited.push_str(&text[copied..span.start]);
                edited.push_str(new);
                copied = span.end;
                edited.extend(text[span].matches('\n'));
            }
        }
        edited + &text[copied..]
    }
}

/// Finds the line of an offset.
pub struct Lines(Vec<u32>);

impl Lines {
    pub fn new(text: &str) -> Self {
        let starts = text.match_indices('\n').map(|(newline, _)| newline as u32 + 1);
        Self(std::iter::once(0).chain(starts).collect())
    }

    /// Counted from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32
    }

    /// The offset at which the line that holds `offset` starts.
    pub fn start(&self, offset: u32) -> u32 {
        self.0[self.line(offset) as usize - 1]
    }
}

/// Spells out the two characters in a string literal that only some engines count as line ends.
pub fn escape_separators(literal: Span, code: &str, edits: &mut Edits) {
    let text = &code[range(literal)];
    for (at, separator) in text.match_indices(['\u{2028}', '\u{2029}']) {
        if !text[..at].ends_with('\\') {
            edits.replace(
                Span::sized(literal.start + at as u32, 3),
                separator.escape_unicode().to_string(),
            );
        }
    }
}

/// A path as an import spells it.
pub fn as_url(path: &str) -> String {
    path.replace('%', "%25").replace('?', "%3F").replace('#', "%23")
}

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

/// The path that an import's URL spells, and its query and fragment.
pub fn split_url(specifier: &str) -> (Cow<'_, str>, &str) {
    let (path, suffix) = specifier.split_at(specifier.find(['?', '#']).unwrap_or(specifier.len()));
    (percent_encoding::percent_decode_str(path).decode_utf8_lossy(), suffix)
}

/// The file that a bundler would take a relative import for, trying extensions and `index` files.
pub fn resolve(importer: &Path, specifier: &str) -> Option<PathBuf> {
    const ENDINGS: [&str; 5] = [".tsx", ".ts", ".jsx", ".js", ".json"];
    const COMPILED_FROM: [(&str, &str); 5] =
        [(".js", ".ts"), (".js", ".tsx"), (".jsx", ".tsx"), (".mjs", ".mts"), (".cjs", ".cts")];
    let specifier = &*split_url(specifier).0;
    let mut names = vec![specifier.to_owned()];
    names.extend(ENDINGS.map(|ending| format!("{specifier}{ending}")));
    names.extend(COMPILED_FROM.iter().filter_map(|(compiled, written)| {
        Some(format!("{}{written}", specifier.strip_suffix(compiled)?))
    }));
    names.extend(ENDINGS.map(|ending| format!("{specifier}/index{ending}")));
    names.iter().map(|name| importer.with_file_name(name)).find(|path| path.is_file())
}

/// Whether a script is someone else's, by its path within the project and by its look.
/// An empty `text` leaves it to the path.
pub fn looks_like_library(path: &Path, text: &str) -> bool {
    const FOLDERS: [&str; 5] =
        ["node_modules", "bower_components", "vendor", "third_party", "third-party"];
    const NAMES: [&str; 9] =
        ["jquery", "phaser", "pixi", "three", "p5", "matter", "howler", "lodash", "underscore"];
    /// People write lines that are far shorter, and files that are smaller.
    const MINIFIED_LINE: usize = 200;
    const BUNDLE_BYTES: usize = 500_000;
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    path.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder))
        || name.contains(".min.")
        || name.split(['.', '-']).next().is_some_and(|stem| NAMES.contains(&stem))
        || text.len() > BUNDLE_BYTES
        || text.len() > 5 * MINIFIED_LINE && text.len() > text.lines().count() * MINIFIED_LINE
}
