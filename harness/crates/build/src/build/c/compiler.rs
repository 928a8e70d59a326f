//! The C compilers, each set up for one platform.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::build::variant::CompilerChoice;
use crate::build::{run_tool, tool_version};
use crate::error::{Error, Result};
use crate::sys;

pub const GET_CC: &str = "install gcc or clang (Debian: `apt install gcc`; macOS: `xcode-select --install`; Windows: MinGW-w64 or LLVM), or name one in CC";
pub const GET_CLANG: &str =
    "install clang and lld (Debian: `apt install clang lld`), or name a wasi-sdk in WASI_SDK_PATH";
pub const GET_WASI_LIBC: &str = "install wasi-libc (Debian: `apt install wasi-libc libclang-rt-dev-wasm32`), or name a wasi-sdk in WASI_SDK_PATH";
pub const GET_WASI_LIBCXX: &str = "install libc++ for wasm32 (Debian: `apt install libc++-dev-wasm32`), or name a wasi-sdk in WASI_SDK_PATH";

/// As large as Rust's, and at the bottom of memory, where running out of it traps.
const STACK: &str = "-Wl,--stack-first,-z,stack-size=1048576";

#[derive(Clone)]
pub struct Compiler {
    pub program: PathBuf,
    /// The first line of what it says of itself.
    pub version: String,
    /// For compiling and for linking.
    pub(super) flags: Vec<String>,
    pub(super) link_flags: Vec<&'static str>,
    pub(super) platform: Platform,
}

#[derive(Clone, PartialEq)]
pub(super) enum Platform {
    Native,
    Wasi,
    /// wasm32 with no C library.
    Freestanding,
    /// A program for this triple.
    Foreign(String),
}

impl Compiler {
    pub fn native() -> Result<Self> {
        let named = std::env::var("CC").unwrap_or_default();
        let mut words = named.split_whitespace();
        let installed =
            || ["cc", "gcc", "clang"].into_iter().find(|name| which::which(name).is_ok());
        let mut compiler =
            Self::for_this_machine(words.next().or_else(installed).unwrap_or("cc"), GET_CC)?;
        compiler.flags.splice(..0, words.map(Into::into));
        Ok(compiler)
    }

    fn for_this_machine(name: &str, how_to_get: &str) -> Result<Self> {
        let (program, version) = identify(Path::new(name), how_to_get)?;
        let mut compiler = Self {
            program,
            version,
            flags: sys::LIBRARY_FLAGS.iter().map(|&flag| flag.into()).collect(),
            link_flags: vec!["-shared"],
            platform: Platform::Native,
        };
        if !compiler.has_microsofts_library() {
            compiler.link_flags.extend(sys::LIBRARY_LINK_FLAGS);
        }
        Ok(compiler)
    }

    /// Whether it links Microsoft's C and C++ library unasked, as LLVM's own clang for Windows does.
    pub(super) fn has_microsofts_library(&self) -> bool {
        let mut command = self.command();
        command.arg("-dumpmachine");
        self.is_clang() && remembered(command).is_ok_and(|triple| triple.contains("msvc"))
    }

    pub fn chosen(choice: CompilerChoice) -> Result<Self> {
        let usual = Self::native()?;
        let other = || match usual.is_clang() {
            true => Self::for_this_machine("gcc", "install it (Debian: `apt install g++`)"),
            false => Self::for_this_machine("clang", "install it (Debian: `apt install clang`)"),
        };
        match choice {
            CompilerChoice::Usual => Ok(usual),
            CompilerChoice::Clang if usual.is_clang() => Ok(usual),
            CompilerChoice::Other | CompilerChoice::Clang => {
                other().and_then(|own| match own.is_clang() == usual.is_clang() {
                    true => Err(Error::Build("`gcc` and `clang` are one compiler here".into())),
                    false => Ok(own),
                })
            }
            CompilerChoice::Sanitizing if usual.sanitizer_runtime().is_some() => Ok(usual),
            CompilerChoice::Sanitizing => {
                other().ok().filter(|own| own.sanitizer_runtime().is_some()).ok_or_else(|| {
                    Error::Build(
                        "no compiler has AddressSanitizer as a shared library; install gcc".into(),
                    )
                })
            }
        }
    }

