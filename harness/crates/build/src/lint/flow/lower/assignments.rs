//! Whatever puts a value somewhere: assignments, declarations and their patterns.

use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentExpression, AssignmentOperator, Expression};
use oxc_semantic::NodeId;

use super::expressions::Property;
use super::{Linking, Lowering};
use crate::lint::code::id;
use crate::lint::flow::program::{Key, Name, Op, Shape, Slot, Write};

#[derive(Clone, Copy)]
enum Target {
    Variable(Slot),
    Property(Slot, Property),
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn assignment(&mut self, assignment: &AssignmentExpression<'a>) -> Slot {
        let (left, right) = (assignment.left.node_id(), id(&assignment.right));
        if assignment.operator == AssignmentOperator::Assign {
            let value = self.value(right);
            let write = self.kind_of_write(left, right);
            self.bind(left, value, write);
            if let Some((_, filling)) = self.scope.missing.filter(|_| write == Write::Caches) {
                self.program.cache_fillings.push(self.place(filling));
            }
            if let Some((list, Some("length"))) = self.code.member(left)
                && assignment.right.is_number_0()
                && let Some(&list) = self.slots.get(&list)
            {
                self.emit(Op::Empty { list });
            }
            return value;
        } else if !assignment.operator.is_logical() {
            return self.update(left, Some(right));
        }
        let target = self.target(left);
        let old = self.held_by(target);
        let is_cache = assignment.operator != AssignmentOperator::LogicalAnd && self.makes(right);
        let fill = |this: &mut Self| {
            let value = this.value(right);
            this.put(target, value, if is_cache { Write::Caches } else { Write::Replaces }, left);
            value
        };
        let (new, ()) = self.branches(old, fill, |_| ());
        self.either([old, new])
    }

    fn kind_of_write(&self, left: NodeId, right: NodeId) -> Write {
        let place = self.code.text(left);
        let is_cache = match self.code.kind(right) {
            AstKind::LogicalExpression(it) if !it.operator.is_and() => {
                self.code.text(id(&it.left)) == place && self.makes(id(&it.right))
            }
            _ => self.scope.missing.is_some_and(|(empty, _)| empty == place) && self.makes(right),
        };
        if is_cache { Write::Caches } else { Write::Replaces }
    }

    /// Tells `table ??= build()` from `started ||= true`.
    fn makes(&self, value: NodeId) -> bool {
        matches!(
            self.code.kind(value),
            AstKind::CallExpression(_)
                | AstKind::NewExpression(_)
                | AstKind::ArrayExpression(_)
                | AstKind::ObjectExpression(_)
                | AstKind::AwaitExpression(_)
        )
    }

    /// `a++` or `a += operand`.
    pub(super) fn update(&mut self, place: NodeId, operand: Option<NodeId>) -> Slot {
        let target = self.target(place);
        let old = self.held_by(target);
        let operand = operand.map(|operand| self.value(operand));
        let new = self.derived(operand.into_iter().chain([old]));
        self.put(target, new, Write::Replaces, place);
        new
    }

    pub(super) fn delete(&mut self, place: NodeId) -> Slot {
        let (target, nothing) = (self.target(place), self.temporary());
        self.put(target, nothing, Write::Replaces, place);
        nothing
    }

