//! From an entry file to the graph of its modules, by way of esbuild where they are not plain.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::esbuild::{Esbuild, NO_NODE};
use super::imports::{self, GLUE, WasmImport};
use super::keep_text;
use super::link::{EsModule, Graph, Loaded, Loading, quoted};
use super::source_map::Mapped;
use crate::error::{Error, Result};
use crate::event::Place;
use crate::{files, syntax};

pub struct Modules {
    pub graph: Graph,
    /// Whether some of the code would take another way on Node.
    pub tests_for_node: bool,
    /// The files that are imported for their URLs.
    pub assets: Vec<PathBuf>,
}

impl Modules {
    /// esbuild is looked for from `near` up.
    pub fn load(loading: &Loading<'_>, entry: &Path, near: &Path, has_dom: bool) -> Result<Self> {
        let reason = match Graph::load(loading, entry)? {
            Loaded::Plain(graph) => {
                let tests_for_node = graph.modules.iter().any(|module| module.names_node_modules);
                return Ok(Self { graph, tests_for_node, assets: Vec::new() });
            }
            Loaded::NeedsBundler(reason) => reason,
        };
        let project = loading.project;
        let mut esbuild = Esbuild::near(project, near, loading.bundling, has_dom, &reason)?;
        let mut output = esbuild.bundle(entry)?;
        let mut sources: BTreeSet<&str> =
            output.places.iter().flatten().map(|place| place.file.as_str()).collect();
        // esbuild heads each file's code with its name, even where no mapped line is left of it.
        sources.extend(output.text.lines().filter_map(|line| line.strip_prefix("// ")));
        let wasm = WasmImport::all(project, sources)?;
        if !wasm.is_empty() {
            wasm.iter().for_each(|own| esbuild.leave_out(&own.path));
            output = esbuild.bundle(&entry_with_glue(loading, entry, &wasm)?)?;
        }
        let bundled = parse(project.relative(entry), output)?;
        let mut modules = Self {
            graph: Graph::default(),
            tests_for_node: !esbuild.node_modules.is_empty(),
            assets: Vec::new(),
        };
        let mut supplied = Vec::new();
        for (specifier, span) in &bundled.requests {
            let place = bundled.place(span.start);
            let refuse = |problem: String| {
                let place = place.as_ref().map_or_else(|| bundled.file.clone(), Place::to_string);
                Error::Build(format!("{place}: `{specifier}` {problem}"))
            };
            if esbuild.node_modules.contains(specifier) {
                return Err(refuse(format!("is one of Node's own modules\nhelp: {NO_NODE}")));
            }
            let importer = place.as_ref().map_or(entry.into(), |own| project.root.join(&own.file));
            let text = modules.supply(loading, &bundled, specifier, &importer, &wasm)?;
            let text =
                text.ok_or_else(|| refuse("cannot be found; install it as a package".into()))?;
            supplied.push(EsModule {
                places: Some(Vec::new()),
                ..EsModule::parse(specifier.clone(), text)?
            });
        }
        let is_required =
            !loading.bundling.external.is_empty() && bundled.text.contains("__require(");
        let prologue = if is_required { "const require = __samerun.leftOut;" } else { "" };
        modules.graph =
            Graph::of_bundled(EsModule { prologue: prologue.into(), ..bundled }, supplied);
        Ok(modules)
    }

    /// The text of the module for an import that esbuild has left.
    fn supply(
        &mut self,
        loading: &Loading<'_>,
        bundled: &EsModule,
        specifier: &str,
        importer: &Path,
        wasm: &[WasmImport],
    ) -> Result<Option<String>> {
        let project = loading.project;
        let from_root = files::normalized(&project.root.join(specifier));
        if let Some(number) = wasm.iter().position(|own| own.path == from_root) {
            return Ok(Some(wasm[number].module(number)));
        } else if loading.bundling.external.iter().any(|own| imports::is_external(own, specifier)) {
            return Ok(Some(imports::left_out(specifier, bundled.names_taken_from(specifier))));
        }
        let value = match (syntax::split_url(specifier).1, imports::locate(importer, specifier)) {
            ("?raw", Some(path)) => syntax::read(&path)?,
            ("?url", Some(path)) => {
                let url = format!("/{}", syntax::as_url(&project.relative(&path)));
                self.assets.push(path);
                url
            }
            _ => return Ok(None),
        };
        Ok(Some(format!("export default {};", quoted(&value))))
    }
}

/// A mistake is put at the line that it comes from.
fn parse(file: String, Mapped { text, places }: Mapped) -> Result<EsModule> {
    match EsModule::parse(file.clone(), text) {
        Ok(module) => Ok(EsModule { places: Some(places), ..module }),
        Err(Error::Mistake(mistake)) => {
            let place = places.get(mistake.line - 1).and_then(Option::as_ref);
            let place = place.map_or(file, Place::to_string);
            Err(Error::Build(format!("{place}: {}", mistake.message)))
        }
        Err(error) => Err(error),
    }
}

/// An entry that also exports the modules which the wasm files import from.
fn entry_with_glue(loading: &Loading<'_>, entry: &Path, wasm: &[WasmImport]) -> Result<PathBuf> {
    let project = loading.project;
    let from_cache = |path: &Path| quoted(&format!("../../{}", project.relative(path)));
    let mut code = String::new();
    for (number, own) in wasm.iter().enumerate() {
        for (at, name) in own.glue.iter().enumerate() {
            let glue = match syntax::is_relative(name) {
                true => from_cache(&files::normalized(&own.path.with_file_name(name))),
                false => quoted(name),
            };
            code += &format!("export * as {GLUE}{number}_{at} from {glue};\n");
        }
    }
    let entry = from_cache(entry);
    code += &format!(
        "export * from {entry};\nimport * as all from {entry};\nexport default all.default;\n"
    );
    keep_text(project, &format!("bundled/{}.js", &files::sha256(code.as_bytes())[..16]), &code)
}
