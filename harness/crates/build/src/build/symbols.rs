//! From addresses in a library or a wasm module to lines of source, by its DWARF.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use addr2line::Context;
use addr2line::gimli::{self, EndianSlice, LittleEndian};
use object::{Object, ObjectSection, ObjectSymbol};
use wasmparser::{Parser, Payload};

use crate::event::Place;
use crate::project::Project;

/// One call on a stack, which may have been inlined.
#[derive(Debug, PartialEq)]
pub struct Frame {
    pub function: String,
    /// `None` outside the user's own code.
    pub place: Option<Place>,
    pub is_in_sdk: bool,
}

#[derive(Clone)]
enum Owner {
    /// With the file's name in the project.
    User(String),
    Sdk,
    Library,
}

pub struct Symbols<'a> {
    project: &'a Project,
    context: Option<Context<EndianSlice<'a, LittleEndian>>>,
    /// What DWARF counts addresses from.
    base: u64,
    imports: Vec<&'a str>,
    owners: RefCell<HashMap<String, Owner>>,
    frames: RefCell<HashMap<u64, Rc<[Frame]>>>,
}

impl<'a> Symbols<'a> {
    /// A file that has no DWARF, or cannot be read, has no lines.
    pub fn new(project: &'a Project, binary: &'a [u8]) -> Self {
        let (mut sections, mut base, mut imports) = (HashMap::new(), 0, Vec::new());
        if let Ok(file) = object::File::parse(binary) {
            sections.extend(
                file.sections().filter_map(|own| Some((own.name().ok()?, own.data().ok()?))),
            );
            imports.extend(
                file.dynamic_symbols()
                    .filter(ObjectSymbol::is_undefined)
                    .filter_map(|own| own.name().ok()),
            );
        }
        for payload in Parser::new(0).parse_all(binary).map_while(Result::ok) {
            match payload {
                Payload::CustomSection(own) => drop(sections.insert(own.name(), own.data())),
                Payload::CodeSectionStart { range, .. } => base = range.start as u64,
                _ => {}
            }
        }
        let load = |id: gimli::SectionId| {
            Ok::<_, gimli::Error>(EndianSlice::new(
                sections.get(id.name()).copied().unwrap_or_default(),
                LittleEndian,
            ))
        };
        let context = gimli::Dwarf::load(load).and_then(Context::from_dwarf).ok();
        Self {
            project,
            context,
            base,
            imports,
            owners: RefCell::default(),
            frames: RefCell::default(),
        }
    }

    /// What a native library takes from others.
    pub fn imports(&self) -> &[&'a str] {
        &self.imports
    }

    /// The calls that are in progress at an offset in the file, the innermost first.
    pub fn frames(&self, address: u64) -> Rc<[Frame]> {
        let find = || {
            let mut frames = Vec::new();
            let found = self.context.as_ref().and_then(|own| {
                own.find_frames(address.checked_sub(self.base)?).skip_all_loads().ok()
            });
            let Some(mut found) = found else { return frames };
            while let Ok(Some(frame)) = found.next() {
                let function = frame
                    .function
                    .as_ref()
                    .and_then(|own| own.raw_name().ok())
                    .map(|name| demangled(&name));
                let (file, line) =
                    frame.location.map(|own| (own.file, own.line)).unwrap_or_default();
                let (function, owner) = (
                    function.unwrap_or_default(),
                    file.map_or(Owner::Library, |file| self.owner(file)),
                );
                // The export macro's functions have the user's line.
                let is_in_sdk = matches!(owner, Owner::Sdk)
                    || function.rsplit("::").any(|part| {
                        part == "samerun_call"
                            || part == "samerun_argument"
                            || part == "samerun_abi"
                    });
                let place = match (owner, line) {
                    (Owner::User(file), Some(line @ 1..)) if !is_in_sdk => {
                        Some(Place { file, line })
                    }
                    _ => None,
                };
                frames.push(Frame { function, place, is_in_sdk });
            }
            frames
        };
        self.frames.borrow_mut().entry(address).or_insert_with(|| find().into()).clone()
    }

    /// Where each line of the user's own starts within a range of offsets.
    pub fn own_lines(&self, range: Range<u64>) -> Vec<(u64, Place)> {
        let rows = self.context.as_ref().and_then(|own| {
            own.find_location_range(range.start - self.base, range.end - self.base).ok()
        });
        let own = rows.into_iter().flatten().filter_map(|(address, _, location)| {
            match (self.owner(location.file?), location.line?) {
                (Owner::User(file), line @ 1..) => {
                    Some((address + self.base, Place { file, line }))
                }
                _ => None,
            }
        });
        own.collect()
    }

    fn owner(&self, file: &str) -> Owner {
        if let Some(known) = self.owners.borrow().get(file) {
            return known.clone();
        }
        let owner = crate::files::canonical(self.project.root.join(file))
            .map_or(Owner::Library, |path| self.owner_of(&path));
        self.owners.borrow_mut().insert(file.into(), owner.clone());
        owner
    }

    fn owner_of(&self, path: &Path) -> Owner {
        let manifest = path
            .ancestors()
            .find_map(|folder| std::fs::read_to_string(folder.join("Cargo.toml")).ok());
        let is_rust_sdk = path.extension().is_some_and(|end| end == "rs")
            && manifest.is_some_and(|text| text.contains("name = \"samerun-sdk\""));
        let homes = ["CARGO_HOME", "RUSTUP_HOME", "WASI_SDK_PATH"]
            .into_iter()
            .filter_map(std::env::var_os)
            .map(PathBuf::from);
        let mut installed = homes
            .chain(["/usr", "/opt", "/nix/store"].map(PathBuf::from))
            .filter(|own| !own.as_os_str().is_empty() && !self.project.root.starts_with(own));
        let is_hidden = self
            .project
            .relative(path)
            .split('/')
            .any(|part| [".samerun", ".cargo", ".rustup", "node_modules"].contains(&part));
        if is_rust_sdk || path.ends_with("samerun.h") {
            Owner::Sdk
        } else if is_hidden || installed.any(|folder| path.starts_with(folder)) {
            Owner::Library
        } else {
            Owner::User(self.project.relative(path))
        }
    }
}

fn demangled(name: &str) -> String {
    let of_cpp = || {
        cpp_demangle::Symbol::new(name)
            .ok()?
            .demangle(&cpp_demangle::DemangleOptions::new().no_params().no_return_type())
            .ok()
    };
    match rustc_demangle::try_demangle(name) {
        Ok(rust) => format!("{rust:#}"),
        Err(_) => name.starts_with("_Z").then(of_cpp).flatten().unwrap_or_else(|| name.into()),
    }
}
