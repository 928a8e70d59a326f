//! What the counters of [`Flavour::OwnLines`](super::Flavour::OwnLines) say of the user's lines and functions.

use std::collections::BTreeMap;

use oxc_ast::AstKind;
use oxc_semantic::{AstNode, Semantic};
use oxc_span::{GetSpan, SourceType};

use super::js_coverage::{bundle_source, plan};
use crate::build::Bundle;
use crate::error::Result;
use crate::event::{Function, Place};
use crate::syntax::{self, range};

pub struct LineMap {
    /// Each line that has code, with a counter that rises when its first code runs.
    pub lines: Vec<(Place, usize)>,
    /// In the order of the code.
    pub functions: Vec<CountedFunction>,
}

pub struct CountedFunction {
    pub function: Function,
    pub counter: usize,
    /// The counter that rises when the function is made. Until it has, an outer one was never entered.
    pub made: Option<usize>,
}

impl LineMap {
    pub fn of(bundle: &Bundle) -> Result<Self> {
        let own = bundle.own_lines();
        syntax::analyse(bundle_source(&bundle.code), SourceType::script(), |semantic| {
            let coverage = plan(semantic, Some(&own));
            let mut firsts = BTreeMap::new();
            for (&offset, &counter) in &coverage.guards {
                let line = coverage.lines.line(offset);
                if own.binary_search(&line).is_ok() {
                    firsts.entry(line).or_insert(counter);
                }
            }
            let function = |node: &AstNode<'_>| {
                let body = match node.kind() {
                    AstKind::Function(function) => function.body.as_ref()?.span,
                    AstKind::ArrowFunctionExpression(arrow) => arrow.body.span(),
                    _ => return None,
                };
                let counter = *coverage.entries.get(&body.start)?;
                let [first, last] = [node.span().start, body.end].map(|at| coverage.lines.line(at));
                let Place { file, line } =
                    bundle.place(first).filter(|place| !place.is_library())?;
                let lines = firsts.range(first..=last).count() as u32;
                let function = Function { name: name_of(semantic, node), file, line, lines };
                Some(CountedFunction {
                    function,
                    counter,
                    made: coverage.guards.get(&node.span().start).copied(),
                })
            };
            let functions = semantic.nodes().iter().filter_map(function).collect();
            let lines =
                firsts.iter().filter_map(|(&line, &counter)| Some((bundle.place(line)?, counter)));
            Ok(Self { lines: lines.collect(), functions })
        })
    }
}

fn name_of(semantic: &Semantic<'_>, node: &AstNode<'_>) -> String {
    let span = match (node.kind(), semantic.nodes().parent_kind(node.id())) {
        (AstKind::Function(function), _) if function.id.is_some() => {
            function.id.as_ref().map(|id| id.span)
        }
        (_, AstKind::VariableDeclarator(declarator)) => Some(declarator.id.span()),
        (_, AstKind::MethodDefinition(method)) => Some(method.key.span()),
        (_, AstKind::PropertyDefinition(property)) => Some(property.key.span()),
        (_, AstKind::ObjectProperty(property)) => Some(property.key.span()),
        (_, AstKind::AssignmentExpression(assignment)) => Some(assignment.left.span()),
        _ => None,
    };
    let name = span.map(|span| &semantic.source_text()[range(span)]);
    name.map(|name| name.trim_start_matches(syntax::GLOBAL_FUNCTION))
        .filter(|name| name.len() <= 80 && !name.contains("__samerun"))
        .unwrap_or("(anonymous)")
        .into()
}
