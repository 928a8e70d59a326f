//! `env.abort`, with which AssemblyScript and Emscripten end a run.

use wasmtime::{Caller, Extern, Linker, Module, Val};

use super::Host;

const MOST_TEXT_BYTES: usize = 2000;

/// The error with which it unwinds. `None` where the game gave no place.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.as_deref().unwrap_or("the game aborted"))]
pub struct Aborted(pub Option<String>);

pub fn link(linker: &mut Linker<Host>, module: &Module) -> wasmtime::Result<()> {
    let import = module.imports().find(|own| (own.module(), own.name()) == ("env", "abort"));
    if let Some(kind) = import.and_then(|import| import.ty().func().cloned()) {
        linker.func_new("env", "abort", kind, |caller, parameters, _| {
            Err(Aborted(describe(caller, parameters)).into())
        })?;
    }
    Ok(())
}

/// AssemblyScript passes a message, a file, a line and a column. Its text is UTF-16, behind its length.
fn describe(mut caller: Caller<'_, Host>, parameters: &[Val]) -> Option<String> {
    let [Val::I32(message), Val::I32(file), Val::I32(line), Val::I32(column)] = *parameters else {
        return None;
    };
    let memory = caller.get_export("memory").and_then(Extern::into_memory)?;
    let read = |address: i32| {
        let (before, after) = memory.data(&caller).split_at_checked(address as u32 as usize)?;
        let length = u32::from_le_bytes(*before.last_chunk()?) as usize;
        let (units, _) = after.get(..length.min(MOST_TEXT_BYTES))?.as_chunks();
        Some(String::from_utf16_lossy(&Vec::from_iter(
            units.iter().copied().map(u16::from_le_bytes),
        )))
    };
    Some(format!(
        "aborted at {}:{line}:{column}: {}",
        read(file)?,
        read(message).unwrap_or_default()
    ))
}
