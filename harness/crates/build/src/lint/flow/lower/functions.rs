//! Functions and classes.

use oxc_ast::AstKind;
use oxc_ast::ast::{Class, ClassElement, FormalParameters, MethodDefinitionKind, PropertyKind};
use oxc_semantic::NodeId;

use super::{Lowering, Scope};
use crate::lint::flow::program::{
    BUILT_INS, Call, Function, FunctionId, Key, Name, Op, Shape, Slot, Write, local,
};

/// How many arguments keep their positions through `bind` or an implicit constructor.
const FORWARDED: usize = 6;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn function(&mut self, node: NodeId) -> Slot {
        let function = self.function_with(node, |_| ());
        let closure = self.make(Shape::Function(function));
        if let AstKind::Function(it) = self.code.kind(node)
            && let Some(name) = &it.id
        {
            self.bind(name.node_id(), closure, Write::Builds);
        }
        closure
    }

    /// `prologue` runs before the function's own statements.
    fn function_with(&mut self, node: NodeId, prologue: impl FnOnce(&mut Self)) -> FunctionId {
        let (parameters, body, expression) = match self.code.kind(node) {
            AstKind::ArrowFunctionExpression(it) => {
                (&it.params, it.body.as_function_body(), it.body.as_expression())
            }
            AstKind::Function(it) => (&it.params, it.body.as_deref(), None),
            _ => return self.new_function(0, prologue),
        };
        let outer = (self.scope.this, self.scope.arguments_of);
        self.new_function(parameters.items.len(), |this| {
            this.owners.insert(node, this.scope.function);
            if matches!(this.code.kind(node), AstKind::ArrowFunctionExpression(_)) {
                (this.scope.this, this.scope.arguments_of) = outer;
            }
            this.scope.repeats = matches!(this.code.kind(this.code.user(node)),
                AstKind::CallExpression(call) if !this.code.is_inside(node, &call.callee));
            this.parameters(parameters);
            prologue(this);
            body.into_iter().for_each(|body| this.statements(&body.statements));
            if let Some(expression) = expression {
                let value = this.expression(expression);
                this.give(value);
            }
        })
    }

    fn new_function(&mut self, parameters: usize, body: impl FnOnce(&mut Self)) -> FunctionId {
        let function = self.program.functions.len();
        self.program.functions.push(Function {
            locals: local::FIRST_PARAMETER + parameters,
            parameters,
            is_model: self.module == BUILT_INS,
            ..Function::default()
        });
        let mut inner = Scope::new(function, Slot::Local(function, local::THIS));
        inner.superclass = self.scope.superclass;
        let outer = std::mem::replace(&mut self.scope, inner);
        body(self);
        self.scope = outer;
        function
    }

    fn parameters(&mut self, parameters: &FormalParameters<'a>) {
        let function = self.scope.function;
        for (parameter, index) in parameters.items.iter().zip(local::FIRST_PARAMETER..) {
            let (node, value) = (parameter.pattern.node_id(), Slot::Local(function, index));
            self.bind_or(node, value, parameter.initializer.as_deref(), Write::Builds);
            if let Some(name) = parameter.pattern.get_binding_identifier()
                && (parameter.accessibility.is_some() || parameter.readonly)
            {
                let (field, value) = (self.program.name(name.name.as_str()), self.named(node));
                self.build(self.scope.this, field, value, node);
            }
        }
        if let Some(rest) = &parameters.rest {
            let node = rest.rest.argument.node_id();
            let list = self.list_of([Slot::Local(function, local::OTHER_ARGUMENTS)], node);
            self.bind(node, list, Write::Builds);
        }
    }

    /// Makes a value one of the function's results.
    pub(super) fn give(&mut self, from: Slot) {
        let to = Slot::Local(self.scope.function, local::RESULT);
        self.emit(Op::Copy { to, from });
        self.scope.guard.into_iter().for_each(|from| self.emit(Op::Derive { to, from }));
    }

    /// What `bind` returns: a function that makes this call, with its own arguments added.
    pub(super) fn bound(&mut self, call: Call) -> Slot {
        let function = self.new_function(FORWARDED, |this| {
            let result = this.forward(call);
            this.give(result);
        });
        self.program.functions[function].is_model = true;
        self.make(Shape::Function(function))
    }

    fn forward(&mut self, mut call: Call) -> Slot {
        let own = |index| Slot::Local(self.scope.function, index);
        call.arguments.extend((0..FORWARDED).map(|index| own(local::FIRST_PARAMETER + index)));
        call.spread = Some(own(local::OTHER_ARGUMENTS));
        let result = self.temporary();
        self.emit(Op::Call(Box::new(Call { result, guard: None, ..call })));
        result
    }

    pub(super) fn class(&mut self, class: &Class<'a>, node: NodeId) -> Slot {
        let superclass = class.heritage.as_ref().map(|it| self.expression(&it.expression));
        let outer = (std::mem::replace(&mut self.scope.superclass, superclass), self.scope.this);
        let constructor = self.constructor(class, node);
        self.program.functions[constructor].is_class = true;
        let made = self.make(Shape::Function(constructor));
        let prototype = self.load(made, Key::Named(Name::PROTOTYPE));
        if let Some(superclass) = superclass {
            let inherited = self.load(superclass, Key::Named(Name::PROTOTYPE));
            self.build(prototype, Name::PARENT, inherited, node);
            self.build(made, Name::PARENT, superclass, node);
        }
        if let Some(name) = &class.id {
            self.bind(name.node_id(), made, Write::Builds);
        }
        self.scope.this = made;
        for element in &class.body.body {
            match element {
                ClassElement::MethodDefinition(it) => {
                    let kind = match it.kind {
                        MethodDefinitionKind::Constructor => continue,
                        MethodDefinitionKind::Method => PropertyKind::Init,
                        MethodDefinitionKind::Get => PropertyKind::Get,
                        MethodDefinitionKind::Set => PropertyKind::Set,
                    };
                    let name = self.key(&it.key).name;
                    let name = self.stored_as(name, kind);
                    let method = self.function(it.value.node_id());
                    self.build(if it.r#static { made } else { prototype }, name, method, node);
                }
                ClassElement::StaticBlock(it) => self.statements(&it.body),
                _ if element.r#static() => self.field(element),
                _ => {}
            }
        }
        (self.scope.superclass, self.scope.this) = outer;
        made
    }

    fn constructor(&mut self, class: &Class<'a>, node: NodeId) -> FunctionId {
        let elements = &class.body.body;
        let fields = |this: &mut Self| {
            elements.iter().filter(|it| !it.r#static()).for_each(|it| this.field(it));
        };
        let written = elements.iter().find_map(|element| match element {
            ClassElement::MethodDefinition(it) if it.kind.is_constructor() => {
                it.value.body.is_some().then(|| it.value.node_id())
            }
            _ => None,
        });
        match written {
            Some(function) => self.function_with(function, fields),
            None => self.new_function(FORWARDED, |this| {
                if let Some(superclass) = this.scope.superclass {
                    let call = this.call_to(superclass, Some(this.scope.this), node);
                    this.forward(call);
                }
                fields(this);
            }),
        }
    }

    fn field(&mut self, element: &ClassElement<'a>) {
        let (key, value) = match element {
            ClassElement::PropertyDefinition(it) => (&it.key, &it.value),
            ClassElement::AccessorProperty(it) => (&it.key, &it.value),
            _ => return,
        };
        if let Some(value) = value {
            let (name, value) = (self.key(key).name, self.expression(value));
            self.build(self.scope.this, name, value, element.node_id());
        }
    }
}
