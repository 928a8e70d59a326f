//! The data files of a module, as one folder that can only be read. `js/wasi-files.js` is its twin.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use wasmtime::{Caller, Linker};

use super::Host;
use super::wasi::{MODULE, SystemCall, errno, serve};

const ROOT: u32 = 3;
const DIRECTORY: u8 = 3;
const REGULAR_FILE: u8 = 4;
const MOST_OPEN: usize = 1024;

pub type Contents = Arc<BTreeMap<String, Vec<u8>>>;

#[derive(Default)]
pub struct Files {
    contents: Contents,
    /// From the descriptor [`ROOT`] on: a path and a position.
    open: Vec<Option<(String, u64)>>,
    /// The last path that was asked for and is not there.
    pub missed: Option<String>,
}

impl Files {
    pub fn new(contents: &Contents) -> Self {
        Self { contents: contents.clone(), open: vec![Some((String::new(), 0))], missed: None }
    }

    fn entry(&mut self, file: u32) -> Result<&mut (String, u64), i32> {
        let entry = file.checked_sub(ROOT).and_then(|at| self.open.get_mut(at as usize));
        entry.and_then(Option::as_mut).ok_or(errno::BADF)
    }

    fn children(&self, folder: &str) -> BTreeSet<&str> {
        let within = self.contents.keys().filter_map(|name| {
            if folder.is_empty() {
                Some(name.as_str())
            } else {
                name.strip_prefix(folder)?.strip_prefix('/')
            }
        });
        within.filter_map(|rest| rest.split('/').next()).collect()
    }

    /// A path's type and size.
    fn stat(&mut self, path: &str) -> Result<(u8, u64), i32> {
        match self.contents.get(path) {
            Some(bytes) => Ok((REGULAR_FILE, bytes.len() as u64)),
            None if !self.children(path).is_empty() => Ok((DIRECTORY, 0)),
            None => {
                self.missed = Some(path.into());
                Err(errno::NOENT)
            }
        }
    }
}

fn joined(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl SystemCall<'_> {
    fn files(&mut self) -> &mut Files {
        &mut self.wasi.files
    }

    fn path(&mut self, folder: u32, at: u32, length: u32) -> Result<String, i32> {
        let path = String::from_utf8_lossy(self.bytes(at, length.into())?).into_owned();
        Ok(joined(&self.files().entry(folder)?.0, &path))
    }

    fn write_stat(&mut self, path: &str, at: u32) -> Result<(), i32> {
        let ((kind, size), mut stat) = (self.files().stat(path)?, [0; 64]);
        (stat[16], stat[24]) = (kind, 1);
        stat[32..40].copy_from_slice(&size.to_le_bytes());
        self.write(at, &stat)
    }

    fn open(&mut self, path: String, flags: u32, rights: u64, at: u32) -> Result<(), i32> {
        const CREATES_OR_TRUNCATES: u32 = 0b1001;
        const WANTS_DIRECTORY: u32 = 0b10;
        const WRITES: u64 = 1 << 6;
        if flags & CREATES_OR_TRUNCATES != 0 || rights & WRITES != 0 && flags & WANTS_DIRECTORY == 0
        {
            return Err(errno::ROFS);
        } else if self.files().stat(&path)?.0 != DIRECTORY && flags & WANTS_DIRECTORY != 0 {
            return Err(errno::NOTDIR);
        }
        let open = &mut self.files().open;
        let free = open.iter().position(Option::is_none).unwrap_or(open.len());
        if free == MOST_OPEN {
            return Err(errno::MFILE);
        }
        open.resize(open.len().max(free + 1), None);
        open[free] = Some((path, 0));
        self.write(at, &(ROOT + free as u32).to_le_bytes())
    }

    fn read(&mut self, file: u32, vectors: u32, count: u32, read: u32) -> Result<(), i32> {
        let ((path, start), contents) =
            (self.files().entry(file)?.clone(), self.files().contents.clone());
        let whole = contents.get(&path).ok_or(errno::ISDIR)?;
        let (mut rest, mut total) = (whole.get(start as usize..).unwrap_or_default(), 0);
        for vector in self.bytes(vectors, u64::from(count) * 8)?.as_chunks().0.to_vec() {
            let both = u64::from_le_bytes(vector);
            let part = rest.split_off(..rest.len().min((both >> 32) as usize)).unwrap_or_default();
            self.write(both as u32, part)?;
            total += part.len() as u32;
        }
        self.files().entry(file)?.1 += u64::from(total);
        self.write(read, &total.to_le_bytes())
    }

    fn seek(&mut self, file: u32, offset: i64, whence: u32, at: u32) -> Result<(), i32> {
        let (path, position) = self.files().entry(file)?.clone();
        let from =
            *[0, position, self.files().stat(&path)?.1].get(whence as usize).ok_or(errno::INVAL)?;
        let position = from.checked_add_signed(offset).ok_or(errno::INVAL)?;
        self.files().entry(file)?.1 = position;
        self.write(at, &position.to_le_bytes())
    }

    fn list(
        &mut self,
        file: u32,
        buffer: u32,
        room: u32,
        skipped: u64,
        used: u32,
    ) -> Result<(), i32> {
        let (folder, mut listing) = (self.files().entry(file)?.0.clone(), Vec::new());
        let names: Vec<String> =
            self.files().children(&folder).into_iter().map(Into::into).collect();
        for (next, name) in
            (1u64..).zip([".".into(), "..".into()].into_iter().chain(names)).skip(skipped as usize)
        {
            let kind = self.files().stat(&joined(&folder, &name))?.0;
            listing.extend(
                [next, next, name.len() as u64 | u64::from(kind) << 32]
                    .map(u64::to_le_bytes)
                    .as_flattened(),
            );
            listing.extend(name.as_bytes());
        }
        listing.truncate(room as usize);
        self.write(buffer, &listing)?;
        self.write(used, &(listing.len() as u32).to_le_bytes())
    }
}

