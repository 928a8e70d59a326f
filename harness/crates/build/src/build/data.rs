//! Puts a game's data files into its wasm module, so that every engine and every release has them.
//!
//! The section holds, for each file by name, a `u32` length and the name, then a length and the contents.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use wasm_encoder::{CustomSection, Section};
use wasmparser::{Parser, Payload};

use crate::error::{Error, Result};
use crate::files::MIB;
use crate::project::{Game, Project};

pub const SECTION: &str = "samerun.files";
const MOST_BYTES: u64 = 256 * MIB;
const MOST_FILES: usize = 20_000;
/// Never data, though a module may well hold these words.
const PASSED_OVER: [&str; 5] = ["corpus", "node_modules", "reports", "src", "target"];

/// The module as it is, if it opens no files or there are none for it.
pub fn with_files(project: &Project, game: &Game, mut module: Vec<u8>) -> Result<Vec<u8>> {
    let (mut opens_files, mut texts) = (false, Vec::new());
    for payload in Parser::new(0).parse_all(&module).map_while(|payload| payload.ok()) {
        match payload {
            Payload::ImportSection(imports) => {
                opens_files =
                    imports.into_imports().flatten().any(|own| own.name.starts_with("path_"))
            }
            Payload::DataSection(segments) if opens_files => texts.extend(
                segments.into_iter().flatten().map(|own| String::from_utf8_lossy(own.data)),
            ),
            _ => {}
        }
    }
    if !opens_files {
        return Ok(module);
    }
    let roots: Vec<PathBuf> = match &game.sources.data {
        Some(patterns) => {
            patterns.iter().flat_map(|own| glob::glob(own)).flatten().flatten().collect()
        }
        None => {
            let entries =
                fs::read_dir(&project.root).map_err(Error::file(&project.root))?.flatten();
            let is_named = |name: &str| {
                !name.starts_with('.')
                    && !PASSED_OVER.contains(&name)
                    && texts.iter().any(|text| text.contains(name))
            };
            entries
                .filter(|entry| is_named(&entry.file_name().to_string_lossy()))
                .map(|entry| entry.path())
                .collect()
        }
    };
    let (mut found, mut bytes) = (BTreeMap::new(), 0);
    roots.iter().try_for_each(|root| {
        collect(project, root, game.sources.data.is_some(), &mut found, &mut bytes)
    })?;
    let mut data = Vec::new();
    for part in found.iter().flat_map(|(name, contents)| [name.as_bytes(), contents]) {
        data.extend((part.len() as u32).to_le_bytes());
        data.extend(part);
    }
    if !found.is_empty() {
        CustomSection { name: SECTION.into(), data: data.into() }.append_to(&mut module);
    }
    Ok(module)
}

fn collect(
    project: &Project,
    path: &Path,
    is_declared: bool,
    found: &mut BTreeMap<String, Vec<u8>>,
    bytes: &mut u64,
) -> Result<()> {
    let about = fs::metadata(path).map_err(Error::file(path))?;
    // An assertion names its source, and a build's output would hold itself.
    let is_code = path.extension().is_some_and(|end| {
        ["c", "cc", "cpp", "cxx", "h", "hpp", "rs", "o", "so", "wasm"].iter().any(|own| end == *own)
    });
    if about.is_dir() {
        let entries = fs::read_dir(path).map_err(Error::file(path))?.flatten();
        let mut entries = entries.filter(|entry| {
            let is_linked_folder = entry.path().is_symlink() && entry.path().is_dir();
            !is_linked_folder && !entry.file_name().as_encoded_bytes().starts_with(b".")
        });
        return entries
            .try_for_each(|entry| collect(project, &entry.path(), is_declared, found, bytes));
    } else if !about.is_file() || is_code && !is_declared {
        return Ok(());
    }
    *bytes += about.len();
    let name = project.relative(path);
    if *bytes > MOST_BYTES || found.len() == MOST_FILES {
        return Err(Error::Build(format!(
            "with {name}, the game's data files pass {} MiB or {MOST_FILES} files; list those that it reads under `data`",
            MOST_BYTES / MIB
        )));
    } else if name.split('/').any(|part| part == "..") {
        return Err(Error::Build(format!(
            "{name} is outside the project's folder, which is all that a wasm module sees"
        )));
    }
    found.insert(name, fs::read(path).map_err(Error::file(path))?);
    Ok(())
}

/// A module's files, by name.
pub fn files_of(module: &[u8]) -> BTreeMap<String, Vec<u8>> {
    let mut sections = Parser::new(0).parse_all(module).map_while(|payload| payload.ok());
    let section = sections.find_map(|payload| match payload {
        Payload::CustomSection(own) if own.name() == SECTION => Some(own.data()),
        _ => None,
    });
    let mut rest = section.unwrap_or_default();
    let mut part = || {
        let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
        rest.split_off(..length as usize)
    };
    std::iter::from_fn(|| Some((String::from_utf8_lossy(part()?).into(), part()?.into()))).collect()
}
