//! Variables outside the game that its functions change: one run leaks into the next through them.
//!
//! Left alone: what `init` resets, tables filled while the module loads, `??=`, and typed arrays
//! that are only overwritten, which is how a float's bits are read.

use oxc_ast::AstKind;
use oxc_ast::ast::AssignmentOperator;
use oxc_semantic::{NodeId, SymbolId};

use super::{PossibleHazard, Rule};
use crate::lint::code::{LintedFile, id, is_global_object};
use crate::lint::reach::{self, Flow};

const MUTATORS: [&str; 13] = [
    "push",
    "pop",
    "shift",
    "unshift",
    "splice",
    "sort",
    "reverse",
    "fill",
    "copyWithin",
    "add",
    "set",
    "delete",
    "clear",
];

#[derive(Clone, Copy, PartialEq)]
enum Mutation {
    /// Forgets what the place held.
    Overwrites,
    /// Builds on what it held.
    Updates,
}

pub fn variables(code: &LintedFile<'_, '_>) -> Vec<PossibleHazard> {
    let scoping = code.semantic.scoping();
    let at_top = scoping
        .symbol_ids()
        .filter(|symbol| scoping.symbol_scope_id(*symbol) == scoping.root_scope_id());
    let mut found: Vec<PossibleHazard> =
        at_top.filter_map(|symbol| variable(code, symbol)).collect();
    for node in
        code.nodes().filter(|node| matches!(code.kind(*node), AstKind::IdentifierReference(_)))
    {
        if code.global(node).is_some_and(|name| is_global_object(&name))
            && let Some((place, Mutation::Updates)) = change(code, node, false)
            && runs_during_play(code, node, MOST_CALLERS)
        {
            found.push(possible(code, place, code.text(place), reach::of_effect(code, place)));
        }
    }
    found
}

fn variable(code: &LintedFile<'_, '_>, symbol: SymbolId) -> Option<PossibleHazard> {
    let value = code.initial_value(symbol).map(|value| code.kind(value));
    let class = match value {
        Some(AstKind::NewExpression(new)) => code.global(id(&new.callee)).unwrap_or_default(),
        Some(AstKind::ArrayExpression(_)) => "Array".into(),
        _ => String::new(),
    };
    let is_collection = matches!(class.as_str(), "Array" | "Map" | "Set");
    let is_scratch = class.ends_with("Array") && !is_collection;
    let references = code.semantic.symbol_references(symbol).map(|reference| reference.node_id());
    let references = references.filter(|node| runs_during_play(code, *node, MOST_CALLERS));
    let changes: Vec<_> = references.filter_map(|node| change(code, node, is_collection)).collect();
    let resets = changes
        .iter()
        .filter(|(place, change)| *change == Mutation::Overwrites && runs_in_init(code, *place));
    let resets: Vec<&str> =
        resets.map(|(place, _)| code.text(*place).trim_end_matches(".length")).collect();
    let (place, _) = changes.iter().find(|(place, change)| {
        let is_reset = resets.iter().any(|reset| {
            let rest = code.text(*place).strip_prefix(reset);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        });
        !(is_reset || is_scratch && *change == Mutation::Overwrites)
    })?;
    let is_imported = code.semantic.scoping().symbol_flags(symbol).is_import();
    let reach = match reach::of_effect(code, *place) {
        Flow::Anywhere if !is_imported => reach::of_variable(code, symbol),
        reach => reach,
    };
    Some(possible(code, *place, code.semantic.scoping().symbol_name(symbol), reach))
}

fn possible(code: &LintedFile<'_, '_>, place: NodeId, name: &str, reach: Flow) -> PossibleHazard {
    let message = format!(
        "`{name}` lives outside the game and changes during play, so one run can affect the next"
    );
    PossibleHazard { rule: Rule::ModuleState, span: code.span(place), message, reach }
}

/// The place that a use of a name changes: the variable itself, or something inside it.
fn change(
    code: &LintedFile<'_, '_>,
    name: NodeId,
    is_collection: bool,
) -> Option<(NodeId, Mutation)> {
    let mut place = name;
    while code.member(code.user(place)).is_some_and(|(object, _)| object == place) {
        place = code.user(place);
    }
    let change = match code.kind(code.user(place)) {
        AstKind::UpdateExpression(_) => Mutation::Updates,
        AstKind::UnaryExpression(it) if it.operator.is_delete() => Mutation::Updates,
        AstKind::AssignmentExpression(it) if code.is_inside(place, &it.left) => match it.operator {
            AssignmentOperator::LogicalNullish | AssignmentOperator::LogicalOr => return None,
            AssignmentOperator::Assign if !mentions(code.text(id(&it.right)), code.text(place)) => {
                Mutation::Overwrites
            }
            _ => Mutation::Updates,
        },
        AstKind::ArrayAssignmentTarget(_) | AstKind::AssignmentTargetPropertyIdentifier(_) => {
            Mutation::Overwrites
        }
        _ => {
            let (object, Some(method)) = code.member(place)? else { return None };
            code.call_of(place)
                .filter(|_| is_collection && object == name && MUTATORS.contains(&method))?;
            return Some((
                object,
                if matches!(method, "clear" | "fill") {
                    Mutation::Overwrites
                } else {
                    Mutation::Updates
                },
            ));
        }
    };
    Some((place, change))
}

/// Whether an expression has `place` in it, and not as part of a longer name.
fn mentions(expression: &str, place: &str) -> bool {
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    expression.match_indices(place).any(|(start, _)| {
        !expression[..start].ends_with(|c| in_name(c) || c == '.')
            && !expression[start + place.len()..].starts_with(in_name)
    })
}

/// How far back callers are followed to learn that a function only runs while the module loads.
const MOST_CALLERS: usize = 3;

fn runs_during_play(code: &LintedFile<'_, '_>, node: NodeId, callers: usize) -> bool {
    let in_field = code
        .semantic
        .nodes()
        .ancestor_kinds(node)
        .any(|outer| matches!(outer, AstKind::PropertyDefinition(it) if !it.r#static));
    in_field
        || code.functions(node).any(|function| match code.name_of(function) {
            Some(name) => {
                callers == 0
                    || code.is_declared_exported(name)
                    || code.reads(name).any(|read| {
                        code.call_of(read).is_none() || runs_during_play(code, read, callers - 1)
                    })
            }
            // One that is called on the spot, or handed to a call such as `forEach`, runs when that does.
            None => !matches!(code.kind(code.user(function)), AstKind::CallExpression(_)),
        })
}

/// In `init`, or in a function of this file that `init` calls.
fn runs_in_init(code: &LintedFile<'_, '_>, node: NodeId) -> bool {
    let directly = |node| code.functions(node).any(|function| code.hook(function) == Some("init"));
    let caller = code.functions(node).last().and_then(|function| code.name_of(function));
    directly(node) || caller.is_some_and(|name| code.reads(name).any(directly))
}
