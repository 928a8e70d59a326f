//! Reads a wasm module for reasons why it may differ from a native build that cannot be traced.
//!
//! Nothing here is confirmed, and a module that is stripped of its names shows no functions.

use wasmparser::{KnownCustom, Name, Parser, Payload};

use super::{Explanation, Facts, SideState};

use crate::build::approximate_functions;
use crate::error::Result;
use crate::event::{Cause, Class, Kind};
use crate::runtime::Code;
use crate::state::{self, Value};

/// Crates that draw or hash a `usize` by its width.
const SIZED_LIBRARIES: [&str; 6] =
    ["rand", "rand_core", "fastrand", "rustc_hash", "fxhash", "ahash"];
const MOST_FIELDS: usize = 50;

pub fn is_native_and_wasm([a, b]: &[SideState<'_>; 2]) -> bool {
    let codes = (&a.side.runtime.about().code, &b.side.runtime.about().code);
    matches!(codes, (Code::Native, Code::Wasm { .. }))
}

/// Whether a cause was read from the builds. Findings that have the same such cause are one.
pub fn is_of_builds(cause: &Cause) -> bool {
    use Class::*;
    let classes = [
        MathLibrary,
        PointerWidth,
        FirstDifference,
        HashOrder,
        AddressOrder,
        Compiler,
        StandardLibrary,
        DebugBuild,
        CharSign,
        FusedMultiplyAdd,
    ];
    !cause.confirmed && classes.contains(&cause.class)
}

pub fn explain(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let (lineup, is_one_source) =
        (facts.oracle.lineup, facts.oracle.disagreement == Kind::Mismatch);
    let pair = facts
        .disagreeing()
        .iter()
        .find(|pair| is_one_source && is_native_and_wasm(pair) && found.causes.is_empty());
    let (Some([native, wasm]), Some(module), Some(path)) =
        (pair, &lineup.builds.wasm, facts.prober.path)
    else {
        return Ok(());
    };
    let names = function_names(&module.bytes);
    let values = [native.state.at(path), wasm.state.at(path)];
    // A last bit may tip a branch in the first field, and show as itself in another.
    let has_drifted = state::differences(&[native.state, wasm.state], MOST_FIELDS)
        .iter()
        .any(|field| is_near(&field.values));
    if has_drifted {
        found.causes.extend(maths(&names));
    } else {
        found.causes.extend(pointer_width(&names, &values));
    }
    Ok(())
}

/// Whether two fractions are near enough to have come from one sum, in f32 or f64.
fn is_near(values: &[Value]) -> bool {
    let [Value::Number(a), Value::Number(b)] = *values else { return false };
    (a.fract() != 0.0 || b.fract() != 0.0) && (a - b).abs() <= 1e-3 * a.abs().max(1.0)
}

fn maths(names: &[String]) -> Option<Cause> {
    let mut linked = approximate_functions();
    linked.retain(|name| names.contains(name));
    let message = format!(
        "the wasm build has its own {}, where the native build calls the system's",
        linked.join(", ")
    );
    (!linked.is_empty()).then(|| Cause { class: Class::MathLibrary, message, ..Cause::default() })
}

fn pointer_width(names: &[String], [native, wasm]: &[Value; 2]) -> Vec<Cause> {
    let cause = |what: &str| Cause {
        class: Class::PointerWidth,
        message: format!("`usize` has 32 bits in wasm and 64 natively, and {what}"),
        ..Cause::default()
    };
    let mut causes = Vec::new();
    let whole = |value: &Value| value.to_string().parse::<i128>().ok();
    let is_cut = whole(native).zip(whole(wasm)).is_some_and(|(a, b)| a as u32 == b as u32);
    let is_linked =
        |library: &&&str| names.iter().any(|name| name.contains(&format!("{library}::")));
    if is_cut {
        causes.push(cause("the values have the same low 32 bits"));
    } else if let Some(library) = SIZED_LIBRARIES.iter().find(is_linked) {
        causes.push(cause(&format!("the build has `{library}`, whose results depend on that")));
    }
    causes
}

fn function_names(module: &[u8]) -> Vec<String> {
    let sections = Parser::new(0).parse_all(module).map_while(|payload| payload.ok());
    let subsections = sections.filter_map(|payload| match payload {
        Payload::CustomSection(section) => match section.as_known() {
            KnownCustom::Name(names) => Some(names.map_while(|subsection| subsection.ok())),
            _ => None,
        },
        _ => None,
    });
    let functions = subsections.flatten().filter_map(|subsection| match subsection {
        Name::Function(names) => Some(names.into_iter().map_while(|naming| naming.ok())),
        _ => None,
    });
    functions
        .flatten()
        .map(|naming| format!("{:#}", rustc_demangle::demangle(naming.name)))
        .collect()
}
