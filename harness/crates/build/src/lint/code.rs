//! Questions about one file's tree that several rules ask.

use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, BindingPattern, Expression};
use oxc_semantic::{NodeId, Semantic, SymbolId};
use oxc_span::{GetSpan, Span};

use crate::syntax::range;

/// How many names in a row are followed to what they stand for. It also ends a circle of them.
pub const MOST_HOPS: usize = 16;

pub struct LintedFile<'s, 'a> {
    pub semantic: &'s Semantic<'a>,
}

impl<'s, 'a> LintedFile<'s, 'a> {
    pub fn new(semantic: &'s Semantic<'a>) -> Self {
        Self { semantic }
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.semantic.nodes().iter().map(|node| node.id())
    }

    pub fn kind(&self, node: NodeId) -> AstKind<'a> {
        self.semantic.nodes().kind(node)
    }

    pub fn span(&self, node: NodeId) -> Span {
        self.kind(node).span()
    }

    pub fn text(&self, node: NodeId) -> &'a str {
        &self.semantic.source_text()[range(self.span(node))]
    }

    /// The node that uses this one, past parentheses and type assertions.
    pub fn user(&self, node: NodeId) -> NodeId {
        let is_wrapper = |node: &NodeId| {
            matches!(
                self.kind(*node),
                AstKind::ParenthesizedExpression(_)
                    | AstKind::TSAsExpression(_)
                    | AstKind::TSSatisfiesExpression(_)
                    | AstKind::TSNonNullExpression(_)
                    | AstKind::TSTypeAssertion(_)
                    | AstKind::ChainExpression(_)
            )
        };
        self.semantic.nodes().ancestor_ids(node).find(|node| !is_wrapper(node)).unwrap_or(node)
    }

    pub fn is_inside(&self, node: NodeId, outer: &impl GetSpan) -> bool {
        outer.span().contains_inclusive(self.span(node))
    }

    /// The call or `new` of which this node is the callee, and its arguments.
    pub fn call_of(&self, node: NodeId) -> Option<(NodeId, &'a [Argument<'a>])> {
        let call = self.user(node);
        let (callee, arguments) = match self.kind(call) {
            AstKind::CallExpression(call) => (&call.callee, &call.arguments),
            AstKind::NewExpression(new) => (&new.callee, &new.arguments),
            _ => return None,
        };
        self.is_inside(node, callee).then_some((call, arguments.as_slice()))
    }

    /// The object of `a.b` or `a[b]`, and the property where it is spelled out.
    pub fn member(&self, node: NodeId) -> Option<(NodeId, Option<&'a str>)> {
        match self.kind(node) {
            AstKind::StaticMemberExpression(it) => {
                Some((id(&it.object), Some(it.property.name.as_str())))
            }
            AstKind::ComputedMemberExpression(it) => {
                Some((id(&it.object), it.static_property_name().map(|name| name.as_str())))
            }
            AstKind::PrivateFieldExpression(it) => Some((id(&it.object), None)),
            _ => None,
        }
    }

    /// The `b` of `a.b`, which in a chain of calls may be lines below the `a`.
    pub fn property_span(&self, node: NodeId) -> Span {
        match self.kind(node) {
            AstKind::StaticMemberExpression(it) => it.property.span,
            other => other.span(),
        }
    }

    /// Whether a value is put here by a plain or compound assignment.
    pub fn is_assigned_to(&self, node: NodeId) -> bool {
        matches!(self.kind(self.user(node)), AstKind::AssignmentExpression(it) if self.is_inside(node, &it.left))
    }

    pub fn symbol(&self, node: NodeId) -> Option<SymbolId> {
        let AstKind::IdentifierReference(name) = self.kind(node) else { return None };
        self.semantic.scoping().get_reference(name.reference_id()).symbol_id()
    }

    pub fn declaration(&self, symbol: SymbolId) -> NodeId {
        self.semantic.scoping().symbol_declaration(symbol)
    }

    /// What a variable starts as, or the function or class that a name declares.
    pub fn initial_value(&self, symbol: SymbolId) -> Option<NodeId> {
        let declaration = self.declaration(symbol);
        match self.kind(declaration) {
            AstKind::VariableDeclarator(it) if it.id.is_binding_identifier() => {
                it.init.as_ref().map(id)
            }
            AstKind::Function(_) | AstKind::Class(_) => Some(declaration),
            _ => None,
        }
    }

    /// The same for a name that never stands for anything else.
    pub fn constant(&self, node: NodeId) -> Option<NodeId> {
        let symbol = self.symbol(node).filter(|symbol| !self.is_reassigned(*symbol))?;
        self.initial_value(symbol)
    }

    /// What an expression is, once constants are followed.
    pub fn resolved(&self, node: NodeId) -> NodeId {
        let steps = std::iter::successors(Some(node), |node| self.constant(*node));
        steps.take(MOST_HOPS).last().unwrap_or(node)
    }

    pub fn is_reassigned(&self, symbol: SymbolId) -> bool {
        self.semantic.scoping().symbol_is_mutated(symbol)
    }

    /// Whether `export` stands before a name's declaration. `export { name }` is a read like others.
    pub fn is_declared_exported(&self, symbol: SymbolId) -> bool {
        let mut outer = self.semantic.nodes().ancestor_kinds(self.declaration(symbol));
        let statement = outer.find(|kind| !matches!(kind, AstKind::VariableDeclaration(_)));
        matches!(
            statement,
            Some(AstKind::ExportDeclaration(_) | AstKind::ExportDefaultDeclaration(_))
        )
    }

    /// The functions around a node, from the innermost out.
    pub fn functions(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.semantic.nodes().ancestor_ids(node).filter(|outer| {
            matches!(self.kind(*outer), AstKind::Function(_) | AstKind::ArrowFunctionExpression(_))
        })
    }

    pub fn first_parameter(&self, function: NodeId) -> Option<&'a BindingPattern<'a>> {
        let parameters = match self.kind(function) {
            AstKind::Function(it) => &it.params,
            AstKind::ArrowFunctionExpression(it) => &it.params,
            _ => return None,
        };
        Some(&parameters.items.first()?.pattern)
    }

    /// The built-in that an expression stands for, such as `Math.sin`, through any aliases.
    pub fn global(&self, node: NodeId) -> Option<String> {
        self.global_within(node, MOST_HOPS)
    }

    /// The same for a variable, as in `const { sin } = Math`.
    pub fn global_in(&self, symbol: SymbolId) -> Option<String> {
        self.alias(symbol, MOST_HOPS)
    }

    fn global_within(&self, node: NodeId, hops: usize) -> Option<String> {
        let hops = hops.checked_sub(1)?;
        match (self.kind(node), self.symbol(node)) {
            (AstKind::IdentifierReference(name), None) => Some(name.name.to_string()),
            (_, Some(symbol)) => self.alias(symbol, hops),
            _ => {
                let (object, property) = self.member(node)?;
                Some(joined(&self.global_within(object, hops)?, property?))
            }
        }
    }

    fn alias(&self, symbol: SymbolId, hops: usize) -> Option<String> {
        let AstKind::VariableDeclarator(declarator) = self.kind(self.declaration(symbol)) else {
            return None;
        };
        let value = declarator.init.as_ref().filter(|_| !self.is_reassigned(symbol))?;
        picked(&declarator.id, symbol, self.global_within(id(value), hops)?)
    }
}

