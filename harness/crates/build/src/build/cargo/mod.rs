//! Builds a game's crate as a `cdylib` or as a program, whatever its manifest says.

mod program;
mod varied;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cargo_metadata::{CrateType, Message};

use super::variant::Variant;
use super::{keep_copy, listed_files, toolchain};
use crate::error::{Error, Result};
use crate::event::{Event, Listener};
use crate::project::{Project, RustCrate};
use crate::{files, sys};

/// Names a target folder that several projects share, in place of `.samerun/target`.
const TARGET_FOLDER_VARIABLE: &str = "SAMERUN_TARGET_DIR";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    folder: PathBuf,
    features: Vec<String>,
    default_features: bool,
    target: Option<String>,
    /// `None` for the plain build.
    variant: Option<Variant>,
    /// `Some` for a program, with its linker unless that is cargo's choice.
    program: Option<Option<PathBuf>>,
}

#[derive(Clone)]
pub struct Built {
    /// Of a copy that no later build overwrites.
    pub path: PathBuf,
    /// A hash of the build and of the source files that cargo lists for it.
    pub stamp: Option<String>,
}

impl Recipe {
    pub fn native(rust: &RustCrate) -> Self {
        Self {
            folder: rust.folder.clone(),
            features: rust.features.clone(),
            default_features: rust.default_features,
            target: None,
            variant: None,
            program: None,
        }
    }

    pub fn wasm(rust: &RustCrate) -> Self {
        Self { target: Some(rust.wasm_target.clone()), ..Self::native(rust) }
    }

    pub fn foreign(rust: &RustCrate, triple: &str, linker: Option<PathBuf>) -> Self {
        Self { target: Some(triple.into()), program: Some(linker), ..Self::native(rust) }
    }

    pub fn varied(&self, variant: &Variant) -> Self {
        let Variant { purpose, detail, .. } = *variant;
        let (profile, rustc_flags) = (variant.profile.clone(), variant.rustc_flags.clone());
        let own = Variant { purpose, detail, profile, rustc_flags, ..Variant::default() };
        let is_plain = own == Variant { purpose, ..Variant::default() };
        Self { variant: (!is_plain).then_some(own), ..self.clone() }
    }

    fn is_wasm(&self) -> bool {
        self.target.is_some() && self.program.is_none()
    }

