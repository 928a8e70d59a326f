//! Puts what a compiled game did into words, and says what helps in its language.

use super::parting::Stored;
use super::played::Step;
use crate::event::Class;
use crate::runtime::Source;
use crate::runtime::trace::What;

fn number(value: f64, is_f32: bool) -> String {
    if is_f32 { format!("{:?}", value as f32) } else { format!("{value:?}") }
}

fn is_of_f32(function: &str) -> bool {
    function.ends_with('f') && function != "erf"
}

/// Such as `atan2f(1.0, 2.0)`.
fn maths_call(function: &str, arguments: [f64; 2]) -> String {
    let count =
        if ["atan2", "pow", "hypot"].iter().any(|name| function.starts_with(name)) { 2 } else { 1 };
    format!(
        "{function}({})",
        arguments.map(|own| number(own, is_of_f32(function)))[..count].join(", ")
    )
}

/// The library function that the user's line called, without its type arguments.
fn by_way_of(step: &Step) -> String {
    let first = step
        .stack
        .libraries
        .first()
        .and_then(|name| name.split('<').next())
        .map(|name| name.trim_end_matches(':'));
    first
        .filter(|name| !name.is_empty() && !name.ends_with("::f32") && !name.ends_with("::f64"))
        .map(|name| format!(", by way of `{name}`"))
        .unwrap_or_default()
}

pub fn call(step: &Step) -> Option<(Class, String)> {
    let What::Call { source, function, arguments: [a, b], result } = &step.what else {
        return None;
    };
    let way = by_way_of(step);
    Some(match source {
        Source::Maths => (
            Class::MathLibrary,
            format!(
                "{} gives {}, and another library may round it otherwise{way}",
                maths_call(function, [*a, *b]),
                number(*result, is_of_f32(function))
            ),
        ),
        Source::Fused => {
            let [apart, fused] = [*a, *result].map(|own| number(own, function == "f32"));
            (
                Class::FusedMultiplyAdd,
                format!("a multiplication and an addition give {apart} apart, and {fused} fused"),
            )
        }
        Source::Sort => (Class::SortTies, format!("`{function}` leaves ties in any order")),
        Source::Clock => (Class::Clock, format!("`{function}` reads the clock{way}")),
        Source::Random => {
            (Class::Random, format!("`{function}` gives the platform's own random numbers{way}"))
        }
        Source::Zone => (Class::TimeZone, format!("`{function}` uses the player's time zone{way}")),
        Source::Locale => (
            Class::Locale,
            format!(
                "`{function}` takes the player's locale, which may read and write numbers with a comma"
            ),
        ),
        Source::Directory => (
            Class::DirectoryOrder,
            format!("a folder is listed, in the file system's own order{way}"),
        ),
        Source::Threads => (Class::Threads, format!("the number of processors is read{way}")),
        Source::Heap if function == "free" => {
            (Class::Heap, "the run rests on memory after it is freed".into())
        }
        Source::Heap => (
            Class::Heap,
            "the run rests on the address or the first contents of the memory that is allocated"
                .into(),
        ),
        Source::Sign if function == "sqrt" => {
            (Class::NanSign, format!("sqrt({a:?}) gives a NaN, whose sign differs by processor"))
        }
        Source::Sign if result.is_nan() => (
            Class::NanSign,
            format!("{a:?} {function} {b:?} gives a NaN, whose sign differs by processor"),
        ),
        Source::Sign => (Class::NanSign, format!("{function}({a:?}, {b:?}) may give either zero")),
    })
}

pub fn other_result(step: &Step, theirs: f64, name: &str) -> Option<String> {
    let What::Call { function, arguments, result, .. } = &step.what else { return None };
    let [own, theirs] = [*result, theirs].map(|own| number(own, is_of_f32(function)));
    Some(format!(
        "{} gives {own} in native, and {theirs} in {name}{}",
        maths_call(function, *arguments),
        by_way_of(step)
    ))
}

/// Memory has no types, so bits that make a float of an everyday size are taken for one.
fn value(Stored { size, value }: Stored) -> String {
    let float = if size == 4 { f32::from_bits(value as u32).into() } else { f64::from_bits(value) };
    let signed = (value as i64) << (64 - 8 * size.max(1)) >> (64 - 8 * size.max(1));
    match size {
        4 | 8 if (1e-6..1e7).contains(&float.abs()) => number(float, size == 4),
        2.. if signed > -100_000 => signed.to_string(),
        _ => value.to_string(),
    }
}

pub fn stores(own: Stored, theirs: Option<Stored>, [name, other]: [&str; 2], tick: u32) -> String {
    let widths = theirs
        .filter(|theirs| theirs.size != own.size)
        .map(|theirs| format!(" (in {} and {} bits)", 8 * own.size, 8 * theirs.size));
    let theirs = theirs.map_or("another value".into(), value);
    format!(
        "the first value to differ in tick {tick} is {} in {name}, and {theirs} in {other}{}",
        value(own),
        widths.unwrap_or_default()
    )
}

pub fn help(class: &Class, is_rust: bool) -> Option<&'static str> {
    let either = |rust, c| if is_rust { rust } else { c };
    Some(match class {
        Class::MathLibrary => either(
            "each platform's maths library rounds in its own way; use `samerun_sdk::math`, or the `libm` crate and your dependencies' `libm` features",
            "each platform's maths library rounds in its own way; use the functions of `samerun_math.h`",
        ),
        Class::FusedMultiplyAdd => {
            "compilers for ARM fuse `a * b + c`, which then rounds once; build everywhere with `-ffp-contract=off`"
        }
        Class::SortTies => "break every tie, for instance by an id, or use `std::stable_sort`",
        Class::Clock => either(
            "count ticks in place of `Instant` and `SystemTime`",
            "count ticks in place of `time` and `std::chrono`'s clocks",
        ),
        Class::Random => either(
            "draw from a generator that the setup seeds",
            "draw from a generator of your own that the setup seeds; `rand` differs between C libraries even with one seed",
        ),
        Class::TimeZone => either("work out dates in UTC", "use `gmtime` and `timegm`"),
        Class::Locale => {
            "set `LC_NUMERIC` back to \"C\" after `setlocale`, or read numbers with `std::from_chars`"
        }
        Class::DirectoryOrder => "sort a folder's entries by name before using them",
        Class::HashOrder => either(
            "use a `BTreeMap` or an `IndexMap`, or sort the entries before using them",
            "use `std::map` with keys that are no addresses, or sort the entries before using them",
        ),
        Class::AddressOrder => "order by an id, and never by an address",
        Class::PointerWidth => either(
            "`usize` has 32 bits in wasm and 64 natively; draw and hash `u32` or `u64`",
            "`long` and `size_t` have 32 bits in wasm, and `long` has on Windows; use `int64_t` and its kin",
        ),
        Class::DebugBuild => either(
            "`debug_assert!` is left out of a release build, so it must have no effect",
            "`assert` is left out under `NDEBUG`, so it must have no effect; and set each variable before it is read",
        ),
        Class::Compiler => {
            "compilers work out a call's arguments and an operator's operands in different orders; give each draw or other effect a statement of its own"
        }
        Class::StandardLibrary => {
            "each standard library has its own distributions, `shuffle` and `hash`; write your own"
        }
        Class::CharSign => {
            "`char` is signed on x86 and unsigned on ARM; use `int8_t` or `uint8_t` for numbers"
        }
        Class::NanSign => {
            "x86 and ARM give a NaN different signs; keep it out of the rules, or replace it and -0 before taking bits or a sign"
        }
        _ => return None,
    })
}
