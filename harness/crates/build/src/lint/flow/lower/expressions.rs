//! Expressions. Each gives the slot that holds its value.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    BinaryOperator, Expression, ObjectExpression, ObjectPropertyKind, PropertyKey, PropertyKind,
    UnaryOperator,
};
use oxc_ast_visit::Visit;
use oxc_semantic::NodeId;

use super::{Linking, Lowering};
use crate::lint::code::id;
use crate::lint::flow::program::{ITERATOR, Key, Name, Op, Shape, Slot, Write, local};

/// A property's name, or `Name::ANY` and the value that chooses it.
#[derive(Clone, Copy)]
pub(super) struct Property {
    pub name: Name,
    pub chooser: Option<Slot>,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn expression(&mut self, expression: &Expression<'a>) -> Slot {
        self.value(id(expression))
    }

    pub(super) fn value(&mut self, node: NodeId) -> Slot {
        let slot = self.model(node).unwrap_or_else(|| self.evaluate(node));
        self.slots.insert(node, slot);
        slot
    }

    fn evaluate(&mut self, node: NodeId) -> Slot {
        match self.code.kind(node) {
            AstKind::IdentifierReference(name) => self.identifier(node, name.name.as_str()),
            AstKind::ThisExpression(_) => self.scope.this,
            AstKind::Super(_) => {
                let class = self.either(self.scope.superclass);
                let prototype = self.load(class, Key::Named(Name::PROTOTYPE));
                self.either([class, prototype])
            }
            AstKind::StaticMemberExpression(_)
            | AstKind::ComputedMemberExpression(_)
            | AstKind::PrivateFieldExpression(_) => {
                let (object, property) = self.member(node);
                self.property_of(object, property)
            }
            AstKind::ArrayExpression(it) => {
                // A table of constants may have thousands, and nothing flows from them.
                let items = it.elements.iter().filter_map(|item| match item.as_expression() {
                    Some(item) => (!item.is_literal()).then(|| id(item)),
                    None => Some(item.node_id()),
                });
                let items: Vec<Slot> = items.map(|item| self.value(item)).collect();
                self.list_of(items, node)
            }
            AstKind::SpreadElement(it) => {
                let list = self.expression(&it.argument);
                self.load(list, Key::Items)
            }
            AstKind::ObjectExpression(it) => self.record(it, node),
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => self.function(node),
            AstKind::Class(it) => self.class(it, node),
            AstKind::CallExpression(it) => self.call(node, id(&it.callee), &it.arguments),
            AstKind::NewExpression(it) => self.call(node, id(&it.callee), &it.arguments),
            AstKind::TaggedTemplateExpression(it) => self.tagged_template(it, node),
            AstKind::ImportExpression(it) => {
                self.required(id(&it.source)).unwrap_or_else(|| self.temporary())
            }
            AstKind::AssignmentExpression(it) => self.assignment(it),
            AstKind::UpdateExpression(it) => self.update(it.argument.node_id(), None),
            AstKind::UnaryExpression(it) => match it.operator {
                UnaryOperator::Delete => self.delete(id(&it.argument)),
                UnaryOperator::Typeof | UnaryOperator::Void => {
                    self.expression(&it.argument);
                    self.temporary()
                }
                _ => {
                    let operand = self.expression(&it.argument);
                    self.derived([operand])
                }
            },
            AstKind::BinaryExpression(it) => {
                let (left, right) = (self.expression(&it.left), self.expression(&it.right));
                // `in` looks at keys, and a list that is added to text gives its items.
                let opened = match (&it.left, &it.right) {
                    _ if it.operator.is_in() => Some(right),
                    _ if it.operator != BinaryOperator::Addition => None,
                    (Expression::StringLiteral(_), _) => Some(right),
                    (_, other) => other.is_string_literal().then_some(left),
                };
                let keys = opened.map(|it| self.load(it, Key::Count));
                self.derived([left, right].into_iter().chain(keys))
            }
            AstKind::TemplateLiteral(it) => {
                let parts: Vec<Slot> =
                    it.expressions.iter().map(|it| self.expression(it)).collect();
                let whole = self.either(parts);
                self.load(whole, Key::Count)
            }
            AstKind::LogicalExpression(it) => {
                let left = self.expression(&it.left);
                let (right, ()) = self.branches(left, |this| this.expression(&it.right), |_| ());
                self.either([left, right])
            }
            AstKind::ConditionalExpression(it) => {
                let test = self.expression(&it.test);
                let (one, other) = self.branches(
                    test,
                    |this| this.expression(&it.consequent),
                    |this| this.expression(&it.alternate),
                );
                let to = self.either([one, other]);
                self.emit(Op::Derive { to, from: test });
                to
            }
            AstKind::SequenceExpression(it) => {
                let last = it.expressions.iter().fold(None, |_, part| Some(self.expression(part)));
                self.either(last)
            }
            AstKind::AwaitExpression(it) => self.expression(&it.argument),
            AstKind::YieldExpression(it) => {
                let given = it.argument.as_ref().map(|value| self.expression(value));
                let items = given.map(|it_gives| match it.delegate {
                    true => self.load(it_gives, Key::Items),
                    false => it_gives,
                });
                let list = self.list_of(items, node);
                self.give(list);
                self.temporary()
            }
            AstKind::TSNonNullExpression(it) => self.expression(&it.expression),
            AstKind::JSXElement(it) => self.markup(|inner| inner.visit_jsx_element(it)),
            AstKind::JSXFragment(it) => self.markup(|inner| inner.visit_jsx_fragment(it)),
            _ => self.temporary(),
        }
    }

