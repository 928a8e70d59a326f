//! Gives a module that was built for threads a memory of its own, since a game runs on one thread.
//!
//! Atomics work as before. A wait, which nothing could ever end, traps as on a page's main thread.

use std::borrow::Cow;

use wasm_encoder::reencode::{self, Reencode, utils};
use wasm_encoder::{
    ExportKind, ExportSection, ImportSection, MemorySection, MemoryType, Module, SectionId,
};
use wasmparser::{
    ExportSectionReader, ImportSectionReader, MemorySectionReader, Parser, Payload, TypeRef,
};

/// The module with a first memory that is defined, unshared and exported. One that is malformed is
/// left for its engine to refuse.
pub fn rewrite(wasm: &[u8]) -> Cow<'_, [u8]> {
    let is_concerned = |payload: Payload<'_>| match payload {
        Payload::ImportSection(imports) => {
            imports.into_imports().flatten().any(|own| matches!(own.ty, TypeRef::Memory(_)))
        }
        Payload::MemorySection(memories) => memories.into_iter().flatten().any(|own| own.shared),
        _ => false,
    };
    let mut module = Module::new();
    let is_rewritten = Parser::new(0).parse_all(wasm).map_while(Result::ok).any(is_concerned)
        && Rewriter::default().parse_core_module(&mut module, Parser::new(0), wasm).is_ok();
    if is_rewritten { module.finish().into() } else { wasm.into() }
}

#[derive(Default)]
struct Rewriter {
    /// The imported memories, until they are written as the first defined ones.
    imported: Vec<MemoryType>,
}

impl Rewriter {
    fn define_imported(&mut self, memories: &mut MemorySection) {
        self.imported.drain(..).for_each(|memory| _ = memories.memory(memory));
    }
}

impl Reencode for Rewriter {
    type Error = std::convert::Infallible;

    fn memory_type(&mut self, own: wasmparser::MemoryType) -> Result<MemoryType, reencode::Error> {
        Ok(MemoryType { shared: false, ..utils::memory_type(self, own) })
    }

    fn parse_import_section(
        &mut self,
        imports: &mut ImportSection,
        section: ImportSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        for import in section.into_imports() {
            let import = import?;
            if let TypeRef::Memory(memory) = import.ty {
                let memory = self.memory_type(memory)?;
                self.imported.push(memory);
            } else {
                imports.import(import.module, import.name, self.entity_type(import.ty)?);
            }
        }
        Ok(())
    }

    fn parse_memory_section(
        &mut self,
        memories: &mut MemorySection,
        section: MemorySectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        self.define_imported(memories);
        utils::parse_memory_section(self, memories, section)
    }

    fn intersperse_section_hook(
        &mut self,
        module: &mut Module,
        _after: Option<SectionId>,
        before: Option<SectionId>,
    ) -> Result<(), reencode::Error> {
        use SectionId::{Function, Import, Memory, Table, Type};
        if !self.imported.is_empty()
            && !matches!(before, Some(Type | Import | Function | Table | Memory))
        {
            let mut memories = MemorySection::new();
            self.define_imported(&mut memories);
            module.section(&memories);
        }
        Ok(())
    }

    fn parse_export_section(
        &mut self,
        exports: &mut ExportSection,
        section: ExportSectionReader<'_>,
    ) -> Result<(), reencode::Error> {
        if section.clone().into_iter().flatten().all(|export| export.name != "memory") {
            exports.export("memory", ExportKind::Memory, 0);
        }
        utils::parse_export_section(self, exports, section)
    }
}
