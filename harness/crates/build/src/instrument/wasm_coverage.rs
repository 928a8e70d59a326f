//! Counts how often each part of a wasm module runs.
//!
//! The counters are the first bytes of a second memory, so the game's own is untouched. A counter
//! stops at 255. Raising one costs 9 units of fuel, which the runner's limit must allow for.

use wasm_encoder::reencode::{self, Reencode, utils};
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, Function, MemArg, MemorySection, MemoryType, Module,
};
use wasmparser::{
    CustomSectionReader, ExportSectionReader, FunctionBody, MemorySectionReader, Operator, Parser,
    Payload, TypeRef,
};

use crate::build::data;
use crate::error::{Error, Result};

/// The name under which the counters' memory is exported.
pub const MEMORY: &str = "samerun_counters";
const PAGE_BYTES: usize = 1 << 16;

pub struct Covered {
    pub bytes: Vec<u8>,
    pub counters: usize,
}

pub fn instrument(wasm: &[u8]) -> Result<Covered> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::Build(format!("cannot add coverage to the wasm module: {cause}"))
    };
    let mut rewriter = CounterInserter::survey(wasm).map_err(|error| refuse(&error))?;
    let mut module = Module::new();
    rewriter
        .parse_core_module(&mut module, Parser::new(0), wasm)
        .map_err(|error| refuse(&error))?;
    if !rewriter.exported {
        return Err(refuse(&"it does not define and export a memory"));
    }
    Ok(Covered { bytes: module.finish(), counters: rewriter.counters })
}

/// For each function, its bytes in the module, and where each of its counters starts to count.
pub fn counted_ranges(wasm: &[u8]) -> wasmparser::Result<Vec<(std::ops::Range<u64>, Vec<u64>)>> {
    let mut functions = Vec::new();
    for payload in Parser::new(0).parse_all(wasm) {
        let Payload::CodeSectionEntry(body) = payload? else { continue };
        let operators = body.get_operators_reader()?.into_iter_with_offsets();
        let offsets = operators
            .map(|own| own.map(|(_, offset)| offset as u64))
            .collect::<Result<Vec<_>, _>>()?;
        let range = body.range().start as u64..body.range().end as u64;
        // An added arm holds no code.
        let start = |&(at, what): &(usize, Addition)| {
            if what == Addition::Counter { offsets[at] } else { range.end }
        };
        functions.push((range.clone(), additions(&body)?.iter().map(start).collect()));
    }
    Ok(functions)
}

/// What is added in front of an operator.
#[derive(Clone, Copy, PartialEq)]
enum Addition {
    Counter,
    /// The arm of an `if` that has none.
    CountedElse,
}

/// A block that has not ended.
enum OpenBlock {
    Block { branched_to: bool },
    If { has_else: bool, branched_to: bool },
    Loop,
}

/// A function's additions, each with the index of its operator, in order.
fn additions(body: &FunctionBody<'_>) -> wasmparser::Result<Vec<(usize, Addition)>> {
    let operators = body.get_operators_reader()?.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut additions = vec![(0, Addition::Counter)];
    let mut frames = Vec::new();
    for (index, operator) in operators.iter().enumerate() {
        let mut branch = |depth: u32| {
            if let Some(OpenBlock::Block { branched_to } | OpenBlock::If { branched_to, .. }) =
                frames.iter_mut().rev().nth(depth as usize)
            {
                *branched_to = true;
            }
        };
        let mut starts_block = false;
        match operator {
            Operator::Br { relative_depth } => branch(*relative_depth),
            Operator::BrIf { relative_depth } => {
                branch(*relative_depth);
                starts_block = true;
            }
            Operator::BrTable { targets } => {
                branch(targets.default());
                targets.targets().try_for_each(|depth| depth.map(&mut branch))?;
            }
            Operator::Block { .. } | Operator::Try { .. } | Operator::TryTable { .. } => {
                frames.push(OpenBlock::Block { branched_to: false });
            }
            Operator::Loop { .. } => {
                frames.push(OpenBlock::Loop);
                starts_block = true;
            }
            Operator::If { .. } => {
                frames.push(OpenBlock::If { has_else: false, branched_to: false });
                starts_block = true;
            }
            Operator::Else => {
                if let Some(OpenBlock::If { has_else, .. }) = frames.last_mut() {
                    *has_else = true;
                }
                starts_block = true;
            }
            Operator::End | Operator::Delegate { .. } => match frames.pop() {
                Some(OpenBlock::Block { branched_to }) => starts_block = branched_to,
                Some(OpenBlock::If { has_else, branched_to }) => {
                    additions.extend((!has_else).then_some((index, Addition::CountedElse)));
                    starts_block = branched_to;
                }
                Some(OpenBlock::Loop) | None => {}
            },
            _ => {}
        }
        additions.extend(starts_block.then_some((index + 1, Addition::Counter)));
    }
    additions.retain(|&(at, what)| what == Addition::CountedElse || !only_traps(&operators[at..]));
    Ok(additions)
}

