//! The keys that say what a game is built from, and which engines run it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::{GameTable, TableReader, Text};
use crate::error::Result;
use crate::project::game::{CSources, Engine, RustCrate, Sources};
use crate::project::syntax::Form;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RustTable {
    path: String,
    #[serde(default)]
    features: Vec<String>,
    default_features: Option<bool>,
    wasm_target: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CTable {
    files: Vec<Text>,
    #[serde(default)]
    flags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EngineTable {
    engine: String,
    name: Option<String>,
    path: Option<String>,
    #[serde(default)]
    flags: Vec<String>,
}

impl TableReader<'_> {
    pub(super) fn sources(&self, name: &Text, table: &mut GameTable) -> Result<Sources> {
        let is_built_later = table.build.is_some();
        let file = |path: &Text| {
            let absolute = self.root.join(path.get_ref());
            match absolute.canonicalize() {
                Ok(found) if found.is_dir() => {
                    Err(self.refuse(path, "this is a folder; name a file"))
                }
                Ok(found) => Ok(found),
                Err(_) if is_built_later => Ok(absolute),
                Err(_) if path.get_ref().contains(['\\', '\t', '\n', '\r', '\x08', '\x0c']) => {
                    Err(self.refuse(path, "cannot find this file; write a path with `/`"))
                }
                Err(error) => {
                    Err(self.refuse(path, format!("cannot find `{}`: {error}", path.get_ref())))
                }
            }
        };
        let files = |paths: &[Text]| paths.iter().map(file).collect::<Result<Vec<PathBuf>>>();
        let mut sources = Sources {
            build: table.build.take(),
            native: table.native.as_ref().map(file).transpose()?,
            wasm: table.wasm.as_ref().map(file).transpose()?,
            export: table.export.take().unwrap_or_else(|| name.get_ref().clone()),
            ..Sources::default()
        };
        if let Some(rust) = table.rust.take() {
            let span = rust.span();
            let rust = match rust.into_inner() {
                Form::Text(path) => RustTable { path, ..RustTable::default() },
                Form::Table(table) => table,
                Form::List(_) => {
                    return Err(self.source.mistake(span, "`rust` names one crate's folder"));
                }
            };
            let manifest = Path::new(&rust.path).join("Cargo.toml");
            file(&Spanned::new(span, manifest.to_string_lossy().into_owned()))?;
            let folder = self.root.join(rust.path);
            sources.rust = Some(RustCrate {
                folder: folder.canonicalize().unwrap_or(folder),
                features: rust.features,
                default_features: rust.default_features.unwrap_or(true),
                wasm_target: rust.wasm_target.unwrap_or_else(|| "wasm32-unknown-unknown".into()),
            });
        }
        if let Some(c) = table.c.take() {
            if sources.rust.is_some() {
                return Err(
                    self.refuse(&c, "`c` and `rust` would both make `native` and `wasm`; keep one")
                );
            }
            let span = c.span();
            let (paths, flags) = match c.into_inner() {
                Form::Text(path) => (vec![Spanned::new(span, path)], Vec::new()),
                Form::List(paths) => (paths, Vec::new()),
                Form::Table(table) => (table.files, table.flags),
            };
            sources.c = Some(CSources { files: files(&paths)?, flags });
        }
        if let Some(js) = table.js.take() {
            sources.js = match js.get_ref() {
                Form::Text(path) => files(&[Spanned::new(js.span(), path.clone())])?,
                Form::List(paths) => files(paths)?,
                Form::Table(_) => return Err(self.refuse(&js, "`js` is a file or a list of files")),
            };
        }
        for (runtime, arguments) in std::mem::take(&mut table.command).0 {
            if arguments.is_empty() {
                return Err(self.refuse(&runtime, "a command needs at least a program to run"));
            }
            sources.commands.push((runtime.into_inner(), arguments));
        }
        let compiled = [
            sources.rust.is_some(),
            sources.c.is_some(),
            sources.native.is_some(),
            sources.wasm.is_some(),
        ];
        if !compiled.contains(&true) && sources.js.is_empty() && sources.commands.is_empty() {
            let message = "this game has nothing to run; give it `js`, `rust`, `c`, `native`, `wasm` or a `command`";
            return Err(self.refuse(name, message));
        }
        Ok(sources)
    }

    pub(super) fn engines(
        &self,
        declared: Vec<Spanned<Form<Text, EngineTable>>>,
    ) -> Result<Vec<Engine>> {
        let mut engines: Vec<Engine> = Vec::new();
        for entry in declared {
            let span = entry.span();
            let engine = match entry.into_inner() {
                Form::Text(kind) => Engine::plain(&kind),
                Form::Table(table) => Engine {
                    name: table.name.unwrap_or_else(|| table.engine.clone()),
                    kind: table.engine,
                    // A bare name is looked for on PATH, as a shell would.
                    program: table.path.map(|path| {
                        if path.contains('/') { self.root.join(path) } else { path.into() }
                    }),
                    flags: table.flags,
                },
                Form::List(_) => {
                    return Err(self.source.mistake(span, "an engine is a name or a table"));
                }
            };
            if engines.iter().any(|other| other.name == engine.name) {
                let message =
                    format!("two engines are called `{}`; give one a `name`", engine.name);
                return Err(self.source.mistake(span, message));
            }
            engines.push(engine);
        }
        Ok(engines)
    }
}
