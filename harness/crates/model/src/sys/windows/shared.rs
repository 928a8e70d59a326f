//! Memory that is shared with a child process. It has a name, since every child would inherit a handle.

use std::marker::PhantomData;
use std::ops::Deref;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{io, ptr};

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::System::Memory::{
    CreateFileMappingW, FILE_MAP_WRITE, MEMORY_MAPPED_VIEW_ADDRESS, MapViewOfFile,
    OpenFileMappingW, PAGE_READWRITE, UnmapViewOfFile,
};

use super::owned;
use crate::sys::Shareable;

pub struct Shared<T> {
    view: MEMORY_MAPPED_VIEW_ADDRESS,
    /// The name lasts as long as this.
    _mapping: OwnedHandle,
    _holds: PhantomData<T>,
}

// SAFETY: the view belongs to no thread, and a `Shareable` is `Sync`.
unsafe impl<T: Shareable> Send for Shared<T> {}

impl<T: Shareable> Shared<T> {
    pub fn with(command: &mut Command) -> io::Result<Self> {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let handle =
            u64::from(std::process::id()) << 32 | u64::from(MADE.fetch_add(1, Ordering::Relaxed));
        command.arg(handle.to_string());
        let (name, size) = (name(handle), size_of::<T>() as u32);
        let (no_file, usual_access) = (INVALID_HANDLE_VALUE, ptr::null());
        // SAFETY: the name ends in a zero, and the mapping is new.
        Self::map(unsafe {
            owned(CreateFileMappingW(no_file, usual_access, PAGE_READWRITE, 0, size, name.as_ptr()))
        }?)
    }

    /// # Safety
    ///
    /// `handle` must be the argument that [`with`](Self::with) gave this process.
    pub unsafe fn inherit(handle: u64) -> io::Result<Self> {
        let name = name(handle);
        // SAFETY: the name ends in a zero, and the handle is new.
        Self::map(unsafe { owned(OpenFileMappingW(FILE_MAP_WRITE, 0, name.as_ptr())) }?)
    }

    fn map(mapping: OwnedHandle) -> io::Result<Self> {
        // SAFETY: the handle is open.
        let view =
            unsafe { MapViewOfFile(mapping.as_raw_handle(), FILE_MAP_WRITE, 0, 0, size_of::<T>()) };
        if view.Value.is_null() {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { view, _mapping: mapping, _holds: PhantomData })
    }
}

fn name(handle: u64) -> Vec<u16> {
    format!("Local\\samerun-{handle}\0").encode_utf16().collect()
}

impl<T: Shareable> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the view starts a page and is as large as a `T`, for which any bytes are valid.
        unsafe { &*self.view.Value.cast() }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the view any more.
        unsafe { UnmapViewOfFile(self.view) };
    }
}
