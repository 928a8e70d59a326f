//! What a page holds, for those who read its code without running it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::html::{self, Document};
use crate::error::{Result, Source};
use crate::syntax;

pub struct PageContents {
    /// Its scripts in order, and then its `on…` attributes.
    pub code: Vec<PageCode>,
    /// The URLs of the scripts that only a network has.
    pub remote_scripts: Vec<String>,
    pub elements: Vec<Element>,
}

pub struct PageCode {
    pub kind: CodeKind,
    pub file: PathBuf,
    /// Code within the page is padded to its line and column.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CodeKind {
    Classic,
    Module,
    Handler,
}

#[derive(serde::Deserialize)]
pub struct Element {
    pub tag: String,
    pub attributes: BTreeMap<String, String>,
}

impl PageContents {
    /// `name` is the page's, as errors should give it.
    pub fn read(page: &Path, name: &str) -> Result<Self> {
        let document = Document::read(page, name)?;
        let source = Source { name, text: &document.text };
        let (mut code, mut remote_scripts) = (Vec::new(), Vec::new());
        for tag in &document.scripts {
            let kind = if tag.is_module { CodeKind::Module } else { CodeKind::Classic };
            match &tag.src {
                None => code.push(PageCode { kind, file: page.into(), text: document.padded(tag) }),
                Some(url) if html::is_remote(url) => remote_scripts.push(url.clone()),
                Some(url) => {
                    let file = html::local_file(page, url).ok_or_else(|| {
                        source.mistake(tag.span.clone(), format!("there is no file `{url}`"))
                    })?;
                    code.push(PageCode { kind, text: syntax::read(&file)?, file });
                }
            }
        }
        let nodes = document.nodes.iter().cloned();
        let elements: Vec<Element> = nodes.flat_map(serde_json::from_value).collect();
        let attributes = elements.iter().flat_map(|element| &element.attributes);
        for (name, handler) in attributes.filter(|(name, _)| name.starts_with("on")) {
            // The parser keeps no places. One with entities in it is not found, and counts from the top.
            let quoted = ["\"", "'", ""].map(|quote| format!("{name}={quote}{handler}"));
            let found = quoted.iter().find_map(|own| Some(document.text.find(own)? + own.len()));
            let before = &document.text[..found.map_or(0, |end| end - handler.len())];
            let text = html::blanked(before) + handler;
            code.push(PageCode { kind: CodeKind::Handler, file: page.into(), text });
        }
        Ok(Self { code, remote_scripts, elements })
    }
}
