//! The table of substitutions: each other result that a probe can give in place of the usual one.

use serde::{Deserialize, Serialize};

use crate::event::Class;

macro_rules! substitutions {
    ($($(#[$doc:meta])* $group:ident { $($name:ident: $class:ident, $message:literal;)* })*) => {
        /// The `Substitution` of `js/probes.d.ts`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Substitution {
            $($($name,)*)*
        }

        impl Substitution {
            $($(#[$doc])* pub const $group: &[Self] = &[$(Self::$name),*];)*

            /// The class of the cause that it shows.
            pub fn class(self) -> Class {
                match self {
                    $($(Self::$name => Class::$class,)*)*
                }
            }

            /// That cause's message, with its variable parts in braces.
            pub fn message(self) -> &'static str {
                match self {
                    $($(Self::$name => $message,)*)*
                }
            }
        }
    };
}

substitutions! {
    /// What another language does with the same expression, the likeliest first.
    PORTS {
        Exact: LostBits, "bits are lost above 2^53: {call} gives {usual}, and is exactly {other}";
        LowBitsUnsigned: LostBits, "bits are lost above 2^53: {call} gives {usual}, and {peer} keeps the low 32 bits, {other}";
        LowBitsSigned: LostBits, "bits are lost above 2^53: {call} gives {usual}, and {peer} keeps the low 32 bits, {other}";
        HalfAway: Rounding, "a half is rounded two ways: {call} gives {usual}, and {peer} has {other}";
        PositiveRemainder: Remainder, "a negative remainder: {call} gives {usual}, and {peer} has {other}";
        NegativeRemainder: Remainder, "a negative remainder: {call} gives {usual}, and {peer} keeps {other}";
        HalfEven: Rounding, "a half is rounded two ways: {call} gives {usual}, and {peer} has {other}";
        HalfToZero: Rounding, "a half is rounded two ways: {call} gives {usual}, and {peer} has {other}";
        Unsigned: Signedness, "signed against unsigned: {call} gives {usual}, and {peer} has it unsigned, {other}";
        Signed: Signedness, "signed against unsigned: {call} gives {usual}, and {peer} has it signed, {other}";
        WrapUnsigned: Overflow, "{call} gives {usual}, and {peer} wraps it to 32 bits, {other}";
        WrapSigned: Overflow, "{call} gives {usual}, and {peer} wraps it to 32 signed bits, {other}";
        CodeUnits: Text, "code points against UTF-16 units: {call} is {usual}, and {peer} counts {other}";
        Widen: FloatWidth, "f32 against f64: {call} gives {usual}, and {peer} keeps {other}";
        WideArray: FloatWidth, "f32 against f64: {peer} keeps 64 bits where {own} has a Float32Array";
        Libm: MathLibrary, "{call} gives {usual} in {own}, and {peer} has {other}";
        UlpUp: MathLibrary, "{call} gives {usual} in {own}, and {peer} has {other}";
        UlpDown: MathLibrary, "{call} gives {usual} in {own}, and {peer} has {other}";
        WholeQuotient: Rounding, "{call} gives {usual}, and {peer} divides integers, for {other}";
        RoundToZero: Rounding, "{call} gives {usual}, and {peer} rounds towards zero, to {other}";
        RoundDown: Rounding, "{call} gives {usual}, and {peer} rounds down, to {other}";
        RoundNearest: Rounding, "{call} gives {usual}, and {peer} rounds to the nearest, {other}";
        RoundUp: Rounding, "{call} gives {usual}, and {peer} rounds up, to {other}";
        Unrounded: Rounding, "{call} gives {usual}, and {peer} keeps {other}";
        Narrow: FloatWidth, "f32 against f64: {call} gives {usual}, and {peer} has it in f32, {other}";
    }
    /// What a call may give in another engine or other surroundings.
    CALLS {
        LastBit: MathLibrary, "{call} gives {usual}, and another engine may give {other}";
        Engine: MathLibrary, "{call} gives {usual} in {own} and {other} in {peer}";
        Sort: Comparator, "the order that this sort gives depends on its algorithm";
        Clock: Clock, "{call} gives {usual}, and {other} under another clock";
        Random: Random, "{call} gives {usual}, and {other} from another stream";
        TimeZone: TimeZone, "{call} gives {usual} in UTC, and {other} in another time zone";
        Locale: Locale, "{call} gives {usual}, and {other} in another locale";
        Screen: Screen, "{call} is {usual}, and {other} on another screen";
        Layout: Screen, "{call} rests on how a browser lays out or draws the page: the light DOM guesses {usual}, and it may be {other}";
        FrameTime: Clock, "the time that {call} hands its callback is {usual}, and {other} at another frame rate";
        SharedDraw: Random, "{call} also draws in frames that play no tick, so the rules get other numbers at another frame rate";
        Stored: SharedState, "{call} is {other}, which an earlier run has stored, and is read";
        Utf8: Text, "the field rests on {call}, which is {usual}; in UTF-8 that text has {other} here";
    }
    /// Small changes to a game's rules.
    MUTATIONS {
        Boundary: Rule, "{own} agrees with {peer} if {call} is {other}";
        Absolute: Rule, "{own} agrees with {peer} if {call} is taken without its sign";
        Opposite: Rule, "{own} agrees with {peer} if {call} has the opposite operator";
        Dropped: Rule, "{own} agrees with {peer} if {call} is just {other}";
        Constant: Rule, "{own} agrees with {peer} if {usual} is {other}";
        Flipped: Rule, "{own} agrees with {peer} if, in this tick, `{call}` is {other}";
        Negated: Rule, "{own} agrees with {peer} if, in this tick, `{call}` is {other}";
        Shifted: Rule, "{own} agrees with {peer} if, in this tick, `{call}` is {other} and not {usual}";
    }
}

#[cfg(test)]
mod tests {
    use super::Substitution;
    use crate::preludes::PRELUDES;

    /// `tsc` holds the scripts to the declared list, and this holds that list to the table.
    #[test]
    fn the_scripts_offer_exactly_the_substitutions_of_the_table() {
        let all = [Substitution::PORTS, Substitution::CALLS, Substitution::MUTATIONS].concat();
        let names: Vec<String> =
            all.iter().map(|one| serde_json::to_string(one).unwrap()).collect();
        let (_, rest) =
            include_str!("../../js/probes.d.ts").split_once("type Substitution =").unwrap();
        let declared = rest[..rest.find(';').unwrap()].split('|').skip(1).map(str::trim);
        assert_eq!(declared.collect::<Vec<_>>(), names);
        for name in names {
            assert!(
                PRELUDES.iter().any(|script| script.code.contains(&name)),
                "{name} is never offered"
            );
        }
    }
}
