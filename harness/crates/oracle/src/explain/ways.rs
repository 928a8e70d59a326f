//! The ways that the scripts of `js/` offer at forks, and the classes of cause that they show.

use crate::event::Class;

pub struct Way {
    pub name: &'static str,
    pub class: Class,
    /// A cause's message, with the parts that `Fork::cause` fills in.
    pub words: &'static str,
}

const fn way(name: &'static str, class: Class, words: &'static str) -> Way {
    Way { name, class, words }
}

/// What another language does with the same expression, the likeliest first.
#[rustfmt::skip]
pub static PORTS: &[Way] = &[
    way("exact", Class::LostBits, "bits are lost above 2^53: {call} gives {usual}, and is exactly {other}"),
    way("low-bits-unsigned", Class::LostBits, "bits are lost above 2^53: {call} gives {usual}, and {peer} keeps the low 32 bits, {other}"),
    way("low-bits-signed", Class::LostBits, "bits are lost above 2^53: {call} gives {usual}, and {peer} keeps the low 32 bits, {other}"),
    way("half-away", Class::Rounding, "a half is rounded two ways: {call} gives {usual}, and {peer} has {other}"),
    way("positive-remainder", Class::Remainder, "a negative remainder: {call} gives {usual}, and {peer} has {other}"),
    way("negative-remainder", Class::Remainder, "a negative remainder: {call} gives {usual}, and {peer} keeps {other}"),
    way("half-even", Class::Rounding, "a half is rounded two ways: {call} gives {usual}, and {peer} has {other}"),
    way("half-to-zero", Class::Rounding, "a half is rounded two ways: {call} gives {usual}, and {peer} has {other}"),
    way("unsigned", Class::Signedness, "signed against unsigned: {call} gives {usual}, and {peer} has it unsigned, {other}"),
    way("signed", Class::Signedness, "signed against unsigned: {call} gives {usual}, and {peer} has it signed, {other}"),
    way("wrap-unsigned", Class::Overflow, "{call} gives {usual}, and {peer} wraps it to 32 bits, {other}"),
    way("wrap-signed", Class::Overflow, "{call} gives {usual}, and {peer} wraps it to 32 signed bits, {other}"),
    way("code-units", Class::Text, "code points against UTF-16 units: {call} is {usual}, and {peer} counts {other}"),
    way("widen", Class::FloatWidth, "f32 against f64: {call} gives {usual}, and {peer} keeps {other}"),
    way("wide-array", Class::FloatWidth, "f32 against f64: {peer} keeps 64 bits where {own} has a Float32Array"),
    way("libm", Class::MathLibrary, "{call} gives {usual} in {own}, and {peer} has {other}"),
    way("ulp-up", Class::MathLibrary, "{call} gives {usual} in {own}, and {peer} has {other}"),
    way("ulp-down", Class::MathLibrary, "{call} gives {usual} in {own}, and {peer} has {other}"),
    way("whole-quotient", Class::Rounding, "{call} gives {usual}, and {peer} divides integers, for {other}"),
    way("round-to-zero", Class::Rounding, "{call} gives {usual}, and {peer} rounds towards zero, to {other}"),
    way("round-down", Class::Rounding, "{call} gives {usual}, and {peer} rounds down, to {other}"),
    way("round-nearest", Class::Rounding, "{call} gives {usual}, and {peer} rounds to the nearest, {other}"),
    way("round-up", Class::Rounding, "{call} gives {usual}, and {peer} rounds up, to {other}"),
    way("unrounded", Class::Rounding, "{call} gives {usual}, and {peer} keeps {other}"),
    way("narrow", Class::FloatWidth, "f32 against f64: {call} gives {usual}, and {peer} has it in f32, {other}"),
];

#[rustfmt::skip]
static OTHERS: &[Way] = &[
    way("last-bit", Class::MathLibrary, "{call} gives {usual}, and another engine may give {other}"),
    way("engine", Class::MathLibrary, "{call} gives {usual} in {own} and {other} in {peer}"),
    way("sort", Class::Comparator, "the order that this sort gives depends on its algorithm"),
    way("clock", Class::Clock, "{call} gives {usual}, and {other} under another clock"),
    way("random", Class::Random, "{call} gives {usual}, and {other} from another stream"),
    way("time-zone", Class::TimeZone, "{call} gives {usual} in UTC, and {other} in another time zone"),
    way("locale", Class::Locale, "{call} gives {usual}, and {other} in another locale"),
    way("utf-8", Class::Text, "the field rests on {call}, which is {usual}; in UTF-8 that text has {other} here"),
    way("boundary", Class::Rule, "{own} agrees with {peer} if {call} is {other}"),
    way("absolute", Class::Rule, "{own} agrees with {peer} if {call} is taken without its sign"),
    way("opposite", Class::Rule, "{own} agrees with {peer} if {call} has the opposite operator"),
    way("dropped", Class::Rule, "{own} agrees with {peer} if {call} is just {other}"),
    way("constant", Class::Rule, "{own} agrees with {peer} if {usual} is {other}"),
    way("flipped", Class::Rule, "{own} agrees with {peer} if, in this tick, `{call}` is {other}"),
    way("negated", Class::Rule, "{own} agrees with {peer} if, in this tick, `{call}` is {other}"),
    way("shifted", Class::Rule, "{own} agrees with {peer} if, in this tick, `{call}` is {other} and not {usual}"),
];

pub fn named(name: &str) -> &'static Way {
    static UNKNOWN: Way =
        way("", Class::Other(String::new()), "{call} gives {usual}, or else {other}");
    PORTS.iter().chain(OTHERS).find(|way| way.name == name).unwrap_or(&UNKNOWN)
}

/// What usually cures a disagreement of this class.
pub fn help(class: &Class) -> Option<&'static str> {
    Some(match class {
        Class::MathLibrary => {
            "maths libraries round differently; use a table, plain arithmetic or portable maths (`samerun_sdk::math` in Rust; `replay --portable-math` tries it on JavaScript)"
        }
        Class::LastBit => {
            "look for a maths function, a fused multiply-add, or sums taken in another order"
        }
        Class::LostBits => {
            "a JavaScript number is exact only up to 2^53; use `Math.imul`, or a BigInt"
        }
        Class::Signedness => "JavaScript's bit operators give signed results, but for `>>>`",
        Class::Overflow => {
            "wrap in JavaScript too, with `>>> 0` or `| 0`, or use a wider type in the port"
        }
        Class::Rounding => {
            "`Math.round` takes halves up, Rust and C take them away from zero, and their integer division goes towards zero"
        }
        Class::Remainder => {
            "`%` keeps the sign of its left side; `((a % n) + n) % n` is `rem_euclid`"
        }
        Class::FloatWidth => {
            "use f64 on both sides, or `Math.fround` after each step that the port does in f32"
        }
        Class::Text => "agree on one unit of text: UTF-8 bytes, UTF-16 units or code points",
        Class::PointerWidth => {
            "`usize` has 32 bits in wasm and 64 natively; draw and hash `u32` or `u64`"
        }
        Class::Comparator => {
            "a comparator must give the opposite when its arguments are swapped, and 0 for ties"
        }
        Class::Order => {
            "sort the list, or name it in `unordered` if its order is no part of the state"
        }
        Class::DrawsAhead => {
            "one side draws where the other does not; look at the branches of this tick"
        }
        _ => return None,
    })
}
