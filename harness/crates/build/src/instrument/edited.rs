//! The code that must run for an edit to be exercised: what changed, and what reads a changed constant.
//!
//! It does not know which item of a table is read, and it follows fields and imports by name.

use std::collections::BTreeSet;
use std::ops::Range;

use oxc_ast::AstKind;
use oxc_semantic::{AstNode, Semantic, SymbolId};
use oxc_span::{GetSpan, SourceType};

use super::js_coverage::{Coverage, bundle_source, plan};
use crate::build::Bundle;
use crate::build::diff::{Edit, edits};
use crate::error::Result;
use crate::event::Place;
use crate::syntax::{self, range};

/// A piece of the new code, and the counter of `Flavour::OwnLines` that rises when it runs.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Exercise {
    /// The changed constant that it reads, by place and name. `None` where it changed itself.
    pub constant: Option<(Place, String)>,
    pub place: Place,
    pub counter: usize,
}

/// What a constant's readers call it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ConstantName<'a> {
    name: &'a str,
    /// `None` for a field.
    symbol: Option<SymbolId>,
}

struct EditedBundle<'a, 's> {
    bundle: &'a Bundle,
    semantic: &'a Semantic<'s>,
    coverage: Coverage<'a>,
    /// The nodes on the user's own lines.
    nodes: Vec<&'a AstNode<'s>>,
}

pub fn exercises(old: &Bundle, new: &Bundle) -> Result<BTreeSet<Exercise>> {
    let own = new.own_lines();
    syntax::analyse(bundle_source(&new.code), SourceType::script(), |semantic| {
        let coverage = plan(semantic, Some(&own));
        let is_own = |node: &&AstNode<'_>| {
            own.binary_search(&coverage.lines.line(node.span().start)).is_ok()
        };
        let nodes = semantic.nodes().iter().filter(is_own).collect();
        let code = EditedBundle { bundle: new, semantic, coverage, nodes };
        let (mut found, mut constants) = (BTreeSet::new(), BTreeSet::new());
        let is_own = |bytes: &Range<u32>| {
            own.iter().any(|line| (code.line(bytes.start)..=code.line(bytes.end)).contains(line))
        };
        for bytes in changed_bytes(&old.code, &new.code).into_iter().filter(is_own) {
            let touched = |node: &&&AstNode<'_>| {
                let span = node.span();
                bytes.contains(&span.start)
                    || is_leaf(node) && span.start <= bytes.start && bytes.start <= span.end
            };
            for node in code.nodes.iter().filter(touched) {
                found.extend(code.exercise(node, None));
                if node.kind().is_literal() {
                    constants.extend(code.place(node).zip(code.holder(node)));
                }
            }
        }
        for (place, holder) in constants {
            let constant = Some((place, holder.name.to_owned()));
            found.extend(
                code.all_readers(holder)
                    .into_iter()
                    .filter_map(|reader| code.exercise(reader, constant.clone())),
            );
        }
        Ok(found)
    })
}

fn is_leaf(node: &AstNode<'_>) -> bool {
    node.kind().is_literal()
        || matches!(node.kind(), AstKind::IdentifierReference(_) | AstKind::IdentifierName(_))
}

/// The bytes of `new` that differ from `old` by more than indentation and comments.
fn changed_bytes(old: &str, new: &str) -> Vec<Range<u32>> {
    let offset = |part: &str| (part.as_ptr() as usize - new.as_ptr() as usize) as u32;
    let whole = |line: &str| offset(line)..offset(line) + line.len() as u32;
    let is_blank = |text: &str| text.trim_start().starts_with("//") || text.trim().is_empty();
    let is_code = |line: &&str| {
        !is_blank(line) && !line.starts_with("/*") && !line.starts_with("* ") && *line != "*/"
    };
    let [old_lines, new_lines] =
        [old, new].map(|code| code.lines().map(str::trim).filter(is_code).collect::<Vec<_>>());
    let mut changed = Vec::new();
    for Edit { old: was, new: is } in edits(&old_lines, &new_lines) {
        if is.is_empty() {
            // The code that follows a deletion stands for it, or at the end of a block that before it.
            let next = new_lines.get(is.start).filter(|line| !line.starts_with('}'));
            changed.extend(
                next.or(new_lines[..is.start].last()).map(|line| offset(line)..offset(line) + 1),
            );
        } else if was.len() != is.len() {
            changed.extend(new_lines[is].iter().map(|line| whole(line)));
        } else {
            for (was, is) in old_lines[was].iter().zip(&new_lines[is]) {
                let head = is.floor_char_boundary(
                    was.bytes().zip(is.bytes()).take_while(|(a, b)| a == b).count(),
                );
                let (was, rest) = (&was[head..], &is[head..]);
                let tail =
                    was.bytes().rev().zip(rest.bytes().rev()).take_while(|(a, b)| a == b).count();
                if !(is_blank(was) && is_blank(rest)) {
                    // An operator is no node, so the operand after it stands for it.
                    let end = (whole(rest).end - tail as u32 + 2).min(whole(rest).end);
                    changed.push(offset(rest)..end);
                }
            }
        }
    }
    changed
}

