//! A game's wasm build under wasmtime, with fuel and a memory limit.

mod abort;
mod bindgen;
mod engine;
mod explored;
mod files;
mod hooks;
mod wasi;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use samerun_sdk::abi::{REPLY_HEADER, operation, status};
use wasmtime::{Memory, ResourceLimiter, Store, Trap, TypedFunc, Val, ValType, WasmBacktrace};

use self::abort::Aborted;
use self::engine::{Compiled, MOST_TABLE_ELEMENTS, Prelinked};
use self::files::{Contents, Files};
use self::hooks::Tracer;
use self::wasi::{Exit, Wasi};
use super::abi::{self, AbiInstance, Exports};
use super::{
    About, Call, Capabilities, Code, Hook, How, Observer, Refusal, Request, Run, Runtime, World,
    drive,
};
use crate::build::{Module, data};
use crate::error::{Error, Result};
use crate::instrument::Flavour;
use crate::project::{Game, Limits, Project};

/// The major version in Cargo.toml, which wasmtime does not tell its callers.
const WASMTIME_VERSION: u32 = 48;

pub struct Wasm {
    about: About,
    game: Game,
    template: Prelinked<Host>,
    /// For a module with counters in it.
    layout: Option<explored::Layout>,
    files: Contents,
    /// Where the data files came from, unless the module is a release's.
    folder: Option<PathBuf>,
    original_offsets: Option<Arc<HashMap<u64, u64>>>,
}

/// What the host keeps for one instance.
pub struct Host {
    limits: Limits,
    passed_memory_limit: bool,
    wasi: Wasi,
    tracer: Tracer,
}

impl Wasm {
    pub fn open(
        project: &Project,
        game: &Game,
        name: &str,
        module: &Module,
    ) -> Result<Arc<dyn Runtime>> {
        Ok(Arc::new(Self::compile(project, game, name, module)?))
    }

    pub fn compile(project: &Project, game: &Game, name: &str, module: &Module) -> Result<Self> {
        let compiled = Compiled::new(
            &crate::own_memory::rewrite(&module.bytes),
            game.surroundings,
            &project.cache_folder().join("wasm"),
        )
        .map_err(|error| Error::runtime(name, format!("not a usable wasm module: {error:#}")))?;
        let uses_wasi =
            compiled.imports_from(wasi::MODULE) || bindgen::has_stand_ins(compiled.module());
        let files = Arc::new(data::files_of(&module.bytes));
        let template = Prelinked::new(compiled, |linker, module| {
            wasi::link(linker, module)?;
            if !files.is_empty() {
                files::link(linker)?;
            }
            abort::link(linker, module)?;
            bindgen::link(linker, module)?;
            hooks::link(linker, module)?;
            // Crates often link glue that they never call, so only a call to it is an error.
            linker.define_unknown_imports_as_traps(module)
        });
        let compiler =
            module.compiler.as_ref().map(|compiler| format!(", {compiler}")).unwrap_or_default();
        let about = About {
            name: name.into(),
            engine: None,
            version: Self::engine_version() + &compiler,
            code: Code::Wasm { uses_wasi },
            can: Capabilities {
                count_work: true,
                isolate: true,
                vary_world: true,
                ..Capabilities::default()
            },
            execution: crate::Execution::Compiled,
        };
        let template = template
            .map_err(|error| Error::runtime(name, format!("cannot link the module: {error:#}")))?;
        let is_todays =
            game.sources.rust.is_some() || game.sources.c.is_some() || game.sources.wasm.is_some();
        let folder = is_todays.then(|| project.root.clone());
        Ok(Self {
            about,
            game: game.clone(),
            template,
            layout: None,
            files,
            folder,
            original_offsets: None,
        })
    }

    /// For a rewritten module, whose traces are to have the original's offsets.
    pub(crate) fn moved_from(self, offsets: Option<HashMap<u64, u64>>) -> Self {
        Self { original_offsets: offsets.map(Arc::new), ..self }
    }

