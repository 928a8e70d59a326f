//! An npm package gets an adapter that imports its entry.

use std::path::Path;

use samerun_build::syntax;
use serde_json::Value as Json;

use super::{adapter_steps, configuration, name_of_folder, relative};
use crate::error::{Result, Source};
use crate::files::{self, MIB};
use crate::scaffold::text::{filled, plain_name, quoted};
use crate::scaffold::{Found, Plan, Template};

const ADAPTER: &str = "samerun-adapter.mjs";
/// Packages, and scopes of them, that want a `window` as soon as they load.
const NEED_A_DOM: &str = "phaser phaser-ce pixi.js @pixi three babylonjs @babylonjs playcanvas excalibur \
    kaboom kaplay kontra melonjs p5 konva littlejsengine craftyjs createjs easeljs two.js";
const USUAL_ENTRIES: [&str; 7] =
    ["src/index", "src/main", "src/game", "index", "main", "game", "lib/index"];

#[derive(PartialEq)]
pub enum Entry {
    Required,
    Optional,
}

pub fn plan(folder: &Path, wanted: Entry) -> Result<Option<Plan>> {
    let path = folder.join("package.json");
    if !path.is_file() {
        return Ok(None);
    }
    let text = files::read_text(&path, 16 * MIB)?;
    let manifest: Json = Source { name: "package.json", text: &text }.json(&text)?;
    let entry = entry(&path, &manifest).and_then(|entry| relative(folder, &entry));
    if entry.is_none() && wanted == Entry::Required {
        return Ok(None);
    }
    let unscoped = manifest["name"].as_str().and_then(|name| name.rsplit('/').next());
    let game = plain_name(unscoped.unwrap_or_default(), "-", &name_of_folder(folder));
    let dependencies: Vec<&String> = ["dependencies", "peerDependencies", "devDependencies"]
        .iter()
        .flat_map(|kind| manifest[kind].as_object().into_iter().flat_map(|all| all.keys()))
        .collect();
    let drawing = dependencies.iter().find(|name| {
        NEED_A_DOM.split_whitespace().any(|known| name.split('/').next() == Some(known))
    });
    let mut builds = vec![format!("js = {}", quoted(ADAPTER))];
    builds.extend(
        drawing.map(|name| format!("dom = true # {} needs a window and a canvas", quoted(name))),
    );

    let import = match &entry {
        Some(entry) => format!("import * as project from {};", quoted(&specifier(entry))),
        None => "// import { Game } from \"./src/game.js\";".into(),
    };
    let adapter = filled(include_str!("../../../templates/adapters/adapter.mjs"), &game, &[import]);
    let mut steps = Vec::from(adapter_steps(ADAPTER));
    let is_plain =
        manifest["type"] == "module" && entry.as_ref().is_none_or(|it| it.ends_with("js"));
    if !folder.join("node_modules/esbuild").exists() && (!is_plain || !dependencies.is_empty()) {
        steps.push(
            "for packages, TypeScript or CommonJS, run `npm install --save-dev esbuild`".into(),
        );
    }
    let description = match &entry {
        Some(entry) => format!("a package whose entry is {entry}"),
        None => "a package, but not its entry".into(),
    };
    Ok(Some(Plan {
        found: Some(Found { kind: "package", description }),
        files: vec![configuration(&game, &builds), (ADAPTER.into(), adapter)],
        gitignore: Template::Js.gitignore(),
        steps,
    }))
}

/// The source that the package starts from. A build's output is the last choice, as it goes stale.
fn entry(path: &Path, manifest: &Json) -> Option<std::path::PathBuf> {
    let declared =
        [&manifest["source"], &manifest["exports"], &manifest["module"], &manifest["main"]];
    let declared = declared.into_iter().filter_map(exported).map(|it| it.trim_start_matches("./"));
    let (built, written): (Vec<&str>, Vec<&str>) = declared
        .partition(|it| ["dist/", "build/", "out/"].iter().any(|folder| it.starts_with(folder)));
    let names = written.into_iter().chain(USUAL_ENTRIES).chain(built);
    let mut files = names.filter_map(|name| syntax::resolve(path, &specifier(name)));
    files.find(|file| file.extension().is_some_and(|end| end != "json" && end != "html"))
}

/// The main file in a value of `exports`.
fn exported(exports: &Json) -> Option<&str> {
    let within = || {
        [".", "browser", "import", "default", "require"]
            .iter()
            .find_map(|key| exported(exports.get(key)?))
    };
    exports.as_str().or_else(within)
}

/// An import is a URL, in which a few characters of a path mean something else.
fn specifier(path: &str) -> String {
    format!("./{}", path.replace('%', "%25").replace('#', "%23").replace('?', "%3F"))
}
