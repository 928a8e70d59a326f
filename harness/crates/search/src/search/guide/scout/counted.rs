//! The two engines in this process, as a scout sees them: with coverage counters, and a cost.

use wasmparser::{DataKind, Operator, Parser, Payload};
use wasmtime::Memory;

use crate::runtime::{Instance, QuickJsInstance, WasmInstance};

/// Past this size, copying the memory costs more than most games' `load`.
const LARGEST_SNAPSHOT_BYTES: usize = 1 << 20;

/// A game in this process, with coverage counters.
pub trait Counted {
    /// In nanoseconds, beyond the work that the engine counts.
    const START_COST: u64;
    const TICK_COST: u64;
    const STATE_BYTE_COST: u64;
    fn instance(&mut self) -> &mut impl Instance;
    fn with_counters(&mut self, read: impl FnOnce(&mut [u8]));
    fn work_nanoseconds(&self) -> u64;

    /// All that the instance holds, where that can be copied.
    fn snapshot(&mut self) -> Option<&mut [u8]> {
        None
    }
}

pub struct CountedWasm<'a> {
    pub instance: WasmInstance<'a>,
    pub counter_memory: Memory,
    pub counters: usize,
    /// The game's memory and its [`lasting_start`], if that is all of its state.
    pub lasting: Option<(Memory, usize)>,
}

impl Counted for CountedWasm<'_> {
    const START_COST: u64 = 60_000;
    const TICK_COST: u64 = 80;
    const STATE_BYTE_COST: u64 = 2;

    fn instance(&mut self) -> &mut impl Instance {
        &mut self.instance
    }

    fn with_counters(&mut self, read: impl FnOnce(&mut [u8])) {
        read(&mut self.counter_memory.data_mut(&mut self.instance.exports.store)[..self.counters]);
    }

    fn work_nanoseconds(&self) -> u64 {
        self.instance.exports.work_done / 8
    }

    fn snapshot(&mut self) -> Option<&mut [u8]> {
        let (memory, start) = self.lasting?;
        let bytes = memory.data_mut(&mut self.instance.exports.store).get_mut(start..);
        bytes.filter(|bytes| bytes.len() <= LARGEST_SNAPSHOT_BYTES)
    }
}

impl Counted for QuickJsInstance<'_> {
    const START_COST: u64 = 700_000;
    const TICK_COST: u64 = 400;
    const STATE_BYTE_COST: u64 = 6;

    fn instance(&mut self) -> &mut impl Instance {
        self
    }

    fn with_counters(&mut self, read: impl FnOnce(&mut [u8])) {
        QuickJsInstance::with_counters(self, read);
    }

    fn work_nanoseconds(&self) -> u64 {
        self.work_done() * 3
    }
}

/// Where the part of a module's memory starts that lasts between calls: past the stack, if that comes
/// first. `None` unless the module is laid out as LLVM does, with no variable but the stack pointer
/// outside its memory.
pub fn lasting_start(module: &[u8]) -> Option<usize> {
    let constant =
        |expression: &wasmparser::ConstExpr<'_>| match expression.get_operators_reader().read() {
            Ok(Operator::I32Const { value }) => Some(value as u32 as usize),
            _ => None,
        };
    let (mut variables, mut first_data) = (Vec::new(), usize::MAX);
    for payload in Parser::new(0).parse_all(module) {
        match payload.ok()? {
            Payload::GlobalSection(globals) => {
                let globals = globals.into_iter().flatten().filter(|global| global.ty.mutable);
                variables.extend(globals.map(|global| constant(&global.init_expr)));
            }
            Payload::DataSection(segments) => {
                for segment in segments {
                    if let DataKind::Active { offset_expr, .. } = segment.ok()?.kind {
                        first_data = first_data.min(constant(&offset_expr)?);
                    }
                }
            }
            _ => {}
        }
    }
    match variables[..] {
        [Some(stack_top)] if (stack_top..usize::MAX).contains(&first_data) => Some(stack_top),
        [Some(_)] => Some(0),
        _ => None,
    }
}
