//! Hazards that can be seen in a game's JavaScript or TypeScript without running it.
//!
//! A *hazard* is code that may differ between runs or engines. Whether it does is for `check` to
//! say. The pass reads the game's own files, one at a time, and no installed package.

mod code;
mod numbers;
pub mod output;
mod reach;
mod rules;
mod suppress;

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use oxc_ast::AstKind;
use oxc_ast::ast::Expression;
use oxc_span::{SourceType, Span};
use serde::Serialize;

use self::code::LintedFile;
use self::reach::Flow;
use self::rules::{PossibleHazard, Rule};
use crate::error::{Error, Result, Source};
use crate::project::{Game, Project};
use crate::state::{Path as StatePath, Step};
use crate::syntax::{self, Lines, range};

/// Counted from 1, and columns in characters.
#[derive(Clone, Debug, Serialize)]
pub struct Hazard {
    rule: Rule,
    file: String,
    line: u32,
    column: usize,
    /// One past the last character, on the same line.
    end_column: usize,
    message: String,
    help: &'static str,
    games: Vec<String>,
    #[serde(skip)]
    line_text: String,
    #[serde(skip)]
    is_suppressed: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Linted {
    pub hazards: Vec<Hazard>,
    pub suppressed: usize,
    pub files: BTreeSet<String>,
    /// Games that have no JavaScript.
    pub skipped: Vec<String>,
    /// What the games import from packages, which is not read.
    pub packages: BTreeSet<String>,
}

/// What one file holds.
#[derive(Default)]
struct Scan {
    hazards: Vec<(Hazard, Flow)>,
    /// Each with whether it passes its exports on.
    imports: Vec<(PathBuf, bool)>,
    packages: Vec<String>,
    /// The names of the properties whose values it uses.
    properties_read: HashSet<String>,
    /// Whether it has a `state` hook that names each field that it takes from the game.
    state_picks_fields: bool,
}

pub fn lint(project: &Project, games: &[&Game]) -> Result<Linted> {
    let mut linted = Linted::default();
    let mut found: BTreeMap<_, Hazard> = BTreeMap::new();
    for game in games {
        if game.sources.js.is_empty() {
            linted.skipped.push(game.name.clone());
        }
        for entry in &game.sources.js {
            for hazard in implementation(project, game, entry, &mut linted)? {
                let place = (hazard.file.clone(), hazard.line, hazard.column, hazard.rule);
                let games = &mut found.entry(place).or_insert(hazard).games;
                if !games.contains(&game.name) {
                    games.push(game.name.clone());
                }
            }
        }
    }
    if linted.files.is_empty() {
        return Err(Error::Refused(format!(
            "nothing to lint: there is no JavaScript or TypeScript of your own in {}; for Rust, run `cargo clippy`",
            games.iter().map(|game| format!("`{}`", game.name)).collect::<Vec<_>>().join(", ")
        )));
    }
    linted.suppressed = found.values().filter(|hazard| hazard.is_suppressed).count();
    linted.hazards = found.into_values().filter(|hazard| !hazard.is_suppressed).collect();
    Ok(linted)
}

/// The hazards in one entry file and all that it imports.
fn implementation(
    project: &Project,
    game: &Game,
    entry: &Path,
    linted: &mut Linted,
) -> Result<Vec<Hazard>> {
    let mut pending = VecDeque::from([(entry.to_path_buf(), true)]);
    let (mut seen, mut whole) = (HashSet::new(), Scan::default());
    while let Some((path, has_hooks)) = pending.pop_front() {
        let path = path.canonicalize().map_err(Error::file(&path))?;
        let file = project.relative(&path);
        let Ok(language) = SourceType::from_path(&path) else { continue };
        if crate::files::is_library(&file) {
            linted.packages.insert(file);
        } else if seen.insert(path.clone()) {
            let scan = scan(&path, &file, language, has_hooks)?;
            pending
                .extend(scan.imports.into_iter().map(|(path, passes)| (path, passes && has_hooks)));
            whole.hazards.extend(scan.hazards);
            whole.properties_read.extend(scan.properties_read);
            whole.state_picks_fields |= scan.state_picks_fields;
            linted.packages.extend(scan.packages);
            linted.files.insert(file);
        }
    }
    let ignored = game.declaration.get("ignore").cloned().and_then(|paths| paths.try_into().ok());
    let ignored: Vec<StatePath> = ignored.unwrap_or_default();
    let is_hidden = |field: &String| {
        let is_ignored = ignored.contains(&StatePath(vec![Step::Key(field.clone())]));
        (whole.state_picks_fields || is_ignored) && !whole.properties_read.contains(field)
    };
    let matters = |reach: &Flow| match reach {
        Flow::Fields(fields) => !fields.iter().all(is_hidden),
        Flow::Anywhere => true,
    };
    Ok(whole.hazards.iter().filter(|(_, reach)| matters(reach)).map(|(h, _)| h.clone()).collect())
}

fn scan(path: &Path, file: &str, language: SourceType, has_hooks: bool) -> Result<Scan> {
    let text = syntax::read(path)?;
    let source = Source { name: file, text: &text };
    let language = language.with_jsx(language.is_jsx() || language.is_javascript());
    syntax::analyse(source, language, |semantic| {
        let code = LintedFile::new(semantic, has_hooks);
        let lines = Lines::new(&text);
        let suppressions = suppress::read(source, semantic, &lines)?;
        let mut scan = Scan {
            properties_read: reach::properties_read(&code),
            state_picks_fields: reach::state_picks_fields(&code),
            ..Scan::default()
        };
        for possible in rules::possible_hazards(&code) {
            let mut hazard = hazard(source, &lines, &possible);
            hazard.is_suppressed = suppressions.iter().any(|s| s.covers(hazard.rule, hazard.line));
            scan.hazards.push((hazard, possible.reach));
        }
        for (specifier, span, passes_on) in
            semantic.nodes().iter().filter_map(|n| request(n.kind()))
        {
            if !syntax::is_relative(specifier) {
                scan.packages.push(specifier.into());
            } else if let Some(imported) = syntax::resolve(path, specifier) {
                scan.imports.push((imported, passes_on));
            } else if path.with_file_name(specifier).is_dir() {
                scan.packages.push(specifier.into());
            } else if syntax::resolve(path, &format!("{specifier}.d")).is_none() {
                return Err(source.mistake(range(span), format!("there is no file `{specifier}`")));
            }
        }
        Ok(scan)
    })
}

/// The file that a node brings in, and whether it passes that file's exports on.
fn request(node: AstKind<'_>) -> Option<(&str, Span, bool)> {
    let (literal, passes_on) = match node {
        AstKind::ImportDeclaration(it) if it.import_kind.is_value() => (&it.source, false),
        AstKind::ExportFromDeclaration(it) if it.export_kind.is_value() => (&it.source, true),
        AstKind::ExportAllDeclaration(it) if it.export_kind.is_value() => (&it.source, true),
        AstKind::CallExpression(call) => (call.common_js_require()?, false),
        AstKind::ImportExpression(import) => match &import.source {
            Expression::StringLiteral(literal) => (&**literal, false),
            _ => return None,
        },
        _ => return None,
    };
    Some((literal.value.as_str(), literal.span, passes_on))
}

fn hazard(source: Source<'_>, lines: &Lines, possible: &PossibleHazard) -> Hazard {
    /// Longer lines are minified code, and are not shown.
    const LONGEST_LINE: usize = 2000;
    let PossibleHazard { rule, span, .. } = *possible;
    let line_start = lines.start(span.start) as usize;
    let first_line = |text: &'_ str| text.find('\n').unwrap_or(text.len());
    let (rest, marked) = (&source.text[line_start..], &source.text[range(span)]);
    let column = source.text[line_start..span.start as usize].chars().count() + 1;
    let line_text = Some(&rest[..first_line(rest)]).filter(|line| line.len() <= LONGEST_LINE);
    Hazard {
        rule,
        file: source.name.into(),
        line: lines.line(span.start),
        column,
        end_column: column + marked[..first_line(marked)].chars().count(),
        message: possible.message.clone(),
        help: rule.help(),
        games: Vec::new(),
        line_text: line_text.unwrap_or_default().into(),
        is_suppressed: false,
    }
}
