//! Which of the tools that build games are installed.

use std::path::{Path, PathBuf};

use super::c::{self, Compiler};
use super::{PLATFORMS, esbuild, tool_version, toolchain};

pub struct Tool {
    pub name: &'static str,
    pub needed_for: &'static str,
    /// Where it is, and its version.
    pub found: Option<(PathBuf, String)>,
    pub how_to_get: String,
}

/// The tools as a project in `folder` would find them.
pub fn survey(folder: &Path) -> Vec<Tool> {
    let tool = |name, needed_for, found, how_to_get: &str| Tool {
        name,
        needed_for,
        found,
        how_to_get: how_to_get.into(),
    };
    let versioned = |program: PathBuf| tool_version(&program).ok().map(|found| (program, found));
    let rust_target = |target, needed_for| {
        let library = toolchain::target_library(folder, target).ok().filter(|path| path.is_dir());
        let found = library.zip(toolchain::rustc_version(folder).ok());
        tool(target, needed_for, found, &format!("run `rustup target add {target}`"))
    };
    let described = |compiler: &Compiler| (compiler.program.clone(), compiler.version.clone());
    let clang = Compiler::wasm().ok();
    let libc = clang.as_ref().filter(|clang| clang.has_libc());
    let linker = clang.as_ref().and_then(Compiler::wasm_linker);
    let libcxx = clang.as_ref().filter(|clang| clang.file("libc++.a").is_some());
    let mut tools = vec![
        tool(
            "esbuild",
            "TypeScript and npm packages",
            esbuild::find(folder.ancestors()).and_then(versioned),
            "run `npm install --save-dev esbuild`",
        ),
        tool(
            "cargo",
            "Rust games",
            which::which("cargo").ok().and_then(versioned),
            toolchain::GET_RUST,
        ),
        rust_target("wasm32-unknown-unknown", "Rust games as wasm"),
        rust_target("wasm32-wasip1", "Rust games that use WASI"),
        tool("cc", "C games", Compiler::native().ok().as_ref().map(described), c::GET_CC),
        tool("clang", "C games as wasm", clang.as_ref().map(described), c::GET_CLANG),
        tool("wasm-ld", "C games as wasm", linker.and_then(versioned), c::GET_CLANG),
        tool("wasi-libc", "the C library in wasm", libc.map(described), c::GET_WASI_LIBC),
        tool("wasi-libc++", "the C++ library in wasm", libcxx.map(described), c::GET_WASI_LIBCXX),
    ];
    for platform in
        PLATFORMS.iter().filter(|own| crate::sys::HAS_EMULATORS && !own.is_this_machine())
    {
        let has_rust =
            toolchain::target_library(folder, platform.triple).is_ok_and(|path| path.is_dir());
        let more = if has_rust {
            String::new()
        } else {
            format!("; for Rust, run `rustup target add {}`", platform.triple)
        };
        let found = platform
            .find()
            .and_then(versioned)
            .map(|(program, version)| (program, version + &more));
        tools.push(tool(
            platform.triple,
            "Rust and C games on that platform",
            found,
            &platform.how_to_get(),
        ));
    }
    tools
}
