//! A crate gets a small crate beside it that holds the adapter and depends on it by path.

use std::path::{Path, PathBuf};
use std::process::Command;

use samerun_build::build::advice_on_pin;
use samerun_model::sys;
use samerun_sdk::sources;
use serde::Deserialize;

use super::{ADAPTER_FOLDER, adapter_steps, configuration, name_of_folder, read_lossily, relative};
use crate::error::{Error, Result};
use crate::scaffold::text::{filled, plain_name, quoted};
use crate::scaffold::{Found, Plan, Template};

/// In a workspace, the library whose name has the earliest of these words is taken for the rules.
const WORDS_FOR_RULES: [&str; 7] =
    ["sim", "simulation", "rules", "logic", "core", "game", "engine"];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_root: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

impl Package {
    /// The name under which other crates use it.
    fn library(&self) -> Option<&str> {
        let links = |kind: &String| ["lib", "rlib", "dylib"].contains(&kind.as_str());
        self.targets.iter().find(|target| target.kind.iter().any(links)).map(|it| it.name.as_str())
    }
}

pub fn plan(folder: &Path) -> Result<Option<Plan>> {
    if !folder.join("Cargo.toml").is_file() {
        return Ok(None);
    }
    let Metadata { packages, workspace_root } = metadata(folder)?;
    let place = |package: &Package| relative(folder, package.manifest_path.parent()?);
    let mut members: Vec<(&Package, String)> =
        packages.iter().filter_map(|package| Some((package, place(package)?))).collect();
    members.sort_by_key(|(package, place)| {
        let has_word = |word: &&str| package.name.split(['-', '_']).any(|own| own == *word);
        let word = WORDS_FOR_RULES.iter().position(has_word).unwrap_or(WORDS_FOR_RULES.len());
        (package.library().is_none(), !place.is_empty(), word, package.name.len())
    });
    let Some(((package, place), others)) = members.split_first() else {
        return Err(Error::Refused(
            "the workspace in Cargo.toml has no member in this folder".into(),
        ));
    };
    let dependency = |package: &Package, place: &str| {
        let is_bare = package.name.is_ascii();
        let key = if is_bare { package.name.clone() } else { quoted(&package.name) };
        format!("{key} = {{ path = {} }}", quoted(format!("../{place}").trim_end_matches('/')))
    };
    let mut dependencies = vec![dependency(package, place)];
    let others = others.iter().filter(|(other, _)| other.library().is_some());
    dependencies.extend(others.map(|(other, place)| format!("# {}", dependency(other, place))));
    // Cargo allows only an identifier's characters and `-` in these names.
    let library = package.library().unwrap_or(&package.name).replace('-', "_");
    let import = format!("// Your crate is in scope as `{library}`.");

    let game = plain_name(&package.name, "-", &name_of_folder(folder));
    let within = |name: &str, text: String| (format!("{ADAPTER_FOLDER}/{name}"), text);
    let mut files = vec![
        configuration(&game, &[format!("rust = {}", quoted(ADAPTER_FOLDER))]),
        within(
            "Cargo.toml",
            filled(include_str!("../../../templates/adapters/manifest.toml"), &game, &dependencies),
        ),
        within(
            "src/lib.rs",
            filled(include_str!("../../../templates/adapters/adapter.rs"), &game, &[import]),
        ),
    ];
    files.extend(sources::crate_files().map(|(name, text)| within(&name, text)));
    // So that the game is checked with the versions that it ships with.
    files.extend(
        read_lossily(&workspace_root.join("Cargo.lock")).map(|lock| within("Cargo.lock", lock)),
    );

    let mut steps = workspace_steps(folder, &workspace_root);
    if package.library().is_none() {
        steps.push(format!(
            "give `{}` a library that other crates can use: a src/lib.rs with the rules, and \"rlib\" in any `crate-type`",
            package.name
        ));
    }
    steps.extend(adapter_steps(&format!("{ADAPTER_FOLDER}/src/lib.rs")));
    let among = if packages.len() > 1 {
        format!(", in a workspace of {}", packages.len())
    } else {
        String::new()
    };
    Ok(Some(Plan {
        found: Some(Found {
            kind: "crate",
            description: format!("the crate `{}`{among}", package.name),
        }),
        files,
        gitignore: Template::Rust.gitignore(),
        steps,
    }))
}

/// Without dependencies, cargo builds, fetches and writes nothing.
fn metadata(folder: &Path) -> Result<Metadata> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version", "1"]).current_dir(folder);
    let output = sys::output(cargo)?;
    serde_json::from_slice(&output.stdout).map_err(|_| {
        let said = String::from_utf8_lossy(&output.stderr);
        let help = advice_on_pin(&said).map(|advice| format!("\nhelp: {advice}"));
        Error::Build(format!(
            "cargo cannot read Cargo.toml\n{}{}",
            said.trim_end(),
            help.unwrap_or_default()
        ))
    })
}

/// The adapter is a workspace of its own, which the project's may have to know or to share with.
fn workspace_steps(folder: &Path, root: &Path) -> Vec<String> {
    let manifest = read_lossily(&root.join("Cargo.toml")).unwrap_or_default();
    let members = manifest.split_once("members").and_then(|(_, rest)| rest.split(']').next());
    let mut steps = Vec::new();
    if folder == root && members.is_some_and(|members| members.contains("\"*\"")) {
        steps.push(format!("add \"{ADAPTER_FOLDER}\" to your workspace's `exclude`, as its `members` take every folder"));
    }
    if manifest.lines().any(|line| line.trim_start().starts_with("[patch")) {
        steps.push(format!("copy your workspace's [patch] tables to {ADAPTER_FOLDER}/Cargo.toml"));
    }
    steps
}
