//! What a page's top-level variables are given, and which of them change. Scripts share only names,
//! so functions, classes and properties are all known by name.

use std::collections::{HashMap, HashSet};

use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentOperator, ObjectPropertyKind};
use oxc_semantic::NodeId;

use crate::lint::code::{LintedFile, argument, id, is_global_object};

/// How far into an expression is looked.
const DEPTH: usize = 8;
const MUTATORS: [&str; 10] =
    ["push", "unshift", "add", "set", "fill", "pop", "shift", "splice", "delete", "clear"];

#[derive(Clone, Debug)]
pub enum Given {
    Plain,
    /// A function, or `this`.
    Opaque,
    /// A top-level name, or one of the browser's.
    Name(String),
    Parameter(String),
    Member(Box<Given>, String),
    Item(Box<Given>),
    Call(Box<Given>),
    New(Box<Given>),
    Arithmetic(Vec<Given>),
    Either(Vec<Given>),
    List(Vec<Given>),
    Record(Vec<(String, Given)>),
}

/// A variable, or every property of one name.
#[derive(Debug, Default)]
pub struct Holder {
    pub given: Vec<Given>,
    /// Whether a function changes it, or something inside it.
    pub is_changed: bool,
    /// Whether it is itself assigned, and not only something inside it.
    pub is_assigned: bool,
    /// Whether it builds on itself, as in `x += 1`.
    pub accumulates: bool,
    /// Whether it is itself counted with, which shows it to be a number or a text.
    pub is_scalar: bool,
}

#[derive(Debug, Default)]
pub struct Values {
    /// The top-level names, in the order of the text.
    pub order: Vec<String>,
    /// Those that a declaration makes. The others only exist once they are assigned.
    pub declared: HashSet<String>,
    pub loop_counters: HashSet<String>,
    pub variables: HashMap<String, Holder>,
    pub properties: HashMap<String, Holder>,
    pub results: HashMap<String, Vec<Given>>,
    /// For a class or a constructor, the properties that it gives `this`.
    pub fields: HashMap<String, Vec<(String, Given)>>,
    pub superclasses: HashMap<String, Given>,
    /// The names of the properties that hold functions.
    pub methods: HashSet<String>,
}

