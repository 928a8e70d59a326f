//! Telling what kind of project a folder holds, and planning a start that fits it.

mod c;
mod c_text;
mod package;
mod page;
mod rust;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use samerun_build::syntax::MAX_SOURCE_BYTES;

use super::Plan;
use super::text::{filled, plain_name};
use crate::error::{Error, Result};

const CONFIGURATION: &str = "samerun.toml";
/// The folder of a compiled adapter, which keeps it out of the project's own build.
const ADAPTER_FOLDER: &str = "samerun-adapter";

/// Where a game's page is kept, and where one may as well be a manual or a build's output.
const PAGE_FOLDERS: [&str; 9] =
    ["public", "src", "www", "web", "app", "game", "client", "static", "html"];
const DOUBTFUL_PAGE_FOLDERS: [&str; 4] = ["docs", "site", "dist", "build"];

/// `None` if the folder holds no project that is known here.
pub fn survey(folder: &Path) -> Result<Option<Plan>> {
    let Ok(folder) = &crate::files::canonical(folder) else { return Ok(None) };
    // A compiled game often has a page too, which only loads it.
    let page = |subfolders: &[&str]| page::plan(folder, subfolders).map_err(Unfit::Page);
    let package = |entry| package::plan(folder, entry).map_err(Unfit::Project);
    let kinds: [&dyn Fn() -> Result<Option<Plan>, Unfit>; 7] = [
        &|| page(&[""]),
        &|| rust::plan(folder).map_err(Unfit::Project),
        &|| Ok(c::plan(folder)),
        &|| page(&PAGE_FOLDERS),
        &|| package(package::Entry::Required),
        &|| page(&DOUBTFUL_PAGE_FOLDERS),
        &|| package(package::Entry::Optional),
    ];
    // A page that cannot be read often waits for a build, and then another kind may fit its sources.
    let mut unread = None;
    for kind in kinds {
        match kind() {
            Ok(None) => {}
            Ok(Some(mut plan)) => {
                plan.steps.splice(..0, unread.as_ref().map(page::step_for_unread));
                return Ok(Some(plan));
            }
            Err(Unfit::Page(error)) => drop(unread.get_or_insert(error)),
            Err(Unfit::Project(error)) => return Err(error),
        }
    }
    unread.map_or(Ok(None), Err)
}

/// Why a kind that the folder seems to be gave no plan.
enum Unfit {
    Page(Error),
    Project(Error),
}

fn name_of_folder(folder: &Path) -> String {
    plain_name(&folder.file_name().unwrap_or_default().to_string_lossy(), "-", "game")
}

/// The configuration of a game with an adapter. `builds` are the lines that name its code.
fn configuration(game: &str, builds: &[String]) -> (String, String) {
    let template = include_str!("../../../templates/adapters/samerun.toml.in");
    (CONFIGURATION.into(), filled(template, game, builds))
}

/// What is left to do for any adapter.
fn adapter_steps(adapter: &str) -> [String; 2] {
    [
        format!("fill in the hooks in {adapter}, and delete its last line"),
        format!("declare your game's inputs in {CONFIGURATION}"),
    ]
}

/// The way from a folder to a path in it, with `/`. `None` for a name that TOML cannot hold.
fn relative(folder: &Path, path: &Path) -> Option<String> {
    let parts = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_str());
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

/// Old sources are often not UTF-8, which matters little to a guess.
fn read_lossily(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    // Opening a pipe would wait for ever.
    let file = if path.is_file() { File::open(path) } else { Err(io::ErrorKind::NotFound.into()) };
    file.and_then(|file| file.take(MAX_SOURCE_BYTES).read_to_end(&mut bytes))
        .map_err(Error::file(path))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