    /// What the module's own maths functions give, where it exports them.
    pub fn evaluate(&self, calls: &[(String, f64, f64)]) -> Result<Vec<Option<f64>>> {
        let WasmExports { mut store, instance, .. } =
            self.instantiate(self.game.limits, &World::default())?.exports;
        let mut evaluate = |(name, a, b): &(String, f64, f64)| {
            let function = instance.get_func(&mut store, name)?;
            let kinds: Vec<ValType> = function.ty(&store).params().collect();
            let value = |(kind, number): (&ValType, &f64)| {
                if kind.is_f32() { Val::from(*number as f32) } else { Val::from(*number) }
            };
            let (arguments, mut result): (Vec<Val>, _) =
                (kinds.iter().zip([a, b]).map(value).collect(), [Val::I32(0)]);
            store
                .set_fuel(self.game.limits.work)
                .and_then(|()| function.call(&mut store, &arguments, &mut result))
                .ok()?;
            result[0].f64().or(result[0].f32().map(f64::from))
        };
        Ok(calls.iter().map(&mut evaluate).collect())
    }

    /// A file that the project has and the module lacks would only show as a mismatch.
    fn require_files(&self, exports: &WasmExports) -> Result<()> {
        let missed = exports.store.data().wasi.files.missed.as_ref();
        match missed.zip(self.folder.as_ref()).filter(|(name, folder)| folder.join(name).is_file())
        {
            Some((name, _)) => Err(Error::runtime(
                &self.about.name,
                format!(
                    "the game opens {name}, which is not among its data files; list it under `data`"
                ),
            )),
            None => Ok(()),
        }
    }

    pub fn engine_version() -> String {
        format!("wasmtime {WASMTIME_VERSION}")
    }

    /// A fresh instance, with the game selected.
    pub fn instantiate(
        &self,
        limits: Limits,
        world: &World,
    ) -> Result<AbiInstance<'_, WasmExports>> {
        let host = || {
            let mut tracer = Tracer::default();
            (tracer.wanted, tracer.original_offsets) = (
                world.interposition.as_deref().cloned().unwrap_or_default(),
                self.original_offsets.clone(),
            );
            Host {
                limits,
                passed_memory_limit: false,
                wasi: Wasi::new(world, &self.game, Files::new(&self.files)),
                tracer,
            }
        };
        let exports = WasmExports::new(&self.template, limits, host);
        let instance = exports.and_then(|exports| {
            AbiInstance::new(exports, &self.game.sources.export, &self.game.schema)
        });
        instance.map_err(|refusal| Error::runtime(&self.about.name, refusal.at_start()))
    }
}

impl Runtime for Wasm {
    fn about(&self) -> &About {
        &self.about
    }

    fn observe(&self, request: &Request<'_>, observer: Observer<'_>) -> Result<Run> {
        let attempt = |leaps: bool, observer: Observer<'_>| {
            let mut instance = self.instantiate(request.limits, &request.world)?;
            // WASI's clock follows the tick, which the host cannot see within a leap.
            instance.leaps = leaps
                && request.world.interposition.is_none()
                && !matches!(self.about.code, Code::Wasm { uses_wasi: true });
            let mut run =
                drive(&self.about.name, &mut instance, &self.game.schema, request, observer)?;
            self.require_files(&instance.exports)?;
            if request.world.interposition.is_some() {
                run.counters =
                    std::mem::take(&mut instance.exports.store.data_mut().tracer.recorder)
                        .into_bytes();
            } else if let Some(layout) =
                self.layout.filter(|_| request.world.flavour == Flavour::OwnLines)
            {
                run.counters = instance.exports.counters(layout);
                run.probed = run.failure().is_none().then(|| instance.left_out()).flatten();
            }
            Ok((Run { fuel: instance.exports.work_done, ..run }, instance.failed_in_leap))
        };
        let mut seen = 0;
        let (run, failed_in_leap) = attempt(true, &mut |sight| {
            seen += 1;
            observer(sight);
        })?;
        if !failed_in_leap {
            return Ok(run);
        }
        // A leap has the fuel of one call and hides the tick, so its failure is no verdict yet.
        attempt(false, &mut super::skipping(seen, observer)).map(|(run, _)| run)
    }

    fn session(
        &self,
        limits: Limits,
        _: crate::Start,
    ) -> Result<Option<Box<dyn crate::Session + '_>>> {
        self.layout.map(|layout| self.explore(layout, limits)).transpose()
    }
}

