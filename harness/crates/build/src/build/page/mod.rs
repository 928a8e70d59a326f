//! A page as one script: its classic scripts, its modules and the expressions that read it.
//!
//! The script's value is the `PageScope` maker of `js/web/web.d.ts`.

mod classic;
mod contents;
mod html;
mod modules;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use oxc_span::SourceType;
use serde_json::json;

use self::classic::Classic;
pub use self::contents::{CodeKind, Element, PageCode, PageContents};
use self::html::{Document, Script as Tag};
use super::link::{Loading, quoted};
use super::script::Script;
use super::source_map::{self, Mapped};
use crate::error::{Error, Result, Source};
use crate::event::{Event, Listener};
use crate::project::{FILE_NAME, Game, Page, Placed};
use crate::syntax::{self, range};

/// What follows these in a URL is a package with its version, and then a file in it.
const PACKAGE_HOSTS: [&str; 2] = ["//cdn.jsdelivr.net/npm/", "//unpkg.com/"];

struct PageReader<'a> {
    loading: &'a Loading<'a>,
    game: &'a Game,
    page: &'a Page,
    name: String,
    document: Document,
}

/// The classic scripts so far.
#[derive(Default)]
struct Scripts {
    code: Mapped,
    count: usize,
    lexical: BTreeSet<String>,
    named: BTreeSet<String>,
}

pub fn script(
    loading: &Loading<'_>,
    game: &Game,
    page: &Page,
    listener: Listener<'_>,
) -> Result<Script> {
    let name = loading.project.relative(&page.file);
    let document = Document::read(&page.file, &name)?;
    let reader = PageReader { loading, game, page, name, document };
    let (mut scripts, mut modules, mut loaded) = (Scripts::default(), Vec::new(), BTreeSet::new());
    let (mut order, mut offline) = (Vec::new(), Vec::new());
    for tag in &reader.document.scripts {
        let file = match &tag.src {
            Some(url) => match reader.file_of(tag, url)? {
                None => {
                    offline.push(url.as_str());
                    continue;
                }
                found => found,
            },
            None => None,
        };
        loaded.extend(file.clone());
        if tag.is_module {
            // They run together, where the first of them would.
            order.extend(
                modules
                    .is_empty()
                    .then(|| json!({ "node": tag.node, "isDeferred": true, "script": null })),
            );
            modules.push((tag, file));
        } else {
            order.push(
                json!({ "node": tag.node, "isDeferred": tag.is_deferred, "script": scripts.count }),
            );
            reader.add_classic(&mut scripts, tag, file.as_deref())?;
        }
    }
    for url in &offline {
        listener(Event::Warning(&format!(
            "{}: the script {url} is left out, since nothing reaches a network; if the game needs it, name a copy with `bundle.alias`",
            reader.name
        )));
    }
    if order.is_empty() {
        return Err(Error::Build(format!("{} has no script that can be run here", reader.name)));
    }
    let added = reader.add_named(&mut scripts, loaded);
    let mut sought = BTreeSet::new();
    for (key, expression) in page.expressions() {
        sought.extend(
            free_names(key, expression)?.into_iter().filter(|own| !scripts.lexical.contains(own)),
        );
    }
    let linked =
        (!modules.is_empty()).then(|| reader.link_modules(&modules, &sought)).transpose()?;

    let mut code = Mapped::default();
    let lexical: String = scripts.lexical.iter().map(|name| format!(", {name}")).collect();
    code.push(&format!("() => {{ let __samerun$lent = {{}}{lexical}; return {{ scripts: ["));
    code.push_placed(&scripts.code.text, &scripts.code.places);
    code.push("], evaluate: (__samerun$code) => eval(__samerun$code),");
    let exposed = linked.iter().flat_map(|own| &own.exposed);
    let lent: String = exposed
        .map(|name| format!(" const {name} = __samerun$lent[{}]?.();", quoted(name)))
        .collect();
    for (key, Placed { name: text, place }) in page.expressions() {
        let file = loading.project.config.as_deref().unwrap_or(FILE_NAME);
        code.push(&format!(
            "{key}: {} () => {{{lent} return (",
            if key == "start" { "async" } else { "" }
        ));
        code.push_placed(text, &Mapped::of_file(file, place.line as u32, text.clone()).places);
        code.push("); },");
    }
    if let Some(linked) = &linked {
        code.push("modules:");
        code.push_placed(&linked.code.text, &linked.code.places);
    }
    code.push("}; }");
    let Document { nodes, is_quirky, .. } = &reader.document;
    let site = json!({
        "nodes": nodes, "isQuirky": is_quirky, "order": order, "added": added, "offline": offline,
        "controls": page.controls, "pointerTarget": page.pointer_target,
    });
    Ok(Script { code, assets: linked.map(|own| own.assets).unwrap_or_default(), site })
}

