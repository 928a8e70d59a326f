//! Sources in C or C++ get an adapter that takes the place of their `main`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::{
    ADAPTER_FOLDER, adapter_steps, c_text, configuration, name_of_folder, read_lossily, relative,
};
use crate::report::count;
use crate::scaffold::text::{filled, quoted};
use crate::scaffold::{Found, Plan, Template};

const CPP: [&str; 4] = ["cc", "cpp", "cxx", "c++"];
const HEADERS: [&str; 4] = ["h", "hh", "hpp", "hxx"];
const BUILD_FILES: [&str; 5] =
    ["Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "meson.build"];
const SOURCE_FOLDERS: [&str; 4] = ["", "src", "source", "Source"];
/// Folders whose sources are no part of the game.
const SKIPPED: &str = "build out target node_modules CMakeFiles test tests example examples bench \
    benchmarks fuzz doc docs tools samerun-adapter";
const MOST_LEVELS: usize = 8;

pub fn plan(folder: &Path) -> Option<Plan> {
    let is_source = |file: &String| has_ending(file, &["c"]) || has_ending(file, &CPP);
    // Some C far below a folder does not make that folder a project.
    let is_project = BUILD_FILES.iter().any(|name| folder.join(name).is_file())
        || SOURCE_FOLDERS.iter().any(|it| files(folder, &folder.join(it), 0).iter().any(is_source));
    let all = if is_project { files(folder, folder, MOST_LEVELS) } else { Vec::new() };
    let text = |file: &str| read_lossily(&folder.join(file)).unwrap_or_default();
    let sources: Vec<(&String, String)> =
        all.iter().filter(|it| is_source(it)).map(|it| (it, text(it))).collect();
    if sources.is_empty() {
        return None;
    }
    let headers: Vec<&String> = all.iter().filter(|file| has_ending(file, &HEADERS)).collect();
    let (mains, others): (Vec<_>, Vec<_>) =
        sources.iter().partition(|(_, text)| c_text::defines_main(text));
    let is_cpp = sources.iter().any(|(file, _)| has_ending(file, &CPP));
    let adapter = format!("{ADAPTER_FOLDER}/adapter.{}", if is_cpp { "cpp" } else { "c" });

    let mut builds = vec!["c.files = [".to_owned(), format!("  {},", quoted(&adapter))];
    builds.extend(others.iter().map(|(file, _)| format!("  {},", quoted(file))));
    builds.extend(mains.iter().map(|(file, _)| format!("  # {} defines main", quoted(file))));
    builds.push("]".into());
    let header_texts: Vec<_> = headers.iter().map(|file| (*file, text(file))).collect();
    let flags: BTreeSet<String> = sources
        .iter()
        .chain(&header_texts)
        .flat_map(|(file, text)| {
            c_text::includes(text).filter_map(|name| include_folder(file, name, &headers))
        })
        .map(|folder| quoted(&format!("-I{folder}")))
        .collect();
    if !flags.is_empty() {
        builds.push(format!("c.flags = [{}]", Vec::from_iter(flags).join(", ")));
    }

    let includes = match (mains.as_slice(), others.is_empty()) {
        ([(file, _)], true) => match include(file) {
            Some(line) => vec![
                "// The whole game is in this file, so only its `main` is put aside.".into(),
                "#define main the_games_main".into(),
                line,
                "#undef main".into(),
            ],
            None => Vec::new(),
        },
        // What `main` needs is what the adapter will need.
        _ => mains
            .first()
            .or(others.first())
            .into_iter()
            .flat_map(|(_, text)| c_text::includes(text))
            .filter_map(|name| {
                include(headers.iter().find(|header| prefix_of(header, name).is_some())?)
            })
            .collect(),
    };
    let game = name_of_folder(folder);
    let mut steps = vec![
        "take the sources that need a window, sound or a terminal out of `c.files` in samerun.toml"
            .to_owned(),
    ];
    steps.retain(|_| !others.is_empty());
    steps.extend(adapter_steps(&adapter));
    let description = format!(
        "{} in {}, {} with `main`",
        count(sources.len() as u64, "source"),
        if is_cpp { "C++" } else { "C" },
        mains.len()
    );
    let text = filled(include_str!("../../../templates/adapters/adapter.c"), &game, &includes);
    Some(Plan {
        found: Some(Found { kind: "c", description }),
        files: vec![configuration(&game, &builds), (adapter, text)],
        gitignore: Template::C.gitignore(),
        steps,
    })
}

/// The files in `folder` and `levels` below it, in order, from `root`. Links are not followed.
fn files(root: &Path, folder: &Path, levels: usize) -> Vec<String> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_skipped =
            name.starts_with("cmake-build") || SKIPPED.split_whitespace().any(|it| it == name);
        match entry.file_type() {
            _ if name.starts_with('.') => {}
            Ok(kind) if kind.is_file() => found.extend(relative(root, &entry.path())),
            Ok(kind) if kind.is_dir() && levels > 0 && !is_skipped => {
                found.extend(files(root, &entry.path(), levels - 1));
            }
            _ => {}
        }
    }
    found.sort();
    found
}

fn has_ending(file: &str, endings: &[&str]) -> bool {
    file.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&ending))
}

/// The folder from which `name` leads to `header`.
fn prefix_of<'h>(header: &'h str, name: &str) -> Option<&'h str> {
    let prefix = header.strip_suffix(name.trim_start_matches("../").trim_start_matches("./"))?;
    if prefix.is_empty() { Some(".") } else { prefix.strip_suffix('/') }
}

/// The folder that the compiler must be told of to find what `file` includes.
fn include_folder<'h>(file: &str, name: &str, headers: &[&'h String]) -> Option<&'h str> {
    let beside = file.rsplit_once('/').map_or(".", |(folder, _)| folder);
    let folders: Vec<&str> = headers.iter().filter_map(|header| prefix_of(header, name)).collect();
    folders.first().copied().filter(|_| !name.starts_with('.') && !folders.contains(&beside))
}

/// An `#include` has no escapes, so a name that would need one is left for the user to write.
fn include(file: &str) -> Option<String> {
    let is_safe = !file.contains(|c: char| c.is_control() || matches!(c, '"' | '\\' | '?'));
    is_safe.then(|| format!("#include \"../{file}\""))
}
