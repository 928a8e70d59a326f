//! Turns operators into calls of `__samerun.operators`, which patching `Math` would not reach.

use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentExpression, AssignmentTarget, CallExpression, Expression};
use oxc_semantic::Semantic;
use oxc_span::{GetSpan, Span};

use super::{end_with_semicolon, site};
use crate::error::Result;
use crate::syntax::{self, Edits, Lines, range};

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Powers,
    /// The operators of `js/ports.js`, and `Number(x)`.
    All,
}

const OPERATORS: [&str; 16] =
    ["**", "+", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "|", "^", "<", "<=", ">", ">="];

pub fn instrument(code: &str, reach: Reach) -> Result<String> {
    syntax::rewrite(code, |semantic, edits| {
        let mut rewriter = Rewriter { code, lines: Lines::new(code), reach, edits };
        // Nodes are listed before those in them, which is the order that edits need.
        for node in semantic.nodes().iter() {
            end_with_semicolon(node.kind(), code, rewriter.edits);
            match node.kind() {
                AstKind::BinaryExpression(binary) => {
                    rewriter.binary(binary.left.span(), binary.operator.as_str(), &binary.right);
                }
                AstKind::AssignmentExpression(assignment) => rewriter.compound(assignment),
                AstKind::CallExpression(call) if reach == Reach::All => {
                    rewriter.conversion(call, semantic);
                }
                _ => {}
            }
        }
    })
}

struct Rewriter<'a> {
    code: &'a str,
    lines: Lines,
    reach: Reach,
    edits: &'a mut Edits,
}

impl Rewriter<'_> {
    /// The start of the call for an operator that lies in `gap`, if it is one to rewrite.
    fn call(&self, operator: &str, gap: Span) -> Option<String> {
        let wanted = if self.reach == Reach::All { &OPERATORS[..] } else { &OPERATORS[..1] };
        let offset = gap.start + self.code[range(gap)].find(operator)? as u32;
        let site = site(&self.lines, offset);
        wanted.contains(&operator).then(|| format!(" __samerun.operators[\"{operator}\"]({site},"))
    }

    fn binary(&mut self, left: Span, operator: &str, right: &Expression<'_>) {
        let gap = Span::new(left.end, right.span().start);
        if let Some(call) = self.call(operator, gap) {
            self.edits.wrap(Span::new(left.start, right.span().end), call, ")");
            self.edits.replace(gap, ",");
        }
    }

    fn compound(&mut self, assignment: &AssignmentExpression<'_>) {
        let Some(operator) = assignment.operator.to_binary_operator() else { return };
        let (target, value) = (assignment.left.span(), assignment.right.span());
        // The target may be in parentheses, which its span leaves out.
        let between = &self.code[range(Span::new(target.end, value.start))];
        let Some(at) = between.find(assignment.operator.as_str()) else { return };
        let gap = Span::new(target.end + at as u32, value.start);
        let Some(call) = self.call(operator.as_str(), gap) else { return };
        let mut hold = |part: &Expression<'_>| {
            self.edits.wrap(part.span(), " __samerun.push((", "))");
        };
        let old = match &assignment.left {
            AssignmentTarget::AssignmentTargetIdentifier(name) => name.name.to_string(),
            AssignmentTarget::StaticMemberExpression(member) if member.object.is_super() => {
                format!("super.{}", member.property.name)
            }
            AssignmentTarget::StaticMemberExpression(member) => {
                hold(&member.object);
                format!("__samerun.pop().{}", member.property.name)
            }
            AssignmentTarget::PrivateFieldExpression(member) => {
                hold(&member.object);
                format!("__samerun.pop().#{}", member.field.name)
            }
            AssignmentTarget::ComputedMemberExpression(member) if member.object.is_super() => {
                hold(&member.expression);
                "super[__samerun.pop()]".into()
            }
            AssignmentTarget::ComputedMemberExpression(member) => {
                hold(&member.object);
                hold(&member.expression);
                "__samerun.popMember()".into()
            }
            _ => return,
        };
        self.edits.replace(gap, format!("={call}{old},"));
        self.edits.append(value.end, ")");
    }

    /// `Number(wide)` loses bits as a product does.
    fn conversion(&mut self, call: &CallExpression<'_>, semantic: &Semantic<'_>) {
        if let (Expression::Identifier(name), [only]) = (&call.callee, call.arguments.as_slice())
            && name.name == "Number"
            && semantic.is_reference_to_global_variable(name)
        {
            self.edits.replace(name.span, "__samerun.toNumber");
            self.edits
                .insert(only.span().start, format!("{},", site(&self.lines, name.span.start)));
        }
    }
}
