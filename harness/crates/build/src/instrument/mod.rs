//! Rewritten builds that show what a game does inside. No verdict rests on one alone.

pub mod edited;
pub mod js_coverage;
mod js_work;
pub mod line_map;
mod operators;
pub mod wasm_coverage;
mod wasm_lines;
pub mod wasm_signs;
mod writes;

use oxc_ast::AstKind;
use oxc_span::{GetSpan, Span};
use serde::{Deserialize, Serialize};

use crate::build::Bundle;
use crate::error::Result;
use crate::syntax::{Edits, Lines, range};

/// A rewriting of a JavaScript bundle. Each keeps every line where it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Flavour {
    /// As the user wrote it.
    #[default]
    Plain,
    /// With counters for the guided search.
    Covered,
    /// With counters in the user's own files alone, as a [`line_map::LineMap`] lists them.
    OwnLines,
    /// With a count of its calls and loop turns, which stops a long run.
    Counted,
    /// With `**` as a call, which the probes can change.
    Powers,
    /// With all arithmetic, comparisons, tests, constants and results as calls.
    Operators,
    /// With a call at every write that could reach the state.
    Writes,
}

impl Flavour {
    /// Whether a run reports `__samerun.counters`.
    pub fn has_counters(self) -> bool {
        matches!(self, Self::OwnLines | Self::Counted)
    }
}

/// A bundle's code in one flavour.
pub fn javascript(bundle: &Bundle, flavour: Flavour) -> Result<String> {
    let code = bundle.code.as_str();
    match flavour {
        Flavour::Plain => Ok(code.into()),
        Flavour::Covered => js_coverage::instrument(code, None),
        Flavour::OwnLines => js_coverage::instrument(code, Some(&bundle.own_lines())),
        Flavour::Counted => js_work::instrument(code),
        Flavour::Powers if !code.contains("**") => Ok(code.into()),
        Flavour::Powers => operators::instrument(code, operators::Reach::Powers),
        Flavour::Operators => operators::instrument(code, operators::Reach::All),
        Flavour::Writes => writes::instrument(code),
    }
}

/// A *site* is one spot in a bundle: its line times this, plus a number within the line.
pub const SITES_PER_LINE: u64 = 1000;

/// The length tells apart expressions that start together.
fn site(lines: &Lines, span: Span) -> u64 {
    let within = u64::from(span.start - lines.start(span.start)) + 127 * u64::from(span.size());
    u64::from(lines.line(span.start)) * SITES_PER_LINE + within % SITES_PER_LINE
}

/// A string literal of one line, which holds the start of a text.
fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut words = text.split_whitespace().take(LONGEST).collect::<Vec<_>>().join(" ");
    if let Some((cut, _)) = words.char_indices().nth(LONGEST) {
        words.replace_range(cut.., "…");
    }
    serde_json::Value::from(words).to_string()
}

/// Once a statement ends or starts in an added parenthesis, it could run into its neighbour.
fn end_with_semicolon(node: AstKind<'_>, code: &str, edits: &mut Edits) {
    let mut end = |span: Span| {
        if !code[range(span)].ends_with(';') {
            edits.append(span.end, ";");
        }
    };
    let statements = match node {
        AstKind::FunctionBody(body) => &body.statements,
        AstKind::BlockStatement(block) => &block.body,
        AstKind::StaticBlock(block) => &block.body,
        AstKind::SwitchCase(case) => &case.consequent,
        AstKind::PropertyDefinition(property) => return end(property.span),
        _ => return,
    };
    statements.iter().for_each(|statement| end(statement.span()));
}
