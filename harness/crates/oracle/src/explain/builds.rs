//! Reads a wasm module and its crate for reasons why it may differ from the native build.
//!
//! Nothing here is confirmed, and a module that is stripped of its names shows no functions.

use std::path::{Path, PathBuf};

use wasmparser::{KnownCustom, Name, Parser, Payload};

use super::{Explanation, Facts, SideState};

use crate::error::Result;
use crate::event::{Cause, Class, Kind};
use crate::files;
use crate::project::Game;
use crate::runtime::Code;
use crate::state::{self, Value};
use crate::syntax::MAX_SOURCE_BYTES;

/// The C library's approximate functions. Each has a twin for f32, with an `f` at the end.
const MATHS: [&str; 25] = [
    "sin", "cos", "sincos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
    "asinh", "acosh", "atanh", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "pow",
    "cbrt", "hypot", "tgamma",
];

/// Crates that draw or hash a `usize` by its width.
const SIZED_LIBRARIES: [&str; 6] =
    ["rand", "rand_core", "fastrand", "rustc_hash", "fxhash", "ahash"];
const MOST_LINES: usize = 3;
const MOST_FIELDS: usize = 50;

pub fn is_native_and_wasm([a, b]: &[SideState<'_>; 2]) -> bool {
    let codes = (&a.side.runtime.about().code, &b.side.runtime.about().code);
    matches!(codes, (Code::Native, Code::Wasm { .. }))
}

/// Whether a cause was read from the builds. Findings that have the same such cause are one.
pub fn is_of_builds(cause: &Cause) -> bool {
    !cause.confirmed && [Class::MathLibrary, Class::PointerWidth].contains(&cause.class)
}

pub fn explain(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let (lineup, is_one_source) =
        (facts.oracle.lineup, facts.oracle.disagreement == Kind::Mismatch);
    let pair = facts.disagreeing().iter().find(|pair| is_one_source && is_native_and_wasm(pair));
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
        found.causes.extend(pointer_width(&lineup.game, &names, &values));
    }
    Ok(())
}

/// Whether two fractions are near enough to have come from one sum, in f32 or f64.
fn is_near(values: &[Value]) -> bool {
    let [Value::Number(a), Value::Number(b)] = *values else { return false };
    (a.fract() != 0.0 || b.fract() != 0.0) && (a - b).abs() <= 1e-3 * a.abs().max(1.0)
}

fn maths(names: &[String]) -> Option<Cause> {
    let twins = MATHS.iter().flat_map(|name| [(*name).to_owned(), format!("{name}f")]);
    let linked: Vec<String> = twins.filter(|name| names.contains(name)).collect();
    let message = format!(
        "the wasm build has its own {}, where the native build calls the system's",
        linked.join(", ")
    );
    (!linked.is_empty()).then(|| Cause { class: Class::MathLibrary, message, ..Cause::default() })
}

fn pointer_width(game: &Game, names: &[String], [native, wasm]: &[Value; 2]) -> Vec<Cause> {
    let cause = |what: &str| Cause {
        class: Class::PointerWidth,
        message: format!("`usize` has 32 bits in wasm and 64 natively, and {what}"),
        ..Cause::default()
    };
    let lines = sized_lines(game).into_iter().take(MOST_LINES);
    let mut causes: Vec<Cause> = lines
        .map(|(file, line, what)| Cause { file: Some(file), line: Some(line), ..cause(what) })
        .collect();
    let whole = |value: &Value| value.to_string().parse::<i128>().ok();
    let is_cut = whole(native).zip(whole(wasm)).is_some_and(|(a, b)| a as u32 == b as u32);
    let is_linked =
        |library: &&&str| names.iter().any(|name| name.contains(&format!("{library}::")));
    if is_cut {
        causes.push(cause("the values have the same low 32 bits"));
    } else if let Some(library) =
        SIZED_LIBRARIES.iter().find(is_linked).filter(|_| causes.is_empty())
    {
        causes.push(cause(&format!("the build has `{library}`, whose results depend on that")));
    }
    causes
}

/// The lines of a game's own crate whose result depends on the width of `usize`.
fn sized_lines(game: &Game) -> Vec<(String, u32, &'static str)> {
    let declared = game.declaration.get("rust").map(|rust| rust.get("path").unwrap_or(rust));
    let (Some(rust), Some(declared)) =
        (&game.sources.rust, declared.and_then(|path| path.as_str()))
    else {
        return Vec::new();
    };
    let (mut lines, mut pending) = (Vec::new(), vec![PathBuf::from("src")]);
    while let Some(inner) = pending.pop() {
        let path = rust.folder.join(&inner);
        let entries = std::fs::read_dir(&path).into_iter().flatten().flatten();
        let entries =
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
        pending.extend(entries.map(|entry| inner.join(entry.file_name())));
        if inner.extension().is_some_and(|extension| extension == "rs") {
            let text = files::read_text(&path, MAX_SOURCE_BYTES).unwrap_or_default();
            let file = Path::new(declared).join(&inner);
            let file = file.strip_prefix(".").unwrap_or(&file).to_string_lossy();
            let numbered = (1..).zip(text.lines());
            lines.extend(
                numbered.filter_map(|(at, line)| Some((file.to_string(), at, sized(line)?))),
            );
        }
    }
    lines.sort();
    lines
}

fn sized(line: &str) -> Option<&'static str> {
    let code = line.split("//").next().unwrap_or_default();
    let has = |words: &[&str]| words.iter().any(|word| code.contains(word));
    let is_cast_first = has(&[" as u32", " as i32", " as u64"]);
    if has(&["gen_range(", "random_range("]) && has(&[".len()", "usize"]) && !is_cast_first
        || has(&["gen::<usize>", "random::<usize>"])
    {
        Some("one is drawn")
    } else if has(&["u64() as usize", "u64() as isize", "u32() as isize", "finish() as usize"]) {
        Some("a number that may not fit is cast to one")
    } else {
        has(&["usize::MAX", "usize::BITS", "isize::MAX"]).then_some("its limit is used")
    }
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
