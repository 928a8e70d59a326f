//! An HTML file as a list of nodes in the parser's order, and its scripts.
//!
//! Every engine builds its document from this list, so a page is parsed as the standard says even on the light DOM.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use scraper::node::Element;
use scraper::{ElementRef, Html, Node};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::error::{Result, Source};
use crate::{files, syntax};

const MOST_DEPTH: usize = 512;
const XHTML: &str = "http://www.w3.org/1999/xhtml";

pub struct Document {
    pub text: String,
    /// The `PageNode`s of `js/web/web.d.ts`.
    pub nodes: Vec<Json>,
    pub scripts: Vec<Script>,
    /// Of its import maps.
    pub imports: BTreeMap<String, String>,
    pub is_quirky: bool,
}

pub struct Script {
    /// Its position among the nodes.
    pub node: usize,
    pub is_module: bool,
    pub is_deferred: bool,
    /// Where its `src` or its text stands in the page.
    pub span: std::ops::Range<usize>,
    /// With none, its code is the page's text in `span`.
    pub src: Option<String>,
}

#[derive(Deserialize)]
struct ImportMap {
    #[serde(default)]
    imports: BTreeMap<String, String>,
}

impl Document {
    pub fn read(path: &Path, name: &str) -> Result<Self> {
        let text = syntax::read(path)?;
        let source = Source { name, text: &text };
        let html = Html::parse_document(&text);
        let (mut nodes, mut scripts, mut imports) = (Vec::new(), Vec::new(), BTreeMap::new());
        // The position and the depth of each element that may have children in the list.
        let mut parents = HashMap::from([(html.tree.root().id(), (-1, 0))]);
        // The parser keeps no places, but scripts stand in the text as they are, and in order.
        let mut searched = 0;
        let lowercase = text.to_ascii_lowercase();
        for node in html.tree.root().descendants() {
            let Some(&(parent, depth)) = node.parent().and_then(|own| parents.get(&own.id()))
            else {
                continue;
            };
            let Some(element) = ElementRef::wrap(node) else {
                if let Node::Text(own) = node.value() {
                    nodes.push(json!({ "parent": parent, "text": &**own }));
                }
                continue;
            };
            if depth == MOST_DEPTH {
                let message = format!("elements are nested deeper than the limit of {MOST_DEPTH}");
                return Err(source.mistake(0..0, message));
            }
            let own = element.value();
            let attributes: BTreeMap<&str, &str> = own.attrs().collect();
            let mut described =
                json!({ "parent": parent, "tag": own.name(), "attributes": attributes });
            if &*own.name.ns != XHTML {
                described["namespace"] = (*own.name.ns).into();
            }
            let contents = || element.text().collect::<String>();
            match (own.name(), kind_of_script(own)) {
                ("script", Some(kind)) => {
                    let (src, contents) = (own.attr("src"), contents());
                    let sought = src.unwrap_or(&contents);
                    let tag = searched + lowercase[searched..].find("<script").unwrap_or_default();
                    let after =
                        if src.is_some() { 0 } else { text[tag..].find('>').unwrap_or_default() };
                    let found = text[tag + after..].find(sought).map(|at| tag + after + at);
                    let span = found.map_or(tag..tag, |at| at..at + sought.len());
                    searched = span.end;
                    if kind == Kind::ImportMap {
                        imports.extend(source.json::<ImportMap>(&text[span])?.imports);
                    } else if src.is_some() || !contents.trim().is_empty() {
                        if found.is_none() && src.is_none() {
                            return Err(source.mistake(
                                span,
                                "this script has a NUL or an entity in it; move it to a file",
                            ));
                        }
                        let is_module = kind == Kind::Module;
                        let is_deferred = is_module || src.is_some() && own.attr("defer").is_some();
                        let src = src.map(|own| own.trim().to_owned());
                        scripts.push(Script {
                            node: nodes.len(),
                            is_module,
                            is_deferred,
                            span,
                            src,
                        });
                    }
                }
                ("template", _) => described["html"] = element.inner_html().into(),
                // Neither has anything that a run could use, and a frame would load another page.
                ("noscript" | "iframe", _) => {}
                _ => _ = parents.insert(node.id(), (nodes.len() as i64, depth + 1)),
            }
            if let Some(sheet) = style_sheet(path, own) {
                let css = std::fs::read(&sheet).map_err(crate::error::Error::file(&sheet))?;
                described["css"] = String::from_utf8_lossy(&css).into();
            }
            nodes.push(described);
        }
        let is_quirky = !html.tree.root().children().any(|node| node.value().is_doctype());
        Ok(Self { text, nodes, scripts, imports, is_quirky })
    }

    /// An inline script's code, at the line and the column that it has in the page.
    pub fn padded(&self, script: &Script) -> String {
        blanked(&self.text[..script.span.start]) + &self.text[script.span.clone()]
    }
}

/// White space that ends where `text` does.
pub fn blanked(text: &str) -> String {
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    "\n".repeat(text.matches('\n').count()) + &" ".repeat(last_line.chars().count())
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Classic,
    Module,
    ImportMap,
}

/// `None` for one that a browser does not run, such as a shader.
fn kind_of_script(element: &Element) -> Option<Kind> {
    match element.attr("type").unwrap_or_default().trim().to_ascii_lowercase().as_str() {
        "module" => Some(Kind::Module),
        "importmap" => Some(Kind::ImportMap),
        kind if kind.is_empty() || kind.ends_with("javascript") || kind.ends_with("ecmascript") => {
            element.attr("nomodule").is_none().then_some(Kind::Classic)
        }
        _ => None,
    }
}

fn style_sheet(page: &Path, element: &Element) -> Option<PathBuf> {
    let is_sheet =
        element.name() == "link" && element.attr("rel")?.eq_ignore_ascii_case("stylesheet");
    local_file(page, element.attr("href").filter(|_| is_sheet)?)
}

pub fn is_remote(url: &str) -> bool {
    url.starts_with("//")
        || url
            .split_once(':')
            .is_some_and(|(scheme, _)| scheme.bytes().all(|own| own.is_ascii_alphabetic()))
}

/// The file behind a URL in a page. One from the root may count from any folder above the page.
pub fn local_file(page: &Path, url: &str) -> Option<PathBuf> {
    let path = syntax::split_url(url).0;
    let levels = if path.starts_with('/') { usize::MAX } else { 1 };
    let folders = page.ancestors().skip(1).take(levels).filter(|_| !is_remote(url));
    let mut paths = folders.flat_map(|folder| [folder.into(), folder.join("public")]);
    let is_file = |folder: PathBuf| {
        Some(folder.join(path.trim_start_matches('/'))).filter(|own| own.is_file())
    };
    paths.find_map(is_file).map(|path| files::normalized(&path))
}
