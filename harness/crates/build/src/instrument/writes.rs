//! Tells `js/writes.js` of each write to an object or to a variable that outlives its function,
//! and of where each object is made.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    CallExpression, Expression, IdentifierReference, ObjectExpression, SimpleAssignmentTarget,
    UnaryOperator, UpdateOperator,
};
use oxc_semantic::{NodeId, Semantic};
use oxc_span::{GetSpan, Span};

use super::{end_with_semicolon, quoted, site};
use crate::error::Result;
use crate::syntax::{self, Edits, Lines, range};

/// The methods of arrays, maps and sets that change them.
const MUTATORS: [&str; 13] = [
    "add",
    "clear",
    "copyWithin",
    "delete",
    "fill",
    "pop",
    "push",
    "reverse",
    "set",
    "shift",
    "sort",
    "splice",
    "unshift",
];

pub fn instrument(code: &str) -> Result<String> {
    syntax::rewrite(code, |semantic, edits| {
        let mut rewriter = WriteRewriter { code, lines: Lines::new(code), semantic, edits };
        for node in semantic.nodes().iter() {
            end_with_semicolon(node.kind(), code, rewriter.edits);
            rewriter.visit(node.id(), node.kind());
        }
    })
}

struct WriteRewriter<'a, 's> {
    code: &'a str,
    lines: Lines,
    semantic: &'a Semantic<'s>,
    edits: &'a mut Edits,
}

impl WriteRewriter<'_, '_> {
    fn visit(&mut self, id: NodeId, node: AstKind<'_>) {
        match node {
            AstKind::AssignmentExpression(assignment) => {
                if let Some(target) = assignment.left.as_simple_assignment_target() {
                    self.assignment(id, assignment.span, target, 0);
                }
            }
            AstKind::UpdateExpression(update) => {
                let step = if update.operator == UpdateOperator::Increment { 1 } else { -1 };
                let step = if update.prefix { 0 } else { step };
                self.assignment(id, update.span, &update.argument, step);
            }
            AstKind::StaticMemberExpression(member) if self.is_written(id) => {
                let key = quoted(&member.property.name);
                self.object(&member.object, "member", member.span, &format!("{key},"));
            }
            AstKind::ComputedMemberExpression(member)
                if self.is_written(id) && !member.object.is_super() =>
            {
                self.keyed("key", member.span, &member.object, &member.expression);
            }
            AstKind::CallExpression(call) if !self.is_in_chain(id) => {
                self.made(call.span, "null");
                self.mutation(call);
            }
            AstKind::ObjectExpression(object) => self.made(object.span, &self.key_sites(object)),
            AstKind::ArrayExpression(_) | AstKind::NewExpression(_) => {
                self.made(node.span(), "null");
            }
            _ => {}
        }
    }

    fn site(&self, span: Span) -> u64 {
        site(&self.lines, span)
    }

    fn text(&self, span: Span) -> String {
        quoted(&self.code[range(span)])
    }

    /// Passes an object through one of the functions of `__samerun.writes`.
    fn object(&mut self, object: &Expression<'_>, function: &str, written: Span, more: &str) {
        if !object.is_super() {
            let (site, text) = (self.site(written), self.text(written));
            let call = format!(" __samerun.writes.{function}({site},{text},{more}");
            self.edits.wrap(object.span(), call, ")");
        }
    }

    fn made(&mut self, span: Span, key_sites: &str) {
        let call = format!(" __samerun.writes.made({},{key_sites},", self.site(span));
        self.edits.wrap(span, call, ")");
    }

    fn key_sites(&self, object: &ObjectExpression<'_>) -> String {
        if self.lines.line(object.span.start) == self.lines.line(object.span.end) {
            return "null".into();
        }
        let keys = object.properties.iter().filter_map(|property| {
            let name = property.as_property()?.key.static_name()?;
            Some(format!("[{}]:{}", quoted(&name), self.site(property.span())))
        });
        format!("{{{}}}", keys.collect::<Vec<_>>().join(","))
    }

