//! Where a value can end up. What only feeds a log or a picture is no hazard.
//!
//! A value is followed through operators, variables and the file's own functions' results. Anything
//! else that takes it, such as another call or a branch, counts as the state.

use std::collections::HashSet;

use oxc_ast::AstKind;
use oxc_ast::ast::{BindingPattern, UnaryOperator};
use oxc_semantic::{NodeId, SymbolId};

use super::code::{LintedFile, id};

/// How many uses of one value are followed before it is taken to go anywhere.
const MOST_USES: usize = 200;

#[derive(Clone, Debug)]
pub enum Flow {
    /// Into these fields of the game at most. With none, the value is lost.
    Fields(Vec<String>),
    Anywhere,
}

pub fn of_value(code: &LintedFile<'_, '_>, value: NodeId) -> Flow {
    follow(code, vec![value])
}

pub fn of_variable(code: &LintedFile<'_, '_>, symbol: SymbolId) -> Flow {
    uses(code, symbol).map_or(Flow::Anywhere, |reads| follow(code, reads))
}

/// For code that acts by changing something, and not by its value.
pub fn of_effect(code: &LintedFile<'_, '_>, node: NodeId) -> Flow {
    if only_draws(code, node, &mut HashSet::new()) {
        Flow::Fields(Vec::new())
    } else {
        Flow::Anywhere
    }
}

/// What the next node out does with a value.
enum NextUse {
    Passes(Vec<NodeId>),
    Stores(String),
    Unknown,
}

fn follow(code: &LintedFile<'_, '_>, mut pending: Vec<NodeId>) -> Flow {
    let (mut seen, mut fields) = (HashSet::new(), Vec::new());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        } else if seen.len() > MOST_USES {
            return Flow::Anywhere;
        }
        match next_use(code, value) {
            NextUse::Passes(values) => pending.extend(values),
            NextUse::Stores(field) => {
                fields.push(field);
                pending.push(code.user(value));
            }
            NextUse::Unknown if only_draws(code, value, &mut HashSet::new()) => {}
            NextUse::Unknown => return Flow::Anywhere,
        }
    }
    Flow::Fields(fields)
}

fn next_use(code: &LintedFile<'_, '_>, value: NodeId) -> NextUse {
    let user = code.user(value);
    let passes = |values: Option<Vec<NodeId>>| values.map_or(NextUse::Unknown, NextUse::Passes);
    let (dropped, kept) = (NextUse::Passes(Vec::new()), NextUse::Passes(vec![user]));
    match code.kind(user) {
        AstKind::ExpressionStatement(_) => dropped,
        AstKind::UnaryExpression(it)
            if matches!(it.operator, UnaryOperator::Typeof | UnaryOperator::Void) =>
        {
            dropped
        }
        AstKind::BinaryExpression(_)
        | AstKind::UnaryExpression(_)
        | AstKind::UpdateExpression(_)
        | AstKind::SequenceExpression(_)
        | AstKind::TemplateLiteral(_)
        | AstKind::ArrayExpression(_)
        | AstKind::ObjectExpression(_)
        | AstKind::ObjectProperty(_)
        | AstKind::StaticMemberExpression(_) => kept,
        AstKind::ComputedMemberExpression(it) if code.is_inside(value, &it.object) => kept,
        AstKind::LogicalExpression(it) if code.is_inside(value, &it.right) => kept,
        AstKind::ConditionalExpression(it) if !code.is_inside(value, &it.test) => kept,
        AstKind::CallExpression(call) if code.is_inside(value, &call.callee) => {
            // A method can hand what its object holds to a function that it is given.
            let takes_more = call
                .arguments
                .iter()
                .any(|it| it.as_expression().is_none_or(|it| !it.is_literal()));
            if takes_more || code.member(value).is_none() { NextUse::Unknown } else { kept }
        }
        AstKind::CallExpression(call) => match code.global(id(&call.callee)).as_deref() {
            Some(name) if name.starts_with("console.") => dropped,
            Some("print") => dropped,
            Some("String" | "Number" | "BigInt" | "JSON.stringify") => kept,
            Some(name) if name.starts_with("Math.") => kept,
            _ => NextUse::Unknown,
        },
        AstKind::VariableDeclarator(it) if it.id.is_binding_identifier() => {
            passes(it.id.get_binding_identifier().and_then(|name| uses(code, name.symbol_id())))
        }
        AstKind::AssignmentExpression(it) if code.is_inside(value, &it.left) => kept,
        AstKind::AssignmentExpression(it) => {
            let target = it.left.node_id();
            match (code.symbol(target), code.root(target)) {
                (Some(symbol), _) => {
                    passes(uses(code, symbol).map(|reads| [reads, vec![user]].concat()))
                }
                (None, (root, Some(field))) if is_the_game(code, root) => {
                    NextUse::Stores(field.into())
                }
                _ => NextUse::Unknown,
            }
        }
        AstKind::ReturnStatement(_) | AstKind::ArrowFunctionExpression(_) => {
            passes(calls(code, value))
        }
        _ => NextUse::Unknown,
    }
}

