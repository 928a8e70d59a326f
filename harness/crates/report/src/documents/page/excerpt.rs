//! The lines of source around a cause.

use serde::Serialize;

use super::clipped;
use crate::project::Project;
use crate::syntax;

const LINES_AROUND: u32 = 2;
const LONGEST_LINE: usize = 200;

#[derive(Serialize)]
pub struct Excerpt {
    file: String,
    line: u32,
    lines: Vec<(u32, String)>,
}

/// A report gets passed around, so it quotes nothing that lies outside the project, even by a link.
pub fn around(project: &Project, file: &str, line: u32) -> Option<Excerpt> {
    let path = project.root.join(file).canonicalize().ok()?;
    if !path.starts_with(&project.root) || !path.is_file() {
        return None;
    }
    let text = syntax::read(&path).ok()?;
    let near: Vec<(u32, &str)> = (1..)
        .zip(text.lines())
        .filter(|(number, _)| line.abs_diff(*number) <= LINES_AROUND)
        .collect();
    near.iter().find(|(number, _)| *number == line)?;
    let indent = |text: &str| text.find(|c| c != ' ' && c != '\t');
    let margin = near.iter().filter_map(|(_, text)| indent(text)).min().unwrap_or_default();
    let shown = |text: &str| clipped(text.get(margin..).unwrap_or_default(), LONGEST_LINE);
    let lines = near.into_iter().map(|(number, text)| (number, shown(text))).collect();
    Some(Excerpt { file: file.into(), line, lines })
}