    fn identifier(&mut self, node: NodeId, name: &str) -> Slot {
        let is_module = matches!(self.linking, Linking::Module { .. });
        match name {
            _ if self.code.symbol(node).is_some() => {}
            "undefined" | "NaN" | "Infinity" => return self.temporary(),
            "exports" if is_module => return Slot::Exports(self.module),
            "arguments" => {
                self.program.functions[self.scope.arguments_of].uses_arguments = true;
                let every = Slot::Local(self.scope.arguments_of, local::EVERY_ARGUMENT);
                return self.list_of([every], node);
            }
            _ => {}
        }
        let variable = self.named(node);
        let value = self.read(variable);
        if self.ends_deep_copy(node, name) { self.derived([value]) } else { value }
    }

    /// A function that calls itself and asks for its parameter's type gives it back only if it is no object.
    fn ends_deep_copy(&self, node: NodeId, name: &str) -> bool {
        let code = self.code;
        let is_result = matches!(
            code.kind(code.user(node)),
            AstKind::ReturnStatement(_) | AstKind::ConditionalExpression(_)
        );
        let Some(function) = code.functions(node).next().filter(|_| is_result) else {
            return false;
        };
        let own_name = match (code.kind(function), code.kind(code.user(function))) {
            (_, AstKind::VariableDeclarator(it)) => it.id.get_binding_identifier(),
            (AstKind::Function(it), _) => it.id.as_ref(),
            _ => None,
        };
        let parameter = code.first_parameter(function).and_then(|it| it.get_binding_identifier());
        let mut uses =
            own_name.into_iter().flat_map(|it| code.semantic.symbol_references(it.symbol_id()));
        parameter.is_some_and(|it| it.name == name)
            && uses.any(|it| code.is_inside(it.node_id(), &code.span(function)))
            && [format!("typeof {name}"), format!("isArray({name})")]
                .iter()
                .any(|test| code.text(function).contains(test))
    }

    pub(super) fn read(&mut self, variable: Slot) -> Slot {
        if matches!(variable, Slot::Local(owner, _) if owner == self.scope.function) {
            return variable;
        }
        let to = self.temporary();
        self.emit(Op::Read { to, variable });
        to
    }