/// An expression's node, past parentheses and type assertions.
pub fn id(expression: &Expression<'_>) -> NodeId {
    match expression.get_inner_expression() {
        Expression::ChainExpression(chain) => chain.expression.node_id(),
        inner => inner.node_id(),
    }
}

pub fn argument(arguments: &[Argument<'_>], position: usize) -> Option<NodeId> {
    arguments.get(position)?.as_expression().map(id)
}

/// The part of the built-in `whole` that a pattern gives to a variable.
fn picked(pattern: &BindingPattern<'_>, symbol: SymbolId, whole: String) -> Option<String> {
    match pattern {
        BindingPattern::BindingIdentifier(name) => (name.symbol_id() == symbol).then_some(whole),
        BindingPattern::AssignmentPattern(with_default) => {
            picked(&with_default.left, symbol, whole)
        }
        BindingPattern::ObjectPattern(object) => object.properties.iter().find_map(|property| {
            picked(&property.value, symbol, joined(&whole, &property.key.static_name()?))
        }),
        BindingPattern::ArrayPattern(_) => None,
    }
}

pub fn is_global_object(name: &str) -> bool {
    matches!(name, "globalThis" | "window" | "self" | "global")
}

fn joined(object: &str, property: &str) -> String {
    if is_global_object(object) { property.into() } else { format!("{object}.{property}") }
}

/// The file that a node brings in.
pub fn request(node: AstKind<'_>) -> Option<(&str, Span)> {
    let literal = match node {
        AstKind::ImportDeclaration(it) if it.import_kind.is_value() => &it.source,
        AstKind::ExportFromDeclaration(it) if it.export_kind.is_value() => &it.source,
        AstKind::ExportAllDeclaration(it) if it.export_kind.is_value() => &it.source,
        AstKind::CallExpression(call) => call.common_js_require()?,
        AstKind::ImportExpression(import) => match &import.source {
            Expression::StringLiteral(literal) => &**literal,
            _ => return None,
        },
        _ => return None,
    };
    Some((literal.value.as_str(), literal.span))
}
