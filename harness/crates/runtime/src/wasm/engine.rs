//! From a module's bytes to fresh instances of it.
//!
//! Mapping an instance's memory and faulting it in takes as long as a whole run of a small game. So
//! instances come from a pool whose pages stay mapped and are only reset. The pool may be absent,
//! full or too small for a module, and then the same code runs in memory of its own.

use std::hash::{Hash, Hasher};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::LazyLock;

use wasmparser::{Validator, WasmFeatures};
use wasmtime::{
    Config, Enabled, Engine, InstancePre, Linker, Module, PoolConcurrencyLimitError,
    PoolingAllocationConfig, Store,
};

use crate::error::Error;
use crate::files;
use crate::project::Surroundings;

pub const MOST_TABLE_ELEMENTS: usize = 1 << 20;
/// Covers the stack of Rust and of C, and the start of the heap above it.
const RESIDENT_BYTES: usize = 2 << 20;

static UNPOOLED: LazyLock<Engine> =
    LazyLock::new(|| Engine::new(&config()).expect("wasmtime supports this machine"));

/// Under surroundings 1, relaxed SIMD gave this processor's own results.
static WITH_OWN_SIMD: LazyLock<Engine> = LazyLock::new(|| {
    Engine::new(config().relaxed_simd_deterministic(false)).expect("wasmtime supports this machine")
});

/// `None` where the address space is capped.
static POOLED: LazyLock<Option<Engine>> = LazyLock::new(|| {
    let slots = pool_slots();
    let mut pool = PoolingAllocationConfig::new();
    pool.total_core_instances(slots)
        .total_gc_heaps(slots)
        .total_tables(slots)
        .table_elements(MOST_TABLE_ELEMENTS)
        .table_keep_resident(64 << 10)
        // A module instrumented for coverage keeps its counters in a second memory.
        .max_memories_per_module(2)
        .total_memories(3 * slots)
        .linear_memory_keep_resident(RESIDENT_BYTES)
        .pagemap_scan(Enabled::Auto);
    Engine::new(config().allocation_strategy(pool)).ok()
});

fn config() -> Config {
    let mut config = Config::new();
    config.consume_fuel(true).max_wasm_stack(1 << 20).relaxed_simd_deterministic(true);
    config.wasm_function_references(true).wasm_gc(true).wasm_exceptions(true).wasm_threads(true);
    config
}

fn pool_slots() -> u32 {
    4 * std::thread::available_parallelism().map_or(1, NonZeroUsize::get) as u32
}

/// A module that is compiled and linked.
pub struct Prelinked<T> {
    pooled: Option<InstancePre<T>>,
    unpooled: InstancePre<T>,
}

impl<T: 'static> Prelinked<T> {
    pub fn new(
        Compiled { pooled, unpooled }: Compiled,
        define: impl Fn(&mut Linker<T>, &Module) -> wasmtime::Result<()>,
    ) -> wasmtime::Result<Self> {
        let link = |module: Module| {
            let mut linker = Linker::new(module.engine());
            define(&mut linker, &module)?;
            linker.instantiate_pre(&module)
        };
        Ok(Self { pooled: pooled.map(link).transpose()?, unpooled: link(unpooled)? })
    }

    pub fn instantiate(
        &self,
        new_store: impl Fn(&Engine) -> wasmtime::Result<Store<T>>,
    ) -> wasmtime::Result<(Store<T>, wasmtime::Instance)> {
        let start = |linked: &InstancePre<T>| {
            let mut store = new_store(linked.module().engine())?;
            let instance = linked.instantiate(&mut store)?;
            wasmtime::Result::<_>::Ok((store, instance))
        };
        match self.pooled.as_ref().map(start) {
            Some(Err(error)) if error.is::<PoolConcurrencyLimitError>() => start(&self.unpooled),
            Some(started) => started,
            None => start(&self.unpooled),
        }
    }
}

pub struct Compiled {
    pooled: Option<Module>,
    unpooled: Module,
}

impl Compiled {
    /// The machine code is kept in the folder `cache`.
    pub fn new(bytes: &[u8], surroundings: Surroundings, cache: &Path) -> wasmtime::Result<Self> {
        let strict = WasmFeatures::all() - WasmFeatures::RELAXED_SIMD;
        if surroundings == Surroundings::V1
            && Validator::new_with_features(strict).validate_all(bytes).is_err()
        {
            return Ok(Self { pooled: None, unpooled: Module::new(&WITH_OWN_SIMD, bytes)? });
        }
        let mut engine_hash = rustc_hash::FxHasher::default();
        UNPOOLED.precompile_compatibility_hash().hash(&mut engine_hash);
        let name = format!("{}-{:016x}.cwasm", &files::sha256(bytes)[..32], engine_hash.finish());
        let path = cache.join(name);
        let cached = files::cached(&path, || UNPOOLED.precompile_module(bytes));
        if cached.is_ok() {
            // SAFETY: the file is what `precompile_module` gave for these bytes and these settings. It is
            // written whole and never changed, in a folder that is as trusted as the project's own code.
            let load = |engine: &Engine| unsafe { Module::deserialize_file(engine, &path) };
            match load(&UNPOOLED) {
                Ok(unpooled) => {
                    let pooled = POOLED.as_ref().and_then(|engine| load(engine).ok());
                    return Ok(Self { pooled, unpooled });
                }
                Err(_) => drop(std::fs::remove_file(&path)),
            }
        }
        // A cache that is damaged or cannot be written costs only time. Other errors are the module's.
        cached.or_else(|error| error.downcast::<Error>().map(drop))?;
        Ok(Self { pooled: None, unpooled: Module::new(&UNPOOLED, bytes)? })
    }

