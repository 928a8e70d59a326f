//! What a crate asks of JavaScript through wasm-bindgen. `js/wasm-guest.js` has the twin.

use wasmtime::{Caller, FrameInfo, Linker, Module, ValType};

use super::Host;

const MODULE: &str = "__wbindgen_placeholder__";
/// Crates that only pass a call on.
const BETWEEN: [&str; 12] = [
    "wasm_bindgen",
    "js_sys",
    "web_sys",
    "web_time",
    "instant",
    "getrandom",
    "rand",
    "rand_core",
    "once_cell",
    "core",
    "std",
    "alloc",
];

/// Whether an import is `Date.now` or `Math.random`, which need no object, and if so whether it is the first.
fn stand_in(import: &wasmtime::ImportType<'_>) -> Option<bool> {
    let (name, kind) =
        (import.name().strip_prefix("__wbg_")?.rsplit_once('_')?.0, import.ty().func()?.clone());
    let is_plain = kind.params().len() == 0
        && matches!(kind.results().collect::<Vec<_>>()[..], [ValType::F64]);
    (import.module() == MODULE && is_plain && ["now", "random"].contains(&name))
        .then_some(name == "now")
}

pub fn has_stand_ins(module: &Module) -> bool {
    module.imports().any(|import| stand_in(&import).is_some())
}

pub fn link(linker: &mut Linker<Host>, module: &Module) -> wasmtime::Result<()> {
    for import in module.imports() {
        let Some(is_clock) = stand_in(&import) else { continue };
        linker.func_wrap(MODULE, import.name(), move |mut caller: Caller<'_, Host>| {
            let wasi = &mut caller.data_mut().wasi;
            if is_clock { wasi.wall_ms() } else { wasi.random_fraction() }
        })?;
    }
    Ok(())
}

/// Why a call to an import that nothing provides ends the run.
pub fn refusal(module: &str, name: &str, frames: &[FrameInfo]) -> String {
    let names = frames
        .iter()
        .filter_map(FrameInfo::func_name)
        .map(|name| format!("{:#}", rustc_demangle::demangle(name)));
    let is_between = |name: &String| {
        name.starts_with("__")
            || BETWEEN
                .iter()
                .any(|own| name.trim_start_matches('<').starts_with(&format!("{own}::")))
    };
    let caller = names
        .into_iter()
        .find(|name| !is_between(name))
        .map_or("the game".into(), |name| format!("`{name}`"));
    if module.starts_with("__wbindgen") {
        format!(
            "{caller} calls JavaScript through wasm-bindgen (`{name}`), where samerun stands in only for `Date.now` and `Math.random`; keep the call out of the rules, or run the finished module with `wasm = {{ module, glue }}`"
        )
    } else if name.starts_with("__cxa_") {
        format!(
            "{caller} throws a C++ exception, which this wasm build cannot do; leave wasm out with `--runtime native`"
        )
    } else {
        format!("the game calls `{name}` of `{module}`, which samerun does not provide")
    }
}
