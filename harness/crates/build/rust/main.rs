// Makes a program of a game's library, whatever version of the SDK that has.

extern crate game as _;

mod program;

unsafe extern "C" {
    fn samerun_argument(length: u32) -> *mut u8;
    fn samerun_call(operation: u32) -> *const u8;
}

fn main() -> std::io::Result<()> {
    // SAFETY: the ABI promises room for the argument, and a reply of a header and that many bytes.
    program::serve(|operation, argument| unsafe {
        samerun_argument(argument.len() as u32).copy_from(argument.as_ptr(), argument.len());
        let reply = samerun_call(operation);
        let length = u32::from_le(reply.add(4).cast::<u32>().read_unaligned());
        std::slice::from_raw_parts(reply, 8 + length as usize).to_vec()
    })
}

// The standard library takes this from a DLL that Wine 8 lacks.
#[cfg(all(windows, target_pointer_width = "64"))]
mod entropy {
    #[link(name = "advapi32")]
    unsafe extern "system" {
        fn SystemFunction036(bytes: *mut u8, length: u32) -> u8;
    }

    // Both names are defined, or the linker would take both from the import library.
    #[unsafe(no_mangle)]
    unsafe extern "system" fn ProcessPrng(bytes: *mut u8, length: usize) -> i32 {
        // SAFETY: the caller's promise is the one that this function needs.
        unsafe { SystemFunction036(bytes, length as u32).into() }
    }

    #[unsafe(no_mangle)]
    static __imp_ProcessPrng: unsafe extern "system" fn(*mut u8, usize) -> i32 = ProcessPrng;
}