impl ResourceLimiter for Host {
    fn memory_growing(
        &mut self,
        _current: usize,
        desired: usize,
        _most: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.passed_memory_limit |= desired as u64 > self.limits.memory_bytes;
        Ok(desired as u64 <= self.limits.memory_bytes)
    }

    fn table_growing(
        &mut self,
        _current: usize,
        desired: usize,
        _most: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(desired <= MOST_TABLE_ELEMENTS)
    }
}

pub struct WasmExports {
    pub store: Store<Host>,
    pub instance: wasmtime::Instance,
    memory: Memory,
    version: TypedFunc<(), u32>,
    argument: TypedFunc<u32, u32>,
    call: TypedFunc<u32, u32>,
    /// Fuel used by the calls so far.
    pub work_done: u64,
    explored: Option<explored::Explored>,
}

impl WasmExports {
    fn new(template: &Prelinked<Host>, limits: Limits, host: impl Fn() -> Host) -> Call<Self> {
        let unfit = |error: wasmtime::Error| {
            Refusal::Unfit(format!(
                "the module does not export samerun's ABI ({error:#}); is `export!` or `samerun.h` in it?"
            ))
        };
        let cannot_start =
            |error: wasmtime::Error| Refusal::Unfit(format!("the module cannot start: {error:#}"));
        let started = template.instantiate(|engine| {
            let mut store = Store::new(engine, host());
            store.limiter(|host| host);
            store.set_fuel(limits.work.max(Limits::default().work))?;
            Ok(store)
        });
        let (mut store, instance) = started.map_err(cannot_start)?;
        // A command sets up its language's runtime and then exits, which is no failure yet.
        let main = ["_initialize", "_start"]
            .into_iter()
            .find_map(|name| instance.get_typed_func::<(), ()>(&mut store, name).ok());
        if let Some(Err(error)) = main.map(|main| main.call(&mut store, ()))
            && !matches!(error.downcast_ref(), Some(Exit(0)))
        {
            let reason = format!("the module cannot start: {}", error.root_cause());
            return Err(Refusal::Unfit(store.data().wasi.with_errors(reason)));
        }
        Ok(Self {
            version: instance.get_typed_func(&mut store, "samerun_abi").map_err(unfit)?,
            argument: instance.get_typed_func(&mut store, "samerun_argument").map_err(unfit)?,
            call: instance.get_typed_func(&mut store, "samerun_call").map_err(unfit)?,
            memory: instance
                .get_memory(&mut store, "memory")
                .ok_or_else(|| Refusal::Unfit("the module exports no `memory`".into()))?,
            store,
            instance,
            work_done: 0,
            explored: None,
        })
    }

    #[inline]
    fn fuelled<T>(
        &mut self,
        call: impl FnOnce(&mut Self) -> wasmtime::Result<T>,
    ) -> wasmtime::Result<T> {
        let work = self.store.data().limits.work;
        self.store.set_fuel(work)?;
        let result = call(self);
        self.work_done += work - self.store.get_fuel()?;
        result
    }

    #[inline]
    fn reply(&self, address: u32) -> Option<(u32, &[u8])> {
        let reply = self.memory.data(&self.store).get(address as usize..)?;
        let word = |at: usize| Some(u32::from_le_bytes(*reply.get(at..)?.first_chunk()?));
        Some((word(0)?, reply.get(REPLY_HEADER..)?.get(..word(4)? as usize)?))
    }

