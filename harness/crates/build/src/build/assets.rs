//! The files that a script may load, which go into its bundle so that every engine and every release has them.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::source_map::Mapped;
use crate::error::{Error, Result};
use crate::files::{self, MIB};
use crate::project::Project;

const MOST_BYTES: u64 = 40 * MIB;
const MOST_FILES: usize = 20_000;
const LONGEST_NAME: usize = 300;
/// samerun's and other tools' own.
const PASSED_OVER: [&str; 8] = [
    "corpus",
    "node_modules",
    "reports",
    "target",
    "samerun.toml",
    "package.json",
    "package-lock.json",
    "tsconfig.json",
];
/// Sources are in the bundle already, or are of no use to a run.
const CODE: [&str; 13] =
    ["js", "mjs", "cjs", "jsx", "ts", "mts", "tsx", "map", "md", "rs", "c", "cpp", "h"];
/// Nothing is played or set in type, so it is enough that these exist.
const UNREAD: [&str; 15] = [
    "aac", "eot", "flac", "m4a", "mp3", "mp4", "oga", "ogg", "opus", "otf", "ttf", "wav", "webm",
    "woff", "woff2",
];
/// Such a file may name others, as an atlas names its picture.
const LISTING: [&str; 7] = ["json", "xml", "fnt", "tmx", "tmj", "gltf", "css"];

pub struct Assets<'a> {
    project: &'a Project,
    /// In base64, by their names in the project.
    pub found: BTreeMap<String, String>,
    bytes: u64,
}

impl<'a> Assets<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, found: BTreeMap::new(), bytes: 0 }
    }

    /// A file whatever it holds, or all in a folder but its sources.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            return entries(path)?.iter().try_for_each(|entry| self.add(entry));
        }
        let name = self.project.relative(&files::normalized(path));
        if self.found.contains_key(&name) || !path.is_file() {
            return Ok(());
        }
        let is_read = !has_ending(path, &UNREAD);
        self.bytes +=
            if is_read { fs::metadata(path).map_err(Error::file(path))?.len() } else { 0 };
        if self.bytes > MOST_BYTES || self.found.len() == MOST_FILES {
            return Err(Error::Build(format!(
                "with {name}, the game's assets pass {} MiB or {MOST_FILES} files; list those that it needs under `data`",
                MOST_BYTES / MIB
            )));
        }
        let bytes = if is_read { fs::read(path).map_err(Error::file(path))? } else { Vec::new() };
        self.found.insert(name, BASE64_STANDARD.encode(bytes));
        Ok(())
    }

    /// The files that strings in the code name, beside their own file or in one of these folders.
    /// Of a package's strings, only those count that name what a compiler wrote.
    pub fn add_named(&mut self, code: &Mapped, folders: &[PathBuf]) -> Result<()> {
        for (line, place) in code.text.lines().zip(&code.places) {
            let Some(place) = place else { continue };
            let is_asset = |path: &Path| match place.is_library() {
                true => has_ending(path, &["wasm", "data", "mem"]),
                false => path.extension().is_some() && !has_ending(path, &CODE),
            };
            let names = line.split(['"', '\'', '`']).skip(1).filter(|own| own.len() < LONGEST_NAME);
            for name in
                names.map(|own| own.trim_start_matches('/')).filter(|own| is_asset(Path::new(own)))
            {
                let beside = self.project.root.join(&place.file).with_file_name(name);
                let paths = [beside].into_iter().chain(folders.iter().map(|own| own.join(name)));
                let is_near = |path: &PathBuf| {
                    path.is_file()
                        && (place.is_library()
                            || files::normalized(path).starts_with(&self.project.root))
                };
                for path in paths.filter(is_near).collect::<Vec<_>>() {
                    if !is_inlined(&path, &code.text) {
                        self.add(&path)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The entries of these folders that the texts mention, since a path is often put together from parts.
    pub fn add_mentioned<'t>(
        &mut self,
        texts: impl Iterator<Item = &'t str>,
        folders: &[PathBuf],
    ) -> Result<()> {
        let mut mentioned: HashSet<String> = texts.flat_map(mentions).collect();
        let mut left = Vec::new();
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            left.extend(entries(folder)?);
        }
        while let Some(at) = left.iter().position(|path| {
            mentioned.contains(&stem(&path.file_name().unwrap_or_default().to_string_lossy()))
        }) {
            let path = left.swap_remove(at);
            self.add(&path)?;
            if has_ending(&path, &LISTING) {
                let bytes = fs::read(&path).map_err(Error::file(&path))?;
                mentioned.extend(mentions(&String::from_utf8_lossy(&bytes)));
            }
        }
        Ok(())
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let all = fs::read_dir(folder).map_err(Error::file(folder))?.flatten();
    let kept = all.filter(|entry| {
        let (name, path) = (entry.file_name(), entry.path());
        let name = name.to_string_lossy();
        let is_linked_folder = path.is_symlink() && path.is_dir();
        let is_code = path.is_file() && has_ending(&path, &CODE);
        !(name.starts_with('.') || PASSED_OVER.contains(&&*name) || is_linked_folder || is_code)
    });
    let mut paths: Vec<PathBuf> = kept.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// A name up to its first dot, without a number at its end: `level` for `level12.json`.
fn stem(name: &str) -> String {
    let end = name.find(|own: char| !own.is_alphanumeric() && !"_-".contains(own));
    name[..end.unwrap_or(name.len())].trim_end_matches(|own: char| own.is_ascii_digit()).into()
}

/// The stem of each name that starts a string or a part of a path.
fn mentions(text: &str) -> Vec<String> {
    let starts = text.match_indices(['"', '\'', '`', '/']).map(|(at, _)| &text[at + 1..]);
    let urls = text.split("url(").skip(1);
    let named = starts
        .chain(urls)
        .filter(|rest| rest.starts_with(|own: char| own.is_alphanumeric() || own == '_'));
    named.map(|rest| stem(&rest[..rest.floor_char_boundary(LONGEST_NAME)])).collect()
}

/// Whether the code holds a wasm file itself, as a package does that also ships it apart.
fn is_inlined(path: &Path, code: &str) -> bool {
    const ENOUGH_BYTES: usize = 96;
    has_ending(path, &["wasm"])
        && fs::read(path).is_ok_and(|bytes| {
            bytes
                .get(..ENOUGH_BYTES)
                .is_some_and(|start| code.contains(&BASE64_STANDARD.encode(start)))
        })
}
