//! Makes a classic script the body of a function, so that a page can be loaded many times in one engine.
//!
//! Its `var`s and functions stay properties of the global object. Its `let`s, `const`s and classes
//! become variables of a function around all scripts, so neither their dead zone nor their constancy is kept.

use oxc_ast::AstKind;
use oxc_ast::ast::{Statement, VariableDeclaration};
use oxc_semantic::{AstNode, Semantic};
use oxc_span::{GetSpan, SourceType, Span};

use crate::error::{Result, Source};
use crate::syntax::{self, Edits, GLOBAL_FUNCTION, range};

#[derive(Default)]
pub struct Classic {
    /// The statements that come before its text.
    pub head: String,
    /// With every line in its place.
    pub text: String,
    pub lexical: Vec<(String, Span)>,
    /// Its strings that end in `.js`, which it may load as scripts.
    pub named_scripts: Vec<String>,
}

pub fn rewrite(source: Source<'_>) -> Result<Classic> {
    syntax::analyse(source, SourceType::script(), |semantic| {
        let program = semantic.nodes().program();
        let mut rewriter = Rewriter {
            semantic,
            edits: Edits::default(),
            variables: Vec::new(),
            functions: Vec::new(),
            classic: Classic::default(),
        };
        semantic.nodes().iter().for_each(|node| rewriter.visit(node));
        let Rewriter { edits, variables, functions, classic, .. } = rewriter;
        let head = format!(
            "{}__samerun.web.declare({}, {{ {} }});",
            if program.has_use_strict_directive() { "'use strict'; " } else { "" },
            serde_json::json!(variables),
            functions.join(", "),
        );
        Ok(Classic { head, text: edits.apply(source.text), ..classic })
    })
}

struct Rewriter<'r, 'a> {
    semantic: &'r Semantic<'a>,
    edits: Edits,
    variables: Vec<String>,
    /// Members of an object literal.
    functions: Vec<String>,
    classic: Classic,
}

impl<'a> Rewriter<'_, 'a> {
    fn visit(&mut self, node: &AstNode<'a>) {
        let nodes = self.semantic.nodes();
        let parent = nodes.parent_kind(node.id());
        let is_top = matches!(parent, AstKind::Program(_));
        let is_outside_functions = || {
            !nodes
                .ancestor_kinds(node.id())
                .any(|outer| outer.is_function_like() || matches!(outer, AstKind::StaticBlock(_)))
        };
        match node.kind() {
            AstKind::VariableDeclaration(own)
                if is_top || own.kind.is_var() && is_outside_functions() =>
            {
                self.variables(own, parent);
            }
            AstKind::Class(class) if is_top => {
                let Some(id) = &class.id else { return };
                self.classic.lexical.push((id.name.to_string(), id.span));
                self.edits.wrap(class.span, format!(";{} = ", id.name), ";");
            }
            AstKind::Function(function) if function.is_declaration() && is_outside_functions() => {
                let Some(id) = &function.id else { return };
                let name = &id.name;
                if is_top {
                    // Under another name it is still hoisted, and every use finds the global.
                    self.edits.insert(id.span.start, GLOBAL_FUNCTION);
                    self.functions.push(format!("[\"{name}\"]: {GLOBAL_FUNCTION}{name}"));
                } else if matches!(parent, AstKind::BlockStatement(_))
                    && !nodes.program().has_use_strict_directive()
                {
                    self.variables.push(name.to_string());
                    self.edits.append(function.span.end, format!(" this.{name} = {name};"));
                }
            }
            AstKind::Hashbang(own) => self.edits.replace(own.span, ""),
            AstKind::StringLiteral(own) => {
                if syntax::split_url(&own.value).0.ends_with(".js") {
                    self.classic.named_scripts.push(own.value.to_string());
                }
                syntax::escape_separators(own.span, self.semantic.source_text(), &mut self.edits);
            }
            _ => {}
        }
    }

    /// `var a = 1, { b } = c` becomes `0, a = 1, { b } = c`.
    fn variables(&mut self, declaration: &VariableDeclaration<'a>, parent: AstKind<'a>) {
        for id in declaration.declarations.iter().flat_map(|own| own.id.get_binding_identifiers()) {
            match declaration.kind.is_var() {
                true => self.variables.push(id.name.to_string()),
                false => self.classic.lexical.push((id.name.to_string(), id.span)),
            }
        }
        let span = declaration.span;
        let keyword = Span::sized(span.start, declaration.kind.as_str().len() as u32);
        let is_head = |body: &Statement<'_>| body.span() != span;
        match parent {
            AstKind::ForInStatement(each) if is_head(&each.body) => self.edits.replace(keyword, ""),
            AstKind::ForOfStatement(each) if is_head(&each.body) => self.edits.replace(keyword, ""),
            AstKind::ForStatement(repeat) if is_head(&repeat.body) => {
                self.edits.replace(keyword, "0,")
            }
            _ => {
                self.edits.replace(keyword, "0,");
                if !self.semantic.source_text()[range(span)].ends_with(';') {
                    self.edits.append(span.end, ";");
                }
            }
        }
    }
}