    pub fn module(&self) -> &Module {
        &self.unpooled
    }

    pub fn imports_from(&self, module: &str) -> bool {
        self.unpooled.imports().any(|import| import.module() == module)
    }
}

#[cfg(test)]
mod tests {
    use wasm_encoder::{ExportKind, ExportSection, Instruction, MemorySection, MemoryType};

    use super::*;

    fn with_memories(count: usize) -> Prelinked<()> {
        let (mut memories, mut exports) = (MemorySection::new(), ExportSection::new());
        for _ in 0..count {
            memories.memory(MemoryType {
                minimum: 1,
                maximum: None,
                memory64: false,
                shared: false,
                page_size_log2: None,
            });
        }
        exports.export("memory", ExportKind::Memory, 0);
        let mut module = wasm_encoder::Module::new();
        module.section(&memories).section(&exports);
        let cache = tempfile::tempdir().unwrap();
        Prelinked::new(
            Compiled::new(&module.finish(), Surroundings::CURRENT, cache.path()).unwrap(),
            |_, _| Ok(()),
        )
        .unwrap()
    }

    fn soil_a_fresh_instance(template: &Prelinked<()>) -> Store<()> {
        let (mut store, instance) =
            template.instantiate(|engine| Ok(Store::new(engine, ()))).unwrap();
        let memory = instance.get_memory(&mut store, "memory").unwrap();
        assert_eq!(memory.size(&store), 1);
        memory.grow(&mut store, 1).unwrap();
        assert!(memory.data(&store).iter().all(|&byte| byte == 0));
        memory.data_mut(&mut store).fill(7);
        store
    }

    #[test]
    fn instances_are_fresh_and_may_outnumber_the_pool() {
        let template = with_memories(1);
        for _ in 0..2 {
            drop(Vec::from_iter((0..pool_slots() + 2).map(|_| soil_a_fresh_instance(&template))));
        }
    }

    /// What a function of these instructions gives. Type 1 is a struct of one number, and tag 0 holds none.
    fn result_of(body: &[Instruction<'_>]) -> wasmtime::Result<i32> {
        use wasm_encoder::{
            CodeSection, FieldType, Function, FunctionSection, StorageType, TagKind, TagSection,
            TagType, TypeSection, ValType,
        };
        let (mut types, mut function) = (TypeSection::new(), Function::new([]));
        types.ty().function([], [ValType::I32]);
        types
            .ty()
            .struct_([FieldType { element_type: StorageType::Val(ValType::I32), mutable: false }]);
        types.ty().function([], []);
        body.iter().chain([&Instruction::End]).for_each(|own| _ = function.instruction(own));
        let mut module = wasm_encoder::Module::new();
        module.section(&types).section(FunctionSection::new().function(0));
        module
            .section(TagSection::new().tag(TagType { kind: TagKind::Exception, func_type_idx: 2 }));
        module
            .section(ExportSection::new().export("run", ExportKind::Func, 0))
            .section(CodeSection::new().function(&function));
        let cache = tempfile::tempdir()?;
        let template = Prelinked::new(
            Compiled::new(&module.finish(), Surroundings::CURRENT, cache.path())?,
            |_, _| Ok(()),
        )?;
        let (mut store, instance) = template.instantiate(|engine| Ok(Store::new(engine, ())))?;
        store.set_fuel(1_000_000)?;
        instance.get_typed_func(&mut store, "run")?.call(&mut store, ())
    }

    #[test]
    fn exceptions_and_garbage_collection_work_and_relaxed_simd_has_one_result() {
        use Instruction::*;
        use wasm_encoder::{BlockType::Empty, Catch};
        let caught = [
            Block(Empty),
            TryTable(Empty, vec![Catch::All { label: 0 }].into()),
            Throw(0),
            End,
            Unreachable,
            End,
            I32Const(5),
        ];
        assert_eq!(result_of(&caught).unwrap(), 5);
        assert!(result_of(&[Throw(0)]).is_err());
        let field = StructGet { struct_type_index: 1, field_index: 0 };
        assert_eq!(result_of(&[I32Const(6), StructNew(1), field]).unwrap(), 6);
        // x86 alone would give the lowest integer.
        let nan = V128Const(f32::NAN.to_bits().into());
        assert_eq!(result_of(&[nan, I32x4RelaxedTruncF32x4S, I32x4ExtractLane(0)]).unwrap(), 0);
    }

    #[test]
    fn a_module_too_large_for_the_pool_still_runs() {
        let template = with_memories(3);
        assert!(template.pooled.is_none());
        soil_a_fresh_instance(&template);
    }
}
