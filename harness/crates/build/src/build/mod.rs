//! From a game's sources to the things that runtimes load.

mod assets;
mod bundle;
mod c;
mod cargo;
pub mod data;
pub mod diff;
mod esbuild;
mod foreign;
mod glued;
mod imports;
mod link;
mod modules;
mod page;
mod script;
mod shim;
mod source_map;
mod survey;
mod symbols;
mod toolchain;
mod variant;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

pub use bundle::{Bundle, Host};
pub use c::has_cpp;
pub use foreign::{Foreign, PLATFORMS, found_targets};
pub(crate) use page::free_names;
pub use page::{CodeKind, Element, PageCode, PageContents};
pub use shim::Shim;
pub use survey::survey;
pub use symbols::{Frame, Symbols};
pub use toolchain::advice_on_pin;
pub use variant::{CompilerChoice, Detail, Hooks, Variant, approximate_functions};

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
    pub foreign: Vec<Foreign>,
}

/// A native library that exports the ABI.
#[derive(Clone, Debug)]
pub struct Library {
    pub path: PathBuf,
    /// The compiler, where samerun ran it.
    pub compiler: Option<String>,
    /// What a process must load before all else to run it.
    pub sanitizer: Option<PathBuf>,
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
    pub crates: BuiltCrates,
}

/// What cargo has built in this run. Builders may share it.
#[derive(Clone, Default)]
pub struct BuiltCrates(Arc<Mutex<HashMap<cargo::Recipe, cargo::Built>>>);

impl<'a> Builder<'a> {
    pub fn new(project: &'a Project, listener: Listener<'a>) -> Self {
        Self { project, listener, commands_run: Vec::new(), crates: BuiltCrates::default() }
    }

    pub fn build(&mut self, game: &Game, wanted: Wanted) -> Result<Builds> {
        if let Some(command) = &game.sources.build {
            self.run_once(command)?;
        }
        let mut builds = Builds::default();
        if wanted.js {
            game.sources
                .glued
                .iter()
                .try_for_each(|own| glued::write_entry(self.project, game, own))?;
            let bundle = |entry: &PathBuf| {
                script::bundle(self.project, game, entry, self.listener).map(Arc::new)
            };
            builds.bundles = game.sources.js.iter().map(bundle).collect::<Result<_>>()?;
        }
        if wanted.native {
            builds.native = self.native(game, &Variant::default())?;
        }
        if wanted.wasm {
            builds.wasm = self.wasm(game, &Variant::wasm())?;
        }
        Ok(builds)
    }

    /// A library that the project names is the same in every variant.
    pub fn native(&mut self, game: &Game, variant: &Variant) -> Result<Option<Library>> {
        let (project, sources) = (self.project, &game.sources);
        Ok(Some(if let Some(path) = &sources.native {
            Library {
                path: files::canonical(path).map_err(Error::file(path))?,
                compiler: None,
                sanitizer: None,
            }
        } else if let Some(rust) = &sources.rust {
            let compiler = Some(toolchain::rustc_version(&rust.folder)?);
            Library {
                path: self.build_crate(cargo::Recipe::native(rust), variant)?,
                compiler,
                sanitizer: None,
            }
        } else if let Some(sources) = &sources.c {
            let compiler = &c::Compiler::chosen(variant.compiler)?;
            let path = c::Job { project, compiler, sources, variant }.build(self.listener)?;
            let sanitizer = (variant.compiler == CompilerChoice::Sanitizing)
                .then(|| compiler.sanitizer_runtime())
                .flatten();
            Library { path, compiler: Some(compiler.version.clone()), sanitizer }
        } else {
            return Ok(None);
        }))
    }

    /// Likewise.
    pub fn wasm(&mut self, game: &Game, variant: &Variant) -> Result<Option<Module>> {
        let (project, sources) = (self.project, &game.sources);
        // Signs are hooked in the finished module.
        let variant = &Variant { hooks: Hooks::None, ..variant.clone() };
        let (path, compiler) = if let Some(path) = &sources.wasm {
            (path.clone(), None)
        } else if let Some(rust) = &sources.rust {
            (
                self.build_crate(cargo::Recipe::wasm(rust), variant)?,
                Some(toolchain::rustc_version(&rust.folder)?),
            )
        } else if let Some(sources) = &sources.c {
            let compiler = &c::Compiler::wasm()?;
            (
                c::Job { project, compiler, sources, variant }.build(self.listener)?,
                Some(compiler.version.clone()),
            )
        } else {
            return Ok(None);
        };
        let bytes = std::fs::read(&path).map_err(Error::file(&path))?;
        Ok(Some(Module { bytes: data::with_files(project, game, bytes)?.into(), compiler }))
    }

    fn build_crate(&mut self, plain: cargo::Recipe, variant: &Variant) -> Result<PathBuf> {
        let (built, recipe) = (self.run_cargo(&plain)?, plain.varied(variant));
        // Cargo keeps one build of a crate, and would make every variant again in every run.
        match built.stamp {
            _ if recipe == plain => Ok(built.path),
            Some(stamp) => {
                let name = files::sha256(format!("{stamp} {recipe:?}").as_bytes());
                let kept = built
                    .path
                    .with_file_name(format!("variant-{}", &name[..32]))
                    .with_extension(built.path.extension().unwrap_or_default());
                files::cached(&kept, || {
                    let path = self.run_cargo(&recipe)?.path;
                    std::fs::read(&path).map_err(Error::file(&path))
                })?;
                Ok(kept)
            }
            None => Ok(self.run_cargo(&recipe)?.path),
        }
    }

    fn run_cargo(&self, recipe: &cargo::Recipe) -> Result<cargo::Built> {
        let crates = || self.crates.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(built) = crates().get(recipe) {
            return Ok(built.clone());
        }
        let built = recipe.build(self.project, self.listener)?;
        crates().insert(recipe.clone(), built.clone());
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

/// Puts a text of samerun's own into the project's cache, unless it is there.
fn keep_text(project: &Project, name: &str, text: &str) -> Result<PathBuf> {
    let path = project.cache_folder().join(name);
    if !std::fs::read(&path).is_ok_and(|found| found == text.as_bytes()) {
        files::write_output(&path, text.as_bytes())?;
    }
    Ok(path)
}

/// The prerequisites in a rule for make, in which a backslash keeps a space within a name.
fn listed_files(rule: &str) -> Option<Vec<String>> {
    let rule = rule
        .replace("\r\n", "\n")
        .replace("\\\n", " ")
        .replace("\\ ", "\0")
        .replace("\\#", "#")
        .replace("$$", "$");
    Some(rule.split_once(": ")?.1.split_whitespace().map(|name| name.replace('\0', " ")).collect())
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
