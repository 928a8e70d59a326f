//! Builds a C game: natively with `cc`, and for wasm32 with clang.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use samerun_sdk::sources::C_HEADER;

use super::{keep_copy, run_tool};
use crate::error::{Error, Result};
use crate::event::{Event, Listener};
use crate::project::{CSources, Project};
use crate::{files, sys};

pub const GET_CC: &str = "install gcc or clang (Debian: `apt install gcc`), or name one in CC";
pub const GET_CLANG: &str =
    "install clang and lld (Debian: `apt install clang lld`), or name a wasi-sdk in WASI_SDK_PATH";
pub const GET_WASI_LIBC: &str = "install wasi-libc (Debian: `apt install wasi-libc libclang-rt-dev-wasm32`), or name a wasi-sdk in WASI_SDK_PATH";

/// A compiler, set up for one target.
pub struct Compiler {
    pub program: PathBuf,
    /// The first line of what it says of itself.
    pub version: String,
    compile_flags: Vec<String>,
    link_flags: &'static [&'static str],
    target: Platform,
}

#[derive(Clone, Copy, PartialEq)]
enum Platform {
    Native,
    Wasi,
    /// wasm32 with no C library.
    Freestanding,
}

impl Compiler {
    pub fn native() -> Result<Self> {
        let named = std::env::var("CC").unwrap_or_default();
        let mut words = named.split_whitespace();
        let (program, version) = identify(Path::new(words.next().unwrap_or("cc")), GET_CC)?;
        // Were its symbols visible, a game's own `step` or `index` would lose to the C library's.
        let compile_flags = words.chain(["-fPIC", "-fvisibility=hidden"]).map(Into::into).collect();
        let link_flags = sys::C_LIBRARY_FLAGS;
        Ok(Self { program, version, compile_flags, link_flags, target: Platform::Native })
    }

    pub fn wasm() -> Result<Self> {
        let sdk = std::env::var_os("WASI_SDK_PATH").filter(|folder| !folder.is_empty());
        let clang = sdk.map_or_else(|| "clang".into(), |sdk| Path::new(&sdk).join("bin/clang"));
        let (program, version) = identify(&clang, GET_CLANG)?;
        let has_libc = |target: &&str| {
            let mut clang = Command::new(&program);
            clang.args([target, "-print-file-name=crt1-reactor.o"]);
            run_tool(clang, "").is_ok_and(|path| Path::new(path.trim()).is_absolute())
        };
        let wasi = ["--target=wasm32-wasip1", "--target=wasm32-wasi"].into_iter().find(has_libc);
        let (target, compile_flags, link_flags): (_, &[&str], &[&str]) = match &wasi {
            Some(flag) => (Platform::Wasi, &[flag], &["-mexec-model=reactor", STACK]),
            None => (
                Platform::Freestanding,
                // With bulk memory, copying a struct needs no `memcpy`.
                &["--target=wasm32", "-ffreestanding", "-mbulk-memory"],
                &["-nostdlib", "-Wl,--no-entry", STACK],
            ),
        };
        let compile_flags = compile_flags.iter().map(|&flag| flag.into()).collect();
        Ok(Self { program, version, compile_flags, link_flags, target })
    }

    pub fn has_libc(&self) -> bool {
        self.target != Platform::Freestanding
    }

    /// The linker that clang would run for wasm, if there is one.
    pub fn wasm_linker(&self) -> Option<PathBuf> {
        let mut clang = Command::new(&self.program);
        clang.args(&self.compile_flags).arg("-print-prog-name=wasm-ld");
        which::which(run_tool(clang, "").ok()?.trim()).ok()
    }

