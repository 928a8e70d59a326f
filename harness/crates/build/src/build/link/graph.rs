//! A game's modules, and the variable that each imported name stands for.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use oxc_span::Span;

use super::module::{EsModule, Export, Foreign, is_node_module};
use crate::build::source_map::{self, Mapped};
use crate::error::{Error, Result, suggest};
use crate::project::{Bundling, Project, Surroundings};
use crate::syntax;

const MAX_MODULES: usize = 10_000;

/// Modules are numbered as they are found. The entry is 0.
#[derive(Default)]
pub struct Graph {
    pub modules: Vec<EsModule>,
    /// For each module, the module that each of its requests names.
    pub requested: Vec<Vec<usize>>,
    /// The same for its lazy requests.
    pub lazily_requested: Vec<Vec<usize>>,
}

/// How a game's files are found and read.
#[derive(Clone, Copy)]
pub struct Loading<'a> {
    pub project: &'a Project,
    pub surroundings: Surroundings,
    pub bundling: &'a Bundling,
    /// Whether a `build` command may have bundled them already.
    pub is_built: bool,
    /// What an import from the root counts from.
    pub site_folder: &'a Path,
}

impl Loading<'_> {
    fn read(&self, path: &Path, is_entry: bool) -> Result<EsModule> {
        let (file, text) = (self.project.relative(path), syntax::read(path)?);
        let mut module = EsModule::parse(file.clone(), text)?;
        if let Some(Mapped { text, places }) = source_map::follow(self.project, path, &module.text)?
        {
            module = EsModule { places: Some(places), ..EsModule::parse(file.clone(), text)? };
        }
        if !self.is_built || module.is_unbundled {
            return Ok(module);
        }
        if module.is_commonjs {
            let text = format!("{}\n;export default module.exports;", module.text);
            // Sloppy code is left to the bundler, which says what is wrong with it.
            let Some(wrapped) = EsModule::parse(file, text).ok().filter(|_| is_entry) else {
                return Ok(module);
            };
            let prologue = " const module = { exports: {} }; let { exports } = module;".into();
            module = EsModule { places: Some(module.line_places()), prologue, ..wrapped };
        }
        module.lazy_requests.retain(|(name, _)| !is_node_module(name));
        Ok(EsModule { needs_bundler: None, ..module })
    }

    /// The file behind an import that is no relative path, where that takes no bundler to find.
    fn aliased(&self, specifier: &str) -> Option<PathBuf> {
        // In this order, the longest name that fits comes first.
        let aliased = self.bundling.alias.iter().rev().find_map(|(name, target)| {
            match specifier.strip_prefix(name.trim_end_matches('/'))? {
                "" => Some(self.project.root.join(target)),
                rest => Some(self.project.root.join(target).join(rest.strip_prefix('/')?)),
            }
        });
        let from_root =
            || Some(self.site_folder.join(syntax::split_url(specifier).0.strip_prefix('/')?));
        aliased.or_else(from_root).filter(|path| path.is_file())
    }
}

