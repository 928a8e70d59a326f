//! A module with coverage counters, whose snapshots are copies of its memory.

use wasmparser::{DataKind, Operator, Parser, Payload};
use wasmtime::Memory;

use super::{Wasm, WasmExports};
use crate::abi::AbiInstance;
use crate::build::Module;
use crate::error::{Error, Result};
use crate::instrument::wasm_coverage;
use crate::project::{Game, Limits, Project};
use crate::session::{Explorable, InProcess, Reported, Session};
use crate::{Call, Code, Refusal, World};

/// What all the snapshots of one instance may take.
const ROOM_BYTES: usize = 48 << 20;
const MOST_SLOTS: usize = 256;
const FEWEST_SLOTS: usize = 6;
const COPIED_BYTES_PER_FUEL: usize = 2;

/// Where an instrumented module keeps what.
#[derive(Clone, Copy)]
pub struct Layout {
    counters: usize,
    lasting_start: Option<usize>,
}

pub struct Explored {
    layout: Layout,
    counters: Memory,
    reported: Reported,
    snapshots: Vec<Vec<u8>>,
}

impl Wasm {
    /// The module with counters in it, which is only for sessions.
    pub fn covered(project: &Project, game: &Game, plain: &Module) -> Result<Self> {
        Self::with_counters(project, game, wasm_coverage::instrument(&plain.bytes)?)
    }

    pub(crate) fn with_counters(
        project: &Project,
        game: &Game,
        covered: wasm_coverage::Covered,
    ) -> Result<Self> {
        let layout =
            Layout { counters: covered.counters, lasting_start: lasting_start(&covered.bytes) };
        let module = Module { bytes: covered.bytes.into(), compiler: None };
        Ok(Self { layout: Some(layout), ..Self::compile(project, game, "wasm", &module)? })
    }

    pub(super) fn explore(&self, layout: Layout, limits: Limits) -> Result<Box<dyn Session + '_>> {
        let mut instance = self.instantiate(limits, &World::default())?;
        instance.leaps = !matches!(self.about.code, Code::Wasm { uses_wasi: true });
        let exports = &mut instance.exports;
        let counters = exports.instance.get_memory(&mut exports.store, wasm_coverage::MEMORY);
        let counters =
            counters.ok_or_else(|| Error::runtime("wasm", "the module has no counters"))?;
        exports.explored = Some(Explored {
            layout,
            counters,
            reported: Reported::default(),
            snapshots: Vec::new(),
        });
        Ok(Box::new(InProcess { name: &self.about.name, schema: &self.game.schema, instance }))
    }
}

impl Explorable for AbiInstance<'_, WasmExports> {
    fn slots(&mut self) -> u32 {
        let size = self.exports.lasting().map_or(usize::MAX, |(memory, _)| memory.len() + 1);
        Some(MOST_SLOTS.min(ROOM_BYTES / size)).filter(|slots| *slots >= FEWEST_SLOTS).unwrap_or(0)
            as u32
    }

    fn work(&self) -> u64 {
        self.exports.work_done / 8
    }
}

impl WasmExports {
    pub(super) fn counters(&mut self, layout: Layout) -> Vec<u8> {
        let memory = self.instance.get_memory(&mut self.store, wasm_coverage::MEMORY);
        memory.map(|own| own.data(&self.store)[..layout.counters].to_vec()).unwrap_or_default()
    }

    /// All that the instance holds between calls, and the snapshots of that.
    fn lasting(&mut self) -> Call<(&mut [u8], &mut Vec<Vec<u8>>)> {
        let Explored { layout, snapshots, .. } = self.explored.as_mut().ok_or(Refusal::Absent)?;
        let memory = layout
            .lasting_start
            .and_then(|start| self.memory.data_mut(&mut self.store).get_mut(start..));
        let memory =
            memory.filter(|own| own.len() <= ROOM_BYTES / FEWEST_SLOTS).ok_or(Refusal::Absent)?;
        self.work_done += (memory.len() / COPIED_BYTES_PER_FUEL) as u64;
        Ok((memory, snapshots))
    }

    pub(super) fn copy_out(&mut self, slot: usize) -> Call<()> {
        let (memory, snapshots) = self.lasting()?;
        snapshots.resize(snapshots.len().max(slot + 1), Vec::new());
        memory[..].clone_into(&mut snapshots[slot]);
        Ok(())
    }

    pub(super) fn copy_in(&mut self, slot: usize) -> Call<()> {
        let (memory, snapshots) = self.lasting()?;
        // Memory cannot shrink, so a copy from before it grew is of no use.
        let snapshot = snapshots.get(slot).filter(|own| own.len() == memory.len());
        memory.copy_from_slice(snapshot.ok_or(Refusal::Absent)?);
        Ok(())
    }

    pub(super) fn add_new_counters(&mut self, out: &mut Vec<u8>) {
        if let Some(Explored { layout, counters, reported, .. }) = &mut self.explored {
            reported.add_new(&counters.data(&self.store)[..layout.counters], out);
        }
    }
}

/// Where the part of a module's memory starts that lasts between calls: past the stack, if that comes
/// first. `None` unless the module is laid out as LLVM does, with no variable but the stack pointer
/// outside its memory.
fn lasting_start(module: &[u8]) -> Option<usize> {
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