    pub fn wasm() -> Result<Self> {
        let sdk = std::env::var_os("WASI_SDK_PATH").filter(|folder| !folder.is_empty());
        let clang = sdk.map_or_else(|| "clang".into(), |sdk| Path::new(&sdk).join("bin/clang"));
        let (program, version) = identify(&clang, GET_CLANG)?;
        let with = |platform, flags: &[&str], link_flags: &[&'static str]| Self {
            program: program.clone(),
            version: version.clone(),
            flags: flags.iter().map(|&flag| flag.into()).collect(),
            link_flags: link_flags.into(),
            platform,
        };
        let mut hosted = ["--target=wasm32-wasip1", "--target=wasm32-wasi"]
            .into_iter()
            .map(|target| with(Platform::Wasi, &[target], &["-mexec-model=reactor", STACK]));
        Ok(hosted.find(|own| own.file("crt1-reactor.o").is_some()).unwrap_or_else(|| {
            // With bulk memory, copying a struct needs no `memcpy`.
            let flags = ["--target=wasm32", "-ffreestanding", "-mbulk-memory"];
            with(Platform::Freestanding, &flags, &["-nostdlib", "-Wl,--no-entry", STACK])
        }))
    }

    /// `command` may hold flags after the program.
    pub fn foreign(triple: &str, command: &str, how_to_get: &str) -> Result<Self> {
        let mut words = command.split_whitespace();
        let (program, version) = identify(Path::new(words.next().unwrap_or_default()), how_to_get)?;
        let flags = words.chain(["-DSAMERUN_PROGRAM"]).map(Into::into).collect();
        let link_flags =
            if triple.contains("apple") { vec!["-lm"] } else { vec!["-static", "-lm"] };
        Ok(Self { program, version, flags, link_flags, platform: Platform::Foreign(triple.into()) })
    }

    pub fn is_clang(&self) -> bool {
        self.version.contains("clang")
    }

    pub fn has_libc(&self) -> bool {
        self.platform != Platform::Freestanding
    }

    pub(super) fn is_for_wasm(&self) -> bool {
        matches!(self.platform, Platform::Wasi | Platform::Freestanding)
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.flags);
        command
    }

    /// One of its own libraries, if it has that.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        let mut command = self.command();
        command.arg(format!("-print-file-name={name}"));
        Some(PathBuf::from(remembered(command).ok()?.trim()))
            .filter(|path| path.is_absolute() && path.exists())
    }

    /// What a process must load first to run its sanitized libraries.
    pub fn sanitizer_runtime(&self) -> Option<PathBuf> {
        match self.is_clang() {
            true => self
                .file(&format!("libclang_rt.asan-{}.so", std::env::consts::ARCH))
                .or_else(|| self.file("libclang_rt.asan.so")),
            false => self.file("libasan.so"),
        }
    }

    /// The linker that clang would run for wasm, if there is one.
    pub fn wasm_linker(&self) -> Option<PathBuf> {
        let mut clang = self.command();
        clang.arg("-print-prog-name=wasm-ld");
        which::which(run_tool(clang, "").ok()?.trim()).ok()
    }

    /// Adds what to install, where a missing tool may be why a build failed.
    pub(super) fn advise(&self, error: Error, is_cpp: bool) -> Error {
        let Error::Build(printed) = &error else { return error };
        let says = |texts: &[&str]| texts.iter().any(|text| printed.contains(text));
        let lacks_something = says(&["file not found", "undefined symbol"]);
        let advice = if !self.is_for_wasm() {
            return error;
        } else if says(&["doesn't exist", "posix_spawn failed", "No available targets"]) {
            format!("this clang cannot make wasm; {GET_CLANG}")
        } else if says(&["libclang_rt"]) || !self.has_libc() && lacks_something {
            format!("there is no complete C library for wasm32; {GET_WASI_LIBC}")
        } else if is_cpp && lacks_something && self.file("libc++.a").is_none() {
            format!("there is no C++ library for wasm32; {GET_WASI_LIBCXX}")
        } else {
            "keep what cannot be built as wasm behind `#ifndef __wasm__`, or leave wasm out with `--runtime native`".into()
        };
        Error::Build(format!("{printed}\nhelp: {advice}"))
    }
}

/// What a compiler says of itself, which many builds ask.
fn remembered(command: Command) -> Result<String> {
    static ANSWERS: LazyLock<Mutex<HashMap<String, String>>> = LazyLock::new(Mutex::default);
    let (question, answers) =
        (format!("{command:?}"), || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some(answer) = answers().get(&question) {
        return Ok(answer.clone());
    }
    let answer = run_tool(command, "")?;
    answers().insert(question, answer.clone());
    Ok(answer)
}

fn identify(name: &Path, how_to_get: &str) -> Result<(PathBuf, String)> {
    let program = which::which(name).map_err(|_| {
        Error::Build(format!(
            "a C game needs `{}`, which is not installed; {how_to_get}",
            name.display()
        ))
    })?;
    let version = tool_version(&program)?;
    Ok((program, version))
}