    fn markup(&mut self, visit: impl FnOnce(&mut Outermost)) -> Slot {
        let mut inner = Outermost(Vec::new());
        visit(&mut inner);
        let values: Vec<Slot> = inner.0.into_iter().map(|node| self.value(node)).collect();
        self.derived(values)
    }

    /// The object and the property of `a.b`, `a[b]` or `a.#b`.
    pub(super) fn member(&mut self, node: NodeId) -> (Slot, Property) {
        let object = match self.code.member(node) {
            Some((_, Some("exports"))) if self.is_module_exports(node) => {
                let module = self.make(Shape::Record);
                let exports = self.program.name("exports");
                self.build(module, exports, Slot::Exports(self.module), node);
                module
            }
            Some((object, _)) => self.value(object),
            None => self.temporary(),
        };
        let property = match self.code.kind(node) {
            AstKind::StaticMemberExpression(it) => self.fixed(it.property.name.as_str()),
            AstKind::PrivateFieldExpression(it) => self.fixed(&format!("#{}", it.field.name)),
            AstKind::ComputedMemberExpression(it) => self.computed(&it.expression),
            _ => Property { name: Name::ANY, chooser: None },
        };
        (object, property)
    }

    fn fixed(&mut self, name: &str) -> Property {
        Property { name: self.program.name(name), chooser: None }
    }

    fn computed(&mut self, key: &Expression<'a>) -> Property {
        match self.code.kind(self.code.resolved(id(key))) {
            AstKind::StringLiteral(text) => self.fixed(text.value.as_str()),
            AstKind::NumericLiteral(number) => self.fixed(&number.value.to_string()),
            _ if self.code.global(id(key)).as_deref() == Some(ITERATOR) => self.fixed(ITERATOR),
            _ => Property { name: Name::ANY, chooser: Some(self.expression(key)) },
        }
    }

    pub(super) fn key(&mut self, key: &PropertyKey<'a>) -> Property {
        match (key, key.as_expression()) {
            (_, Some(expression)) => self.computed(expression),
            (PropertyKey::PrivateIdentifier(it), _) => self.fixed(&format!("#{}", it.name)),
            _ => self.fixed(&key.static_name().unwrap_or_default()),
        }
    }

    pub(super) fn property_of(&mut self, object: Slot, property: Property) -> Slot {
        let Some(from) = property.chooser else {
            return self.load(object, Key::Named(property.name));
        };
        let to = self.load(object, Key::Computed);
        self.emit(Op::Derive { to, from });
        to
    }

    fn record(&mut self, literal: &ObjectExpression<'a>, node: NodeId) -> Slot {
        let record = self.make(Shape::Record);
        for property in &literal.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(it) => {
                    let Property { name, chooser } = self.key(&it.key);
                    let value = self.expression(&it.value);
                    let name = self.stored_as(name, it.kind);
                    self.build(record, name, value, node);
                    if let Some(chooser) = chooser {
                        let chosen = self.derived([chooser]);
                        self.build(record, name, chosen, node);
                    }
                }
                ObjectPropertyKind::SpreadProperty(it) => {
                    let from = self.expression(&it.argument);
                    let effect = self.effect(Write::Builds, node);
                    self.emit(Op::Spread { to: record, from, effect });
                }
            }
        }
        record
    }

    /// Accessors are kept under names of their own, and called where the property is used.
    pub(super) fn stored_as(&mut self, name: Name, kind: PropertyKind) -> Name {
        let prefix = match kind {
            PropertyKind::Init => return name,
            PropertyKind::Get => "get",
            PropertyKind::Set => "set",
        };
        let text = format!("{prefix} {}", self.program.text(name));
        let accessor = self.program.name(&text);
        match kind {
            PropertyKind::Get => self.program.getters.insert(name, accessor),
            _ => self.program.setters.insert(name, accessor),
        };
        accessor
    }
}

/// The expressions in a node, without those inside them.
struct Outermost(Vec<NodeId>);

impl<'a> Visit<'a> for Outermost {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        self.0.push(id(expression));
    }
}
