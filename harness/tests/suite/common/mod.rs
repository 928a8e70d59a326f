//! A real project in a temporary folder, and the real binary run on it.

pub mod engines;
pub mod walker;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub struct Project {
    folder: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// A game called `g` in `game.js`, on QuickJS. `declaration` continues its table.
    pub fn js(declaration: &str, code: &str) -> Self {
        let config =
            format!("[game.g]\njs = \"game.js\"\nengines = [\"quickjs\"]\n{declaration}\n");
        Self::new(&[("samerun.toml", &config), ("game.js", code)])
    }

    /// A game called `g` in a crate with serde and the SDK. `declaration` continues its table.
    pub fn rust(declaration: &str, code: &str) -> Self {
        let project = Self::new(&[
            ("samerun.toml", &format!("[game.g]\nrust = \"sim\"\n{declaration}\n")),
            ("sim/src/lib.rs", code),
        ]);
        // Tests share a target folder, in which cargo tells crates apart by name.
        let name = project
            .root()
            .file_name()
            .unwrap()
            .to_string_lossy()
            .to_lowercase()
            .replace('.', "game_");
        let manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\n[dependencies]\nsamerun-sdk = {{ path = {:?} }}\nserde = {{ version = \"1\", features = [\"derive\"] }}\n[workspace]\n",
            repository().join("sdk")
        );
        project.write("sim/Cargo.toml", &manifest);
        fs::copy(repository().join("Cargo.lock"), project.path("sim/Cargo.lock")).unwrap();
        project
    }

    /// What `init` writes.
    pub fn template(name: &str) -> Self {
        let project = Self::new(&[]);
        project.run(&format!("init --template {name}")).exits(0).says("samerun check");
        project
    }

    /// A copy of a folder of this repository.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::new(&[]);
        copy(&repository().join(folder), project.root());
        project
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces text that the file must have.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old}");
        self.write(name, text.replace(old, new));
    }

    /// The names in a folder, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The binary, in the project's folder. `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_samerun"));
        command.args(arguments.split_whitespace()).current_dir(self.root());
        command.env_remove("GITHUB_STEP_SUMMARY").env_remove("GITHUB_ACTIONS");
        command.env("SAMERUN_FIND_TARGETS", "0");
        if std::env::var_os("SAMERUN_TARGET_DIR").is_none() {
            command.env("SAMERUN_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("games"));
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// As on a machine with no compiler, bundler or engine.
    pub fn run_without_tools(&self, arguments: &str) -> Ran {
        let mut command = self.command(arguments);
        for variable in ["CC", "RUSTC", "WASI_SDK_PATH"] {
            command.env_remove(variable);
        }
        Ran::of(command.env("PATH", self.path("no-tools")))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Requires some text on either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error} in\n{}{}", self.stdout, self.stderr))
    }

    /// The first game's runtimes in a run with `--json`, sorted.
    #[track_caller]
    pub fn runtimes(&self) -> Vec<String> {
        let runtimes = self.json()["games"][0]["runtimes"].take();
        let names = runtimes.as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap());
        let mut names: Vec<String> = names.map(Into::into).collect();
        names.sort();
        names
    }

    /// The one finding of a run with `--json` that must fail.
    #[track_caller]
    pub fn only_finding(self) -> Json {
        let findings = self.exits(1).json()["findings"].take();
        let brief: Vec<String> = findings
            .as_array()
            .unwrap()
            .iter()
            .map(|f| format!("{} {} {} {}", f["kind"], f["path"], f["message"], f["causes"]))
            .collect();
        assert_eq!(brief.len(), 1, "{brief:#?}");
        findings[0].clone()
    }
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}