/// For a module that has data files. Without any, no folder is open.
pub fn link(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    macro_rules! define {
        ($name:expr, |$call:ident $(, $parameter:ident: $kind:ty)*| $body:expr) => {
            linker.func_wrap(MODULE, $name, |caller: Caller<'_, Host> $(, $parameter: $kind)*| serve(caller, |$call| $body))?
        };
    }
    define!("fd_prestat_get", |call, file: u32, at: u32| if file == ROOT {
        call.write(at, &(1u64 << 32).to_le_bytes())
    } else {
        Err(errno::BADF)
    });
    define!("fd_prestat_dir_name", |call, _file: u32, at: u32, _length: u32| call.write(at, b"."));
    define!("path_open", |call,
                          folder: u32,
                          _lookup: u32,
                          path: u32,
                          length: u32,
                          flags: u32,
                          rights: u64,
                          _inherited: u64,
                          _own_flags: u32,
                          at: u32| {
        call.path(folder, path, length).and_then(|path| call.open(path, flags, rights, at))
    });
    define!("path_filestat_get", |call,
                                  folder: u32,
                                  _lookup: u32,
                                  path: u32,
                                  length: u32,
                                  at: u32| {
        call.path(folder, path, length).and_then(|path| call.write_stat(&path, at))
    });
    define!("fd_filestat_get", |call, file: u32, at: u32| {
        let path = call.files().entry(file)?.0.clone();
        call.write_stat(&path, at)
    });
    define!("fd_fdstat_get", |call, file: u32, at: u32| {
        let path = call.files().entry(file)?.0.clone();
        let kind = call.files().stat(&path)?.0;
        call.write(at, [kind.into(), u64::MAX, u64::MAX].map(u64::to_le_bytes).as_flattened())
    });
    define!("fd_read", |call, file: u32, vectors: u32, count: u32, read: u32| call
        .read(file, vectors, count, read));
    define!("fd_seek", |call, file: u32, offset: i64, whence: u32, at: u32| call
        .seek(file, offset, whence, at));
    define!("fd_tell", |call, file: u32, at: u32| call.seek(file, 0, 1, at));
    define!("fd_readdir", |call, file: u32, buffer: u32, room: u32, skipped: u64, used: u32| call
        .list(file, buffer, room, skipped, used));
    define!("fd_close", |call, file: u32| {
        call.files().entry(file)?;
        call.files().open[(file - ROOT) as usize] = None;
        Ok(())
    });
    Ok(())
}
