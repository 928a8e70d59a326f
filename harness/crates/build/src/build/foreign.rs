//! Builds a game as a program for another platform, and finds what runs it here.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::c::{Compiler, Job};
use super::variant::Variant;
use super::{Builder, cargo, keep_text, run_tool, toolchain};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::project::{CSources, ForeignTarget, Game, Project};
use crate::sys;

/// Set to 0, it keeps a game that declares no `targets` from using those that the machine has.
const FIND_VARIABLE: &str = "SAMERUN_FIND_TARGETS";

/// A platform whose tools Debian has.
pub struct Platform {
    pub triple: &'static str,
    /// What the names of its tools start with.
    prefix: &'static str,
    emulator: &'static str,
    packages: &'static str,
}

pub const PLATFORMS: [Platform; 5] = [
    Platform {
        triple: "aarch64-unknown-linux-gnu",
        prefix: "aarch64-linux-gnu",
        emulator: "qemu-aarch64",
        packages: "g++-aarch64-linux-gnu qemu-user",
    },
    Platform {
        triple: "x86_64-pc-windows-gnu",
        prefix: "x86_64-w64-mingw32",
        emulator: "wine",
        packages: "g++-mingw-w64-x86-64-posix wine wine64",
    },
    Platform {
        triple: "armv7-unknown-linux-gnueabihf",
        prefix: "arm-linux-gnueabihf",
        emulator: "qemu-arm",
        packages: "g++-arm-linux-gnueabihf qemu-user",
    },
    Platform {
        triple: "i686-unknown-linux-gnu",
        prefix: "i686-linux-gnu",
        emulator: "qemu-i386",
        packages: "g++-i686-linux-gnu qemu-user",
    },
    Platform {
        triple: "x86_64-unknown-linux-gnu",
        prefix: "x86_64-linux-gnu",
        emulator: "qemu-x86_64",
        packages: "g++-x86-64-linux-gnu qemu-user",
    },
];

impl Platform {
    pub fn is_this_machine(&self) -> bool {
        self.triple.starts_with(std::env::consts::ARCH)
            && self.triple.contains(std::env::consts::OS)
    }

    fn cc(&self) -> String {
        format!("{}-gcc", self.prefix)
    }

    /// Its C compiler, if that and its emulator are installed.
    pub fn find(&self) -> Option<PathBuf> {
        which::which(self.emulator).and_then(|_| which::which(self.cc())).ok()
    }

    pub fn how_to_get(&self) -> String {
        format!(
            "on Debian run `apt install {}`, and for Rust `rustup target add {}`",
            self.packages, self.triple
        )
    }
}

/// The targets that join in when a game declares none.
pub fn found_targets(game: &Game) -> Vec<ForeignTarget> {
    let sources = &game.sources;
    let has_library = |platform: &&Platform| match &sources.rust {
        Some(rust) => {
            toolchain::target_library(&rust.folder, platform.triple).is_ok_and(|path| path.is_dir())
        }
        None => sources.c.is_some(),
    };
    let is_wanted = std::env::var_os(FIND_VARIABLE).is_none_or(|value| value != "0");
    let found = PLATFORMS
        .iter()
        .filter(|own| is_wanted && !own.is_this_machine() && own.find().is_some())
        .filter(has_library);
    found
        .map(|own| ForeignTarget { triple: own.triple.into(), ..ForeignTarget::default() })
        .collect()
}

/// A program for another platform, and how to start it.
#[derive(Clone, Debug)]
pub struct Foreign {
    pub target: ForeignTarget,
    pub version: String,
    pub path: PathBuf,
    runner: Vec<String>,
    environment: Vec<(&'static str, OsString)>,
}

impl Foreign {
    /// The words that start a program of this platform.
    pub fn arguments(&self, program: &Path) -> Vec<String> {
        self.runner.iter().cloned().chain([program.to_string_lossy().into()]).collect()
    }