    fn mutation(&mut self, call: &CallExpression<'_>) {
        let Expression::StaticMemberExpression(method) = &call.callee else { return };
        let first = call.arguments.first().and_then(|first| first.as_expression());
        let (name, object) = (method.property.name.as_str(), &method.object);
        match (name, first) {
            ("assign", Some(target)) if object.is_specific_id("Object") => {
                let (site, text) = (self.site(call.span), self.text(target.span()));
                self.edits
                    .replace(method.span, format!(" __samerun.writes.assigner({site},{text})"));
            }
            ("set", Some(key)) if !object.is_super() => self.keyed("entry", call.span, object, key),
            ("push", _) if call.arguments.len() == 1 && first.is_some() => {
                self.object(object, "grows", object.span(), "");
            }
            _ if MUTATORS.contains(&name) => self.object(object, "changes", object.span(), ""),
            _ => {}
        }
    }

    /// Holds an object, and passes its key through one of the functions of `__samerun.writes`.
    fn keyed(
        &mut self,
        function: &str,
        whole: Span,
        object: &Expression<'_>,
        key: &Expression<'_>,
    ) {
        let (site, text) = (self.site(whole), self.text(object.span()));
        self.edits.wrap(object.span(), " __samerun.writes.hold(", ")");
        self.edits.wrap(key.span(), format!(" __samerun.writes.{function}({site},{text},("), "))");
    }

    fn assignment(
        &mut self,
        id: NodeId,
        span: Span,
        target: &SimpleAssignmentTarget<'_>,
        step: i8,
    ) {
        let (site, text) = (self.site(target.span()), self.text(target.span()));
        let variable = |name: &str, declaration: u64, is_undoable: bool| {
            let source = &self.code[range(target.span())];
            let access = format!(",()=>{source},__value=>{source}=__value");
            let access = if is_undoable && !source.contains('\n') { access.as_str() } else { "" };
            format!(
                "__samerun.writes.variable({site},{text},{},{declaration}{access}),",
                quoted(name)
            )
        };
        let before = match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(name) => {
                let Some(declaration) = self.outer_declaration(id, name) else { return };
                variable(&name.name, declaration, true)
            }
            SimpleAssignmentTarget::PrivateFieldExpression(member) => {
                // Only a static field is named through an identifier, as a rule.
                let is_static = member.object.is_identifier_reference();
                variable(&format!("#{}", member.field.name), site, is_static)
            }
            _ => String::new(),
        };
        self.edits.wrap(
            span,
            format!(" __samerun.writes.wrote({site},({before}"),
            format!("),{step})"),
        );
    }

    /// The site that declares a variable, unless that is in the function that holds `user`.
    fn outer_declaration(&self, user: NodeId, name: &IdentifierReference<'_>) -> Option<u64> {
        let (nodes, scoping) = (self.semantic.nodes(), self.semantic.scoping());
        // A global is declared nowhere.
        let Some(symbol) = scoping.get_reference(name.reference_id()).symbol_id() else {
            return Some(0);
        };
        let function = |inner| {
            nodes.ancestor_ids(inner).find(|&outer| {
                matches!(
                    nodes.kind(outer),
                    AstKind::Function(_) | AstKind::ArrowFunctionExpression(_)
                )
            })
        };
        (function(user) != function(scoping.symbol_declaration(symbol)))
            .then(|| self.site(scoping.symbol_span(symbol)))
    }

    fn is_written(&self, member: NodeId) -> bool {
        let nodes = self.semantic.nodes();
        let span = nodes.kind(member).span();
        match nodes.parent_kind(member) {
            AstKind::AssignmentExpression(assignment) => assignment.left.span() == span,
            AstKind::AssignmentTargetWithDefault(target) => target.binding.span() == span,
            AstKind::AssignmentTargetPropertyProperty(target) => target.binding.span() == span,
            AstKind::UnaryExpression(unary) => unary.operator == UnaryOperator::Delete,
            AstKind::UpdateExpression(_) | AstKind::ArrayAssignmentTarget(_) => true,
            _ => false,
        }
    }

    /// Wrapping a link of `a?.b().c` would stop the chain from being cut short.
    fn is_in_chain(&self, link: NodeId) -> bool {
        let nodes = self.semantic.nodes();
        let start = nodes.kind(link).span().start;
        nodes
            .ancestor_kinds(link)
            .take_while(|outer| outer.span().start == start)
            .any(|outer| matches!(outer, AstKind::ChainExpression(_)))
    }
}
