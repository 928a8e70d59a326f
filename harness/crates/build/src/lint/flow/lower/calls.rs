//! Calls, and the few built-ins that `built-ins.js` cannot describe.

use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, TaggedTemplateExpression};
use oxc_semantic::NodeId;

use super::Lowering;
use crate::lint::code::argument;
use crate::lint::flow::program::{Call, Key, Name, Op, Shape, Slot, Write};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn call(&mut self, node: NodeId, callee: NodeId, given: &[Argument<'a>]) -> Slot {
        let built_in = self.code.global(callee).unwrap_or_default();
        if built_in == "require"
            && let Some(exports) = argument(given, 0).and_then(|name| self.required(name))
        {
            return exports;
        }
        let mut call = self.callee(node, callee);
        for given in given {
            let value = match given.as_expression() {
                Some(expression) => self.expression(expression),
                None => self.value(given.node_id()),
            };
            if given.is_spread() || call.spread.is_some() {
                call.spread = Some(self.either(call.spread.into_iter().chain([value])));
            } else {
                call.arguments.push(value);
            }
        }
        let (result, first) = (call.result, call.arguments.first().copied());
        let method = self.code.member(callee).and_then(|(_, method)| method).unwrap_or_default();
        match (built_in.as_str(), method, call.this, first) {
            ("Object.assign", _, _, Some(to)) => {
                let effect = self.effect(Write::Replaces, node);
                for from in call.arguments[1..].iter().copied().chain(call.spread) {
                    self.emit(Op::Spread { to, from, effect });
                }
                return to;
            }
            ("crypto.getRandomValues", _, _, Some(object)) => {
                let effect = self.effect(Write::Sweeps, node);
                let value = self.derived([result]);
                self.emit(Op::Store { object, name: Name::ANY, value, effect });
                self.emit(Op::Copy { to: result, from: object });
                return result;
            }
            ("JSON.parse" | "Date", ..) => {
                let to = self.derived(call.arguments.iter().copied().chain(call.spread));
                self.emit(Op::Make { to, shape: Shape::Unseen });
                return to;
            }
            ("structuredClone", ..) => self.emit(Op::Make { to: result, shape: Shape::Unseen }),
            (_, "split" | "match", ..) => self.emit(Op::Make { to: result, shape: Shape::List }),
            (_, "call" | "apply" | "bind", Some(function), _) => {
                self.indirect_call(method, function, &call);
                // The game may have a method of the same name, which is then called as usual.
                call.is_tentative = true;
            }
            _ => {}
        }
        let emptied = call.this.filter(|_| self.empties(method, given));
        self.emit(Op::Call(Box::new(call)));
        emptied.into_iter().for_each(|list| self.emit(Op::Empty { list }));
        if built_in.starts_with("Math.") { self.derived([result]) } else { result }
    }

    /// A call that has no arguments yet.
    pub(super) fn call_to(&mut self, callee: Slot, this: Option<Slot>, node: NodeId) -> Call {
        Call {
            result: self.temporary(),
            callee,
            this,
            arguments: Vec::new(),
            spread: None,
            method: None,
            is_new: false,
            is_tentative: false,
            guard: self.scope.guard,
            place: self.place(node),
        }
    }

    fn callee(&mut self, node: NodeId, callee: NodeId) -> Call {
        let is_super = |node| matches!(self.code.kind(node), AstKind::Super(_));
        let is_new = matches!(self.code.kind(node), AstKind::NewExpression(_));
        match self.code.member(callee) {
            Some((owner, _)) if !is_new && self.model(callee).is_none() => {
                let is_inherited = is_super(owner);
                let (object, property) = self.member(callee);
                let function = self.property_of(object, property);
                self.slots.insert(callee, function);
                let this = if is_inherited { self.scope.this } else { object };
                Call { method: Some(property.name), ..self.call_to(function, Some(this), callee) }
            }
            _ if is_super(callee) => {
                let class = self.either(self.scope.superclass);
                self.call_to(class, Some(self.scope.this), node)
            }
            _ => {
                let function = self.value(callee);
                Call { is_new, ..self.call_to(function, None, node) }
            }
        }
    }

    /// `function.call(...)`, `function.apply(...)` or `function.bind(...)`.
    fn indirect_call(&mut self, method: &str, function: Slot, outer: &Call) {
        let mut arguments = outer.arguments.iter().copied();
        let this = arguments.next();
        let mut call = Call { callee: function, this, method: None, ..outer.clone() };
        call.arguments = arguments.collect();
        if method == "bind" {
            let from = self.bound(call);
            return self.emit(Op::Copy { to: outer.result, from });
        } else if method == "apply" {
            call.spread = call.arguments.pop().map(|list| self.load(list, Key::Items));
        }
        self.emit(Op::Call(Box::new(call)));
    }

    /// Whether a list keeps none of its items through this method.
    fn empties(&self, method: &str, given: &[Argument<'a>]) -> bool {
        let is_length = |node| matches!(self.code.member(node), Some((_, Some("length"))));
        match (method, given) {
            ("clear", []) | ("fill" | "set", [_]) => true,
            ("pop" | "shift", []) => self.scope.drains,
            ("splice", [start, rest @ ..]) => {
                start.as_expression().is_some_and(|start| start.is_number_0())
                    && (rest.is_empty() || argument(rest, 0).is_some_and(is_length))
            }
            _ => false,
        }
    }

    pub(super) fn tagged_template(
        &mut self,
        template: &TaggedTemplateExpression<'a>,
        node: NodeId,
    ) -> Slot {
        let tag = self.expression(&template.tag);
        let mut call = self.call_to(tag, None, node);
        call.arguments.push(self.list_of([], node));
        call.arguments.extend(template.quasi.expressions.iter().map(|it| self.expression(it)));
        let result = call.result;
        self.emit(Op::Call(Box::new(call)));
        result
    }
}