pub enum Loaded {
    Plain(Graph),
    /// Why the game is more than plain modules.
    NeedsBundler(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding<'a> {
    Variable { module: usize, name: &'a str, reassigned: bool },
    Namespace(usize),
}

impl Graph {
    /// A bundler's output, and a module for each of its requests. Those may request only the output.
    pub fn of_bundled(output: EsModule, supplied: Vec<EsModule>) -> Self {
        let mut requested = vec![(1..=supplied.len()).collect()];
        requested.extend(supplied.iter().map(|module| vec![0; module.requests.len()]));
        Self {
            lazily_requested: vec![Vec::new(); requested.len()],
            requested,
            modules: [output].into_iter().chain(supplied).collect(),
        }
    }

    pub fn load(loading: &Loading<'_>, entry: &Path) -> Result<Loaded> {
        let Loading { project, surroundings, bundling, .. } = *loading;
        if !(bundling.loader.is_empty()
            && bundling.define.is_empty()
            && bundling.external.is_empty())
        {
            return Ok(Loaded::NeedsBundler("`bundle` is declared".into()));
        }
        // A module is known by its file, and by any query or fragment of its URL.
        let mut paths =
            vec![(crate::files::canonical(entry).map_err(Error::file(entry))?, String::new())];
        let mut numbers = HashMap::from([(paths[0].clone(), 0)]);
        let mut graph = Self::default();
        while let Some((path, suffix)) = paths.get(graph.modules.len()).cloned() {
            let file = project.relative(&path);
            let module = match path.extension().and_then(OsStr::to_str) {
                Some("js" | "mjs") => loading.read(&path, graph.modules.is_empty())?,
                Some("cjs") if loading.is_built => loading.read(&path, graph.modules.is_empty())?,
                Some("json") => EsModule::json(file, &syntax::read(&path)?)?,
                _ => return Ok(Loaded::NeedsBundler(format!("{file} is not a plain ES module"))),
            };
            let module = EsModule { suffix, ..module };
            if let Some(feature) = module.needs_bundler {
                return Ok(Loaded::NeedsBundler(format!("{} uses {feature}", module.file)));
            }
            let mut requested = Vec::new();
            for request in module.requests.iter().chain(&module.lazy_requests) {
                let (specifier, span) = request;
                // Only bundlers give a JSON file's keys as exports.
                let is_plain = |named: &PathBuf| {
                    named.extension() != Some("json".as_ref())
                        || !module.takes_names(requested.len())
                };
                let Some(named) = named_file(loading, &path, &module, request)?.filter(is_plain)
                else {
                    let reason = format!("{} imports `{specifier}`", module.file);
                    return Ok(Loaded::NeedsBundler(reason));
                };
                let suffix = match surroundings {
                    Surroundings::V1 => "",
                    Surroundings::V2 => syntax::split_url(specifier).1,
                };
                requested.push(*numbers.entry((named, suffix.into())).or_insert_with_key(
                    |named| {
                        paths.push(named.clone());
                        paths.len() - 1
                    },
                ));
                if paths.len() > MAX_MODULES {
                    let message =
                        format!("the game has more than the limit of {MAX_MODULES} files");
                    return Err(module.mistake(*span, message));
                }
            }
            graph.lazily_requested.push(requested.split_off(module.requests.len()));
            graph.requested.push(requested);
            graph.modules.push(module);
        }
        Ok(Loaded::Plain(graph))
    }

    /// The order in which the language runs a module and what it needs: depth first, each after
    /// what it requests.
    pub fn order(&self, root: usize) -> Vec<usize> {
        let mut order = Vec::new();
        let mut seen = HashSet::from([root]);
        let mut open = vec![(root, self.requested[root].iter())];
        while let Some((module, requests)) = open.last_mut() {
            match requests.find(|&&next| seen.insert(next)) {
                Some(&next) => open.push((next, self.requested[next].iter())),
                None => {
                    order.push(*module);
                    open.pop();
                }
            }
        }
        order
    }

    /// What an import or a forwarded export of `importer` stands for.
    pub fn binding(&self, importer: usize, from: &Foreign) -> Result<Binding<'_>> {
        let exporter = self.requested[importer][from.request];
        let Some(name) = &from.name else { return Ok(Binding::Namespace(exporter)) };
        let file = &self.modules[exporter].file;
        let message = match self.candidates(exporter, name)[..] {
            [binding] => return Ok(binding),
            [] => {
                let known = self.namespace(exporter).into_keys();
                format!("{file} does not export `{name}`; {}", suggest(name, known))
            }
            _ => format!("`{name}` is ambiguous: more than one `export *` of {file} gives it"),
        };
        Err(self.modules[importer].mistake(from.span, message))
    }

    /// Everything that a module exports, but for the names that `export *` leaves ambiguous.
    pub fn namespace(&self, module: usize) -> BTreeMap<&str, Binding<'_>> {
        let mut names = BTreeSet::new();
        let mut seen = HashSet::from([module]);
        let mut pending = vec![module];
        while let Some(next) = pending.pop() {
            names.extend(self.modules[next].exports.keys().map(String::as_str));
            pending.extend(self.starred(next).filter(|&starred| seen.insert(starred)));
        }
        let unambiguous = |name| match self.candidates(module, name)[..] {
            [binding] => Some((name, binding)),
            _ => None,
        };
        names.into_iter().filter_map(unambiguous).collect()
    }

    fn candidates(&self, module: usize, name: &str) -> Vec<Binding<'_>> {
        let mut found = BTreeSet::new();
        let mut seen = HashSet::new();
        let mut pending = vec![(module, name)];
        while let Some((module, name)) = pending.pop() {
            if !seen.insert((module, name)) {
                continue;
            }
            match self.modules[module].exports.get(name) {
                Some(Export::Local { name, reassigned }) => {
                    found.insert(Binding::Variable { module, name, reassigned: *reassigned });
                }
                Some(Export::Forwarded(from)) => {
                    let exporter = self.requested[module][from.request];
                    match &from.name {
                        Some(name) => pending.push((exporter, name)),
                        None => _ = found.insert(Binding::Namespace(exporter)),
                    }
                }
                None if name == "default" => {}
                None => pending.extend(self.starred(module).map(|starred| (starred, name))),
            }
        }
        found.into_iter().collect()
    }

    fn starred(&self, module: usize) -> impl Iterator<Item = usize> {
        self.modules[module].stars.iter().map(move |&request| self.requested[module][request])
    }
}

/// The file that a request of the module at `path` names, or `None` if only a bundler can tell.
fn named_file(
    loading: &Loading<'_>,
    path: &Path,
    module: &EsModule,
    request: &(String, Span),
) -> Result<Option<PathBuf>> {
    let (specifier, span) = request;
    if specifier.ends_with("?url") || specifier.ends_with("?raw") {
        return Ok(None);
    } else if !syntax::is_relative(specifier) {
        return Ok(loading
            .aliased(specifier)
            .and_then(|named| crate::files::canonical(&named).ok()));
    }
    let named = path.with_file_name(&*syntax::split_url(specifier).0);
    if named.is_file() {
        crate::files::canonical(&named).map(Some).map_err(Error::file(&named))
    } else if named.is_dir() || syntax::resolve(path, specifier).is_some() {
        Ok(None)
    } else {
        Err(module.mistake(*span, format!("there is no file `{specifier}`")))
    }
}