    pub fn environment(&self) -> &[(&'static str, OsString)] {
        &self.environment
    }

    /// What its maths library gives for each function and pair of arguments.
    pub fn evaluate(&self, project: &Project, calls: &[(String, f64, f64)]) -> Result<Vec<f64>> {
        keep_text(project, "shim/functions.h", include_str!("../../c/functions.h"))?;
        let files =
            vec![keep_text(project, "shim/evaluate.c", include_str!("../../c/evaluate.c"))?];
        let (compiler, sources) =
            (compiler(&self.target)?, CSources { files, patterns: Vec::new(), flags: Vec::new() });
        let program =
            Job { project, compiler: &compiler, sources: &sources, variant: &Variant::default() }
                .build(&|_| {})?;
        sys::make_executable(&program).map_err(Error::file(&program))?;
        let cache = project.cache_folder();
        let list = tempfile::NamedTempFile::new_in(&cache).map_err(Error::file(&cache))?;
        let lines: String = calls
            .iter()
            .map(|(name, a, b)| format!("{name} {:x} {:x}\n", a.to_bits(), b.to_bits()))
            .collect();
        std::fs::write(list.path(), lines).map_err(Error::file(list.path()))?;
        let words = self.arguments(&program);
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .arg(project.relative(list.path()))
            .envs(self.environment.clone())
            .current_dir(&project.root);
        let printed = run_tool(command, "the other platform's maths library cannot be asked")?;
        Ok(printed
            .lines()
            .filter_map(|line| u64::from_str_radix(line.trim(), 16).ok())
            .map(f64::from_bits)
            .collect())
    }
}

fn platform(target: &ForeignTarget) -> Option<&'static Platform> {
    PLATFORMS.iter().find(|own| own.triple == target.triple)
}

fn compiler(target: &ForeignTarget) -> Result<Compiler> {
    let (known, triple) = (platform(target), &target.triple);
    let cc =
        target.cc.clone().or(known.map(Platform::cc)).unwrap_or_else(|| format!("{triple}-gcc"));
    let how_to_get =
        known.map_or("name the target's C compiler with `cc`".into(), Platform::how_to_get);
    let found = cc.split_whitespace().next().is_some_and(|program| which::which(program).is_ok());
    if !found {
        return Err(Error::Build(format!(
            "the target {triple} needs `{cc}`, which is not installed; {how_to_get}"
        )));
    }
    Compiler::foreign(triple, &cc, &how_to_get)
}

fn runner(project: &Project, target: &ForeignTarget) -> Result<Vec<String>> {
    let (known, triple) = (platform(target), &target.triple);
    let mut words = match (&target.runner, known) {
        (Some(words), _) => words.clone(),
        (None, Some(own)) if own.is_this_machine() => Vec::new(),
        (None, Some(own)) if own.emulator == "wine" => vec![own.emulator.into()],
        (None, Some(own)) => vec![own.emulator.into(), "-L".into(), format!("/usr/{}", own.prefix)],
        (None, None) => {
            return Err(Error::Build(format!(
                "samerun knows no emulator for {triple}; write `{{ target = \"{triple}\", runner = [\"PROGRAM\"] }}`"
            )));
        }
    };
    if let Some(program) = words.first_mut() {
        let found =
            which::which_in(&*program, std::env::var_os("PATH"), &project.root).map_err(|_| {
                let advice = known.map(|own| format!("; {}", own.how_to_get())).unwrap_or_default();
                Error::Build(format!(
                    "the target {triple} needs `{program}`, which is not installed{advice}"
                ))
            })?;
        *program = found.to_string_lossy().into();
    }
    Ok(words)
}

impl Builder<'_> {
    pub fn foreign(&mut self, game: &Game, target: &ForeignTarget) -> Result<Foreign> {
        let (project, listener) = (self.project, self.listener);
        let runner = runner(project, target)?;
        let (path, version) = if let Some(rust) = &game.sources.rust {
            // For a platform that samerun does not know, cargo's configuration may name the linker.
            let linker = (target.cc.is_some() || platform(target).is_some())
                .then(|| compiler(target))
                .transpose()?;
            let recipe =
                cargo::Recipe::foreign(rust, &target.triple, linker.map(|own| own.program));
            (recipe.build(project, listener)?.path, toolchain::rustc_version(&rust.folder)?)
        } else if let Some(sources) = &game.sources.c {
            let compiler = compiler(target)?;
            (
                Job { project, compiler: &compiler, sources, variant: &Variant::default() }
                    .build(listener)?,
                compiler.version,
            )
        } else {
            return Err(Error::Build(format!(
                "{} has no `rust` or `c` to build for {}",
                game.name, target.triple
            )));
        };
        sys::make_executable(&path).map_err(Error::file(&path))?;
        let mut environment = vec![("LC_ALL", "C".into()), ("TZ", "UTC".into())];
        let by = runner
            .first()
            .map(Path::new)
            .and_then(Path::file_name)
            .map(|name| name.to_string_lossy().into_owned());
        if by.as_ref().is_some_and(|name| name.starts_with("wine")) {
            self.prepare_wine(&runner[0], &mut environment)?;
        }
        let version = by.map_or(version.clone(), |by| format!("{version}, under {by}"));
        Ok(Foreign { target: target.clone(), version, path, runner, environment })
    }

    /// Wine gets a folder of samerun's own. Filling that takes longer than a game may to start.
    fn prepare_wine(
        &self,
        wine: &str,
        environment: &mut Vec<(&'static str, OsString)>,
    ) -> Result<()> {
        let cache = std::env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let own = cache.map_or(self.project.cache_folder(), |cache| cache.join("samerun"));
        let prefix = std::env::var_os("WINEPREFIX").map_or(own.join("wine"), PathBuf::from);
        environment.extend([
            ("WINEPREFIX", prefix.clone().into()),
            ("WINEDEBUG", "-all".into()),
            ("WINEDLLOVERRIDES", "mscoree,mshtml=".into()),
        ]);
        let _lock = crate::files::lock(&own.join("wine.lock"))?;
        if !prefix.exists() {
            (self.listener)(Event::Working("setting up wine"));
        }
        // Its server outlives it, and would keep a pipe open and be killed with a worker.
        let mut command = Command::new(wine);
        command
            .args(["cmd", "/c", "exit"])
            .envs(environment.clone())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
            .status()
            .map(drop)
            .map_err(|error| Error::Build(format!("cannot run `{wine}`: {error}")))
    }
}
