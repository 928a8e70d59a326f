//! Turns operators into calls of `__samerun.operators`, which patching `Math` would not reach.

use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentExpression, AssignmentTarget, CallExpression, Expression};
use oxc_semantic::{NodeId, Semantic};
use oxc_span::{GetSpan, Span};

use super::{end_with_semicolon, quoted, site};
use crate::error::Result;
use crate::syntax::{self, Edits, Lines, range};

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Powers,
    /// Everything at which `js/ports.js` offers another way.
    All,
}

const OPERATORS: [&str; 16] =
    ["**", "+", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "|", "^", "<", "<=", ">", ">="];

pub fn instrument(code: &str, reach: Reach) -> Result<String> {
    syntax::rewrite(code, |semantic, edits| {
        let mut rewriter = OperatorRewriter { code, lines: Lines::new(code), reach, edits };
        // Nodes are listed before those in them, which is the order that edits need.
        for node in semantic.nodes().iter() {
            end_with_semicolon(node.kind(), code, rewriter.edits);
            match node.kind() {
                AstKind::BinaryExpression(binary) => {
                    rewriter.binary(binary.left.span(), binary.operator.as_str(), &binary.right);
                }
                AstKind::AssignmentExpression(assignment) => rewriter.compound(assignment),
                _ if reach == Reach::All => rewriter.other(node.id(), semantic),
                _ => {}
            }
        }
    })
}

struct OperatorRewriter<'a> {
    code: &'a str,
    lines: Lines,
    reach: Reach,
    edits: &'a mut Edits,
}

impl OperatorRewriter<'_> {
    /// The start of the call for an operator that lies in `gap`, if it is one to rewrite.
    fn call(&self, operator: &str, gap: Span) -> Option<String> {
        let wanted = if self.reach == Reach::All { &OPERATORS[..] } else { &OPERATORS[..1] };
        let offset = gap.start + self.code[range(gap)].find(operator)? as u32;
        let site = site(&self.lines, Span::empty(offset));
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

    fn other(&mut self, id: NodeId, semantic: &Semantic<'_>) {
        let nodes = semantic.nodes();
        match nodes.kind(id) {
            AstKind::CallExpression(call) => self.conversion(call, semantic),
            AstKind::IfStatement(branch) => self.pass("test", Some(&branch.test)),
            AstKind::ConditionalExpression(branch) => self.pass("test", Some(&branch.test)),
            AstKind::WhileStatement(repeat) => self.pass("test", Some(&repeat.test)),
            AstKind::DoWhileStatement(repeat) => self.pass("test", Some(&repeat.test)),
            AstKind::ForStatement(repeat) => self.pass("test", repeat.test.as_ref()),
            AstKind::LogicalExpression(logical)
                if !logical.operator.is_coalesce() && !is_in_test(id, semantic) =>
            {
                self.pass("test", Some(&logical.left));
            }
            AstKind::ReturnStatement(exit) => self.pass("result", exit.argument.as_ref()),
            AstKind::ArrowFunctionExpression(arrow) => {
                self.pass("result", arrow.body.as_expression());
            }
            AstKind::NumericLiteral(number) if !is_key(number.span, nodes.parent_kind(id)) => {
                let call = format!(" __samerun.constant({},", site(&self.lines, number.span));
                self.edits.wrap(number.span, call, ")");
            }
            AstKind::IdentifierReference(name)
                if name.name == "Float32Array"
                    && semantic.is_reference_to_global_variable(name)
                    && !matches!(nodes.parent_kind(id), AstKind::ObjectProperty(_)) =>
            {
                let site = site(&self.lines, name.span);
                self.edits.replace(name.span, format!("(__samerun.float32Array({site}))"));
            }
            _ => {}
        }
    }

    /// Passes a value through a function of `__samerun`, with its site and its source.
    fn pass(&mut self, function: &str, value: Option<&Expression<'_>>) {
        if let Some(span) = value.map(GetSpan::span) {
            let (site, text) = (site(&self.lines, span), quoted(&self.code[range(span)]));
            self.edits.wrap(span, format!(" __samerun.{function}({site},{text},("), "))");
        }
    }

    /// `Number(wide)` loses bits as a product does.
    fn conversion(&mut self, call: &CallExpression<'_>, semantic: &Semantic<'_>) {
        if let (Expression::Identifier(name), [only]) = (&call.callee, call.arguments.as_slice())
            && name.name == "Number"
            && semantic.is_reference_to_global_variable(name)
        {
            self.edits.replace(name.span, "__samerun.toNumber");
            self.edits.insert(only.span().start, format!("{},", site(&self.lines, name.span)));
        }
    }
}

/// Whether a logical expression is part of a branch's test, which is passed as a whole.
fn is_in_test(logical: NodeId, semantic: &Semantic<'_>) -> bool {
    let user = semantic.nodes().ancestor_kinds(logical).find(|outer| {
        use AstKind::{LogicalExpression, ParenthesizedExpression, UnaryExpression};
        !matches!(outer, LogicalExpression(_) | ParenthesizedExpression(_) | UnaryExpression(_))
    });
    matches!(
        user,
        Some(AstKind::IfStatement(_) | AstKind::WhileStatement(_) | AstKind::DoWhileStatement(_))
    )
}

fn is_key(literal: Span, parent: AstKind<'_>) -> bool {
    let key = match parent {
        AstKind::ObjectProperty(property) => &property.key,
        AstKind::BindingProperty(property) => &property.key,
        AstKind::AssignmentTargetPropertyProperty(property) => &property.name,
        AstKind::MethodDefinition(method) => &method.key,
        AstKind::PropertyDefinition(property) => &property.key,
        _ => return false,
    };
    key.span() == literal
}
