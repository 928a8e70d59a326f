//! Compiles one source at a time, and only when it, a header or a flag has changed.

use std::fs;
use std::path::{Path, PathBuf};

use super::Compiler;
use crate::build::{listed_files, run_tool};
use crate::error::{Error, Result};
use crate::files;
use crate::project::Project;

/// These change what a compiler reads, and are in no command line.
const SEARCH_PATHS: [&str; 4] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "SDKROOT"];

pub struct Unit<'a> {
    pub project: &'a Project,
    pub compiler: &'a Compiler,
    /// As the compiler is given it.
    pub source: String,
    pub flags: Vec<String>,
    /// Whether each multiply-add that clang may fuse becomes a call to the shim.
    pub hooks_fused: bool,
}

impl Unit<'_> {
    fn folder(&self) -> PathBuf {
        self.project.cache_folder().join("objects")
    }

    fn key(&self) -> String {
        let Self { project, compiler, source, flags, hooks_fused } = self;
        let inputs = (
            &project.root,
            &compiler.version,
            &compiler.flags,
            source,
            flags,
            hooks_fused,
            SEARCH_PATHS.map(std::env::var_os),
        );
        files::sha256(format!("{inputs:?}").as_bytes())[..32].into()
    }

    /// Where the object is that comes of the files in a rule for make, as they are now.
    fn path_for(&self, rule: &str) -> Option<PathBuf> {
        let mut hashes = self.key();
        for file in listed_files(rule)? {
            hashes += &files::sha256(&fs::read(self.project.root.join(file)).ok()?);
        }
        Some(self.folder().join(format!("{}.o", &files::sha256(hashes.as_bytes())[..32])))
    }

    fn rule_path(&self) -> PathBuf {
        self.folder().join(format!("{}.d", self.key()))
    }

    pub fn cached(&self) -> Option<PathBuf> {
        let path = self.path_for(&fs::read_to_string(self.rule_path()).ok()?)?;
        let unmade = || Err(Error::Build(String::new()));
        [&path, &self.rule_path()]
            .iter()
            .all(|own| files::cached(own, unmade).is_ok())
            .then_some(path)
    }

    pub fn compile(&self, failure: &str) -> Result<PathBuf> {
        let folder = self.folder();
        let scratch = fs::create_dir_all(&folder)
            .and_then(|()| tempfile::tempdir_in(&folder))
            .map_err(Error::file(&folder))?;
        let [object, rule, code] =
            ["unit.o", "unit.d", "unit.ll"].map(|name| scratch.path().join(name));
        let run = |flags: &[String], last: &[&str], output: &Path| {
            let mut command = self.compiler.command();
            command.args(flags).args(last).arg("-o").arg(output).current_dir(&self.project.root);
            run_tool(command, failure)
        };
        let listing =
            ["-MD", "-MT", "unit", "-MF", &rule.to_string_lossy(), &self.source].map(String::from);
        let flags = [&self.flags[..], &listing].concat();
        if self.hooks_fused {
            run(&flags, &["-S", "-emit-llvm"], &code)?;
            let text = fs::read_to_string(&code).map_err(Error::file(&code))?;
            let text = text
                .replace("@llvm.fmuladd.f32(", "@samerun_fused_f32(")
                .replace("@llvm.fmuladd.f64(", "@samerun_fused_f64(");
            fs::write(&code, text).map_err(Error::file(&code))?;
            run(&[], &["-c", "-w", &code.to_string_lossy()], &object)?;
        } else {
            run(&flags, &["-c"], &object)?;
        }
        let bytes = fs::read(&object).map_err(Error::file(&object))?;
        // Plain assembly has no rule, and is assembled every time.
        let rule = fs::read_to_string(&rule).unwrap_or_default();
        let path = self
            .path_for(&rule)
            .unwrap_or_else(|| folder.join(format!("{}.o", &files::sha256(&bytes)[..32])));
        files::cached(&path, || Ok::<_, Error>(bytes))?;
        files::write_output(&self.rule_path(), rule.as_bytes())?;
        Ok(path)
    }
}
