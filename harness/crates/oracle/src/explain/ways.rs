//! The ways that the scripts of `js/` offer at forks, and the classes of cause that they show.

pub const MATHS: &str = "math-library";
pub const RULE: &str = "rule";
pub const LOST_BITS: &str = "lost-bits";
pub const SIGNEDNESS: &str = "signedness";
pub const FLOAT_WIDTH: &str = "float-width";
pub const POINTER_WIDTH: &str = "pointer-width";
pub const LAST_BIT: &str = "last-bit";
pub const ORDER: &str = "order";
pub const DRAWS_AHEAD: &str = "draws-ahead";
pub const COMPARATOR: &str = "comparator";
const ROUNDING: &str = "rounding";
const REMAINDER: &str = "remainder";
const OVERFLOW: &str = "overflow";
pub const TEXT: &str = "text";

pub struct Way {
    pub name: &'static str,
    pub class: &'static str,
    /// A cause's message, with the parts that `Fork::cause` fills in.
    pub words: &'static str,
}

const fn way(name: &'static str, class: &'static str, words: &'static str) -> Way {
    Way { name, class, words }
}

/// What another language does with the same expression, the likeliest first.
#[rustfmt::skip]
pub const PORTS: &[Way] = &[
    way("exact", LOST_BITS, "bits are lost above 2^53: {call} gives {usual}, and is exactly {other}"),
    way("low-bits-unsigned", LOST_BITS, "bits are lost above 2^53: {call} gives {usual}, and {peer} keeps the low 32 bits, {other}"),
    way("low-bits-signed", LOST_BITS, "bits are lost above 2^53: {call} gives {usual}, and {peer} keeps the low 32 bits, {other}"),
    way("half-away", ROUNDING, "a half is rounded two ways: {call} gives {usual}, and {peer} has {other}"),
    way("positive-remainder", REMAINDER, "a negative remainder: {call} gives {usual}, and {peer} has {other}"),
    way("negative-remainder", REMAINDER, "a negative remainder: {call} gives {usual}, and {peer} keeps {other}"),
    way("half-even", ROUNDING, "a half is rounded two ways: {call} gives {usual}, and {peer} has {other}"),
    way("half-to-zero", ROUNDING, "a half is rounded two ways: {call} gives {usual}, and {peer} has {other}"),
    way("unsigned", SIGNEDNESS, "signed against unsigned: {call} gives {usual}, and {peer} has it unsigned, {other}"),
    way("signed", SIGNEDNESS, "signed against unsigned: {call} gives {usual}, and {peer} has it signed, {other}"),
    way("wrap-unsigned", OVERFLOW, "{call} gives {usual}, and {peer} wraps it to 32 bits, {other}"),
    way("wrap-signed", OVERFLOW, "{call} gives {usual}, and {peer} wraps it to 32 signed bits, {other}"),
    way("code-units", TEXT, "code points against UTF-16 units: {call} is {usual}, and {peer} counts {other}"),
    way("widen", FLOAT_WIDTH, "f32 against f64: {call} gives {usual}, and {peer} keeps {other}"),
    way("wide-array", FLOAT_WIDTH, "f32 against f64: {peer} keeps 64 bits where {own} has a Float32Array"),
    way("libm", MATHS, "{call} gives {usual} in {own}, and {peer} has {other}"),
    way("ulp-up", MATHS, "{call} gives {usual} in {own}, and {peer} has {other}"),
    way("ulp-down", MATHS, "{call} gives {usual} in {own}, and {peer} has {other}"),
    way("whole-quotient", ROUNDING, "{call} gives {usual}, and {peer} divides integers, for {other}"),
    way("round-to-zero", ROUNDING, "{call} gives {usual}, and {peer} rounds towards zero, to {other}"),
    way("round-down", ROUNDING, "{call} gives {usual}, and {peer} rounds down, to {other}"),
    way("round-nearest", ROUNDING, "{call} gives {usual}, and {peer} rounds to the nearest, {other}"),
    way("round-up", ROUNDING, "{call} gives {usual}, and {peer} rounds up, to {other}"),
    way("unrounded", ROUNDING, "{call} gives {usual}, and {peer} keeps {other}"),
    way("narrow", FLOAT_WIDTH, "f32 against f64: {call} gives {usual}, and {peer} has it in f32, {other}"),
];

