//! The keys that say what a game is built from, and which engines run it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::{GameTable, TableReader, Text};
use crate::error::Result;
use crate::files::safe_name;
use crate::project::game::{CSources, Engine, ForeignTarget, Glued, RustCrate, Sources};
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GluedTable {
    module: Text,
    glue: Text,
}

impl TableReader<'_> {
    pub(super) fn sources(&self, name: &Text, table: &mut GameTable) -> Result<Sources> {
        let is_built_later = table.build.is_some();
        let file = |path: &Text| {
            let absolute = self.root.join(path.get_ref());
            match crate::files::canonical(&absolute) {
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
            export: table.export.take().unwrap_or_else(|| name.get_ref().clone()),
            bundling: self.bundling(std::mem::take(&mut table.bundle))?,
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
            file(&Spanned::new(span, crate::files::portable(&manifest)))?;
            let folder = self.root.join(rust.path);
            sources.rust = Some(RustCrate {
                folder: crate::files::canonical(&folder).unwrap_or(folder),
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
            let (globs, paths): (Vec<Text>, Vec<Text>) = paths.into_iter().partition(|path| {
                path.get_ref().contains(['*', '?', '[']) && !self.root.join(path.get_ref()).exists()
            });
            let patterns =
                globs.iter().map(|own| self.pattern(own, is_built_later)).collect::<Result<_>>()?;
            sources.c = Some(CSources { files: files(&paths)?, patterns, flags });
        }
        if let Some(js) = table.js.take() {
            sources.js = match js.get_ref() {
                Form::Text(path) => files(&[Spanned::new(js.span(), path.clone())])?,
                Form::List(paths) => files(paths)?,
                Form::Table(_) => return Err(self.refuse(&js, "`js` is a file or a list of files")),
            };
        }
        if let Some(wasm) = table.wasm.take() {
            match wasm.get_ref() {
                Form::Text(path) => {
                    sources.wasm = Some(file(&Spanned::new(wasm.span(), path.clone()))?)
                }
                Form::Table(GluedTable { module, glue }) => {
                    let entry = self
                        .root
                        .join(format!(".samerun/glued/{}/glued.js", safe_name(name.get_ref())));
                    sources.js.push(entry.clone());
                    sources.glued = Some(Glued { module: file(module)?, glue: file(glue)?, entry });
                }
                Form::List(_) => {
                    return Err(
                        self.refuse(&wasm, "`wasm` is a file, or a table of `module` and `glue`")
                    );
                }
            }
        }
        sources.js.extend(table.page.as_ref().map(file).transpose()?);
        if let Some(data) = table.data.take() {
            sources.data = Some(
                data.iter().map(|own| self.pattern(own, is_built_later)).collect::<Result<_>>()?,
            );
        }
        if let Some(targets) = table.targets.take() {
            if sources.rust.is_none() && sources.c.is_none() && !targets.get_ref().is_empty() {
                return Err(self.refuse(
                    &targets,
                    "`targets` needs `rust` or `c`; name any other program under `command`",
                ));
            }
            sources.targets = Some(self.targets(targets.into_inner())?);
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
            let message = "this game has nothing to run; give it `js`, `page`, `rust`, `c`, `native`, `wasm` or a `command`";
            return Err(self.refuse(name, message));
        }
        Ok(sources)
    }

    /// A glob from the project's folder, which must match something unless a `build` command may make that.
    fn pattern(&self, text: &Text, is_built_later: bool) -> Result<String> {
        let pattern =
            format!("{}/{}", glob::Pattern::escape(&self.root.to_string_lossy()), text.get_ref());
        let mut matches = glob::glob(&pattern)
            .map_err(|error| self.refuse(text, format!("this is no pattern: {}", error.msg)))?;
        if !is_built_later && matches.next().is_none() {
            return Err(self.refuse(text, format!("no file matches `{}`", text.get_ref())));
        }
        Ok(pattern)
    }

    fn targets(
        &self,
        declared: Vec<Spanned<Form<Text, ForeignTarget>>>,
    ) -> Result<Vec<ForeignTarget>> {
        let mut targets: Vec<ForeignTarget> = Vec::new();
        for entry in declared {
            let span = entry.span();
            let target = match entry.into_inner() {
                Form::Text(triple) => ForeignTarget { triple, ..ForeignTarget::default() },
                Form::Table(table) => table,
                Form::List(_) => {
                    return Err(self.source.mistake(span, "a target is a triple or a table"));
                }
            };
            let is_word = |part: &str| {
                !part.is_empty()
                    && part.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
            };
            if !target.triple.contains('-') || !target.triple.split('-').all(is_word) {
                return Err(self
                    .source
                    .mistake(span, "a target is a triple, such as \"aarch64-unknown-linux-gnu\""));
            } else if targets.iter().any(|other| other.name() == target.name()) {
                return Err(self.source.mistake(
                    span,
                    format!("two targets are called `{}`; give one a `name`", target.name()),
                ));
            }
            targets.push(target);
        }
        Ok(targets)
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