impl Values {
    pub fn read(&mut self, code: &LintedFile<'_, '_>) {
        for node in code.nodes() {
            match code.kind(node) {
                AstKind::VariableDeclarator(it) => {
                    let Some(name) = top_level_name(code, it.id.node_id()) else { continue };
                    self.declared.insert(name.into());
                    let value = it.init.as_ref().map(|value| given(code, id(value), DEPTH));
                    self.variable(name).given.extend(value);
                    self.note_loop(code, code.user(node), name);
                }
                AstKind::Function(_) | AstKind::Class(_) => self.read_callable(code, node),
                AstKind::AssignmentExpression(it) => {
                    let is_plain =
                        it.operator == AssignmentOperator::Assign || it.operator.is_logical();
                    let value = is_plain.then(|| given(code, id(&it.right), DEPTH));
                    self.change(code, it.left.node_id(), value);
                    if let Some(name) = top_level_name(code, it.left.node_id()) {
                        self.variable(name).is_assigned = true;
                        self.note_loop(code, node, name);
                    }
                }
                AstKind::UpdateExpression(it) => self.change(code, it.argument.node_id(), None),
                AstKind::CallExpression(call) => {
                    let Some((object, Some(method))) = code.member(id(&call.callee)) else {
                        continue;
                    };
                    if MUTATORS.contains(&method) {
                        let last =
                            argument(&call.arguments, call.arguments.len().saturating_sub(1));
                        let item = last.map(|item| given(code, item, DEPTH));
                        let adds = ["push", "unshift"].contains(&method);
                        self.change(code, object, Some(Given::Either(Vec::new())));
                        if let Some(holder) = self.holder(code, object).filter(|_| adds) {
                            holder.given.push(Given::List(Vec::from_iter(item)));
                        }
                    }
                }
                AstKind::PropertyDefinition(it) if !it.r#static => {
                    let value =
                        it.value.as_ref().map_or(Given::Plain, |it| given(code, id(it), DEPTH));
                    if let Some((owner, name)) = owner(code, node).zip(it.key.static_name()) {
                        self.fields.entry(owner.into()).or_default().push((name.into(), value));
                    }
                }
                AstKind::FormalParameter(it) if it.accessibility.is_some() || it.readonly => {
                    if let Some((owner, name)) =
                        owner(code, node).zip(it.pattern.get_binding_identifier())
                    {
                        let field =
                            (name.name.to_string(), Given::Parameter(name.name.to_string()));
                        self.fields.entry(owner.into()).or_default().push(field);
                    }
                }
                AstKind::ReturnStatement(it) => {
                    self.note_result(
                        code,
                        code.functions(node).next(),
                        it.argument.as_ref().map(id),
                    );
                }
                AstKind::ArrowFunctionExpression(it) => {
                    self.note_result(code, Some(node), it.body.as_expression().map(id));
                }
                _ => {}
            }
        }
    }

    fn read_callable(&mut self, code: &LintedFile<'_, '_>, node: NodeId) {
        let method = match code.kind(code.user(node)) {
            AstKind::MethodDefinition(it) if it.kind.is_method() => it.key.static_name(),
            AstKind::AssignmentExpression(it) => {
                code.member(it.left.node_id()).and_then(|it| Some(it.1?.into()))
            }
            _ => None,
        };
        self.methods.extend(method.map(String::from));
        let Some(name) = name_of(code, node) else { return };
        self.results.entry(name.into()).or_default();
        if let AstKind::Class(class) = code.kind(node)
            && let Some(heritage) = &class.heritage
        {
            self.superclasses.insert(name.into(), given(code, id(&heritage.expression), DEPTH));
        }
    }

    fn note_result(
        &mut self,
        code: &LintedFile<'_, '_>,
        function: Option<NodeId>,
        value: Option<NodeId>,
    ) {
        if let Some(name) = function.and_then(|function| name_of(code, function)) {
            let value = value.map(|value| given(code, value, DEPTH));
            self.results.entry(name.into()).or_default().extend(value);
        }
    }

    fn note_loop(&mut self, code: &LintedFile<'_, '_>, start: NodeId, name: &str) {
        if matches!(
            code.kind(code.user(start)),
            AstKind::ForStatement(_) | AstKind::ForInStatement(_) | AstKind::ForOfStatement(_)
        ) {
            self.loop_counters.insert(name.into());
        }
    }

    fn variable(&mut self, name: &str) -> &mut Holder {
        if !self.variables.contains_key(name) {
            self.order.push(name.into());
        }
        self.variables.entry(name.into()).or_default()
    }

    fn holder(&mut self, code: &LintedFile<'_, '_>, place: NodeId) -> Option<&mut Holder> {
        match (top_level_name(code, place), code.member(place)) {
            (Some(name), _) => Some(self.variable(name)),
            (_, Some((_, Some(name)))) => Some(self.properties.entry(name.into()).or_default()),
            _ => None,
        }
    }

    /// With no `value`, the place builds on itself.
    fn change(&mut self, code: &LintedFile<'_, '_>, mut place: NodeId, mut value: Option<Given>) {
        let mut is_in_play = code.functions(place).next().is_some();
        if let Some((object, Some(name))) = code.member(place)
            && matches!(code.kind(object), AstKind::ThisExpression(_))
            && let Some(owner) = owner(code, place).filter(|_| !is_in_method(code, place))
            && let Some(value) = value.take()
        {
            self.fields.entry(owner.into()).or_default().push((name.into(), value));
            return;
        }
        let accumulates = value.is_none();
        if let Some(holder) = self.holder(code, place) {
            holder.is_scalar |= accumulates;
        }
        loop {
            let is_variable = top_level_name(code, place).is_some();
            if let Some(holder) = self.holder(code, place) {
                holder.is_changed |= is_in_play;
                holder.accumulates |= accumulates;
                holder.given.extend(value.clone());
            }
            let Some((object, name)) = code.member(place).filter(|_| !is_variable) else { return };
            is_in_play &= name != Some("prototype");
            place = object;
            value = value.map(|value| match name {
                Some(name) => Given::Record(vec![(name.into(), value)]),
                None => Given::List(vec![value]),
            });
        }
    }
}

/// The name of a top-level variable or a global, also as `window.name`.
fn top_level_name<'a>(code: &LintedFile<'_, 'a>, node: NodeId) -> Option<&'a str> {
    let scoping = code.semantic.scoping();
    let (name, symbol) = match code.kind(node) {
        AstKind::BindingIdentifier(it) => (it.name.as_str(), Some(it.symbol_id())),
        AstKind::IdentifierReference(it) => (it.name.as_str(), code.symbol(node)),
        AstKind::StaticMemberExpression(it) => {
            let is_global = code.global(id(&it.object)).is_some_and(|name| is_global_object(&name));
            return is_global.then_some(it.property.name.as_str());
        }
        _ => return None,
    };
    symbol.is_none_or(|it| scoping.symbol_scope_id(it) == scoping.root_scope_id()).then_some(name)
}

