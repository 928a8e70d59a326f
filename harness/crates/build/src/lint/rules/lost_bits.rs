//! Integer multiplies done in doubles, whose low bits are gone before they are asked for.

use std::collections::HashSet;

use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentOperator, BinaryOperator as Binary, UnaryOperator};
use oxc_semantic::NodeId;

use super::{PossibleHazard, Rule};
use crate::lint::code::{LintedFile, id};
use crate::lint::numbers::{self, EXACT_BELOW, Number, TWO_TO_32};

pub fn multiplies(code: &LintedFile<'_, '_>) -> Vec<PossibleHazard> {
    // A product is often stored first and cut down in a later statement.
    let is_place = |node| code.symbol(node).is_some() || code.member(node).is_some();
    let cut = code.nodes().filter(|node| is_place(*node) && is_cut(code, *node, &HashSet::new()));
    let cut: HashSet<Storage<'_>> = cut.map(|node| place(code, node)).collect();
    let possible = |node| {
        let (left, right, product) = match code.kind(node) {
            AstKind::BinaryExpression(it) if it.operator == Binary::Multiplication => {
                (id(&it.left), id(&it.right), node)
            }
            AstKind::AssignmentExpression(it)
                if it.operator == AssignmentOperator::Multiplication =>
            {
                (it.left.node_id(), id(&it.right), id(&it.right))
            }
            _ => return None,
        };
        (can_lose_bits(code, left, right) && is_cut(code, product, &cut)).then(|| PossibleHazard {
            rule: Rule::LostBits,
            span: code.span(node),
            message: "this product can pass 2^53, so its low bits are lost before they are taken"
                .into(),
            value: node,
        })
    };
    code.nodes().filter_map(possible).collect()
}

#[derive(PartialEq, Eq, Hash)]
enum Storage<'a> {
    Variable(oxc_semantic::SymbolId),
    /// A property, by how it is written.
    Text(&'a str),
}

fn place<'a>(code: &LintedFile<'_, 'a>, node: NodeId) -> Storage<'a> {
    code.symbol(node).map_or(Storage::Text(code.text(node)), Storage::Variable)
}

fn can_lose_bits(code: &LintedFile<'_, '_>, left: NodeId, right: NodeId) -> bool {
    // A factor of two moves the point and costs no bit.
    let significant = |number: Number| match number {
        Number::Constant(value) if value.fract() == 0.0 && value.abs() < EXACT_BELOW => {
            let whole = value.abs() as u64;
            Some(whole.checked_shr(whole.trailing_zeros()).unwrap_or(0) as f64)
        }
        _ => number.magnitude(),
    };
    // Beside a large constant, an unknown is taken for 32 bits unless it looks like a fraction.
    let scrambles = |unknown: NodeId, factor: f64| {
        let is_range = (factor + 1.0).log2().fract() == 0.0;
        let is_fraction = match code.kind(code.resolved(unknown)) {
            AstKind::BinaryExpression(it) => it.operator == Binary::Division,
            AstKind::CallExpression(call) => super::comparator::is_random(code, id(&call.callee)),
            _ => false,
        };
        factor * TWO_TO_32 > EXACT_BELOW && !is_range && !is_fraction
    };
    let (a, b) = (numbers::of(code, left), numbers::of(code, right));
    match (a, significant(a), b, significant(b)) {
        (_, Some(a), _, Some(b)) => a * b > EXACT_BELOW,
        (Number::Unknown, _, Number::Constant(_), Some(factor)) => scrambles(left, factor),
        (Number::Constant(_), Some(factor), Number::Unknown, _) => scrambles(right, factor),
        // The usual mixing step: `(t ^ t >>> 15) * odd`.
        (Number::Unknown, _, Number::Integer(..), Some(most)) => {
            most >= TWO_TO_32 / 2.0 && is_mixed(code, right)
        }
        (Number::Integer(..), Some(most), Number::Unknown, _) => {
            most >= TWO_TO_32 / 2.0 && is_mixed(code, left)
        }
        _ => false,
    }
}

fn is_mixed(code: &LintedFile<'_, '_>, node: NodeId) -> bool {
    matches!(code.kind(node), AstKind::BinaryExpression(it) if it.operator == Binary::BitwiseXOR)
}

/// Whether a value's low bits are taken, at once or from a place in `cut` that it is stored in.
fn is_cut(code: &LintedFile<'_, '_>, mut value: NodeId, cut: &HashSet<Storage<'_>>) -> bool {
    loop {
        let user = code.user(value);
        match code.kind(user) {
            AstKind::BinaryExpression(it) => match it.operator {
                Binary::Addition | Binary::Subtraction => {}
                Binary::Remainder => return code.is_inside(value, &it.left),
                operator => return operator.is_bitwise(),
            },
            AstKind::UnaryExpression(it) => return it.operator == UnaryOperator::BitwiseNot,
            AstKind::CallExpression(call) => {
                return code.global(id(&call.callee)).as_deref() == Some("Math.imul");
            }
            AstKind::VariableDeclarator(it) => {
                let name = it.id.get_binding_identifier();
                return name.is_some_and(|name| cut.contains(&Storage::Variable(name.symbol_id())));
            }
            AstKind::AssignmentExpression(it) => {
                if it.operator.is_bitwise()
                    || it.operator == AssignmentOperator::Remainder
                    || cut.contains(&place(code, it.left.node_id()))
                {
                    return true;
                }
            }
            _ => return false,
        }
        value = user;
    }
}
