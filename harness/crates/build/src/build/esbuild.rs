//! Turns TypeScript, packages and CommonJS into one ES module, with the user's own esbuild.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::source_map::{self, Mapped};
use crate::error::{Error, Result};
use crate::project::{Bundling, Project};
use crate::syntax;

const FLAGS: &[&str] = &[
    "--bundle",
    "--format=esm",
    "--platform=browser",
    // Old enough for every engine, and new enough that `**` and BigInts stay as they are written.
    "--target=es2022",
    "--loader:.js=jsx",
    // As a build for players has them.
    "--define:process.env.NODE_ENV=\"production\"",
    "--define:global=globalThis",
    // Vite's forms, which `imports.rs` supplies.
    "--external:*?url",
    "--external:*?raw",
    "--sourcemap=inline",
    "--sources-content=false",
    "--log-level=error",
    "--log-limit=0",
    "--color=false",
];

const BINARIES: &[&str] = &["bin", "dat", "data", "wasm"];
/// Rules often share a file with what draws them. Only a DOM can use these.
const PICTURES: &[&str] = &["avif", "gif", "jpeg", "jpg", "png", "svg", "webp"];
const UNUSED: &[&str] = &[
    "css", "flac", "glb", "less", "m4a", "mp3", "mp4", "ogg", "otf", "sass", "scss", "ttf", "wav",
    "webm", "woff", "woff2",
];
const NODES_OWN: &str = "is built into node";
pub const NO_NODE: &str = "a game runs as in a browser, without Node's modules; keep this import out \
                           of the rules, or install a package that stands in for it";

pub struct Esbuild<'a> {
    project: &'a Project,
    program: PathBuf,
    flags: Vec<String>,
    /// Node's modules that the code names, as a package does that runs on Node too.
    pub node_modules: Vec<String>,
}

impl<'a> Esbuild<'a> {
    /// `reason` says why the game needs a bundler.
    pub fn near(
        project: &'a Project,
        file: &Path,
        bundling: &Bundling,
        has_dom: bool,
        reason: &str,
    ) -> Result<Self> {
        let program = find(file.ancestors().skip(1).chain(project.root.ancestors())).ok_or_else(|| {
            Error::Build(format!(
                "{reason}, so the game needs esbuild, which is neither in node_modules nor on PATH\n\
                 install it with `npm install --save-dev esbuild`, or with `npm install` if package.json lists it"
            ))
        })?;
        let mut flags: Vec<String> = FLAGS.iter().map(|&flag| flag.into()).collect();
        let pictures = if has_dom { "dataurl" } else { "empty" };
        for (endings, loader) in [(BINARIES, "binary"), (PICTURES, pictures), (UNUSED, "empty")] {
            flags.extend(endings.iter().map(|ending| format!("--loader:.{ending}={loader}")));
        }
        let Bundling { loader, alias, define, external } = bundling;
        flags.extend(loader.iter().map(|(ending, own)| format!("--loader:{ending}={own}")));
        flags.extend(define.iter().map(|(name, value)| format!("--define:{name}={value}")));
        flags.extend(external.iter().map(|name| format!("--external:{name}")));
        // esbuild replaces only the names of packages.
        let is_package = |name: &str| !name.contains("//") && !name.starts_with(['.', '/']);
        for (name, target) in alias.iter().filter(|(name, _)| is_package(name)) {
            let is_path = !syntax::is_relative(target) && project.root.join(target).exists();
            let (name, target) = (name.trim_end_matches('/'), target.trim_end_matches('/'));
            flags.push(format!("--alias:{name}={}{target}", if is_path { "./" } else { "" }));
        }
        Ok(Self { project, program, flags, node_modules: Vec::new() })
    }

    /// Leaves the imports of a file in the output.
    pub fn leave_out(&mut self, file: &Path) {
        self.flags.push(format!("--external:./{}", self.project.relative(file)));
    }

    pub fn bundle(&mut self, entry: &Path) -> Result<Mapped> {
        let name = self.project.relative(entry);
        let mut printed = self.run(&name);
        if let Err(Error::Build(refusal)) = &printed
            && refusal.contains(NODES_OWN)
        {
            let named = refusal.lines().filter(|line| line.contains(NODES_OWN));
            self.node_modules
                .extend(named.filter_map(|line| line.split('"').nth(1)).map(String::from));
            printed = self.run(&name);
        }
        source_map::of_bundler(self.project, &printed.map_err(advise)?).map_err(|cause| {
            Error::Build(format!("esbuild gave no usable source map for {name}: {cause}"))
        })
    }

    fn run(&self, name: &str) -> Result<String> {
        let mut command = Command::new(&self.program);
        command.arg(format!("./{name}")).args(&self.flags).current_dir(&self.project.root);
        command.args(self.node_modules.iter().map(|module| format!("--external:{module}")));
        super::run_tool(command, &format!("esbuild cannot bundle {name}"))
    }
}

/// Replaces esbuild's advice, which is about flags that a user of samerun cannot pass.
fn advise(error: Error) -> Error {
    const REMEDIES: [(&str, &str); 2] = [
        ("as external", "run `npm install`, or check how the import is spelt"),
        (
            "No loader is configured",
            "name a loader, as in `bundle.loader = { \".glsl\" = \"text\" }`, or bundle the game \
             yourself with a `build` command",
        ),
    ];
    let Error::Build(printed) = &error else { return error };
    let kept = printed
        .lines()
        .filter(|line| !line.contains("as external") && !line.contains("--platform"));
    let remedies = REMEDIES.iter().filter(|(sign, _)| printed.contains(sign));
    let lines = kept.map(String::from).chain(remedies.map(|(_, remedy)| format!("help: {remedy}")));
    Error::Build(lines.collect::<Vec<_>>().join("\n"))
}

/// The esbuild that is installed in the first of these folders to have one, or else on PATH.
pub fn find<'a>(mut folders: impl Iterator<Item = &'a Path>) -> Option<PathBuf> {
    // On Windows the one in `.bin` is a batch file, whose arguments pass through cmd.
    let places = [&format!("@esbuild/win32-x64/esbuild{EXE_SUFFIX}"), ".bin/esbuild"];
    let installed = |folder: &Path| {
        places.iter().find_map(|place| which::which(folder.join("node_modules").join(place)).ok())
    };
    folders.find_map(installed).or_else(|| which::which("esbuild").ok())
}