/// Such a block is a panic, which the run reports anyway.
fn only_traps(operators: &[Operator<'_>]) -> bool {
    use Operator::{
        Block, Br, BrIf, BrTable, Else, End, If, Loop, Return, ReturnCall, Unreachable,
    };
    let exit = operators.iter().find(|operator| {
        matches!(operator, Unreachable | End | Else | Return | ReturnCall { .. })
            || matches!(operator, Br { .. } | BrIf { .. } | BrTable { .. })
            || matches!(operator, Block { .. } | If { .. } | Loop { .. })
    });
    matches!(exit, Some(Unreachable))
}

#[derive(Default)]
struct CounterInserter {
    /// The index of the counters' memory, which comes after all of the game's.
    memory: u32,
    counters: usize,
    counters_written: u64,
    defined: bool,
    exported: bool,
}

impl CounterInserter {
    /// The memory is declared before the code, so its size takes a pass of its own.
    fn survey(wasm: &[u8]) -> wasmparser::Result<Self> {
        let mut rewriter = Self::default();
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        rewriter.memory += u32::from(matches!(import?.ty, TypeRef::Memory(_)));
                    }
                }
                Payload::MemorySection(memories) => rewriter.memory += memories.count(),
                Payload::CodeSectionEntry(body) => rewriter.counters += additions(&body)?.len(),
                _ => {}
            }
        }
        Ok(rewriter)
    }

    /// Writes `counter += counter != 255`.
    fn write_counter(&mut self, function: &mut Function) {
        let counter = MemArg { offset: self.counters_written, align: 0, memory_index: self.memory };
        self.counters_written += 1;
        let mut code = function.instructions();
        code.i32_const(0).i32_const(0).i32_load8_u(counter);
        code.i32_const(0).i32_load8_u(counter).i32_const(255).i32_ne();
        code.i32_add().i32_store8(counter);
    }
}

impl Reencode for CounterInserter {
    type Error = std::convert::Infallible;

    fn parse_memory_section(
        &mut self,
        memories: &mut MemorySection,
        section: MemorySectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        utils::parse_memory_section(self, memories, section)?;
        let pages = self.counters.div_ceil(PAGE_BYTES).max(1) as u64;
        memories.memory(MemoryType {
            minimum: pages,
            maximum: Some(pages),
            memory64: false,
            shared: false,
            page_size_log2: None,
        });
        self.defined = true;
        Ok(())
    }

    fn parse_export_section(
        &mut self,
        exports: &mut ExportSection,
        section: ExportSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        utils::parse_export_section(self, exports, section)?;
        exports.export(MEMORY, ExportKind::Memory, self.memory);
        self.exported = self.defined;
        Ok(())
    }

    fn parse_function_body(
        &mut self,
        code: &mut CodeSection,
        body: FunctionBody<'_>,
    ) -> Result<(), reencode::Error> {
        let mut function = self.new_function_with_parsed_locals(&body)?;
        let mut additions = additions(&body)?.into_iter().peekable();
        for (index, operator) in body.get_operators_reader()?.into_iter().enumerate() {
            while let Some((_, addition)) = additions.next_if(|(at, _)| *at == index) {
                if addition == Addition::CountedElse {
                    function.instructions().else_();
                }
                self.write_counter(&mut function);
            }
            function.instruction(&self.instruction(operator?)?);
        }
        code.function(&function);
        Ok(())
    }