    /// Gives a value to a name, a property or a pattern.
    pub(super) fn bind(&mut self, node: NodeId, value: Slot, write: Write) {
        match self.code.kind(node) {
            AstKind::ObjectPattern(it) => {
                for property in &it.properties {
                    let key = self.key(&property.key);
                    let part = self.property_of(value, key);
                    self.bind(property.value.node_id(), part, write);
                }
                if let Some(rest) = &it.rest {
                    self.bind_other_fields(rest.argument.node_id(), value, write);
                }
            }
            AstKind::ObjectAssignmentTarget(it) => {
                it.properties.iter().for_each(|field| self.bind(field.node_id(), value, write));
                if let Some(rest) = &it.rest {
                    self.bind_other_fields(rest.target.node_id(), value, write);
                }
            }
            AstKind::AssignmentTargetPropertyIdentifier(it) => {
                let name = self.program.name(it.binding.name.as_str());
                let part = self.load(value, Key::Named(name));
                self.bind_or(it.binding.node_id(), part, it.init.as_ref(), write);
            }
            AstKind::AssignmentTargetPropertyProperty(it) => {
                let key = self.key(&it.name);
                let part = self.property_of(value, key);
                self.bind(it.binding.node_id(), part, write);
            }
            AstKind::ArrayPattern(it) => {
                let items = it.elements.iter().flatten().map(|item| item.node_id());
                let rest = it.rest.as_ref().map(|rest| rest.argument.node_id());
                self.bind_items(items, rest, value, write);
            }
            AstKind::ArrayAssignmentTarget(it) => {
                let items = it.elements.iter().flatten().map(|item| item.node_id());
                let rest = it.rest.as_ref().map(|rest| rest.target.node_id());
                self.bind_items(items, rest, value, write);
            }
            AstKind::AssignmentPattern(it) => {
                self.bind_or(it.left.node_id(), value, Some(&it.right), write);
            }
            AstKind::AssignmentTargetWithDefault(it) => {
                self.bind_or(it.binding.node_id(), value, Some(&it.init), write);
            }
            _ => {
                let target = self.target(node);
                self.put(target, value, write, node);
            }
        }
    }

    pub(super) fn bind_or(
        &mut self,
        node: NodeId,
        mut value: Slot,
        default: Option<&Expression<'a>>,
        write: Write,
    ) {
        if let Some(default) = default {
            let default = self.expression(default);
            value = self.either([value, default]);
        }
        self.bind(node, value, write);
    }

    fn bind_items(
        &mut self,
        items: impl Iterator<Item = NodeId>,
        rest: Option<NodeId>,
        list: Slot,
        write: Write,
    ) {
        let item = self.load(list, Key::Items);
        items.for_each(|node| self.bind(node, item, write));
        if let Some(rest) = rest {
            let others = self.list_of([item], rest);
            self.bind(rest, others, write);
        }
    }

    fn bind_other_fields(&mut self, node: NodeId, from: Slot, write: Write) {
        let (to, effect) = (self.make(Shape::Record), self.effect(Write::Builds, node));
        self.emit(Op::Spread { to, from, effect });
        self.bind(node, to, write);
    }

    fn target(&mut self, node: NodeId) -> Target {
        match self.code.kind(node) {
            AstKind::BindingIdentifier(_) | AstKind::IdentifierReference(_) => {
                let variable = self.named(node);
                self.slots.insert(node, variable);
                Target::Variable(variable)
            }
            AstKind::TSAsExpression(it) => self.target(id(&it.expression)),
            AstKind::TSNonNullExpression(it) => self.target(id(&it.expression)),
            AstKind::TSSatisfiesExpression(it) => self.target(id(&it.expression)),
            AstKind::TSTypeAssertion(it) => self.target(id(&it.expression)),
            _ if self.is_module_exports(node) => Target::Variable(Slot::Exports(self.module)),
            _ => {
                let (object, property) = self.member(node);
                Target::Property(object, property)
            }
        }
    }

    pub(super) fn is_module_exports(&self, node: NodeId) -> bool {
        matches!(self.linking, Linking::Module { .. })
            && self.code.global(node).as_deref() == Some("module.exports")
    }

    fn held_by(&mut self, target: Target) -> Slot {
        match target {
            Target::Variable(variable) => self.read(variable),
            Target::Property(object, property) => self.property_of(object, property),
        }
    }

    fn put(&mut self, target: Target, value: Slot, write: Write, node: NodeId) {
        let mut effect = self.effect(write, node);
        match target {
            Target::Variable(variable) => {
                if let Slot::Global(name) = variable {
                    self.program.defined.insert(name);
                }
                self.emit(Op::Assign { variable, value, effect });
            }
            Target::Property(object, Property { name, chooser }) => {
                self.program.defined.insert(name);
                if let Some(chooser) = chooser {
                    effect.guard = Some(self.derived(effect.guard.into_iter().chain([chooser])));
                }
                if name == Name::ANY && write == Write::Replaces {
                    effect.write = if self.scope.repeats { Write::Sweeps } else { Write::Adds };
                }
                self.emit(Op::Store { object, name, value, effect });
            }
        }
    }
}
