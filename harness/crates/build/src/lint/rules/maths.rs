//! The results that the language leaves approximate.

use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentOperator, BinaryOperator};
use oxc_semantic::NodeId;

use super::{PossibleHazard, Rule};
use crate::lint::code::{LintedFile, argument, id};
use crate::lint::numbers::{self, Number};

const APPROXIMATE: [&str; 22] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "exp",
    "expm1", "hypot", "log", "log10", "log1p", "log2", "pow", "sin", "sinh", "tan", "tanh",
];

pub fn function(code: &LintedFile<'_, '_>, node: NodeId, name: &str) -> Option<PossibleHazard> {
    let function = name.strip_prefix("Math.").filter(|function| APPROXIMATE.contains(function))?;
    let message = format!("engines may round `{name}` differently");
    let Some((call, arguments)) = code.call_of(node) else {
        return Some(PossibleHazard::of_value(code, Rule::ApproximateMath, node, message));
    };
    let number = |position| {
        argument(arguments, position).map_or(Number::Unknown, |it| numbers::of(code, it))
    };
    let numbers: Vec<Number> = (0..arguments.len()).map(number).collect();
    (!is_fixed(function, &numbers))
        .then(|| PossibleHazard::of_value(code, Rule::ApproximateMath, call, message))
}

/// Whether the language gives this call one result.
fn is_fixed(function: &str, arguments: &[Number]) -> bool {
    use Number::Constant;
    match (function, arguments) {
        ("pow", [base, exponent]) => base.has_exact_power(*exponent),
        ("atan2", [Constant(y), Constant(x)]) => *y == 0.0 && *x >= 0.0,
        ("hypot", all) => all.iter().all(|number| *number == Constant(0.0)),
        ("acos", [Constant(x)]) => x.abs() > 1.0 || *x == 1.0,
        ("acosh" | "log" | "log2" | "log10", [Constant(x)]) => {
            *x <= 0.0 || *x == 1.0 || x.is_infinite()
        }
        ("atan", [Constant(x)]) => *x == 0.0,
        (_, [Constant(x)]) => *x == 0.0 || x.is_infinite(),
        _ => false,
    }
}

pub fn power(code: &LintedFile<'_, '_>, node: NodeId) -> Option<PossibleHazard> {
    let (base, exponent) = match code.kind(node) {
        AstKind::BinaryExpression(it) if it.operator == BinaryOperator::Exponential => {
            (numbers::of(code, id(&it.left)), &it.right)
        }
        AstKind::AssignmentExpression(it) if it.operator == AssignmentOperator::Exponential => {
            (Number::Unknown, &it.right)
        }
        _ => return None,
    };
    let message = "`**` is `Math.pow`, which engines may round differently".into();
    let is_exact = base.has_exact_power(numbers::of(code, id(exponent)));
    (!is_exact).then(|| PossibleHazard::of_value(code, Rule::ApproximateMath, node, message))
}