/// Every read of a variable, unless other files can read it too.
fn uses(code: &LintedFile<'_, '_>, symbol: SymbolId) -> Option<Vec<NodeId>> {
    (!code.is_declared_exported(symbol)).then(|| code.reads(symbol).take(MOST_USES + 1).collect())
}

/// Every call of the function that returns a value, unless it is also passed around.
fn calls(code: &LintedFile<'_, '_>, returned: NodeId) -> Option<Vec<NodeId>> {
    let reads = uses(code, code.name_of(code.functions(returned).next()?)?)?;
    reads.into_iter().map(|read| Some(code.call_of(read)?.0)).collect()
}

/// Whether a name is the first parameter of `step` or `render`.
fn is_the_game(code: &LintedFile<'_, '_>, name: NodeId) -> bool {
    code.functions(name).any(|function| {
        let parameter = code.first_parameter(function).and_then(|it| it.get_binding_identifier());
        parameter.is_some_and(|parameter| code.symbol(name) == Some(parameter.symbol_id()))
            && matches!(code.hook(function), Some("step" | "render"))
    })
}

/// Whether a node runs only under `draw` or `render`.
fn only_draws(code: &LintedFile<'_, '_>, node: NodeId, seen: &mut HashSet<NodeId>) -> bool {
    let Some(function) = code.functions(node).last() else { return false };
    let Some(name) = code.name_of(function).filter(|_| seen.len() < MOST_USES) else {
        return false;
    };
    let is_hook = matches!(code.hook(function), Some("draw" | "render"));
    if !is_hook && (code.is_declared_exported(name) || code.reads(name).next().is_none()) {
        return false;
    }
    let exports_hook =
        |read| is_hook && matches!(code.kind(code.user(read)), AstKind::ExportSpecifier(_));
    !seen.insert(function)
        || code.reads(name).all(|read| exports_hook(read) || only_draws(code, read, seen))
}

/// The names of the properties whose values this file does something with.
pub fn properties_read(code: &LintedFile<'_, '_>) -> HashSet<String> {
    let mut names = HashSet::new();
    for node in code.nodes() {
        let name = match (code.kind(node), code.member(node)) {
            (AstKind::BindingProperty(it), _) => it.key.static_name(),
            (AstKind::AssignmentTargetPropertyIdentifier(it), _) => {
                Some(it.binding.name.as_str().into())
            }
            (_, Some((_, name))) => name.map(Into::into),
            _ => None,
        };
        if let Some(name) = name.filter(|name| !names.contains(name.as_ref()))
            && !matches!(of_value(code, node), Flow::Fields(fields) if fields.iter().all(|field| *field == name))
        {
            names.insert(name.into_owned());
        }
    }
    names
}

pub fn state_picks_fields(code: &LintedFile<'_, '_>) -> bool {
    let mut functions = code.nodes().filter(|node| code.first_parameter(*node).is_some());
    let hook = functions.find(|function| code.hook(*function) == Some("state"));
    match hook.and_then(|hook| code.first_parameter(hook)) {
        Some(BindingPattern::ObjectPattern(fields)) => fields.rest.is_none(),
        Some(BindingPattern::BindingIdentifier(game)) => code.reads(game.symbol_id()).all(|read| {
            let field = code.user(read);
            matches!(code.member(field), Some((_, Some(_)))) && code.call_of(field).is_none()
        }),
        _ => false,
    }
}
