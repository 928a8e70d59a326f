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

/// For a line of a text, the user's file and the line in it.
pub type Locate<'l> = &'l (dyn Fn(u32) -> Option<(String, u32)> + Sync);

pub struct Scan {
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
            text: source.text.into(),
            suppressions: suppress::read(source, code.semantic, &lines)?,
            lines,
            possible: possible.collect(),
        })
    }

    /// Those that reach the state or, where that is not known, all.
    pub fn hazards(&self, reach: Option<&Reach>, locate: Locate<'_>) -> Vec<Hazard> {
        let matters = |slot| reach.is_none_or(|reach| reach.includes(slot));
        let possible = self.possible.iter().filter(|(_, slot)| matters(*slot));
        possible.filter_map(|(it, _)| self.hazard(it.rule, it.span, &it.message, locate)).collect()
    }

    pub fn hazard(
        &self,
        rule: Rule,
        span: Span,
        message: &str,
        locate: Locate<'_>,
    ) -> Option<Hazard> {
        /// Longer lines are minified code, and are not shown.
        const LONGEST_LINE: usize = 2000;
        let line_in_text = self.lines.line(span.start);
        let (file, line) = locate(line_in_text)?;
        let is_same_file = |line| locate(line).is_some_and(|(other, _)| other == file);
        let line_start = self.lines.start(span.start) as usize;
        let first_line = |text: &'_ str| text.find('\n').unwrap_or(text.len());
        let (rest, marked) = (&self.text[line_start..], &self.text[range(span)]);
        let column = self.text[line_start..span.start as usize].chars().count() + 1;
        let line_text = Some(&rest[..first_line(rest)]).filter(|line| line.len() <= LONGEST_LINE);
        Some(Hazard {
            is_suppressed: self
                .suppressions
                .iter()
                .any(|it| it.covers(rule, line_in_text, is_same_file)),
            rule,
            file,
            line,
            column,
            end_column: column + marked[..first_line(marked)].chars().count(),
            message: message.into(),
            help: rule.help(),
            games: Vec::new(),
            line_text: line_text.unwrap_or_default().into(),
        })
    }
}