    #[cold]
    fn explain(&mut self, error: &wasmtime::Error) -> Refusal {
        let host = self.store.data();
        let trap = error.downcast_ref::<Trap>();
        let frames = error.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames);
        if host.passed_memory_limit {
            return Refusal::out_of_memory(host.limits);
        } else if trap == Some(&Trap::OutOfFuel) {
            return Refusal::out_of_work();
        } else if let Some(exit) = error.downcast_ref::<Exit>() {
            return Refusal::failed(How::Crash, host.wasi.with_errors(exit.to_string()));
        } else if let Some(aborted @ Aborted(placed)) = error.downcast_ref() {
            return abi::crash(
                &placed.clone().unwrap_or_else(|| host.wasi.with_errors(aborted.to_string())),
            );
        } else if let Some(import) = error.downcast_ref::<wasmtime::UnknownImportError>() {
            return Refusal::Unfit(bindgen::refusal(import.module(), import.name(), frames));
        }
        // The stack of Rust and of C lies at the bottom of memory, so running out of it is an access out of bounds.
        let recursing = frames.len() >= 20
            && frames.iter().filter(|frame| frame.func_index() == frames[1].func_index()).count()
                > 3;
        if trap == Some(&Trap::StackOverflow) || trap == Some(&Trap::MemoryOutOfBounds) && recursing
        {
            return Refusal::failed(How::Stack, "the stack overflowed");
        }
        // An exception that nothing caught stays pending, and would fail the next call.
        self.store.take_pending_exception();
        let last_panic =
            self.fuelled(|this| this.call.call(&mut this.store, operation::LAST_PANIC));
        if let Some((status::FAILED, message)) =
            last_panic.ok().and_then(|address| self.reply(address))
        {
            return abi::crash(&String::from_utf8_lossy(message));
        }
        let function = frames.first().and_then(|frame| frame.func_name());
        let function = function
            .map(|name| format!(" in {:#}", rustc_demangle::demangle(name)))
            .unwrap_or_default();
        Refusal::failed(
            How::Crash,
            self.store.data().wasi.with_errors(format!("{}{function}", error.root_cause())),
        )
    }
}

impl Exports for WasmExports {
    fn version(&mut self) -> Call<u32> {
        self.fuelled(|this| this.version.call(&mut this.store, ()))
            .map_err(|error| self.explain(&error))
    }

    fn set_argument(&mut self, bytes: &[u8]) -> Call<()> {
        let address = self.fuelled(|this| this.argument.call(&mut this.store, bytes.len() as u32));
        let address = address.map_err(|error| self.explain(&error))?;
        self.memory.write(&mut self.store, address as usize, bytes).map_err(|_| outside_memory())
    }

    #[inline]
    fn call(&mut self, operation: u32) -> Call<(u32, &[u8])> {
        let address = self.fuelled(|this| this.call.call(&mut this.store, operation));
        let address = address.map_err(|error| self.explain(&error))?;
        self.reply(address).ok_or_else(outside_memory)
    }

    #[inline]
    fn enter(&mut self, hook: Hook, tick: u32) {
        let host = self.store.data_mut();
        host.wasi.enter(Some(hook), tick - u32::from(hook == Hook::Step));
        host.tracer.enter(hook, tick);
    }

    fn keep(&mut self, slot: u32) -> Call<()> {
        self.copy_out(slot as usize)
    }

    fn return_to(&mut self, slot: u32) -> Call<()> {
        self.copy_in(slot as usize)
    }

    fn add_new_code(&mut self, out: &mut Vec<u8>) {
        self.add_new_counters(out);
    }
}

fn outside_memory() -> Refusal {
    Refusal::failed(How::Crash, "the game gave an address outside its memory")
}
