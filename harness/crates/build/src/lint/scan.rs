//! One text's possible hazards, kept until the whole program shows which reach the state.

use std::collections::HashMap;

use oxc_semantic::NodeId;
use oxc_span::Span;

use super::Hazard;
use super::code::LintedFile;
use super::flow::{Reach, Slot};
use super::rules::{self, PossibleHazard, Rule};
use super::suppress::{self, Suppression};
use crate::error::{Result, Source};
use crate::syntax::{Lines, range};

pub struct Scan {
    pub file: String,
    text: String,
    lines: Lines,
    suppressions: Vec<Suppression>,
    possible: Vec<(PossibleHazard, Slot)>,
}

impl Scan {
    /// An expression with no slot is in code that is not read, such as a type.
    pub fn new(
        source: Source<'_>,
        code: &LintedFile<'_, '_>,
        slots: &HashMap<NodeId, Slot>,
        steadied: &[&str],
    ) -> Result<Self> {
        let lines = Lines::new(source.text);
        let possible = rules::possible_hazards(code, steadied).into_iter();
        let possible = possible.filter_map(|it| slots.get(&it.value).map(|slot| (it, *slot)));
        Ok(Self {
            file: source.name.into(),
            text: source.text.into(),
            suppressions: suppress::read(source, code.semantic, &lines)?,
            lines,
            possible: possible.collect(),
        })
    }

    /// Those that reach the state or, where that is not known, all.
    pub fn hazards(&self, reach: Option<&Reach>) -> Vec<Hazard> {
        let matters = |slot| reach.is_none_or(|reach| reach.includes(slot));
        let possible = self.possible.iter().filter(|(_, slot)| matters(*slot));
        possible.map(|(it, _)| self.hazard(it.rule, it.span, &it.message)).collect()
    }

    pub fn hazard(&self, rule: Rule, span: Span, message: &str) -> Hazard {
        /// Longer lines are minified code, and are not shown.
        const LONGEST_LINE: usize = 2000;
        let line = self.lines.line(span.start);
        let line_start = self.lines.start(span.start) as usize;
        let first_line = |text: &'_ str| text.find('\n').unwrap_or(text.len());
        let (rest, marked) = (&self.text[line_start..], &self.text[range(span)]);
        let column = self.text[line_start..span.start as usize].chars().count() + 1;
        let line_text = Some(&rest[..first_line(rest)]).filter(|line| line.len() <= LONGEST_LINE);
        Hazard {
            is_suppressed: self.suppressions.iter().any(|it| it.covers(rule, line)),
            rule,
            file: self.file.clone(),
            line,
            column,
            end_column: column + marked[..first_line(marked)].chars().count(),
            message: message.into(),
            help: rule.help(),
            games: Vec::new(),
            line_text: line_text.unwrap_or_default().into(),
        }
    }
}
