//! The imports of a module that was built or rewritten to be traced, as the shim is for a native library.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use wasmtime::{Caller, Extern, Linker, Module, WasmBacktrace};

use super::Host;
use crate::instrument::wasm_signs::{FIRST_OF_ZEROS, IMPORT, OPERATIONS};
use crate::trace::{Event, Recorder, What};
use crate::{Hook, Interposition, Source};

/// The stack of Rust and of C lies below this.
const STACK_TOP: u32 = 1 << 20;

#[derive(Default)]
pub struct Tracer {
    pub wanted: Interposition,
    pub recorder: Recorder,
    /// For a rewritten module, where each call was before.
    pub original_offsets: Option<Arc<HashMap<u64, u64>>>,
    tick: u32,
    is_playing: bool,
    /// A store is announced before it is made: its record, address and size.
    pending: Option<(usize, u32, u8)>,
}

impl Tracer {
    #[inline]
    pub fn enter(&mut self, hook: Hook, tick: u32) {
        (self.tick, self.is_playing, self.pending) =
            (tick, matches!(hook, Hook::Init | Hook::Step), None);
    }

    fn is_recording(&mut self) -> bool {
        self.tick >= self.wanted.first_recorded_tick && self.recorder.has_room()
    }
}

fn stack(caller: &Caller<'_, Host>) -> Vec<u64> {
    let (frames, moved) =
        (WasmBacktrace::force_capture(caller), &caller.data().tracer.original_offsets);
    let offsets = frames.frames().iter().filter_map(|frame| Some(frame.module_offset()? as u64));
    offsets
        .filter_map(|offset| {
            moved.as_ref().map_or(Some(offset), |moved| moved.get(&offset).copied())
        })
        .collect()
}

fn step(mut caller: Caller<'_, Host>, store: Option<(u32, u8)>) {
    if let Some((record, address, size)) = caller.data_mut().tracer.pending.take()
        && let Some(memory) = caller.get_export("memory").and_then(Extern::into_memory)
    {
        let mut bytes = [0; 8];
        if memory.read(&caller, address as usize, &mut bytes[..size.into()]).is_ok() {
            caller.data_mut().tracer.recorder.set_stored(record, u64::from_le_bytes(bytes));
        }
    }
    let tracer = &mut caller.data_mut().tracer;
    if !(tracer.wanted.records_steps && tracer.is_playing && tracer.is_recording()) {
        return;
    }
    let what = store.map_or(What::Block, |(address, size)| What::Store {
        size,
        value: None,
        is_local: address < STACK_TOP,
    });
    let event = Event { tick: tracer.tick, what, site: 0, stack: stack(&caller) };
    let tracer = &mut caller.data_mut().tracer;
    let record = tracer.recorder.add(&event);
    tracer.pending = store.map(|(address, size)| (record, address, size));
}

/// Whether to flip the sign of a NaN or a zero that an operation has given.
fn flips(mut caller: Caller<'_, Host>, a: f64, b: f64, operation: i32) -> i32 {
    let is_open = match operation < FIRST_OF_ZEROS {
        true => !a.is_nan() && !b.is_nan(),
        false => a == 0.0 && b == 0.0 && a.to_bits() != b.to_bits(),
    };
    let tracer = &mut caller.data_mut().tracer;
    let is_recorded =
        is_open && tracer.wanted.recorded.contains(&Source::Sign) && tracer.is_recording();
    let is_varied = is_open && tracer.wanted.varied.contains(&Source::Sign);
    if !is_recorded && (!is_varied || tracer.wanted.sites.is_none()) {
        return is_varied.into();
    }
    let (stack, function) =
        (stack(&caller), OPERATIONS.get(operation as usize).copied().unwrap_or_default().into());
    let (site, tracer) = (FxBuildHasher.hash_one(&stack), &mut caller.data_mut().tracer);
    if is_recorded {
        let what = What::Call {
            source: Source::Sign,
            function,
            arguments: [a, b],
            result: if operation < FIRST_OF_ZEROS { f64::NAN } else { 0.0 },
        };
        tracer.recorder.add(&Event { tick: tracer.tick, what, site, stack });
    }
    (is_varied && tracer.wanted.sites.as_ref().is_none_or(|sites| sites.contains(&site))).into()
}

pub fn link(linker: &mut Linker<Host>, module: &Module) -> wasmtime::Result<()> {
    linker.func_wrap(IMPORT.0, IMPORT.1, flips)?;
    for import in module.imports() {
        let (from, name) = (import.module(), import.name());
        let (Some(hook), Some(kind)) =
            (name.strip_prefix("__sanitizer_cov_"), import.ty().func().cloned())
        else {
            continue;
        };
        match hook
            .strip_prefix("store")
            .and_then(|size| size.parse::<u8>().ok())
            .filter(|size| *size <= 8)
        {
            Some(size) => {
                linker.func_wrap(from, name, move |caller: Caller<'_, Host>, address: u32| {
                    step(caller, Some((address, size)))
                })?
            }
            None if hook == "trace_pc" => {
                linker.func_wrap(from, name, |caller: Caller<'_, Host>| step(caller, None))?
            }
            None => linker.func_new(from, name, kind, |_, _, _| Ok(()))?,
        };
    }
    Ok(())
}
