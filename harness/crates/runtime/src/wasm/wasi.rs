//! WASI preview 1 with nothing real behind it: a clock that follows the tick, a seeded stream of
//! random bytes, output that goes nowhere, the module's own files, and no arguments or environment.
//!
//! `js/wasi.js` is its twin for the engines, and a test holds the two together.

use wasmtime::{Caller, Extern, Linker, Module, Trap, Val, ValType};

use super::Host;
use super::files::Files;
use crate::clock::Clock;
use crate::project::{Game, Surroundings};
use crate::{Hook, World};

pub const MODULE: &str = "wasi_snapshot_preview1";

/// The work that a call counts as, so that a loop around one reaches the limit soon.
const FUEL_PER_CALL: u64 = 500;
const REALTIME_CLOCK: u32 = 0;
const LAST_CLOCK: u32 = 3;
/// Where the monotonic clock starts. Go takes 0 for a broken clock.
const UPTIME_MS: i64 = 1000;
const STANDARD_ERROR: u32 = 2;
const KEPT_ERROR_BYTES: usize = 1000;

pub mod errno {
    pub const SUCCESS: i32 = 0;
    pub const BADF: i32 = 8;
    pub const FAULT: i32 = 21;
    pub const INVAL: i32 = 28;
    pub const ISDIR: i32 = 31;
    pub const MFILE: i32 = 33;
    pub const NOENT: i32 = 44;
    pub const NOSYS: i32 = 52;
    pub const NOTDIR: i32 = 54;
    pub const ROFS: i32 = 69;
}

/// The error with which `proc_exit` unwinds.
#[derive(Debug, thiserror::Error)]
#[error("the game exited with status {0}")]
pub struct Exit(pub i32);

pub struct Wasi {
    pub files: Files,
    surroundings: Surroundings,
    clock: Clock,
    random_seed: u32,
    tick: u32,
    generator: u32,
    /// Gives each tick and hook a stream of its own.
    key: u32,
    /// In this call into the game.
    clock_reads: u32,
    /// The last reading of the time since the start, and what that was at the first `init` or `load`.
    latest_ms: f64,
    latest_at_start_ms: Option<f64>,
    /// The last monotonic reading, and what is added to keep later games' readings above it.
    monotonic_ms: i64,
    monotonic_lead_ms: i64,
    /// The end of what this call has written to standard error.
    errors: Vec<u8>,
}

impl Wasi {
    pub fn new(world: &World, game: &Game, files: Files) -> Self {
        let mut wasi = Self {
            files,
            surroundings: game.surroundings,
            clock: Clock::new(world.clock_shift_ms, game.tick_rate),
            random_seed: world.random_seed,
            tick: 0,
            generator: 0,
            key: 0,
            clock_reads: 0,
            latest_ms: 0.0,
            latest_at_start_ms: None,
            monotonic_ms: 0,
            monotonic_lead_ms: if game.surroundings == Surroundings::V1 { 0 } else { UPTIME_MS },
            errors: Vec::new(),
        };
        wasi.enter(None, 0);
        wasi
    }

    /// Sets the clock and the random stream from the tick, so that a loaded game sees what the saved
    /// one would have. There is no hook while the module starts.
    #[inline]
    pub fn enter(&mut self, hook: Option<Hook>, tick: u32) {
        self.tick = tick;
        self.clock_reads = 0;
        self.errors.clear();
        self.generator =
            (tick + 1).wrapping_mul(0x9e37_79b1) ^ self.random_seed.wrapping_mul(0x85eb_ca77);
        if self.surroundings != Surroundings::V1 {
            // As in `js/world.js`, where timers have the number after `bot`.
            let caller =
                hook.map_or(0, |hook| hook as u32 + 1 + u32::from(hook as u32 > Hook::Bot as u32));
            self.key = (tick << 4 | caller).wrapping_mul(0xc2b2_ae3d);
        }
        if matches!(hook, Some(Hook::Init | Hook::Load | Hook::Restore)) {
            self.latest_ms = *self.latest_at_start_ms.get_or_insert(self.latest_ms);
        }
    }

