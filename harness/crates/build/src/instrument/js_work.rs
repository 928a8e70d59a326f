//! Counts a bundle's calls and loop turns, which are the same in every engine and on every machine.
//!
//! `__samerun.counters` holds three floats: the work of loading, of `init`, and of all that follows.
//! The game throws once it has done enough work to be measured.

use oxc_ast::AstKind;
use oxc_ast::ast::Statement;
use oxc_span::GetSpan;

use crate::error::Result;
use crate::syntax;

/// The start is allowed more, so that even a very heavy game shows a whole tick.
const COUNTER: &str = "const __samerun$work = new Float64Array(3), __samerun$opened = __samerun.calls; \
__samerun.counters = new Uint8Array(__samerun$work.buffer); \
const __samerun$count = () => { \
const part = !__samerun.waiting ? 2 : __samerun.calls === __samerun$opened ? 0 : 1; \
if (++__samerun$work[part] > (__samerun.tick < 2 ? 1e7 : 1e6)) throw new Error('measured'); };";
const COUNT: &str = "__samerun$count()";

pub fn instrument(code: &str) -> Result<String> {
    syntax::rewrite(code, |semantic, edits| {
        let mut is_factory = true;
        for node in semantic.nodes().iter() {
            let body: &Statement<'_> = match node.kind() {
                AstKind::FunctionBody(body) => {
                    let start =
                        body.directives.last().map_or(body.span.start + 1, |last| last.span.end);
                    let text = if std::mem::take(&mut is_factory) { COUNTER } else { COUNT };
                    edits.insert(start, format!(";{text};"));
                    continue;
                }
                AstKind::ArrowFunctionExpression(arrow) => {
                    if let Some(body) = arrow.body.as_expression() {
                        // Parentheses around it would run into a next line that has no semicolon before it.
                        edits.insert(body.span().start, format!("{COUNT} ? 0 : "));
                    }
                    continue;
                }
                AstKind::WhileStatement(repeat) => &repeat.body,
                AstKind::DoWhileStatement(repeat) => &repeat.body,
                AstKind::ForStatement(repeat) => &repeat.body,
                AstKind::ForInStatement(repeat) => &repeat.body,
                AstKind::ForOfStatement(repeat) => &repeat.body,
                _ => continue,
            };
            edits.wrap(body.span(), format!("{{{COUNT};"), "}");
        }
    })
}