    pub fn build(&self, project: &Project, listener: Listener<'_>) -> Result<Built> {
        let manifest = project.relative(&self.folder.join("Cargo.toml"));
        let purpose = self.variant.as_ref().map(Variant::words).unwrap_or_default();
        let what =
            format!("{manifest} for {}{purpose}", self.target.as_deref().unwrap_or("this machine"));
        listener(Event::Working(&format!("building {what}")));
        let target = match &self.target {
            Some(target) => {
                toolchain::ensure_target(&self.folder, target, listener)?;
                target.clone()
            }
            // A web game's cargo configuration often makes wasm the default.
            None => toolchain::host(&self.folder)?,
        };
        let target_folder = match env::var_os(TARGET_FOLDER_VARIABLE) {
            Some(folder) => std::path::absolute(&folder).map_err(Error::file(folder.as_ref()))?,
            None => project.cache_folder().join("target"),
        };
        // Cargo's own lock ends before the copy below, and another recipe writes the same file.
        let _lock = files::lock(&target_folder.join("samerun.lock"))?;
        let mut cargo = self.command(project, &target, &target_folder)?;
        if self.is_wasm() {
            let mut flags = self.own_flags(&target)?;
            flags.extend(path_remaps(&toolchain::target_library(&self.folder, &target)?));
            cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        }
        let output = sys::output(cargo)?;
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let (stderr, advice) = (stderr.trim_end(), self.advice(&stderr).unwrap_or_default());
            return Err(Error::Build(format!("cannot build {what}\n{stderr}{advice}")));
        }
        if let Some(linker) = &self.program {
            let path = self.link_program(project, &target, linker.as_deref(), &output.stdout)?;
            return Ok(Built { path, stamp: None });
        }
        let extension = if self.is_wasm() { "wasm" } else { env::consts::DLL_EXTENSION };
        let built = artifact(&output.stdout, extension)
            .ok_or_else(|| Error::Build(format!("building {what} gave no .{extension} file")))?;
        let path = keep_copy(project, fs::read(&built).map_err(Error::file(&built))?, extension)?;
        Ok(Built { stamp: stamp(&path, &built.with_extension("d")), path })
    }

    /// The flags that cargo would give rustc. It takes them from only one of four places.
    fn own_flags(&self, target: &str) -> Result<Vec<String>> {
        let flags = cargo_config2::Config::load_with_cwd(&self.folder)
            .and_then(|config| config.rustflags(target));
        let flags = flags
            .map_err(|error| Error::Build(format!("cannot read cargo's configuration: {error}")))?;
        Ok(flags
            .map(|own| own.flags)
            .filter(|flags| !is_for_fuzzing(&flags.concat()))
            .unwrap_or_default())
    }

    /// A last line for what cargo printed, where the cure is in samerun's terms.
    fn advice(&self, printed: &str) -> Option<String> {
        let advice = if let Some(advice) = toolchain::advice_on_pin(printed) {
            advice
        } else if printed.contains("virtual manifest") {
            "this is the root of a workspace; give `rust` the folder of the member that holds the game"
        } else if printed.contains("no library targets") {
            "samerun builds a crate's library; put the rules and `samerun_sdk::export!` in src/lib.rs"
        } else if !self.is_wasm() {
            return None;
        } else if self.target.as_deref()?.ends_with("unknown") && printed.contains("`getrandom`") {
            "a dependency asks the system for entropy; turn off its default features, or set \
             `rust = { path = \"...\", wasm_target = \"wasm32-wasip1\" }`"
        } else {
            "keep what cannot be built as wasm behind a feature, or leave wasm out with \
             `--runtime native`"
        };
        Some(format!("\nhelp: {advice}"))
    }

    /// A cargo command on the crate, with its features.
    fn cargo(&self, subcommand: &str, target: &str) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.current_dir(&self.folder).args([subcommand, "--quiet", "--color", "never"]);
        cargo.args(["--manifest-path", "Cargo.toml", "--target", target]);
        cargo.args(self.features.iter().flat_map(|feature| ["--features", feature]));
        cargo.args((!self.default_features).then_some("--no-default-features"));
        cargo
    }

    fn command(&self, project: &Project, target: &str, target_folder: &Path) -> Result<Command> {
        let mut cargo = self.cargo("rustc", target);
        cargo.args([
            "--release",
            "--lib",
            "--crate-type",
            if self.program.is_some() { "rlib" } else { "cdylib" },
        ]);
        if env::var("RUSTFLAGS").is_ok_and(|flags| is_for_fuzzing(&flags)) {
            cargo.env_remove("RUSTFLAGS");
        }
        cargo
            .args(["--message-format", "json-render-diagnostics", "--target-dir"])
            .arg(target_folder);
        if self.program.is_some() {
            // rustc links the program with its usual settings.
            cargo.envs([
                ("CARGO_PROFILE_RELEASE_LTO", "false"),
                ("CARGO_PROFILE_RELEASE_PANIC", "unwind"),
            ]);
        }
        let more = self
            .variant
            .as_ref()
            .map(|variant| self.vary(project, variant, target, &mut cargo))
            .transpose()?;
        // In a shared target folder, cargo would take another project's crate of the same name for
        // a fresh build of this one. Different flags make it build again.
        let folder = files::sha256(self.folder.as_os_str().as_encoded_bytes());
        cargo
            .args(["--", "--cfg", &format!("samerun_{}", &folder[..16])])
            .args(more.into_iter().flatten());
        Ok(cargo)
    }
}

/// `cargo fuzz` leaves flags behind with which nothing but a fuzz target links.
fn is_for_fuzzing(flags: &str) -> bool {
    flags.contains("sancov")
}

/// Panic messages hold the paths of dependencies, and a release must not hold this machine's.
fn path_remaps(target_library: &Path) -> Vec<String> {
    let home = env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")));
    let Some(home) = home else { return Vec::new() };
    let registries = fs::read_dir(home.join("registry/src")).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = registries.map(|entry| entry.path()).collect();
    folders.sort();
    // The last prefix that matches is used.
    folders.insert(0, home);
    // The standard library is named by its path here if its source is installed.
    let source = target_library.ancestors().nth(2).map(|rustlib| rustlib.join("src/rust"));
    folders.extend(source.filter(|source| source.is_dir()));
    folders
        .iter()
        .map(|folder| format!("--remap-path-prefix={}=crates", folder.display()))
        .collect()
}

fn stamp(copy: &Path, listing: &Path) -> Option<String> {
    let mut hashes = copy.file_name()?.to_string_lossy().into_owned();
    for source in listed_files(&fs::read_to_string(listing).ok()?)? {
        hashes += &files::sha256(&fs::read(source).ok()?);
    }
    Some(files::sha256(hashes.as_bytes()))
}

fn artifact(messages: &[u8], extension: &str) -> Option<PathBuf> {
    let libraries = Message::parse_stream(messages).filter_map(|message| match message {
        Ok(Message::CompilerArtifact(artifact))
            if artifact.target.crate_types.contains(&CrateType::CDyLib) =>
        {
            artifact.filenames.into_iter().find(|file| file.extension() == Some(extension))
        }
        _ => None,
    });
    libraries.last().map(Into::into)
}