impl<'a, 's> EditedBundle<'a, 's> {
    fn line(&self, offset: u32) -> u32 {
        self.coverage.lines.line(offset)
    }

    fn place(&self, node: &AstNode<'_>) -> Option<Place> {
        self.bundle.place(self.line(node.span().start))
    }

    fn text(&self, node: &impl GetSpan) -> &'a str {
        &self.bundle.code[range(node.span())]
    }

    fn exercise(&self, node: &AstNode<'_>, constant: Option<(Place, String)>) -> Option<Exercise> {
        let counter = *self.coverage.guards.range(..=node.span().start).next_back()?.1;
        Some(Exercise { constant, place: self.place(node)?, counter })
    }

    /// The variable or field whose first value a node is part of.
    fn holder(&self, node: &AstNode<'_>) -> Option<ConstantName<'a>> {
        let field = |name| {
            Some(ConstantName { name, symbol: None })
                .filter(|field| self.readers(*field).next().is_some())
        };
        let ancestors = self.semantic.nodes().ancestor_kinds(node.id());
        ancestors.take_while(|kind| !kind.is_function_like() && !kind.is_statement()).find_map(
            |kind| match kind {
                AstKind::VariableDeclarator(declarator) => {
                    let id = declarator.id.get_binding_identifier()?;
                    Some(ConstantName { name: self.text(id), symbol: Some(id.symbol_id()) })
                }
                AstKind::ObjectProperty(property) => field(self.text(&property.key)),
                AstKind::PropertyDefinition(property) => field(self.text(&property.key)),
                _ => None,
            },
        )
    }

    fn readers(&self, holder: ConstantName<'a>) -> impl Iterator<Item = &'a AstNode<'s>> {
        let scoping = self.semantic.scoping();
        // The linker declares each import anew, on a line of its own.
        let is_import =
            move |symbol| self.bundle.place(self.line(scoping.symbol_span(symbol).start)).is_none();
        let is_on_namespace =
            move |object: &str| holder.symbol.is_none() || object.contains("__samerun");
        self.nodes.iter().copied().filter(move |node| match node.kind() {
            AstKind::IdentifierReference(name)
                if holder.symbol.is_some() && self.text(name) == holder.name =>
            {
                let reference = scoping.get_reference(name.reference_id());
                reference.is_read()
                    && reference
                        .symbol_id()
                        .is_some_and(|symbol| Some(symbol) == holder.symbol || is_import(symbol))
            }
            AstKind::StaticMemberExpression(member)
                if self.text(&member.property) == holder.name =>
            {
                let symbol = member
                    .object
                    .get_identifier_reference()
                    .and_then(|object| scoping.get_reference(object.reference_id()).symbol_id());
                is_on_namespace(self.text(&member.object)) || symbol.is_some_and(is_import)
            }
            AstKind::BindingProperty(property) => {
                holder.symbol.is_none() && self.text(&property.key) == holder.name
            }
            _ => false,
        })
    }

    /// A constant's readers, and those of the constants that modules work out from it as they load.
    fn all_readers(&self, first: ConstantName<'a>) -> Vec<&'a AstNode<'s>> {
        let (mut pending, mut seen, mut all) = (vec![first], BTreeSet::from([first]), Vec::new());
        while let Some(holder) = pending.pop() {
            for reader in self.readers(holder) {
                let function = self
                    .semantic
                    .nodes()
                    .ancestors(reader.id())
                    .find(|node| node.kind().is_function_like());
                let is_at_load = function.is_none_or(|function| self.place(function).is_none());
                pending.extend(
                    self.holder(reader).filter(|derived| is_at_load && seen.insert(*derived)),
                );
                all.push(reader);
            }
        }
        all
    }
}