/// The name under which a function or a class is declared or assigned.
fn name_of<'a>(code: &LintedFile<'_, 'a>, node: NodeId) -> Option<&'a str> {
    let name = match (code.kind(node), code.kind(code.user(node))) {
        (_, AstKind::VariableDeclarator(it)) => it.id.get_binding_identifier(),
        (_, AstKind::AssignmentExpression(it)) => return top_level_name(code, it.left.node_id()),
        (AstKind::Function(it), _) => it.id.as_ref(),
        (AstKind::Class(it), _) => it.id.as_ref(),
        _ => None,
    };
    Some(name?.name.as_str())
}

/// The function whose `this` a node sees.
fn this_function(code: &LintedFile<'_, '_>, node: NodeId) -> Option<NodeId> {
    code.functions(node).find(|function| matches!(code.kind(*function), AstKind::Function(_)))
}

fn is_in_method(code: &LintedFile<'_, '_>, node: NodeId) -> bool {
    this_function(code, node).is_none_or(|function| match code.kind(code.user(function)) {
        AstKind::MethodDefinition(method) => !method.kind.is_constructor(),
        _ => name_of(code, function).is_none(),
    })
}

/// The class or the constructor that a node is in.
fn owner<'a>(code: &LintedFile<'_, 'a>, node: NodeId) -> Option<&'a str> {
    let mut around = code.semantic.nodes().ancestor_ids(node);
    let class = around.find(|outer| matches!(code.kind(*outer), AstKind::Class(_)));
    name_of(code, class.or_else(|| this_function(code, node))?)
}

fn given(code: &LintedFile<'_, '_>, node: NodeId, depth: usize) -> Given {
    let Some(depth) = depth.checked_sub(1) else { return Given::Plain };
    let of = |expression| given(code, id(expression), depth);
    if let Some(name) = top_level_name(code, node) {
        return Given::Name(name.into());
    } else if let Some((object, name)) = code.member(node) {
        let object = Box::new(given(code, object, depth));
        return match name {
            Some(name) => Given::Member(object, name.into()),
            None => Given::Item(object),
        };
    }
    match code.kind(node) {
        AstKind::IdentifierReference(name) => {
            let value = code.constant(node);
            value.map_or(Given::Parameter(name.name.to_string()), |value| given(code, value, depth))
        }
        AstKind::Function(_)
        | AstKind::ArrowFunctionExpression(_)
        | AstKind::Class(_)
        | AstKind::RegExpLiteral(_)
        | AstKind::ThisExpression(_) => Given::Opaque,
        AstKind::CallExpression(it) => match code.member(id(&it.callee)) {
            Some((_, Some("getContext"))) => Given::Opaque,
            Some((_, Some("parse"))) => Given::Either(Vec::new()),
            Some((_, Some("freeze" | "seal" | "floor" | "round" | "min" | "max"))) => {
                Given::Either(Vec::from_iter(
                    it.arguments.iter().filter_map(|it| it.as_expression()).map(of),
                ))
            }
            _ => Given::Call(Box::new(of(&it.callee))),
        },
        AstKind::NewExpression(it) => Given::New(Box::new(of(&it.callee))),
        AstKind::AwaitExpression(it) => of(&it.argument),
        AstKind::AssignmentExpression(it) => of(&it.right),
        AstKind::BinaryExpression(it) => Given::Arithmetic(vec![of(&it.left), of(&it.right)]),
        AstKind::LogicalExpression(it) => Given::Either(vec![of(&it.left), of(&it.right)]),
        AstKind::ConditionalExpression(it) => {
            Given::Either(vec![of(&it.consequent), of(&it.alternate)])
        }
        AstKind::ArrayExpression(it) => {
            // The first few items show what a list is of.
            Given::List(
                it.elements.iter().filter_map(|it| it.as_expression()).take(4).map(of).collect(),
            )
        }
        AstKind::ObjectExpression(it) => {
            let fields = it.properties.iter().filter_map(|property| match property {
                ObjectPropertyKind::ObjectProperty(it) => {
                    Some((it.key.static_name()?.into(), of(&it.value)))
                }
                ObjectPropertyKind::SpreadProperty(_) => None,
            });
            Given::Record(fields.collect())
        }
        _ => Given::Plain,
    }
}