#[rustfmt::skip]
const OTHERS: &[Way] = &[
    way("last-bit", MATHS, "{call} gives {usual}, and another engine may give {other}"),
    way("engine", MATHS, "{call} gives {usual} in {own} and {other} in {peer}"),
    way("sort", COMPARATOR, "the order that this sort gives depends on its algorithm"),
    way("clock", "clock", "{call} gives {usual}, and {other} under another clock"),
    way("random", "random", "{call} gives {usual}, and {other} from another stream"),
    way("time-zone", "time-zone", "{call} gives {usual} in UTC, and {other} in another time zone"),
    way("locale", "locale", "{call} gives {usual}, and {other} in another locale"),
    way("utf-8", TEXT, "the field rests on {call}, which is {usual}; in UTF-8 that text has {other} here"),
    way("boundary", RULE, "{own} agrees with {peer} if {call} is {other}"),
    way("absolute", RULE, "{own} agrees with {peer} if {call} is taken without its sign"),
    way("opposite", RULE, "{own} agrees with {peer} if {call} has the opposite operator"),
    way("dropped", RULE, "{own} agrees with {peer} if {call} is just {other}"),
    way("constant", RULE, "{own} agrees with {peer} if {usual} is {other}"),
    way("flipped", RULE, "{own} agrees with {peer} if, in this tick, `{call}` is {other}"),
    way("negated", RULE, "{own} agrees with {peer} if, in this tick, `{call}` is {other}"),
    way("shifted", RULE, "{own} agrees with {peer} if, in this tick, `{call}` is {other} and not {usual}"),
];

pub fn named(name: &str) -> &'static Way {
    const UNKNOWN: Way = way("", "unknown", "{call} gives {usual}, or else {other}");
    PORTS.iter().chain(OTHERS).find(|way| way.name == name).unwrap_or(&UNKNOWN)
}

/// What usually cures a disagreement of this class.
pub fn help(class: &str) -> Option<&'static str> {
    Some(match class {
        MATHS => {
            "maths libraries round differently; use a table, plain arithmetic or portable maths (`samerun_sdk::math` in Rust; `replay --portable-math` tries it on JavaScript)"
        }
        LAST_BIT => {
            "look for a maths function, a fused multiply-add, or sums taken in another order"
        }
        LOST_BITS => "a JavaScript number is exact only up to 2^53; use `Math.imul`, or a BigInt",
        SIGNEDNESS => "JavaScript's bit operators give signed results, but for `>>>`",
        OVERFLOW => {
            "wrap in JavaScript too, with `>>> 0` or `| 0`, or use a wider type in the port"
        }
        ROUNDING => {
            "`Math.round` takes halves up, Rust and C take them away from zero, and their integer division goes towards zero"
        }
        REMAINDER => "`%` keeps the sign of its left side; `((a % n) + n) % n` is `rem_euclid`",
        FLOAT_WIDTH => {
            "use f64 on both sides, or `Math.fround` after each step that the port does in f32"
        }
        TEXT => "agree on one unit of text: UTF-8 bytes, UTF-16 units or code points",
        POINTER_WIDTH => {
            "`usize` has 32 bits in wasm and 64 natively; draw and hash `u32` or `u64`"
        }
        COMPARATOR => {
            "a comparator must give the opposite when its arguments are swapped, and 0 for ties"
        }
        ORDER => "sort the list, or name it in `unordered` if its order is no part of the state",
        DRAWS_AHEAD => "one side draws where the other does not; look at the branches of this tick",
        _ => return None,
    })
}
