//! The hazards of a page.
//!
//! Each run loads the page afresh, so nothing outlives a run.

use oxc_ast::ast::Statement;
use oxc_span::SourceType;

use super::code::{LintedFile, id};
use super::flow::{self, Content, Linking, Program, Slot};
use super::reader::Reader;
use super::{Hazard, Linted};
use crate::build::{CodeKind, PageCode, PageContents, free_names};
use crate::error::{Result, Source};
use crate::project::{Game, Page, Project};
use crate::syntax;

pub fn hazards(
    project: &Project,
    game: &Game,
    page: &Page,
    linted: &mut Linted,
) -> Result<Vec<Hazard>> {
    let name = project.relative(&page.file);
    let contents = PageContents::read(&page.file, &name)?;
    linted.packages.extend(contents.remote_scripts);
    let mut reader = Reader::new(project, game, linted)?;
    let mut values = Vec::new();
    for (key, expression) in page.expressions() {
        reader.sought.extend(free_names(key, expression)?);
        let value = lower_expression(key, &expression.name, &mut reader.program)?;
        values.extend(value.filter(|_| key != "start"));
    }
    for PageCode { kind, file, text } in contents.code {
        let own = project.relative(&file);
        match kind {
            _ if file != page.file && syntax::looks_like_library(own.as_ref(), &text) => {
                _ = reader.package(&own)
            }
            CodeKind::Module if file != page.file => _ = reader.file(&file)?,
            _ => reader.script(&file, &text, kind)?,
        }
    }
    let (program, scans) = reader.finish()?;
    let reach = flow::of_page(&program, &values, &flow::ignored_paths(game));
    linted.unfollowed.extend(reach.is_none().then_some(name));
    Ok(scans.iter().flat_map(|(_, scan)| scan.hazards(reach.as_ref())).collect())
}

fn lower_expression(key: &str, expression: &str, program: &mut Program) -> Result<Option<Slot>> {
    let text = match key {
        "start" => format!("(async () => ({expression}\n))()"),
        _ => format!("({expression}\n)"),
    };
    syntax::analyse(Source { name: key, text: &text }, SourceType::script(), |semantic| {
        let module = program.add_module(Content::Library);
        let slots = flow::lower(program, &LintedFile::new(semantic), module, Linking::Script);
        Ok(match semantic.nodes().program().body.as_slice() {
            [Statement::ExpressionStatement(it)] => slots.get(&id(&it.expression)).copied(),
            _ => None,
        })
    })
}