impl PageReader<'_> {
    fn source(&self) -> Source<'_> {
        Source { name: &self.name, text: &self.document.text }
    }

    /// `None` for a script that only a network has.
    fn file_of(&self, tag: &Tag, url: &str) -> Result<Option<PathBuf>> {
        let missing = |what: String| self.source().mistake(tag.span.clone(), what);
        if let Some(alias) = self.loading.bundling.alias.get(url) {
            let path = Some(self.loading.project.root.join(alias)).filter(|own| own.is_file());
            let path = path.or_else(|| super::imports::locate(&self.page.file, alias));
            return path.map(Some).ok_or_else(|| {
                missing(format!(
                    "`bundle.alias` puts `{alias}` for this, and there is no such file"
                ))
            });
        } else if html::is_remote(url) {
            return Ok(self.installed(url).filter(|path| path.is_file()));
        }
        let found = html::local_file(&self.page.file, url);
        found.map(Some).ok_or_else(|| missing(format!("there is no file `{url}`")))
    }

    /// The installed copy of what a URL names in a package.
    fn installed(&self, url: &str) -> Option<PathBuf> {
        let named = PACKAGE_HOSTS.iter().find_map(|host| Some(url.split_once(host)?.1))?;
        let parts = named.split('/').map(|part| match part.rfind('@') {
            Some(at @ 1..) => &part[..at],
            _ => part,
        });
        let path: PathBuf = parts.collect();
        let mut paths =
            self.page.file.ancestors().map(|folder| folder.join("node_modules").join(&path));
        paths.find(|path| path.exists())
    }

    /// The file or the folder that an import map's URL stands for.
    fn mapped_import(&self, url: &str) -> Option<PathBuf> {
        if html::is_remote(url) {
            return self.installed(url);
        }
        let path = self.loading.site_folder.join(syntax::split_url(url).0.trim_start_matches('/'));
        Some(crate::files::normalized(&path)).filter(|path| path.exists())
    }

    fn add_classic(&self, scripts: &mut Scripts, tag: &Tag, file: Option<&Path>) -> Result<()> {
        let (name, mapped) = match file {
            Some(path) => self.read(path)?,
            None => (self.name.clone(), Mapped::of_file(&self.name, 1, self.document.padded(tag))),
        };
        let source = Source { name: &name, text: &mapped.text };
        let classic = classic::rewrite(source)?;
        if let Some((name, span)) =
            classic.lexical.iter().find(|(own, _)| scripts.lexical.contains(own))
        {
            return Err(source.mistake(
                range(*span),
                format!("an earlier script declares `{name}` too, so a browser refuses this one"),
            ));
        }
        scripts.add(classic, &mapped);
        Ok(())
    }

    fn read(&self, path: &Path) -> Result<(String, Mapped)> {
        let (name, text) = (self.loading.project.relative(path), syntax::read(path)?);
        let mapped = source_map::follow(self.loading.project, path, &text)?;
        let mapped = mapped.unwrap_or_else(|| Mapped::of_file(&name, 1, text));
        Ok((name, mapped))
    }

    /// Adds the scripts that others name, in case they load them. Gives each one's number by its file.
    fn add_named(
        &self,
        scripts: &mut Scripts,
        mut seen: BTreeSet<PathBuf>,
    ) -> BTreeMap<String, usize> {
        let mut added = BTreeMap::new();
        while let Some(url) = scripts.named.pop_first() {
            let path =
                html::local_file(&self.page.file, &url).filter(|path| seen.insert(path.clone()));
            // A worker's or a module's name is no script. The page is refused if it loads one as such.
            let Some(Ok((name, mapped))) = path.map(|path| self.read(&path)) else { continue };
            if let Ok(classic) = classic::rewrite(Source { name: &name, text: &mapped.text }) {
                added.insert(name, scripts.count);
                scripts.add(classic, &mapped);
            }
        }
        added
    }
}

impl Scripts {
    fn add(&mut self, classic: Classic, mapped: &Mapped) {
        let text = classic.text.trim_start_matches('\n');
        let padding = (classic.text.len() - text.len()).min(mapped.places.len());
        self.code.push(&format!("function () {{ {}", classic.head));
        self.code.push_placed(text, &mapped.places[padding..]);
        self.code.push("},");
        self.count += 1;
        self.lexical.extend(classic.lexical.into_iter().map(|(name, _)| name));
        self.named.extend(classic.named_scripts);
    }
}

/// The names that an expression takes from around it. It is refused unless it is one expression.
pub fn free_names(key: &str, Placed { name: text, place }: &Placed) -> Result<Vec<String>> {
    let kind = if key == "start" { "async " } else { "" };
    // In two kinds of bracket, so that the text cannot close either.
    let code = format!("{kind}() => [(\n{text}\n), [\n{text}\n]]");
    let names =
        syntax::analyse(Source { name: key, text: &code }, SourceType::script(), |semantic| {
            Ok(semantic
                .scoping()
                .root_unresolved_references()
                .keys()
                .map(ToString::to_string)
                .collect())
        });
    names.map_err(|error| match error {
        Error::Mistake(own) => place
            .clone()
            .saying(format!("`{key}` must be one JavaScript expression: {}", own.message)),
        other => other,
    })
}
