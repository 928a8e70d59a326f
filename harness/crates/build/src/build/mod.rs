//! From a game's sources to the things that runtimes load.

mod bundle;
mod c;
mod cargo;
pub mod diff;
mod esbuild;
mod link;
mod survey;
mod toolchain;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

pub use bundle::Bundle;
pub use survey::survey;

use crate::error::{Error, Result};
use crate::event::{Event, Listener};
use crate::project::{Game, Project};
use crate::{files, sys};

/// What one game runs from.
#[derive(Clone, Debug, Default)]
pub struct Builds {
    pub native: Option<Library>,
    pub wasm: Option<Module>,
    pub bundles: Vec<Arc<Bundle>>,
}

/// A native library that exports the ABI.
#[derive(Clone, Debug)]
pub struct Library {
    pub path: PathBuf,
    /// The compiler, where samerun ran it.
    pub compiler: Option<String>,
}

/// A wasm module that exports the ABI.
#[derive(Clone, Debug)]
pub struct Module {
    pub bytes: Arc<[u8]>,
    pub compiler: Option<String>,
}

/// Which builds to make.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub native: bool,
    pub wasm: bool,
    pub js: bool,
}

/// Builds a project's games, doing once what several of them share.
pub struct Builder<'a> {
    pub project: &'a Project,
    pub listener: Listener<'a>,
    commands_run: Vec<String>,
    crates: HashMap<cargo::Recipe, cargo::Built>,
}

impl<'a> Builder<'a> {
    pub fn new(project: &'a Project, listener: Listener<'a>) -> Self {
        Self { project, listener, commands_run: Vec::new(), crates: HashMap::new() }
    }

    pub fn build(&mut self, game: &Game, wanted: Wanted) -> Result<Builds> {
        if let Some(command) = &game.sources.build {
            self.run_once(command)?;
        }
        let mut builds = Builds::default();
        if wanted.js {
            let bundle = |entry: &PathBuf| {
                Bundle::build(self.project, entry, game.surroundings).map(Arc::new)
            };
            builds.bundles = game.sources.js.iter().map(bundle).collect::<Result<_>>()?;
        }
        if wanted.native {
            builds.native = self.native(game)?;
        }
        if wanted.wasm {
            builds.wasm = self.wasm(game)?;
        }
        Ok(builds)
    }

    fn native(&mut self, game: &Game) -> Result<Option<Library>> {
        let sources = &game.sources;
        Ok(Some(if let Some(path) = &sources.native {
            Library { path: path.canonicalize().map_err(Error::file(path))?, compiler: None }
        } else if let Some(rust) = &sources.rust {
            let compiler = Some(toolchain::rustc_version(&rust.folder)?);
            Library { path: self.build_crate(cargo::Recipe::native(rust))?.path, compiler }
        } else if let Some(c) = &sources.c {
            let compiler = c::Compiler::native()?;
            let path = compiler.build(self.project, c, self.listener)?;
            Library { path, compiler: Some(compiler.version) }
        } else {
            return Ok(None);
        }))
    }

    fn wasm(&mut self, game: &Game) -> Result<Option<Module>> {
        let sources = &game.sources;
        let (path, compiler) = if let Some(path) = &sources.wasm {
            (path.clone(), None)
        } else if let Some(rust) = &sources.rust {
            (
                self.build_crate(cargo::Recipe::wasm(rust))?.path,
                Some(toolchain::rustc_version(&rust.folder)?),
            )
        } else if let Some(c) = &sources.c {
            let compiler = c::Compiler::wasm()?;
            (compiler.build(self.project, c, self.listener)?, Some(compiler.version))
        } else {
            return Ok(None);
        };
        Ok(Some(Module { bytes: read(&path)?, compiler }))
    }

    /// A Rust game's wasm build with overflow checks. It is wasm since `usize` is narrowest there.
    pub fn overflow_checked(&mut self, game: &Game) -> Result<Option<Module>> {
        let Some(rust) = &game.sources.rust else { return Ok(None) };
        let plain = cargo::Recipe::wasm(rust);
        let checked = plain.clone().with_overflow_checks();
        // Cargo keeps one build of the two, and would make both again in every run.
        let path = match self.build_crate(plain)?.stamp {
            Some(stamp) => {
                let name = format!("checked-{}.wasm", &stamp[..32]);
                let kept = self.project.cache_folder().join("builds").join(name);
                files::cached(&kept, || {
                    read(&self.build_crate(checked)?.path).map(|bytes| bytes.to_vec())
                })?;
                kept
            }
            None => self.build_crate(checked)?.path,
        };
        Ok(Some(Module { bytes: read(&path)?, compiler: None }))
    }

    fn build_crate(&mut self, recipe: cargo::Recipe) -> Result<cargo::Built> {
        if let Some(built) = self.crates.get(&recipe) {
            return Ok(built.clone());
        }
        let built = recipe.build(self.project, self.listener)?;
        self.crates.insert(recipe, built.clone());
        Ok(built)
    }

    fn run_once(&mut self, command_line: &str) -> Result<()> {
        if self.commands_run.iter().any(|done| done == command_line) {
            return Ok(());
        }
        (self.listener)(Event::Working(&format!("running `{command_line}`")));
        let mut shell = sys::shell(command_line);
        shell.current_dir(&self.project.root);
        shell.env("SAMERUN_INCLUDE", c::write_header(self.project)?);
        run_tool(shell, &format!("the build command `{command_line}` failed"))?;
        self.commands_run.push(command_line.into());
        Ok(())
    }
}

fn read(path: &Path) -> Result<Arc<[u8]>> {
    Ok(std::fs::read(path).map_err(Error::file(path))?.into())
}

/// Stores a build under a name that no different build has.
fn keep_copy(project: &Project, bytes: Vec<u8>, extension: &str) -> Result<PathBuf> {
    let name = format!("{}.{extension}", &files::sha256(&bytes)[..32]);
    let copy = project.cache_folder().join("builds").join(name);
    files::cached(&copy, || Ok::<_, Error>(bytes))?;
    Ok(copy)
}

/// The first line of a tool's `--version`.
fn tool_version(program: &Path) -> Result<String> {
    let mut command = Command::new(program);
    command.arg("--version");
    let printed = run_tool(command, &format!("{} does not run", program.display()))?;
    Ok(printed.lines().next().unwrap_or_default().into())
}

/// Runs a tool and gives its standard output. If it fails, the error is `failure` and all it printed.
pub fn run_tool(command: Command, failure: &str) -> Result<String> {
    let output = sys::output(command)?;
    let (stdout, stderr) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    if output.status.success() {
        Ok(stdout.into())
    } else {
        Err(Error::Build(format!("{failure}\n{stdout}{stderr}").trim_end().into()))
    }
}
