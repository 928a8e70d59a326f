//! A page's module scripts, as one graph.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::PageReader;
use super::html::Script;
use crate::build::keep_text;
use crate::build::link::{EsModule, Graph, Loading, link, quoted};
use crate::build::modules::Modules;
use crate::build::source_map::Mapped;
use crate::error::{Error, Result};
use crate::files;
use crate::syntax::{self, Edits};

pub struct Linked {
    pub code: Mapped,
    pub assets: Vec<PathBuf>,
    /// The names that were sought and found.
    pub exposed: Vec<String>,
}

impl PageReader<'_> {
    /// Each of the `sought` names that a module has at its top level is lent to the page's expressions.
    pub(super) fn link_modules(
        &self,
        scripts: &[(&Script, Option<PathBuf>)],
        sought: &BTreeSet<String>,
    ) -> Result<Linked> {
        let project = self.loading.project;
        let folder = format!("pages/{}", files::safe_name(&self.game.name));
        let (mut entry, mut inline, mut roots) = (String::new(), Vec::new(), Vec::new());
        for (number, (script, file)) in scripts.iter().enumerate() {
            let path = match file {
                Some(path) => path.clone(),
                None => {
                    keep_text(project, &format!("{folder}/{number}.js"), &self.movable(script)?)?
                }
            };
            let name = project.relative(&path);
            entry += &format!("import {};\n", from_cache(&name));
            inline.extend(file.is_none().then(|| name.clone()));
            roots.push(name);
        }
        let entry = keep_text(project, &format!("{folder}/entry.js"), &entry)?;
        let mut bundling = self.loading.bundling.clone();
        for (name, url) in &self.document.imports {
            if let Some(path) = self.mapped_import(url) {
                bundling.alias.entry(name.clone()).or_insert(project.relative(&path));
            }
        }
        let loading = Loading { bundling: &bundling, ..*self.loading };
        let in_page =
            |text: String| inline.iter().fold(text, |text, own| text.replace(own, &self.name));
        let Modules { mut graph, assets, .. } =
            Modules::load(&loading, &entry, &self.page.file, true).map_err(
                |error| match error {
                    Error::Build(_) | Error::Mistake(_) => Error::Build(in_page(error.to_string())),
                    other => other,
                },
            )?;
        let exposed =
            sought.iter().filter(|name| expose(&mut graph, name, &roots)).cloned().collect();
        let mut code = link(&graph, self.game.surroundings)?;
        for place in code.places.iter_mut().flatten().filter(|own| inline.contains(&own.file)) {
            place.file.clone_from(&self.name);
        }
        Ok(Linked { code, assets, exposed })
    }

    /// An inline module as a file in the cache, with its lines where they are in the page.
    fn movable(&self, script: &Script) -> Result<String> {
        let module = EsModule::parse(self.name.clone(), self.document.padded(script))?;
        let mut edits = Edits::default();
        let lazy = module.lazy_requests.iter().map(|request| (request, "import"));
        for ((specifier, span), keyword) in
            module.requests.iter().map(|request| (request, "")).chain(lazy)
        {
            if syntax::is_relative(specifier)
                || specifier.starts_with('/') && !specifier.starts_with("//")
            {
                let (path, suffix) = syntax::split_url(specifier);
                let path =
                    files::normalized(&self.loading.site_folder.join(path.trim_start_matches('/')));
                let url = syntax::as_url(&self.loading.project.relative(&path));
                let url = quoted(&format!("../../../{url}{suffix}"));
                edits.replace(
                    *span,
                    if keyword.is_empty() { url } else { format!("{keyword}({url})") },
                );
            }
        }
        Ok(edits.apply(&module.text))
    }
}

fn from_cache(name: &str) -> String {
    quoted(&format!("../../../{}", syntax::as_url(name)))
}

/// Lends one variable, of a module that the page names itself if there is such. Says whether there is any.
fn expose(graph: &mut Graph, name: &str, roots: &[String]) -> bool {
    let mut candidates = Vec::new();
    for (number, module) in graph.modules.iter().enumerate() {
        // A bundler adds a number to a name that several modules have.
        let is_sought = |own: &str| {
            own.strip_prefix(name).is_some_and(|rest| {
                rest.is_empty()
                    || module.places.is_some() && rest.bytes().all(|own| own.is_ascii_digit())
            })
        };
        for (local, offset) in module.top_level.iter().filter(|(own, _)| is_sought(own)) {
            if let Some(place) =
                module.place(*offset).filter(|own| !own.is_library() || roots.contains(&own.file))
            {
                candidates.push((!roots.contains(&place.file), local.len(), number, local.clone()));
            }
        }
    }
    let Some((.., number, local)) = candidates.into_iter().min() else { return false };
    graph.modules[number].prologue +=
        &format!(" __samerun$lent[{}] = () => {local};", quoted(name));
    true
}