    /// A failure's message, with what the failing call wrote to standard error.
    pub fn with_errors(&self, message: String) -> String {
        match String::from_utf8_lossy(&self.errors).trim() {
            "" => message,
            errors => format!("{message}, after it wrote: {errors}"),
        }
    }

    pub fn wall_ms(&mut self) -> f64 {
        (self.read_clock(REALTIME_CLOCK) / 1_000_000) as f64
    }

    pub fn random_fraction(&mut self) -> f64 {
        f64::from(self.random_word()) / 4_294_967_296.0
    }

    /// In nanoseconds.
    fn read_clock(&mut self, clock: u32) -> u64 {
        let (due_ms, reads, per_ms) =
            (self.clock.due_ms(self.tick), self.clock_reads, self.clock.reads_per_ms);
        self.clock_reads = reads.saturating_add(1);
        self.latest_ms = match self.surroundings {
            Surroundings::V1 => due_ms + f64::from(reads / per_ms),
            Surroundings::V2 => {
                self.latest_ms.max(due_ms) + f64::from(reads > 0 && reads % per_ms == 0)
            }
        };
        let now_ms = if clock == REALTIME_CLOCK {
            self.clock.wall_start_ms + self.latest_ms as i64
        } else {
            let own_ms = (self.clock.monotonic_start_ms + self.latest_ms) as i64;
            if self.surroundings != Surroundings::V1 {
                self.monotonic_lead_ms = self.monotonic_lead_ms.max(self.monotonic_ms - own_ms);
            }
            self.monotonic_ms = own_ms + self.monotonic_lead_ms;
            self.monotonic_ms
        };
        (now_ms as u64).wrapping_mul(1_000_000)
    }

    /// Mulberry32 with a key, the generator behind the stand-in `Math.random`.
    fn random_word(&mut self) -> u32 {
        self.generator = self.generator.wrapping_add(0x6d2b_79f5);
        let mut mixed =
            (self.generator ^ (self.generator >> 15) ^ self.key).wrapping_mul(self.generator | 1);
        mixed ^= mixed.wrapping_add((mixed ^ (mixed >> 7)).wrapping_mul(mixed | 61));
        mixed ^ (mixed >> 14)
    }
}

/// One call's view of the game's memory. An error is an errno.
pub struct SystemCall<'a> {
    memory: &'a mut [u8],
    pub wasi: &'a mut Wasi,
    bytes_touched: u64,
}

impl SystemCall<'_> {
    pub fn bytes(&mut self, address: u32, length: u64) -> Result<&mut [u8], i32> {
        let bytes = self.memory.get_mut(address as usize..);
        let bytes = bytes.and_then(|bytes| bytes.get_mut(..length as usize)).ok_or(errno::FAULT)?;
        self.bytes_touched += length;
        Ok(bytes)
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), i32> {
        self.bytes(address, bytes.len() as u64).map(|place| place.copy_from_slice(bytes))
    }

    fn write_time(&mut self, clock: u32, address: u32, nanoseconds: u64) -> Result<(), i32> {
        if clock > LAST_CLOCK {
            return Err(errno::INVAL);
        }
        self.write(address, &nanoseconds.to_le_bytes())
    }

    fn fill_randomly(&mut self, address: u32, length: u32) -> Result<(), i32> {
        self.bytes(address, length.into())?;
        for chunk in self.memory[address as usize..][..length as usize].chunks_mut(4) {
            chunk.copy_from_slice(&self.wasi.random_word().to_le_bytes()[..chunk.len()]);
        }
        Ok(())
    }

    fn discard(&mut self, file: u32, vectors: u32, count: u32, written: u32) -> Result<(), i32> {
        if !matches!(file, 1 | 2) {
            return Err(errno::BADF);
        }
        let (vectors, _) = self.bytes(vectors, u64::from(count) * 8)?.as_chunks();
        let vectors: Vec<u64> = vectors.iter().copied().map(u64::from_le_bytes).collect();
        let mut total = 0u32;
        for (start, length) in
            vectors.into_iter().map(|both| (both as u32 as usize, (both >> 32) as usize))
        {
            total = total.saturating_add(length as u32);
            if let (STANDARD_ERROR, Some(text)) = (file, self.memory.get(start..start + length)) {
                let errors = &mut self.wasi.errors;
                errors.extend_from_slice(&text[length.saturating_sub(KEPT_ERROR_BYTES)..]);
                errors.drain(..errors.len().saturating_sub(KEPT_ERROR_BYTES));
            }
        }
        self.write(written, &total.to_le_bytes())
    }

    /// Every wait is over at once.
    fn wake(&mut self, waits: u32, events: u32, count: u32, woken: u32) -> Result<(), i32> {
        let waits = self.bytes(waits, u64::from(count) * 48)?.to_vec();
        let events = self.bytes(events, u64::from(count) * 32)?;
        for (wait, event) in waits.chunks(48).zip(events.chunks_mut(32)) {
            event.fill(0);
            // The caller's own tag, then the kind of event.
            event[..8].copy_from_slice(&wait[..8]);
            event[10] = wait[8];
        }
        self.write(woken, &count.to_le_bytes())
    }
}

