//! The worker's side of the shim, which was loaded into its process ahead of the C library.

use std::ffi::{CString, c_char};
use std::path::Path;

use libloading::Library;

#[derive(Clone, Copy)]
pub struct LoadedShim {
    enter: unsafe extern "C" fn(u32, bool),
    leave: unsafe extern "C" fn(),
    records: unsafe extern "C" fn(*mut usize) -> *const u64,
}

impl LoadedShim {
    /// # Safety
    ///
    /// The process must have one thread, since this sets its environment.
    pub unsafe fn start(
        settings: Vec<u64>,
        environment: &[(String, String)],
        game: &Path,
    ) -> Result<Self, String> {
        let missing = |_| "the worker has no shim".to_owned();
        let path =
            CString::new(game.as_os_str().as_encoded_bytes()).map_err(|error| error.to_string())?;
        // SAFETY: the types are those of `c/record.c`, and what it is given is never freed.
        unsafe {
            // It is loaded already, and stays so.
            let own = Library::new(std::env::var_os(super::SHIM_VARIABLE).unwrap_or_default())
                .map_err(missing)?;
            for (name, value) in environment {
                if value.is_empty() {
                    std::env::remove_var(name)
                } else {
                    std::env::set_var(name, value)
                }
            }
            let start = own
                .get::<unsafe extern "C" fn(*const u64, *const c_char)>(c"samerun_shim_start")
                .map_err(missing)?;
            start(settings.leak().as_ptr(), path.into_raw());
            Ok(Self {
                enter: *own.get(c"samerun_shim_enter").map_err(missing)?,
                leave: *own.get(c"samerun_shim_leave").map_err(missing)?,
                records: *own.get(c"samerun_shim_records").map_err(missing)?,
            })
        }
    }

    /// Runs the game's code with the shim in effect. Steps are recorded only if it `plays`.
    #[inline(always)]
    pub fn during<T>(shim: Option<Self>, tick: u32, plays: bool, work: impl FnOnce() -> T) -> T {
        let Some(Self { enter, leave, .. }) = shim else { return work() };
        // SAFETY: it takes plain numbers.
        unsafe { enter(tick, plays) };
        let result = work();
        // SAFETY: it takes nothing.
        unsafe { leave() };
        result
    }

    pub fn records(self) -> &'static [u8] {
        let mut count = 0;
        // SAFETY: it gives a static array and how many of its words are written, and the game has ended.
        unsafe {
            let words = (self.records)(&raw mut count);
            std::slice::from_raw_parts(words.cast(), 8 * count)
        }
    }
}