    /// Builds unless an earlier build had the same code, and gives a file that no later one overwrites.
    pub fn build(
        &self,
        project: &Project,
        sources: &CSources,
        listener: Listener<'_>,
    ) -> Result<PathBuf> {
        let names: Vec<String> =
            sources.files.iter().map(|file| argument(project.relative(file))).collect();
        let (place, extension) = match self.target {
            Platform::Native => ("this machine", std::env::consts::DLL_EXTENSION),
            _ => ("wasm32", "wasm"),
        };
        let what = format!("{} for {place}", names.join(", "));
        let include = format!("-I{}", project.relative(&write_header(project)?));
        let run = |flags: &[&str]| {
            let mut compiler = Command::new(&self.program);
            compiler.args(&self.compile_flags).args(["-O2", &include]).args(&names);
            compiler.args(&sources.flags).args(flags).current_dir(&project.root);
            run_tool(compiler, &format!("cannot build {what}")).map_err(|error| self.advise(error))
        };
        let compile = || {
            listener(Event::Working(&format!("building {what}")));
            let cache = project.cache_folder();
            let scratch = tempfile::tempdir_in(&cache).map_err(Error::file(&cache))?;
            let output = scratch.path().join(format!("game.{extension}"));
            run(&[self.link_flags, &["-o", &project.relative(&output)]].concat())?;
            fs::read(&output).map_err(Error::file(&output))
        };
        // The preprocessor's output covers every header, wherever it lies. Where it fails, the
        // compiler says why without that output.
        let expanded = (!links_prebuilt_code(project, sources)).then(|| run(&["-E"]));
        let Some(Ok(expanded)) = expanded else { return keep_copy(project, compile()?, extension) };
        let inputs =
            (&self.version, &self.compile_flags, self.link_flags, &sources.flags, expanded);
        let key = files::sha256(format!("{inputs:?}").as_bytes());
        let path = project.cache_folder().join(format!("builds/c-{}.{extension}", &key[..32]));
        files::cached(&path, compile)?;
        Ok(path)
    }

    /// Adds what to install, where a missing tool may be why the build failed.
    fn advise(&self, error: Error) -> Error {
        let Error::Build(printed) = &error else { return error };
        let says = |texts: &[&str]| texts.iter().any(|text| printed.contains(text));
        let advice = if self.target == Platform::Native {
            return error;
        } else if says(&["doesn't exist", "posix_spawn failed", "No available targets"]) {
            format!("this clang cannot make wasm; {GET_CLANG}")
        } else if says(&["libclang_rt"])
            || !self.has_libc() && says(&["file not found", "undefined symbol"])
        {
            format!("there is no complete C library for wasm32; {GET_WASI_LIBC}")
        } else {
            return error;
        };
        Error::Build(format!("{printed}\n{advice}"))
    }
}

/// As large as Rust's, and at the bottom of memory, where running out of it traps.
const STACK: &str = "-Wl,--stack-first,-z,stack-size=1048576";

fn identify(name: &Path, how_to_get: &str) -> Result<(PathBuf, String)> {
    let program = which::which(name).map_err(|_| {
        Error::Build(format!(
            "a C game needs `{}`, which is not installed; {how_to_get}",
            name.display()
        ))
    })?;
    let version = super::tool_version(&program)?;
    Ok((program, version))
}

/// Puts `samerun.h` where compilers and editors can find it, and gives its folder.
pub fn write_header(project: &Project) -> Result<PathBuf> {
    let folder = project.cache_folder().join("include");
    let header = folder.join("samerun.h");
    if !fs::read(&header).is_ok_and(|found| found == C_HEADER.as_bytes()) {
        files::write_atomic(&header, C_HEADER.as_bytes())?;
    }
    Ok(folder)
}

/// A file's name in a form that a compiler cannot take for an option.
fn argument(name: String) -> String {
    if name.starts_with(['-', '@']) { format!("./{name}") } else { name }
}

/// Whether the build reads the project's objects or libraries, whose changes no preprocessor sees.
fn links_prebuilt_code(project: &Project, sources: &CSources) -> bool {
    let is_source = |file: &PathBuf| {
        file.extension().is_some_and(|end| ["c", "cc", "cpp", "cxx"].iter().any(|own| end == *own))
    };
    let names_code = |flag: &String| {
        ["-L", "-Wl,", "@"].iter().any(|start| flag.starts_with(start))
            || project.root.join(flag).is_file()
    };
    !sources.files.iter().all(is_source) || sources.flags.iter().any(names_code)
}