pub fn serve(
    mut caller: Caller<'_, Host>,
    work: impl FnOnce(&mut SystemCall<'_>) -> Result<(), i32>,
) -> wasmtime::Result<i32> {
    let Some(Extern::Memory(memory)) = caller.get_export("memory") else { return Ok(errno::FAULT) };
    let (memory, host) = memory.data_and_store_mut(&mut caller);
    let mut call = SystemCall { memory, wasi: &mut host.wasi, bytes_touched: 0 };
    let errno = work(&mut call).err().unwrap_or(errno::SUCCESS);
    let cost = FUEL_PER_CALL + call.bytes_touched;
    let fuel = caller.get_fuel()?.checked_sub(cost).ok_or(Trap::OutOfFuel)?;
    caller.set_fuel(fuel)?;
    Ok(errno)
}

/// Defines all of WASI that a module imports.
pub fn link(linker: &mut Linker<Host>, module: &Module) -> wasmtime::Result<()> {
    linker.allow_shadowing(true);
    for import in module.imports().filter(|import| import.module() == MODULE) {
        let gives_errno = |kind: &wasmtime::FuncType| {
            matches!(kind.results().collect::<Vec<_>>()[..], [ValType::I32])
        };
        let Some(kind) = import.ty().func().cloned().filter(gives_errno) else { continue };
        let answer = match import.name() {
            "args_get" | "environ_get" | "sched_yield" => errno::SUCCESS,
            name if name.starts_with("fd_") || name.starts_with("path_") => errno::BADF,
            _ => errno::NOSYS,
        };
        linker.func_new(MODULE, import.name(), kind, move |caller, _, results| {
            results[0] = Val::I32(serve(caller, |_| Err(answer))?);
            Ok(())
        })?;
    }
    macro_rules! define {
        ($name:expr, |$call:ident $(, $parameter:ident: $kind:ty)*| $body:expr) => {
            linker.func_wrap(MODULE, $name, |caller: Caller<'_, Host> $(, $parameter: $kind)*| {
                serve(caller, |$call| $body)
            })?
        };
    }
    for name in ["args_sizes_get", "environ_sizes_get"] {
        define!(name, |call, count: u32, size: u32| {
            call.write(count, &[0; 4]).and_then(|()| call.write(size, &[0; 4]))
        });
    }
    define!("clock_res_get", |call, clock: u32, at: u32| call.write_time(clock, at, 1_000_000));
    define!("clock_time_get", |call, clock: u32, _precision: u64, at: u32| {
        let now = call.wasi.read_clock(clock);
        call.write_time(clock, at, now)
    });
    define!("random_get", |call, at: u32, length: u32| call.fill_randomly(at, length));
    define!("fd_write", |call, file: u32, vectors: u32, count: u32, written: u32| {
        call.discard(file, vectors, count, written)
    });
    define!("poll_oneoff", |call, waits: u32, events: u32, count: u32, woken: u32| {
        call.wake(waits, events, count, woken)
    });
    linker.func_wrap(MODULE, "proc_exit", |status: i32| -> wasmtime::Result<()> {
        Err(Exit(status).into())
    })?;
    Ok(())
}
