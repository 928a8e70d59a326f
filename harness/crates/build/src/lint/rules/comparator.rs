//! Comparators that are not consistent, with which each sorting algorithm gives its own order.

use oxc_ast::AstKind;
use oxc_ast::ast::Statement;
use oxc_semantic::NodeId;

use super::{PossibleHazard, Rule};
use crate::lint::code::{LintedFile, argument, id};
use crate::lint::numbers::{self, Number};

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Below,
    Tie,
    Above,
    Boolean,
    Unknown,
}

pub fn sort(code: &LintedFile<'_, '_>, node: NodeId) -> Option<PossibleHazard> {
    let (_, Some("sort" | "toSorted")) = code.member(node)? else { return None };
    let given = argument(code.call_of(node)?.1, 0)?;
    let function = code.resolved(given);
    let mut answers = Vec::new();
    match code.kind(function) {
        AstKind::ArrowFunctionExpression(arrow) => {
            arrow
                .body
                .as_expression()
                .iter()
                .for_each(|body| collect(code, id(body), &mut answers));
        }
        AstKind::Function(_) => {}
        _ => return None,
    }
    let mut draws = false;
    // Nodes are numbered in the order of the text, so a function's own follow it.
    let inner = code.nodes().skip(function.index() + 1);
    for inner in inner.take_while(|inner| code.is_inside(*inner, &code.span(function))) {
        match code.kind(inner) {
            AstKind::ReturnStatement(it) if code.functions(inner).next() == Some(function) => {
                match &it.argument {
                    Some(value) => collect(code, id(value), &mut answers),
                    None => answers.push(Sign::Tie),
                }
            }
            AstKind::CallExpression(call) => draws |= is_random(code, id(&call.callee)),
            _ => {}
        }
    }
    let gives = |answer| {
        answers.contains(&answer)
            || answers.contains(&Sign::Unknown)
            || answers.contains(&Sign::Boolean) && answer != Sign::Below
    };
    let ignores_its_items =
        code.first_parameter(function).is_none() && answers.contains(&Sign::Unknown);
    let fault = if draws || ignores_its_items && !code.text(function).contains("arguments") {
        "answers at random"
    } else if answers.contains(&Sign::Boolean) && !answers.contains(&Sign::Below) {
        "returns a boolean, which is never negative"
    } else if gives(Sign::Below) != gives(Sign::Above) {
        "only ever orders one way"
    } else if gives(Sign::Below) && !gives(Sign::Tie) && always_returns(code, function) {
        "never returns 0, even for a tie"
    } else {
        return None;
    };
    let message = format!("this comparator {fault}, so each engine's sort may give its own order");
    Some(PossibleHazard::of_value(code, Rule::Comparator, given, message))
}

/// Falling off the end gives `undefined`, which sorts as a tie.
fn always_returns(code: &LintedFile<'_, '_>, function: NodeId) -> bool {
    fn returns(statement: &Statement<'_>) -> bool {
        match statement {
            Statement::ReturnStatement(_) => true,
            Statement::BlockStatement(block) => block.body.last().is_some_and(returns),
            Statement::IfStatement(it) => {
                returns(&it.consequent) && it.alternate.as_ref().is_some_and(returns)
            }
            _ => false,
        }
    }
    let body = match code.kind(function) {
        AstKind::ArrowFunctionExpression(arrow) => arrow.body.as_function_body(),
        AstKind::Function(it) => it.body.as_deref(),
        _ => None,
    };
    body.is_none_or(|body| body.statements.last().is_some_and(returns))
}

fn collect(code: &LintedFile<'_, '_>, value: NodeId, answers: &mut Vec<Sign>) {
    match code.kind(value) {
        AstKind::ConditionalExpression(it) => {
            collect(code, id(&it.consequent), answers);
            collect(code, id(&it.alternate), answers);
        }
        AstKind::LogicalExpression(it) => {
            if it.operator.is_and() {
                answers.push(Sign::Tie);
            } else {
                collect(code, id(&it.left), answers);
            }
            collect(code, id(&it.right), answers);
        }
        _ => answers.push(match (code.kind(code.resolved(value)), numbers::of(code, value)) {
            (AstKind::BinaryExpression(it), _)
                if it.operator.is_compare() || it.operator.is_equality() =>
            {
                Sign::Boolean
            }
            (AstKind::UnaryExpression(it), _) if it.operator.is_not() => Sign::Boolean,
            (AstKind::BooleanLiteral(it), _) if it.value => Sign::Boolean,
            (AstKind::BooleanLiteral(_), _) | (_, Number::Constant(0.0)) => Sign::Tie,
            (_, Number::Constant(..0.0)) => Sign::Below,
            (_, Number::Constant(_)) => Sign::Above,
            _ => Sign::Unknown,
        }),
    }
}

/// A seeded generator is known by its name. It is no better here: engines ask in different orders.
pub fn is_random(code: &LintedFile<'_, '_>, callee: NodeId) -> bool {
    let name = code.text(callee).to_ascii_lowercase();
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    code.global(callee).as_deref() == Some("Math.random")
        || words.any(|word| {
            word.starts_with("rand") || word.ends_with("random") || word.ends_with("rng")
        })
}