    /// Names stay for backtraces. Debug information and branch hints hold offsets that have moved.
    fn parse_custom_section(
        &mut self,
        module: &mut Module,
        section: CustomSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        if ["name", data::SECTION].contains(&section.name()) {
            module.section(&self.custom_section(section)?);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use wasm_encoder::{BlockType, FunctionSection, TypeSection, ValType};
    use wasmtime::{Engine, Instance, Store};

    use super::*;

    /// Exports `f(n)`, which takes a different path for each n below 6, and traps for 6.
    fn module() -> Vec<u8> {
        let mut f = Function::new([(1, ValType::I32)]);
        let mut code = f.instructions();
        code.local_get(0).i32_const(6).i32_eq().if_(BlockType::Empty).unreachable().end();
        code.block(BlockType::Empty).block(BlockType::Empty).block(BlockType::Empty);
        code.local_get(0).br_table([0, 1], 2).end();
        code.i32_const(10).return_().end().i32_const(11).return_().end();
        code.block(BlockType::Empty).local_get(0).i32_const(2).i32_ne().br_if(0);
        code.loop_(BlockType::Empty).local_get(1).i32_const(1).i32_add().local_tee(1);
        code.i32_const(512).i32_lt_u().br_if(0).end().end();
        code.local_get(0).i32_const(3).i32_eq().if_(BlockType::Empty);
        code.i32_const(0).i32_const(7).i32_store(MemArg { offset: 0, align: 0, memory_index: 0 });
        code.end().local_get(0).i32_const(4).i32_eq().if_(BlockType::Result(ValType::I32));
        code.i32_const(14).else_().local_get(1).end().end();

        let mut types = TypeSection::new();
        types.ty().function([ValType::I32], [ValType::I32]);
        let memory = MemoryType {
            minimum: 1,
            maximum: None,
            memory64: false,
            shared: false,
            page_size_log2: None,
        };
        let mut exports = ExportSection::new();
        exports.export("f", ExportKind::Func, 0).export("memory", ExportKind::Memory, 0);
        let mut module = Module::new();
        module.section(&types).section(FunctionSection::new().function(0));
        module.section(MemorySection::new().memory(memory)).section(&exports);
        module.section(CodeSection::new().function(&f));
        module.finish()
    }

    /// The result, the game's memory and the counters.
    fn run(wasm: &[u8], n: i32) -> (Option<i32>, Vec<u8>, Vec<u8>) {
        let mut store = Store::new(&Engine::default(), ());
        let module = wasmtime::Module::new(store.engine(), wasm).unwrap();
        let instance = Instance::new(&mut store, &module, &[]).unwrap();
        let result = instance.get_typed_func(&mut store, "f").unwrap().call(&mut store, n).ok();
        let mut read = |name| {
            let memory = instance.get_memory(&mut store, name);
            memory.map(|memory| memory.data(&store).to_vec()).unwrap_or_default()
        };
        (result, read("memory"), read(MEMORY))
    }

    #[test]
    fn results_and_memory_stay_and_every_path_counts_differently() {
        let covered = instrument(&module()).unwrap();
        let mut profiles = BTreeSet::new();
        for n in 0..=6 {
            let (plain, counted) = (run(&module(), n), run(&covered.bytes, n));
            assert_eq!(plain.0.is_none(), n == 6);
            assert!(plain.0 == counted.0 && plain.1 == counted.1, "for {n}");
            assert_eq!(counted.2.contains(&255), n == 2, "a counter stops at 255");
            assert!(counted.2[covered.counters..].iter().all(|&byte| byte == 0));
            assert!(profiles.insert(counted.2), "{n} counts like an earlier path");
        }
    }

    #[test]
    fn a_block_that_only_traps_has_no_counter() {
        let counters = run(&instrument(&module()).unwrap().bytes, 6).2;
        assert_eq!(counters.iter().filter(|&&count| count > 0).count(), 1, "the entry alone");
    }

    #[test]
    fn a_damaged_module_is_refused() {
        let wasm = module();
        assert!(instrument(&wasm[..wasm.len() - 1]).is_err());
        assert!(instrument(&Module::new().finish()).is_err());
    }
}
