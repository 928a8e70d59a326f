//! What can be said of a number from the text alone.

use oxc_ast::AstKind;
use oxc_ast::ast::{BinaryOperator as Binary, UnaryOperator as Unary};
use oxc_semantic::NodeId;

use super::code::{LintedFile, id};

pub const EXACT_BELOW: f64 = (1u64 << 53) as f64;
pub const TWO_TO_32: f64 = (1u64 << 32) as f64;
/// Each level can double the work, as constants may be built from constants.
const DEPTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Constant(f64),
    /// From the first to the second.
    Integer(f64, f64),
    BigInt,
    Unknown,
}

impl Number {
    /// The least and the most, for an integer.
    pub fn bounds(self) -> Option<(f64, f64)> {
        match self {
            Self::Constant(value) if value.fract() == 0.0 => Some((value, value)),
            Self::Integer(least, most) => Some((least, most)),
            _ => None,
        }
    }

    pub fn magnitude(self) -> Option<f64> {
        self.bounds().map(|(least, most)| least.abs().max(most.abs()))
    }

    /// Whether every engine gives one result for this to the power of `exponent`.
    pub fn has_exact_power(self, exponent: Self) -> bool {
        let is_small_integer = || {
            let (least, most) = exponent.bounds()?;
            Some(least >= 0.0 && self.magnitude()?.powf(most) < EXACT_BELOW)
        };
        [self, exponent].contains(&Self::BigInt)
            || exponent == Self::Constant(0.0)
            || self == Self::Constant(0.0)
            || is_small_integer() == Some(true)
    }
}

const SIGNED: Number = Number::Integer(i32::MIN as f64, i32::MAX as f64);

pub fn of(code: &LintedFile<'_, '_>, node: NodeId) -> Number {
    within(code, node, DEPTH)
}

fn within(code: &LintedFile<'_, '_>, node: NodeId, depth: usize) -> Number {
    let Some(depth) = depth.checked_sub(1) else { return Number::Unknown };
    let of = |expression| within(code, id(expression), depth);
    let node = code.resolved(node);
    match code.kind(node) {
        AstKind::NumericLiteral(literal) => Number::Constant(literal.value),
        AstKind::BigIntLiteral(_) => Number::BigInt,
        AstKind::UnaryExpression(it) => match (it.operator, of(&it.argument)) {
            (Unary::UnaryNegation, number) => {
                binary(Binary::Subtraction, Number::Constant(0.0), number)
            }
            (Unary::BitwiseNot, number) => binary(Binary::BitwiseXOR, number, SIGNED),
            (Unary::UnaryPlus, number) => number,
            _ => Number::Unknown,
        },
        AstKind::BinaryExpression(it) => binary(it.operator, of(&it.left), of(&it.right)),
        AstKind::ConditionalExpression(it) => {
            let both = of(&it.consequent).bounds().zip(of(&it.alternate).bounds());
            both.map_or(Number::Unknown, |(a, b)| Number::Integer(a.0.min(b.0), a.1.max(b.1)))
        }
        AstKind::CallExpression(call) => {
            let callee = id(&call.callee);
            match (code.global(callee).as_deref(), code.member(callee)) {
                (Some("Math.imul"), _) => SIGNED,
                (Some("Math.clz32"), _) => Number::Integer(0.0, 32.0),
                (Some("BigInt" | "BigInt.asUintN" | "BigInt.asIntN"), _) => Number::BigInt,
                (_, Some((_, Some("charCodeAt")))) => Number::Integer(0.0, 65535.0),
                _ => Number::Unknown,
            }
        }
        _ if code.global(node).as_deref() == Some("Infinity") => Number::Constant(f64::INFINITY),
        _ => Number::Unknown,
    }
}

fn binary(operator: Binary, left: Number, right: Number) -> Number {
    let at_each_end =
        |apply: fn(f64, f64) -> f64| match (left, right, left.bounds().zip(right.bounds())) {
            (Number::Constant(a), Number::Constant(b), _) => Number::Constant(apply(a, b)),
            (_, _, Some((a, b))) => {
                let ends = [apply(a.0, b.0), apply(a.0, b.1), apply(a.1, b.0), apply(a.1, b.1)];
                let (least, most) =
                    (ends.into_iter().reduce(f64::min), ends.into_iter().reduce(f64::max));
                least
                    .zip(most)
                    .map_or(Number::Unknown, |(least, most)| Number::Integer(least, most))
            }
            _ => Number::Unknown,
        };
    let mask =
        |number: Number| number.bounds().filter(|b| b.0 >= 0.0 && b.1 <= f64::from(i32::MAX));
    let shift = match right {
        Number::Constant(bits) => Some(2f64.powi(bits as i32 & 31)),
        _ => None,
    };
    let is_natural = |number: Number| number.bounds().is_some_and(|(least, _)| least >= 0.0);
    match operator {
        _ if [left, right].contains(&Number::BigInt) => Number::BigInt,
        Binary::Addition => at_each_end(|a, b| a + b),
        Binary::Subtraction => at_each_end(|a, b| a - b),
        Binary::Multiplication => at_each_end(|a, b| a * b),
        Binary::Exponential if is_natural(left) && is_natural(right) => at_each_end(f64::powf),
        Binary::Remainder => match (left.bounds(), right.magnitude()) {
            (Some((least, _)), Some(divisor)) => {
                Number::Integer(if least < 0.0 { 1.0 - divisor } else { 0.0 }, divisor - 1.0)
            }
            _ => Number::Unknown,
        },
        Binary::BitwiseAnd => {
            mask(right).or(mask(left)).map_or(SIGNED, |(_, most)| Number::Integer(0.0, most))
        }
        Binary::ShiftRightZeroFill => Number::Integer(0.0, TWO_TO_32 / shift.unwrap_or(1.0) - 1.0),
        Binary::ShiftRight => {
            let most = TWO_TO_32 / 2.0 / shift.unwrap_or(1.0);
            Number::Integer(-most, most - 1.0)
        }
        Binary::ShiftLeft => match (left, shift) {
            (Number::Constant(value), Some(scale))
                if mask(Number::Constant(value * scale)).is_some() =>
            {
                Number::Constant(value * scale)
            }
            _ => SIGNED,
        },
        Binary::BitwiseOR | Binary::BitwiseXOR => SIGNED,
        _ => Number::Unknown,
    }
}
