//! Puts interventions into words, and says what usually helps.

use super::prober;
use crate::event::{Cause, Class};
use crate::oracle::Side;
use crate::runtime::probes::{Intervention, Substitution};

/// Such as `Math.sin(0.5)` or `3 % 2`.
pub fn call(Intervention { substitution, name, inputs, .. }: &Intervention) -> String {
    match inputs.as_slice() {
        [left, right] if !name.contains(char::is_alphabetic) => format!("{left} {name} {right}"),
        _ if substitution.class() == Class::Rule || name.ends_with(".length") => name.clone(),
        [] if matches!(substitution.class(), Class::Screen | Class::SharedState) => name.clone(),
        inputs => format!("{name}({})", inputs.join(", ")),
    }
}

/// `peer` is the runtime that gives the other result.
pub fn cause(intervention: &Intervention, side: Side<'_>, peer: &str) -> Cause {
    let (call, Intervention { substitution, site, stack, .. }) = (call(intervention), intervention);
    let parts = substitution.message().split(['{', '}']).map(|part| match part {
        "call" => call.as_str(),
        "usual" => &intervention.usual,
        "other" => &intervention.other,
        "own" => &side.runtime.about().name,
        "peer" => peer,
        text => text,
    });
    let (place, frames) = (prober::place(side, *site), prober::frames(side, stack));
    prober::cause(substitution.class(), parts.collect(), place, &frames)
}

/// What usually fixes a cause that only a page has.
pub fn help_for_page(substitution: Substitution) -> Option<&'static str> {
    Some(match substitution {
        Substitution::Screen | Substitution::Layout => {
            "give the rules a field of a fixed size, and fit only the picture to the screen"
        }
        Substitution::FrameTime => {
            "add up the time of the frames, and play a step of a fixed length whenever one is due"
        }
        Substitution::SharedDraw => "give the drawing a generator of its own",
        Substitution::Stored => {
            "a returning player gets another run; keep what is stored out of the rules and out of `state`"
        }
        _ => return None,
    })
}

/// What usually fixes a disagreement of this class.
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
