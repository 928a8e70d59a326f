//! Links a crate's library into a program that speaks the line protocol.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::Message;
use samerun_sdk::sources::RUST_PROGRAM;

use super::Recipe;
use crate::build::{keep_text, run_tool, toolchain};
use crate::error::{Error, Result};
use crate::files;
use crate::project::Project;

const MAIN: &str = include_str!("../../../rust/main.rs");

impl Recipe {
    /// `messages` are what cargo printed as it built the library.
    pub(super) fn link_program(
        &self,
        project: &Project,
        target: &str,
        linker: Option<&Path>,
        messages: &[u8],
    ) -> Result<PathBuf> {
        let (mut library, mut search_paths) = (None, BTreeSet::new());
        for message in Message::parse_stream(messages).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => {
                    let folders = artifact.filenames.iter().filter_map(|file| file.parent());
                    search_paths.extend(
                        folders
                            .filter(|own| own.ends_with("deps"))
                            .map(|own| format!("dependency={own}")),
                    );
                    // A dependency may finish after the game, but only the game is put outside `deps`.
                    library = artifact
                        .filenames
                        .into_iter()
                        .find(|file| {
                            file.extension() == Some("rlib")
                                && file.parent().is_some_and(|folder| !folder.ends_with("deps"))
                        })
                        .or(library);
                }
                Message::BuildScriptExecuted(script) => {
                    search_paths.extend(script.linked_paths.iter().map(ToString::to_string))
                }
                _ => {}
            }
        }
        let library: PathBuf = library
            .ok_or_else(|| Error::Build(format!("building for {target} gave no library")))?
            .into();
        let configured =
            || cargo_config2::Config::load_with_cwd(&self.folder).ok()?.linker(target).ok()?;
        let (linker, flags) =
            (linker.map(PathBuf::from).or_else(configured), self.own_flags(target)?);
        let hash = files::sha256(&fs::read(&library).map_err(Error::file(&library))?);
        let key =
            files::sha256(format!("{:?}", (hash, &linker, &flags, MAIN, RUST_PROGRAM)).as_bytes());
        let extension = if target.contains("windows") { "exe" } else { "bin" };
        let path =
            project.cache_folder().join(format!("builds/program-{}.{extension}", &key[..32]));
        files::cached(&path, || {
            keep_text(project, "program/program.rs", RUST_PROGRAM)?;
            let (main, cache) =
                (keep_text(project, "program/main.rs", MAIN)?, project.cache_folder());
            let scratch = tempfile::tempdir_in(&cache).map_err(Error::file(&cache))?;
            let output = scratch.path().join(format!("game.{extension}"));
            let mut rustc = toolchain::rustc_command(&self.folder)?;
            rustc
                .arg(main)
                .args([
                    "--edition",
                    "2024",
                    "-Copt-level=1",
                    "-Cstrip=debuginfo",
                    "--cap-lints=allow",
                    "--target",
                    target,
                ])
                .args(&flags);
            rustc.arg("--extern").arg(format!("game={}", library.display())).arg("-o").arg(&output);
            rustc.args(search_paths.iter().flat_map(|path| ["-L", path]));
            rustc.args(linker.iter().map(|linker| format!("-Clinker={}", linker.display())));
            run_tool(rustc, &format!("cannot link the game for {target}"))?;
            fs::read(&output).map_err(Error::file(&output))
        })?;
        Ok(path)
    }
}
