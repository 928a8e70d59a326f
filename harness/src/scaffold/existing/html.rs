//! As much of a page's HTML as `init` needs.

use std::path::{Path, PathBuf};

use samerun_build::syntax;

use super::read_lossily;
use crate::error::Result;

pub struct Tag<'h> {
    pub name: String,
    attributes: Vec<(String, &'h str)>,
    /// The text of a script or a style.
    content: &'h str,
}

impl<'h> Tag<'h> {
    pub fn attribute(&self, name: &str) -> Option<&'h str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| *value)
    }

    /// The address of a script that comes from a network.
    pub fn remote_script(&self) -> Option<&'h str> {
        let is_remote = |source: &&str| source.starts_with("//") || source.contains("://");
        self.attribute("src").filter(is_remote).filter(|_| self.name == "script")
    }
}

/// The file and the text of each script that a page has or loads from beside it.
pub fn page_scripts(page: &Path) -> Result<Vec<(PathBuf, String)>> {
    let is_code = |tag: &&Tag<'_>| {
        tag.name == "script"
            && tag
                .attribute("type")
                .is_none_or(|it| it.is_empty() || it == "module" || it.ends_with("script"))
    };
    let script = |tag: &Tag<'_>| {
        let Some(source) = tag.attribute("src") else {
            return Some((page.into(), tag.content.into()));
        };
        let file = page.with_file_name(syntax::split_url(source).0.trim_start_matches('/'));
        Some((file.clone(), read_lossily(&file).ok().filter(|_| tag.remote_script().is_none())?))
    };
    Ok(tags(&read_lossily(page)?).iter().filter(is_code).filter_map(script).collect())
}

/// The opening tags, outside comments.
pub fn tags(mut html: &str) -> Vec<Tag<'_>> {
    let mut tags = Vec::new();
    while let Some((_, rest)) = html.split_once('<') {
        if let Some(comment) = rest.strip_prefix("!--") {
            html = comment.split_once("-->").map_or("", |(_, after)| after);
            continue;
        }
        let name;
        (name, html) = word(rest);
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            html = rest;
            continue;
        }
        let (name, attributes) = (name.to_ascii_lowercase(), attributes(&mut html));
        let mut content = "";
        if name == "script" || name == "style" {
            let closes = |at: &usize| {
                html.get(at + 2..at + 2 + name.len())
                    .is_some_and(|it| it.eq_ignore_ascii_case(&name))
            };
            let end = html.match_indices("</").map(|(at, _)| at).find(closes);
            (content, html) = html.split_at(end.unwrap_or(html.len()));
        }
        tags.push(Tag { name, attributes, content });
    }
    tags
}

fn word(text: &str) -> (&str, &str) {
    let ends = |c: char| c.is_whitespace() || matches!(c, '=' | '>' | '/' | '<');
    text.split_at(text.find(ends).unwrap_or(text.len()))
}

/// Reads to the end of a tag.
fn attributes<'h>(html: &mut &'h str) -> Vec<(String, &'h str)> {
    let mut attributes = Vec::new();
    loop {
        *html =
            html.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '/' | '=' | '<'));
        if html.is_empty() || html.starts_with('>') {
            *html = html.strip_prefix('>').unwrap_or_default();
            return attributes;
        }
        let (name, rest) = word(html);
        let value;
        (value, *html) = match rest.trim_start().strip_prefix('=').map(str::trim_start) {
            None => ("", rest),
            Some(text) => match text.chars().next() {
                Some(quote @ ('"' | '\'')) => {
                    text[1..].split_once(quote).unwrap_or((&text[1..], ""))
                }
                _ => text.split_at(
                    text.find(|c: char| c.is_whitespace() || c == '>').unwrap_or(text.len()),
                ),
            },
        };
        attributes.push((name.to_ascii_lowercase(), value));
    }
}
